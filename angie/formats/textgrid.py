"""Praat's TextGrid, in its long text form."""

from collections.abc import Iterable, Mapping

from praatio.utilities.textgrid_io import getTextgridAsStr

SUFFIX = ".TextGrid"

Interval = tuple[float, float, str]
"""Start and end in seconds, and a label."""


def textgrid(tiers: Mapping[str, Iterable[Interval]], start: float, end: float) -> str:
    """Interval tiers from `start` to `end`, with their gaps filled by unlabelled intervals.

    Praat has no interval of zero length, so those are left out. One that overlaps an earlier one,
    as when two people speak at once, goes to a further tier: `words 2`.
    """
    grid = {
        "xmin": start,
        "xmax": end,
        "tiers": [
            {
                "class": "IntervalTier",
                "name": f"{name} {number}" if number > 1 else name,
                "xmin": start,
                "xmax": end,
                "entries": entries,
            }
            for name, intervals in tiers.items()
            for number, entries in enumerate(_without_overlap(intervals), 1)
        ],
    }
    return getTextgridAsStr(grid, "long_textgrid", True, start, end, minimumIntervalLength=0.0)


def _without_overlap(intervals: Iterable[Interval]) -> list[list[Interval]]:
    tiers: list[list[Interval]] = [[]]
    for start, end, label in sorted(intervals):
        if start < end:
            free = next((tier for tier in tiers if not tier or tier[-1][1] <= start), None)
            if free is None:
                tiers.append(free := [])
            free.append((start, end, label))
    return tiers
