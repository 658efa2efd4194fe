"""The records that the search's kernels share."""

from typing import NamedTuple

import numpy as np

from angie.automaton import Automaton
from angie.sublexical.variant_table import VariantTable

# A hypothesis: four states, reached at a boundary. `final` is the score of ending there.
NODE = np.dtype(
    [
        ("network", "i4"),
        ("phase", "i4"),
        ("words", "i4"),
        ("sentence", "i4"),
        ("score", "f8"),
        ("step", "i4"),
        ("final", "f4"),
    ]
)
ORIGIN = 0  # the node before every start

# Links are stored in the order made, so all the links into a node come before any out of it.
LINK = np.dtype(
    [("source", "i4"), ("target", "i4"), ("arc", "i4"), ("variant", "i4"), ("score", "f4")]
)
# A link's `arc` is an arc of the network, or one of these.
START = -1  # from ORIGIN
HOLD = -2  # the same terminal lasts one more step
CONTINUE = -3  # on to the variant's next terminal
SKIP = -4  # a step of input is passed over, as a repair

# One link of a path. It begins at boundary `step`; `terminal` is NONE if it takes no input.
MOVE = np.dtype([("step", "i4"), ("arc", "i4"), ("variant", "i4"), ("terminal", "i4")])

CURSOR = np.dtype(
    [
        ("step", "i8"),  # boundaries passed since the search began
        ("nodes", "i8"),  # in use
        ("links", "i8"),
        ("first_node", "i8"),  # of this boundary's stack
        ("first_link", "i8"),  # into that stack
        ("pruned", "i8"),  # 1 once the stack has been pruned
        ("leader", "i8"),  # its best node
        ("cutoff", "f8"),  # the score that it was pruned to
        ("last_alive", "i8"),  # the last boundary that any hypothesis reached
        ("round", "i8"),  # marks the entries of the merge table that are in force
        ("round_first", "i8"),  # the first node made in this round
        ("visit", "i8"),  # marks the labels met along one chain of fallbacks
        ("bar", "f8"),  # the score that a new hypothesis must reach
        ("width", "f8"),  # how far the bar follows behind the best new one
        ("asking", "i8"),  # the nodes from `first_node` up to this wait for sentence states
        ("full", "i8"),  # 1 when this boundary ran out of room
        ("full_merges", "i8"),  # 1 when that was in the merge table
    ]
)


class Weights(NamedTuple):
    """How the knowledge sources' natural-log scores add up."""

    acoustics: float = 1.0
    network: float = 1.0
    variants: float = 1.0
    words: float = 1.0
    sentence: float = 1.0
    per_word: float = 0.0  # added on each EDGE arc
    per_terminal: float = 0.0  # added as each terminal begins
    edges: float = 1.0  # of the input's evidence for word edges


class Pruning(NamedTuple):
    beam: float = 16.0  # how far behind a boundary's best a hypothesis may be
    cap: int = 2000  # hypotheses kept at a boundary
    lattice_beam: float = 0.0  # how far behind the best a path may be and stay in the lattice


class Machines(NamedTuple):
    """All that a search consults. An absent word or sentence model has no states."""

    network: Automaton
    variants: VariantTable
    best_opening: np.ndarray  # [variant]: its score in its best context
    words: Automaton
    sentence: Automaton
    word_symbols: np.ndarray  # [label]: a word's symbol in the word model; empty if the same
    sentence_symbols: np.ndarray
    weights: Weights
    pruning: Pruning


class Menu(NamedTuple):
    """What the input offers on one move: the score of beginning each variant."""

    gain: np.ndarray  # [variant]
    reach: np.ndarray  # [symbol]: the most that any of its variants can add
    ranked: np.ndarray  # EDGE, then the symbols that have any reach, best first, then NONE


class Workspace(NamedTuple):
    cursor: np.ndarray  # one CURSOR
    nodes: np.ndarray
    links: np.ndarray
    places: np.ndarray  # [node]: where a node goes when gaps are closed
    merges: np.ndarray  # open hash table of round << 32 | node; its size is a power of two
    visits: np.ndarray  # [label]
    histogram: np.ndarray
    silent: Menu
    spoken: Menu
