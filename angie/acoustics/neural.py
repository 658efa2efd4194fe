"""The default front end: a small convolutional head on the frozen encoder.

The head has two outputs. The coarse one scores whole phones and word edges every 20 ms, and is
trained to tell their strings apart. The fine one scores the phones' states every 10 ms, and places
boundaries better.
"""

from functools import cached_property
from pathlib import Path
from threading import Lock

import numpy as np

from angie.acoustics.encoder import FEATURES, STRIDE, Encoder
from angie.acoustics.front_end import FINE_FRAME, FrontEnd
from angie.acoustics.runtime import INPUT, Network, NetworkBuilder
from angie.acoustics.storage import read_acoustics
from angie.cache import cached

WIDTH, HIDDEN = 256, 512
SPACINGS = (1, 2, 4, 1, 3)  # between the three frames that each block sees
FEATURE_LIMIT = 127 / 24  # in deviations, as in the features stored for training


class NeuralFrontEnd(FrontEnd):
    """The encoder is loaded when audio is first scored, so searching an index never needs it."""

    name = "neural"
    states = 1
    frame = FINE_FRAME * STRIDE

    def __init__(self, path: Path, encoder_folder: Path | None = None) -> None:
        self._stored = stored = read_acoustics(path)
        self.phones, self.fingerprint = stored.phones, stored.fingerprint
        self.fine_states = stored.states
        self._encoder_folder, self._loading = encoder_folder, Lock()

    def frame_scores(self, samples: np.ndarray, fine: bool) -> np.ndarray:
        with self._loading:
            encoder = self._encoder
        return self.head_scores(encoder.encode(samples), fine)

    def head_scores(self, features: np.ndarray, fine: bool) -> np.ndarray:
        """Like `frame_scores`, from the encoder's features."""
        with self._loading:
            head = self._head
        coarse, both_halves = head.run(features)
        return both_halves.reshape(STRIDE * len(features), -1) if fine else coarse

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder(self._encoder_folder)

    @cached_property
    def _head(self) -> Network:
        return Network(cached([self.fingerprint], self._assemble))

    def _assemble(self) -> np.ndarray:
        net, array = NetworkBuilder(), self._stored.array

        def linear(value: str, name: str, inputs: int, outputs: int) -> str:
            weight, bias = array(f"{name}.weight", outputs, inputs), array(f"{name}.bias", outputs)
            return net.linear(value, weight, bias)

        def normalised(value: str) -> str:
            return net.op("LayerNormalization", value, np.ones(WIDTH, np.float32))

        state = net.op("Sub", INPUT, array("mean", FEATURES))
        state = net.op("Div", state, array("deviation", FEATURES))
        limits = (np.array(sign * FEATURE_LIMIT, np.float32) for sign in (-1, 1))
        state = linear(net.op("Clip", state, *limits), "entry", FEATURES, WIDTH)
        for block, spacing in enumerate(SPACINGS):
            taps = net.taps(normalised(state), spacing)
            hidden = net.op("Relu", linear(taps, f"expand.{block}", 3 * WIDTH, HIDDEN))
            state = net.op("Add", state, linear(hidden, f"shrink.{block}", HIDDEN, WIDTH))
        state, phones = normalised(state), len(self.phones)
        coarse = linear(state, "coarse", WIDTH, phones + 1)
        fine = linear(state, "fine", WIDTH, STRIDE * phones * self.fine_states)
        return net.serialize([coarse, fine])
