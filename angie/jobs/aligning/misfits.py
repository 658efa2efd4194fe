"""Decides whether a transcript fits its audio, and says where it does not.

Scores differ in scale between front ends and between clean and noisy speech, so a word is placed
between two yardsticks on the same frames. Its *fit* is 1 if it scores as well as a free loop of
phones, and 0 if it scores like a near miss.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np

from angie.errors import InputError
from angie.jobs.aligning.alignment import Misfit
from angie.jobs.aligning.listening import HeardAudio
from angie.jobs.aligning.transcripts import Choice, Transcript
from angie.jobs.speech.timed_words import HeardWord
from angie.jobs.words.vocabulary import Term

POOR_FIT = 0.35  # of a word
MISSED_FRAMES = 10  # a run of poor words is reported if it loses as much as this many near misses
SHORTEST_STRAY_SECONDS = 0.3
PHONEME_SECONDS = 0.08  # what a word that was squeezed in, or not said, would have taken
MOST_WORDS_QUOTED = 8
REFUSAL = "the transcript does not fit the audio"


@dataclass
class Attempt:
    """A path through one piece of a recording, and how well it fits."""

    audio: HeardAudio
    transcript: Transcript
    words: list[HeardWord]
    choices: list[Choice]  # of each word
    scores: np.ndarray  # [frame]

    @cached_property
    def fits(self) -> list[float]:
        """Of each word."""
        free, near_miss = self.audio.frames["free"], self.audio.frames["near_miss"]
        lost, possible = (self._sums(free - each)[1::2] for each in (self.scores, near_miss))
        return np.clip(1 - lost / np.maximum(possible, 1e-3), 0, 1).round(3).tolist()

    def fit_of(self, places: set[int]) -> float:
        """The mean fit of these terms' words."""
        seconds = self._seconds * [choice.place in places for choice in self.choices]
        return float(seconds @ self.fits / seconds.sum())

    @property
    def unsaid_places(self) -> set[int]:
        return {at for own in self._left_out for at in own if not self.transcript.asides[at]}

    @property
    def unspoken_asides(self) -> list[str]:
        terms, asides = self.transcript.terms, self.transcript.asides
        places = (at for own in self._left_out for at in own if asides[at])
        return [
            " ".join(terms[at].text for at in own) for _, own in groupby(places, asides.__getitem__)
        ]

    @cached_property
    def misfits(self) -> list[Misfit]:
        found = []
        for start, end, stray, unsaid in zip(
            self._edges[::2], self._edges[1::2], self._stray, self._unsaid, strict=True
        ):
            if stray:
                found.append(Misfit(start, end, "speech that the transcript does not have"))
            if unsaid:
                found.append(Misfit(start, end, f"not said: {_quoted([t.text for t in unsaid])}"))
        return sorted([*found, *self._poor_runs()], key=lambda misfit: misfit.start)

    @property
    def fitting_seconds(self) -> tuple[float, float]:
        """The speech that fits, and all that is in the audio or the transcript."""
        phonemes = sum(len(t.pronunciations[0].symbols) for own in self._unsaid for t in own)
        fitting = float(self._seconds @ self.fits)
        written = self._seconds.sum() + PHONEME_SECONDS * phonemes
        # A wrong word and the speech in whose place it stands are one fault, not two.
        return fitting, float(max(written, fitting + self._stray.sum()))

    @cached_property
    def _edges(self) -> list[float]:
        """Those of the piece, and between them each word's start and end."""
        start, end = self.audio.times[[0, -1]].tolist()
        return [start, *(word.edges[side] for word in self.words for side in (0, -1)), end]

    def _sums(self, values: np.ndarray) -> np.ndarray:
        """Of a value for each frame: over the first gap, the first word, the second gap..."""
        boundaries = self.audio.times.searchsorted(np.array(self._edges) - 1e-6)
        return np.diff(np.append(0, np.cumsum(values, dtype=float))[boundaries])

    @cached_property
    def _stray(self) -> np.ndarray:
        """The seconds of each gap that are not silence, if they are enough to count."""
        seconds = self._sums(self.audio.frames["stray"] * np.diff(self.audio.times))[::2]
        return seconds * (seconds >= SHORTEST_STRAY_SECONDS)

    @cached_property
    def _left_out(self) -> list[range]:
        """The places of the terms that have no word, in each gap."""
        places = [-1, *(choice.place for choice in self.choices), len(self.transcript.terms)]
        return [range(before + 1, after) for before, after in pairwise(places)]

    @cached_property
    def _unsaid(self) -> list[list[Term]]:
        terms, asides = self.transcript.terms, self.transcript.asides
        return [[terms[at] for at in own if not asides[at]] for own in self._left_out]

    @cached_property
    def _seconds(self) -> np.ndarray:
        phonemes = np.array([len(word.phones) for word in self.words])
        return np.maximum(np.diff(self._edges)[1::2], PHONEME_SECONDS * phonemes)

    def _poor_runs(self) -> Iterator[Misfit]:
        free, near_miss = self.audio.frames["free"], self.audio.frames["near_miss"]
        # A wrong word shrinks, and leaves the sound of the right one to the pauses beside it.
        lost = self._sums(free - self.scores).clip(0)
        for is_poor, group in groupby(range(len(self.words)), lambda n: self.fits[n] < POOR_FIT):
            run = list(group)
            if is_poor and lost[2 * run[0] : 2 * run[-1] + 3].sum() > MISSED_FRAMES * np.mean(
                free - near_miss
            ):
                cause = f"does not sound like {_quoted([self.choices[n].word for n in run])}"
                yield Misfit(self.words[run[0]].edges[0], self.words[run[-1]].edges[-1], cause)


def whole_fit(attempts: Sequence[Attempt]) -> float:
    """The mean fit of all the speech. What only the audio or the transcript has counts as 0."""
    fitting, seconds = np.sum([each.fitting_seconds for each in attempts], axis=0)
    return round(float(fitting / seconds), 3) if seconds else 1.0


def poor_fit(fit: float, min_fit: float, misfits: Sequence[Misfit]) -> InputError:
    message = f"{REFUSAL}: its fit is {fit:.2f}, and --min-fit is {min_fit:g}"
    if misfits:
        message += f" ({max(misfits, key=lambda misfit: misfit.end - misfit.start)})"
    return InputError(message)


def overfull(audio: HeardAudio, transcript: Transcript) -> InputError:
    terms = transcript.terms
    return InputError(
        f"{REFUSAL}: {len(terms):,} words, from {_quoted([term.text for term in terms])}, "
        f"cannot be found between {audio.times[0]:.2f} and {audio.times[-1]:.2f} s"
    )


def _quoted(words: Sequence[str]) -> str:
    half = MOST_WORDS_QUOTED // 2
    shown = words if len(words) <= 2 * half else [*words[:half], "...", *words[-half:]]
    return f'"{" ".join(shown)}"'
