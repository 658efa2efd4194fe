"""The column automaton against Lark's Earley parser, and its probabilities."""

import random
from collections import Counter

import lark
import numpy as np
import pytest
from random_grammars import SYMBOLS, grammar_text, random_rules, random_tier, strings_up_to

from angie.errors import GrammarError
from angie.grammar.compiler import compile_columns
from angie.grammar.loading import load_grammar
from angie.rows import Rows
from angie.search.decoder import EXACT, Decoder
from angie.search.steps import exact_matches, string_steps
from angie.sublexical.columns import ColumnCounts, weigh_columns
from angie.sublexical.transcript import transcript_network
from angie.sublexical.variant_compiler import compile_variants
from angie.sublexical.variants import Event, Variants


def earley_parses(rules):
    """A function from a string to its parses, as rows of (labels, height) columns."""
    lines = ["start: r_w"]
    for head in dict.fromkeys(rule[1] for rule in rules):
        own = [f"rule{number}" for number, rule in enumerate(rules) if rule[1] == head]
        lines.append(f"r_{head.lower()}: {' | '.join(own)}")
    for number, rule in enumerate(rules):
        body = "".join(
            f"r_{c.lower()}" if c.isupper() else f'"{c}"' if c.isalpha() else c for c in rule[3]
        )
        lines.append(f"rule{number}: {body}")
    parser = lark.Lark("\n".join(lines), ambiguity="forest", keep_all_tokens=True, lexer="dynamic")

    def parses(string):
        try:
            forest = parser.parse("".join(string))
        except lark.UnexpectedInput:
            return set()
        rows = (columns_if_contexts_hold(items, rules) for items in derivations(forest))
        return {row for row in rows if row}

    return parses


def derivations(node):
    """Each derivation in a parse forest, flat: a rule's number, its contents, then None."""
    if not hasattr(node, "derivations") and not hasattr(node, "children"):
        return [(str(node.token),)]
    found = []
    for packed in node.children:
        rows = [()]
        for child in packed.children:
            rows = [row + more for row in rows for more in derivations(child)]
        found += rows
    name = "" if node.is_intermediate else node.s.name
    return [(int(name[4:]), *row, None) if name.startswith("rule") else row for row in set(found)]


def columns_if_contexts_hold(items, rules):
    columns, open_rules, spans, height = [], [], [], 0
    for item in items:
        if item is None:
            spans.append((*open_rules.pop(), len(columns)))
            height = len(open_rules)
        elif isinstance(item, int):
            open_rules.append((rules[item], len(columns)))
        else:
            columns.append(((*(rule[1] for rule, _ in open_rules), item), height))
            height = len(open_rules)
    neighbours = [{"#"}, *(set(labels) for labels, _ in columns), {"#"}]
    for (*_, left, right), first, stop in spans:
        if (left and not left & neighbours[first]) or (right and not right & neighbours[stop + 1]):
            return None
    return tuple(columns)


def automaton_parses(grammar, automaton, string):
    """The same rows, by walking the automaton. A row comes once for each path."""
    names = [
        tuple(layer.symbols[label] for layer, label in zip(grammar.layers, labels, strict=True))
        for labels in automaton.labels
    ]
    paths = [(0, ())]
    for symbol in (*string, "#"):
        paths = [
            (target, (*row, (names[target], height)))
            for state, row in paths
            for target, height in np.column_stack([automaton.target, automaton.height])[
                automaton.source == state
            ].tolist()
            if names[target][-1] == symbol
        ]
    return [row[:-1] for _, row in paths]


@pytest.mark.parametrize("contexts", [False, True])
def test_the_compiler_finds_exactly_the_parses_that_earley_finds(contexts):
    accepted = refused = 0
    for seed in range(20):
        rules = random_rules(random.Random(seed), contexts=contexts)
        grammar, earley = load_grammar(grammar_text(rules)), earley_parses(rules)
        try:
            automaton = compile_columns(grammar)
        except GrammarError:
            automaton = None
        for string in strings_up_to(SYMBOLS[-1], 4):
            found = automaton_parses(grammar, automaton, string) if automaton else []
            assert sorted(found) == sorted(earley(string)), (seed, string)
            accepted, refused = accepted + bool(found), refused + (not found)
    assert min(accepted, refused) > 50


