"""Refuses, before any work, an output that cannot be written or that would destroy an input."""

import os
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any

from angie.errors import Place, UsageError

OUTPUTS = ("out", "plot", "unparsed", "clips")  # by their parameters' names
# Inputs that are declared as text, since they may also be `-`, a name, or NAME=FILE.
TEXT_INPUTS = ("file", "lm", "fold", "acoustics", "add", "word_class")
# What is read from a folder that is an input.
FOLDER_FILES = (
    *("wav.scp", "text", "segments", "utt2spk", "*.phn", "*.grammar", "*.safetensors"),
    *("index.json", "model.json", "lexicon/*.tsv"),
)


def checked(command: Callable[..., None]) -> Callable[..., None]:
    """The command, after a check of its outputs."""

    @wraps(command)
    def run(**given: Any) -> None:
        inputs = [
            path
            for name, value in given.items()
            if name not in OUTPUTS
            for path in _paths(value, is_text=name in TEXT_INPUTS)
        ]
        reads_transcripts = given.get("text", "") is None and not given.get("transcripts")
        for out in (given[name] for name in OUTPUTS if given.get(name)):
            if str(out) != "-":
                _check_writable(out)
                if out.is_file():
                    _check_spared(out, inputs, reads_transcripts)
        command(**given)

    return run


def _paths(value: Any, *, is_text: bool) -> Iterator[Path]:
    for each in value if isinstance(value, list) else [value]:
        if isinstance(each, Path) or (is_text and each):
            yield from map(Path, filter(os.path.exists, {each, str(each).partition("=")[2]}))


def _check_writable(out: Path) -> None:
    nearest = next(filter(os.path.exists, (out.absolute(), *out.absolute().parents)))
    if nearest != out.absolute() and not nearest.is_dir():
        raise UsageError(f"cannot be written: {nearest} is no folder", Place(str(out)))
    if not os.access(nearest, os.W_OK):
        raise UsageError(f"cannot be written: {nearest} is read-only", Place(str(out)))


def _check_spared(out: Path, inputs: list[Path], reads_transcripts: bool) -> None:
    from angie.formats.recordings import TRANSCRIPT_SUFFIXES, is_audio

    real = out.resolve()
    is_read = any(map(out.samefile, inputs)) or (
        any(map(real.match, FOLDER_FILES))
        and any(real.is_relative_to(each.resolve()) for each in inputs)
    )
    if reads_transcripts and real.suffix in TRANSCRIPT_SUFFIXES:
        is_read |= any(is_audio(each) and each.stem == real.stem for each in real.parent.iterdir())
    # `--out *.wav` makes the first recording the output, and so no input.
    if is_read or is_audio(real):
        what = "an input of this command" if is_read else "a recording"
        raise UsageError(f"this is {what}, and would be lost; name another file", Place(str(out)))
