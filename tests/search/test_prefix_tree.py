import numpy as np
import pytest

from angie.automaton import EDGE, build_automaton
from angie.sublexical.prefix_tree import Entries, prefix_tree, with_pseudo_words


def words_of(network, state=None, phonemes=(), score=0.0):
    """Every word of an acyclic loop, and every prefix on the way, with their scores."""
    for symbol, target, step, label in network.arcs_of(state or network.start).tolist():
        if symbol == EDGE:
            assert target == network.start
            yield phonemes, label, score + step
        else:
            yield (*phonemes, symbol), None, score + step
            yield from words_of(network, target, (*phonemes, symbol), score + step)


def test_words_keep_their_scores_and_prefixes_promise_their_best_word():
    random = np.random.default_rng(0)
    sounds = [tuple(random.integers(1, 4, random.integers(1, 6)).tolist()) for _ in range(60)]
    scores, priors = -random.random(60), -10 * random.random(60)
    found = list(words_of(prefix_tree(Entries.of(sounds, range(60), scores), priors)))
    assert {word: sound for sound, word, _ in found if word is not None} == dict(enumerate(sounds))
    prefixes = [sound for sound, word, _ in found if word is None]
    assert len(prefixes) == len(set(prefixes))
    for sound, word, score in found:
        below = [n for n, whole in enumerate(sounds) if whole[: len(sound)] == sound]
        expected = max((scores + priors)[below]) if word is None else scores[word]
        assert score == pytest.approx(expected, abs=1e-4)


def test_pseudo_words_stand_beside_the_known_words():
    tree = prefix_tree(Entries.of([[1, 2]], [0]))
    columns = build_automaton(
        [0, 1], [1, EDGE], [1, 0], [-1.0, -2.0], [-1, -1], final=[0.0, -np.inf]
    )
    union = with_pseudo_words(tree, columns, 7, penalty=5.0)
    words = {found for found in words_of(union) if found[1] is not None}
    assert words == {((1, 2), 0, 0.0), ((1,), 7, -8.0)}
