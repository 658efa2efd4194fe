"""Passes over all of a lattice's links, forwards or backwards."""

import math

import numpy as np

from angie.automaton import NONE
from angie.kernels import inner_kernel, kernel
from angie.search.layout import ORIGIN

ROUNDING = 1e-6  # nats by which a tie may seem to lose


@kernel
def trim(
    nodes: np.ndarray, links: np.ndarray, losses: np.ndarray, beam: float
) -> tuple[np.ndarray, int]:
    """Drops, in place, what lies on no path within `beam` of the best.

    `losses[node]` comes in as the loss of ending there. Returns each node's new number, or NONE,
    and the number of links kept.
    """
    limit = min(beam + ROUNDING, 1e30)
    for index in range(len(links) - 1, -1, -1):
        link = links[index]
        loss = losses[link.target]
        if loss <= limit:
            loss += nodes[link.target].score - (nodes[link.source].score + link.score)
        if loss <= limit:
            losses[link.source] = min(losses[link.source], loss)
        else:
            link.target = NONE
    places = np.full(len(nodes), NONE, np.int32)
    kept = 0
    for node in range(len(nodes)):
        if losses[node] <= limit or node == ORIGIN:
            nodes[kept], places[node] = nodes[node], kept
            kept += 1
    kept = 0
    for link in links:
        if link.target != NONE:
            link.source, link.target = places[link.source], places[link.target]
            links[kept] = link
            kept += 1
    return places, kept


@kernel
def summed_scores(nodes: np.ndarray, links: np.ndarray, scale: float, backward: bool) -> np.ndarray:
    """For each node, the log of the summed paths that lead to it, or from it to an end."""
    sums = np.full(len(nodes), -np.inf)
    if backward:
        for node in range(len(nodes)):
            sums[node] = scale * nodes[node].final
        for index in range(len(links) - 1, -1, -1):
            link = links[index]
            sums[link.source] = _log_add(sums[link.source], sums[link.target] + scale * link.score)
    else:
        sums[ORIGIN] = 0
        for link in links:
            sums[link.target] = _log_add(sums[link.target], sums[link.source] + scale * link.score)
    return sums


@kernel
def best_links(nodes: np.ndarray, links: np.ndarray) -> np.ndarray:
    """Of the links by which a node got its score, the first."""
    best = np.full(len(nodes), NONE, np.int32)
    for index in range(len(links) - 1, -1, -1):
        link = links[index]
        if nodes[link.source].score + link.score == nodes[link.target].score:
            best[link.target] = index
    return best


@kernel
def word_origins(links: np.ndarray, best_link: np.ndarray, at_edge: np.ndarray) -> np.ndarray:
    """For each node, the last node between words on the best path to it, which may be itself."""
    origins = np.full(len(at_edge), NONE, np.int32)
    origins[ORIGIN] = ORIGIN
    for index in range(len(links)):
        link = links[index]
        if best_link[link.target] == index:
            origins[link.target] = link.target if at_edge[link.target] else origins[link.source]
    return origins


@inner_kernel
def _log_add(first: float, second: float) -> float:
    high, low = max(first, second), min(first, second)
    return high if low == -np.inf else high + math.log1p(math.exp(low - high))
