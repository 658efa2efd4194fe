"""Decides whether a transcript fits its audio, and says where it does not.

Scores differ in scale between front ends and between clean and noisy speech, so a path is placed
between two yardsticks on the same frames. Its *fit* is 1 if it scores as well as a free loop of
phones, and 0 if it scores like a *near miss*: the state that a tenth of all states beat.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.automaton import build_automaton
from angie.errors import InputError
from angie.jobs.aligning.alignment import AlignedWord, Misfit
from angie.jobs.speech.timed_words import PathReader
from angie.search.decoder import Decoder
from angie.search.lattice import Lattice
from angie.search.layout import Pruning
from angie.search.steps import graph_steps
from angie.sublexical.variant_table import direct_table


class Tolerance(NamedTuple):
    min_fit: float  # of a whole transcript
    # A pause may cover any sound at this share of a near miss's score, so that speech which the
    # transcript leaves out is passed over and does not drag its words out of place.
    stray_share: float
    # Added to silence on each frame. Without it, closures, glottal stops and echoes eat pauses.
    silence_bonus: float


TOLERANCES = {"neural": Tolerance(0.7, 0.75, 0.5), "gaussian": Tolerance(0.55, 0.8, 0.3)}
BORROWED_MIN_FIT = 0.55  # another language's phones suit even the right words less well
POOR_FIT = 0.35  # of a word
FREE_PHONE_SCORE = -1.0
SHORTEST_MISFIT_SECONDS = 0.3
MOST_WORDS_QUOTED = 8
REFUSAL = "the transcript does not fit the audio"


def phone_loop(reader: PathReader) -> Decoder:
    """Any phone after any other."""
    symbols = np.arange(len(reader.units)) + 1
    network = build_automaton(0 * symbols, symbols, 0, FREE_PHONE_SCORE, final=[0])
    table = direct_table([[], *reader.units.values()], reader.table.terminal_count)
    return Decoder(network, table, pruning=Pruning(beam=8.0, cap=100), leading_pause=False)


class Gauge:
    """Takes the yardsticks of one recording as its graph goes by, and then measures a path."""

    def __init__(self, loop: Decoder, pause: int, tolerance: Tolerance) -> None:
        self._loop, self._pause, self._tolerance = loop, pause, tolerance
        self._yardsticks: list[np.ndarray] = []  # [frame]: free loop, near miss, whether stray
        self._times = self._sums = np.empty(0)

    def watch(self, parts: Iterable[PhoneGraph]) -> Iterator[PhoneGraph]:
        """Passes the parts on, with pauses that can cover stray speech."""
        for part in parts:
            scores = part.scores.copy()
            rank = scores.shape[1] - 1 - max(scores.shape[1] // 10, part.states)
            near_miss = np.partition(scores, rank)[:, rank]
            free = _frame_scores(self._loop.decode(graph_steps(scores)), len(scores))
            silence = scores[:, self._pause : self._pause + part.states].max(axis=1)
            silence += self._tolerance.silence_bonus
            scores[:, self._pause] = np.maximum(silence, self._tolerance.stray_share * near_miss)
            self._yardsticks.append(
                np.column_stack([free, near_miss, scores[:, self._pause] > silence])
            )
            yield replace(part, scores=scores)

    def follow(self, lattice: Lattice, times: np.ndarray) -> None:
        """Takes the path to measure."""
        free, near_miss, stray = np.concatenate(self._yardsticks).T
        path = _frame_scores(lattice, len(free))
        frames = np.column_stack([free - path, free - near_miss, stray * np.diff(times)])
        self._times, self._sums = times, np.cumsum(np.pad(frames, ((1, 0), (0, 0))), axis=0)

    def fit(self, spans: Iterable[tuple[float, float]]) -> float:
        lost, possible, _ = self._total(spans)
        return round(float(np.clip(1 - lost / max(possible, 1e-3), 0, 1)), 3)

    def stray_seconds(self, start: float, end: float) -> float:
        """How much of a pause is not silence."""
        return float(self._total([(start, end)])[2])

    def _total(self, spans: Iterable[tuple[float, float]]) -> np.ndarray:
        firsts, lasts = self._times.searchsorted(np.reshape(list(spans), (-1, 2)) - 1e-6).T
        return (self._sums[lasts] - self._sums[firsts]).sum(axis=0)


def find_misfits(
    words: Sequence[AlignedWord], gauge: Gauge, start: float, end: float
) -> tuple[float, list[Misfit]]:
    """The whole transcript's fit, in which stray speech counts as 0, and the local misfits."""
    misfits, stray = [], 0.0
    gaps = zip([start, *(w.end for w in words)], [*(w.start for w in words), end], strict=True)
    for first, last in gaps:
        if (
            last > first
            and (seconds := gauge.stray_seconds(first, last)) >= SHORTEST_MISFIT_SECONDS
        ):
            stray += seconds
            misfits.append(Misfit(first, last, "speech that the transcript does not have"))
    for is_poor, group in groupby(words, lambda word: word.fit < POOR_FIT):
        run = list(group)
        if is_poor and sum(word.end - word.start for word in run) >= SHORTEST_MISFIT_SECONDS:
            misfits.append(Misfit(run[0].start, run[-1].end, f"does not sound like {_quoted(run)}"))
    fit = gauge.fit((word.start, word.end) for word in words)
    if stray:
        fit *= 1 - stray / (stray + sum(word.end - word.start for word in words))
    return round(fit, 3), sorted(misfits, key=lambda misfit: misfit.start)


def poor_fit(fit: float, min_fit: float, misfits: Sequence[Misfit]) -> InputError:
    message = f"{REFUSAL}: its fit is {fit:.2f}, and --min-fit is {min_fit:g}"
    if misfits:
        message += f" ({max(misfits, key=lambda misfit: misfit.end - misfit.start)})"
    return InputError(message)


def unfinished(words: Sequence[AlignedWord]) -> InputError:
    """For a path that the audio's end cut short."""
    message = f"{REFUSAL}: the audio ends before it does"
    for last in range(len(words), MOST_WORDS_QUOTED - 1, -1):
        run = words[last - MOST_WORDS_QUOTED : last]
        if min(word.fit for word in run) >= 1 - POOR_FIT:
            return InputError(f"{message}; it fits up to {_quoted(run)}, at {run[-1].end:.2f} s")
    return InputError(message)


def _quoted(words: Sequence[AlignedWord]) -> str:
    shown = " ".join(word.word for word in words[:MOST_WORDS_QUOTED])
    return f'"{shown}{" ..." * (len(words) > MOST_WORDS_QUOTED)}"'


def _frame_scores(lattice: Lattice, frames: int) -> np.ndarray:
    """What the best path scores on each frame. The lattice holds no worse path."""
    totals = np.full(frames + 1, -np.inf)
    np.maximum.at(totals, lattice.nodes["step"], lattice.nodes["score"])
    return np.diff(np.nan_to_num(totals, neginf=0))
