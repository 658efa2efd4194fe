"""The shipped English, as users meet it."""

import math

import pytest

from angie import InputError, Pronouncer, UsageError
from angie.formats.dictionary import parse_dictionary

NEW_WORDS = ["zorblat", "unfriendable", "eux", "flimbering", "quixotry", "snarfed", "b" + "la" * 20]


@pytest.fixture(scope="module")
def pronouncer():
    return Pronouncer()


def sounds(result):
    return [each.phonemes for each in result.pronunciations]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [("Box", "box"), ("I’ve", "i've"), ("café", "cafe"), ("20", "twenty"), ("'EM", "'em")],
)
def test_typed_forms_sound_like_the_plain_spelling(pronouncer, typed, plain):
    result = pronouncer.pronounce(typed)
    assert (result.input, result.source) == (typed, "dictionary")
    assert result.pronunciations == pronouncer.pronounce(plain).pronunciations


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("it's", "IH1 T S"),
        ("travelin'", "T R AE1 V"),
        ("well-known", "W EH1 L N OW1 N"),
        ("TTS", "T IY1 T IY1 EH1 S"),
        ("WD-40", "D AH1 B AH0 L Y UW0 D IY1 F AO1 R T IY0"),
        ("7UP", "S EH1 V AH0 N AH1 P"),
        ("US", "Y UW2 EH1 S"),
        ("us", "AH1 S"),
        ("New York", "N UW1 Y AO1 R K"),
    ],
)
def test_sensible_readings(pronouncer, typed, first):
    assert sounds(pronouncer.pronounce(typed))[0].startswith(first)


def test_every_pronunciation_unless_fewer_are_asked_for(pronouncer):
    assert sounds(pronouncer.pronounce("lead")) == ["L EH1 D", "L IY1 D"]
    assert sounds(pronouncer.pronounce("either", nbest=1)) == ["IY1 DH ER0"]


def test_known_morphs_are_reused(pronouncer):
    result = pronouncer.pronounce("unfriendable", details=True)
    (best,) = result.pronunciations
    assert (result.source, best.phonemes) == ("guess", "AH0 N F R EH1 N D AH0 B AH0 L")
    assert best.morphs == ["un", "friend", "able"]
    assert best.syllables[:2] == ["AH0 N", "F R EH1 N"]
    assert ("ie", "EH1") in best.alignment
    assert sounds(pronouncer.pronounce("ungoogled"))[0].endswith("G UW1 G AH0 L D")


@pytest.mark.parametrize("word", ["eux", "zzz", "ab" * 100])
def test_long_lists_have_no_duplicates(pronouncer, word):
    for stress in True, False:
        result = pronouncer.pronounce(word, nbest=20, guess=True, stress=stress)
        assert 1 < len(set(sounds(result))) == len(sounds(result)) <= 20
        chances = [each.probability for each in result.pronunciations]
        assert chances == sorted(chances, reverse=True)
        assert math.fsum(chances) <= 1.001


def test_a_word_alone_and_in_a_batch_gets_the_same(pronouncer):
    alone = [pronouncer.pronounce(word, nbest=3, details=True) for word in NEW_WORDS]
    assert pronouncer.pronounce_all(NEW_WORDS * 2, nbest=3, details=True) == alone * 2


def test_spelling(pronouncer):
    for typed in "N AY1 T", "n ay t", "/ˈnaɪt/":
        assert {"night", "knight"} <= {s.spelling for s in pronouncer.spell(typed).spellings[:3]}
    guessed = pronouncer.spell("B L IH M P ER Z", nbest=3)
    assert (guessed.source, guessed.spellings[0].spelling) == ("guess", "blimpers")
    with pytest.raises(InputError, match="'QQ' is not a phoneme"):
        pronouncer.spell("K QQ T")


def test_wrong_calls(pronouncer):
    with pytest.raises(UsageError, match="nbest"):
        pronouncer.pronounce("cat", nbest=101)
    with pytest.raises(UsageError, match="list of strings"):
        pronouncer.pronounce_all("cat")


def test_failures_are_named_and_the_rest_go_on(angie):
    text = "陶瓦\r\n\r\n7:30\r\n😀\r\nzorblat\r\n".encode()
    run = angie("pronounce", "--file", "-", "--format", "json", stdin=text)
    assert run.status == 1
    assert [(r["input"], r.get("source")) for r in run.records] == [
        ("陶瓦", None),
        ("7:30", "dictionary"),
        ("😀", None),
        ("zorblat", "guess"),
    ]
    assert run.records[1]["pronunciations"][0]["reading"] == "seven thirty"
    assert "陶瓦" in run.err


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "lead\tL EH1 D\t0.5\tdictionary\tlead\nlead\tL IY1 D\t0.5\tdictionary\tlead\n"),
        (["--format", "cmudict"], "lead L EH1 D\nlead(2) L IY1 D\n"),
        (["--format", "lexiconp", "--no-stress"], "lead 1.0 L EH D\nlead 1.0 L IY D\n"),
        (["--format", "mfa"], "lead\t1.0\tL EH1 D\nlead\t1.0\tL IY1 D\n"),
        (["--format", "ipa"], "lead\tˈlɛd\nlead\tˈlid\n"),
    ],
)
def test_formats_can_be_read_back(angie, options, expected):
    assert angie("pronounce", "lead", *options).out == expected
    assert [(e.word, len(e.phonemes)) for e in parse_dictionary(expected, "")] == [("lead", 3)] * 2


def test_reviewed_guesses_become_the_users_lexicon(angie, tmp_path):
    path = tmp_path / "review.tsv"
    angie("pronounce", "cat", "zorblat", "--only-guessed", "--details", "--out", path)
    word, _, *remarks = path.read_text().split("\t")
    path.write_text("\t".join([word, "Z UW1", *remarks]) + "Cat\tk ih1 t\n")
    lines = angie("pronounce", "Zorblat", "cat", "--words", path, "--format", "cmudict").out
    assert lines == "Zorblat Z UW1\ncat K IH1 T\n"
    assert "zorblat" in angie("spell", "Z UW1", "--words", path).out


def test_a_bad_phoneme_in_the_users_lexicon_is_named_with_its_line(angie, tmp_path):
    (tmp_path / "words.txt").write_text("cat K AE1 T\nbutter B AH1 DX ER0\n")
    run = angie("pronounce", "cat", "--words", tmp_path / "words.txt")
    assert run.status == 2
    assert "words.txt:2" in run.err
    assert "'DX'" in run.err
