"""Letter rules: each rewrites one phoneme, less its stress, as zero or more letters.

They are learned by EM over all the ways of cutting each spelling into one run of letters for each
phoneme. Any run is possible at some cost, so every entry can be aligned.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from angie.formats.phonemes import split_stress
from angie.kernels import in_place_kernel, inner_kernel, kernel
from angie.model import Model, damaged

Rule = tuple[str, str]  # (phoneme, letters)
Spelled = tuple[str, Sequence[str]]  # (spelling, phonemes)

FILE = "letter-rules.json"

_LONGEST_RUN = 4  # longer runs are not learned as rules, though an alignment may fall back on one
_MAX_RUNS = 30_000  # the commonest runs, which bounds the table of weights
_FIRST_GUESS = np.array([0.1, 1, 0.1, 0.005, 0.0005])  # the weight of a rule by its length
_SIMPLICITY = np.array([0.3, 1, 0.7, 0.3, 0.2])  # keeps EM from memorising words in long rules
_UNSEEDED = 0.003  # a rule that the grammar lacks, against one that it has
_STRAY_LETTER = 1e-5  # the floor under a rule's weight, for each of its letters and once more
_EMPTY_AFFINITY = 0.7
_ITERATIONS = 8
_MAX_EM_ENTRIES = 40_000
_EMPTY_RUN, _OTHER_RUN = 0, 1


class _Corpus(NamedTuple):
    runs: np.ndarray  # [letter, length]: the id of the run of letters that starts there
    phonemes: np.ndarray
    letter_starts: np.ndarray  # [entry + 1]
    phoneme_starts: np.ndarray


@dataclass(frozen=True)
class LetterRules:
    """How often each rule is used in a dictionary."""

    counts: Mapping[Rule, float]

    @classmethod
    def learn(
        cls, entries: Sequence[Spelled], seeds: Mapping[Rule, float] | None = None
    ) -> tuple["LetterRules", list[tuple[str, ...]]]:
        """The rules of a dictionary, and each entry's alignment as `align` gives it.

        `seeds` are the grammar's rules with their prior weights. They decide between alignments
        that the data likes equally.
        """
        corpus, run_ids, phoneme_ids = _encode(entries)
        runs = ["", "?", *list(run_ids)[1:]]
        lengths = np.array([len(run) for run in runs])
        weights = np.repeat(_FIRST_GUESS[lengths, None], len(phoneme_ids), axis=1)
        prior = _normalised(_table(seeds or {}, run_ids, phoneme_ids))
        seeded = prior.any(axis=0)
        weights[:, seeded] = (weights * _UNSEEDED + prior)[:, seeded]
        preference = _SIMPLICITY[lengths, None] * np.where(seeded & (prior == 0), 0.2, 1)
        letters = np.array(
            [
                [run_ids.get(c, _OTHER_RUN) for c in (run * _LONGEST_RUN)[:_LONGEST_RUN]]
                for run in runs[2:]
            ]
        )
        stride = -(-len(entries) // _MAX_EM_ENTRIES)
        for iteration in range(_ITERATIONS):
            weights[_OTHER_RUN] = 0
            step = stride if iteration < _ITERATIONS - 1 else 1
            counts = _expected_counts(corpus, weights, step) + prior
            weights = _normalised(counts) * preference * _affinity(counts, letters)
        weights[_OTHER_RUN] = 0
        alignments = _cut(entries, corpus, weights)
        used = Counter(
            rule
            for (_, phonemes), alignment in zip(entries, alignments, strict=True)
            for rule in zip(phonemes, alignment, strict=True)
        )
        rules: Counter[Rule] = Counter()
        for (phoneme, run), count in used.items():
            rules[split_stress(phoneme)[0], run] += count
        return cls(dict(rules.most_common())), alignments

    @classmethod
    def load(cls, model: Model) -> "LetterRules":
        try:
            counts = {
                (phoneme, letters): max(1, int(count))
                for phoneme, own in model.read_json(FILE).items()
                for letters, count in own.items()
            }
        except (AttributeError, TypeError, ValueError, OverflowError) as error:
            raise damaged(model.folder / FILE, str(error)) from None
        return cls(counts)

    def save(self, model: Model) -> None:
        by_phoneme: dict[str, dict[str, float]] = {}
        for (phoneme, letters), count in self.counts.items():
            by_phoneme.setdefault(phoneme, {})[letters] = count
        model.write_json(FILE, by_phoneme)

    def align(self, entries: Sequence[Spelled]) -> list[tuple[str, ...]]:
        """For each entry, the letters of each phoneme. Joined, they give its spelling."""
        if not entries:
            return []
        corpus, run_ids, phoneme_ids = _encode(entries)
        totals: defaultdict[str, float] = defaultdict(float)
        for (phoneme, _), count in self.counts.items():
            totals[phoneme] += count
        shares = {rule: count / totals[rule[0]] for rule, count in self.counts.items()}
        return _cut(entries, corpus, _table(shares, run_ids, phoneme_ids))


def _encode(entries: Sequence[Spelled]) -> tuple[_Corpus, dict[str, int], dict[str, int]]:
    """The entries as arrays, with the ids of their runs of letters and of their phonemes."""
    text = "".join(word + "\0" for word, _ in entries)
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.int64)
    runs = np.full((len(codes), _LONGEST_RUN + 1), _EMPTY_RUN, np.int32)
    run_ids = {"": _EMPTY_RUN}
    shorter = np.zeros(len(codes), np.int64)
    for length in range(1, _LONGEST_RUN + 1):
        keys = shorter << 21 | np.roll(codes, 1 - length)
        _, first, shorter, count = np.unique(keys, True, True, True)
        ids = np.full(len(first), _OTHER_RUN)
        for run in np.argsort(-count, kind="stable")[: _MAX_RUNS // 2]:
            if "\0" not in (letters := text[first[run] : first[run] + length]):
                ids[run] = run_ids[letters] = len(run_ids) + 1
        runs[:, length] = ids[shorter]
    symbols = [phoneme for _, phonemes in entries for phoneme in phonemes]
    phoneme_ids: dict[str, int] = {}
    id_of = {
        symbol: phoneme_ids.setdefault(split_stress(symbol)[0], len(phoneme_ids))
        for symbol in dict.fromkeys(symbols)
    }
    corpus = _Corpus(
        np.delete(runs, np.cumsum([len(word) + 1 for word, _ in entries]) - 1, axis=0),
        np.array([id_of[symbol] for symbol in symbols], np.int32),
        np.cumsum([0, *(len(word) for word, _ in entries)]),
        np.cumsum([0, *(len(phonemes) for _, phonemes in entries)]),
    )
    return corpus, run_ids, phoneme_ids


def _table(
    rules: Mapping[Rule, float], run_ids: dict[str, int], phoneme_ids: dict[str, int]
) -> np.ndarray:
    table = np.zeros((len(run_ids) + 1, len(phoneme_ids)))
    for (phoneme, letters), weight in rules.items():
        if letters in run_ids and phoneme in phoneme_ids:
            table[run_ids[letters], phoneme_ids[phoneme]] = weight
    return table


def _normalised(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=0).clip(1e-9)


def _affinity(counts: np.ndarray, letters: np.ndarray) -> np.ndarray:
    """Favours runs with a letter that tends to stand for the phoneme.

    Without it EM settles on one letter for each phoneme in `-le`, and reads `l` as the vowel.
    """
    shares = np.sqrt(_normalised(counts.T).T)
    affinity = np.full(counts.shape, _EMPTY_AFFINITY)
    affinity[_OTHER_RUN + 1 :] = shares[letters].max(axis=1)
    return affinity


def _cut(entries: Sequence[Spelled], corpus: _Corpus, weights: np.ndarray) -> list[tuple[str, ...]]:
    shape = np.diff(corpus.phoneme_starts).max() + 1, np.diff(corpus.letter_starts).max() + 1
    found = np.zeros(len(corpus.phonemes), np.int32)
    _find_stops(corpus, weights, np.empty(shape), np.empty(shape, np.int32), found)
    stops = found.tolist()
    return [
        tuple([word[a:b] for a, b in pairwise([0, *stops[first:last]])])
        for (word, _), (first, last) in zip(
            entries, pairwise(corpus.phoneme_starts.tolist()), strict=True
        )
    ]


@inner_kernel
def _weight(weights: np.ndarray, runs: np.ndarray, start: int, length: int, phoneme: int) -> float:
    """A rule's weight, above a floor that prefers runs holding a letter of that phoneme."""
    if length == 0:
        return weights[_EMPTY_RUN, phoneme] + _STRAY_LETTER
    floor = _STRAY_LETTER + weights[runs[start, 1], phoneme]
    floor += weights[runs[start + length - 1, 1], phoneme]
    for _ in range(length):
        floor *= _STRAY_LETTER
    return floor + (weights[runs[start, length], phoneme] if length <= _LONGEST_RUN else 0.0)


