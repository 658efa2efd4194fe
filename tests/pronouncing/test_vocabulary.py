import math

import pytest

from angie.automaton import EDGE
from angie.errors import InputError
from angie.jobs.words.vocabulary import Vocabulary
from angie.sublexical.language import Language


@pytest.fixture(scope="module")
def vocabulary():
    return Vocabulary(Language(), {"Cat": "K IH1 T", "New York": ["n uw k"], "blimper": []})


def spelled(vocabulary, said):
    return " ".join(vocabulary.language.spelled[each] or "#" for each in said.symbols)


def test_terms_of_every_kind(vocabulary):
    cat, york, time, dash, bad = vocabulary.look_up(["CAT,", "new york", "7:30", "--", "陶"])
    assert [spelled(vocabulary, said) for said in cat.pronunciations] == ["K IH1 T"]
    assert spelled(vocabulary, york.pronunciations[0]) == "N UW1 K"
    assert (time.reading, time.pronunciations[0].symbols.count(EDGE)) == ("seven thirty", 1)
    assert dash.pronunciations == []
    assert isinstance(bad, InputError)
    assert vocabulary.own_words == ["cat", "new york", "blimper"]


def test_guesses_share_out_the_probability_and_are_reported_once(vocabulary, caplog):
    terms = vocabulary.look_up(["a zorblat"])
    assert terms[0].guessed == ("zorblat",)
    assert sum(math.exp(said.score) for said in terms[0].pronunciations) == pytest.approx(1)
    vocabulary.report_guesses(terms)
    vocabulary.report_guesses(terms)
    assert caplog.text.count("zorblat") == 1


def test_no_pronunciation_is_empty(vocabulary):
    terms = vocabulary.look_up([consonant + vowel for consonant in "bgpq" for vowel in "aeiouy"])
    assert all(said.symbols for term in terms for said in term.pronunciations)


def test_typed_phonemes_and_back(vocabulary):
    said = vocabulary.from_phonemes("ˈblɪmpɚ")
    assert spelled(vocabulary, said) == "B L IH1 M P ER0"
    assert vocabulary.spell([said.symbols]) == ["blimper"]
