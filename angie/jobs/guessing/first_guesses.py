"""The first pass of guessing: the search, run over a graphone n-gram."""

from typing import NamedTuple

import numpy as np

from angie.automaton import NONE, Automaton
from angie.ngram import Ngram
from angie.rows import Rows, RunHashes
from angie.search.decoder import Decoder
from angie.search.layout import Pruning
from angie.search.steps import exact_matches, string_steps
from angie.sublexical.letters.graphones import Graphones
from angie.sublexical.variant_table import identity_table


class Candidates(NamedTuple):
    """Rows of graphones for a batch of inputs: input by input, best first."""

    owners: np.ndarray  # the input of each
    rows: Rows
    scores: np.ndarray

    def take(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(self.owners[chosen], self.rows.take(chosen), self.scores[chosen])

    @property
    def leaders(self) -> np.ndarray:
        """For each candidate, the first one of its input."""
        firsts = np.flatnonzero(np.diff(self.owners, prepend=-1))
        return np.repeat(firsts, np.diff(firsts, append=len(self.owners)))

    @property
    def ranks(self) -> np.ndarray:
        return np.arange(len(self.owners)) - self.leaders


class FirstPass:
    """The n-gram reads from the end of the word, where English and its kin settle the stress."""

    def __init__(self, network: Automaton, graphones: Graphones) -> None:
        self.network, self.graphones = network, graphones
        symbols = len(graphones.input_ids) + 1
        self._decoder = Decoder(network, identity_table(symbols))
        self._matches = exact_matches(symbols)

    @staticmethod
    def network_of(ngram: Ngram, graphones: Graphones) -> Automaton:
        return ngram.to_automaton(np.where(graphones.inputs, graphones.inputs, NONE))

    def candidates(self, inputs: Rows, count: int, pruning: Pruning) -> Candidates:
        """Up to `count` distinct outputs for each input, none empty, scored by ln P(both)."""
        steps = string_steps(inputs.backwards(), self._matches)
        paths = self._decoder.pruned(pruning).best_of_each(steps, count)
        rows = Rows(self.network.arcs["label"][paths.moves["arc"]], paths.offsets).backwards()
        return self._merged(Candidates(paths.inputs, rows, paths.scores))

    def _merged(self, found: Candidates) -> Candidates:
        """Rows that differ only in alignment become the best of them, with the sum as its score."""
        outputs = self.graphones.output_of(found.rows)
        keys = RunHashes(outputs.values).of(outputs.starts[:-1], outputs.starts[1:])
        _, best, group = np.unique(keys + found.owners.astype(np.uint64), True, True)
        sums = np.bincount(group, np.exp(found.scores - found.scores[best][group]), len(best))
        scores = found.scores.copy()
        scores[best] += np.log(sums)
        best = best[outputs.lengths[best] > 0]
        best = best[np.lexsort((best, -scores[best], found.owners[best]))]
        return found._replace(scores=scores).take(best)
