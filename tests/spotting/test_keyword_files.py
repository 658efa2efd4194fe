import random
from contextlib import suppress

import pytest

from angie.errors import InputError
from angie.formats.hits import read_hits
from angie.formats.keywords import Keyword, read_keywords

PLAIN = [Keyword("Nguyen", ("win", "N UW1 Y EH0 N")), Keyword("full speed")]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("k.txt", "Nguyen\twin\tN UW1 Y EH0 N\nfull speed\n"),
        ("k.txt", "\ufeffNguyen \twin\tN UW1 Y EH0 N\r\n\r\n  full\xa0 speed\t\t"),
        (
            "k.txt",
            "Names to find:\n# a note\n- Nguyen\twin\n- full speed\n3. Nguyen\tN UW1 Y EH0 N",
        ),
        ("k.csv", 'keyword,also,sound\nNguyen,win,"N UW1 Y EH0 N"\n,,\n"full speed",,\n'),
        ("k.txt", "# a; b\nNguyen | win | N UW1 Y EH0 N\nfull speed\n"),
        ("k.tsv", "Group\tKeyword\tAlias\tPhonemes\nx\tNguyen\twin\tN UW1 Y EH0 N\ny\tfull speed"),
        ("k.csv", "sep=;\nNguyen;win;N UW1 Y EH0 N\nfull speed;;\n"),
    ],
)
def test_lists_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_keywords(tmp_path / name) == PLAIN


def test_pocketsphinx_thresholds_get_one_message(tmp_path, caplog):
    (tmp_path / "k").write_text("full speed /1e-20/\nstop/1.0/\n24/7\n")
    assert [k.text for k in read_keywords(tmp_path / "k")] == ["full speed", "stop", "24/7"]
    assert caplog.text.count("another scale") == 1


def test_a_column_of_weights_is_nothing_to_listen_for(tmp_path):
    (tmp_path / "k").write_text("boston\t2\nnew york\t5\n")
    assert read_keywords(tmp_path / "k") == [Keyword("boston"), Keyword("new york")]
    (tmp_path / "k").write_text("emergency\t911\nboston\n")
    assert read_keywords(tmp_path / "k")[0].alternatives == ("911",)


def test_a_row_of_words_is_not_taken_for_a_phrase_in_silence(tmp_path, caplog):
    (tmp_path / "k").write_text("cat, dog, emu\n")
    assert len(read_keywords(tmp_path / "k")) == 1
    assert "k:1" in caplog.text


def test_an_empty_list_is_refused(tmp_path):
    (tmp_path / "k").write_text("\n# nothing\n")
    with pytest.raises(InputError, match="no keyword"):
        read_keywords(tmp_path / "k")


def test_any_text_is_read_or_refused_with_a_message(tmp_path):
    rng = random.Random(0)
    pieces = ["cat", "\t", ";", ",", '"', "\n", " ", "/1e-9/", "# ", "-", "é", "{", "1", "nan", ":"]
    for _ in range(300):
        (path := tmp_path / rng.choice(["k.txt", "k.csv"])).write_text(
            "".join(rng.choices(pieces, k=9))
        )
        with suppress(InputError):
            assert all(keyword.text.strip() for keyword in read_keywords(path))
        with suppress(InputError):
            assert all(hit.start <= hit.end for hit in read_hits(path))
