"""Guesses phonemes from letters, or letters from phonemes.

The n-gram proposes candidates. Where it is sure, that is the answer. Close calls are rescored by
the network and the known morphs, and those that are still close by the columns. The weighted sum
goes through a softmax with one more outcome, that no candidate is right, so the probabilities of
a hard word add up to less than 1.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from angie.automaton import Automaton
from angie.cache import cached
from angie.jobs.guessing.first_guesses import Candidates, FirstPass
from angie.model import Model, damaged
from angie.ngram import Ngram
from angie.rows import Rows
from angie.search.layout import Pruning
from angie.sublexical.letters.graphones import Graphones
from angie.sublexical.letters.known_morphs import EVIDENCE, KnownMorphs, Paradigms
from angie.sublexical.letters.network import Network

PRONOUNCE_FILE, SPELL_FILE = "pronounce.safetensors", "spell.safetensors"
FORMAT_VERSION = 1
MAX_NBEST = 100

CLOSE = 3.5  # nats between the n-gram's two best, below which a word is rescored
STILL_CLOSE = 1.0  # the same after rescoring, for the columns
_MOST_FROM_COLUMNS = 15.0  # nats either way
_BATCH_SYMBOLS = 30_000

Features = dict[str, np.ndarray]
Weights = Mapping[str, float]
ColumnScorer = Callable[[Rows], np.ndarray]  # of rows of `Graphones.output_symbols`


class _Compiled(NamedTuple):
    """A guesser's arrays as it runs on them."""

    first_pass: Automaton
    morphs: KnownMorphs | None
    network: dict[str, np.ndarray]

    @classmethod
    def of(cls, arrays: Mapping[str, np.ndarray], graphones: Graphones) -> "_Compiled":
        parts: dict[str, dict[str, Any]] = {"ngram": {}, "morphs": {}, "network": {}}
        for name, array in arrays.items():
            part, _, own_name = name.partition("/")
            parts[part][own_name] = array
        if list(graphones.pairs) != sorted(graphones.pairs):
            raise ValueError("the graphones are out of order")
        return cls(
            FirstPass.network_of(Ngram.unpack(parts["ngram"]), graphones),
            KnownMorphs.of(parts["morphs"], graphones) if parts["morphs"] else None,
            parts["network"],
        )

    def guesser(self, graphones: Graphones) -> "Guesser":
        network = Network(self.network, graphones) if self.network else None
        return Guesser(FirstPass(self.first_pass, graphones), self.morphs, network)


