"""A small network that scores whole rows of graphones. It runs without PyTorch.

A bidirectional LSTM reads the input once. Two light readers then go through each candidate, one
from each end. A reader gives P(graphone | the whole input, the graphones already read), from the
LSTM's state, its nearest few graphones, and the sum of all of them, which lets it count stresses.

Weights and states are small integers. Their products add up exactly in any order, so a word's
score does not depend on the batch that it is in.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from angie.kernels import vector_kernel
from angie.networks import tanh
from angie.rows import Rows
from angie.sublexical.letters.graphones import Graphones
from angie.sublexical.letters.products import ZERO, product, small_product

CONTEXT = 3  # the graphones that a reader sees one by one
_STATE_STEPS = ZERO - 1  # on each side of 0
_BATCH_WORDS = 256  # keeps a layer's gates in the cache
_FEW_WORDS = 3  # up to which numpy multiplies about as fast as ONNX Runtime


class _Linear(NamedTuple):
    weights: np.ndarray  # [input, output]
    scale: np.ndarray  # [output]: turns a sum of products into its true value


class _Readers(NamedTuple):
    context: np.ndarray  # [graphone, reader, CONTEXT + 1, unit]; the last is for the sum
    output: np.ndarray  # [reader, graphone, unit]
    bias: np.ndarray  # [reader, graphone]
    first_rival: np.ndarray  # [graphone]: the range of the graphones with the same input
    stop_rival: np.ndarray

    def notes(self, steps: int) -> tuple[np.ndarray, ...]:
        """The room that `_read` works in."""
        seen, active = np.empty((2, self.output.shape[2]), np.float32)
        logits = np.empty((steps, (self.stop_rival - self.first_rival).max()), np.float32)
        return seen, active, logits, np.zeros(steps + CONTEXT, np.int64)


class Network:
    def __init__(self, arrays: Mapping[str, np.ndarray], graphones: Graphones) -> None:
        """Raises ValueError or KeyError if the arrays do not fit each other or the graphones."""

        def shaped(name: str, *shape: int) -> np.ndarray:
            values = arrays[name].astype(np.float32).reshape(shape)
            return values * arrays[f"{name}.scale"] if arrays[name].dtype == np.int8 else values

        def linear(name: str, outputs: int, inputs: int) -> _Linear:
            weights = arrays[name].reshape(outputs, inputs).T.astype(np.int8, order="C")
            return _Linear(weights, shaped(f"{name}.scale", outputs) / np.float32(_STATE_STEPS))

        layers, _, gates = arrays["bias"].shape
        width, units = gates // 4, arrays["output"].shape[-1]
        self.width = width
        self.first_gates = shaped("first_gates", len(graphones.ranges), 2, gates)
        self.first_gates = self.first_gates.reshape(-1, 2 * gates)
        self.bias = shaped("bias", layers, 2, 4 * width)
        self.upward = [linear(f"upward{n}", 2 * gates, 2 * width) for n in range(1, layers)]
        self.onward = [
            [linear(f"onward{n}.{way}", gates, width) for way in range(2)] for n in range(layers)
        ]
        self.projection = linear("projection", 2 * units, 2 * width)
        self.projection_bias = shaped("projection_bias", 2 * units)
        self.readers = _Readers(
            shaped("context", len(graphones), 2, CONTEXT + 1, units).astype(np.float32),
            shaped("output", 2, len(graphones), units).astype(np.float32),
            shaped("output_bias", 2, len(graphones)),
            graphones.ranges[graphones.inputs],
            graphones.ranges[graphones.inputs + 1],
        )

    def score(self, inputs: Rows, candidates: Rows, owners: np.ndarray) -> np.ndarray:
        """ln P of each candidate by each reader, as [candidate, 2].

        `owners` is ascending, and says which input each candidate is for.
        """
        scores = np.zeros((len(owners), 2), np.float32)
        firsts = np.searchsorted(owners, np.arange(len(inputs.starts)))
        lengths = inputs.lengths
        by_length = np.argsort(-lengths, kind="stable")
        for at in range(0, len(by_length), _BATCH_WORDS):
            words = by_length[at : at + _BATCH_WORDS]
            # Rows hold the first symbol of each word, then the second of those that have one, ...
            positions, ranks = np.nonzero(np.arange(lengths[words[0]])[:, None] < lengths[words])
            starts = np.append(0, np.cumsum(np.bincount(positions)))
            symbols = inputs.values[inputs.starts[words][ranks] + positions]
            hidden = self._encode(symbols, starts.tolist())
            owned, notes = (firsts[words], firsts[words + 1]), self.readers.notes(len(starts))
            _read(self.readers, hidden, starts, owned, candidates, notes, scores)
        return scores

    def _encode(self, symbols: np.ndarray, starts: list[int]) -> np.ndarray:
        steps = list(pairwise(starts))
        multiply = product if starts[1] > _FEW_WORDS else small_product
        gates, rows = self.first_gates, symbols.astype(np.int64)
        scale = np.ones(gates.shape[1], np.float32)
        states = np.empty((len(symbols), 2 * self.width), np.uint8)
        for layer, onward in enumerate(self.onward):
            if layer:
                weights, scale = self.upward[layer - 1]
                gates, rows = multiply(states, weights), np.arange(len(symbols))
            for way, (weights, own_scale) in enumerate(onward):
                last = np.full((starts[1], self.width), ZERO, np.uint8)
                room = np.zeros(last.shape, np.float32), np.empty(4 * self.width, np.float32)
                terms = (scale, own_scale, self.bias[layer, way])
                for first, stop in steps[::-1] if way else steps:
                    carried = multiply(last[: stop - first], weights)
                    _step(gates, rows[first:stop], carried, terms, way, room, last, states[first:])
        hidden = multiply(states, self.projection.weights).astype(np.float32)
        hidden *= self.projection.scale
        hidden += self.projection_bias
        return hidden


@vector_kernel
def _step(
    gates: np.ndarray,
    rows: np.ndarray,
    carried: np.ndarray,
    terms: tuple[np.ndarray, np.ndarray, np.ndarray],
    way: int,
    room: tuple[np.ndarray, np.ndarray],
    last: np.ndarray,
    states: np.ndarray,
) -> None:
    """One LSTM step for many words. Gates come in the order: input, forget, new value, output.

    The sigmoid gates' weights are stored halved, since sigmoid(x) = (1 + tanh(x / 2)) / 2.
    """
    cells, opened = room
    width, half = cells.shape[1], np.float32(0.5)
    offset = way * 4 * width
    scale, own_scale, bias = terms[0][offset:], terms[1], terms[2]
    entering, keeping = opened[:width], opened[width:]
    value, leaving = opened[2 * width :], opened[3 * width :]
    for word in range(len(rows)):
        below, before = gates[rows[word], offset:], carried[word]
        for at in range(4 * width):
            total = np.float32(below[at]) * scale[at] + np.float32(before[at]) * own_scale[at]
            opened[at] = tanh(total + bias[at])
        cell, state, shown = cells[word], last[word], states[word, way * width :]
        for at in range(width):
            cell[at] *= half + half * keeping[at]
            cell[at] += (half + half * entering[at]) * value[at]
        for at in range(width):
            output = (half + half * leaving[at]) * tanh(cell[at])
            state[at] = np.int32(output * np.float32(_STATE_STEPS) + np.float32(ZERO + 0.5))
        for at in range(width):
            shown[at] = state[at]


@vector_kernel
def _read(
    readers: _Readers,
    hidden: np.ndarray,
    starts: np.ndarray,
    owned: tuple[np.ndarray, np.ndarray],
    candidates: Rows,
    notes: tuple[np.ndarray, ...],
    scores: np.ndarray,
) -> None:
    """Scores the candidates `firsts[word] : stops[word]` of each word of a batch.

    A candidate that begins like the one before it shares that much of its score.
    """
    (firsts, stops), (seen, active, logits, read) = owned, notes
    units = len(seen)
    for word in range(len(firsts)):
        for reader in range(2):
            for candidate in range(firsts[word], stops[word]):
                row = candidates.values[
                    candidates.starts[candidate] : candidates.starts[candidate + 1]
                ]
                for unit in range(units):
                    seen[unit] = 0
                same = candidate > firsts[word]
                for step in range(len(row)):
                    position = len(row) - 1 - step if reader else step
                    graphone, at = row[position], step + CONTEXT
                    first, stop = readers.first_rival[graphone], readers.stop_rival[graphone]
                    added = readers.context[read[at - 1], reader, CONTEXT]
                    for unit in range(units):
                        seen[unit] += added[unit]
                    if not same:
                        state = hidden[starts[position] + word, reader * units :]
                        for unit in range(units):
                            active[unit] = state[unit] + seen[unit]
                        for back in range(CONTEXT):
                            added = readers.context[read[at - 1 - back], reader, back]
                            for unit in range(units):
                                active[unit] += added[unit]
                        _log_softmax(readers, reader, first, active, logits[step, : stop - first])
                    scores[candidate, reader] += logits[step, graphone - first]
                    same = same and read[at] == graphone
                    read[at] = graphone


@vector_kernel
def _log_softmax(
    readers: _Readers, reader: int, first: int, active: np.ndarray, logits: np.ndarray
) -> None:
    for unit in range(len(active)):
        active[unit] = max(active[unit], np.float32(0))
    best = np.float32(-1e30)
    for rival in range(len(logits)):
        weights, logit = readers.output[reader, first + rival], readers.bias[reader, first + rival]
        for unit in range(len(active)):
            logit += weights[unit] * active[unit]
        logits[rival], best = logit, max(best, logit)
    total = np.float32(0)
    for logit in logits:
        if logit > best - 9:
            total += np.exp(logit - best)
    shift = best + np.log(total)
    for rival in range(len(logits)):
        logits[rival] -= shift
