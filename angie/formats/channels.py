"""Tells the channels of a telephone call, each with its own speaker, from those of one scene.

Channels of one scene grow louder and softer together, however far apart their microphones are.
"""

from collections.abc import Iterator

import numpy as np

from angie.formats.audio import Audio, channel_blocks

FRAMES_PER_SECOND = 20
ACTIVE_DECIBELS = 6  # above the channel's own floor
LEAST_ACTIVE_FRAMES = 4  # a channel with fewer holds only silence, hiss or hum
SPAN = 2  # frames over which a change of level is taken, which rides out a room's echo
LARGE_CHANGE = 3  # decibels; larger ones count little more, or one shared onset would decide
LEAST_LIKENESS = 0.43  # the correlation of two channels' changes of level, in one scene


def channels_to_hear(
    audio: Audio, channel: int | None = None, *, start: float = 0.0, end: float | None = None
) -> list[int | None]:
    """The channels to hear one at a time, counted from 1. None stands for the mix of all."""
    if channel is not None:
        return [channel]
    parts = list(_levels(audio, start, end))
    if not parts or len(levels := np.concatenate(parts)) <= LEAST_ACTIVE_FRAMES:
        return [None]
    active = (levels > np.percentile(levels, 10, axis=0) + ACTIVE_DECIBELS)[SPAN:]
    changes = np.tanh((levels[SPAN:] - levels[:-SPAN]) / LARGE_CHANGE)
    live = [at for at in np.argsort(-levels.max(0)) if active[:, at].sum() >= LEAST_ACTIVE_FRAMES]

    def is_alike(one: int, other: int) -> bool:
        pair = changes[:, [one, other]]
        return any(_correlation(*pair[active[:, at]].T) > LEAST_LIKENESS for at in (one, other))

    own: list[int] = []
    for at in live:
        if not any(is_alike(at, louder) for louder in own):
            own.append(int(at))
    is_one_scene = not own or len(own) == 1 < len(live)
    return [None] if is_one_scene else [at + 1 for at in sorted(own)]


def _levels(audio: Audio, start: float, end: float | None) -> Iterator[np.ndarray]:
    """Decibels [frame, channel], with the low frequencies of hum and rumble turned down."""
    second = float(int(start))
    for block, rate in channel_blocks(audio, int(start)):
        if end is not None and second >= end:
            return
        size = max(rate // FRAMES_PER_SECOND, 1)
        wanted = block[: None if end is None else round((end - second) * rate)]
        steps = np.diff(wanted, axis=0, prepend=wanted[:1])[: len(wanted) // size * size]
        frames = steps.reshape(-1, size, block.shape[1])
        yield 10 * np.log10(np.einsum("ftc,ftc->fc", frames, frames) / size + 1e-12)
        second += len(block) / rate


def _correlation(one: np.ndarray, other: np.ndarray) -> float:
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-6))
