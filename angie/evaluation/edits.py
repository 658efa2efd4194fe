"""Edit distance between token sequences, with the alignment, as NIST's sclite counts it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from angie.errors import InputError

MAX_CELLS = 1_000_000_000  # one byte each; two sequences of about 30,000 tokens

_DIAGONAL, _INSERT, _DELETE = range(3)

Pair = tuple[str | None, str | None]
"""A reference token and the hypothesis token set against it; None is a gap."""


class Costs(NamedTuple):
    substitution: int
    gap: int


UNIT_COSTS = Costs(substitution=1, gap=1)
SCLITE_COSTS = Costs(substitution=4, gap=3)


@dataclass(frozen=True)
class EditCounts:
    """Totals of one alignment or, added together, of many."""

    correct: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0

    def __add__(self, other: "EditCounts") -> "EditCounts":
        return EditCounts(
            self.correct + other.correct,
            self.substitutions + other.substitutions,
            self.deletions + other.deletions,
            self.insertions + other.insertions,
        )

    @property
    def reference_length(self) -> int:
        return self.correct + self.substitutions + self.deletions

    @property
    def errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def by_kind(self) -> str:
        return (
            f"{self.substitutions} substituted, {self.deletions} deleted, "
            f"{self.insertions} inserted"
        )

    @property
    def error_rate(self) -> float:
        """Errors per reference token; an empty reference counts as one token."""
        return self.errors / max(self.reference_length, 1)


def align_tokens(
    reference: Sequence[str], hypothesis: Sequence[str], costs: Costs = SCLITE_COSTS
) -> list[Pair]:
    """A cheapest alignment. Ties go to the diagonal, then to an insertion, as in sclite."""
    if len(reference) * len(hypothesis) > MAX_CELLS:
        raise InputError(
            f"cannot compare {len(reference):,} tokens with {len(hypothesis):,} in one piece: "
            f"their product may be {MAX_CELLS:,} at most; score shorter utterances"
        )
    moves = _cheapest_moves(reference, hypothesis, costs)
    pairs: list[Pair] = []
    row, column = len(reference), len(hypothesis)
    while row or column:
        move = moves[row, column]
        row -= int(move != _INSERT)
        column -= int(move != _DELETE)
        pairs.append(
            (
                None if move == _INSERT else reference[row],
                None if move == _DELETE else hypothesis[column],
            )
        )
    return pairs[::-1]


def count_edits(pairs: Iterable[Pair]) -> EditCounts:
    correct = substitutions = deletions = insertions = 0
    for (wanted, found), count in Counter(pairs).items():
        if wanted is None:
            insertions += count
        elif found is None:
            deletions += count
        elif wanted == found:
            correct += count
        else:
            substitutions += count
    return EditCounts(correct, substitutions, deletions, insertions)


def commonest_errors(pairs: Iterable[Pair], most: int) -> list[tuple[Pair, int]]:
    return Counter(pair for pair in pairs if pair[0] != pair[1]).most_common(most)


def _cheapest_moves(
    reference: Sequence[str], hypothesis: Sequence[str], costs: Costs
) -> np.ndarray:
    """The last move into each cell [reference prefix, hypothesis prefix], a row at a time."""
    ids = {token: index for index, token in enumerate(hypothesis)}
    found = np.array([ids[token] for token in hypothesis], dtype=np.int64)
    ramp = np.arange(len(found) + 1) * costs.gap
    moves = np.full((len(reference) + 1, len(found) + 1), _DELETE, dtype=np.int8)
    moves[0] = _INSERT
    cost = ramp
    for row, token in enumerate(reference, start=1):
        diagonal = cost[:-1] + (found != ids.get(token, -1)) * costs.substitution
        cost = cost + costs.gap
        np.minimum(cost[1:], diagonal, out=cost[1:])
        # Runs of insertions: cost[j] = min over k <= j of cost[k] + (j - k) * gap.
        cost = np.minimum.accumulate(cost - ramp) + ramp
        moves[row, 1:][cost[1:] == cost[:-1] + costs.gap] = _INSERT
        moves[row, 1:][cost[1:] == diagonal] = _DIAGONAL
    return moves
