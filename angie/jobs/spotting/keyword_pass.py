"""The keyword pass: the keywords' prefix tree, entered from and left to the filler's scores."""

from typing import NamedTuple

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.automaton import EDGE, NONE, Automaton, build_automaton
from angie.jobs.spotting.backdrop import SURE_EDGE, Backdrop, carried_back, carried_on
from angie.kernels import in_place_kernel
from angie.search.decoder import Decoder, Search
from angie.search.layout import HOLD, MOVE, START, Pruning, Weights
from angie.search.steps import graph_steps
from angie.sublexical.prefix_tree import Entries, prefix_tree
from angie.sublexical.variant_table import SILENT_EDGE, VariantTable

BEAM = 10.0  # nats by which a keyword under way may trail the filler
HOPEFUL_ODDS = -12.0  # one that can still reach these may trail further: the filler fits badly too
LEAST_ODDS = -6.0  # of a candidate
WIDEST, MOST_HYPOTHESES = 50.0, 5000  # seldom reached, so that keywords do not prune each other

CANDIDATE = np.dtype(
    [
        ("reading", "i4"),
        ("start", "i4"),  # boundaries
        ("end", "i4"),
        ("first_move", "i4"),
        ("stop_move", "i4"),
        ("phonemes", "i4"),
        ("odds", "f4"),  # log, against the filler
        ("variants", "f4"),  # the score of its pronunciation and variants
        ("fit", "f4"),  # the score of its phones, less that of each segment's best phone
        ("worst_fit", "f4"),  # the same, for its worst phoneme
    ]
)


class Candidates(NamedTuple):
    found: np.ndarray  # CANDIDATE records; those of one reading do not overlap
    moves: np.ndarray  # MOVE records: each candidate's, and then its closing word edge


class KeywordPass:
    def __init__(self, readings: Entries, variants: VariantTable, weights: Weights) -> None:
        """An entry's word is its reading's number; EDGE among its phonemes parts a phrase."""
        self.network, self._first_ending = _ending_tree(readings)
        self._closing = _closing_by_terminal(variants, weights.variants)
        self._decoder = Decoder(
            self.network,
            _in_any_context(variants),
            weights=weights,
            pruning=Pruning(beam=WIDEST, cap=MOST_HYPOTHESES),
            leading_pause=False,
        )

    def candidates(self, graph: PhoneGraph, backdrop: Backdrop) -> Candidates:
        steps, best = graph_steps(graph.scores, graph.edges), graph.scores.max(axis=1)
        steps.boundaries["entry"], steps.boundaries["exit"] = backdrop.forward, backdrop.backward
        sure = backdrop.forward + backdrop.backward > SURE_EDGE
        behind = carried_on(backdrop.forward, best, sure)
        ahead = carried_back(backdrop.backward, best, sure)
        steps.boundaries["floor"] = np.minimum(behind - BEAM, HOPEFUL_ODDS - ahead)
        search = Search(self._decoder)
        search.feed(steps)
        lattice = search.view(np.array([len(steps.boundaries)]))
        # Every keyword closes on a silent edge, whose score one before a pause must not pay.
        following = steps.scores.copy()
        following[:, lattice.variants.pause] -= graph.edges
        _close_in_context(lattice.nodes, self._closing, following, best)
        terminals = np.ascontiguousarray(lattice.variants.phases["terminal"])
        trail = Trail(lattice.nodes, lattice.links, lattice.best_links())
        endings, lengths = _best_endings(trail, self._first_ending)
        found, moves = np.zeros(len(endings), CANDIDATE), np.empty(lengths.sum(), MOVE)
        found["stop_move"] = np.cumsum(lengths)
        _trace(trail, endings, terminals, steps.scores, best, found, moves)
        found["reading"] -= self._first_ending
        return Candidates(found, moves)


def _ending_tree(readings: Entries) -> tuple[Automaton, int]:
    """The prefix tree, with a final state for each reading in place of the loop to the root."""
    tree = prefix_tree(readings)
    arcs, size = tree.arcs, len(tree.states)
    targets = np.where(arcs["label"] == NONE, arcs["target"], size + arcs["label"])
    final = np.where(np.arange(size + readings.words.max() + 1) < size, -np.inf, 0.0)
    return build_automaton(tree.sources, arcs["symbol"], targets, arcs["score"], final=final), size


def _in_any_context(variants: VariantTable) -> VariantTable:
    """The search does not know the next word, so it lets a keyword end as before any phoneme."""
    closing = variants.closing.copy()
    closing[:, EDGE] = closing.max(axis=1)
    return variants._replace(closing=closing)


