"""Passes over all of a lattice's links, forwards or backwards."""

import math

import numpy as np

from angie.automaton import NONE
from angie.kernels import in_place_kernel, inner_kernel
from angie.search.layout import ORIGIN

ROUNDING = 1e-6  # nats by which a tie may seem to lose


def trim(
    nodes: np.ndarray, links: np.ndarray, losses: np.ndarray, beam: float
) -> tuple[np.ndarray, int]:
    """Drops, in place, what lies on no path within `beam` of the best.

    `losses[node]` comes in as the loss of ending there. Returns each node's new number, or NONE,
    and the number of links kept.
    """
    places = np.full(len(nodes), NONE, np.int32)
    return places, _trim(nodes, links, losses, beam, places)


@in_place_kernel
def _trim(
    nodes: np.ndarray, links: np.ndarray, losses: np.ndarray, beam: float, places: np.ndarray
) -> int:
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
    return kept


@in_place_kernel
def sum_forward(links: np.ndarray, scale: float, sums: np.ndarray) -> None:
    """Adds to each node's log sum the paths that lead to it."""
    for link in links:
        sums[link.target] = _log_add(sums[link.target], sums[link.source] + scale * link.score)


@in_place_kernel
def sum_backward(links: np.ndarray, scale: float, sums: np.ndarray) -> None:
    """Adds to each node's log sum the paths that lead on from it."""
    for index in range(len(links) - 1, -1, -1):
        link = links[index]
        sums[link.source] = _log_add(sums[link.source], sums[link.target] + scale * link.score)


@in_place_kernel
def mark_best_links(nodes: np.ndarray, links: np.ndarray, best_link: np.ndarray) -> None:
    """Of the links by which a node got its score, the first."""
    for index in range(len(links) - 1, -1, -1):
        link = links[index]
        if nodes[link.source].score + link.score == nodes[link.target].score:
            best_link[link.target] = index


@in_place_kernel
def pass_on(links: np.ndarray, best_link: np.ndarray, marks: np.ndarray) -> None:
    """Gives each node that is marked NONE the last mark on the best path to it."""
    for index in range(len(links)):
        link = links[index]
        if best_link[link.target] == index and marks[link.target] == NONE:
            marks[link.target] = marks[link.source]


@inner_kernel
def _log_add(first: float, second: float) -> float:
    high, low = max(first, second), min(first, second)
    return high if low == -np.inf else high + math.log1p(math.exp(low - high))
