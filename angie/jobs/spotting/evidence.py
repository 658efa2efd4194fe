"""Finds a passage's candidates, and gathers what speaks for and against each."""

from typing import NamedTuple

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.automaton import NONE
from angie.jobs.spotting.backdrop import LEAST_POSTERIOR, Backdrop, Passage
from angie.jobs.spotting.keyword_pass import KeywordPass
from angie.jobs.spotting.readings import Readings
from angie.jobs.spotting.scanner import Scanner
from angie.jobs.spotting.windows import RIVAL_SECONDS

EVIDENCE = (
    "odds",  # log, against the filler
    "fit",  # of the phones to the sound
    "fit a phoneme",
    "worst fit",
    "phonemes",  # log
    "tempo",  # log seconds a phoneme
    "known",  # 1 if the filler has all its words
    "prior",  # log, of its rarest word
    "posterior",  # that the filler itself heard these words here
    "posterior odds",  # log
    "odds with prior",
    "guessed",
    "variants",
    "edge before",  # log posterior of the filler's having a word edge there
    "edge after",
    "sound of an edge before",  # the front end's own opinion
    "sound of an edge after",
    "sound of an edge inside",  # the strongest, unless it is a phrase
)
SURE_SOUND = 4.0  # of an edge, in nats; a pause counts as this
UNKNOWN_PRIOR = -18.0
_WORD_STRIDE = 10_000.0  # seconds, longer than any window


class Examined(NamedTuple):
    found: np.ndarray  # CANDIDATE records
    moves: np.ndarray
    evidence: np.ndarray  # [candidate, evidence]


class Examiner:
    def __init__(self, readings: Readings, scanner: Scanner) -> None:
        filler = scanner.filler
        weights = filler.keyword_weights(scanner.front_end.states)
        self.keyword_pass = KeywordPass(readings.entries, scanner.reader.table, weights)
        phrases = [[filler.words.get(word, NONE) for word in each.words] for each in readings.each]
        phrases = [words if words and NONE not in words else [NONE] for words in phrases]
        longest = max(map(len, phrases))
        self._words = np.array([(words * longest)[:longest] for words in phrases])
        self._priors = np.append(filler.priors, UNKNOWN_PRIOR)[self._words].min(axis=1)
        self._guessed = np.array([each.is_guessed for each in readings.each])
        self._phrases = np.array([len(each.ways[0].words) > 1 for each in readings.each])
        self._pause = scanner.reader.table.pause

    def examine(self, passage: Passage) -> Examined:
        window, backdrop = passage
        times = window.graph.times
        found, moves = self.keyword_pass.candidates(window.graph, backdrop)
        found = found[window.answers_for(times[found["end"]], RIVAL_SECONDS)]
        if not len(found):
            return Examined(found, moves, np.empty((0, len(EVIDENCE))))
        starts, ends = times[found["start"]] - times[0], times[found["end"]] - times[0]
        words, phonemes = self._words[found["reading"]], found["phonemes"]
        posteriors = _heard(backdrop, words, starts, ends)
        edges = np.clip(backdrop.forward + backdrop.backward, -12, 0)
        columns = (
            np.arcsinh(found["odds"] / 4),
            np.arcsinh(found["fit"] / 4),
            found["fit"] / phonemes,
            np.arcsinh(found["worst_fit"] / 2),
            np.log(phonemes),
            np.log((ends - starts) / phonemes),
            words[:, 0] != NONE,
            self._priors[found["reading"]],
            posteriors,
            np.log((posteriors + LEAST_POSTERIOR) / (1.002 - posteriors)),
            np.arcsinh((found["odds"] + self._priors[found["reading"]]) / 4),
            self._guessed[found["reading"]],
            found["variants"],
            edges[found["start"]],
            edges[found["end"]],
            *self._edge_sounds(window.graph, found),
        )
        return Examined(found, moves, np.array(columns, float).T)

    def _edge_sounds(self, graph: PhoneGraph, found: np.ndarray) -> tuple[np.ndarray, ...]:
        pauses = np.pad(graph.scores.argmax(axis=1) == self._pause, 1, constant_values=True)
        sounds = np.where(pauses[:-1] | pauses[1:], SURE_SOUND, np.append(graph.edges, 0))
        # The boundaries next to its own two edges share in their sound.
        firsts, stops = found["start"] + 2, found["end"] - 1
        has_inside = (firsts < stops) & ~self._phrases[found["reading"]]
        spans = np.column_stack([firsts, stops]).clip(0, len(graph)).ravel()
        inside = np.where(has_inside, np.maximum.reduceat(sounds, spans)[::2], -SURE_SOUND)
        return sounds[found["start"]], sounds[found["end"]], inside


def _heard(
    backdrop: Backdrop, words: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """For each candidate, the filler's posterior of the least likely of its words in its span."""
    places = backdrop.words * _WORD_STRIDE + backdrop.middles
    totals = np.append(0, np.cumsum(backdrop.posteriors, dtype=float))
    first, stop = (
        np.searchsorted(places, words * _WORD_STRIDE + t[:, None]) for t in (starts, ends)
    )
    return np.clip((totals[stop] - totals[first]).min(axis=1), 0, 1)
