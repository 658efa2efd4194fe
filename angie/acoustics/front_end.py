"""What every front end offers: phone graphs of whole clips, long recordings and live audio."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.formats.audio import SAMPLE_RATE, Audio, stream_audio

FINE_FRAME = SAMPLE_RATE // 100
# A boundary goes where the cosine distance between neighbouring frames' odds is above this.
CHANGE_THRESHOLD = 0.04
MAX_SEGMENT_SECONDS = 0.2
# No frame may rule a phone out: one slip of the front end must not lose a word.
FLOOR_PER_SECOND = -1000.0


@dataclass(frozen=True)
class Windows:
    """Audio is scored `step` seconds at a time, seen with `before` and `after` seconds around it.

    A window waits until `spare` seconds more have come, so that the last one is never short.
    """

    before: float
    step: float
    after: float
    spare: float


RECORDED = Windows(before=0.8, step=10.4, after=0.8, spare=2.0)
LIVE = Windows(before=2.4, step=0.6, after=0.4, spare=0.0)


class FrontEnd(ABC):
    """Turns audio into phone graphs. It keeps nothing between calls, and threads may share it."""

    name: str
    phones: tuple[str, ...]
    fingerprint: str
    """Differs between any two acoustic models."""
    states: int
    fine_states: int
    """States a phone in ordinary graphs, and in those with `fine` frames."""
    frame: int
    """Samples a frame, unless `fine`."""

    @abstractmethod
    def frame_scores(self, samples: np.ndarray, fine: bool) -> np.ndarray:
        """Scaled log likelihoods [frame, phone * state] of one window of 16 kHz samples.

        One column more, if there is one, scores a word edge before each frame.
        """

    def graph(self, audio: Audio, channel: int | None = None, *, fine: bool = False) -> PhoneGraph:
        """A whole recording's graph. With `fine`, for alignment, every 10 ms is a segment."""
        return PhoneGraph.join(list(self.graphs(stream_audio(audio, channel), fine=fine)))

    def graphs(self, blocks: Iterable[np.ndarray], *, fine: bool = False) -> Iterator[PhoneGraph]:
        """Successive parts of the graph of 16 kHz blocks, in bounded memory."""
        listener = Listener(self, RECORDED, fine)
        for block in blocks:
            yield from listener.feed(block)
        yield from listener.finish()

    def live(self) -> "Listener":
        """A listener whose graph lags the audio by at most a second."""
        return Listener(self, LIVE, fine=False)


class Listener:
    """Scores one recording as it arrives. The result does not depend on the chunks' sizes."""

    def __init__(self, front_end: FrontEnd, windows: Windows, fine: bool) -> None:
        self._front_end, self._windows, self._fine = front_end, windows, fine
        self._frame = FINE_FRAME if fine else front_end.frame
        self._samples = np.zeros(0, np.float32)
        self._offset = 0  # where `_samples` starts in the recording
        self._scored = 0  # how many of `_samples` are only context

    def feed(self, samples: np.ndarray) -> list[PhoneGraph]:
        """Take 16 kHz mono float32 samples; return the parts of the graph that they complete."""
        w = self._windows
        before, step, after, spare = (
            round(seconds * SAMPLE_RATE) for seconds in (w.before, w.step, w.after, w.spare)
        )
        self._samples = np.concatenate([self._samples, samples])
        parts = []
        while len(self._samples) >= (end := self._scored + step) + after + spare:
            parts.append(self._score(end, end + after))
            dropped = max(0, end - before)
            self._samples = self._samples[dropped:]
            self._offset += dropped
            self._scored = end - dropped
        return parts

    def finish(self) -> list[PhoneGraph]:
        """The rest of the graph, which ends exactly where the audio does."""
        end = len(self._samples)
        parts = [self._score(end, end)] if end > self._scored else []
        self._scored = end
        return parts

    def _score(self, end: int, window_end: int) -> PhoneGraph:
        front_end, frame = self._front_end, self._frame
        first = self._scored // frame
        count = max(1, round((end - self._scored) / frame))
        scores = front_end.frame_scores(self._samples[:window_end], self._fine)[first:][:count]
        states = front_end.fine_states if self._fine else front_end.states
        scores, edges = np.hsplit(scores, [len(front_end.phones) * states])
        seconds = frame / SAMPLE_RATE
        scores = np.maximum(scores - scores.max(axis=1, keepdims=True), FLOOR_PER_SECOND * seconds)
        starts = np.arange(count)
        if not self._fine:
            starts = segment_starts(scores, round(MAX_SEGMENT_SECONDS / seconds))
            scores = np.add.reduceat(scores, starts)
        times = (self._offset + np.append(self._scored + starts * frame, end)) / SAMPLE_RATE
        return PhoneGraph(times, scores, front_end.phones, states, edges[starts].sum(axis=1))


def segment_starts(scores: np.ndarray, longest: int) -> np.ndarray:
    """The frames where the scores change, and enough more to keep segments within `longest`."""
    odds = np.exp(scores)
    odds /= np.linalg.norm(odds, axis=1, keepdims=True)
    changed = 1 - np.einsum("ij,ij->i", odds[1:], odds[:-1]) > CHANGE_THRESHOLD
    frames = np.arange(len(scores))
    last_change = np.maximum.accumulate(frames * np.append(True, changed))
    return np.flatnonzero((frames - last_change) % longest == 0)
