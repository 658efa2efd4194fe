"""Praat's TextGrid, in its long text form."""

from collections.abc import Iterable, Mapping

from praatio.utilities.textgrid_io import getTextgridAsStr

SUFFIX = ".TextGrid"

Interval = tuple[float, float, str]
"""Start and end in seconds, and a label."""


def textgrid(tiers: Mapping[str, Iterable[Interval]], start: float, end: float) -> str:
    """Interval tiers from `start` to `end`, with their gaps filled by unlabelled intervals.

    Praat has no interval of zero length, so those are left out.
    """
    grid = {
        "xmin": start,
        "xmax": end,
        "tiers": [
            {
                "class": "IntervalTier",
                "name": name,
                "xmin": start,
                "xmax": end,
                "entries": [each for each in intervals if each[0] < each[1]],
            }
            for name, intervals in tiers.items()
        ],
    }
    return getTextgridAsStr(grid, "long_textgrid", True, start, end, minimumIntervalLength=0.0)
