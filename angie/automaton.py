"""The flat weighted automaton through which every knowledge source meets the search.

A column model, a prefix tree, a transcript, an n-gram and a sentence grammar all take this form.
Scores are natural logs: higher is better, and minus infinity is forbidden.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

EDGE = 0  # the symbol of a word's end; in a network, that arc's label is the word
NONE = -1  # no state, no label
UNEXPANDED = -1  # as `first`: a lazy automaton has not listed this state's arcs yet

ARC = np.dtype([("symbol", "i4"), ("target", "i4"), ("score", "f4"), ("label", "i4")])
STATE = np.dtype(
    [("first", "i4"), ("stop", "i4"), ("fallback", "i4"), ("fallback_score", "f4"), ("final", "f4")]
)


class Automaton(NamedTuple):
    """A state's arcs are `arcs[first:stop]`, sorted by symbol.

    A state also has the arcs of its `fallback` state, at `fallback_score` more, except those whose
    label it has itself: that is an n-gram's back-off. Fallback links form no cycle. `final` is
    the whole score of ending in a state, with any back-off already in it.
    """

    states: np.ndarray
    arcs: np.ndarray
    start: int = 0

    @property
    def sources(self) -> np.ndarray:
        """The state that each arc leaves."""
        counts = self.states["stop"] - self.states["first"]
        return np.repeat(np.arange(len(self.states), dtype=np.int32), counts)

    def arcs_of(self, state: int) -> np.ndarray:
        return self.arcs[self.states["first"][state] : self.states["stop"][state]]

    def with_symbols(self, symbol: ArrayLike) -> "Automaton":
        """The same automaton with a new symbol on each arc. Arcs given NONE are dropped."""
        symbols = np.asarray(symbol)
        kept = symbols != NONE
        arcs = self.arcs[kept]
        return build_automaton(
            self.sources[kept],
            symbols[kept],
            arcs["target"],
            arcs["score"],
            arcs["label"],
            final=self.states["final"],
            start=self.start,
            fallback=self.states["fallback"],
            fallback_score=self.states["fallback_score"],
        )


class LazyAutomaton(Protocol):
    """An automaton that grows as the search asks."""

    @property
    def automaton(self) -> Automaton: ...

    def expand(self, states: Sequence[int]) -> None:
        """Sets the arcs and `final` of these states, and of those that they fall back to."""


def build_automaton(
    source: ArrayLike,
    symbol: ArrayLike,
    target: ArrayLike,
    score: ArrayLike = 0.0,
    label: ArrayLike = NONE,
    *,
    final: ArrayLike,
    start: int = 0,
    fallback: ArrayLike = NONE,
    fallback_score: ArrayLike = 0.0,
) -> Automaton:
    """Packs arcs given in any order. `final` has one score for each state.

    Arcs with the same source and symbol keep their order.
    """
    sources = np.asarray(source, np.int64)
    arcs = np.empty(len(sources), ARC)
    arcs["symbol"], arcs["target"], arcs["score"], arcs["label"] = symbol, target, score, label
    order = np.argsort(sources << 32 | arcs["symbol"], kind="stable")
    states = np.empty(np.size(final), STATE)
    counts = np.bincount(sources, minlength=len(states))
    states["stop"] = np.cumsum(counts)
    states["first"] = states["stop"] - counts
    states["fallback"], states["fallback_score"], states["final"] = fallback, fallback_score, final
    return Automaton(states, arcs.take(order), int(start))
