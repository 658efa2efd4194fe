"""How far a node has got in its symbol's rules.

Each name in a right-hand side is a position (Glushkov's construction). A `Progress` is the set of
positions that may come next, with the rules that may end, so the rules are followed side by side
and a row of columns has one path however many rules match it.
"""

from collections.abc import Iterable
from typing import NamedTuple

from angie.errors import GrammarError
from angie.grammar.rules import Expression, Grammar, Layer, Name, Rule

MAX_LINKS = 5_000_000  # from one position to the next, made or followed, in one layer


class Progress(NamedTuple):
    ahead: frozenset[int]
    ended: frozenset[int]  # numbers of rules


class _Span(NamedTuple):
    first: frozenset[int]
    last: frozenset[int]
    may_be_empty: bool


class LayerRules:
    """The rules of one layer, as a deterministic automaton whose states are numbered as met."""

    def __init__(self, grammar: Grammar, layer: Layer, below: Layer) -> None:
        self.grammar, self.below, self.rules = grammar, below, layer.rules
        self._layer, self._links = layer, 0
        self.progress: list[Progress] = []
        self.rules_of: list[list[int]] = [[] for _ in layer.symbols]
        self._children: list[list[int]] = []  # [position]: the symbols that match it
        self._follow: list[set[int]] = []
        self._ends: dict[int, int] = {}  # a last position's rule
        self._first: list[frozenset[int]] = []  # [rule]
        self._numbers: dict[Progress, int] = {}
        self._moves: dict[int, list[tuple[int, int]]] = {}
        alike: dict[tuple[object, ...], int] = {}  # rules that end alike need not be told apart
        for number, rule in enumerate(layer.rules):
            span = self._span(rule.body)
            self._first.append(span.first)
            ending = alike.setdefault((rule.weight, rule.right), number)
            self._ends.update(dict.fromkeys(span.last, ending))
            for head in grammar.heads_of(rule):
                self.rules_of[layer.ids[head]].append(number)

    def start(self, rules: Iterable[int]) -> int:
        ahead = frozenset(position for rule in rules for position in self._first[rule])
        return self._number(Progress(ahead, frozenset()))

    def moves(self, state: int) -> list[tuple[int, int]]:
        """Each child that may come next, and the state after it."""
        if state not in self._moves:
            matched: dict[int, list[int]] = {}
            for position in self.progress[state].ahead:
                for child in self._children[position]:
                    matched.setdefault(child, []).append(position)
            self._moves[state] = [
                (child, self._after(positions)) for child, positions in sorted(matched.items())
            ]
        return self._moves[state]

    def endings(self, state: int) -> list[Rule]:
        """A rule for each weight and right context with which the node may end here."""
        return [self.rules[number] for number in sorted(self.progress[state].ended)]

    def _after(self, positions: list[int]) -> int:
        self._count(sum(len(self._follow[position]) for position in positions))
        ahead = frozenset().union(*(self._follow[position] for position in positions))
        ended = frozenset(self._ends[each] for each in positions if each in self._ends)
        return self._number(Progress(ahead, ended))

    def _number(self, progress: Progress) -> int:
        if progress not in self._numbers:
            self._numbers[progress] = len(self.progress)
            self.progress.append(progress)
        return self._numbers[progress]

    def _span(self, body: Expression) -> _Span:
        if isinstance(body, Name):
            self._children.append([self.below.ids[each] for each in self.grammar.members(body)])
            self._follow.append(set())
            position = frozenset([len(self._follow) - 1])
            return _Span(position, position, False)
        spans = [self._span(part) for part in body.parts]
        if body.kind == "sequence":
            first, last, empty = _Span(frozenset(), frozenset(), True)
            for span in spans:
                self._join(last, span.first)
                first |= span.first if empty else frozenset()
                last = last | span.last if span.may_be_empty else span.last
                empty &= span.may_be_empty
            return _Span(first, last, empty)
        first = frozenset().union(*(span.first for span in spans))
        last = frozenset().union(*(span.last for span in spans))
        if body.kind == "repeat":
            self._join(last, first)
        return _Span(first, last, body.kind != "choice" or any(s.may_be_empty for s in spans))

    def _join(self, lasts: frozenset[int], firsts: frozenset[int]) -> None:
        self._count(len(lasts) * len(firsts))
        for position in lasts:
            self._follow[position] |= firsts

    def _count(self, links: int) -> None:
        self._links += links
        if self._links > MAX_LINKS:
            message = (
                f"the grammar is too large: the rules of `{self._layer.name}` need more than "
                f"{MAX_LINKS:,} links between their names; put long choices in a layer of their own"
            )
            raise GrammarError(message, self._layer.place)
