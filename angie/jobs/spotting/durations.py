"""The duration model's opinion of a candidate."""

import numpy as np

from angie.automaton import EDGE, Automaton
from angie.jobs.speech.timed_words import PathReader
from angie.jobs.spotting.readings import Readings
from angie.sublexical.durations import DurationModel
from angie.sublexical.language import Language


class DurationScorer:
    def __init__(
        self, readings: Readings, network: Automaton, reader: PathReader, language: Language
    ) -> None:
        self._model = DurationModel.load(language.model)
        self._readings, self._network, self._reader = readings.each, network, reader
        self._language = language

    def scores(self, found: np.ndarray, moves: np.ndarray, times: np.ndarray) -> np.ndarray:
        """A log likelihood ratio for each candidate, or NaN where there is no opinion."""
        scores = np.full(len(found), np.nan)
        spans = found[["reading", "first_move", "stop_move"]].tolist()
        for at, (reading, first, stop) in enumerate(spans if self._model else []):
            own = moves[first:stop]
            symbols = tuple(self._network.arcs["symbol"][own["arc"][own["arc"] >= 0]].tolist())
            way = next(w for w in self._readings[reading].ways if (*w.symbols, EDGE) == symbols)
            if way.analyses and self._model:
                heard = self._reader.words(own, self._network, times)
                trees = (self._language.trees.tree(analysis.columns) for analysis in way.analyses)
                timed = (word.timed(tree) for word, tree in zip(heard, trees, strict=True))
                scores[at] = sum(map(self._model.score, timed))
        return scores
