"""Evidence that a guess reuses a dictionary word's stem, sounding as it does there.

Two words are relatives if they share a stem and differ in an affix. How far to trust a relative
is learned for each pair of affixes: `-ed` and `-ing` nearly always leave a stem alone, while
`-y` and `-ic` move its stress.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from angie.formats.phonemes import split_stress
from angie.rows import Rows, RunHashes, places_in, spans
from angie.sublexical.letters.graphones import Graphones

EVIDENCE = ("other suffix", "other prefix", "compound")

_SHORTEST_STEM = 3
_SURE_STEM = 6  # a shorter stem may be a coincidence, and counts for less
_LONGEST_AFFIX = 6
_MAX_AFFIXES = 4096
_LARGEST_FAMILY = 40  # more words than this share a beginning by chance
_FEWEST_PAIRS = 5
_PRIOR_AGREEING, _PRIOR_PAIRS = 2, 5


class _Cuts:
    """The ways to cut rows into a stem and a suffix, which may be empty."""

    def __init__(self, rows: Rows, inputs: np.ndarray) -> None:
        shortest = np.maximum(rows.lengths - _LONGEST_AFFIX, _SHORTEST_STEM)
        self.row, self.length = spans(shortest, np.maximum(rows.lengths + 1, shortest))
        self.first, self.stop = rows.starts[self.row], rows.starts[self.row + 1]
        self.at = self.first + self.length
        self.letters = inputs[rows.values]
        self.spelled = RunHashes(self.letters)
        self.stem = RunHashes(rows.values).of(self.first, self.at)  # with its sounds
        self.suffix = self.spelled.of(self.at, self.stop)


class Paradigms(NamedTuple):
    """A dictionary's stems with their suffixes. Given words backwards, it serves for prefixes."""

    inputs: np.ndarray  # [graphone]
    suffixes: np.ndarray  # their hashes, ascending
    pairs: np.ndarray  # of suffixes, ascending
    trust: np.ndarray  # [pair], and last 0
    known: np.ndarray  # ascending; one number holds a stem's hash above the place of its suffix

    @classmethod
    def of(
        cls, words: Rows, inputs: np.ndarray, arrays: Mapping[str, np.ndarray], end: str
    ) -> "Paradigms":
        suffixes, pairs, cuts = (
            arrays[f"{end}suffixes"],
            arrays[f"{end}pairs"],
            _Cuts(words, inputs),
        )
        trust = np.append(arrays[f"{end}trust"].reshape(len(pairs)), 0).astype(np.float32)
        suffix = places_in(suffixes, cuts.suffix)
        known = _room_for_suffix(cuts.stem[suffix >= 0]) + suffix[suffix >= 0].astype(np.uint64)
        return cls(inputs, suffixes, pairs, trust, np.sort(known))

    @staticmethod
    def learn(words: Rows, inputs: np.ndarray) -> dict[str, np.ndarray]:
        """For pairs of suffixes, the log odds that a stem sounds the same before both."""
        cuts = _Cuts(words, inputs)
        _, family, sizes = np.unique(cuts.spelled.of(cuts.first, cuts.at), False, True, True)
        related = (sizes[family] > 1) & (sizes[family] <= _LARGEST_FAMILY)
        members = np.flatnonzero(related & (cuts.length > _SHORTEST_STEM))
        suffixes, uses = np.unique(cuts.suffix[members], return_counts=True)
        suffixes = np.sort(suffixes[np.argsort(-uses, kind="stable")[:_MAX_AFFIXES]])
        suffix = places_in(suffixes, cuts.suffix)
        members = members[suffix[members] >= 0]
        members = members[np.argsort(family[members], kind="stable")]
        sides = (
            np.searchsorted(family[members], family[members], side) for side in ("left", "right")
        )
        one, other = (members[places] for places in spans(*sides))
        # Relatives part just where the stem ends, or else they share a longer one.
        opening = np.where(cuts.at < cuts.stop, np.append(cuts.letters, 0)[cuts.at], 0)
        parted = opening[one] != opening[other]
        one, other = one[parted], other[parted]
        # A word with several pronunciations agrees if any of them does.
        cases = family[one] * _MAX_AFFIXES**2 + suffix[one] * _MAX_AFFIXES + suffix[other]
        cases, case = np.unique(cases, return_inverse=True)
        agrees = np.bincount(case, cuts.stem[one] == cuts.stem[other]) > 0
        pairs, pair, seen = np.unique(cases % _MAX_AFFIXES**2, False, True, True)
        share = (np.bincount(pair, agrees) + _PRIOR_AGREEING) / (seen + _PRIOR_PAIRS)
        kept = (seen >= _FEWEST_PAIRS) & (share > 0.5)
        trust = np.log(share / (1 - share))[kept].astype(np.float16)
        return {"suffixes": suffixes, "pairs": pairs[kept].astype(np.int32), "trust": trust}

    def evidence(self, rows: Rows) -> np.ndarray:
        """For each row, the trust in its best relative, less as they share less of it."""
        cuts = _Cuts(rows, self.inputs)
        suffix = places_in(self.suffixes, cuts.suffix)
        usable = np.flatnonzero(suffix >= 0)
        usable = usable[np.argsort(cuts.stem[usable])]  # searching in order is faster
        stems = _room_for_suffix(cuts.stem[usable])
        cut, relative = spans(
            *np.searchsorted(self.known, [stems, stems + np.uint64(_MAX_AFFIXES)])
        )
        cut, other = usable[cut], (self.known[relative] % np.uint64(_MAX_AFFIXES)).astype(np.int64)
        pairs = (suffix[cut] * _MAX_AFFIXES + other).astype(np.int32)
        weight = _sureness(cuts.length) * (cuts.length / (cuts.stop - cuts.first)) ** 2
        best = np.zeros(len(rows.lengths))
        np.maximum.at(best, cuts.row[cut], self.trust[places_in(self.pairs, pairs)] * weight[cut])
        return best


