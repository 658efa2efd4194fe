import itertools
import math
import random

import lark
import pytest

from angie.errors import GrammarError, InputError
from angie.formats.jsgf.reader import parse_jsgf
from angie.sentence.counts import SentenceCounts
from angie.sentence.parser import SentenceParser
from angie.sentence.parser_automaton import ParserAutomaton, Penalties
from angie.training.sentences import train_sentences

TRIPS = """public <trip> = (show | list) flights <leg>+;
<leg> = (from | to) <city>; <city> = boston | denver | new york | new orleans;"""


def random_rules(generator):
    """The same three rules in JSGF and for Lark: recursive, ambiguous and empty in places."""

    rules = []  # Lark gets one rule for each bracket, as it refuses some nested forms

    def expansion(depth):
        kind = generator.randrange(7 if depth else 2)
        if kind < 2:
            name = generator.choice("xyz" if kind else "ab")
            jsgf, body = (f"<{name}>", name) if kind else (name, f'"{name}"')
        else:
            pattern = ["({} {})", "({} | {})", "({} | {})", "[{}]", "({})+"][kind - 2]
            parts = expansion(depth - 1), expansion(depth - 1)
            jsgf, body = (pattern.format(*side) for side in zip(*parts, strict=True))
        rules.append(f"part{len(rules)}: {body}")
        return jsgf, f"part{len(rules) - 1}"

    bodies = {name: expansion(3) for name in "xyz"}
    jsgf = "public " + "".join(f"<{name}> = {body[0]};" for name, body in bodies.items())
    return jsgf, "\n".join(rules + [f"{name}: {body[1]}" for name, body in bodies.items()])


def earley_accepts(parser, words):
    try:
        parser.parse("".join(words))
    except lark.UnexpectedInput:
        return False
    return True


def test_parser_and_automaton_accept_what_earley_accepts():
    generator, accepted = random.Random(1), 0
    for _ in range(40):
        jsgf, rules = random_rules(generator)
        earley = lark.Lark(rules, start="x", ambiguity="forest")
        parser = SentenceParser(parse_jsgf(jsgf))
        lazy = ParserAutomaton(parser)
        for words in (w for n in range(5) for w in itertools.product("ab", repeat=n)):
            parse = parser.parse(words)
            assert (parse is not None) == earley_accepts(earley, words), (jsgf, words)
            assert lazy.score(words) == pytest.approx(parse.score if parse else -math.inf, abs=0.1)
            if parse:
                accepted += 1
                assert parse.tree.words == list(words)
    assert accepted > 100


def test_centre_and_left_recursion():
    parser = SentenceParser(parse_jsgf("public <e> = <e> plus one | open <e> close | one;"))
    nested = ["open"] * 30 + ["one", "plus", "one"] + ["close"] * 30
    assert parser.parse(nested).score == pytest.approx(32 * math.log(1 / 3))
    assert not parser.parse(nested[:-1])
    assert parser.parse(["one", "plus", "one"]).tree.slots == {"e": "one plus one"}
    with pytest.raises(InputError, match="200 rules deep"):
        parser.parse(["one"] + ["plus", "one"] * 300)


def test_beginnings_with_the_same_future_share_a_state():
    lazy = ParserAutomaton(SentenceParser(parse_jsgf(TRIPS)))
    lazy.score(["show", "flights", "to", "boston", "from", "denver", "to", "boston"])
    states = len(lazy.automaton.states)
    assert lazy.score(("list flights" + " from denver to boston" * 20).split()) > -math.inf
    assert len(lazy.automaton.states) == states


def test_fragments():
    parser = SentenceParser(parse_jsgf(TRIPS))
    words = ["show", "flights", "to", "boston", "um", "from", "denver", "to"]
    pieces = parser.fragments(words).children
    assert [getattr(piece, "rule", piece) for piece in pieces] == ["trip", "um", "leg", "to"]
    assert ParserAutomaton(parser).score(words) == -math.inf
    cheap, dear = (ParserAutomaton(parser, Penalties(p, 1, 1)).score(words) for p in (1, 2))
    assert cheap - dear == pytest.approx(3)  # before `um`, before `to`, and at the end
    whole = words[:4]
    assert ParserAutomaton(parser, Penalties()).score(whole) == pytest.approx(
        parser.parse(whole).score, abs=0.05
    )


