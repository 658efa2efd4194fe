"""Making a model from a dictionary, correcting its lexicon, and training its phone rules."""

import math
import shutil
from itertools import product

import pytest

from angie import ModelError, Parser

GRAMMAR = """\
class Vowel = a i u
class Stop = p t k
role onset = ONSET; role nucleus = NUCLEUS; role root = ROOT; role more = MORE
layer word
WORD -> ROOT {MORE | ROOT}
layer morph
ROOT MORE -> ONSET NUCLEUS [CODA]
layer part
ONSET -> Stop | n; NUCLEUS -> Vowel; CODA -> n
layer phoneme
symbols Vowel Stop n
tier dictionary
a -> A; i -> I; u -> U; p -> P; t -> T; k -> K; n -> N
tier phone
a -> a; i -> i; u -> u; p -> p; t -> t; k -> k; n -> n
t -> dx / Vowel _ Vowel
# -> - | sil
"""
SYLLABLES = ["pa", "ta", "ti", "kan", "ku", "ni"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    from angie.cli.main import main

    folder = tmp_path_factory.mktemp("tiny")
    words = ["".join(each) for each in product(SYLLABLES, repeat=2)] + ["pta"]
    (folder / "words.tsv").write_text(
        "".join(f"{word}\t{' '.join(word.upper())}\n" for word in words)
    )
    (folder / "tiny.grammar").write_text(GRAMMAR)
    arguments = [
        folder / "words.tsv",
        "--grammar",
        folder / "tiny.grammar",
        "--out",
        folder / "model",
    ]
    with pytest.raises(SystemExit, match="0"):
        main(["train", "lexicon", *map(str, arguments)])
    return folder


@pytest.fixture
def model(trained, tmp_path):
    return shutil.copytree(trained / "model", tmp_path / "model")


def test_a_trained_model_parses_its_words_and_loses_none(model):
    parser = Parser(model)
    assert parser.parse("kanti").words[0].syllables == ["K A N", "T I"]
    assert parser.language.lexicon.pronunciations("pta") == [("P", "T", "A")]
    assert len(parser.parse("pta").repairs) == 1
    assert parser.parse_phones("P A T A").score > parser.parse_phones("P U T U").score + 2


def test_a_corrected_lexicon_takes_effect(model):
    with (model / "lexicon" / "words.tsv").open("a", newline="") as words:
        words.write("\r\nNEW\tN U N\r\n")
    units = model / "lexicon" / "units.tsv"
    units.write_text(units.read_text().replace("\tK U\t", "\tK U N\t"))
    parser = Parser(model)
    assert parser.parse("new").words[0].syllables == ["N U N"]
    assert parser.parse("kuta").words[0].syllables == ["K U N", "T A"]


def test_a_fault_in_the_lexicon_is_named_with_its_line(model):
    words = model / "lexicon" / "words.tsv"
    words.write_text("odd\tWORD\tnone.1\n" + words.read_text())
    with pytest.raises(ModelError, match=r"words\.tsv:1: there is no unit `none\.1`"):
        Parser(model).parse("odd")


@pytest.mark.parametrize("spoil", [lambda data: data[:-7], lambda data: data[:-1] + b"\x55"])
def test_damaged_counts_are_refused(model, spoil):
    counts = model / "columns.safetensors"
    counts.write_bytes(spoil(counts.read_bytes()))
    with pytest.raises(ModelError, match="damaged"):
        Parser(model).parse("pata")


def test_a_model_of_another_version_is_refused(angie, model):
    (model / "model.json").write_text('{"version": 2}')
    run = angie("parse", "pata", "--model", model)
    assert (run.status, "format is 2" in run.err) == (2, True)


def test_training_never_replaces_a_folder_of_other_files(angie, trained, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    run = angie("train", "lexicon", trained / "words.tsv", "--out", tmp_path)
    assert (run.status, (tmp_path / "thesis.txt").read_text()) == (2, "mine")


def test_a_phoneme_that_the_grammar_lacks_is_named_with_its_line(angie, trained, tmp_path):
    (tmp_path / "words.tsv").write_text("pa\tP A\nso\tS O\n")
    grammar = trained / "tiny.grammar"
    run = angie(
        "train", "lexicon", tmp_path / "words.tsv", "--grammar", grammar, "--out", tmp_path / "m"
    )
    assert "words.tsv:2: `so`" in run.err
    assert [path.name for path in tmp_path.iterdir()] == ["words.tsv"]


def test_train_phones_learns_how_often_a_rule_applies(angie, model, tmp_path):
    lines = 180 * ["pata ku\tp a dx a sil k u"] + 20 * ["p a t a sil k u"] + ["pata\tp dx a"]
    (tmp_path / "said.txt").write_text("\n".join(lines))
    run = angie(
        "train", "phones", tmp_path / "said.txt", "--model", model, "--out", tmp_path / "new"
    )
    assert "said.txt:201" in run.err

    def odds(folder):
        flapped, plain = (
            Parser(folder).parse_phones(each).score for each in ("p a dx a", "p a t a")
        )
        return math.exp(flapped - plain)

    assert odds(model) == pytest.approx(1)
    assert odds(tmp_path / "new") == pytest.approx(9, rel=0.02)
