"""Every reader of rows gives the same result however a spreadsheet saved them."""

import csv
import io
import random
from contextlib import suppress

import pytest

from angie.errors import InputError
from angie.formats.dictionary import read_dictionary
from angie.formats.hits import Hit, read_hits
from angie.formats.keywords import Keyword, read_keywords
from angie.formats.phone_map import read_phone_map
from angie.formats.phone_strings import read_transcriptions
from angie.formats.tables import parse_rows, read_list, row_text
from angie.formats.transcripts import read_transcripts
from angie.formats.word_counts import read_word_counts
from angie.training.dictionary.morpheme_list import Analysis, read_morphemes

SHEETS = {
    "list": (read_list, [["Word"], ["well, then"], ["café"]], ["well, then", "café"]),
    "dictionary": (
        lambda path: [entry[:3] for entry in read_dictionary(path)],
        [["Word", "Pronunciation", "Probability"], ["a b", "EY1 B IY1", "0.5"], ["oh", "OW1", ""]],
        [("a b", ("EY1", "B", "IY1"), 0.5), ("oh", ("OW1",), 1.0)],
    ),
    "keywords": (
        read_keywords,
        [["Keyword", "Sounds like"], ["Nguyen", "win"], ["full speed", ""]],
        [Keyword("Nguyen", ("win",)), Keyword("full speed")],
    ),
    "transcripts": (
        read_transcripts,
        [["file_name", "sentence"], ["take 1", '"Oh," I said; no.'], ["b", "yes"]],
        {"take_1": ['"Oh,"', "I", "said;", "no."], "b": ["yes"]},
    ),
    "phones": (
        lambda path: [each[:2] for each in read_transcriptions(path)],
        [["Words", "Phones"], ["a cat", "ax k ae t"]],
        [(["ax", "k", "ae", "t"], ["a", "cat"])],
    ),
    "hits": (
        lambda path: list(read_hits(path)),
        [["id", "keyword", "start", "end", "confidence"], ["a", "'=b", "1,5", "2", "0.5"]],
        [Hit("a", "=b", 1.5, 2, 0.5)],
    ),
    "phone map": (
        lambda path: read_phone_map(path).rules,
        [["From", "To"], ["t", "tcl t"], ["ʔ", "-"]],
        {("t",): ("tcl", "t"), ("ʔ",): ()},
    ),
    "counts": (
        read_word_counts,
        [["Word", "Count"], ["the", "1,234"], ["7", "2"]],
        {"the": 1234, "7": 2},
    ),
    "morphemes": (
        read_morphemes,
        [["Word", "Morphemes"], ["undo", "un + do"]],
        [Analysis("undo", ("un", "do"))],
    ),
}


def saved(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def with_notes(rows):
    return [[*rows[0], "Notes"], *([*row, "seen,\nand fine"] for row in rows[1:])]


SAVINGS = {
    "commas": saved,
    "semicolons": lambda rows: "\ufeff" + saved(rows, ";"),
    "tabs": lambda rows: saved(rows, "\t", quoting=csv.QUOTE_ALL),
    "hint": lambda rows: "sep=;\n" + saved(rows, ";", quoting=csv.QUOTE_ALL),
    "title": lambda rows: "My list\n\n" + saved(rows),
    "empty cells": lambda rows: saved([["", *row, ""] for row in [*rows, [""] * len(rows[0])]]),
    "reversed, with notes": lambda rows: saved([row[::-1] for row in with_notes(rows)]),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("sheet", SHEETS)
def test_a_sheet_reads_the_same_however_it_is_saved(tmp_path, sheet, saving):
    read, rows, expected = SHEETS[sheet]
    (path := tmp_path / "sheet.CSV").write_bytes(SAVINGS[saving](rows).encode())
    assert read(path) == expected


@pytest.mark.parametrize("sheet", SHEETS)
def test_a_damaged_sheet_is_read_or_refused(tmp_path, sheet):
    read, rows, _ = SHEETS[sheet]
    rng, clean, whole = random.Random(0), saved(rows), 0
    for _ in range(150):
        at, piece = rng.randrange(len(clean)), rng.choice([*'",;|\t\n #', "", "nan", '{"'])
        path = tmp_path / rng.choice(["sheet.csv", "sheet.txt"])
        path.write_text(clean[:at] + piece + clean[at + rng.randrange(9) :], "utf-8")
        with suppress(InputError):
            whole += bool(read(path))
    assert whole > 10


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,text\na,Oh, no\n", "t.csv:2: this row is wider than the header"),
        ('id,text\na,"Oh\nb,no\n', "t.csv:2: a quote is not closed"),
        ("a,ann,Oh no\n", "t.csv:1: expected an id and one text"),
    ],
)
def test_doubtful_rows_are_refused(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_transcripts(tmp_path / "t.csv")


def test_a_plain_list_is_taken_as_typed(tmp_path):
    (tmp_path / "words.txt").write_text('word\n#1\n"Oh," no\n')
    assert read_list(tmp_path / "words.txt") == ["word", "#1", '"Oh," no']


def test_counts_in_either_order_and_a_doubtful_point(tmp_path):
    (path := tmp_path / "counts").write_text("   12 cat\n    3 1984\n")
    assert read_word_counts(path) == {"cat": 12, "1984": 3}
    path.write_text("cat;12\ndog;1.500\n")
    with pytest.raises(InputError, match=r"counts:2: 1\.500 may be"):
        read_word_counts(path)


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_word_counts, "word,count\nthe,n/a\ncat,3\n", "t.csv:2: expected a word and its"),
        (read_keywords, "keyword,sounds like\n", "lists no keyword"),
        (read_phone_map, "aa\taa\taa\n", "t.csv:1: expected `phone -> phone`"),
        (SHEETS["hits"][0], "id,keyword,start,end,confidence\nTotal,,1,2,1\n", "2: expected a hit"),
    ],
)
def test_a_row_that_is_no_entry_is_refused(tmp_path, read, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "t.csv")


def test_no_written_cell_is_a_formula_and_each_reads_back():
    cells = ["=1+1", "@x", "-ing", "+a", "'=b", "'em", '"q', "-5"]
    line = row_text(cells)
    assert [cell[0] for cell in next(csv.reader([line], delimiter="\t"))] == [*"''''''\"-"]
    assert parse_rows(line, "").rows[0].cells == cells
