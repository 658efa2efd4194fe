"""What the morph segmenter knows about each place where a spelling could be cut.

Every feature is a hash of letters and of what the dictionary says about the two sides, so a
whole dictionary is described by a few dozen array operations.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from angie.cache import cached
from angie.formats.phonemes import without_stress
from angie.rows import BASE, RunHashes, places_in, powers
from angie.sublexical.lexicon import Lexicon

Hashes = NDArray[np.uint64]
Integers = NDArray[np.int64]

FEATURE_BITS = 18
COMPARED_PHONEMES = 16
LONGEST_SPELLING = 64  # letters; a longer one is left whole
_MULTIPLIER = np.uint64(BASE)
_POWERS = powers(BASE, LONGEST_SPELLING + 3)

# How one side of a cut relates to the dictionary word that is spelt like it.
ABSENT, SOUND_UNKNOWN, SOUNDS_DIFFERENT, SOUNDS_NEAR, STRESS_DIFFERS, SOUNDS_SAME = range(6)


class Spellings:
    """Spellings as one array of letters, in which any stretch can be hashed at once."""

    def __init__(self, spellings: Sequence[str]) -> None:
        self.lengths = np.fromiter(map(len, spellings), np.int64, len(spellings))
        self.ends = np.cumsum(self.lengths + 1)
        self.starts = self.ends - self.lengths
        text = "\0" + "\0".join(spellings) + "\0"  # the separators stand for the word's edges
        self.letters = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)
        self.hash = RunHashes(self.letters).polynomial

    def cuts(self) -> tuple[Integers, Integers]:
        """For each place between two letters: its word, and the position of the letter after it."""
        counts = np.where(self.lengths > LONGEST_SPELLING, 0, np.maximum(self.lengths - 1, 0))
        word = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(len(word)) - (np.cumsum(counts) - counts)[word]
        return word, self.starts[word] + within + 1


class DictionaryEvidence(NamedTuple):
    """A pronouncing dictionary, indexed to tell whether part of a word is itself a word."""

    words: Container[str]
    hashes: Hashes  # [entry]: of its spelling; ascending
    heads: np.ndarray  # [entry, place]: its first phonemes, and then 0
    tails: np.ndarray  # the same from its end
    unstressed: np.ndarray  # [phoneme]: the same for those that differ only in stress
    beginnings: Hashes  # of the words; ascending
    family_sizes: np.ndarray  # [beginning], and last 0

    @classmethod
    def of(cls, dictionary: Mapping[str, Sequence[str]]) -> "DictionaryEvidence":
        spellings = Spellings(list(dictionary))
        hashes = spellings.hash(spellings.starts, spellings.ends)
        word, cut = spellings.cuts()
        beginnings = spellings.hash(spellings.starts[word], cut)
        beginnings, sizes = np.unique(beginnings, return_counts=True)

        sounds, order = list(dictionary.values()), np.argsort(hashes)
        numbers = {name: n for n, name in enumerate(sorted(set(chain.from_iterable(sounds))), 1)}
        plain, kind = without_stress(numbers), np.min_scalar_type(len(numbers))
        phonemes = np.array([*map(numbers.__getitem__, chain.from_iterable(sounds)), 0], kind)
        lengths = np.fromiter(map(len, sounds), np.int64, len(sounds))
        ends, lengths = np.cumsum(lengths)[order, None], lengths[order, None]
        place = np.arange(COMPARED_PHONEMES)
        return cls(
            dictionary.keys(),
            hashes[order],
            phonemes[np.where(place < lengths, ends - lengths + place, -1)],
            phonemes[np.where(place < lengths, ends - 1 - place, -1)],
            np.array([0] + [plain.index(name) + 1 for name in plain], kind),
            beginnings,
            np.append(sizes, 0).astype(np.int32),
        )

    @classmethod
    def of_lexicon(cls, lexicon: Lexicon) -> "DictionaryEvidence":
        """By each word's first pronunciation."""

        def build() -> DictionaryEvidence:
            sounds = {word: lexicon.pronunciations(word)[0] for word in lexicon}
            return cls.of(sounds)._replace(words=())

        return cached(lexicon.files, build, cls)._replace(words=lexicon)

    def find(self, hashes: Hashes) -> Integers:
        """The entry with each hashed spelling, or -1."""
        return places_in(self.hashes, hashes)

    def continuations(self, hashes: Hashes) -> Integers:
        """How many longer words begin with each hashed spelling."""
        return self.family_sizes[places_in(self.beginnings, hashes)]

    def agreement(self, whole: Integers, hashes: Hashes, *, at_end: bool = False) -> Integers:
        """How well the start (or end) of each `whole` entry sounds like the hashed spelling."""
        part = self.find(hashes)
        grade = np.where(part < 0, ABSENT, SOUND_UNKNOWN)
        known = np.flatnonzero((part >= 0) & (whole >= 0))
        sounds = self.tails if at_end else self.heads
        short, long = sounds[part[known]], sounds[whole[known]]
        unequal = (short > 0) & (short != long)
        changes = (unequal & (self.unstressed[short] != self.unstressed[long])).sum(axis=1)
        grade[known] = np.select(
            [~unequal.any(axis=1), changes == 0, changes == 1],
            [SOUNDS_SAME, STRESS_DIFFERS, SOUNDS_NEAR],
            SOUNDS_DIFFERENT,
        )
        return grade


