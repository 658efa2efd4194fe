"""Fits the parts of a `Calibration` to candidates whose truth is known."""

import numpy as np
from scipy.optimize import minimize

from angie.jobs.spotting import confidence
from angie.jobs.spotting.confidence import probability, scaled

UNITS, DECAY = 8, 2.5
FEWEST_FALSE = 4  # hits from which a rate is counted; beyond that it is extrapolated


def fit_network(evidence: np.ndarray, true: np.ndarray) -> tuple[np.ndarray, ...]:
    """Logistic regression with one hidden layer beside it. Easy false candidates are thinned."""
    limits = np.quantile(evidence, [0.0005, 1], axis=0)
    limits[0] = np.minimum(limits[0], np.quantile(evidence[true], 0.002, axis=0))
    limits[1] = np.quantile(evidence[true], 0.998, axis=0).clip(np.quantile(evidence, 0.99, axis=0))
    inputs = np.column_stack([scaled(evidence, limits), np.ones(len(true))])
    width, rng = inputs.shape[1], np.random.default_rng(0)

    def unpack(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return flat[: width * UNITS].reshape(width, UNITS), flat[width * UNITS :]

    def forward(flat: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hidden, output = unpack(flat)
        joined = np.column_stack([rows[:, :-1], np.tanh(rows @ hidden), rows[:, -1]])
        return joined, joined @ output

    def loss(flat: np.ndarray, rows: np.ndarray, wanted: np.ndarray, weights: np.ndarray) -> tuple:
        joined, logits = forward(flat, rows)
        errors = weights * (probability(logits) - wanted)
        units = slice(width - 1, -1)
        inner = errors[:, None] * unpack(flat)[1][units] * (1 - joined[:, units] ** 2)
        gradient = np.append(rows.T @ inner, errors @ joined) + DECAY * flat
        return weights @ (
            np.logaddexp(0, logits) - wanted * logits
        ) + DECAY * flat @ flat / 2, gradient

    flat = rng.normal(0, 0.3, width * UNITS + width + UNITS)
    chances = np.where(true, 1, min(1, 20_000 / len(true)))
    for iterations in 60, 400:
        kept = rng.random(len(true)) < chances
        data = inputs[kept], true[kept], 1 / chances[kept]
        flat = minimize(loss, flat, data, "L-BFGS-B", True, options={"maxiter": iterations}).x
        chances = np.where(true, 1, np.clip(200 * probability(forward(flat, inputs)[1]), 0.03, 1))
    return limits, *unpack(flat)


def fit_durations(logits: np.ndarray, scores: np.ndarray, true: np.ndarray) -> np.ndarray:
    if not (known := ~np.isnan(scores)).any():
        return np.zeros(4)
    low, high = np.quantile(scores[known], [0.01, 0.99])
    logits, scores, true = logits[known], scores[known].clip(low, high), true[known]

    def loss(line: np.ndarray) -> float:
        shifted = logits + line[0] * scores + line[1]
        return float((np.logaddexp(0, shifted) - true * shifted).sum())

    weight, offset = minimize(loss, np.zeros(2)).x
    return np.array([weight, -offset / weight, low, high])


def false_alarm_rates(logits: np.ndarray, classes: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """Where too few false hits remain to count, their number is taken to fall as their odds do."""
    grid, rows = confidence.RATE_LOGITS, []
    for number, hours in enumerate(exposure):
        own = np.sort(logits[classes == number])
        counts = len(own) - np.searchsorted(own, grid) + 0.5
        last = max((counts > FEWEST_FALSE).sum() - 1, 0)
        tail = np.log(counts[last]) - (grid - grid[last])
        # The slight slope keeps the rates strictly falling, so that they can be inverted.
        rows.append(np.where(grid > grid[last], tail, np.log(counts)) - np.log(hours) - 1e-4 * grid)
    return np.array(rows)
