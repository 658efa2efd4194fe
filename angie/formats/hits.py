"""Hits, and the forms in which they are written and read back."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from angie.errors import InputError
from angie.files import PathLike, name_of, read_text
from angie.formats.ctm import ctm_line, parse_ctm
from angie.formats.json_lines import Record, is_json, json_records
from angie.formats.tables import parse_rows, row_text

COLUMNS = ("id", "keyword", "start", "end", "confidence")
_EXPECTED = "a hit: an id, a keyword, a start and an end in seconds, and a confidence"


@dataclass(frozen=True)
class Hit:
    """A keyword heard from `start` to `end` seconds; `confidence` is the chance that it was said.

    A name's possessive has its own spelling in `keyword`, and the name in `possessive_of`.
    """

    id: str
    keyword: str
    start: float
    end: float
    confidence: float
    path: str | None = None
    possessive_of: str | None = None

    @property
    def listed_as(self) -> str:
        """The entry of the keyword list that found this hit."""
        return self.possessive_of or self.keyword

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if value is not None}


def clock_time(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes // 60}:{minutes % 60:02d}:{hundredths / 100:05.2f}"


class Table:
    """Aligned columns for reading. Widths are fixed beforehand, so rows can come as found."""

    def __init__(self, ids: Iterable[str], keywords: Iterable[str]) -> None:
        id_width, keyword_width = (max(map(len, names), default=0) for names in (ids, keywords))
        self._row = (
            f"{{:{max(id_width, 2)}}}  {{:{max(keyword_width, 7)}}}  {{:>10}}  {{:>10}}  {{}}"
        )
        self.heading = self._row.format(*COLUMNS)

    def line(self, hit: Hit) -> str:
        times = clock_time(hit.start), clock_time(hit.end)
        return self._row.format(hit.id, hit.keyword, *times, f"{hit.confidence:.2f}")


def tsv_line(hit: Hit) -> str:
    return row_text(_cells(hit))


def hit_ctm_line(hit: Hit) -> str:
    return ctm_line(hit.id, hit.start, hit.end, hit.keyword, hit.confidence)


def audacity_labels(hits: Iterable[Hit]) -> str:
    return "".join(
        f"{hit.start:.6f}\t{hit.end:.6f}\t{hit.keyword} ({hit.confidence:.2f})\n" for hit in hits
    )


def review_sheet(clips: Iterable[tuple[str, Hit]]) -> str:
    """A CSV with an empty column for the reviewer's verdict. The mark tells Excel it is UTF-8."""
    rows = [[clip, *_cells(hit), hit.path or "", ""] for clip, hit in clips]
    heading = ["clip", *COLUMNS, "path", "correct"]
    return "\ufeff" + "".join(row_text(row, ",") + "\r\n" for row in [heading, *rows])


def read_hits(path: PathLike) -> Iterator[Hit]:
    """Reads the JSON, TSV, CSV or CTM that `angie spot` writes. Failed recordings hold no hit."""
    text, source = read_text(path), name_of(path)
    if is_json(text):
        yield from (hit for _, hit in json_records(text, source, _hit, _EXPECTED) if hit)
    elif (table := parse_rows(text, source)).take_header(*COLUMNS):
        for row in table.rows:
            cells = [*row.cells[:2], *(cell.replace(",", ".") for cell in row.cells[2:])]
            try:
                yield from filter(None, [_hit(dict(zip(COLUMNS, cells, strict=True)))])
            except ValueError:
                raise InputError(f"expected {_EXPECTED}", table.place(row)) from None
    else:
        for name, start, end, word, confidence in parse_ctm(text, source):
            yield Hit(name, word.replace("_", " "), start, end, confidence)


def _hit(fields: Record) -> Hit | None:
    if "error" in fields:
        return None
    start, end, confidence = (float(fields[key]) for key in COLUMNS[2:])
    keyword = fields["keyword"].strip()
    if not (keyword and 0 <= start <= end < math.inf and math.isfinite(confidence)):
        raise ValueError("no hit")
    return Hit(str(fields["id"]), keyword, start, end, confidence)


def _cells(hit: Hit) -> list[str]:
    return [hit.id, hit.keyword, f"{hit.start:.3f}", f"{hit.end:.3f}", repr(hit.confidence)]
