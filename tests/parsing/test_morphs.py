import random
from itertools import accumulate

import pytest

from angie.errors import InputError
from angie.formats.dictionary import read_cmudict
from angie.model import Model
from angie.sublexical.morph_features import DictionaryEvidence
from angie.sublexical.morphs import MorphSegmenter, Role
from angie.training.dictionary.morpheme_list import read_morphemes, surface_pieces
from angie.training.dictionary.morphs import train_segmenter

STEMS = "balo kemi tusa rino lapu zeko modi nuva sipe gora fatu wibo dena hoku pira vemo".split()  # noqa: SIM905


@pytest.fixture(scope="module")
def english():
    dictionary = {entry.word: entry.phonemes for entry in reversed(read_cmudict())}
    segmenter, evidence = MorphSegmenter.load(Model.open()), DictionaryEvidence.of(dictionary)
    return lambda words: segmenter.segment(words, evidence)


def written(morphs):
    return " ".join(f"{morph.text}/{morph.role[0]}" for morph in morphs)


@pytest.mark.parametrize(
    ("word", "morphemes", "pieces"),
    [
        ("guided", "guide ed", "guid ed"),
        ("stopping", "stop ing", "stopp ing"),
        ("boxes", "box s", "box es"),
        ("terrifies", "terrify s", "terrifi es"),
    ],
)
def test_canonical_morphemes_map_onto_the_spelling(word, morphemes, pieces):
    assert surface_pieces(word, morphemes.split()) == tuple(pieces.split())


def test_english_morphs_and_roles(english):
    expected = {
        "campers": "camp/r er/s s/i",
        "singing": "sing/r ing/i",
        "georgetown": "george/r town/r",
        "unfriendable": "un/p friend/r able/s",
        "dog's": "dog/r 's/i",
        "well-known": "well-/r known/r",
        "thing": "thing/r",
    }
    assert list(map(written, english(list(expected)))) == list(expected.values())


def test_morphs_of_any_text_join_to_it_and_hold_a_root(english):
    draw = random.Random(1)
    texts = ["".join(draw.choices("ingsed'-. é_1", k=draw.randint(1, 12))) for _ in range(500)]
    texts.append("ing" * 100)
    for text, morphs in zip(texts, english(texts), strict=True):
        assert "".join(morph.text for morph in morphs) == text
        assert all(morph.text for morph in morphs)
        assert any(morph.role is Role.ROOT for morph in morphs)


def test_boundaries_agree_with_wiktionary(english, shared_data):
    dev = read_morphemes(shared_data / "lexicon" / "morphs-dev.tsv")
    right = total = 0
    for analysis, morphs in zip(dev, english([analysis.word for analysis in dev]), strict=True):
        true = set(accumulate(map(len, analysis.morphemes[:-1])))
        made = set(accumulate(len(morph.text) for morph in morphs[:-1]))
        right, total = right + len(true & made), total + len(true) + len(made)
    assert 2 * right / total > 0.88


def test_affixes_and_compounds_are_found_from_a_dictionary_alone(tmp_path):
    words = [*STEMS, *(s + "lit" for s in STEMS[:12]), *("an" + s for s in STEMS[4:])]
    words += [a + b for a, b in zip(STEMS[:8], STEMS[8:], strict=True)]
    dictionary = {word: tuple(word) for word in words}
    train_segmenter(dictionary).save(Model(tmp_path))
    found = MorphSegmenter.load(Model(tmp_path)).segment(
        ["vemolit", "anbalo", "balosipe", "kemi"], dictionary
    )
    assert list(map(written, found)) == ["vemo/r lit/i", "an/p balo/r", "balo/r sipe/r", "kemi/r"]


def test_a_line_without_morphemes_is_named(tmp_path):
    (tmp_path / "list.tsv").write_text("cats\tcat @@s\ndogs\n")
    with pytest.raises(InputError, match=r"list\.tsv:2"):
        read_morphemes(tmp_path / "list.tsv")
