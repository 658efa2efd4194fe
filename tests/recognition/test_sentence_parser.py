import itertools
import math
import random

import lark
import pytest

from angie.errors import InputError
from angie.formats.jsgf.reader import parse_jsgf
from angie.sentence.child_counts import ChildCounts
from angie.sentence.parser import SentenceParser
from angie.sentence.parser_automaton import ParserAutomaton, Penalties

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
    grammar, counts = parse_jsgf(rules), ChildCounts()
    for sentence in sentences:
        counts.count(SentenceParser(grammar).parse(sentence.split()).tree)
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
