"""Train the morph segmenter: multinomial logistic regression over the places between letters."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from angie.files import PathLike
from angie.sublexical.morph_features import (
    FEATURE_BITS,
    DictionaryEvidence,
    Spellings,
    cut_features,
)
from angie.sublexical.morphs import (
    WEIGHT_STEP,
    Cut,
    Morph,
    MorphSegmenter,
    Role,
    cut_between,
    is_letters,
)
from angie.training.dictionary.affixes import AffixFinder
from angie.training.dictionary.morpheme_list import read_morphemes, surface_morphs

STEM_CHANGES = 5
LISTED_WEIGHT = 3.0  # the dictionary's own words are few in a morpheme list, and matter most
MOST_WORDS = 80_000
PASSES = 4
FEWEST_STEPS = 300
BATCH_CUTS = 512
LEARNING_RATE = 0.1
DAMPING = 1.0  # keeps the first steps of a rare feature small
CLITIC_SHARE = 0.002  # of the dictionary's words


def train_segmenter(
    dictionary: Mapping[str, Sequence[str]], morphemes: PathLike | None = None
) -> MorphSegmenter:
    """Learn from a morpheme list or, without one, from the affixes that the dictionary shows.

    `dictionary` maps lower-case words to their phonemes.
    """
    if morphemes is None:
        examples, changes = AffixFinder(dictionary).analyse(), []
    else:
        analyses = read_morphemes(morphemes)
        examples, counts = surface_morphs(analyses)
        # A list of rare words lacks the plain ones, but shows them as morphemes: need, not ne+ed.
        # An inflected word's stem is often left unanalysed, so it proves nothing.
        shown = [each for word in analyses if not word.inflected for each in word.morphemes]
        for morpheme in (each for each in shown if each in dictionary):
            examples.setdefault(morpheme, (Morph(morpheme, Role.ROOT),))
        changes = [change for change, _ in counts.most_common(STEM_CHANGES)]
    words = [word for word in examples if is_letters(word)]
    words = words[:: 1 + len(words) // MOST_WORDS]
    spellings = Spellings(words)
    features = np.stack(
        [
            rows.astype(np.int32)
            for rows in cut_features(spellings, DictionaryEvidence.of(dictionary), changes)
        ],
        axis=1,
    )
    answers = np.array([cut for word in words for cut in _cuts(examples[word])], np.int64)
    importance = np.array([LISTED_WEIGHT if word in dictionary else 1.0 for word in words])
    weights = _fit(features, answers, importance[spellings.cuts()[0]])
    stored = np.clip(np.rint(weights / WEIGHT_STEP), -127, 127).astype(np.int8)
    return MorphSegmenter(stored, changes, _clitics(dictionary))


def _cuts(morphs: Sequence[Morph]) -> list[Cut]:
    cuts = [Cut.NONE] * (len(morphs[0].text) - 1)
    for left, right in pairwise(morphs):
        cuts += [cut_between(left.role, right.role)] + [Cut.NONE] * (len(right.text) - 1)
    return cuts


def _clitics(dictionary: Mapping[str, Sequence[str]]) -> list[str]:
    """Frequent endings that an apostrophe joins to a word."""
    endings = Counter(
        mark + ending
        for stem, mark, ending in (word.rpartition("'") for word in dictionary)
        if ending and stem in dictionary
    )
    return [end for end, count in endings.items() if count > 1 + CLITIC_SHARE * len(dictionary)]


def _fit(
    features: NDArray[np.int32], answers: NDArray[np.int64], importance: NDArray[np.float64]
) -> NDArray[np.float32]:
    """AdaGrad on the cross-entropy. `features[cut]` holds the weight rows that a cut sums."""
    weights = np.zeros((2**FEATURE_BITS, len(Cut)), np.float32)
    squares = np.full_like(weights, DAMPING)
    random = np.random.default_rng(0)
    batches = -(-len(answers) // BATCH_CUTS)
    for _ in range(max(PASSES, FEWEST_STEPS // batches) if batches else 0):
        for batch in np.array_split(random.permutation(len(answers)), batches):
            scores = weights[features[batch]].sum(axis=1)
            odds = np.exp(scores - scores.max(axis=1, keepdims=True))
            error = odds / odds.sum(axis=1, keepdims=True)
            error[np.arange(len(batch)), answers[batch]] -= 1
            error *= importance[batch, None]
            rows, place = np.unique(features[batch].ravel(), return_inverse=True)
            spread = np.repeat(error, features.shape[1], axis=0)
            gradient = np.stack([np.bincount(place, column) for column in spread.T], axis=1)
            squares[rows] += gradient**2
            weights[rows] -= LEARNING_RATE * gradient / np.sqrt(squares[rows])
    return weights
