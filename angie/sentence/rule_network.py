"""A sentence grammar as one small weighted automaton a rule, with its empty steps taken out."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from angie.formats.jsgf.rules import (
    NULL,
    VOID,
    Choice,
    Expansion,
    Reference,
    Repeat,
    SentenceGrammar,
    Series,
    Tag,
    Word,
    leaves,
)
from angie.sentence.counts import BOUNDARY, SentenceCounts, rule_label
from angie.sentence.phrase import Phrase
from angie.text.folding import fold

# Two rules of our own, under names that JSGF cannot write.
SENTENCE = ""  # any public rule
FRAGMENT = " "  # any rule

Trail = tuple[Phrase | Tag | str, ...]  # what a parse has passed inside a rule
Position = tuple[int, str]  # a node, and the previous child where that matters


class Move(NamedTuple):
    """A step over a word or a rule or, with the label BOUNDARY, out of the rule."""

    label: str
    rule: str | None  # None for a word
    target: Position
    score: float
    trail: Trail  # the tags and empty phrases passed first


class _Node(NamedTuple):
    rule: str
    passes: Word | Reference | Tag | None  # on the way to its one successor
    successors: list[tuple[float, int]]  # none at the rule's end


def phrase_from(rule: str, trail: Trail) -> Phrase:
    children = (step for step in trail if not isinstance(step, Tag))
    return Phrase.of(rule, children, (step.text for step in trail if isinstance(step, Tag)))


class RuleNetwork:
    """Words are matched in lower case. Rules that can match nothing at all are left out."""

    def __init__(self, grammar: SentenceGrammar, counts: SentenceCounts) -> None:
        self._counts = counts
        self._nodes: list[_Node] = []
        self.rules = _live_rules(grammar)
        self._entries = {
            rule: self._build(rule, body, self._add(rule, None, []))
            for rule, body in self.rules.items()
        }
        self.moves = cache(self._moves)
        self.ending = cache(self._ending)
        self.empty: dict[str, tuple[float, Phrase]] = {}  # each rule's best match of no words
        self._find_empty_matches()
        self._plain_moves = cache(self._closure)

    def __len__(self) -> int:
        return len(self._nodes)

    def entry(self, rule: str) -> Position:
        return self._entries[rule], BOUNDARY

    def rule_at(self, position: Position) -> str:
        return self._nodes[position[0]].rule

    def name_of(self, position: Position) -> str:
        """A rule and its previous child or, where there is no choice, its next."""
        node, previous = position
        moves = self._plain_moves(node)
        child = f"after {previous}" if len(moves) != 1 else f"before {moves[0].label}"
        return f"{rule_label(self.rule_at(position))} {child}"

    def _add(self, rule: str, passes: Word | Reference | Tag | None, successors: list) -> int:
        self._nodes.append(_Node(rule, passes, successors))
        return len(self._nodes) - 1

    def _build(self, rule: str, body: Expansion, then: int) -> int:
        """The node from which `body` leads to the node `then`."""
        match body:
            case Series(items):
                for item in reversed(items):
                    then = self._build(rule, item, then)
                return then
            case Choice(options):
                total = sum(weight for weight, _ in options)
                ways = [
                    (math.log(weight) - math.log(total), self._build(rule, option, then))
                    for weight, option in _factored(options)
                ]
                return self._add(rule, None, ways)
            case Repeat(repeated):
                fork = self._add(rule, None, [(math.log(0.5), then)])
                first = self._build(rule, repeated, fork)
                self._nodes[fork].successors.append((math.log(0.5), first))
                return first
        return self._add(rule, body, [(0.0, then)])

    def _find_empty_matches(self) -> None:
        users = _users(self.rules)
        waiting = dict.fromkeys(self.rules)
        while waiting:
            rule, _ = waiting.popitem()
            for move in self._closure(self._entries[rule]):
                if move.label == BOUNDARY and move.score > self.empty.get(rule, (-math.inf,))[0]:
                    self.empty[rule] = move.score, phrase_from(rule, move.trail)
                    waiting.update(users[rule])

    def _closure(self, start: int) -> list[Move]:
        """The best way from a node to each word, rule or end that can come next (Dijkstra)."""
        moves = []
        seen = set()
        agenda: list[tuple[float, int, int, Trail]] = [(0.0, 0, start, ())]
        pushed = 0
        while agenda:
            cost, _, number, trail = heapq.heappop(agenda)
            if number in seen:
                continue
            seen.add(number)
            _, passes, successors = self._nodes[number]
            target = (successors[0][1] if successors else number, BOUNDARY)
            if not successors:
                moves.append(Move(BOUNDARY, None, target, -cost, trail))
            elif isinstance(passes, Word):
                moves.append(Move(passes.text, None, target, -cost, trail))
                continue
            elif isinstance(passes, Reference):
                moves.append(Move(rule_label(passes.rule), passes.rule, target, -cost, trail))
                if passes.rule not in self.empty:
                    continue
                score, phrase = self.empty[passes.rule]
                cost, trail = cost - score, (*trail, phrase)
            elif passes:
                trail = (*trail, passes)
            for score, successor in successors:
                pushed += 1
                heapq.heappush(agenda, (cost - score, pushed, successor, trail))
        return moves

    def _moves(self, position: Position, first: bool = False) -> list[Move]:
        """What can come next. A rule's `first` move is never out of it: see `empty`."""
        node, previous = position
        moves = [m for m in self._plain_moves(node) if not (first and m.label == BOUNDARY)]
        rule = self._nodes[node].rule
        if rule not in self._counts.rules or not moves:
            return moves
        prior: dict[str, float] = defaultdict(float)
        for move in moves:
            prior[move.label] += max(math.exp(move.score), 1e-300)
        learned = self._counts.probabilities(rule, previous, prior)
        return [
            move._replace(
                score=min(0.0, move.score + math.log(learned[move.label] / prior[move.label])),
                target=(move.target[0], move.label if self._forks(move.target[0]) else BOUNDARY),
            )
            for move in moves
        ]

    def _ending(self, position: Position) -> Move | None:
        return next((move for move in self.moves(position) if move.label == BOUNDARY), None)

    def _forks(self, node: int) -> bool:
        return len(self._plain_moves(node)) > 1


