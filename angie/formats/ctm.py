"""NIST's time-marked conversation format: `file channel start duration word [confidence]`."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from angie.errors import InputError, Place
from angie.files import numbered_lines
from angie.formats.transcripts import line_id


class CtmWord(NamedTuple):
    id: str
    start: float
    end: float
    word: str
    confidence: float


def ctm_line(
    recording_id: str,
    start: float,
    end: float,
    word: str,
    confidence: float | None = None,
    *,
    channel: int = 1,
) -> str:
    """Fields are split at white space, so white space inside one becomes `_`."""
    duration = round(end, 3) - round(start, 3)  # rounded first, so that neighbours still touch
    line = f"{line_id(recording_id)} {channel} {start:.3f} {duration:.3f} {'_'.join(word.split())}"
    return line if confidence is None else f"{line} {confidence:.3f}"


def parse_ctm(text: str, source: str) -> Iterator[CtmWord]:
    """A word that has no confidence is certain."""
    for number, line in numbered_lines([text], source):
        if line.lstrip().startswith(";;"):
            continue
        try:
            name, _, *times, word, sure = [*line.split(), "NA"][:6]
            start, duration = map(float, times)
            confidence = 1.0 if sure == "NA" else float(sure)
            if not (min(start, duration) >= 0 and math.isfinite(start + duration + confidence)):
                raise ValueError("impossible numbers")
        except ValueError:
            message = "expected JSON, a table with its header, or CTM: id 1 start duration word"
            raise InputError(message, Place(source, number)) from None
        yield CtmWord(name, start, start + duration, word, confidence)
