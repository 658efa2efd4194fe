import random

import pytest
from tiny_grammar import TINY, write

from angie.grammar.loading import load_grammar
from angie.grammar.writing import rule_text
from angie.jobs.development.check import check_grammar
from angie.model import ENGLISH_GRAMMAR

ADDED = TINY.count("\n") + 1  # the number of the first line added to it


@pytest.mark.parametrize(
    ("added", "severity", "column", "message", "fix"),
    [
        ("layer part; ONSET -> Stopp", "error", 22, "`Stopp` is not defined", "write `Stop`"),
        ("layer part; ONSET -> zz", "error", 22, "`zz` is not defined", "add `zz` to the"),
        ("layer syllable; SYLLABLE -> a", "error", 29, "skip a layer", "write `NUCLEUS`"),
        ("layer word; WORD -> a", "error", 21, "skip a layer", "write `SYLLABLE`"),
        ("layer part; TAIL -> t", "warning", 13, "`TAIL` is unused", "rule of `syllable`"),
        ("class Nasal = n", "warning", 7, "class `Nasal` is unused", "remove"),
        ("layer part; ONSET -> t", "warning", 22, "duplicates the rule at line 10", "remove"),
        ("tier phone; t -> dx / Vowel _ Vowel", "warning", 18, "duplicates", "remove"),
        ("tier phone; a -> -", "warning", 18, "deletion cycle: `a`", "context"),
        ("tier letter; a -> a", "warning", 6, "no rule for `i p t n`", "add `i -> ...`"),
        ('accept "P T A"', "error", 8, "no rule makes ONSET of `p t`", "add `ONSET -> p t`"),
        ('accept "A N A" as "A N . A"', "error", 8, "parses as A . N A", "legal but loses"),
        ('accept "A T A" as "A T . A"', "error", 8, "parses as A . T A", "add the rule"),
        ('reject "P A"', "error", 8, "must not parse", "narrow"),
        ('reject "P Q"', "error", 8, "no symbol `Q`", "-> Q"),
    ],
)
def test_a_problem_has_its_place_and_a_fix(added, severity, column, message, fix):
    (problem,) = check_grammar(TINY + added).problems
    assert (problem.severity, problem.place.line, problem.place.column) == (severity, ADDED, column)
    assert message in problem.message
    assert fix in problem.fix


@pytest.mark.parametrize(
    "added",
    [
        "tier phone; t -> - / Vowel _",  # no run of t is legal
        "tier phone; t -> dx <9> / a _ a",  # narrower, but heavier
        'accept "A" as "(WORD (SYLLABLE (NUCLEUS a)))"',
    ],
)
def test_what_is_sound_is_left_alone(added):
    assert check_grammar(TINY + added).problems == []


def test_symbols_that_no_word_can_have():
    added = "layer syllable; ODD -> TAIL\nlayer part; TAIL -> t\n"
    messages = [problem.message for problem in check_grammar(TINY + added).problems]
    assert messages == [
        "`ODD` is unused",
        "`TAIL` is unreachable: used only by `ODD`, which no word has",
    ]
    (barred,) = check_grammar(TINY.replace("n <0.5>", "n / Stop _")).problems
    assert barred.message == "`CODA` is unreachable: no word meets its contexts"


def test_one_run_reports_everything(angie, tmp_path):
    added = "layer part\nONSET -> (\nONSET -> Stopp\nTAIL -> t\nCODA -> n <0.5>\n"
    run = angie("grammar", "check", write(tmp_path, "g", TINY + added), "--format", "json")
    assert run.status == 1
    assert [(each["severity"], each["line"] - ADDED) for each in run.records] == [
        ("error", 1),
        ("error", 2),
        ("warning", 3),
        ("warning", 4),
    ]


def test_the_english_grammar_is_clean():
    checked = check_grammar(ENGLISH_GRAMMAR)
    assert checked.grammar.examples
    assert [str(each) for each in checked.problems] == []


def test_english_rules_are_written_as_they_are_read():
    english = load_grammar(ENGLISH_GRAMMAR)
    text = f'include "{(ENGLISH_GRAMMAR / "main.grammar").as_posix()}"\n'
    sections = {"layer": english.layers[:-1], "tier": [english.tiers["phone"]]}
    for kind, layers in sections.items():
        for layer in layers:
            text += "\n".join([f"{kind} {layer.name}", *map(rule_text, layer.rules), ""])
    twice = load_grammar(text)
    assert [layer.rules for layer in twice.layers] == [2 * each.rules for each in english.layers]
    assert twice.tiers["phone"].rules == 2 * english.tiers["phone"].rules


def test_a_mangled_grammar_never_crashes_the_check():
    draw, outcomes = random.Random(0), set()
    tokens = (TINY + 'accept "P A" as "P A"\nreject "T"\n').replace("\n", " \n ").split(" ")
    for _ in range(150):
        mangled = list(tokens)
        for _ in range(draw.randint(1, 2)):
            mangled[draw.randrange(len(tokens))] = draw.choice([*tokens, "", "", "except"])
        checked = check_grammar(" ".join(mangled))
        assert checked.trial or checked.errors
        outcomes.add(bool(checked.errors))
    assert outcomes == {False, True}
