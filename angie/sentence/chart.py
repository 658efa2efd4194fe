"""A left-corner parser that takes a word at a time, on a graph-structured stack.

An item is a position in a rule, and the goal that the rule works towards. Its score is that of
the best derivation of the words so far, with the best climb from the rule up to the goal included.
Goals that lead back to the same items are one object, so different beginnings with the same
future become equal. Left, right and centre recursion all work.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import NamedTuple

from angie.errors import GrammarError
from angie.sentence.counts import BOUNDARY
from angie.sentence.phrase import Phrase
from angie.sentence.rule_network import Move, Position, RuleNetwork, Trail, phrase_from

_UNBEGUN = (-1, BOUNDARY)
QUANTUM = 1 / 32  # nats; without trees, scores are rounded to this, so that near states merge
MOST_WAYS, WAYS_FOR_A_NODE = 20_000, 4  # a grammar that is only large is given room for its size


@dataclass(frozen=True, eq=False)
class Goal:
    rule: str
    returns: tuple["Item", ...]  # where to go on once it is found; none for the whole sentence


class Item(NamedTuple):
    position: Position
    goal: Goal
    score: float
    trail: Trail


class Column(NamedTuple):
    """Everything that the words so far leave open."""

    items: tuple[Item, ...]
    final: float | None  # the score of stopping here, if that is a full parse
    tree: Phrase | None = None


@dataclass(frozen=True, eq=False)
class Fan:
    """The moves that can come next at one place in the grammar."""

    words: dict[str, list[Move]]
    rules: list[Move]


class Prospect(NamedTuple):
    """The words that may come next on the way to one goal."""

    fan: Fan
    goal: Goal
    score: float
    trail: Trail


class _Corners(NamedTuple):
    """How a goal can begin."""

    climb: dict[str, float]  # the best score from each left corner up to the goal
    parents: dict[str, list[tuple[str, Move]]]  # the rules that begin with each corner
    fan: Fan


class Chart:
    """With `trees`, items remember what they passed; without, they merge freely."""

    def __init__(self, network: RuleNetwork, *, trees: bool) -> None:
        self.network = network
        self._trees = trees
        self._goal = Goal if trees else cache(Goal)
        self._corners = cache(self._find_corners)
        self._fan = cache(lambda position: _fan_of(network.moves(position)))

    def start(self, rule: str) -> Column:
        if rule not in self.network.rules:
            return Column((), None)
        score, tree = self.network.empty.get(rule, (None, None))
        return Column((Item(_UNBEGUN, self._goal(rule, ()), 0.0, ()),), score, tree)

    def prospects(self, column: Column) -> list[Prospect]:
        found = []
        waiting: dict[str, list[Item]] = defaultdict(list)
        for position, goal, score, trail in column.items:
            fan = self._corners(goal.rule).fan if position == _UNBEGUN else self._fan(position)
            if fan.words:
                found.append(Prospect(fan, goal, score, trail))
            for _, rule, target, step, passed in fan.rules:
                waiting[str(rule)].append(
                    Item(target, goal, score + step, self._keep(trail + passed))
                )
        corners = 0
        for rule, items in waiting.items():
            self._check_ways(corners := corners + len(self._corners(rule).climb), rule)
            best, returns = self.normalised(items)
            found.append(Prospect(self._corners(rule).fan, self._goal(rule, returns), best, ()))
        return found

    def scan(self, prospects: list[Prospect], word: str) -> list[Item]:
        return [
            Item(move.target, goal, score + move.score, self._keep((*trail, *move.trail, word)))
            for fan, goal, score, trail in prospects
            for move in fan.words.get(word, ())
        ]

    def normalised(self, items: list[Item]) -> tuple[float, tuple[Item, ...]]:
        """The best score, and the items relative to it, each once."""
        if len(items) == 1:
            return items[0].score, (Item(items[0].position, items[0].goal, 0.0, items[0].trail),)
        ranked = sorted(items, key=lambda item: (-item.score, item.position))
        best = ranked[0].score
        distinct: dict[tuple[Position, Goal], Item] = {}
        for position, goal, score, trail in ranked:
            behind = score - best if self._trees else round((score - best) / QUANTUM) * QUANTUM
            distinct.setdefault((position, goal), Item(position, goal, behind, trail))
        return best, tuple(distinct.values())

    def complete(self, scanned: Iterable[Item]) -> Column:
        """Ends every rule that can end, best first. Keeps the items that can go on."""
        order = count()
        agenda = [(-item.score, next(order), item) for item in scanned]
        heapq.heapify(agenda)
        seen = set()
        open_items, places, ways = [], set(), 0
        final, tree = None, None
        while agenda:
            item = heapq.heappop(agenda)[2]
            position, goal, score, trail = item
            if (position, goal) in seen:
                continue
            seen.add((position, goal))
            ending, moves = self.network.ending(position), self.network.moves(position)
            if position not in places:
                places.add(position)
                self._check_ways(ways := ways + len(moves), self.network.rule_at(position))
            if len(moves) > (ending is not None):
                open_items.append(item)
            if ending is None:
                continue
            rule = self.network.rule_at(position)
            climb, parents, _ = self._corners(goal.rule)
            inside = score + ending.score - climb[rule]
            found = (phrase_from(rule, trail + ending.trail),) if self._trees else ()
            following = [
                Item(
                    move.target,
                    goal,
                    inside + move.score + climb[parent],
                    self._keep(move.trail + found),
                )
                for parent, move in parents.get(rule, ())
            ]
            if rule == goal.rule:
                following += [Item(p, g, inside + s, t + found) for p, g, s, t in goal.returns]
                if not goal.returns and (final is None or inside > final):
                    final, tree = inside, found[0] if found else None
            for successor in following:
                heapq.heappush(agenda, (-successor.score, next(order), successor))
        return Column(tuple(open_items), final, tree)

    def _check_ways(self, count: int, rule: str) -> None:
        """A long run of like optional parts would take time by the square of its length."""
        if count > MOST_WAYS + WAYS_FOR_A_NODE * len(self.network):
            raise GrammarError(
                f"the grammar is too ambiguous at <{rule}>: there are more than {MOST_WAYS:,} ways "
                "to go on after one word. Write a run of like optional parts with * or +"
            )

    def _keep(self, trail: Trail) -> Trail:
        return trail if self._trees else ()

    def _find_corners(self, goal: str) -> _Corners:
        climb: dict[str, float] = {}
        parents, words = defaultdict(list), []
        agenda = [(0.0, goal)]
        while agenda:
            cost, rule = heapq.heappop(agenda)
            if rule in climb:
                continue
            climb[rule] = -cost
            for move in self.network.moves(self.network.entry(rule), True):
                if move.rule is None:
                    words.append(move._replace(score=move.score - cost))
                else:
                    parents[move.rule].append((rule, move))
                    heapq.heappush(agenda, (cost - move.score, move.rule))
        return _Corners(climb, parents, _fan_of(words))


def _fan_of(moves: list[Move]) -> Fan:
    fan = Fan({}, [move for move in moves if move.rule is not None])
    for move in moves:
        if move.rule is None and move.label != BOUNDARY:
            fan.words.setdefault(move.label, []).append(move)
    return fan
