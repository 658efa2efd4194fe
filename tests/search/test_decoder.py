"""The kernel against exhaustive search."""

import random

import numpy as np
import pytest
from random_grammars import every_path, grammar_text, random_rules, random_tier

from angie.automaton import EDGE, NONE, build_automaton
from angie.grammar.compiler import compile_columns
from angie.grammar.loading import load_grammar
from angie.rows import Rows
from angie.search import decoder as decoder_module
from angie.search import workspace
from angie.search.decoder import EXACT, Decoder, Search
from angie.search.layout import Pruning
from angie.search.steps import exact_matches, graph_steps, string_steps
from angie.sublexical.columns import weigh_columns
from angie.sublexical.variant_compiler import compile_variants
from angie.sublexical.variant_table import direct_table, identity_table, with_units
from angie.sublexical.variants import Variants

MANY = 20_000


def random_machines(seed):
    rng = random.Random(seed)
    grammar = load_grammar(grammar_text(random_rules(rng), random_tier(rng)))
    network = weigh_columns(grammar, compile_columns(grammar)).network
    return network, compile_variants(Variants(grammar))


def as_found(paths, item=0):
    return [
        (paths.scores[n], tuple(arc for arc in paths.moves_of(n)["arc"].tolist() if arc >= 0))
        for n in np.flatnonzero(paths.inputs == item)
    ]


def assert_same_paths(found, expected):
    """The same paths with the same scores, in order but for ties."""
    assert [each[0] for each in found] == pytest.approx([each[0] for each in expected], abs=1e-4)
    found, expected = (sorted((arcs, score) for score, arcs in each) for each in (found, expected))
    assert [each[0] for each in found] == [each[0] for each in expected]
    assert [each[1] for each in found] == pytest.approx([each[1] for each in expected], abs=1e-4)


def test_strings_give_every_parse_that_exhaustive_search_finds():
    parses = ties = 0
    for seed in range(50):
        network, table = random_machines(seed)
        rng, matches = random.Random(seed), exact_matches(4)
        strings = [rng.choices(range(4), [3, 3, 3, 1], k=rng.randint(1, 4)) for _ in range(8)]
        decoder, steps = (
            Decoder(network, table, pruning=EXACT),
            string_steps(Rows.of(strings), matches),
        )
        paths, totals = decoder.best_of_each(steps, MANY), decoder.total_of_each(steps)
        for item, string in enumerate(strings):
            expected = every_path(network, table, matches[string].tolist(), holds=False)
            assert_same_paths(as_found(paths, item), expected)
            scores = [score for score, _ in expected]
            assert totals[item] == pytest.approx(np.logaddexp.reduce([-np.inf, *scores]), abs=1e-4)
            parses, ties = parses + len(scores), ties + len(scores) - len(set(scores))
    assert parses > 500
    assert ties > 100


@pytest.mark.parametrize("seed", range(12))
def test_graphs_give_the_best_paths_that_exhaustive_search_finds(seed):
    network, table = random_machines(seed)
    if seed % 3 == 0:
        table = with_units(table, [[0, 1], [2], [1], [3]], 4)
    scores = -np.random.default_rng(seed).integers(0, 3, (3, 4)).astype(float)  # with many ties
    expected = [each[0] for each in every_path(network, table, scores.tolist(), holds=True)]
    lattice = Decoder(network, table, pruning=EXACT).decode(graph_steps(scores))
    assert lattice.best(30).scores == pytest.approx(expected[:30], abs=1e-4)
    assert lattice.totals()[0] == pytest.approx(np.logaddexp.reduce(expected), abs=1e-4)
    one_best = Decoder(network, table, pruning=EXACT._replace(lattice_beam=0))
    assert one_best.decode(graph_steps(scores)).best().scores == pytest.approx(
        expected[:1], abs=1e-4
    )


@pytest.mark.parametrize("seed", range(10))
def test_fallbacks_and_a_word_model_agree_with_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    # Labels 0 to 2 are words. States 1 and 2 have some of the arcs, and fall back for the others.
    symbols = [EDGE, EDGE, EDGE, 1, 1, 2, 3]
    arcs = [(s, label) for s in range(3) for label in range(7) if s == 0 or rng.random() < 0.5]
    source, label = np.array(arcs).T
    network = build_automaton(
        source,
        np.take(symbols, label),
        rng.integers(0, 3, len(arcs)),
        -rng.random(len(arcs)),
        label,
        final=-rng.random(3),
        start=2,
        fallback=[NONE, 0, 1],
        fallback_score=-rng.random(3),
    )
    bigram = -rng.random((3, 3))
    before, after = np.indices((3, 3)).reshape(2, -1)
    words = build_automaton(before, after, after, bigram.ravel(), final=np.zeros(3))
    scores, table = -rng.random((3, 4)), identity_table(4)
    expected = every_path(network, table, scores.tolist(), holds=True, words=bigram.tolist())
    lattice = Decoder(network, table, words=words, pruning=EXACT).decode(graph_steps(scores))
    assert_same_paths(as_found(lattice.best(MANY)), expected)


