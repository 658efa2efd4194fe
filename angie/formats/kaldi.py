"""The tables of a Kaldi data folder: `wav.scp`, `text` and `segments`."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from angie.errors import InputError, Place
from angie.files import read_lines

AUDIO_TABLE = "wav.scp"


class Segment(NamedTuple):
    """A stretch of a `wav.scp` entry, in seconds; no `end` means to the end of the audio."""

    audio_key: str
    start: float
    end: float | None


def is_data_folder(path: Path) -> bool:
    return (path / AUDIO_TABLE).is_file()


def read_table(path: Path) -> dict[str, str]:
    """Each line's first word, and the rest of the line (which may be empty)."""
    return {key: value for _, key, value in _rows(path)}


def read_segments(path: Path) -> dict[str, Segment]:
    segments = {}
    for place, key, value in _rows(path):
        try:
            audio_key, start_text, end_text = value.split()
            start, end = float(start_text), float(end_text)
        except ValueError:
            raise InputError(
                "expected `utterance recording start end`, with times in seconds", place
            ) from None
        # Kaldi writes -1 for the end of the audio.
        if not (0 <= start < math.inf and (start < end < math.inf or end == -1)):
            raise InputError(f"{start_text} to {end_text} is no span of time", place)
        segments[key] = Segment(audio_key, start, None if end == -1 else end)
    return segments


def _rows(path: Path) -> Iterator[tuple[Place, str, str]]:
    first_lines: dict[str, int] = {}
    for place, line in read_lines(path):
        key, *rest = line.split(maxsplit=1)
        if first_lines.setdefault(key, place.line) != place.line:
            raise InputError(f"the id {key!r} is already on line {first_lines[key]}", place)
        yield place, key, "".join(rest)