def _closing_by_terminal(variants: VariantTable, weight: float) -> np.ndarray:
    """[phase, terminal]: what ending costs beyond its best case, if that terminal comes next."""
    begins = np.zeros((variants.closing.shape[1], variants.terminal_count), bool)
    symbols = np.repeat(np.arange(len(begins)), np.diff(variants.first_variant))
    spoken = variants.first_terminal != NONE
    begins[symbols[spoken], variants.first_terminal[spoken]] = True
    between = np.flatnonzero(variants.phases["at_edge"])
    extra = np.zeros((len(variants.phases), variants.terminal_count), np.float32)
    closing = np.maximum(variants.closing[between], -1e3)
    for terminal, own in enumerate(begins.T):
        extra[between, terminal] = closing[:, own].max(axis=1, initial=-1e3) - closing.max(axis=1)
    return weight * extra


@in_place_kernel
def _close_in_context(
    nodes: np.ndarray, closing: np.ndarray, scores: np.ndarray, best: np.ndarray
) -> None:
    """Makes each ending pay for the sound that follows: `gas` loses its S only before another."""
    for node in nodes:
        if node.final > -np.inf and node.step < len(scores):
            most = -np.inf
            for terminal in range(scores.shape[1]):
                most = max(most, closing[node.phase, terminal] + scores[node.step, terminal])
            node.final += most - best[node.step]


class Trail(NamedTuple):
    nodes: np.ndarray
    links: np.ndarray
    best_link: np.ndarray  # [node]: the link by which it got its score


def _best_endings(trail: Trail, first_ending: int) -> tuple[np.ndarray, np.ndarray]:
    """The nodes at which a reading ends, less those that overlap a better one of that reading.

    Also the number of each one's moves.
    """
    nodes = trail.nodes
    odds = nodes["score"] + nodes["final"]
    endings = np.flatnonzero((odds >= LEAST_ODDS) & (nodes["network"] >= first_ending))
    endings = endings[trail.links["variant"][trail.best_link[endings]] == SILENT_EDGE]
    endings = endings[np.lexsort((-odds[endings], nodes["network"][endings]))]
    lengths = np.zeros(len(endings), np.int32)
    _claim_segments(trail, endings, np.full(nodes["step"][-1] + 1, NONE, np.int32), lengths)
    return endings[lengths > 0], lengths[lengths > 0]


@in_place_kernel
def _claim_segments(
    trail: Trail, endings: np.ndarray, taken_by: np.ndarray, lengths: np.ndarray
) -> None:
    """Counts an ending's moves, unless its state already holds over a quarter of its segments."""
    for number in range(len(endings)):
        ending, link = trail.nodes[endings[number]], trail.links[trail.best_link[endings[number]]]
        count = taken = 0
        while link.arc != START:
            count += link.arc != HOLD
            link = trail.links[trail.best_link[link.source]]
        first = trail.nodes[link.target].step
        for segment in range(first, ending.step):
            taken += taken_by[segment] == ending.network
        if first < ending.step and 4 * taken <= ending.step - first:
            lengths[number] = count
            for segment in range(first, ending.step):
                taken_by[segment] = ending.network


@in_place_kernel
def _trace(
    trail: Trail,
    endings: np.ndarray,
    terminals: np.ndarray,
    scores: np.ndarray,
    best: np.ndarray,
    found: np.ndarray,
    moves: np.ndarray,
) -> None:
    """Walks back from each ending, to list its moves and see how well they fit the sound."""
    for number in range(len(endings)):
        node, candidate = trail.nodes[endings[number]], found[number]
        candidate.reading, candidate.end = node.network, node.step
        candidate.odds, candidate.first_move = node.score + node.final, candidate.stop_move
        link, fit = trail.links[trail.best_link[endings[number]]], 0.0
        while link.arc != START:
            step, target = trail.nodes[link.source].step, trail.nodes[link.target]
            terminal = terminals[target.phase] if target.step > step else NONE
            if terminal != NONE:
                fit += scores[step, terminal] - best[step]
                candidate.variants -= scores[step, terminal]
            if link.arc != HOLD:
                candidate.first_move -= 1
                move = moves[candidate.first_move]
                move.step, move.arc, move.variant = step, link.arc, link.variant
                move.terminal = terminal
            if link.arc >= 0 and link.variant != SILENT_EDGE:
                candidate.phonemes += 1
                candidate.fit += fit
                candidate.worst_fit, fit = min(candidate.worst_fit, fit), 0.0
            candidate.start = step
            candidate.variants += link.score
            link = trail.links[trail.best_link[link.source]]
