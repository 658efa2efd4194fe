"""Assembles networks with 7-bit weights, and runs them with ONNX Runtime."""

from typing import Any

import numpy as np

from angie.networks import onnx_session, quantised

CONTRIB = "com.microsoft"
INPUT = "input"
# On each side of 0. With more, processors without VNNI would saturate their sums of two products,
# and ONNX Runtime's guard against that halves the speed on all.
WEIGHT_STEPS = 64


class NetworkBuilder:
    """Collects ONNX operations on values shaped [1, frame, width]. Values go by their names."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        from onnx import helper, numpy_helper

        names = []
        for value in inputs:
            if not isinstance(value, str):
                self._constants.append(numpy_helper.from_array(value, f"c{len(self._constants)}"))
            names.append(value if isinstance(value, str) else self._constants[-1].name)
        output = f"v{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def linear(self, value: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """value @ weight.T + bias, in 8-bit arithmetic."""
        codes, scales = quantised("weight", weight, WEIGHT_STEPS).values()
        factors = codes.T, scales.ravel(), ""
        return self.op("DynamicQuantizeMatMul", value, *factors, bias, domain=CONTRIB)

    def exact_linear(self, value: str, weight: np.ndarray, bias: np.ndarray) -> str:
        return self.op("Add", self.op("MatMul", value, weight.T), bias)

    def taps(self, value: str, spacing: int = 1, stride: int = 1) -> str:
        """Each frame between its two neighbours: `linear` on this is a convolution of width 3."""
        padded = self.op("Pad", value, np.array([0, spacing, 0] * 2, np.int64))
        spans = [(0, -2 * spacing), (spacing, -spacing), (2 * spacing, 2**62)]
        shifted = [self.cut(padded, 1, start, end, stride) for start, end in spans]
        return self.op("Concat", *shifted, axis=2)

    def cut(self, value: str, axis: int, start: int, end: int, step: int = 1) -> str:
        return self.op("Slice", value, *(np.array([n], np.int64) for n in (start, end, axis, step)))

    def serialize(self, outputs: list[str]) -> np.ndarray:
        """The bytes of a network from INPUT to `outputs`."""
        from onnx import TensorProto, helper

        ends = [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, None, None])
            for name in (INPUT, *outputs)
        ]
        graph = helper.make_graph(self._nodes, "angie", ends[:1], ends[1:], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        return np.frombuffer(model.SerializeToString(), np.uint8)


class Network:
    def __init__(self, serialized: np.ndarray) -> None:
        self._session = onnx_session(serialized)

    def run(self, values: np.ndarray) -> list[np.ndarray]:
        """The input and each output are shaped [frame, width]."""
        return [output[0] for output in self._session.run(None, {INPUT: values[None]})]
