"""The best path through any phones in any order.

Every state is alive on every frame, so a plain Viterbi pass is ten times quicker than the search.
"""

from collections.abc import Sequence

import numpy as np

from angie.kernels import in_place_kernel
from angie.rows import Rows

PHONE_SCORE = -1.0


class PhoneLoop:
    def __init__(self, phones: Sequence[Sequence[int]]) -> None:
        """Each phone is the columns of the scores that it passes through."""
        self._phones = Rows.of(phones)

    def best_path(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each frame's phone, and what the path scores there."""
        units, starts = self._phones
        before = np.empty((len(scores), len(units)), np.int16)
        totals, path = np.full(len(units), -np.inf), np.empty(len(scores), np.int64)
        _viterbi(np.require(scores, np.float32, ["C", "W"]), units, starts, totals, before, path)
        entered = np.isin(path, starts) & (np.diff(path, prepend=-1) != 0)
        own = scores[np.arange(len(path)), units[path]]
        return np.searchsorted(starts, path, "right") - 1, own + PHONE_SCORE * entered


@in_place_kernel
def _viterbi(
    scores: np.ndarray,
    units: np.ndarray,
    starts: np.ndarray,
    totals: np.ndarray,
    before: np.ndarray,
    path: np.ndarray,
) -> None:
    """A state follows itself, the one before it or, if it opens a phone, the best that ends one."""
    leader, best = 0, 0.0
    for frame in range(len(scores)):
        entering, entered_from, best = best + PHONE_SCORE, leader, -np.inf
        for phone in range(len(starts) - 1):
            arriving, source = entering, entered_from
            for state in range(starts[phone], starts[phone + 1]):
                staying = totals[state]
                before[frame, state] = state if staying >= arriving else source
                totals[state] = max(staying, arriving) + scores[frame, units[state]]
                arriving, source = staying, state
            if totals[source] > best:
                leader, best = source, totals[source]
    for frame in range(len(scores) - 1, -1, -1):
        path[frame], leader = leader, before[frame, leader]
