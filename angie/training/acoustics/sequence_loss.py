"""Lattice-free maximum mutual information: the right string of phones and word edges against all.

The right string may move each boundary by TOLERANCE frames. Its rivals are all such strings, under
a bigram. As in the search, a phone lasts any number of frames at no cost, and a word edge is scored
at the frame that follows it.

A frame's *kind* is its phone or, where that phone follows a word edge, `phones` more than that.
"""

from collections.abc import Iterable

import numpy as np

from angie.kernels import kernel

TOLERANCE = 2
SCORE_RANGE = 40.0  # below a frame's best; keeps every path's probability within float64


def transition_weights(strings: Iterable[np.ndarray], phones: int) -> np.ndarray:
    """[kind, next kind] from strings of frames' kinds: a bigram over the changes."""
    counts = np.full((2 * phones, 2 * phones), 0.1)
    for kinds in strings:
        np.add.at(counts, (kinds[:-1], kinds[1:]), 1)
    np.fill_diagonal(counts, 0)
    return counts / counts.sum(axis=1, keepdims=True)


def sequence_loss(
    scores: np.ndarray, kinds: np.ndarray, transitions: np.ndarray
) -> tuple[float, np.ndarray]:
    """-log P(right string | scores[frame, each phone and then the edge]), and its gradient."""
    phone_scores, edge_scores = scores[:, :-1], scores[:, -1].clip(-SCORE_RANGE, SCORE_RANGE)
    below_best = np.maximum(phone_scores - phone_scores.max(axis=1, keepdims=True), -SCORE_RANGE)
    odds, edge_odds = np.exp(below_best, dtype="f8"), np.exp(edge_scores, dtype="f8")
    staying, entering = np.hstack([odds, odds]), np.hstack([odds, odds * edge_odds[:, None]])
    starts = np.append(True, kinds[1:] != kinds[:-1])
    string = kinds[starts].astype(np.int64)
    rivals, expected = _all_strings(staying, entering, transitions)
    right, observed = _one_string(staying, entering, string, np.cumsum(starts) - 1)
    prior = np.log(transitions[string[:-1], string[1:]]).sum()
    stayed, entered = (expected - observed).reshape(2, len(scores), 2, -1)
    gradient = np.column_stack([(stayed + entered).sum(axis=1), entered[:, 1].sum(axis=1)])
    return rivals - right - prior, gradient


@kernel
def _all_strings(
    staying: np.ndarray, entering: np.ndarray, transitions: np.ndarray
) -> tuple[float, np.ndarray]:
    """The log of the summed odds, and the posteriors [stayed or entered, frame, kind]."""
    frames, kinds = staying.shape
    ways, scales = np.zeros((2, frames, kinds)), np.zeros(frames)
    ways[0, 0] = staying[0]
    for frame in range(frames):
        if frame:
            forward = ways[0, frame - 1] + ways[1, frame - 1]
            ways[0, frame] = staying[frame] * forward
            ways[1, frame] = entering[frame] * (forward @ transitions)
        scales[frame] = ways[0, frame].sum() + ways[1, frame].sum()
        ways[:, frame] /= scales[frame]
    backward = np.ones(kinds)
    for frame in range(frames - 2, -1, -1):
        onward = staying[frame + 1] * backward + transitions @ (entering[frame + 1] * backward)
        backward = onward / scales[frame + 1]
        ways[:, frame] *= backward
    return np.log(scales).sum(), ways


@kernel
def _one_string(
    staying: np.ndarray, entering: np.ndarray, string: np.ndarray, places: np.ndarray
) -> tuple[float, np.ndarray]:
    """The same for one string. `places[frame]` is where in it the labels have that frame."""
    frames = len(staying)
    lowest = places[np.maximum(np.arange(frames) - TOLERANCE, 0)]
    stops = places[np.minimum(np.arange(frames) + TOLERANCE, frames - 1)] + 1
    stops[0], lowest[-1] = 1, places[-1]
    # forward[t + 1, k + 1] = staying[t] * forward[t, k + 1] + entering[t] * forward[t, k]
    forward, scales = np.zeros((frames + 1, len(string) + 1)), np.zeros(frames)
    forward[0, 1] = 1
    for frame in range(frames):
        for place in range(lowest[frame], stops[frame]):
            kind = string[place]
            forward[frame + 1, place + 1] = (
                staying[frame, kind] * forward[frame, place + 1]
                + entering[frame, kind] * forward[frame, place]
            )
            scales[frame] += forward[frame + 1, place + 1]
        for place in range(lowest[frame], stops[frame]):
            forward[frame + 1, place + 1] /= scales[frame]
    ways, backward = np.zeros((2, *staying.shape)), np.zeros_like(forward)
    backward[frames, len(string)] = 1
    for frame in range(frames - 1, -1, -1):
        for place in range(lowest[frame], stops[frame]):
            kind, onward = string[place], backward[frame + 1, place + 1] / scales[frame]
            stayed, entered = staying[frame, kind] * onward, entering[frame, kind] * onward
            ways[0, frame, kind] += forward[frame, place + 1] * stayed
            ways[1, frame, kind] += forward[frame, place] * entered
            backward[frame, place + 1] += stayed
            backward[frame, place] += entered
    return np.log(scales).sum(), ways
