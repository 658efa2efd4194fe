"""Keyword lists: one phrase a line, and after tabs other spellings, sound-alikes or phonemes."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass

from angie.errors import InputError, Place, some
from angie.files import PathLike, name_of, read_text
from angie.formats.tables import (
    COMMENT,
    SEPARATORS,
    WORD_HEADING,
    Row,
    Table,
    is_spreadsheet,
    parse_rows,
)

log = logging.getLogger("angie")

# Outside a spreadsheet, `word` and `term` may well be keywords.
_HEADING = r"(key ?(word|phrase)|phrase|search term)s?( list)?"
_TITLE = re.compile(r".*\w:")
_ALTERNATIVES_HEADING = re.compile(r"also|alt|alias|vari|other|spell|sound|pron|phon|ipa|syn")
_SPHINX_THRESHOLD = re.compile(r"/ *[\d.]+([eE][-+]?\d+)? */(?=[ \t,;\"]*$)", re.MULTILINE)
_BARE_THRESHOLD = re.compile(r"0[.,]\d+|[\d.]+[eE][-+]?\d+")
_BULLET = r"^\s*([-*•]|\d+[.)])\s+"
_IGNORED = re.compile("|".join([COMMENT.pattern, _BULLET, _SPHINX_THRESHOLD.pattern]))


@dataclass(frozen=True)
class Keyword:
    """A phrase to find. Whatever matches one of its `alternatives` is reported as `text` too."""

    text: str
    alternatives: tuple[str, ...] = ()


def keyword_of(line: str) -> Keyword:
    """A phrase, with any alternatives after tabs."""
    text, *alternatives = (" ".join(cell.split()) for cell in line.strip().split("\t"))
    return Keyword(text, tuple(filter(None, alternatives)))


def read_keywords(path: PathLike) -> list[Keyword]:
    text, source = read_text(path), name_of(path)
    # A phrase may hold a comma, so commas part cells only where the file's name says so.
    found = (
        mark for mark in "\t;|" if re.search(rf"^[^#\n{mark}]+[{mark}] *\w", text, re.MULTILINE)
    )
    separators = SEPARATORS if is_spreadsheet(path) else next(found, "\t")
    table = parse_rows(text, source, separators, _IGNORED)
    if (rows := _below_header(table)) is None:
        rows = _without_header(table)
    filled = [[bare for cell in row.cells if (bare := cell.strip(",; "))] for row in rows]
    # A whole number may be another way to write a keyword, but a column of them is weights.
    weighted = len(filled) > 1 and all(cells[1:] and cells[-1].isdigit() for cells in filled)
    keywords, thresholds = [], weighted or bool(_SPHINX_THRESHOLD.search(text))
    for phrase, *others in filter(None, (cells[:-1] if weighted else cells for cells in filled)):
        alternatives = tuple(cell for cell in others if not _BARE_THRESHOLD.fullmatch(cell))
        thresholds |= len(alternatives) < len(others)
        keywords.append(Keyword(phrase, alternatives))
    if thresholds:
        log.warning(
            "%s: its thresholds are on another scale, such as PocketSphinx's, and are not used; "
            "one --threshold, a probability, serves all keywords",
            source,
        )
    if not keywords:
        raise InputError("it lists no keyword", Place(source))
    return distinct(keywords)


def distinct(keywords: Iterable[Keyword]) -> list[Keyword]:
    """A keyword that is listed twice is one keyword, with the alternatives of both."""
    merged: dict[str, dict[str, None]] = {}
    for keyword in keywords:
        merged.setdefault(keyword.text, {}).update(dict.fromkeys(keyword.alternatives))
    return [Keyword(text, tuple(alternatives)) for text, alternatives in merged.items()]


def _below_header(table: Table) -> list[Row] | None:
    """The column of keywords and those of alternatives: a note is nothing to listen for."""
    heading = f"{_HEADING}|{WORD_HEADING}|names?" if is_spreadsheet(table.source) else _HEADING
    header = table.find_header(heading)
    if not header or (header.row is table.rows[-1] and not any(header.row.cells[1:])):
        return None
    names, (first,) = header.row.cells, header.columns
    named = [at for at, name in enumerate(names) if name and at != first]
    unused = [at for at in named if not _ALTERNATIVES_HEADING.search(names[at].lower())]
    log.info("%s: %r is taken for a heading, not a keyword", table.place(header.row), names[first])
    if unused:
        log.info("%s: columns not used: %s", table.source, some(names[at] for at in unused))
    return [
        Row(line, [cells[first], *(c for at, c in enumerate(cells) if at not in (first, *unused))])
        for line, cells in table.rows_below(header)
        if any(cells[first : first + 1])
    ]


def _without_header(table: Table) -> list[Row]:
    rows = table.rows
    if len(rows) > 1 and _TITLE.fullmatch(title := rows[0].cells[0]):
        log.info("%s: %r is taken for a heading, not a keyword", table.place(rows[0]), title)
        rows = rows[1:]
    advice = "put each keyword on a line of its own, and a tab before its alternatives"
    if table.separator != "\t" and (wide := next((r for r in rows if any(r.cells[1:])), None)):
        place = table.place(wide)
        log.warning("%s: a row is read as one keyword and its alternatives; %s", place, advice)
    elif listed := next((row for row in rows if re.search("[,;|].", row.cells[0])), None):
        place, phrase = table.place(listed), listed.cells[0][:80]
        log.warning("%s: %r is read as one phrase; %s", place, phrase, advice)
    return rows
