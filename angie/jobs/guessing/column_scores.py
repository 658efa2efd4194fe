"""The columns as a judge of guessed phonemes: how well do they form morphs and syllables?"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from angie.automaton import NONE
from angie.jobs.parsing.alphabet import Alphabet
from angie.rows import Rows
from angie.search.decoder import Decoder
from angie.search.layout import Pruning
from angie.search.steps import string_steps
from angie.sublexical.language import Language

_PRUNING = Pruning(beam=7.0, cap=12, lattice_beam=3.0)


class ColumnScores:
    """Scores rows of places in `phonemes`, each as one word, summed over its parses."""

    def __init__(self, language: Language, phonemes: Sequence[str]) -> None:
        self.language, self.phonemes = language, phonemes

    def __call__(self, rows: Rows) -> np.ndarray:
        if not len(rows.values):
            return np.empty(0)
        decoder, matches = self._search
        steps = string_steps(rows, matches, one_word=True)
        return decoder.total_of_each(steps)

    @cached_property
    def _search(self) -> tuple[Decoder, np.ndarray]:
        alphabet, table = Alphabet(self.language.dictionary), self.language.table(dictionary=True)
        scores = np.pad(alphabet.scores(), ((0, 1), (0, 0)), constant_values=-np.inf)
        matches = scores[[alphabet.numbers.get(phoneme, NONE) for phoneme in self.phonemes]]
        return Decoder(self.language.columns.network, table, pruning=_PRUNING), matches
