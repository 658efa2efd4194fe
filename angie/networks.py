"""What the networks share: eight-bit weights, ONNX Runtime, and an activation that vectorises."""

from typing import Any

import numpy as np

from angie.kernels import vector_kernel


def quantised(name: str, values: np.ndarray, steps: int = 127) -> dict[str, np.ndarray]:
    """`steps` on each side of 0, with a scale for each row."""
    scale = np.abs(values).max(axis=-1, keepdims=True).clip(1e-9) / steps
    return {name: np.rint(values / scale).astype(np.int8), f"{name}.scale": scale.astype("f4")}


def onnx_session(serialized: np.ndarray) -> Any:
    """It runs on the calling thread, and several may call at once."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # A plan for each input length would grow without bound.
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(serialized.tobytes(), options, ["CPUExecutionProvider"])


@vector_kernel
def tanh(x: np.float32) -> np.float32:
    """A Padé approximant, good to 1e-4."""
    x = min(max(x, np.float32(-4.97)), np.float32(4.97))
    s = x * x
    above = x * (np.float32(135135) + s * (np.float32(17325) + s * (np.float32(378) + s)))
    return above / (
        np.float32(135135) + s * (np.float32(62370) + s * (np.float32(3150) + s * np.float32(28)))
    )
