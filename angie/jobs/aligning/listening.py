"""Hears a recording once, with no transcript in mind, and keeps what the searches need."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from angie.acoustics.graph import CODE_SCORES, PhoneGraph
from angie.errors import InputError
from angie.jobs.aligning.phone_loop import PhoneLoop
from angie.jobs.speech.timed_words import PathReader

PART = 2000  # frames that are unpacked at a time

FRAME = np.dtype(
    [
        ("free", "f4"),  # the score of a free loop of phones
        ("near_miss", "f4"),  # of the state that a tenth of all states beat
        ("pause", "f4"),
        ("stray", "?"),  # whether a pause here would cover a sound
        ("phone", "i2"),  # that the free loop heard, in the order of the reader's `units`
    ]
)


class Tolerance(NamedTuple):
    min_fit: float  # of a whole transcript
    # A pause may cover any sound at this share of a near miss's score, so that speech which the
    # transcript leaves out is passed over and does not drag its words out of place.
    stray_share: float
    # Added to silence on each frame. Without it, closures, glottal stops and echoes eat pauses.
    silence_bonus: float


TOLERANCES = {"neural": Tolerance(0.75, 0.75, 0.5), "gaussian": Tolerance(0.6, 0.8, 0.3)}


@dataclass(frozen=True)
class HeardAudio:
    """A stretch of a recording. Its scores take a byte each: 64 MB for an hour."""

    times: np.ndarray
    frames: np.ndarray  # FRAME records
    codes: np.ndarray
    pause: int  # the column of its scores

    def section(self, first: int, stop: int) -> "HeardAudio":
        times = self.times[first : stop + 1]
        return HeardAudio(times, self.frames[first:stop], self.codes[first:stop], self.pause)

    def scores(self) -> Iterator[np.ndarray]:
        for first in range(0, len(self.codes), PART):
            scores = CODE_SCORES.take(self.codes[first : first + PART])
            scores[:, self.pause] = self.frames["pause"][first : first + PART]
            yield scores


class Ear:
    def __init__(self, reader: PathReader, tolerance: Tolerance) -> None:
        self._loop = PhoneLoop(list(reader.units.values()))
        self._pause, self._tolerance = reader.table.pause, tolerance

    def listen(self, parts: Iterable[PhoneGraph]) -> HeardAudio:
        times: list[np.ndarray] = []
        frames, codes = [], []
        for part in parts:
            times.append(part.times[bool(times) :])
            frames.append(self._frames(part))
            codes.append(part.pack()["codes"])
        if not times:
            raise InputError("there is no audio in that span")
        return HeardAudio(np.hstack(times), np.hstack(frames), np.vstack(codes), self._pause)

    def _frames(self, part: PhoneGraph) -> np.ndarray:
        scores, frames = part.scores, np.empty(len(part), FRAME)
        frames["phone"], frames["free"] = self._loop.best_path(scores)
        rank = scores.shape[1] - 1 - max(scores.shape[1] // 10, part.states)
        frames["near_miss"] = np.partition(scores, rank)[:, rank]
        silence = scores[:, self._pause : self._pause + part.states].max(axis=1)
        silence += self._tolerance.silence_bonus
        frames["pause"] = np.maximum(silence, self._tolerance.stray_share * frames["near_miss"])
        frames["stray"] = frames["pause"] > silence
        return frames
