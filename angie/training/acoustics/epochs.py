"""Trains the head on stored features, a few shards at a time, with a checkpoint after each few."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from angie.acoustics.encoder import FEATURES, STRIDE
from angie.acoustics.storage import write_acoustics
from angie.model import read_arrays, write_arrays
from angie.training.acoustics.batches import pack, piece_units
from angie.training.acoustics.corpus import Labels
from angie.training.acoustics.features import Scale, read_shard
from angie.training.acoustics.head import Learner
from angie.training.acoustics.labelling import STATES, Labeller
from angie.training.acoustics.sequence_loss import transition_weights
from angie.training.progress import steps

SHARDS_TOGETHER = 4
LARGEST_BATCH, SMALLEST_BATCH = 6144, 512  # frames
FEWEST_STEPS = 300  # a small corpus gets small batches, to have about this many
PEAK_RATE = 3e-3
WARM_UP = 0.03  # the share of a run over which the rate rises; it then falls to nothing
FINE_SCALE = 0.4  # as for Gaussians, frames 10 ms apart repeat each other's evidence
PRIOR_POWER = 0.6
RAREST_SHARE = 0.005  # against a typical frame's unit; a rarer unit is favoured no further


def train_head(
    checkpoint: Path, visits: Sequence[Path], labels: Labels, labeller: Labeller, start: Path | None
) -> dict[str, np.ndarray]:
    """Learns from the shards in `visits`, in order, starting from the checkpoint `start`.

    A run that was stopped goes on from its own `checkpoint`, to the same result.
    """
    strings = (units[::STRIDE] // STATES for units in labels.values())
    transitions = transition_weights(strings, len(labeller.phones))
    groups = [visits[n : n + SHARDS_TOGETHER] for n in range(0, len(visits), SHARDS_TOGETHER)]
    frames = sum(path.stat().st_size for path in visits) // FEATURES  # a byte each
    size = int(np.clip(frames // FEWEST_STEPS, SMALLEST_BATCH, LARGEST_BATCH))
    learner, done = Learner(transitions, size), 0
    if checkpoint.exists():
        arrays, header = read_arrays(checkpoint)
        learner.restore(arrays)
        done = header["groups"]
    elif start:
        learner.restore(read_arrays(start)[0])
    for number in steps(range(done, len(groups)), "Neural head"):
        rng = np.random.default_rng(number)
        pieces = [piece for path in groups[number] for piece in read_shard(path)]
        labelled = [
            (pieces[index].codes, units)
            for index in rng.permutation(len(pieces))
            if (units := piece_units(pieces[index], labels, labeller.pause)) is not None
        ]
        count, losses = sum(len(codes) for codes, _ in labelled) / size + 2, []
        for step, batch in enumerate(pack(labelled, size, rng), 1):
            progress = (number + min(step / count, 1)) / len(groups)
            rate = PEAK_RATE * min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP))
            losses.append(learner.learn(batch, rate, rng))
        logging.getLogger("angie").debug("group %d, losses %s", number, np.mean(losses, axis=0))
        write_arrays(checkpoint, learner.checkpoint(), {"groups": number + 1})
    return learner.weights()


def save_head(
    path: Path, weights: dict[str, np.ndarray], scale: Scale, labels: Labels, labeller: Labeller
) -> None:
    """The fine output is stored with part of each unit's share divided out, so rare ones survive.

    The pause keeps its share: without it, words spread into the quiet around them.
    """
    units = np.concatenate(list(labels.values())) % labeller.unit_count
    counts = np.bincount(units, minlength=labeller.unit_count)
    counts[labeller.pause] = 0
    shares = np.maximum(counts * counts.sum() / np.square(counts, dtype=float).sum(), RAREST_SHARE)
    shares[labeller.pause] = 1
    log_priors = np.tile(PRIOR_POWER * np.log(shares), STRIDE)
    fine = {
        "fine.weight": FINE_SCALE * weights["fine.weight"],
        "fine.bias": FINE_SCALE * (weights["fine.bias"] - log_priors),
    }
    arrays = {name: values.astype(np.float16) for name, values in (weights | fine).items()}
    write_acoustics(path, arrays | vars(scale), labeller.phones, STATES)
