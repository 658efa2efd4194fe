"""Feeds PocketSphinx, the peer of every audio benchmark (pip install pocketsphinx)."""

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from pocketsphinx import Decoder

FRAME_RATE = 100  # frames a second


def hear(decoder: "Decoder", samples: np.ndarray) -> None:
    """Decodes 16 kHz floats as one utterance."""
    decoder.start_utt()
    decoder.process_raw((samples.clip(-1, 1) * 32767).astype("<i2").tobytes(), full_utt=True)
    decoder.end_utt()
