import gzip
import random

import numpy as np
import pytest

from angie.errors import InputError, UsageError
from angie.formats.arpa import read_arpa
from angie.sentence.word_model import WordModel
from angie.sentence.word_network import read_word, word_score
from angie.training.word_model import train_word_model

ARPA = """Made by hand. The model begins at \\data\\ below, not here.
ngram 1=nr

\\data\\
ngram 1=5
ngram  2 = 3

\\1-grams:
-1.0 <UNK>
-0.5 </S>
-99 <S> -0.25
-0.6\tYES\t-0.1
-0.7 NO

\\2-grams:
-0.2 <S> YES
-0.3 YES NO 0.5
-0.1 </S> <S>

\\end\\
"""


def log10(model, text):
    return model.ngram.score_sentences([[model.tokens[w] for w in text.split()]])[0] / np.log(10)


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda t: gzip.compress(t.encode()),
        lambda t: t.replace("\n", "\r\n").encode("utf-8-sig"),
    ],
)
def test_arpa_as_other_tools_write_it(tmp_path, saved):
    (tmp_path / "lm").write_bytes(saved(ARPA))
    model = WordModel.read(tmp_path / "lm")
    assert model.words == ["</s>", "<unk>", "yes", "no"]
    assert log10(model, "yes no") == pytest.approx(-0.2 - 0.3 - 0.5)
    assert log10(model, "no yes <unk>") == pytest.approx(-0.25 - 0.7 - 0.6 - 0.1 - 1.0 - 0.5)


def test_an_arpa_word_may_hold_a_no_break_space(tmp_path):
    (tmp_path / "lm").write_text(ARPA.replace("YES", "oui\xa0!"), "utf-8")
    assert read_arpa(tmp_path / "lm").words[2:] == ["oui\xa0!", "NO"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\\end\\", "", "cut off"),
        ("\n\\data\\", "", "not an ARPA"),
        ("-0.7 NO", "NO -0.7", "lm:13: expected a log probability"),
        ("-0.7 NO", "nan NO", "lm:13"),
        ("YES NO", "YES MAYBE", "lm:17: MAYBE is not among the 1-grams"),
        ("\\2-grams", "\\3-grams", r"lm:15: expected \\2-grams"),
    ],
)
def test_arpa_faults_are_named(tmp_path, old, new, message):
    (tmp_path / "lm").write_text(ARPA.replace(old, new))
    with pytest.raises(InputError, match=message):
        WordModel.read(tmp_path / "lm")


def test_damaged_arpa_fails_cleanly(tmp_path):
    generator, refused = random.Random(0), 0
    for _ in range(300):
        letters = list(ARPA)
        letters[generator.randrange(len(ARPA))] = generator.choice([*ARPA, "", "\n"])
        (tmp_path / "lm").write_text("".join(letters))
        try:
            assert not np.isnan(WordModel.read(tmp_path / "lm").automaton.arcs["score"]).any()
        except InputError:
            refused += 1
    assert 50 < refused < 300


@pytest.fixture
def sentences():
    generator = random.Random(1)
    return [
        generator.choices("abcdef", [6, 5, 4, 3, 2, 1], k=generator.randint(1, 9))
        for _ in range(200)
    ]


@pytest.mark.parametrize(("order", "name"), [(1, "lm.arpa"), (3, "lm.arpa"), (5, "lm.arpa.gz")])
def test_arpa_round_trip(tmp_path, sentences, order, name):
    model = train_word_model(sentences, order=order, classes={"x": [["e"], ["f", "a"]]})
    model.write(tmp_path / name)
    again = WordModel.read(tmp_path / name)
    assert again.ngram.order == order
    assert again.classes["[x]"] == pytest.approx(model.classes["[x]"], abs=1e-5)
    for text in ("a b [x] a", "<unk> d d d d d"):
        assert log10(again, text) == pytest.approx(log10(model, text), abs=1e-3)


def test_pocketsphinx_reads_our_arpa_alike(tmp_path, sentences, need_module):
    model = train_word_model(sentences, classes={"x": [["e"]]})
    model.write(tmp_path / "lm.arpa")
    theirs = need_module("pocketsphinx").NGramModel.readfile(str(tmp_path / "lm.arpa"))
    words = ["<s>", "a", "f", "f", "c", "</s>"]
    total = sum(theirs.prob(words[max(0, n - 2) : n + 1][::-1]) for n in range(1, len(words)))
    assert total * np.log10(1.0001) == pytest.approx(log10(model, "a f f c"), abs=0.01)


def test_classes_and_multiwords():
    text = ["i am going to new york", "i am going to new york", "going home to boston"]
    cities = [["new", "york"], ["boston"], ["reno"]]
    model = train_word_model(
        map(str.split, text), classes={"city": cities}, multiwords=[["going", "to"]]
    )
    assert set(model.words[2:]) == {"i", "am", "going_to", "going", "home", "to", "[city]"}
    assert model.classes == {
        "[city]": pytest.approx({"new_york": 1 / 2, "boston": 1 / 3, "reno": 1 / 6})
    }


def test_word_counts_rank_the_words_that_the_text_lacks(sentences):
    model = train_word_model(
        sentences, word_counts={"a": 900, "common": 50, "Common": 40, "rare": 9}
    )
    common, rare = (model.unigrams[model.tokens[word]] for word in ("common", "rare"))
    assert common - rare == pytest.approx(np.log(10), abs=1e-3)
    assert np.exp(model.unigrams).sum() == pytest.approx(1, abs=1e-4)


def test_the_network_learns_what_lies_beyond_the_ngram(need_module, monkeypatch):
    need_module("torch"), need_module("tokenizers")
    from angie.training import word_network

    def features(words):
        return np.random.default_rng(0).normal(size=(len(words), word_network.FEATURES))

    monkeypatch.setattr(word_network, "teacher_features", lambda w: features(w).astype("f4"))
    text = [f"{a} of old {b}".split() for a, b in [("man", "is"), ("men", "are")] * 24]
    with pytest.raises(UsageError, match="at least 20,000 words"):
        train_word_model(text, network=True)
    for name, value in {
        "FEWEST_WORDS": 0,
        "BATCH": 48,
        "HIDDEN": 32,
        "WIDTH": 16,
        "RATE": 0.03,
    }.items():
        monkeypatch.setattr(word_network, name, value)
    model = train_word_model(text, order=2, network=True)

    def chances(words):
        network = model.network
        state, gates = np.zeros(network.state_size, np.float32), network.gate_bias.copy()
        for word in ["</s>", *words.split()]:
            read_word(network, state.copy(), model.tokens[word], state, gates)
        return {w: np.exp(word_score(network, state, token)) for w, token in model.tokens.items()}

    one, several = chances("man of old"), chances("men of old")
    assert one["is"] > 0.7 * sum(one.values())
    assert several["are"] > 0.7 * sum(several.values())


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(UsageError, match="from 1 to 10"):
        train_word_model([["a"]], order=11)
    monkeypatch.setattr("angie.formats.arpa.MAX_BYTES", 1000)
    (tmp_path / "lm.gz").write_bytes(gzip.compress(b"\n" * 1_000_000))
    with pytest.raises(InputError, match="may hold 1,000 bytes"):
        WordModel.read(tmp_path / "lm.gz")
