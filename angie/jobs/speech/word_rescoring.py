"""The best path through a lattice once each word has a score that depends on its times."""

from collections.abc import Callable

import numpy as np

from angie.automaton import NONE
from angie.search.lattice import Lattice
from angie.search.layout import ORIGIN


def rescored_moves(lattice: Lattice, word_score: Callable[[np.ndarray], float]) -> np.ndarray:
    """`word_score` gets one word's moves, the last of which is its EDGE.

    Of the ways to reach a word's end in one state, only the first pass's best is tried.
    """
    nodes, links, at_edge = lattice.nodes, lattice.links, lattice.at_edge
    sources, targets = links["source"], links["target"]
    arrivals = nodes["score"][sources] + links["score"]
    numbers, best_link = np.arange(len(links)), lattice.best_links()
    moves, shown = lattice.moves_of(numbers), lattice.is_move(numbers).tolist()
    earlier = np.where(at_edge[sources], NONE, best_link[sources]).tolist()

    totals = np.full(len(nodes), -np.inf)
    totals[ORIGIN] = 0
    reached_by: dict[int, tuple[int, list[int]]] = {}  # a node's word: its start, and its links
    for last in np.flatnonzero(at_edge[targets]).tolist():
        trail = [last]
        while earlier[trail[-1]] != NONE:
            trail.append(earlier[trail[-1]])
        origin, target = int(sources[trail[-1]]), int(targets[last])
        word = [link for link in reversed(trail) if shown[link]]
        total = totals[origin] + arrivals[last] - nodes["score"][origin]
        if word:
            total += word_score(moves[word])
        if total > totals[target]:
            totals[target], reached_by[target] = total, (origin, word)

    node = int((totals + nodes["final"]).argmax())
    path: list[int] = []
    while node != ORIGIN:
        node, word = reached_by[node]
        path += reversed(word)
    return moves[path[::-1]]
