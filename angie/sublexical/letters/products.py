"""Exact matrix products of 8-bit integers, several times faster than numpy's of floats."""

from functools import cache
from typing import Any

import numpy as np

from angie.cache import cached
from angie.networks import onnx_session

# Some processors add pairs of products in 16 bits, so the left side keeps to 7 bits: from 0 to 127.
ZERO = 64  # stands for 0 there


def product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """(left - ZERO) @ right, from uint8 and int8 to int32."""
    return _session().run(None, {"left": left, "right": right})[0]


def small_product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The same, for too few rows to repay loading ONNX Runtime.

    The sums stay below 2**24, and so are exact in floats, while rows have at most 2,048 values.
    """
    return ((left.astype(np.float32) - ZERO) @ right.astype(np.float32)).astype(np.int32)


@cache
def _session() -> Any:
    return onnx_session(cached([], _graph))  # onnx is slow to import


def _graph() -> np.ndarray:
    from onnx import parser

    model = parser.parse_model(
        f"""<ir_version: 8, opset_import: ["": 13]>
        product (uint8[M, K] left, int8[K, N] right) => (int32[M, N] result)
        <uint8 zero = {{{ZERO}}}> {{ result = MatMulInteger(left, right, zero) }}"""
    )
    return np.frombuffer(model.SerializeToString(), np.uint8)