def cut_features(
    spellings: Spellings, evidence: DictionaryEvidence, stem_changes: Sequence[tuple[int, str]]
) -> Iterator[Integers]:
    """Yield, feature by feature, the weight row for each of `spellings.cuts()`.

    A stem change `(1, "y")` looks up the left side with its last letter replaced by `y`.
    """
    word, cut = spellings.cuts()
    start, end = spellings.starts[word], spellings.ends[word]
    before = [spellings.hash(np.maximum(cut - n, start - 1), cut) for n in range(6)]
    after = [spellings.hash(cut, np.minimum(cut + n, end + 1)) for n in range(7)]
    left, right = spellings.hash(start, cut), spellings.hash(cut, end)
    left_size, right_size = np.minimum(cut - start, 7), np.minimum(end - cut, 7)

    whole = evidence.find(spellings.hash(spellings.starts, spellings.ends))[word]
    left_word = evidence.agreement(whole, left)
    right_word = evidence.agreement(whole, right, at_end=True)
    changed = np.zeros_like(left_word)  # the best grade of any changed stem, and which change
    for number, (dropped, added) in enumerate(stem_changes):
        kept = np.maximum(cut - dropped, start)
        ending = Spellings([added])
        stem = spellings.hash(start, kept)
        stem += ending.hash(ending.starts, ending.ends) * _POWERS[kept - start]
        grade = evidence.agreement(whole, stem)
        changed = np.maximum(changed, np.where(grade > 0, grade * len(stem_changes) + number, 0))
    doubled = spellings.letters[cut - 1] == spellings.letters[cut - 2]
    family = np.log2(1 + evidence.continuations(left)).astype(np.int64)
    shorter_family = np.log2(1 + evidence.continuations(spellings.hash(start, cut + 1))).astype(int)
    listed = whole >= 0
    # The nearest cuts at which the left side is a word too: cam|per is no cut if camp|er is one.
    next_word = np.where(cut + 1 < end, np.roll(left_word, -1), -1)
    previous_word = np.where(cut - 1 > start, np.roll(left_word, 1), -1)

    features: list[tuple[NDArray[np.generic], ...]] = [
        *((letters,) for letters in before + after[1:]),
        *((before[m], after[n]) for m, n in [(1, 1), (1, 3), (2, 2), (3, 1), (3, 3), (2, 4)]),
        (left,),
        (right,),
        (right, left_size),
        (right, before[2]),
        (left, right_size),
        (left, listed),
        (right, listed),
        (left, right_word),
        (right, left_word),
        (right, changed),
        (after[2], left_word),
        (after[3], left_word),
        (after[2], changed, doubled),
        (before[1], after[1], changed, doubled),
        (left_word, left_size, right_size),
        (right_word, left_size, right_size),
        (left_word, right_word, np.minimum(left_size, 5), np.minimum(right_size, 5)),
        (left_word, changed, left_size),
        (left_word, next_word, previous_word, right_word > 0),
        (left_word, next_word, after[1]),
        (family, shorter_family, left_size),
        (family, shorter_family, left_word),
    ]
    for number, parts in enumerate(features, 1):
        mixed = np.full(len(cut), number, np.uint64)
        for part in parts:
            mixed = (mixed * _MULTIPLIER) ^ part.astype(np.uint64)
            mixed ^= mixed >> np.uint64(31)
        yield ((mixed * _MULTIPLIER) >> np.uint64(64 - FEATURE_BITS)).astype(np.int64)
