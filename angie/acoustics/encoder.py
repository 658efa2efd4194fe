"""The frozen encoder of Whisper tiny.en, run on a clip's true length. Its decoder is never used."""

import logging
import os
from pathlib import Path
from zlib import crc32

import numpy as np
import safetensors

from angie.acoustics.runtime import CONTRIB, INPUT, Network, NetworkBuilder
from angie.acoustics.spectrum import BANDS, DEPTH, LEVEL, log_mel
from angie.cache import cached
from angie.errors import ModelError, Place
from angie.files import PathLike

REPOSITORY = "openai/whisper-tiny.en"
WEIGHTS_FILE = "model.safetensors"
FOLDER_VARIABLE = "ANGIE_ENCODER"
WEIGHTS_CHECKSUM = 0x8D0B3967
LAYERS, WIDTH, HEADS = 4, 384, 6
STRIDE = 2
FEATURES = LAYERS * WIDTH + STRIDE * BANDS
# Whisper learned on clips padded with silence. This much restores a third of what it loses without.
SILENT_FRAMES = 20


class Encoder:
    """`folder`, or $ANGIE_ENCODER, holds the weights; by default they come from the hub."""

    def __init__(self, folder: PathLike | None = None) -> None:
        source = folder or os.environ.get(FOLDER_VARIABLE)
        self._network = Network(cached([REPOSITORY], lambda: _assemble(_read_weights(source))))

    def encode(self, samples: np.ndarray) -> np.ndarray:
        """Shape [20 ms frame, FEATURES]: every layer's normalised output, then the spectrum."""
        spectrum = log_mel(samples)
        count = -(-len(spectrum) // STRIDE)
        padding = count * STRIDE + SILENT_FRAMES - len(spectrum)
        spectrum = (np.pad(spectrum, ((0, padding), (0, 0)), constant_values=LEVEL - DEPTH) + 4) / 4
        return self._network.run(spectrum)[0][:count]


def _read_weights(folder: PathLike | None) -> dict[str, np.ndarray]:
    path = Path(folder) / WEIGHTS_FILE if folder else _download()
    prefix = "model.encoder."
    try:
        with safetensors.safe_open(path, framework="numpy") as stored:
            names = sorted(name for name in stored.keys() if name.startswith(prefix))  # noqa: SIM118
            weights = {name.removeprefix(prefix): stored.get_tensor(name) for name in names}
    except (OSError, TypeError, safetensors.SafetensorError) as error:
        raise ModelError(f"the encoder cannot be read: {error}", Place(str(path))) from None
    if crc32(b"".join(array.tobytes() for array in weights.values())) != WEIGHTS_CHECKSUM:
        raise ModelError(f"these are not the weights of {REPOSITORY}", Place(str(path)))
    return weights


def _download() -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    # The checksum says whether a copy is right, so the hub need not be asked.
    if isinstance(kept := try_to_load_from_cache(REPOSITORY, WEIGHTS_FILE), str):
        return Path(kept)
    logging.getLogger("angie").info("Downloading the encoder (%s, 151 MB), once.", REPOSITORY)
    try:
        return Path(hf_hub_download(REPOSITORY, WEIGHTS_FILE))
    except Exception as error:  # The hub's client passes on the faults of several libraries.
        raise ModelError(
            f"the encoder {REPOSITORY} could not be downloaded ({type(error).__name__}). Put its "
            f"{WEIGHTS_FILE} in a folder and name that with --acoustics FOLDER or "
            f"${FOLDER_VARIABLE}; or use --acoustics gaussian, which needs no download"
        ) from error


def _assemble(weights: dict[str, np.ndarray]) -> np.ndarray:
    net = NetworkBuilder()
    zeros, ones = np.zeros(WIDTH, np.float32), np.ones(WIDTH, np.float32)

    def parameters(name: str) -> tuple[np.ndarray, np.ndarray]:
        weight = weights[f"{name}.weight"]
        if weight.ndim == 3:
            weight = weight.transpose(0, 2, 1).reshape(WIDTH, -1)
        return weight, weights.get(f"{name}.bias", zeros)

    def gelu(value: str) -> str:
        return net.op("Gelu", value, domain=CONTRIB)

    state = gelu(net.exact_linear(net.taps(INPUT), *parameters("conv1")))
    state = gelu(net.linear(net.taps(state, stride=STRIDE), *parameters("conv2")))
    first, length = np.zeros(1, np.int64), net.op("Shape", state, start=1, end=2)
    state = net.op("Add", state, net.op("Slice", weights["embed_positions.weight"], first, length))
    outputs = []
    for layer in (f"layers.{number}" for number in range(LAYERS)):
        normal = net.op("LayerNormalization", state, *parameters(f"{layer}.self_attn_layer_norm"))
        qkv = [net.linear(normal, *parameters(f"{layer}.self_attn.{c}_proj")) for c in "qkv"]
        mixed = net.op("MultiHeadAttention", *qkv, num_heads=HEADS, domain=CONTRIB)
        state = net.op("Add", state, net.linear(mixed, *parameters(f"{layer}.self_attn.out_proj")))
        normal = net.op("LayerNormalization", state, *parameters(f"{layer}.final_layer_norm"))
        hidden = gelu(net.linear(normal, *parameters(f"{layer}.fc1")))
        state = net.op("Add", state, net.linear(hidden, *parameters(f"{layer}.fc2")))
        outputs.append(net.op("LayerNormalization", state, ones, zeros))
    outputs.append(net.op("Reshape", INPUT, np.array([1, -1, STRIDE * BANDS], np.int64)))
    return net.serialize([net.op("Concat", *outputs, axis=2)])
