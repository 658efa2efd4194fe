"""Tunes a few numbers against a loss that has no gradient, such as an error count."""

import logging
from collections.abc import Callable, Mapping

Point = dict[str, float]


def tune(
    loss: Callable[[Point], float],
    start: Mapping[str, float],
    steps: Mapping[str, float],
    *,
    rounds: int = 2,
    least_gain: float = 0.0,
) -> tuple[Point, float]:
    """Coordinate descent over the names in `steps`. Returns the best point and its loss.

    Each round walks each number while that gains more than `least_gain`, then halves the steps.
    No point is measured twice.
    """
    measured: dict[tuple[float, ...], float] = {}

    def measure(point: Point) -> float:
        key = tuple(point[name] for name in steps)
        if key not in measured:
            measured[key] = loss(point)
            shown = ", ".join(f"{name} {point[name]:g}" for name in steps)
            logging.getLogger("angie").info("%s: %.5g", shown, measured[key])
        return measured[key]

    best = dict(start)
    for halvings in range(rounds):
        for name, step in steps.items():
            before = best
            for stride in (step / 2**halvings, -step / 2**halvings):
                while True:
                    tried = best | {name: round(best[name] + stride, 9)}
                    if not measure(best) - least_gain > measure(tried):
                        break
                    best = tried
                if best is not before:
                    break
    return best, measure(best)
