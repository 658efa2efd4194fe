"""A recording's phone graph, a part at a time, and one search through all the parts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from angie.acoustics.front_end import FrontEnd
from angie.acoustics.graph import PhoneGraph
from angie.acoustics.landmarks import Landmarks
from angie.errors import InputError
from angie.formats.audio import Audio, Converter, stream_audio
from angie.formats.recordings import Recording
from angie.jobs.spotting.index import IndexedRecording, stored_passages
from angie.search.decoder import Decoder, Search
from angie.search.lattice import Lattice
from angie.search.steps import graph_steps

Speech = Audio | Recording | PhoneGraph
Scores = tuple[np.ndarray, np.ndarray | float]  # of phones and of word edges, as in a PhoneGraph


def graph_parts(
    front_end: FrontEnd,
    speech: Speech,
    channel: int | None = None,
    start: float = 0.0,
    end: float | None = None,
    landmarks: Landmarks | None = None,
) -> Iterator[PhoneGraph]:
    """The graph from `start` to `end` seconds, timed from the start of the recording.

    A `Recording` brings its own span. With `landmarks`, which then hear the audio too, it is the
    fine graph, which no index holds. Nor does one hold the mix of channels that it heard apart.
    """
    if isinstance(speech, PhoneGraph):
        yield speech
    elif (
        isinstance(speech, IndexedRecording)
        and speech.holds(channel)
        and len(speech.tracks) == 1
        and not landmarks
    ):
        for window, _ in stored_passages(speech.entry, front_end)[1]:
            yield window.own_graph
    else:
        if isinstance(speech, Recording):
            start, end = speech.start, speech.end
            speech = speech.path
        blocks = stream_audio(speech, channel, start=start, end=end)
        blocks = landmarks.listen(blocks) if landmarks else blocks
        for part in front_end.graphs(blocks, fine=bool(landmarks)):
            yield replace(part, times=part.times + start)


class LiveGraphs:
    """The parts of one stream's graph, from chunks of any size."""

    def __init__(self, front_end: FrontEnd, rate: int, channel: int | None = None) -> None:
        self._converter, self._listener = Converter(rate, channel), front_end.live()

    def feed(self, chunk: np.ndarray) -> list[PhoneGraph]:
        return self._listener.feed(self._converter.convert(chunk))

    def finish(self) -> list[PhoneGraph]:
        return self._listener.feed(self._converter.finish()) + self._listener.finish()


def search_scores(decoder: Decoder, parts: Iterable[Scores]) -> Lattice:
    """One search through successive scores. They are not kept, so memory stays small."""
    search = Search(decoder)
    for scores, edges in parts:
        search.feed(graph_steps(scores, edges, starts=not search.step, ends=False))
    if not search.step:
        raise InputError("there is no audio in that span")
    search.feed(graph_steps(np.empty((0, decoder.variants.terminal_count)), starts=False))
    return search.lattice()


def search_parts(decoder: Decoder, parts: Iterable[PhoneGraph]) -> tuple[Lattice, np.ndarray]:
    """The lattice, and each boundary's time."""
    times: list[np.ndarray] = []

    def scores_of(part: PhoneGraph) -> Scores:
        times.append(part.times[bool(times) :])
        return part.scores, part.edges

    return search_scores(decoder, map(scores_of, parts)), np.concatenate(times)
