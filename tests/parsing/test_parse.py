"""`angie parse` and `Parser`, on the shipped English."""

import shutil
import xml.etree.ElementTree as ElementTree

import pytest

from angie import InputError, Parser, UsageError
from angie.formats.phone_strings import read_timit_labels
from angie.model import ENGLISH_GRAMMAR


@pytest.fixture(scope="module")
def parser():
    return Parser()


def row(word, layer):
    return " ".join(node.label for node in word.tree.in_layer(layer))


def test_syllables_may_cross_morphs(angie):
    [record] = angie("parse", "campers", "--format", "json").records
    [word] = record["words"]
    assert (record["input"], record["repairs"], word["word"]) == ("campers", [], "campers")
    assert word["phonemes"] == "K AE1 M P ER0 Z"
    assert word["syllables"] == ["K AE1 M", "P ER0 Z"]
    assert word["morphs"] == ["camp", "er", "s"]
    assert [morph["label"] for morph in word["tree"]["children"]] == [
        "ROOT+",
        "SUFFIX",
        "INFLECTION",
    ]


@pytest.mark.parametrize(
    ("word", "morphs", "syllables"),
    [
        ("georgetown", "george town", 2),
        ("squelched", "squelch ed", 1),
        ("strengths", None, None),
        ("interested", "interest ed", 3),
        ("times", "time s", 1),
        ("didn't", None, None),
        ("hmm", "hmm", 1),
        ("shh", "shh", 1),
    ],
)
def test_awkward_words_parse_with_no_repair(parser, word, morphs, syllables):
    parse = parser.parse(word)
    assert parse.repairs == []
    assert "".join(parse.words[0].morphs) == word
    if morphs:
        assert (" ".join(parse.words[0].morphs), len(parse.words[0].syllables)) == (
            morphs,
            syllables,
        )


def test_ng_is_no_onset(parser):
    [word] = parser.parse("Singing").words
    assert (word.morphs, word.syllables) == (["sing", "ing"], ["S IH1 NG", "IH0 NG"])


def test_an_unknown_word_is_guessed_and_parsed(parser):
    [word] = parser.parse("zorblats").words
    assert word.guessed
    assert (word.morphs, len(word.syllables)) == (["zorblat", "s"], 2)


def test_nbest_gives_every_pronunciation_and_no_parse_twice(parser):
    parse = parser.parse("lead", nbest=5)
    assert {each.words[0].phonemes for each in (parse, *parse.alternatives)} == {
        "L EH1 D",
        "L IY1 D",
    }
    parse = parser.parse_phones("K AE1 M P ER0 Z", nbest=20)
    parses = [parse, *parse.alternatives]
    assert len({str(each.words[0].tree) for each in parses}) == 20
    assert [each.score for each in parses] == sorted((each.score for each in parses), reverse=True)


def test_surface_phones_are_parsed_into_known_words(parser):
    parse = parser.parse_phones("ay m ih n t r ix s t ix d")
    assert [word.word for word in parse.words] == ["i'm", "interested"]
    assert " ".join(row(word, "phone") for word in parse.words) == parse.input
    assert parse.repairs == []


@pytest.mark.parametrize(
    ("phones", "words"),
    [
        ("w ao dx axr", "water"),
        ("d ih dcl jh | ux", "did you"),
        ("g ae | s tcl t ey sh ix n", "gas station"),
        ("h# l ae s | tcl t ay m h#", "last time"),
        ("b ah q en", "button"),
        ("s epi m ao l", "small"),
    ],
)
def test_phone_rules_work_within_and_across_words(parser, phones, words):
    parse = parser.parse_phones(phones, strict=True)
    assert " ".join(word.word for word in parse.words) == words


@pytest.mark.parametrize("typed", ["K AE1 T", "k ae1 t", "ˈkæt", " K  AE1 . T "])
def test_phonemes_may_be_typed_in_several_ways(parser, typed):
    assert row(parser.parse_phones(typed).words[0], "phoneme") == "k! ae+ t"


def test_word_breaks_are_kept(parser):
    parse = parser.parse_phones("G AE1 S | T EY1 | SH AH0 N")
    assert [word.phonemes for word in parse.words] == ["G AE1 S", "T EY1", "SH AH0 N"]


@pytest.mark.parametrize("phones", ["NG AA1", "L B AE1 K", "B", "K AE1 T R L"])
def test_a_string_outside_the_grammar_gets_one_listed_repair(parser, phones):
    parse = parser.parse_phones(phones)
    [repair] = parse.repairs
    mended = phones.split()
    mended[repair.position : repair.position + bool(repair.found)] = filter(None, [repair.parsed])
    assert parse.words[0].phonemes == " ".join(mended)
    assert parse.score == pytest.approx(
        parser.parse_phones(" ".join(mended)).score - repair.penalty, abs=1e-3
    )


