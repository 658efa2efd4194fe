"""Feeds PocketSphinx, the peer of every audio benchmark (pip install pocketsphinx)."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from pocketsphinx import Decoder

FRAME_RATE = 100  # frames a second
KEYWORD_THRESHOLD = "1e-30"  # low enough for more than 10 false alarms per keyword per hour


def keyword_decoder(
    keywords: Sequence[str], pronounce: Callable[[list[str]], list[str]] | None = None
) -> "Decoder":
    """`pronounce` gives the phonemes of the words that its dictionary lacks, if there are any."""
    from pocketsphinx import Decoder

    decoder = Decoder(lm=None, loglevel="FATAL")
    lacking = [word for word in keywords if not decoder.lookup_word(word)]
    for word, phonemes in zip(lacking, pronounce(lacking) if pronounce else [], strict=True):
        decoder.add_word(word, phonemes, False)
    with tempfile.TemporaryDirectory() as folder:
        listed = Path(folder, "keywords")
        listed.write_text("".join(f"{word} /{KEYWORD_THRESHOLD}/\n" for word in keywords))
        decoder.add_kws("keywords", str(listed))
    decoder.activate_search("keywords")
    return decoder


def hear(decoder: "Decoder", samples: np.ndarray) -> None:
    """Decodes 16 kHz floats as one utterance."""
    decoder.start_utt()
    decoder.process_raw((samples.clip(-1, 1) * 32767).astype("<i2").tobytes(), full_utt=True)
    decoder.end_utt()