@kernel
def _expected_counts(corpus: _Corpus, weights: np.ndarray, step: int) -> np.ndarray:
    """Forward-backward over every `step`th entry.

    forward[p, end] = sum over n of forward[p - 1, end - n] x weight(phoneme p, the n letters)
    """
    counts = np.zeros_like(weights)
    for entry in range(0, len(corpus.letter_starts) - 1, step):
        runs = corpus.runs[corpus.letter_starts[entry] : corpus.letter_starts[entry + 1]]
        phonemes = corpus.phonemes[corpus.phoneme_starts[entry] : corpus.phoneme_starts[entry + 1]]
        forward = np.zeros((len(phonemes) + 1, len(runs) + 1))
        backward = np.zeros_like(forward)
        forward[0, 0] = backward[-1, -1] = 1
        for p, phoneme in enumerate(phonemes):
            for start in range(len(runs) + 1):
                for n in range(
                    min(_LONGEST_RUN, len(runs) - start) + 1 if forward[p, start] else 0
                ):
                    weight = _weight(weights, runs, start, n, phoneme)
                    forward[p + 1, start + n] += forward[p, start] * weight
        if forward[-1, -1] < 1e-290:
            continue
        for p in range(len(phonemes) - 1, -1, -1):
            for start in range(len(runs) + 1):
                for n in range(
                    min(_LONGEST_RUN, len(runs) - start) + 1 if forward[p, start] else 0
                ):
                    if backward[p + 1, start + n]:
                        weight = _weight(weights, runs, start, n, phonemes[p])
                        onward = weight * backward[p + 1, start + n]
                        backward[p, start] += onward
                        share = forward[p, start] * onward / forward[-1, -1]
                        counts[runs[start, n] if n else _EMPTY_RUN, phonemes[p]] += share
    return counts


