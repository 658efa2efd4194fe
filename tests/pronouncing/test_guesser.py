"""Training and guessing, on an invented language whose rules are known."""

import itertools
import random

import numpy as np
import pytest

from angie.errors import ModelError
from angie.jobs.guessing.guesser import Guesser
from angie.model import Model
from angie.ngram import Ngram
from angie.rows import Rows
from angie.search.decoder import EXACT
from angie.sublexical.letters.graphones import Graphones
from angie.sublexical.letters.known_morphs import EVIDENCE, KnownMorphs
from angie.sublexical.letters.network import Network
from angie.sublexical.letters.products import ZERO, product, small_product
from angie.training.letters.guessers import questions, train_guesser


def invented(seed, count):
    """`c` is S before `i`, and else K; `u` is U seven times in ten, at random, and else W."""
    rng, words = random.Random(seed), []
    for _ in range(count):
        word = "".join(rng.choice("ctmnp") + rng.choice("aiou") for _ in range(rng.randint(3, 4)))
        sounds = {"u": lambda _: "U" if rng.random() < 0.7 else "W", "c": lambda n: "KS"[n == "i"]}
        words.append(
            [
                (letter, (sounds.get(letter, lambda _, own=letter: own.upper())(after),))
                for letter, after in zip(word, word[1:] + " ", strict=True)
            ]
        )
    return words


@pytest.fixture(scope="module")
def stored():
    return train_guesser(invented(0, 4000), columns=None, effort=0, advance=print)


def load(folder, arrays, header):
    Model(folder).write_arrays("guesser", arrays, header)
    return Guesser.load(Model(folder), "guesser")


def test_rules_are_learned_and_probabilities_mean_what_they_say(stored, tmp_path):
    guesser = load(tmp_path, *stored)
    assert guesser.outputs(["cicomaca", ""])[0][0][0] == tuple("SIKOMAKA")
    words = invented(1, 2000)
    guesses = guesser.outputs([[letter for letter, _ in word] for word in words])
    right = np.array(
        [g[0][0] == tuple(s for _, (s,) in w) for g, w in zip(guesses, words, strict=True)]
    )
    claimed = np.exp([guess[0][1] for guess in guesses])
    for band in claimed < 0.6, (claimed >= 0.6) & (claimed < 0.9), claimed >= 0.9:
        assert claimed[band].mean() == pytest.approx(right[band].mean(), abs=0.07)


def test_the_first_pass_equals_scoring_every_row(stored, tmp_path):
    guesser = load(tmp_path, *stored)
    graphones, ngram = guesser.graphones, Ngram.unpack(stored[0], "ngram/")
    inputs = graphones.encode_inputs(["cucimu"])
    rows = list(itertools.product(*(range(*graphones.ranges[n : n + 2]) for n in inputs.values)))
    scores = ngram.score_sentences([row[::-1] for row in rows])
    found = guesser.first_pass.candidates(inputs, 100, EXACT)
    assert [scores[rows.index(tuple(row))] for row in found.rows.tolist()] == pytest.approx(
        found.scores, abs=1e-3
    )
    assert found.scores == pytest.approx(np.sort(scores)[::-1], abs=1e-3)


def test_a_file_that_does_not_fit_together_is_refused(stored, tmp_path):
    arrays, header = stored
    for change in {"pairs": header["pairs"][:3]}, {"version": 0}, {"weights": {}}:
        with pytest.raises(ModelError, match="damaged"):
            load(tmp_path, arrays, header | change)


def test_relatives_are_trusted_as_far_as_their_affixes_deserve():
    """A capital is another sound of its letter: `-ic` changes a stem, and `-ing` does not."""

    def rows(*texts):
        return [[(letter.lower(), (letter,)) for letter in text] for text in texts]

    stems = [f"{first}a{last}t" for first in "bcdf" for last in "lmr"]
    forms = [form for s in stems for form in (s, s + "ing", "un" + s, s.replace("a", "A") + "ic")]
    words = rows(*forms, "tart")
    graphones = Graphones.collect(words)
    morphs = KnownMorphs.of(KnownMorphs.collect(graphones.encode(words), graphones), graphones)
    guesses = graphones.encode(rows("tarting", "tArting", "tartic", "untart", "tartbalt", "a"))
    kinds = [[EVIDENCE[at] for at in np.flatnonzero(row)] for row in morphs.evidence(guesses)]
    assert kinds == [["other suffix"], [], [], ["other prefix"], ["compound"], []]


@pytest.mark.parametrize("multiply", [product, small_product])
def test_products_are_exact_up_to_the_extremes(multiply):
    rng = np.random.default_rng(0)
    left = rng.integers(1, 128, (3, 2048), np.uint8)
    right = rng.integers(-127, 128, (2048, 5), np.int8)
    left[0], left[1], right[:, 0], right[:, 1] = 127, 1, 127, -127
    exact = (left.astype(np.int32) - ZERO) @ right.astype(np.int32)
    np.testing.assert_array_equal(multiply(left, right), exact, strict=True)


def test_the_network_runs_as_pytorch_trained_it(need_module):
    torch = need_module("torch")
    from angie.training.letters.network import Recipe, _Network

    words = invented(2, 12)
    graphones = Graphones.collect(words)
    torch.manual_seed(0)
    original = _Network(graphones, Recipe(24, 16, 1, 1, 0, 0)).requires_grad_(False)
    for parameter in original.parameters():
        parameter *= 4
    inputs, rows = questions(words, graphones)[0], []
    for first, stop in itertools.pairwise(inputs.starts):
        choices = (range(*graphones.ranges[n : n + 2]) for n in inputs.values[first:stop])
        rows.append(list(itertools.product(*choices)))
    owners = np.repeat(np.arange(len(rows)), [len(own) for own in rows])
    flat = [row for own in rows for row in own]
    scores = Network(original.to_arrays(), graphones).score(inputs, Rows.of(flat), owners)
    labels = [torch.tensor(row)[:, None] for row in flat]
    losses = [original(torch.tensor(graphones.inputs[row]).long(), row).item() for row in labels]
    assert -scores.mean(axis=1) == pytest.approx(losses, abs=0.08)
    for reader in scores.T:
        assert np.bincount(owners, np.exp(reader)) == pytest.approx(1, abs=1e-3)


def test_training_the_network_teaches_it_the_rules(need_module):
    need_module("torch")
    shares = []
    arrays, header = train_guesser(
        invented(3, 300), columns=None, effort=0.25, advance=shares.append
    )
    graphones = Graphones(header["pairs"])
    rows = graphones.encode(
        [[("c", (s,)), ("i", ("I",)), ("t", ("T",)), ("a", ("A",))] for s in "SK"]
    )
    network = Guesser.from_arrays(arrays, graphones).network
    scores = network.score(graphones.encode_inputs(["cita"]), rows, np.zeros(2, int))
    assert (scores[0] > np.log(0.8)).all()
    assert sum(shares) == pytest.approx(1, abs=0.05)
