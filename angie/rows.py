"""Many short strings of integers in flat arrays, so that numpy can work on all at once."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

BASE = 0x9E3779B97F4A7C15
_INVERSE = pow(BASE, -1, 2**64)


class Rows(NamedTuple):
    """Rows of integers of unequal length: row `i` is `values[starts[i] : starts[i + 1]]`."""

    values: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> "Rows":
        values = np.fromiter(chain.from_iterable(rows), np.int32)
        return cls.with_lengths(values, np.fromiter(map(len, rows), np.int64, len(rows)))

    @classmethod
    def with_lengths(cls, values: np.ndarray, lengths: np.ndarray) -> "Rows":
        return cls(values, np.append(0, np.cumsum(lengths, dtype=np.int64)))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @property
    def owners(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(len(self.starts) - 1), self.lengths)

    def take(self, chosen: np.ndarray) -> "Rows":
        firsts, stops = self.starts[chosen], self.starts[chosen + 1]
        return Rows.with_lengths(self.values[spans(firsts, stops)[1]], stops - firsts)

    def backwards(self) -> "Rows":
        """Each row reversed."""
        mirrors = np.repeat(self.starts[:-1] + self.starts[1:] - 1, self.lengths)
        return Rows(self.values[mirrors - np.arange(len(mirrors))], self.starts)

    def tolist(self) -> list[list[int]]:
        values, starts = self.values.tolist(), self.starts.tolist()
        return [values[first:stop] for first, stop in pairwise(starts)]


def spans(firsts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every integer from each first up to its stop: the span that it is in, and itself."""
    lengths = stops - firsts
    owners = np.repeat(np.arange(len(lengths)), lengths)
    return owners, np.arange(len(owners)) + (stops - np.cumsum(lengths))[owners]


def places_in(ordered: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each is in an ascending array, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    places = np.searchsorted(ordered, wanted).clip(max=len(ordered) - 1)
    return np.where(ordered[places] == wanted, places, -1)


class RunHashes:
    """A polynomial hash of any run of values, by one subtraction. Equal runs hash alike."""

    def __init__(self, values: np.ndarray) -> None:
        self._sums = np.zeros(len(values) + 1, np.uint64)
        np.cumsum((values.astype(np.uint64) + 1) * powers(BASE, len(values)), out=self._sums[1:])
        self._shifts = powers(_INVERSE, len(values) + 1)

    def polynomial(self, firsts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """The sum of (value + 1) x BASE ** its place in the run."""
        return (self._sums[stops] - self._sums[firsts]) * self._shifts[firsts]

    def of(self, firsts: np.ndarray, stops: np.ndarray) -> np.ndarray:
        """The same, mixed so that even a single value reaches the high bits."""
        return self.polynomial(firsts, stops) * np.uint64(BASE)


def powers(base: int, count: int) -> np.ndarray:
    """From the zeroth on, modulo 2 ** 64."""
    factors = np.full(count, base, np.uint64)
    factors[:1] = 1
    return np.cumprod(factors)
