"""Strings of phones: TIMIT's label files, lines of text, or the JSON of `phones` and `align`."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from angie.errors import InputError, Place
from angie.files import PathLike, name_of, read_lines, read_text
from angie.formats.alignments import parse_alignments
from angie.formats.json_lines import is_json
from angie.formats.tables import SOUND_HEADING, WORD_HEADING, is_spreadsheet, parse_rows
from angie.formats.transcripts import line_id, parse_transcripts


class Transcription(NamedTuple):
    """An utterance's phones as they are written, and its words if they are known."""

    phones: list[str]
    words: list[str]
    place: Place | None = None


def read_transcriptions(path: PathLike) -> Iterator[Transcription]:
    """The JSON of `angie align`, or lines of phones, after the words and a tab if known."""
    text, source = read_text(path), name_of(path)
    if is_json(text):
        read = parse_alignments(text, source, "words", "phones")
        yield from (Transcription(a.phones, a.words, place) for place, a in read if a.phones)
        return
    table = parse_rows(text, source, "\t;," if is_spreadsheet(path) else "\t")
    table.take_header(f"{WORD_HEADING}|text|sentence|name|id", SOUND_HEADING)
    for row in table.rows:
        *words, phones = filter(None, row.cells)
        if words[1:]:
            message = "expected the words, a tab and the phones, or a header that names them"
            raise InputError(message, table.place(row))
        yield Transcription(phones.split(), "".join(words).split(), table.place(row))


def read_phone_strings(path: Path) -> dict[str, list[str]]:
    """Phones by `line_id`, from TIMIT's .phn files, JSON, or what `read_transcripts` reads."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.suffix.lower() == ".phn")
        if not files:
            raise InputError("this folder has no .phn files", Place(str(path)))
        return {
            line_id(file.relative_to(path).with_suffix("").as_posix()): _timit_phones(file)
            for file in files
        }
    if path.suffix.lower() == ".phn":
        return {line_id(path.stem): _timit_phones(path)}
    text, source = read_text(path), name_of(path)
    if is_json(text):
        return {line_id(a.id): a.phones for _, a in parse_alignments(text, source, "phones")}
    return parse_transcripts(text, source)


def read_timit_labels(path: Path) -> list[tuple[int, int, str]]:
    """The rows of a .phn or .wrd file: first sample, end sample, label."""
    rows = []
    for place, line in read_lines(path):
        try:
            start, end, label = line.split()
            rows.append((int(start), int(end), label))
        except ValueError:
            raise InputError("expected `start-sample end-sample label`", place) from None
    return rows


def _timit_phones(path: Path) -> list[str]:
    return [label for _, _, label in read_timit_labels(path)]
