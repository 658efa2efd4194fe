"""A graphone is one input symbol with the output symbols that it stands for.

For pronouncing, that is a letter and its phonemes; for spelling, a phoneme and its letters.
A word is then a row of graphones exactly as long as its input.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from angie.formats.phonemes import PRIMARY, split_stress
from angie.rows import Rows
from angie.sublexical.letters.rules import LetterRules, Spelled

Graphone = tuple[str, tuple[str, ...]]

RARE = 1  # the id shared by graphones too rare to guess with; 0 is the n-gram's boundary
_FIRST = 2
_RARE_SHARE = 2.5e-6  # of all the graphones in a dictionary


@dataclass(frozen=True)
class Graphones:
    """An inventory, sorted so that the graphones of one input symbol have consecutive ids."""

    pairs: Sequence[Graphone]

    @classmethod
    def collect(cls, words: Iterable[Sequence[Graphone]]) -> "Graphones":
        counts = Counter(graphone for word in words for graphone in word)
        least = counts.total() * _RARE_SHARE
        commonest = {graphone[0]: graphone for graphone, _ in reversed(counts.most_common())}
        return cls(sorted(g for g, n in counts.items() if n >= least or commonest[g[0]] == g))

    def __len__(self) -> int:
        return len(self.pairs) + _FIRST

    def __getitem__(self, number: int) -> Graphone:
        return self.pairs[number - _FIRST]

    @cached_property
    def input_ids(self) -> dict[str, int]:
        """Numbered from 1, since the search keeps 0 for the word edge."""
        return {s: n for n, s in enumerate(dict.fromkeys(s for s, _ in self.pairs), 1)}

    @cached_property
    def output_symbols(self) -> list[str]:
        return sorted({symbol for _, output in self.pairs for symbol in output})

    @cached_property
    def inputs(self) -> np.ndarray:
        """The input id of each graphone; 0 for those that stand for none."""
        return np.array([0] * _FIRST + [self.input_ids[s] for s, _ in self.pairs], np.int32)

    @cached_property
    def ranges(self) -> np.ndarray:
        """Input `i` has the graphones from `ranges[i]` up to `ranges[i + 1]`."""
        return np.searchsorted(self.inputs, np.arange(len(self.input_ids) + 2))

    @cached_property
    def outputs(self) -> Rows:
        """The output of each graphone, as places in `output_symbols`."""
        place = {symbol: at for at, symbol in enumerate(self.output_symbols)}
        return Rows.of([[]] * _FIRST + [[place[s] for s in output] for _, output in self.pairs])

    @cached_property
    def main_stresses(self) -> np.ndarray:
        """How many each graphone puts out."""
        own = [sum(split_stress(s)[1] == PRIMARY for s in output) for _, output in self.pairs]
        return np.array([0] * _FIRST + own)

    def encode(self, words: Sequence[Sequence[Graphone]]) -> Rows:
        ids = {graphone: number for number, graphone in enumerate(self.pairs, _FIRST)}
        return Rows.of([[ids.get(graphone, RARE) for graphone in word] for word in words])

    def encode_inputs(self, inputs: Sequence[Sequence[str]]) -> Rows:
        ids = self.input_ids
        return Rows.of([[ids[symbol] for symbol in symbols] for symbols in inputs])

    def output_of(self, words: Rows) -> Rows:
        """Rows of graphones as rows of output symbols."""
        pieces = self.outputs.take(words.values)
        return Rows(pieces.values, pieces.starts[words.starts])


def by_letter(
    entries: Sequence[Spelled], alignments: Sequence[Sequence[str]], rules: LetterRules
) -> list[list[Graphone]]:
    """A phoneme goes to the letter of its run that most often spells it alone.

    One with no letters goes with the phoneme before it, as in `x`, unless it tends to go with the
    one after it, as the glide of `u` does.
    """

    @cache
    def bearer(phoneme: str, run: str) -> int:
        bare = split_stress(phoneme)[0]
        return max(range(len(run)), key=lambda at: rules.counts.get((bare, run[at]), 0))

    before: Counter[tuple[str, str]] = Counter()
    after: Counter[tuple[str, str]] = Counter()
    for (_, phonemes), runs in zip(entries, alignments, strict=True):
        for at in range(1, len(runs) - 1) if "" in runs else ():
            if not runs[at]:
                before[phonemes[at], runs[at - 1][-1:]] += 1
                after[phonemes[at], runs[at + 1][:1]] += 1
    words = []
    for (word, phonemes), runs in zip(entries, alignments, strict=True):
        sounds: list[tuple[str, ...]] = [()] * len(word)
        start = place = 0
        for phoneme, run in zip(phonemes, runs, strict=True):
            if run:
                place = start + bearer(phoneme, run)
            elif 0 < start < len(word):
                leans_on = after[phoneme, word[start]] > before[phoneme, word[start - 1]]
                place = start if leans_on else max(place, start - 1)
            sounds[place] += (phoneme,)
            start += len(run)
        words.append(list(zip(word, sounds, strict=True)))
    return words


def by_phoneme(
    entries: Sequence[Spelled], alignments: Sequence[Sequence[str]]
) -> list[list[Graphone]]:
    return [
        [(phoneme, tuple(run)) for phoneme, run in zip(phonemes, runs, strict=True)]
        for (_, phonemes), runs in zip(entries, alignments, strict=True)
    ]
