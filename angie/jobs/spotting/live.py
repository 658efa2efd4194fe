"""Spotting in audio as it arrives."""

from collections.abc import Callable, Iterable

import numpy as np

from angie.formats.hits import Hit
from angie.jobs.speech.graph_search import LiveGraphs
from angie.jobs.spotting.backdrop import Passage
from angie.jobs.spotting.scanner import Scanner
from angie.jobs.spotting.windows import Cutter, Layout, Window, same_place

# With the front end's own lag of up to 1 s and the seam, a hit comes at most 1.8 s after its end.
LIVE = Layout(before=6.0, step=0.5, after=0.6)


class LiveSpotter:
    """One stream. Give it chunks of any size; each call returns the hits that have become sure."""

    def __init__(self, scanner: Scanner, search: Callable[[Passage], list[Hit]], rate: int) -> None:
        self._scanner, self._search = scanner, search
        self._graphs = LiveGraphs(scanner.front_end, rate, scanner.channel)
        self._cutter = Cutter(LIVE)
        self._told: list[Hit] = []

    def feed(self, chunk: np.ndarray) -> list[Hit]:
        """Takes integer or float samples, shaped [time] or [time, channel]."""
        return self._new_hits(self._cutter.feed(self._graphs.feed(chunk)))

    def finish(self) -> list[Hit]:
        return self._new_hits([*self._cutter.feed(self._graphs.finish()), *self._cutter.finish()])

    def _new_hits(self, windows: Iterable[Window]) -> list[Hit]:
        new = []
        for window in windows:
            self._told = [hit for hit in self._told if hit.end > window.graph.times[0]]
            for hit in self._search(self._scanner.passage(window)):
                if not any(same_place(hit, told) for told in self._told):
                    self._told.append(hit)
                    new.append(hit)
        return new
