"""How badly a path fits the sound where it fits worst, by which a forced sentence is known."""

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.automaton import NONE

SQUEEZED = 0.025  # seconds; a search makes a phone this short to fit in a word that was not said
SQUEEZE_COST = 1.1


def misfit(graph: PhoneGraph, moves: np.ndarray, pause: int, allowance: float) -> float:
    """The highest total cost of any run of the path's phones.

    A phone costs what it trails the best phones by, over the root of its length, less
    `allowance`; and more if it was squeezed in.
    """
    spoken = moves[moves["terminal"] != NONE]
    lengths = np.diff(spoken["step"], prepend=0, append=len(graph))
    terminals = np.repeat(np.append(pause, spoken["terminal"]), lengths)
    trailing = graph.scores.max(axis=1) - graph.scores[np.arange(len(graph)), terminals]
    phone_at = terminals // graph.states
    phones = np.cumsum(np.diff(phone_at, prepend=phone_at[:1]) != 0)
    seconds = np.bincount(phones, np.diff(graph.times)).clip(SQUEEZED / 2)
    costs = np.bincount(phones, trailing) * np.sqrt(SQUEEZED / seconds)
    costs += SQUEEZE_COST * (seconds < SQUEEZED) - allowance
    totals = np.append(0, np.cumsum(costs))
    return float((totals - np.minimum.accumulate(totals)).max())
