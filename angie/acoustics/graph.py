"""The phone graph: boundaries in time, and every phone's score between neighbouring boundaries.

Any phone can be scored over any span by summing segments, so nothing is pruned for good, and the
graph depends on no vocabulary.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from angie.errors import ModelError

TICKS_PER_SECOND = 100
# A stored byte is CODES_PER_ROOT_NAT * sqrt(-score): finest near the best score, where it matters.
CODES_PER_ROOT_NAT = 12.0
EDGE_CODES_PER_NAT = 8.0
CODE_SCORES = -((np.arange(256, dtype=np.float32) / CODES_PER_ROOT_NAT) ** 2)


@dataclass(frozen=True, eq=False)
class PhoneGraph:
    """`scores[s, p * states + k]` scores state k of `phones[p]` from `times[s]` to `times[s + 1]`.

    Times are float64 seconds from the start of the recording. Scores are float32 natural logs,
    summed over the segment's frames, each relative to that frame's best state, so at most 0. They
    are scaled to meet language scores at a weight near 1. `edges[s]`, on the same scale, is the
    evidence that one word follows another at `times[s]`, with no pause between; by default, none.
    """

    times: np.ndarray
    scores: np.ndarray
    phones: tuple[str, ...]
    states: int
    edges: np.ndarray = field(default_factory=lambda: np.zeros(0))

    def __post_init__(self) -> None:
        if not len(self.edges):
            object.__setattr__(self, "edges", np.zeros(len(self), np.float32))

    def __len__(self) -> int:
        return len(self.scores)

    @property
    def duration(self) -> float:
        return float(self.times[-1] - self.times[0])

    def section(self, first: int, last: int) -> "PhoneGraph":
        """Segments `first` up to `last`, at their own times."""
        scores, edges = self.scores[first:last], self.edges[first:last]
        return replace(self, times=self.times[first : last + 1], scores=scores, edges=edges)

    @staticmethod
    def join(parts: Sequence["PhoneGraph"]) -> "PhoneGraph":
        """One graph from successive parts of a recording."""
        times = np.concatenate([parts[0].times[:1], *(part.times[1:] for part in parts)])
        scores = np.concatenate([part.scores for part in parts])
        edges = np.concatenate([part.edges for part in parts])
        return replace(parts[0], times=times, scores=scores, edges=edges)

    def pack(self) -> dict[str, np.ndarray]:
        """Arrays for storage: a byte for each score, and one for each segment's length."""
        codes = np.rint(np.sqrt(np.maximum(-self.scores, 0)) * CODES_PER_ROOT_NAT)
        ticks = np.diff(np.rint((self.times - self.times[0]) * TICKS_PER_SECOND))
        return {
            "codes": np.minimum(codes, 255).astype(np.uint8),
            "edges": np.rint(self.edges * EDGE_CODES_PER_NAT).clip(-127, 127).astype(np.int8),
            "ticks": ticks.astype(np.uint8),
            "span": self.times[[0, -1]],
        }

    @staticmethod
    def unpack(
        arrays: Mapping[str, np.ndarray], phones: Sequence[str], states: int
    ) -> "PhoneGraph":
        keys = "codes", "edges", "ticks", "span"
        codes, edges, ticks, span = (arrays.get(key, np.zeros(())) for key in keys)
        if not (
            codes.dtype == ticks.dtype == np.uint8
            and edges.dtype == np.int8
            and ticks.ndim == 1
            and edges.shape == ticks.shape
            and codes.shape == (len(ticks), len(phones) * states)
            and span.shape == (2,)
            and np.isfinite(span).all()
        ):
            raise ModelError("the stored phone graph is damaged")
        times = span[0] + np.append(0, np.cumsum(ticks, dtype=np.int64)) / TICKS_PER_SECOND
        times[-1] = span[1]
        edge_scores = edges.astype(np.float32) / EDGE_CODES_PER_NAT
        return PhoneGraph(times, CODE_SCORES[codes], tuple(phones), states, edge_scores)
