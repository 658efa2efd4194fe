import math
import random
from collections import Counter

import numpy as np
import pytest

from angie.automaton import NONE
from angie.ngram import Ngram, estimate

SIZE = 7  # token 6 never occurs


def sentences(seed, count=150):
    rng = random.Random(seed)
    return [rng.choices(range(1, 6), [9, 5, 3, 2, 1], k=rng.randrange(7)) for _ in range(count)]


def textbook_score(text, order, sentence):
    """Chen and Goodman's recursion, on tuples."""
    raw = Counter()
    for tokens in text:
        padded = ("<s>", *tokens, 0)
        for n in range(1, order + 1):
            raw.update(padded[i : i + n] for i in range(len(padded) - n + 1))
    del raw["<s>",]
    preceded = Counter(gram[1:] for gram in raw)
    counts = {g: c if len(g) == order or g[0] == "<s>" else preceded[g] for g, c in raw.items()}

    def discounts(n):
        times = Counter(c for gram, c in counts.items() if len(gram) == n)
        if all(times[k] for k in (1, 2, 3, 4)):
            y = times[1] / (times[1] + 2 * times[2])
            found = [k - (k + 1) * y * times[k + 1] / times[k] for k in (1, 2, 3)]
            if min(found) > 0:
                return [0, *found]
        return [0, 0.5, 1, 1.5]

    def probability(history, token):
        lower = probability(history[1:], token) if history else 1 / SIZE
        after = {gram[-1]: c for gram, c in counts.items() if gram[:-1] == history}
        if not after:
            return lower
        taken, count = discounts(len(history) + 1), after.get(token, 0)
        freed = sum(taken[min(c, 3)] for c in after.values())
        return (count - taken[min(count, 3)] + freed * lower) / sum(after.values())

    padded = ("<s>", *sentence, 0)
    return sum(
        math.log(probability(padded[max(0, i - order + 1) : i], padded[i]))
        for i in range(1, len(padded))
    )


def walk(automaton, sentence):
    state, total = automaton.start, 0.0
    for token in sentence:
        while not len(arcs := automaton.arcs_of(state)[automaton.arcs_of(state)["label"] == token]):
            total += automaton.states["fallback_score"][state]
            state = automaton.states["fallback"][state]
            assert state != NONE
        state, total = arcs["target"][0], total + arcs["score"][0]
    return total + automaton.states["final"][state]


PROBES = [*sentences(99, 12), [6, 1, 6]]


@pytest.mark.parametrize("order", [1, 2, 4, 12])
def test_estimate_equals_the_textbook_recursion(order):
    text = sentences(order)
    expected = [textbook_score(text, order, probe) for probe in PROBES]
    assert estimate(text, order, SIZE).score_sentences(PROBES) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("limit", [None, 0, 40, 200])
def test_every_history_sums_to_one(limit):
    model = estimate(sentences(1), 5, SIZE, limit=limit, discount_scale=1.1)
    assert limit is None or len(model) == max(limit, SIZE)
    histories = np.repeat(np.arange(len(model) + 1), SIZE)
    _, scores = model.advance(histories, np.tile(np.arange(SIZE), len(model) + 1))
    assert np.exp(scores).reshape(-1, SIZE).sum(axis=1) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("limit", [None, 100])
def test_automaton_tables_and_storage_keep_the_scores(limit):
    model = estimate(sentences(2), 4, SIZE, limit=limit)
    expected = model.score_sentences(PROBES)
    for automaton in model.to_automaton(), model.to_automaton(np.arange(SIZE) % 2 + 1):
        assert [walk(automaton, probe) for probe in PROBES] == pytest.approx(expected, abs=1e-4)
    shuffled = [tuple(array[::-1] for array in table) for table in model.tables()]
    assert Ngram.from_tables(shuffled).score_sentences(PROBES) == pytest.approx(expected)
    assert Ngram.unpack(model.pack()).score_sentences(PROBES) == pytest.approx(expected, abs=0.1)


def test_tables_may_lack_a_history_and_a_suffix():
    model = Ngram.from_tables(
        [
            (np.array([[0], [1], [2]]), np.array([-1.0, -2, -3]), np.array([-0.1, -0.2, -0.3])),
            (np.array([[0, 1]]), np.array([-0.5]), np.array([-0.4])),
            (np.array([[1, 2, 2]]), np.array([-0.7]), np.array([0.0])),
        ]
    )
    expected = -0.5 + (-0.4 - 0.2 - 3) - 0.7 + (-0.3 - 1)
    assert model.score_sentences([[1, 2, 2]]) == pytest.approx([expected])
    assert walk(model.to_automaton(), [1, 2, 2]) == pytest.approx(expected)


def test_damaged_arrays_are_refused():
    arrays = estimate(sentences(3), 3, SIZE).pack()
    for name in "children", "token", "score", "backoff":
        with pytest.raises(ValueError, match="n-gram"):
            Ngram.unpack({**arrays, name: arrays[name][:-1]})
    with pytest.raises(ValueError, match="order"):
        Ngram.unpack({**arrays, "token": arrays["token"][::-1]})