def _factored(options: tuple[tuple[float, Expansion], ...]) -> Iterator[tuple[float, Expansion]]:
    """Joins alternatives that begin alike, so that the choice falls where they part."""
    groups: dict[Expansion, list[tuple[float, tuple[Expansion, ...]]]] = defaultdict(list)
    for weight, option in options:
        items = option.items if isinstance(option, Series) and option.items else (option,)
        groups[items[0]].append((weight, items))
    for group in groups.values():
        shared = 0
        for column in zip(*(items for _, items in group), strict=False):
            if any(item != column[0] for item in column):
                break
            shared += 1
        rests = tuple((weight, Series(items[shared:])) for weight, items in group)
        parted = (Choice(rests),) if any(rest.items for _, rest in rests) else ()
        yield sum(weight for weight, _ in group), Series(group[0][1][:shared] + parted)


def _users(rules: dict[str, Expansion]) -> dict[str, dict[str, None]]:
    """The rules that refer to each rule, in a fixed order."""
    users: dict[str, dict[str, None]] = defaultdict(dict)
    for rule, body in rules.items():
        for leaf in leaves(body):
            if isinstance(leaf, Reference):
                users[leaf.rule][rule] = None
    return users


def _live_rules(grammar: SentenceGrammar) -> dict[str, Expansion]:
    """The rules that a sentence can use, less every path that cannot be finished."""
    rules = {**grammar.rules, SENTENCE: Choice(tuple((1.0, Reference(r)) for r in grammar.public))}
    users = _users(rules)
    finishing: set[str] = set()
    waiting = dict.fromkeys(rules)
    while waiting:
        rule, _ = waiting.popitem()
        if rule not in finishing and _trimmed(rules[rule], finishing) != VOID:
            finishing.add(rule)
            waiting.update(users[rule])
    live: dict[str, Expansion] = {}
    reached = [SENTENCE] if SENTENCE in finishing else []
    for rule in reached:
        if rule not in live:
            live[rule] = _trimmed(rules[rule], finishing)
            reached += [leaf.rule for leaf in leaves(live[rule]) if isinstance(leaf, Reference)]
    if live:
        live[FRAGMENT] = Choice(tuple((1.0, Reference(rule)) for rule in live if rule != SENTENCE))
    return live


def _trimmed(body: Expansion, finishing: set[str]) -> Expansion:
    match body:
        case Series(items):
            parts = [_trimmed(item, finishing) for item in items]
            flat = (i for p in parts for i in (p.items if isinstance(p, Series) else (p,)))
            return VOID if VOID in parts else Series(tuple(flat))
        case Choice(options):
            kept = ((weight, _trimmed(option, finishing)) for weight, option in options if weight)
            return Choice(tuple((weight, option) for weight, option in kept if option != VOID))
        case Repeat(repeated):
            inner = _trimmed(repeated, finishing)
            return inner if inner in (VOID, NULL) else Repeat(inner)
        case Reference(rule) if rule not in finishing:
            return VOID
        case Word(text):
            return Word(fold(text))
    return body