def word_loop():
    """Word 0 is the symbols 1 2, and word 1 is 3. Terminal 0 is a pause."""
    network = build_automaton(
        [0, 1, 2, 0, 3],
        [1, 2, EDGE, 3, EDGE],
        [1, 2, 0, 3, 0],
        [-1, 0, 0, -1, 0],
        [NONE, NONE, 0, NONE, 1],
        final=[0, -np.inf, -np.inf, -np.inf],
    )
    return network, direct_table([[], [1], [2], [3]], 4, pause=0)


def planted(terminals):
    return np.where(np.eye(4)[terminals] > 0, 0, -5.0)


def test_word_links_give_times_without_the_pauses():
    decoder = Decoder(*word_loop(), pruning=Pruning(lattice_beam=8))
    links = decoder.decode(graph_steps(planted([0, 0, 1, 1, 2, 0, 0, 3, 3, 0]))).word_links()
    sure = links[(links["word"] != NONE) & (links["posterior"] > 0.5)]
    assert sure[["word", "start", "end"]].tolist() == [(0, 2, 5), (1, 7, 9)]


def test_an_input_that_stops_inside_a_word_is_marked_incomplete():
    steps = string_steps(Rows.of([[3, 1]]), exact_matches(4))
    lattice = Decoder(*word_loop()).decode(steps)
    assert not lattice.complete
    assert lattice.best().moves_of(0)["terminal"].tolist() == [3, NONE, 1]


def test_the_cap_bounds_a_stack_of_equal_scores():
    network, table = random_machines(3)
    search = Search(Decoder(network, table, pruning=Pruning(np.inf, 5, np.inf)))
    search.feed(graph_steps(np.zeros((20, 4))))
    nodes = search.view(np.array([21])).nodes[1:]
    spoken = table.phases["terminal"][nodes["phase"]] != NONE
    assert np.bincount(nodes["step"][spoken]).max() in (5, 6)  # the best one is always kept


@pytest.mark.parametrize("lattice_beam", [0, 3])
def test_a_stream_in_a_cramped_workspace_gives_the_same_lattice(monkeypatch, lattice_beam):
    network, table = random_machines(1)
    decoder = Decoder(network, table, pruning=Pruning(10, 50, lattice_beam))
    scores = -4 * np.random.default_rng(0).random((400, 4))
    whole = decoder.decode(graph_steps(scores))
    workspace.spares.clear()
    monkeypatch.setattr(workspace, "FIRST_NODES", 8)
    monkeypatch.setattr(decoder_module, "TRIM_FROM_NODES", 8)
    search = Search(decoder)
    for first in range(0, 400, 25):
        search.feed(graph_steps(scores[first : first + 25], starts=first == 0, ends=first == 375))
    assert search.lattice().nodes.tolist() == whole.nodes.tolist()
    assert search.lattice().links.tolist() == whole.links.tolist()


def test_input_that_does_not_fit_is_refused_before_the_kernel_sees_it():
    decoder = Decoder(*word_loop())
    with pytest.raises(ValueError, match="do not fit"):
        decoder.decode(graph_steps(np.zeros((3, 2))))
    with pytest.raises(ValueError, match="do not fit"):
        decoder.decode(string_steps(Rows.of([[4]]), exact_matches(4)))


@pytest.mark.parametrize(("evidence", "words"), [(-1.0, [0]), (3.0, [1, 2])])
def test_evidence_of_a_word_edge_decides_between_one_word_and_two(evidence, words):
    """Word 0 is the symbols 1 2, and words 1 and 2 are each half of it."""
    network = build_automaton(
        [0, 1, 2, 1, 0, 3],
        [1, 2, EDGE, EDGE, 2, EDGE],
        [1, 2, 0, 0, 3, 0],
        [-1, 0, 0, 0, -1, 0],
        [NONE, NONE, 0, 1, NONE, 2],
        final=[0, -np.inf, -np.inf, -np.inf],
    )
    decoder = Decoder(network, word_loop()[1], pruning=EXACT)
    paths = decoder.decode(graph_steps(planted([1, 1, 2, 2]), np.array([0, 0, evidence, 0]))).best()
    arcs = network.arcs[list(as_found(paths)[0][1])]
    assert arcs["label"][arcs["symbol"] == EDGE].tolist() == words
    assert paths.scores[0] == pytest.approx(max(-1, -2 + evidence))
