"""Tunes how a guesser's knowledge sources add up, on words that they were not trained on.

The weights make the right answers as likely as possible, which also calibrates the probabilities.
"""

from collections.abc import Sequence, Set

import numpy as np
from scipy.optimize import minimize

from angie.jobs.guessing.first_guesses import Candidates
from angie.jobs.guessing.guesser import (
    Features,
    Guesser,
    Weights,
    doubts,
    is_close,
    log_softmax,
    weighted,
)
from angie.rows import Rows
from angie.sublexical.letters.known_morphs import EVIDENCE

# Where tuning starts, and where it stays if there are too few words to move it.
_STRESS = {"no main stress": -3.0, "several main stresses": -1.5}
_USUAL = {"ngram": 0.9, "none": -3.0} | _STRESS | dict.fromkeys(EVIDENCE, 0.7)
_USUAL_WITH_NETWORK = _USUAL | {
    "ngram": 0.35, "network forwards": 0.25, "network backwards": 0.25, "none": -4.0,
    "no main stress": -1.0, "several main stresses": -0.5,
}  # fmt: skip
_PULL = 3.0  # towards those, in nats for a weight that is off by 1
_DOUBT_PULL = 0.3


def tune(guesser: Guesser, inputs: Rows, answers: Sequence[Set[tuple[str, ...]]]) -> None:
    """Sets `guesser.weights`, given the right outputs for each input."""
    found = guesser.propose(inputs)
    symbols = guesser.graphones.output_symbols
    outputs = guesser.graphones.output_of(found.rows).tolist()
    right = np.array(
        [
            tuple(symbols[at] for at in output) in answers[owner]
            for output, owner in zip(outputs, found.owners, strict=True)
        ]
    )
    close = is_close(found)
    for stage, chosen in ("clear", ~close), ("close", close):
        rescored = stage == "close"
        weights: Weights = _USUAL_WITH_NETWORK if rescored and guesser.network else _USUAL
        if chosen.any():
            usual, candidates = weights, found.take(np.flatnonzero(chosen))
            features = guesser.features(inputs, candidates, close=rescored)
            weights = _fit(features, candidates, right[chosen], usual)
            if rescored and guesser.columns:
                totals = weighted(features, weights)
                features["columns"] = guesser.column_feature(candidates, totals)
                weights = _fit(features, candidates, right[chosen], usual)
        guesser.weights[stage] = weights


def _fit(features: Features, candidates: Candidates, right: np.ndarray, usual: Weights) -> Weights:
    doubt = doubts(candidates)
    own, other = (np.stack(list(each.values()), axis=1) for each in (features, doubt))
    names = [*features, *doubt]
    start = np.array([usual.get(name, 0.0) for name in names])
    pull = np.repeat([_PULL, _DOUBT_PULL], [len(features), len(doubt)])
    word = np.cumsum(candidates.ranks == 0) - 1
    missed = np.bincount(word, right) == 0

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        totals, neither = own @ weights[: len(features)], other @ weights[len(features) :]
        chances = np.exp(log_softmax(totals, word, neither)) + 1e-300
        rest = (1 - np.bincount(word, chances)).clip(1e-12)
        likelihoods = np.where(missed, rest, np.bincount(word, chances * right))
        surplus = chances - chances * right / likelihoods[word]
        gradient = np.append(surplus @ own, (rest - missed) @ other)
        shift = weights - start
        return pull @ shift**2 - np.log(likelihoods).sum(), gradient + 2 * pull * shift

    best = minimize(loss, start, jac=True, method="BFGS").x
    return dict(zip(names, best.round(4).tolist(), strict=True))
