"""Estimates the hierarchical duration model from aligned words, a layer at a time, bottom up."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from angie.errors import InputError
from angie.results import Node
from angie.sublexical.durations import (
    ANY_PHONE,
    ANY_WORD,
    FREEDOM,
    DurationModel,
    Spread,
    layer_key,
    phone_key,
    share_keys,
    spoken_children,
)

PRIOR_COUNT = 10  # a rule's figures are drawn towards its layer's, as if by this many examples
FEWEST_EXAMPLES = 3
SMALLEST_SCALE = 0.05
SCALE_PER_DEVIATION = math.sqrt((FREEDOM - 2) / FREEDOM)


def estimate_durations(words: Sequence[Node]) -> DurationModel:
    """`words` are parses with times, such as those of `Aligner`."""
    words = [word for word in words if spoken_children(word)]
    if not words:
        raise InputError("there are no aligned words to learn durations from")
    layers = [words]
    while below := [child for node in layers[-1] for child in spoken_children(node)]:
        layers.append(below)
    model = DurationModel()
    _fit_phones(model, layers.pop())
    for parents in reversed(layers):
        _fit_shares(model, parents)
    timings = map(model.timing, words)
    model.spreads[ANY_WORD] = _spread([math.log(t.seconds / t.expected) for t in timings])
    return model


def _fit_phones(model: DurationModel, phones: list[Node]) -> None:
    logs = defaultdict(list)
    for phone in phones:
        logs[phone_key(phone.label)].append(math.log((phone.end or 0) - (phone.start or 0)))
    flat = model.spreads[ANY_PHONE] = _spread([log for each in logs.values() for log in each])
    for key, values in logs.items():
        model.spreads[key] = Spread((sum(values) + flat.centre) / (len(values) + 1), flat.scale)


def _fit_shares(model: DurationModel, parents: list[Node]) -> None:
    rules = defaultdict(list)  # a rule's keys: the timings of its children, each time it was used
    for parent in parents:
        children = spoken_children(parent)
        rules[tuple(share_keys(parent, children))].append([model.timing(c)[:2] for c in children])

    fitted = {}
    for keys, examples in rules.items():
        seconds, expected = np.moveaxis(np.array(examples), 2, 0)  # each [example, child]
        centres = np.log(seconds / expected).sum(axis=0) / (len(examples) + PRIOR_COUNT)
        expected = expected * np.exp(centres)
        stretch = seconds.sum(axis=1, keepdims=True) / expected.sum(axis=1, keepdims=True)
        # A child's own time is part of its parent's, which shrinks its departure by (n - 1) / n.
        squares = np.log(seconds / expected / stretch) ** 2 * len(keys) / max(len(keys) - 1, 1)
        fitted[keys] = centres, squares

    shared = [squares.ravel() for keys, (_, squares) in fitted.items() if len(keys) > 1]
    pooled = float(np.concatenate(shared).mean()) if shared else 1.0
    model.spreads[layer_key(parents[0])] = Spread(0.0, _scale(pooled))
    for keys, (centres, squares) in fitted.items():
        if len(squares) >= FEWEST_EXAMPLES:
            variances = (squares.sum(axis=0) + PRIOR_COUNT * pooled) / (len(squares) + PRIOR_COUNT)
            for key, centre, variance in zip(keys, centres, variances, strict=True):
                model.spreads[key] = Spread(float(centre), _scale(variance))


def _spread(values: list[float]) -> Spread:
    return Spread(float(np.mean(values)), _scale(float(np.var(values))))


def _scale(variance: float) -> float:
    return max(SMALLEST_SCALE, SCALE_PER_DEVIATION * math.sqrt(variance))
