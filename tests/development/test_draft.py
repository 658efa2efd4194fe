import pytest
from tiny_grammar import write, write_words

from angie.errors import InputError
from angie.formats.dictionary import Entry, read_dictionary
from angie.jobs.development.check import check_grammar
from angie.jobs.development.trial import Item
from angie.training.dictionary.draft import draft_grammar, find_vowels


def entries(text):
    return [Entry(f"w{n}", tuple(sound.split())) for n, sound in enumerate(text.split(","))]


def syllables(dictionary, *sounds):
    checked = check_grammar(draft_grammar(dictionary))
    assert [str(problem) for problem in checked.problems] == []
    found = checked.trial.read([Item("", sound.split()) for sound in sounds])
    return [checked.trial.syllables(own[0]) for own in found]


@pytest.mark.parametrize(
    ("dictionary", "expected"),
    [
        ("t r a, t r i, t a n, r a ŋ a, n i", ["a . t r a", "a n . t a", "a ŋ . a"]),
        ("T R AA1, T R IY1 N AH0, N IY2 T AA1, HH M", ["AH0 N . T R AA1", "HH M"]),
        ("t r ˈaː, t r i, t͡ʃ ˌi n ˈaː", ["ˈaː . t r i", "t͡ʃ t͡ʃ ˌi n n"]),
        ('| a, " a _, t! a, t a, class i, $x i', ['| a . " a', "t! i . t a . class a"]),
    ],
    ids=["IPA", "ARPAbet with stress", "IPA with stress", "symbols of the notation"],
)
def test_a_draft_is_clean_and_prefers_known_onsets(dictionary, expected):
    sounds = [each.replace(" . ", " ") for each in expected]
    assert syllables(entries(dictionary), *sounds) == expected


def test_vowels_of_an_unknown_alphabet():
    assert find_vowels(entries("p @ t E, t E k, k @ p, E t @, S E p @, k E S")) == {"@", "E"}


def test_a_dictionary_with_no_consonants_is_refused():
    with pytest.raises(InputError, match="vowels and consonants"):
        draft_grammar(entries("a, a i"))


def test_a_dutch_draft_parses_words_it_has_not_seen(shared_data):
    train, dev = (read_dictionary(shared_data / f"lexicon/dutch-{n}.tsv") for n in ("train", "dev"))
    known = {phoneme for entry in train for phoneme in entry.phonemes}
    sounds = [" ".join(entry.phonemes) for entry in dev if known.issuperset(entry.phonemes)]
    found = syllables(train, "ɦ ɛ r f s t s t ɔ r m", *sounds)
    assert found[0] == "ɦ ɛ r f s t . s t ɔ r m"
    assert [each.replace(" . ", " ") for each in found[1:]] == sounds


def test_init_writes_letter_rules_and_overwrites_nothing(angie, tmp_path):
    words = write_words(tmp_path, {"cap": "k a p", "pac": "p a k", "papa": "p a p a"})
    grammar = write(tmp_path, "draft.grammar", "")
    assert angie("grammar", "init", words, "--out", grammar).status == 0
    assert "k k! -> c" in grammar.read_text("utf-8")
    assert angie("grammar", "check", grammar).status == 0
    assert angie("grammar", "init", words, "--out", "-").out == grammar.read_text("utf-8")
    grammar.write_text("// mine")
    assert angie("grammar", "init", words, "--out", grammar).status == 2
    assert grammar.read_text() == "// mine"


def test_a_dictionary_of_syllables_is_refused_for_their_number(angie, tmp_path):
    words = write_words(tmp_path, {f"w{n}": f"p{n} a" for n in range(1000)})
    assert "at most 999 phonemes" in angie("grammar", "init", words, "--out", tmp_path / "g").err
