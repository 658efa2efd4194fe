"""Cuts a phone graph of any length into overlapping windows, and joins their hits again.

A window answers for the hits that end in its own stretch of time. It reaches far enough back to
hold the longest keyword, and a little forward, so that the filler knows what follows.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.formats.hits import Hit

# Two windows may place one word's end a little apart, so both report hits this near their seam.
SEAM_SECONDS = 0.2
RIVAL_SECONDS = 0.6  # and weigh those this near, so that a name is never parted from its possessive


@dataclass(frozen=True)
class Layout:
    """In seconds: the least that a window answers for, and what it sees on either side."""

    before: float
    step: float
    after: float


RECORDED = Layout(before=8.0, step=90.0, after=2.0)


@dataclass(frozen=True)
class Window:
    graph: PhoneGraph
    start: float
    end: float

    @property
    def own_graph(self) -> PhoneGraph:
        """Without what it shares with its neighbours."""
        return self.graph.section(*np.searchsorted(self.graph.times, [self.start, self.end]))

    def answers_for(self, ends: np.ndarray, seam: float = SEAM_SECONDS) -> np.ndarray:
        return (self.start - seam <= ends) & (ends <= self.end + seam)


class Cutter:
    """Takes the successive parts of one recording's graph, and gives windows as they fill."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._parts: list[PhoneGraph] = []
        self._answered = 0.0

    def feed(self, parts: Iterable[PhoneGraph]) -> Iterator[Window]:
        before, step, after = self._layout.before, self._layout.step, self._layout.after
        for part in parts:
            if not self._parts:
                self._answered = float(part.times[0])
            self._parts.append(part)
            if (end := float(part.times[-1]) - after) >= self._answered + step:
                graph = PhoneGraph.join(self._parts)
                window = Window(graph, self._answered, end)
                first = max(int(np.searchsorted(graph.times, end - before)) - 1, 0)
                self._parts, self._answered = [graph.section(first, len(graph))], end
                yield window

    def finish(self) -> Iterator[Window]:
        if self._parts:
            graph, self._parts = PhoneGraph.join(self._parts), []
            yield Window(graph, self._answered, math.inf)


def windows(parts: Iterable[PhoneGraph]) -> Iterator[Window]:
    cutter = Cutter(RECORDED)
    yield from cutter.feed(parts)
    yield from cutter.finish()


def same_place(one: Hit, other: Hit) -> bool:
    """Whether two hits are of one keyword, and share a good part of the shorter one's time."""
    shared = min(one.end, other.end) - max(one.start, other.start)
    shorter = min(one.end - one.start, other.end - other.start)
    return one.keyword == other.keyword and shared > shorter / 4


def without_doubles(hits: Iterable[Hit]) -> list[Hit]:
    """The best of the hits at each place, in order of time."""
    kept: dict[str, list[Hit]] = {}
    for hit in sorted(hits, key=lambda hit: -hit.confidence):
        others = kept.setdefault(hit.keyword, [])
        at = bisect_left(others, hit.start, key=lambda other: other.start)
        if not any(same_place(hit, other) for other in others[max(at - 1, 0) : at + 2]):
            others.insert(at, hit)
    return sorted((hit for same in kept.values() for hit in same), key=in_time_order)


def in_time_order(hit: Hit) -> tuple[float, float, str]:
    return hit.start, hit.end, hit.keyword
