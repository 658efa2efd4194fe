"""The input to a search: boundaries, and each terminal's score over the step after each."""

from typing import NamedTuple

import numpy as np

from angie.automaton import NONE
from angie.rows import Rows

BOUNDARY = np.dtype(
    [
        ("entry", "f8"),  # the score of starting here
        ("floor", "f8"),  # hypotheses below this score are dropped here
        ("exit", "f4"),  # the score of ending here
        ("row", "i4"),  # of `scores`, for the next step; NONE where an input ends
        ("edge", "i4"),
        ("edge_score", "f4"),  # the input's own evidence that one word follows another here
    ]
)
# A boundary's `edge`: whether a word may, must or must not end there.
EDGE_FREE, EDGE_REQUIRED, EDGE_FORBIDDEN = 0, 1, 2


class Steps(NamedTuple):
    """Change `boundaries` in place to start or end elsewhere, or to fix the word breaks."""

    boundaries: np.ndarray
    scores: np.ndarray  # [row, terminal], float32
    holds: bool  # whether any terminal may last several steps; a pause always may
    skip_score: float  # of passing over a step


def graph_steps(
    scores: np.ndarray, edges: np.ndarray | float = 0.0, *, starts: bool = True, ends: bool = True
) -> Steps:
    """Audio, as `scores[segment, terminal]`, and the scores of a word edge before each segment.

    Clear `starts` or `ends` for a chunk of a stream.
    """
    boundaries = _boundaries(np.arange(len(scores) + ends))
    boundaries["edge_score"][: len(scores)] = edges
    if starts:
        boundaries["entry"][:1] = 0
    if ends:
        boundaries["row"][-1], boundaries["exit"][-1] = NONE, 0
    return Steps(boundaries, np.require(scores, np.float32, ["C", "W"]), True, -np.inf)


def string_steps(
    strings: Rows, matches: np.ndarray, *, skip_score: float = -np.inf, one_word: bool = False
) -> Steps:
    """Strings one after another. `matches[token, terminal]` scores reading one as the other."""
    boundaries = _boundaries(np.insert(strings.values, strings.starts[1:], NONE))
    starts = strings.starts + np.arange(len(strings.starts))
    boundaries["entry"][starts[:-1]] = 0
    boundaries["exit"][starts[1:] - 1] = 0
    if one_word:
        boundaries["edge"][boundaries["row"] != NONE] = EDGE_FORBIDDEN
    return Steps(boundaries, np.require(matches, np.float32, ["C", "W"]), False, float(skip_score))


def exact_matches(terminal_count: int) -> np.ndarray:
    """Each token is the terminal of the same number, and no other."""
    return np.where(np.eye(terminal_count, dtype=bool), 0, -np.inf).astype(np.float32)


def _boundaries(rows: np.ndarray) -> np.ndarray:
    boundaries = np.zeros(len(rows), BOUNDARY)
    boundaries["row"] = rows
    boundaries["entry"] = boundaries["exit"] = boundaries["floor"] = -np.inf
    return boundaries
