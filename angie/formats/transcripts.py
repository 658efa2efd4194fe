"""Transcripts by id: Kaldi text, NIST's trn, a table, or the JSON of `recognize` and `align`."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from angie.errors import InputError, Place
from angie.files import PathLike, name_of, numbered_lines, read_text
from angie.formats.json_lines import Record, is_json, json_records
from angie.formats.tables import COMMENT, Table, is_spreadsheet, parse_rows

Rows = Iterator[tuple[Place, tuple[str, str]]]  # each an id and its text

_TRN_ID = re.compile(r"\(([^()\s]+)( -?\d+)?\)$")  # Sphinx adds a score
_SENTENCE_MARK = re.compile(r"</?s>")
_TABLE_ROW = re.compile(r'("[^"]*"|[^\s,;|]+)[,;|]|[^\t]+\t|\S+$')  # an id, then no mere space
_ID_HEADING = (
    r"((utt(erance)?|audio|wav|recording|clip) ?)?(id|file ?(name|path)?|path)|utt\w*|audio"
)
_TEXT_HEADING = r"text|sentence|transcript(ion)?|words|reference|hypothesis"
_TIMED_LINE = re.compile(r"(0|\d{4,}|\d+\.\d+)\s+(?:\d{4,}|\d+\.\d+)\s+(.*)")


def line_id(recording_id: str) -> str:
    """An id as Kaldi text, trn and CTM can hold it."""
    return re.sub(r"[\s(),;|]", "_", unicodedata.normalize("NFC", recording_id))


def trn_line(recording_id: str, text: str) -> str:
    return f"{text} ({line_id(recording_id)})".lstrip()


def read_transcripts(path: PathLike) -> dict[str, list[str]]:
    """Words by `line_id`. A Kaldi folder stands for its `text`. A failed input has no words."""
    file = Path(path, "text") if Path(path).is_dir() else path
    return parse_transcripts(read_text(file), name_of(file))


def parse_transcripts(text: str, source: str) -> dict[str, list[str]]:
    transcripts: dict[str, list[str]] = {}
    for place, (key, words) in _rows(text, source):
        if line_id(key) in transcripts:
            raise InputError(f"the id {key[:80]!r} comes twice", place)
        transcripts[line_id(key)] = unicodedata.normalize("NFC", words).split()
    return transcripts


def read_label_file(path: Path) -> str:
    """One recording's transcript, less the times that TIMIT, HTK and Audacity put before it."""
    text = read_text(path).strip()
    timed = [_TIMED_LINE.fullmatch(line.strip()) for line in text.split("\n") if line.strip()]
    labels = [each for each in timed if each]
    # One line, such as `1984 1985 were good years`, may begin with numbers that are said.
    if labels and len(labels) == len(timed) and (labels[1:] or labels[0][1] == "0" or "\t" in text):
        return " ".join(label[2] for label in labels)
    return text


def _rows(text: str, source: str) -> Rows:
    if is_json(text):
        return json_records(text, source, _json_row, "a JSON record with `id` and `text`")
    lines = [
        (Place(source, number), line.strip())
        for number, line in numbered_lines([text], source)
        if not (COMMENT.match(line) or line.startswith(";; "))
    ]
    ids = [_TRN_ID.search(line) for _, line in lines]
    if all(ids) and not is_spreadsheet(source):
        for place, line in lines:
            if "{" in line and " / " in line:
                raise InputError("alternatives, { a / b }, are not read; keep one of them", place)
        pairs = zip(lines, filter(None, ids), strict=True)
        return (
            (place, (key[1], _SENTENCE_MARK.sub("", line[: key.start()])))
            for (place, line), key in pairs
        )
    if is_spreadsheet(source) or all(_TABLE_ROW.match(line) for _, line in lines):
        return _table_rows(parse_rows(text, source))
    split = ((place, [*line.split(maxsplit=1), ""]) for place, line in lines)
    return ((place, (fields[0], fields[1])) for place, fields in split)


def _table_rows(table: Table) -> Rows:
    table.take_header(_ID_HEADING, _TEXT_HEADING)
    for row in table.rows:
        key, *cells = row.cells
        texts = [cell for cell in cells if cell]
        if table.separator == "|":  # LJSpeech and its kin: the text as said, and a speaker's number
            texts = [text for text in texts if not text.isdigit()][-1:] or texts[:1]
        words_in_cells = table.separator == "\t" and " " not in "".join(texts)  # as Kaldi allows
        if not key or (len(texts) > 1 and not words_in_cells):
            message = "expected an id and one text, or a header that names the `id` and `text`"
            raise InputError(message, table.place(row))
        yield table.place(row), (key, " ".join(texts))


def _json_row(record: Record) -> tuple[str, str]:
    if "error" in record or "text" in record:
        return str(record["id"]), record.get("text", "").strip()
    return str(record["id"]), " ".join(word["word"] for word in record["words"])