def trained(rules, sentences):
    grammar, counts = parse_jsgf(rules), SentenceCounts()
    for sentence in sentences:
        counts.count_children(SentenceParser(grammar).parse(sentence.split()).tree)
    return SentenceParser(grammar, counts)


def test_training_learns_which_child_follows_which_and_still_sums_to_one():
    parser = trained("public <s> = (a | b) (c | d) [e];", ["a c", "b d e"] * 10)
    chance = {
        " ".join(words).strip(): math.exp(parser.parse(" ".join(words).split()).score)
        for words in itertools.product("ab", "cd", ["e", ""])
    }
    assert sum(chance.values()) == pytest.approx(1)
    assert min(chance["a c"], chance["b d e"]) > 0.4
    assert 0 < chance["a d"] < 0.01


def test_a_new_member_is_as_likely_as_a_trained_one():
    parser = trained(TRIPS, ["show flights from boston to denver"] * 50)
    grown = parser.with_members("<city>", ["Santa Fe"])
    old, new = (grown.parse(f"show flights to {city}".split()) for city in ("denver", "santa fe"))
    assert new.score == pytest.approx(old.score, abs=0.05)
    assert new.tree.slots["city"] == "santa fe"
    assert not parser.parse(["show", "flights", "to", "santa", "fe"])


def advanced(rules, sentences):
    grammar = parse_jsgf(rules)
    return SentenceParser(grammar, train_sentences(grammar, map(str.split, sentences)).counts)


def test_advancement_sees_past_a_rule_s_edge():
    rules = "public <s> = <x> <y> [<x>]; <x> = a | b; <y> = c | d;"
    lazy = ParserAutomaton(advanced(rules, ["a c", "b d a"] * 10))
    strings = (w for n in range(5) for w in itertools.product("abcd", repeat=n))
    chance = {" ".join(words): math.exp(lazy.score(words)) for words in strings}
    assert 0.95 < sum(chance.values()) <= 1  # the rest is on words that the grammar forbids
    assert sum(map(bool, chance.values())) == 2 * 2 * 3
    assert min(chance["a c"], chance["b d a"]) > 0.35  # the children's counts alone give 0.125


def test_examples_outside_the_grammar_help_fragments_and_never_enter_it(tmp_path):
    parser = advanced(TRIPS, ["um show flights to boston", "list flights to denver"] * 10)
    parser.counts.save(tmp_path / "counts")
    assert SentenceCounts.load(tmp_path / "counts") == parser.counts
    seen, unseen = (f"{word} show flights to boston".split() for word in ("um", "er"))
    assert ParserAutomaton(parser).score(seen) == -math.inf
    robust = ParserAutomaton(parser, Penalties())
    assert robust.score(seen) > -2 > -10 > robust.score(unseen) > -math.inf


def test_a_multiword_scores_as_its_words_do():
    parser = advanced(TRIPS, ["show flights to new york", "list flights from denver"] * 3)
    lazy = ParserAutomaton(parser, Penalties(), ["new_york", "to_new_orleans", "york_denver"])
    for text in ("show flights to new_york", "list flights to_new_orleans", "new york_denver to"):
        apart = text.replace("_", " ").split()
        assert lazy.score(text.split()) == pytest.approx(lazy.score(apart), abs=1e-4)


def test_new_members_keep_up_with_counted_ones():
    cities = ["boston", "denver", "new york"]
    parser = advanced(TRIPS, [f"show flights to {city}" for city in cities] * 30)
    lazy = ParserAutomaton(parser.with_members("city", ["reno", "new haven"]))
    old, *new = (
        lazy.score(f"show flights to {c}".split()) for c in ("denver", "reno", "new haven")
    )
    assert new == pytest.approx([old, old], abs=1)


def test_a_grammar_too_ambiguous_to_parse_is_refused_and_a_large_one_is_not():
    chain = "".join(f"<r{n}> = a <r{n + 1}> | <r{n + 1}>;" for n in range(1000))
    for text in f"public <s> = {'[a] ' * 500};", f"public {chain} <r1000> = a;":
        with pytest.raises(GrammarError, match="too ambiguous"):
            ParserAutomaton(SentenceParser(parse_jsgf(text))).score(["a", "a"])
    names = " | ".join(f"name{n}" for n in range(25_000))
    parser = SentenceParser(parse_jsgf(f"public <s> = call [now] ({names}) {'[a] ' * 50};"))
    assert parser.parse(["call", "name7", "a", "a"])
