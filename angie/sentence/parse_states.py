"""The chart's columns, numbered as they are met. Beginnings with the same future share one."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

import numpy as np

from angie.sentence.chart import QUANTUM, Chart, Column, Fan, Item
from angie.sentence.rule_network import FRAGMENT, SENTENCE, RuleNetwork

RESTART, START = range(2)  # before a fragment, and before the sentence


class ParseStates:
    """`symbols` numbers the words, from 1."""

    def __init__(self, network: RuleNetwork, symbols: Mapping[str, int]) -> None:
        self._chart, self._symbols = Chart(network, trees=False), symbols
        self.columns = [self._chart.start(FRAGMENT), self._chart.start(SENTENCE)]
        self._numbers: dict[Column, int] = {}
        self._prospects = cache(lambda state: self._chart.prospects(self.columns[state]))
        self._offers = cache(self._offers_of)
        self._completed = cache(self._complete)
        self.after = cache(self._after)

    def next_words(self, state: int) -> np.ndarray:
        """By symbol, the score of the best parse that each word would go on with."""
        best = np.full(len(self._symbols) + 1, -np.inf)
        for fan, _, score, _ in self._prospects(state):
            symbols, scores = self._offers(fan)
            best[symbols] = np.maximum(best[symbols], scores + score)
        return best

    def place(self, state: int) -> str:
        """Names where the best parse stands: in its rule, and in the rule that waits for it."""
        if state in (RESTART, START) or not (items := self.columns[state].items):
            return {RESTART: "fragment", START: "sentence"}.get(state, "end")
        name_of = self._chart.network.name_of
        return ", ".join(name_of(item.position) for item in (items[0], *items[0].goal.returns[:1]))

    def places(self, words: Iterable[str]) -> Iterator[str]:
        """Before each word, and after the last."""
        state = START
        for word in words:
            yield self.place(state)
            state = self.after(state, word)[0]
        yield self.place(state)

    def _after(self, state: int, word: str) -> tuple[int, float]:
        """The state that a word gives, and the score of the rules that it ends.

        A word that cannot go on begins a fragment, or else is passed over.
        """
        if items := self._chart.scan(self._prospects(state), word):
            return self._completed(self._chart.normalised(items)[1])
        return (RESTART, 0.0) if state == RESTART else self.after(RESTART, word)

    def _complete(self, scanned: tuple[Item, ...]) -> tuple[int, float]:
        kept, final, _ = self._chart.complete(scanned)
        rest, kept = self._chart.normalised(list(kept)) if kept else (final or 0.0, ())
        column = Column(kept, None if final is None else round((final - rest) / QUANTUM) * QUANTUM)
        if (state := self._numbers.setdefault(column, len(self.columns))) == len(self.columns):
            self.columns.append(column)
        return state, rest

    def _offers_of(self, fan: Fan) -> tuple[np.ndarray, np.ndarray]:
        scores = [max(move.score for move in moves) for moves in fan.words.values()]
        return np.array([self._symbols[word] for word in fan.words], int), np.array(scores)