def test_an_unknown_phone_and_a_forbidden_onset_are_told_apart(angie):
    run = angie("parse", "--strict", "--input", "phones", "--file", "-", "--format", "json",
                stdin=b"K QQ T\r\n\r\nNG AA1\r\nN AA1\r\n")  # fmt: skip
    unknown, onset, good = run.records
    assert run.status == 1
    assert "unknown phone QQ at position 2" in unknown["error"]
    assert "position 1: no rule allows NG as a word's onset" in onset["error"]
    assert {"N", "AA1"} < set(onset["error"].split("expected")[1].split())
    assert good["words"][0]["phonemes"] == "N AA1"


def test_an_edit_of_the_grammar_changes_the_parses(parser, tmp_path):
    shutil.copytree(ENGLISH_GRAMMAR, tmp_path / "mine")
    with (tmp_path / "mine" / "words.grammar").open("a") as rules:
        rules.write("\nlayer part\nONSET -> sh! n! | l! b!\n")
    edited = Parser(grammar=tmp_path / "mine")

    def splits(parser):
        parse = parser.parse_phones("AH0 SH N AA1", nbest=200)
        return {
            " . ".join(each.words[0].syllables): each.score
            for each in reversed([parse, *parse.alternatives])
        }

    assert splits(edited)["AH0 . SH N AA1"] > splits(parser).get("AH0 . SH N AA1", -99) + 1
    assert edited.parse_phones("L B AE1 K", strict=True).words[0].syllables == ["L B AE1 K"]
    assert edited.parse("campers").words[0].morphs == ["camp", "er", "s"]


def test_a_word_with_a_phoneme_that_the_grammar_lacks_fails_alone(angie, tmp_path):
    (grammar := tmp_path / "g").write_text(
        "layer word\nWORD -> k ae t\nlayer phoneme\nsymbols k ae t\n"
        "tier dictionary\nk -> K; ae -> AE1; t -> T\n"
    )
    run = angie("parse", "cat", "dog", "Cat", "--grammar", grammar, "--format", "json")
    assert (run.status, ["error" in each for each in run.records]) == (1, [False, True, False])


@pytest.mark.parametrize("typed", ["/bɛd/", "/bed/", "b e d"])
def test_ipa_between_slashes_or_in_plain_letters(parser, typed):
    assert parser.parse_phones(typed).words[0].phonemes == "B EH D"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["parse", "--phones", "K", "AE1", "T"], "in quotes"),
        (["spell", "AY1", "OW1"], "in quotes"),
        (["pronounce", "list.txt"], "--file"),
        (["parse", "--phones", "K AE1 T", "--words", "list.txt"], "--words is for typed words"),
        (["parse", "cat", "--grammar", "orders.jsgf"], "recognize --jsgf"),
    ],
)
def test_a_likely_slip_gets_advice(angie, tmp_path, monkeypatch, arguments, advice):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.txt").write_text("cat\n")
    (tmp_path / "orders.jsgf").write_text("#JSGF V1.0;\npublic <s> = stop;\n")
    assert advice in angie(*arguments).err


def test_the_formats(angie):
    assert "| k! " in angie("parse", "cat").out
    brackets = angie("parse", "cat", "--format", "brackets").out
    assert brackets == "(WORD (ROOT+ (ONSET k!) (NUC+ ae+) (CODA t)))\n"
    picture = ElementTree.fromstring(angie("parse", "cat", "--format", "svg").out)
    assert "ae+" in "".join(picture.itertext())


def test_limits(parser):
    with pytest.raises(InputError, match="5,000 phones"):
        parser.parse_phones("AA1 " * 5001)
    with pytest.raises(UsageError, match="nbest"):
        parser.parse("cat", nbest=1001)


def test_phoneticians_transcriptions_parse_with_few_repairs(parser, shared_data):
    files = sorted((shared_data / "speech" / "timit-dev" / "labels").glob("*.phn"))
    texts = [" ".join(label for _, _, label in read_timit_labels(file)) for file in files]
    parses = list(parser.parse_all(texts, phones=True))
    assert len(parses) > 40
    assert sum(len(parse.repairs) for parse in parses) <= 0.03 * len(" ".join(texts).split())


def test_many_parses_of_a_very_long_string_are_refused(parser):
    with pytest.raises(InputError, match="at most 200,000"):
        parser.parse_phones("K AE1 T | " * 100, nbest=1000)
