"""Finds where utterances end in a stream of phone graphs, in bounded memory."""

from collections.abc import Iterable, Iterator

import numpy as np

from angie.acoustics.graph import PhoneGraph

# All in seconds.
ENDING_PAUSE = 0.8
LONGEST_UTTERANCE = 36.0
MARGIN = 0.3  # of pause, kept on each side of the speech
CLICK = 0.07  # a sound no longer than this, with pause on both sides, is not speech

PAUSE_SLACK = 30.0  # nats a second by which a pause may trail the best phone


class Endpointer:
    """An utterance ends after `pause` seconds of pause or, if it is too long, in its longest.

    `terminal` is the pause's column of the graph's scores.
    """

    def __init__(self, terminal: int, pause: float = ENDING_PAUSE) -> None:
        self._terminal, self._pause = terminal, pause
        self._held: PhoneGraph | None = None

    def feed(self, parts: Iterable[PhoneGraph]) -> Iterator[PhoneGraph]:
        for part in parts:
            self._held = PhoneGraph.join([self._held, part]) if self._held else part
            while self._held and (cut := self._first_cut(self._held)) is not None:
                held, self._held = self._held, self._held.section(cut, len(self._held))
                yield from self._spoken(held.section(0, cut))

    def cut(self, parts: Iterable[PhoneGraph]) -> Iterator[PhoneGraph]:
        """Takes the last parts of the stream."""
        yield from self.feed(parts)
        held, self._held = self._held, None
        if held:
            yield from self._spoken(held)

    def _first_cut(self, graph: PhoneGraph) -> int | None:
        starts, stops = self._speech(graph)
        times = graph.times
        speech_start = times[starts[0] if len(starts) else -1]
        if (leading := _boundary(graph, speech_start - 2 * MARGIN)) > 0:
            return leading
        if not len(starts):
            return None
        pauses = (times[np.append(starts[1:], len(graph))] - times[stops]).round(6)
        in_time = times[stops] <= speech_start + LONGEST_UTTERANCE
        if (ending := in_time & (pauses >= self._pause)).any():
            chosen = ending.argmax()
        elif times[-1] - speech_start < LONGEST_UTTERANCE + self._pause:
            return None
        elif (late := in_time & (times[stops] > speech_start + LONGEST_UTTERANCE / 3)).any():
            chosen = (pauses * late).argmax()
        else:
            return _boundary(graph, speech_start + LONGEST_UTTERANCE)
        middle = times[stops[chosen]] + min(MARGIN, pauses[chosen] / 2)
        return max(int(stops[chosen]), _boundary(graph, middle))

    def _spoken(self, graph: PhoneGraph) -> Iterator[PhoneGraph]:
        starts, stops = self._speech(graph)
        if len(starts) and (graph.times[stops] - graph.times[starts]).max() > CLICK:
            yield graph.section(_boundary(graph, graph.times[starts[0]] - MARGIN), len(graph))

    def _speech(self, graph: PhoneGraph) -> tuple[np.ndarray, np.ndarray]:
        """The boundaries at which each stretch of speech starts and stops."""
        behind = graph.scores.max(axis=1) - graph.scores[:, self._terminal]
        speaking = behind > PAUSE_SLACK * np.diff(graph.times)
        changes = np.flatnonzero(np.diff(speaking, prepend=False, append=False))
        starts, stops = changes[::2], changes[1::2]
        # A stretch that is still going on may yet outlast a click.
        real = (graph.times[stops] - graph.times[starts] > CLICK) | (stops == len(graph))
        return starts[real], stops[real]


def _boundary(graph: PhoneGraph, time: float) -> int:
    """The last boundary at or before a time, or else the first."""
    return max(0, int(np.searchsorted(graph.times, time + 1e-6)) - 1)
