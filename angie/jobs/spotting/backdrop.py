"""The filler pass: how well the speech is explained with no keyword in mind.

A keyword from boundary s to boundary e then scores `forward[s] + its own score + backward[e]`,
which is the log of its odds against the filler. None of this depends on the keywords, so an index
keeps it.
"""

import math
from typing import NamedTuple

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.automaton import NONE
from angie.jobs.spotting.fillers import Filler
from angie.jobs.spotting.windows import Window
from angie.search.lattice import Lattice
from angie.search.layout import ORIGIN
from angie.search.steps import graph_steps

# A keyword may also begin or end where the filler kept no word edge, at a price in nats.
BREAK_COST = 6.0
BREAK_COST_PER_SEGMENT = 1.0
SURE_EDGE = math.log(0.3)
LEAST_POSTERIOR = 1e-4
_BARRIER = 1e4


class Backdrop(NamedTuple):
    forward: np.ndarray  # [boundary]: log score of all before a word edge here
    backward: np.ndarray  # [boundary]: of all after it, less the score of the whole window
    words: np.ndarray  # [link]: the words that the filler thought possible, sorted
    middles: np.ndarray  # [link]: seconds from the window's first boundary
    posteriors: np.ndarray  # [link]

    def fits(self, boundaries: int) -> bool:
        """Whether stored arrays are safe to search."""
        links = self.words.shape
        return (
            self.forward.shape == self.backward.shape == (boundaries,)
            and len(links) == 1
            and self.middles.shape == self.posteriors.shape == links
            and [array.dtype.name for array in self] == _TYPES
            and all(np.isfinite(array).all() for array in self)
        )


_TYPES = ["float32", "float32", "int32", "float32", "float16"]


class Passage(NamedTuple):
    """All that a search for any keyword needs to know of one window."""

    window: Window
    backdrop: Backdrop


def filler_pass(filler: Filler, graph: PhoneGraph) -> Backdrop:
    scores, times = graph.scores, graph.times
    lattice = filler.decoder.decode(graph_steps(scores, graph.edges))
    forward, backward = _edge_scores(lattice, scores)
    best = scores.max(axis=1)
    sure = forward + backward > SURE_EDGE
    broken = carried_on(forward, best, sure) + np.append(graph.edges, 0) - BREAK_COST
    forward = np.maximum(forward, broken)
    backward = np.maximum(backward, carried_back(backward, best, sure) - BREAK_COST)
    words = _likely_words(lattice, times - times[0]) if filler.words else np.zeros((3, 0))
    arrays = forward, backward, *words
    return Backdrop(*(array.astype(kind) for array, kind in zip(arrays, _TYPES, strict=True)))


def _edge_scores(lattice: Lattice, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Backward scores are averaged over the states at an edge, as the forward scores weigh them."""
    before, after = lattice.forward(), lattice.backward()
    at_edge, steps, boundaries = lattice.at_edge, lattice.nodes["step"], len(scores) + 1
    edges = np.flatnonzero(at_edge)
    forward, through = np.full((2, boundaries), -np.inf)
    np.logaddexp.at(forward, steps[edges], before[edges])
    np.logaddexp.at(through, steps[edges], before[edges] + after[edges])
    # A link into a pause takes the pause's first step too, so its word's end has no node.
    source, target, gain = (lattice.links[name] for name in ("source", "target", "score"))
    pausing = np.flatnonzero(
        at_edge[target]
        & ~at_edge[source]
        & (steps[target] > steps[source])
        & (lattice.variants.pause != NONE)
    )
    ends, arrivals = steps[source[pausing]], before[source[pausing]] + gain[pausing]
    np.logaddexp.at(forward, ends, arrivals - scores[ends, lattice.variants.pause])
    np.logaddexp.at(through, ends, arrivals + after[target[pausing]])
    reached = through > -np.inf
    backward = np.full(boundaries, -np.inf)
    backward[reached] = through[reached] - forward[reached] - after[ORIGIN]
    forward[0] = 0
    if not reached[-1]:
        backward[-1] = -after[ORIGIN] if reached.any() else 0
    return forward, backward


def carried_on(scores: np.ndarray, best: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """The most that each boundary can have from an earlier one, over each segment's best phone.

    Nothing is carried past a `sure` word edge, or a word that the filler explains badly would
    flatter every keyword near it.
    """
    bridge = np.append(0, np.cumsum(best - BREAK_COST_PER_SEGMENT, dtype=float))
    bridge -= _BARRIER * np.cumsum(sure)
    return np.maximum.accumulate(scores - bridge) + bridge


def carried_back(scores: np.ndarray, best: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """The same from a later boundary."""
    return carried_on(scores[::-1], best[::-1], sure[::-1])[::-1]


def _likely_words(lattice: Lattice, times: np.ndarray) -> tuple[np.ndarray, ...]:
    """One link for each word and fifth of a second, at the mean of the links that it sums."""
    links = lattice.word_links()
    links = links[(links["word"] != NONE) & (links["posterior"] > LEAST_POSTERIOR / 10)]
    middles = (times[links["start"]] + times[links["end"]]) / 2
    slots = links["word"].astype(np.int64) << 32 | (middles * 5).astype(np.int64)
    slots, groups = np.unique(slots, return_inverse=True)
    posteriors = np.bincount(groups, links["posterior"])
    middles = np.bincount(groups, links["posterior"] * middles) / posteriors
    kept = posteriors > LEAST_POSTERIOR
    return (slots >> 32)[kept], middles[kept], posteriors[kept]