class KnownMorphs(NamedTuple):
    suffixes: Paradigms
    prefixes: Paradigms
    loosely: np.ndarray  # [graphone]: the same for those that differ in the degree of a stress
    words: np.ndarray  # their hashes, taken loosely; ascending

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray], graphones: Graphones) -> "KnownMorphs":
        """From what `collect` gave."""
        words = Rows.with_lengths(arrays["words"].astype(np.int32), arrays["lengths"])
        suffixes, prefixes = (
            Paradigms.of(rows, graphones.inputs, arrays, end)
            for end, rows in (("end/", words), ("start/", words.backwards()))
        )
        # In a compound, one of the words gives up its main stress.
        kinds = [
            (s, *((b, bool(n)) for b, n in map(split_stress, own))) for s, own in graphones.pairs
        ]
        loosely = np.array([0, 0, *(kinds.index(kind) + 1 for kind in kinds)])
        hashes = RunHashes(loosely[words.values]).of(words.starts[:-1], words.starts[1:])
        return cls(suffixes, prefixes, loosely, np.sort(hashes))

    @staticmethod
    def collect(words: Rows, graphones: Graphones) -> dict[str, np.ndarray]:
        """The arrays that describe the morphs of a dictionary."""
        arrays = {
            "words": words.values.astype(np.min_scalar_type(len(graphones))),
            "lengths": words.lengths.astype(np.uint16),
        }
        for side, rows in ("end/", words), ("start/", words.backwards()):
            learned = Paradigms.learn(rows, graphones.inputs)
            arrays |= {side + name: array for name, array in learned.items()}
        return arrays

    def evidence(self, rows: Rows) -> np.ndarray:
        """[row, EVIDENCE]: the strongest of each kind, or 0."""
        kinds = self.suffixes.evidence(rows), self.prefixes.evidence(rows.backwards())
        return np.stack([*kinds, self._compounds(rows)], axis=1)

    def _compounds(self, rows: Rows) -> np.ndarray:
        firsts, stops = rows.starts[:-1] + _SHORTEST_STEM, rows.starts[1:] - _SHORTEST_STEM + 1
        row, at = spans(firsts, np.maximum(firsts, stops))
        hashes, first, stop = (
            RunHashes(self.loosely[rows.values]),
            rows.starts[row],
            rows.starts[row + 1],
        )
        both = np.flatnonzero(places_in(self.words, hashes.of(first, at)) >= 0)
        both = both[places_in(self.words, hashes.of(at[both], stop[both])) >= 0]
        best = np.zeros(len(firsts))
        np.maximum.at(best, row[both], _sureness(np.minimum(at - first, stop - at)[both]))
        return best


def _room_for_suffix(hashes: np.ndarray) -> np.ndarray:
    return hashes // np.uint64(2 * _MAX_AFFIXES) * np.uint64(_MAX_AFFIXES)


def _sureness(lengths: np.ndarray) -> np.ndarray:
    return np.minimum((lengths - _SHORTEST_STEM + 1) / (_SURE_STEM - _SHORTEST_STEM + 1), 1)
