"""The column n-gram, and perplexity."""

import math
import random
from collections import defaultdict

import pytest

from angie.automaton import EDGE, NONE
from angie.evaluation.perplexity import StringScorer
from angie.jobs.words.analysis import Analyser
from angie.sublexical.histories import with_histories
from angie.sublexical.language import Language
from angie.training.histories import estimate_column_ngram

TEXT = "the campers boiled a little water and the cat waited for the water to boil "


@pytest.fixture(scope="module")
def language():
    return Language()


@pytest.fixture(scope="module", params=[None, 60], ids=["whole", "pruned"])
def network(language, request):
    words = TEXT.split()
    words = words * 3 + random.Random(0).choices(words, k=200) + ["zebra"]
    parses = [own[0].columns for own in Analyser(language).known(words)]
    ngram = estimate_column_ngram(language.columns, parses, 4, request.param)
    return with_histories(language.columns, ngram)


def successors(network, state):
    """Each label's symbol, target and probability, back-off included."""
    found, toll = {}, 0.0
    while state != NONE:
        for symbol, target, score, label in network.arcs_of(state).tolist():
            found.setdefault(label, (symbol, target, math.exp(score + toll)))
        toll += float(network.states["fallback_score"][state])
        state = network.states["fallback"][state]
    return found


def test_histories_sum_to_one_and_allow_just_what_the_grammar_does(language, network):
    rng, plain = random.Random(0), language.columns.network
    state, plain_state = network.start, plain.start
    for _ in range(150):
        arcs, legal = successors(network, state), successors(plain, plain_state)
        assert arcs.keys() == legal.keys()
        assert sum(arc[2] for arc in arcs.values()) == pytest.approx(1, abs=5e-3)
        assert network.states["final"][state] == plain.states["final"][plain_state]
        (label,) = rng.choices(list(arcs), [arc[2] ** 0.8 for arc in arcs.values()])
        state, plain_state = arcs[label][1], legal[label][1]


def test_perplexity_sums_over_every_parse(language, network):
    string = ["DH", "AH0", "|", "K", "AE1", "M", "P", "ER0", "Z", "|"]
    masses = {network.start: 1.0}
    for token in string:
        before, masses = masses, defaultdict(float)
        for state, mass in before.items():
            for symbol, target, probability in successors(network, state).values():
                if token == ("|" if symbol == EDGE else language.spelled[symbol]):
                    masses[target] += mass * probability
    (score,) = StringScorer(language, network, dictionary=True).scores([string])
    assert score.tokens == 10
    assert score.log_probability == pytest.approx(math.log(sum(masses.values())), abs=1e-3)


def test_words_and_their_phonemes_have_one_perplexity(angie):
    (words,) = angie("perplexity", "-", "--format", "json", stdin=b"The cat.\r\n\r\n").records
    options = ["-", "--format", "json", "--input", "phonemes"]
    (phonemes,) = angie("perplexity", *options, stdin=b"DH AH0|K AE1 T").records
    assert words == phonemes
    assert words["tokens"] == 7


def test_english_is_less_perplexing_than_its_mirror(angie):
    def perplexity(line):
        run = angie("perplexity", "-", "--format", "json", "--input", "phones", stdin=line)
        return run.records[0]["perplexity"]

    assert perplexity(b"sil w ao dx axr | ih z sil") < perplexity(b"z ih | axr dx ao w") / 2


def test_bad_lines_are_named_and_the_rest_scored(angie):
    lines = b"K AE1 T\nK QQ T\nL B L B AE1\n|\n"
    run = angie("perplexity", "-", "--format", "json", "--input", "phonemes", stdin=lines)
    unknown, illegal, empty, total = run.records
    assert run.status == 1
    assert "QQ" in unknown["error"]
    assert "no parse" in illegal["error"]
    assert "no phones" in empty["error"]
    assert total["utterances"] == 1
