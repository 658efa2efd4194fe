import gzip
import os

import pytest

from angie import files
from angie.errors import InputError
from angie.files import read_lines, read_text
from angie.formats.arpa import read_arpa
from angie.formats.json_lines import json_records


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK_BYTES", 4)  # so that letters and line ends straddle blocks
    return tmp_path / "words.txt"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_ends_a_mark_and_gzip_change_nothing(path, end, pack):
    path.write_bytes(pack(end.join(["\ufeffcafé ", " ", "陶瓦", "it's"]).encode()))
    lines = [(place.line, line) for place, line in read_lines(path)]
    assert lines == [(1, "café"), (3, "陶瓦"), (4, "it's")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("one\ntwo\ncafé\n".encode("latin-1"), "words.txt:3: this is not UTF-8"),
        ("one\n".encode("utf-16"), "words.txt:1: this is not UTF-8"),
        ("one\n".encode("utf-16-le"), "words.txt: this is not UTF-8"),
        (gzip.compress(b"one\n" * 99)[:-12], "words.txt: cannot be read"),
    ],
)
def test_what_is_not_text_is_named(path, data, message):
    path.write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_text(path)


def test_a_file_past_its_limit_is_refused_before_its_first_line(path):
    path.write_bytes(gzip.compress(b"a\n" * 1000))
    assert len(read_text(path, 2000)) == 2000
    with pytest.raises(InputError, match="may hold 1,999 bytes"):
        next(files.text_blocks(path, 1999))
    with pytest.raises(InputError, match="may hold 1,000,000,000 bytes"):
        read_text("/dev/zero")


def test_a_pipe_is_read_once_and_has_the_same_limit():
    def read_from_pipe(most):
        reading, writing = os.pipe()
        os.write(writing, b"one\ntwo\n")
        os.close(writing)
        with os.fdopen(reading):
            return read_text(f"/dev/fd/{reading}", most)

    assert read_from_pipe(8) == "one\ntwo\n"
    with pytest.raises(InputError, match="may hold 7 bytes"):
        read_from_pipe(7)


def test_a_line_and_an_order_have_limits(tmp_path):
    (path := tmp_path / "lm").write_bytes(b"\\data\\\n" + b"a" * 10_000_001)
    with pytest.raises(InputError, match="lm:2: a line may hold 10,000,000"):
        read_arpa(path)
    path.write_text("\\data\\\n" + "".join(f"\\{order}-grams:\n" for order in range(1, 99)))
    with pytest.raises(InputError, match="order may be 32"):
        read_arpa(path)


def ids_in(text):
    return [(place.line, n) for place, n in json_records(text, "r", lambda r: r["id"], "an id")]


def test_json_is_read_as_jq_leaves_it():
    assert ids_in('{"id": 1}\n\n{"id": 2}\n') == [(1, 1), (3, 2)]
    assert ids_in('{\n  "id": 1\n}\n{\n  "id": 2\n}\n') == [(1, 1), (4, 2)]
    assert ids_in('[\n  {"id": 1},\n  {"id": 2}\n]\n') == [(2, 1), (3, 2)]


@pytest.mark.parametrize(
    ("last", "message"),
    [('{"id": ', "cut off"), ('{"name": 1}', "expected an id"), ('{"a":' * 99_999, "an id")],
    ids=["cut off", "no id", "deep"],
)
def test_a_bad_record_is_named_with_its_line(last, message):
    with pytest.raises(InputError, match=f"r:2: .*{message}"):
        ids_in('{"id": 1}\n' + last)
