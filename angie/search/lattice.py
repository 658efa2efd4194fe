"""What a search leaves behind. N-best lists, sums, posteriors and word graphs all come from it."""

from dataclasses import dataclass

import numpy as np

from angie.automaton import EDGE, NONE, Automaton
from angie.search.layout import HOLD, MOVE, ORIGIN, START
from angie.search.paths import Paths, best_paths
from angie.search.sweeps import mark_best_links, pass_on, sum_backward, sum_forward
from angie.sublexical.variant_table import VariantTable

# A word, or a stretch of pause (word NONE), between two lattice nodes that lie between words.
# The word lasts from boundary `start` to `end`; `score` also covers a pause's first step after it.
WORD_LINK = np.dtype(
    [
        ("source", "i4"),
        ("target", "i4"),
        ("word", "i4"),
        ("arc", "i4"),
        ("start", "i4"),
        ("end", "i4"),
        ("score", "f8"),
        ("posterior", "f8"),
    ]
)


@dataclass
class Lattice:
    """Nodes in the order of their boundaries, and links in an order fit for one sweep."""

    nodes: np.ndarray
    links: np.ndarray
    network: Automaton
    variants: VariantTable
    beam: float
    stops: np.ndarray  # [input]: the number of boundaries up to its end
    complete: bool  # False if no path reached a final state, and unfinished ones stand in
    last_alive: int  # the last boundary that any hypothesis reached

    def best(self, count: int = 1) -> Paths:
        inputs, scores, offsets, trail = best_paths(
            self.nodes, self.links, self.best_links(), self.stops, count, self.beam
        )
        shown = self.is_move(trail)
        offsets = np.concatenate(([0], np.cumsum(shown)))[offsets]
        moves = self.moves_of(trail[shown])
        moves["step"] -= np.repeat(np.concatenate(([0], self.stops))[inputs], np.diff(offsets))
        return Paths(inputs, scores, offsets, moves)

    def best_links(self) -> np.ndarray:
        """For each node, the last link of the best path to it."""
        best_link = np.full(len(self.nodes), NONE, np.int32)
        mark_best_links(self.nodes, self.links, best_link)
        return best_link

    def is_move(self, numbers: np.ndarray) -> np.ndarray:
        """Which of these links a path shows: all but its start and its holds."""
        arcs = self.links["arc"].take(numbers)
        return (arcs != START) & (arcs != HOLD)

    def moves_of(self, numbers: np.ndarray) -> np.ndarray:
        """These links, as MOVE records."""
        links, moves = self.links.take(numbers), np.empty(len(numbers), MOVE)
        moves["step"] = self.nodes["step"][links["source"]]
        moves["arc"], moves["variant"] = links["arc"], links["variant"]
        moves["terminal"] = self.variants.phases["terminal"][self.nodes["phase"][links["target"]]]
        return moves

    def forward(self, scale: float = 1.0) -> np.ndarray:
        """For each node, the log of the sum over the paths to it, their scores times `scale`."""
        sums = np.full(len(self.nodes), -np.inf)
        sums[ORIGIN] = 0
        sum_forward(self.links, float(scale), sums)
        return sums

    def backward(self, scale: float = 1.0) -> np.ndarray:
        """The same over the paths from each node. ORIGIN's is the total."""
        sums = scale * self.nodes["final"].astype(np.float64)
        sum_backward(self.links, float(scale), sums)
        return sums

    def totals(self, scale: float = 1.0) -> np.ndarray:
        """For each input, the log of the sum over all its paths."""
        ends = np.flatnonzero(self.nodes["final"] > -np.inf)
        totals = np.full(len(self.stops), -np.inf)
        inputs = np.searchsorted(self.stops, self.nodes["step"][ends], side="right")
        scores = self.forward(scale)[ends] + scale * self.nodes["final"][ends]
        np.logaddexp.at(totals, inputs, scores)
        return totals

    def posteriors(self, scale: float = 1.0) -> np.ndarray:
        """For each link of a lattice with one input, the share of the paths that take it."""
        forward, backward = self.forward(scale), self.backward(scale)
        through = forward[self.links["source"]] + backward[self.links["target"]]
        return np.exp(through + scale * self.links["score"] - backward[ORIGIN])

    @property
    def at_edge(self) -> np.ndarray:
        """For each node, whether it lies between words."""
        between = self.variants.phases["at_edge"][self.nodes["phase"]] > 0
        between[ORIGIN] = False
        return between

    def word_links(self, scale: float = 1.0) -> np.ndarray:
        """The word graph, as WORD_LINK records in an order fit for one sweep.

        Of the ways to reach one word's end in one state, it keeps the best one's start.
        """
        at_edge = self.at_edge
        chosen = np.flatnonzero(at_edge[self.links["target"]])
        links = self.links[chosen]
        origins = np.where(at_edge, np.arange(len(at_edge)), NONE)  # where each node's word began
        origins[ORIGIN] = ORIGIN
        pass_on(self.links, self.best_links(), origins)
        sources = origins[links["source"]]
        on_arc = links["arc"] >= 0
        arcs = self.network.arcs[links["arc"][on_arc]]
        words = np.empty(len(links), WORD_LINK)
        words["word"] = NONE
        words["word"][on_arc] = np.where(arcs["symbol"] == EDGE, arcs["label"], NONE)
        words["source"], words["target"], words["arc"] = sources, links["target"], links["arc"]
        steps, scores = self.nodes["step"], self.nodes["score"]
        words["start"], words["end"] = steps[sources], steps[links["source"]]
        words["score"] = scores[links["source"]] + links["score"] - scores[sources]
        words["posterior"] = self.posteriors(scale)[chosen]
        return words
