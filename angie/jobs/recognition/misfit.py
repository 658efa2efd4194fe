"""How badly a path fits the sound where it fits worst, by which a forced sentence is known."""

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.automaton import EDGE, NONE
from angie.search.lattice import Lattice

BRIEF = 0.025  # seconds; a phone this long pays all that it trails by
# A search squeezes phones to fit in a word that was not said.
SQUEEZED = 0.3  # of a phone's usual length
SQUEEZE_COST = 7.0  # for each natural log by which it is shorter still
LONG_SENTENCE = 24  # phones; a shorter one has less room to be wrong in, so its faults weigh more


def misfit(
    graph: PhoneGraph,
    lattice: Lattice,
    moves: np.ndarray,
    usual_seconds: np.ndarray,
    allowance: float,
) -> float:
    """The highest total cost of any run of the path's phones.

    A phone costs what it trails the best phones by, over the root of its length, less
    `allowance`. It costs more if it was squeezed in, or begins a word where no edge was heard.
    `usual_seconds` has a value for each of the graph's phones: 0 where it is unknown.
    """
    spoken, pause = moves[moves["terminal"] != NONE], lattice.variants.pause
    lengths = np.diff(spoken["step"], prepend=0, append=len(graph))
    terminals = np.repeat(np.append(pause, spoken["terminal"]), lengths)
    trailing = graph.scores.max(axis=1) - graph.scores[np.arange(len(graph)), terminals]
    begins = np.diff(terminals // graph.states, prepend=NONE) != 0
    phones = np.cumsum(begins) - 1
    seconds = np.bincount(phones, np.diff(graph.times)).clip(BRIEF / 2)
    costs = np.bincount(phones, trailing) * np.sqrt(BRIEF / seconds) - allowance

    shortest = SQUEEZED * usual_seconds[terminals[begins] // graph.states]
    costs += SQUEEZE_COST * np.log(np.maximum(shortest / seconds, 1))

    on_arcs = moves[(moves["arc"] >= 0) & (moves["step"] < len(graph))]
    edges = on_arcs["step"][lattice.network.arcs["symbol"][on_arcs["arc"]] == EDGE]
    edges = edges[terminals[edges] != pause]
    np.add.at(costs, phones[edges], np.maximum(-graph.edges[edges], 0))

    totals = np.append(0, np.cumsum(costs))
    worst = (totals - np.minimum.accumulate(totals)).max()
    said = int((terminals[begins] != pause).sum())
    return float(worst * np.sqrt(max(1, LONG_SENTENCE / max(said, 1))))
