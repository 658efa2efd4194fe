"""Rows of cells, as spreadsheets save them and people type them."""

import csv
import io
import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from angie.errors import InputError, Place
from angie.files import MAX_LINE_LENGTH, PathLike, name_of, numbered_lines, read_text

SEPARATORS = "\t;|,"  # of two that a file has, the earlier is less likely to be part of its text
COMMENT = re.compile(r"^\s*(#(\s.*)?|```\w*)$")  # `#1` and `#metoo` are words
WORD_HEADING = (
    r"(head|key)? ?(words?|phrases?|terms?)|spelling|orthography|graphemes?|entry|lemma|input"
)
SOUND_HEADING = (  # but not a column of sound files, or of counts of phonemes
    r"(?!.*\b(audio|file|n|num|number|count|length)s?\b).*\b(pron|phon|ipa|arpa|transcri|sound).*"
)

_ABSENT = -1
_SAMPLE_LINES = 200
_MOST_TITLE_ROWS = 10
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?', re.IGNORECASE)  # as Excel reads it
_NEEDS_GUARD = re.compile(r"'*\s*[=+\-@]")  # a formula, or what would read back as a guarded one
_NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?")

log = logging.getLogger("angie")


class Row(NamedTuple):
    line: int
    cells: list[str]  # not all empty; white space in each is single spaces


class Header(NamedTuple):
    row: Row
    columns: list[int]  # of the headings that were looked for


@dataclass
class Table:
    source: str
    separator: str
    rows: list[Row]

    def place(self, row: Row) -> Place:
        return Place(self.source, row.line)

    def take_header(self, *headings: str, optional: Sequence[str] = ()) -> bool:
        """If a row has these headings, keeps the rows below it, with a cell for each heading.

        A heading is a regular expression for the whole of a column's name.
        """
        if not (header := self.find_header(*headings)):
            return False
        names = header.row.cells
        columns = _columns(names, [*headings, *optional])
        others = ["" if at in columns else name for at, name in enumerate(names)]
        for at, rival in zip(header.columns, _columns(others, headings), strict=True):
            if rival != _ABSENT:
                place = self.place(header.row)
                log.warning("%s: the column %r is read, and not %r", place, names[at], names[rival])
        picked = (
            Row(line, [cells[at] if 0 <= at < len(cells) else "" for at in columns])
            for line, cells in self.rows_below(header)
        )
        self.rows = [row for row in picked if any(row.cells)]
        return True

    def find_header(self, *headings: str) -> Header | None:
        """One cell alone is a header only at the top or after a gap: it may be a listed word."""
        for at, row in enumerate(self.rows[:_MOST_TITLE_ROWS]):
            stands_out = at == 0 or row.line > self.rows[at - 1].line + 1 or any(row.cells[1:])
            if stands_out and _ABSENT not in (columns := _columns(row.cells, headings)):
                return Header(row, columns)
        return None

    def rows_below(self, header: Header) -> list[Row]:
        """What stands above a header is a title."""
        rows, width = self.rows[self.rows.index(header.row) + 1 :], len(header.row.cells)
        for row in rows if self.separator != "\t" and width > 1 else ():
            if any(row.cells[width:]):
                advice = f"put a text that holds `{self.separator}` in quotes"
                raise InputError(f"this row is wider than the header; {advice}", self.place(row))
        return rows


def is_spreadsheet(path: PathLike) -> bool:
    return str(path).lower().removesuffix(".gz").endswith((".csv", ".tsv"))


def read_rows(path: PathLike, separators: str = SEPARATORS) -> Table:
    return parse_rows(read_text(path), name_of(path), separators)


def parse_rows(
    text: str, source: str, separators: str = SEPARATORS, ignored: re.Pattern[str] = COMMENT
) -> Table:
    """Cells are parted by the first of `separators` that most lines have, or else by tabs."""
    lines = [
        (number, line)
        for number, raw in numbered_lines([unicodedata.normalize("NFC", text)], source)
        if (line := ignored.sub("", raw).rstrip())
    ]
    if lines and (hint := _SEPARATOR_HINT.fullmatch(lines[0][1])) and hint[1] in SEPARATORS:
        separator, lines = hint[1], lines[1:]
    else:
        separator = _separator([line for _, line in lines[:_SAMPLE_LINES]], source, separators)
    return Table(source, separator, list(_rows(iter(lines), separator, source)))


def read_list(path: PathLike, heading: str = WORD_HEADING) -> list[str]:
    """One item a line, as typed. In a .csv or .tsv file, the column under `heading`."""
    text, source = read_text(path), name_of(path)
    if not is_spreadsheet(path):
        return [line.strip() for _, line in numbered_lines([text], source)]
    table = parse_rows(text, source, "\t;,")
    if header := table.find_header(heading):
        if len(header.row.cells) == 1:  # then a comma is part of the text
            table = parse_rows(text, source, "\t")
        log.info("%s: this row is taken for a header", table.place(header.row))
        table.take_header(heading)
    elif wide := next((row for row in table.rows if any(row.cells[1:])), None):
        log.warning("%s: no header names the column to read, so it is the first", table.place(wide))
    return [row.cells[0] for row in table.rows if row.cells[0]]


def row_text(cells: Iterable[object], separator: str = "\t") -> str:
    """One line, in which a spreadsheet finds no formula. `parse_rows` reads it back."""
    texts = [str(cell) for cell in cells]
    guarded = ("'" + t if _NEEDS_GUARD.match(t) and not _NUMBER.fullmatch(t) else t for t in texts)
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(guarded)
    return line.getvalue().removesuffix("\r\n")


def _separator(sample: list[str], source: str, separators: str) -> str:
    if len(separators) == 1:
        return separators
    if source.lower().endswith(".tsv") and any("\t" in line for line in sample):
        return "\t"
    sample = [re.sub(r'"[^"]*"', '"', line) for line in sample]
    counts = {mark: sum(mark in line for line in sample) for mark in separators}
    # A lone word says nothing of the separator, nor does a title in a spreadsheet's file.
    telling = f"[{separators}]" if is_spreadsheet(source) else rf"[\s{separators}]"
    voters = sum(bool(re.search(telling, line)) for line in sample)
    return next((mark for mark, count in counts.items() if 2 * count > voters), "\t")


def _rows(lines: Iterator[tuple[int, str]], separator: str, source: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    for number, line in lines:
        cells = line.split(separator)
        if '"' in line and separator in ",;":
            try:  # a quoted cell may go on in the next lines
                cells = _unquoted(chain([line], (" " + more for _, more in lines)), separator)
            except csv.Error as error:
                message = f"a quote is not closed, or text follows it ({error})"
                raise InputError(message, Place(source, number)) from None
        elif '"' in line:
            with suppress(csv.Error):  # programs write tabs around text whose quotes are its own
                cells = _unquoted([line], separator)
        cells = [" ".join(cell.split()) for cell in cells]
        cells = [
            cell[1:] if cell[:1] == "'" and _NEEDS_GUARD.match(cell) else cell for cell in cells
        ]
        if any(cells):
            yield Row(number, cells)


def _unquoted(lines: Iterable[str], separator: str) -> list[str]:
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))


def _columns(names: Sequence[str], headings: Sequence[str]) -> list[int]:
    """Each heading's own column, if it has one."""
    plain = [re.sub(r"[_-]", " ", name[:80].lower()).rstrip(":") for name in names]
    columns: list[int] = []
    for heading in headings:
        matching = (at for at, name in enumerate(plain) if re.fullmatch(heading, name))
        columns.append(next((at for at in matching if at not in columns), _ABSENT))
    return columns
