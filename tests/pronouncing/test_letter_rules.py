import random

from angie.grammar.loading import load_grammar
from angie.sublexical.letters.graphones import by_letter
from angie.sublexical.letters.rules import LetterRules
from angie.training.letters.rules import letter_seeds, missing_rules_text

PLANTED = {"SH": ["sh"], "T": ["t", "tt"], "K": ["k", "ck"], "AA": ["a"], "IY": ["ee", "i"]}
GRAMMAR = """
layer word
WORD -> {c | v} v
layer phoneme
symbols c v
tier dictionary
c -> K | T | SH
v -> AA1 | IY1
tier letter
v -> a | e [e]
"""


def planted_dictionary(count=400):
    rng, words = random.Random(0), []
    for _ in range(count):
        phonemes = [
            rng.choice(each) for each in [["SH", "T", "K"], ["AA", "IY"]] * rng.randint(1, 3)
        ]
        words.append((tuple(rng.choice(PLANTED[each]) for each in phonemes), tuple(phonemes)))
    return [("".join(runs), phonemes) for runs, phonemes in words], [runs for runs, _ in words]


def test_em_recovers_planted_rules():
    entries, planted = planted_dictionary()
    rules, alignments = LetterRules.learn(entries)
    assert alignments == planted
    assert set(rules.counts) == {(p, run) for p, runs in PLANTED.items() for run in runs}
    assert rules.align([("shickee", ("SH", "IY1", "K", "IY0"))]) == [("sh", "i", "ck", "ee")]


def test_every_entry_is_aligned_however_odd():
    odd = [("w", tuple("DABALYU")), ("featherstonehaugh", ("T", "AA")), ("é" * 200, ("K",))]
    entries = planted_dictionary()[0] + odd
    rules, alignments = LetterRules.learn(entries)
    words = by_letter(entries, alignments, rules)
    for (word, phonemes), runs, graphones in zip(entries, alignments, words, strict=True):
        assert ("".join(runs), len(runs)) == (word, len(phonemes))
        assert sum((sounds for _, sounds in graphones), ()) == phonemes


def test_seeds_decide_what_the_data_cannot():
    entries = [("tea", ("T", "AA1"))]
    assert LetterRules.learn(entries, {("T", "t"): 1, ("AA", "ea"): 1})[1] == [("t", "ea")]
    assert LetterRules.learn(entries, {("T", "te"): 1, ("AA", "a"): 1})[1] == [("te", "a")]


def test_missing_rules_are_written_in_the_grammars_notation():
    grammar = load_grammar(GRAMMAR)
    assert {run for phoneme, run in letter_seeds(grammar) if phoneme == "IY"} == {"a", "e", "ee"}
    rules = LetterRules({("IY", "ee"): 6, ("IY", "i-"): 3, ("IY", ""): 1, ("SH", "sh"): 1})
    text = missing_rules_text(grammar, rules)
    assert 'v -> i "-" <3> | - <1>' in text
    assert set(rules.counts) <= set(letter_seeds(load_grammar(GRAMMAR + text)))