@in_place_kernel
def _find_stops(
    corpus: _Corpus, weights: np.ndarray, best: np.ndarray, lengths: np.ndarray, stops: np.ndarray
) -> None:
    """Viterbi: for each phoneme, the offset in its word at which its letters stop.

    `best` and `lengths` are room to work in, by [phonemes read, letters read].
    """
    for entry in range(len(corpus.letter_starts) - 1):
        runs = corpus.runs[corpus.letter_starts[entry] : corpus.letter_starts[entry + 1]]
        first = corpus.phoneme_starts[entry]
        phonemes = corpus.phonemes[first : corpus.phoneme_starts[entry + 1]]
        longest = max(_LONGEST_RUN, len(runs) - len(phonemes) + 1)
        for p in range(len(phonemes) + 1):
            for start in range(len(runs) + 1):
                best[p, start], lengths[p, start] = -np.inf, 0
        best[0, 0] = 0
        for p, phoneme in enumerate(phonemes):
            for start in range(len(runs) + 1):
                for n in range(min(longest, len(runs) - start) + 1):
                    if best[p, start] > -np.inf:
                        weight = max(_weight(weights, runs, start, n, phoneme), 1e-300)
                        score = best[p, start] + np.log(weight)
                        if score > best[p + 1, start + n] + 1e-9:
                            best[p + 1, start + n], lengths[p + 1, start + n] = score, n
        stop = len(runs)
        for p in range(len(phonemes), 0, -1):
            stops[first + p - 1] = stop
            stop -= lengths[p, stop]
