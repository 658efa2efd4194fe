"""Runs one speech peer over a Kaldi folder, in a process that loads nothing of ANGIE's.

    python -m tools.speed.run_peer PEER FOLDER

Prints the CPU seconds that the recordings took, once the peer was loaded.
"""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile

KEYWORDS = "keywords"  # a file in the folder
WHISPER_VARIABLE = "WHISPER_MODEL"

Listener = Callable[[Path, str], object]  # takes a recording and its transcript


def sphinx_phones(_: Path) -> Listener:
    from tools.alignment.sphinx import SphinxPhones

    peer = SphinxPhones("fast")
    return lambda path, _: peer.phones(path)


def sphinx_aligner(_: Path) -> Listener:
    from tools.alignment.sphinx import SphinxAligner

    peer = SphinxAligner()
    return lambda path, text: peer.word_times(path, text.split())


def sphinx_spotter(folder: Path) -> Listener:
    from tools.sphinx import hear, keyword_decoder

    decoder = keyword_decoder((folder / KEYWORDS).read_text("utf-8").split())
    return lambda path, _: hear(decoder, _samples(path))


def sphinx_recognizer(_: Path) -> Listener:
    from pocketsphinx import Decoder

    from tools.sphinx import hear

    decoder = Decoder(loglevel="FATAL")
    return lambda path, _: hear(decoder, _samples(path))


def whisper(_: Path) -> Listener:
    from tools.run_whisper import load, transcribe

    model = load(os.environ.get(WHISPER_VARIABLE, "tiny.en"))
    return lambda path, _: transcribe(model, _samples(path))


def _samples(path: Path) -> np.ndarray:
    return soundfile.read(path, dtype="float32")[0]


def main(name: str, folder: Path) -> None:
    paths, texts = (
        [line.split(maxsplit=1)[1] for line in (folder / file).read_text("utf-8").splitlines()]
        for file in ("wav.scp", "text")
    )
    listen, began = globals()[name](folder), time.process_time()
    for path, text in zip(paths, texts, strict=True):
        listen(Path(path), text)
    print(time.process_time() - began)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
