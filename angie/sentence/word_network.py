"""A small LSTM that predicts the next word from the whole sentence so far. It needs no PyTorch.

    ln P(word | history) = the word's prior + its vector . the history's query

It was trained to sum to about 1 by itself, so a word costs one dot product and no softmax.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from angie.kernels import vector_kernel
from angie.networks import tanh


class Matrix(NamedTuple):
    weights: np.ndarray  # [output, input], of eight bits
    scale: np.ndarray  # [output]


class WordNetwork(NamedTuple):
    """A state is a row of floats: the query, the LSTM's outputs, and its cells."""

    rows: np.ndarray  # [token]: of `vectors`; rare words share one
    priors: np.ndarray  # [token]
    vectors: Matrix
    gates: Matrix  # from a vector and the outputs to: input, forget, new value, output
    gate_bias: np.ndarray
    projection: Matrix  # from the outputs to the query
    query_bias: np.ndarray

    @property
    def state_size(self) -> int:
        return len(self.query_bias) + len(self.gate_bias) // 2

    def pack(self, prefix: str) -> dict[str, np.ndarray]:
        arrays = {"rows": self.rows.astype(np.uint16), "priors": self.priors.astype(np.float16)}
        for name, part in list(self._asdict().items())[len(arrays) :]:
            is_matrix = isinstance(part, Matrix)
            arrays |= (
                {name: part.weights, f"{name}.scale": part.scale} if is_matrix else {name: part}
            )
        return {prefix + name: array for name, array in arrays.items()}

    @classmethod
    def unpack(cls, arrays: Mapping[str, np.ndarray], prefix: str, tokens: int) -> "WordNetwork":
        """Raises ValueError or KeyError unless the arrays fit each other and so many tokens."""

        def floats(name: str, size: int) -> np.ndarray:
            values = arrays[prefix + name].astype(np.float32).reshape(size)
            if not np.isfinite(values).all():
                raise ValueError("its network has a weight that is not finite")
            return values

        def matrix(name: str, outputs: int, inputs: int) -> Matrix:
            weights = arrays[prefix + name].astype(np.int8, order="C").reshape(outputs, inputs)
            return Matrix(weights, floats(f"{name}.scale", outputs))

        width, hidden = arrays[f"{prefix}projection"].shape
        rows = arrays[f"{prefix}rows"].astype(np.uint16).astype(np.int32).reshape(tokens)
        return cls(
            rows,
            floats("priors", tokens),
            matrix("vectors", rows.max() + 1, width),
            matrix("gates", 4 * hidden, width + hidden),
            floats("gate_bias", 4 * hidden),
            matrix("projection", width, hidden),
            floats("query_bias", width),
        )


@vector_kernel
def word_score(network: WordNetwork, state: np.ndarray, token: int) -> float:
    return network.priors[token] + _row_times(network.vectors, network.rows[token], state)


@vector_kernel
def read_word(
    network: WordNetwork, before: np.ndarray, token: int, after: np.ndarray, gates: np.ndarray
) -> None:
    """Fills in the state after a word. A sentence begins with its boundary, read from zeros.

    `gates` is room to work in, as large as the gates' bias.
    """
    width, hidden = network.projection.weights.shape
    row, half = network.rows[token], np.float32(0.5)
    for at in range(width):  # the inputs stand in `after` until the gates are known
        after[at] = network.vectors.weights[row, at] * network.vectors.scale[row]
    for at in range(width, width + hidden):
        after[at] = before[at]
    for at in range(4 * hidden):
        gates[at] = network.gate_bias[at] + _row_times(network.gates, at, after)
    entering, keeping, value, leaving = gates, gates[hidden:], gates[2 * hidden :], gates[-hidden:]
    outputs, cells, old_cells = after[width:], after[width + hidden :], before[width + hidden :]
    for at in range(hidden):  # sigmoid(x) = (1 + tanh(x / 2)) / 2
        cells[at] = (half + half * tanh(half * keeping[at])) * old_cells[at]
        cells[at] += (half + half * tanh(half * entering[at])) * tanh(value[at])
    for at in range(hidden):
        outputs[at] = (half + half * tanh(half * leaving[at])) * tanh(cells[at])
    for at in range(width):
        after[at] = network.query_bias[at] + _row_times(network.projection, at, outputs)


@vector_kernel
def _row_times(matrix: Matrix, row: int, values: np.ndarray) -> np.float32:
    total = np.float32(0)
    for at in range(matrix.weights.shape[1]):
        total += np.float32(matrix.weights[row, at]) * values[at]
    return total * matrix.scale[row]
