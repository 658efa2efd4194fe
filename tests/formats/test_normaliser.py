import random

import pytest

from angie.errors import InputError
from angie.text.normaliser import Normaliser

ENGLISH = Normaliser("'-.abcdefghijklmnopqrstuvwxyz", english=True, initials=True)
KNOWN = {
    "box",
    "it's",
    "i've",
    "'em",
    "cafe",
    "well-known",
    "iphone",
    "up",
    "us",
    "mr.",
    "a",
    "you",
}


def readings(text, normaliser=ENGLISH, known=KNOWN):
    return [
        [" ".join(words) for words in piece] for piece in normaliser.read(text, known.__contains__)
    ]


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("Box", "box"),
        ("“Box,”", "box"),
        ("'box'", "box"),
        ("I’ve", "i've"),
        ("'em", "'em"),
        ("zorbin'", "zorbin'"),
        ("cafe\u0301", "cafe"),
        ("Straße", "strasse"),
        ("Well‐known", "well-known"),
        ("rent-a-box", "rent a box"),
        ("Mr.", "mr."),
        ("TTS", "t. t. s."),
        ("GPUs", "g. p. u.'s"),
        ("ZORBLAT", "zorblat"),
        ("F.B.I.", "f. b. i."),
        ("R&D", "r. and d."),
        ("C++", "c. plus plus"),
        ("WD-40", "w. d. forty"),
        ("iPhone15", "iphone fifteen"),
        ("7UP", "seven up"),
        ("YouBox", "you box"),
        ("box.com", "box dot com"),
        ("3rd", "third"),
        ("5mm", "five millimeters"),
        ("7:30", "seven thirty"),
        ("7:05", "seven oh five"),
        ("1984", "nineteen eighty four"),
        ("1990s", "nineteen nineties"),
        ("1,000,000", "one million"),
        ("007", "zero zero seven"),
        ("-3.14", "minus three point one four"),
        ("$1.05", "one dollar five cents"),
        ("50%", "fifty percent"),
        ("1½", "one and one half"),
        ("--", ""),
        ("AT&T", "a. t. and t."),
        ("10am", "ten a. m."),
        ("$1.5M", "one point five million dollars"),
        ("555-0199", "five five five oh one nine nine"),
        ("9/11", "nine eleven"),
        ("4x4", "four by four"),
        ("5*3", "five times three"),
        ("~5", "about five"),
        ("3m²", "three m. squared"),
        ("1–2", "one to two"),
        ("5°C", "five degrees celsius"),
        ("#box", "hashtag box"),
        ("XIV", "fourteen"),
        ("\u202abox\u200e", "box"),
    ],
)
def test_the_likeliest_reading(typed, said):
    assert " ".join(piece[0] for piece in readings(typed)) == said


def test_doubtful_text_has_several_readings():
    assert readings("GPU") == [["g. p. u.", "gpu"]]
    assert readings("5-7") == [["five"], ["", "to"], ["seven"]]
    assert readings("II") == [["two", "the second", "i. i."]]
    assert "one oh one" in readings("101")[0]


@pytest.mark.parametrize("typed", ["陶瓦", "box😀", "naïve★", "box\x07", "a" * 257])
def test_no_character_is_dropped_in_silence(typed):
    with pytest.raises(InputError, match=r"cannot read|at most 256"):
        readings(typed)


def test_the_letters_are_the_models_own():
    chat = Normaliser("'37abeéhlmry")
    assert readings("3Arabé, ma'a 7abèb", chat, set()) == [["3arabé"], ["ma'a"], ["7abeb"]]
    with pytest.raises(InputError, match="'5'"):
        readings("5ala", chat, set())


def test_any_text_gives_words_of_the_alphabet_or_a_named_failure():
    rng = random.Random(0)
    pieces = [*"aZ'’-.,:/$%&#^*~ 0179½²é٣", "st", "s", "box", "00", "9" * 17]
    for _ in range(4000):
        try:
            found = readings("".join(rng.choices(pieces, k=rng.randint(1, 7))))
        except InputError as error:
            assert "cannot read" in str(error)
        else:
            assert all(any(piece) for piece in found)
            assert all(set(way) <= {" ", *ENGLISH.letters} for piece in found for way in piece)