@dataclass
class Guesser:
    first_pass: FirstPass
    morphs: KnownMorphs | None = None
    network: Network | None = None
    columns: ColumnScorer | None = None
    weights: dict[str, Weights] = field(default_factory=dict)  # for "clear" and "close" calls

    @classmethod
    def load(cls, model: Model, name: str) -> "Guesser":
        def build() -> tuple[dict[str, Any], Graphones, _Compiled]:
            arrays, header = model.read_arrays(name)
            if header["version"] != FORMAT_VERSION:
                raise ValueError(f"its format is {header['version']}, not {FORMAT_VERSION}")
            graphones = Graphones([(symbol, tuple(output)) for symbol, output in header["pairs"]])
            return header["weights"], graphones, _Compiled.of(arrays, graphones)

        try:
            types = Graphones, _Compiled, Automaton, KnownMorphs, Paradigms
            weights, graphones, compiled = cached([model.folder / name], build, *types)
            guesser = compiled.guesser(graphones)
            for stage in "clear", "close":
                guesser.weights[stage] = {k: float(v) for k, v in weights[stage].items()}
        except (KeyError, ValueError, IndexError, TypeError, AttributeError) as error:
            raise damaged(model.folder / name, str(error)) from None
        return guesser

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], graphones: Graphones) -> "Guesser":
        return _Compiled.of(arrays, graphones).guesser(graphones)

    @property
    def graphones(self) -> Graphones:
        return self.first_pass.graphones

    def outputs(
        self, inputs: Sequence[Sequence[str]], count: int = 1
    ) -> list[list[tuple[tuple[str, ...], float]]]:
        """`guess`, from symbols to symbols. An empty input gets nothing."""
        found = self.guess(self.graphones.encode_inputs(inputs), count)
        values, starts = self.graphones.output_of(found.rows)
        symbols = tuple(np.array(self.graphones.output_symbols, object)[values].tolist())
        results: list[list[tuple[tuple[str, ...], float]]] = [[] for _ in inputs]
        for owner, (first, stop), score in zip(
            found.owners.tolist(), pairwise(starts.tolist()), found.scores.tolist(), strict=True
        ):
            results[owner].append((symbols[first:stop], score))
        return results

    def guess(self, inputs: Rows, count: int = 1) -> Candidates:
        """Up to `count` for each input. Scores are log probabilities."""
        batch_of = inputs.starts[:-1] * (1 + count // 8) // _BATCH_SYMBOLS
        batches = np.split(np.arange(len(batch_of)), np.flatnonzero(np.diff(batch_of)) + 1)
        found = [self._guess_batch(inputs.take(batch), count) for batch in batches]
        owners, rows, scores = zip(*found, strict=True)
        return Candidates(
            np.concatenate([batch[own] for batch, own in zip(batches, owners, strict=True)]),
            Rows.with_lengths(
                np.concatenate([part.values for part in rows]),
                np.concatenate([part.lengths for part in rows]),
            ),
            np.concatenate(scores),
        )

    def _guess_batch(self, inputs: Rows, count: int) -> Candidates:
        found = self.propose(inputs, count)
        close = is_close(found)
        scores = np.empty(len(close))
        for stage, chosen in ("clear", ~close), ("close", close):
            if chosen.any():
                candidates, weights = found.take(np.flatnonzero(chosen)), self.weights[stage]
                features = self.features(inputs, candidates, close=stage == "close")
                totals = weighted(features, weights)
                if stage == "close" and self.columns and weights.get("columns"):
                    totals += weights["columns"] * self.column_feature(candidates, totals)
                neither = weighted(doubts(candidates), weights)
                scores[chosen] = log_softmax(totals, candidates.owners, neither)
        order = np.lexsort((-scores, found.owners))
        return found._replace(scores=scores).take(order[found.ranks < count])

    def propose(self, inputs: Rows, count: int = 1) -> Candidates:
        pruning = Pruning(beam=9, cap=16, lattice_beam=7)
        if count > 1:
            width = 11 + 3 * np.log(count)
            pruning = Pruning(beam=width, cap=16 + 3 * count, lattice_beam=width)
        return self.first_pass.candidates(inputs, 6 + 2 * count, pruning)

    def features(self, inputs: Rows, candidates: Candidates, *, close: bool) -> Features:
        """Each knowledge source's score of each candidate."""
        leaders = candidates.leaders
        features = {"ngram": candidates.scores - candidates.scores[leaders]}
        if self.graphones.main_stresses.any():  # which lie too far apart for the n-gram to count
            values, starts = candidates.rows
            stresses = np.add.reduceat(self.graphones.main_stresses[values], starts[:-1])
            features |= {"no main stress": stresses == 0, "several main stresses": stresses > 1}
        if close and self.network:
            words, owners = np.unique(candidates.owners, return_inverse=True)
            forwards, backwards = self.network.score(inputs.take(words), candidates.rows, owners).T
            features |= {"network forwards": forwards, "network backwards": backwards}
        if close and self.morphs:
            evidence = self.morphs.evidence(candidates.rows)
            features |= zip(EVIDENCE, (evidence - evidence[leaders]).T, strict=True)
        return features

    def column_feature(self, candidates: Candidates, totals: np.ndarray) -> np.ndarray:
        """For the candidates that are still in contention, the columns' score less the leader's."""
        assert self.columns
        order = np.lexsort((-totals, candidates.owners))
        leaders = order[candidates.leaders]
        contends = totals > totals[leaders] - STILL_CLOSE
        contends &= np.bincount(candidates.owners, contends)[candidates.owners] > 1
        scores = np.zeros(len(totals))
        outputs = self.graphones.output_of(candidates.rows.take(np.flatnonzero(contends)))
        scores[contends] = self.columns(outputs)
        # The columns' weight can be negative, so having no parse must not count as a low score.
        contends &= np.isfinite(scores) & np.isfinite(scores[leaders])
        scores[~contends] = 0
        return (scores - scores[leaders]).clip(-_MOST_FROM_COLUMNS, _MOST_FROM_COLUMNS) * contends


def is_close(found: Candidates) -> np.ndarray:
    """For each candidate, whether its word's best has a rival within CLOSE."""
    near = found.scores > found.scores[found.leaders] - CLOSE
    return np.bincount(found.owners, near)[found.owners] > 1


def doubts(candidates: Candidates) -> Features:
    """For each word, the features of the outcome that none of its candidates is right."""
    firsts = np.flatnonzero(candidates.ranks == 0)
    lengths = candidates.rows.lengths[firsts]
    return {
        "none": np.ones(len(firsts)),
        "none by length": np.log(lengths),
        "none by oddness": -candidates.scores[firsts] / (lengths + 1),
    }


def weighted(features: Features, weights: Weights) -> np.ndarray:
    terms = [weights.get(name, 0) * values.astype(np.float64) for name, values in features.items()]
    return sum(terms[1:], terms[0])


def log_softmax(totals: np.ndarray, owners: np.ndarray, neither: np.ndarray) -> np.ndarray:
    """Normalises each word's candidates together with its score for `neither`."""
    firsts = np.flatnonzero(np.diff(owners, prepend=-1))
    sums = np.logaddexp(np.logaddexp.reduceat(totals, firsts), neither)
    return totals - np.repeat(sums, np.diff(firsts, append=len(totals)))
