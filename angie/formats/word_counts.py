"""Word counts: a word and a number in either order, as a spreadsheet or `uniq -c` writes them."""

import logging
import re
from collections import defaultdict

from angie.errors import InputError, Place
from angie.files import PathLike
from angie.formats.tables import WORD_HEADING, Row, Table, read_rows

_COUNT = re.compile(r"\d{1,18}(\.\d+)?([eE][-+]?\d\d?)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([, ]\d{3}){1,5}")

log = logging.getLogger("angie")


def read_word_counts(path: PathLike) -> dict[str, float]:
    """With no header, what stands above the first count is a title."""
    table = read_rows(path, "\t;,")
    if not (has_header := table.take_header(WORD_HEADING, "(count|freq|occur).*")):
        table.rows = [Row(n, cells if cells[1:] else cells[0].split()) for n, cells in table.rows]
    pairs = [row.cells for row in table.rows if row.cells[1:]]
    numbers = [sum(_count(cells[at]) is not None for cells in pairs) for at in (0, 1)]
    _refuse_doubtful_points(table, int(numbers[0] <= numbers[1]))
    counts: dict[str, float] = defaultdict(float)
    for row in table.rows:
        first, second, *more = *row.cells, ""
        word, number = (second, first) if numbers[0] > numbers[1] else (first, second)
        if word and (count := _count(number)) is not None and not any(more):
            counts[word] += count
        elif counts or has_header:
            raise InputError("expected a word and its count", table.place(row))
        elif row is table.rows[0]:
            log.info("%s: what stands above the first count is not read", table.place(row))
    if not any(counts.values()):
        raise InputError("expected rows of a word and its count", Place(table.source))
    return dict(counts)


def _refuse_doubtful_points(table: Table, column: int) -> None:
    """Among whole numbers, 1.500 may be fifteen hundred."""
    rows = [row for row in table.rows if row.cells[1:] and _COUNT.fullmatch(row.cells[column])]
    pointed = [row for row in rows if "." in row.cells[column]]
    texts = [row.cells[column] for row in pointed]
    if 0 < len(pointed) < len(rows) and all(
        _THOUSANDS.fullmatch(t.replace(".", ",")) for t in texts
    ):
        message = f"{texts[0]} may be a fraction or thousands; write counts with no point"
        raise InputError(message, table.place(pointed[0]))


def _count(text: str) -> float | None:
    if _THOUSANDS.fullmatch(text):
        return float(re.sub(r"\D", "", text))
    return float(text) if _COUNT.fullmatch(text) else None