@pytest.mark.parametrize("trained", [False, True])
def test_all_parses_of_a_finite_grammar_sum_to_one(trained):
    checked = 0
    for seed in range(20):
        grammar = load_grammar(
            grammar_text(random_rules(random.Random(seed), repeats=False, contexts=True))
        )
        try:
            automaton = compile_columns(grammar)
        except GrammarError:
            continue
        columns = weigh_columns(grammar, automaton)
        if trained:
            arcs = np.random.default_rng(seed).integers(0, len(automaton.source), 30)
            columns = weigh_columns(grammar, automaton, ColumnCounts.of(columns, arcs))
        sources, arcs = columns.network.sources, columns.network.arcs
        mass, ended = np.eye(len(automaton.labels))[0], 0.0
        for _ in range(28):  # a word has at most 3 x 3 x 3 columns
            mass = np.bincount(arcs["target"], mass[sources] * np.exp(arcs["score"]), len(mass))
            ended, mass[0] = ended + mass[0], 0
        assert ended == pytest.approx(1, abs=1e-5)
        checked += 1
    assert checked >= 10


def test_counts_make_what_was_seen_likelier():
    grammar = load_grammar("layer word\nW -> a (b | c)\nlayer phoneme\nsymbols a b c\n")
    automaton = compile_columns(grammar)
    plain = weigh_columns(grammar, automaton)
    ab, ac = (plain.follow([(("W", "a"), 0), (("W", last), 1)]) for last in "bc")
    trained = weigh_columns(grammar, automaton, ColumnCounts.of(plain, np.array(9 * ab + ac)))
    assert np.exp(plain.network.arcs["score"][ab].sum()) == pytest.approx(0.5)
    # Backed off, b and c each have 0.35. Each loses 0.5 and gains that; the rest is illegal.
    expected = (9 - 0.5 + 0.35) / (10 - 1 + 0.7)
    assert np.exp(trained.network.arcs["score"][ab].sum()) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(15))
def test_the_variants_of_a_phrase_sum_to_one(seed):
    rng = random.Random(seed)
    grammar = load_grammar(grammar_text(random_rules(rng), random_tier(rng)))
    listed = [(grammar.phonemes.symbols[p], said) for p, said in Variants(grammar).listed if p]
    counts = Counter(
        Event(
            rng.random() < 0.5, rng.choice("abc"), rng.choice("xyz"), *rng.choice(listed), True, "b"
        )
        for _ in range(100 * (seed % 2))
    )
    table = compile_variants(Variants(grammar, counts=counts))
    words = [rng.choices([1, 2, 3], k=size) for size in (rng.randint(1, 3), rng.randint(1, 2))]
    network = transcript_network([[(word, 0.0)] for word in words])
    # Inputs of every length on which each terminal fits, and that no pause can pad.
    table = table._replace(pause=-1)
    anything = Rows.of([[0] * size for size in range(1, 13)])
    decoder = Decoder(network, table, pruning=EXACT)
    totals = decoder.total_of_each(string_steps(anything, np.zeros((1, 4))))
    assert np.exp(totals).sum() == pytest.approx(1, abs=1e-5)


def test_a_context_reaches_across_a_word_edge_but_not_a_pause():
    tier = "tier phone\n# -> - | sil\nd -> d\nd -> jh / _ # y\ny -> y\ny -> - / said jh _\nu -> u"
    grammar = load_grammar(f"layer word\nW -> d | y u\nlayer phoneme\nsymbols d y u\n{tier}\n")
    variants = Variants(grammar)
    decoder = Decoder(
        weigh_columns(grammar, compile_columns(grammar)).network, compile_variants(variants)
    )

    def parses(phones):
        tokens = Rows.of([[variants.terminals.index(phone) for phone in phones.split()]])
        return decoder.decode(string_steps(tokens, exact_matches(len(variants.terminals)))).complete

    assert [parses(each) for each in ("d y u", "jh y u", "jh u", "d sil y u")] == [True] * 4
    assert [parses(each) for each in ("d u", "jh", "jh d", "jh sil y u")] == [False] * 4
