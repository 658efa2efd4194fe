"""Trains the gaussian front end from nothing, by labelling and estimating in turn.

A flat start cannot tell a variant from its parent. So it begins with plain phones, then clones each
variant and forces it in its textbook contexts, and only then lets the data choose.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from angie.acoustics.gaussian import SPLICED, GaussianFrontEnd, Mixtures, splice
from angie.errors import UsageError
from angie.training.acoustics.boundaries import widen_pauses
from angie.training.acoustics.corpus import Corpus, Labels, Utterance
from angie.training.acoustics.labelling import STATES, Labeller, label
from angie.training.acoustics.mixtures import (
    FEWEST_FRAMES,
    MOST_FRAMES,
    delta_projection,
    fit_mixtures,
    lda_projection,
)
from angie.training.progress import steps


class Pass(NamedTuple):
    """Labels so many shards through a table of the labeller, and fits new mixtures to them."""

    table: Literal["plain", "textbook", "free"]
    shards: int
    components: int
    lda: bool = False


PASSES = (
    *(Pass("plain", 2, components) for components in (1, 1, 1, 1, 1, 2, 2)),
    *(Pass("textbook", 3, components) for components in (2, 2, 4)),
    Pass("free", 4, 4),
    Pass("free", 4, 8, lda=True),
    Pass("free", 12, 16, lda=True),
)


def train_gaussian(corpus: Corpus, labeller: Labeller) -> Path:
    """Returns the finished model's file. Passes that an earlier run finished are not repeated."""
    paths = [corpus.work / f"gaussian-{number}.safetensors" for number in range(len(PASSES))]
    for number in steps(range(len(PASSES)), "Gaussian mixtures"):
        if paths[number].exists():
            continue
        table, shards, components, lda = PASSES[number]
        previous = GaussianFrontEnd(paths[number - 1]).mixtures if number else None
        labelled = (
            (values, _label(utterance, values, previous, labeller, table))
            for shard in range(min(shards, len(corpus)))
            for utterance, values in _with_cepstra(corpus, shard)
        )
        frames = _frames_by_unit(labelled, labeller.unit_count)
        projection = lda_projection(frames) if lda else delta_projection()
        parents = [phone * STATES + state for phone in labeller.parents for state in range(STATES)]
        # A pause has one state, which is the parent of every state that would descend from it.
        parents = [
            labeller.pause if 0 < unit - labeller.pause < STATES else unit for unit in parents
        ]
        fit_mixtures(frames, projection, components, parents).save(
            paths[number], labeller.phones, labeller.pause
        )
    return paths[-1]


def label_shard(corpus: Corpus, shard: int, mixtures: Mixtures, labeller: Labeller) -> Labels:
    labelled = (
        (utterance.id, _label(utterance, values, mixtures, labeller, "free"))
        for utterance, values in _with_cepstra(corpus, shard)
    )
    return {key: units for key, units in labelled if units is not None}


def _with_cepstra(corpus: Corpus, shard: int) -> Iterator[tuple[Utterance, np.ndarray]]:
    values = corpus.cepstra(shard)
    return ((utterance, values[utterance.id]) for utterance in corpus.utterances(shard))


def _label(
    utterance: Utterance,
    values: np.ndarray,
    mixtures: Mixtures | None,
    labeller: Labeller,
    table: str,
) -> np.ndarray | None:
    if mixtures:
        units = label(utterance, mixtures.scores(values), getattr(labeller, table))
        if units is None or table != "free":
            return units
        return widen_pauses(units, values, labeller.pause)
    # With no model yet, quiet frames are pause and the states share the others evenly.
    loudness = values[:, 0].astype(np.float32)
    quiet, loud = np.percentile(loudness, [3, 95])
    speech = np.flatnonzero(loudness >= quiet + 0.2 * (loud - quiet))
    units = np.array(labeller.plain_units(utterance.symbols))
    labels = np.full(len(values), labeller.pause)
    labels[speech] = units[np.arange(len(speech)) * len(units) // len(speech)]
    return labels


def _frames_by_unit(
    labelled: Iterator[tuple[np.ndarray, np.ndarray | None]], unit_count: int
) -> list[np.ndarray]:
    """Each unit's spliced frames, thinned evenly where there are more than it needs."""
    spliced, units = [np.zeros((0, SPLICED), np.float16)], [np.zeros(0, np.int16)]
    for values, labels in labelled:
        if labels is not None:
            spliced.append(splice(values).astype(np.float16))
            units.append(labels % unit_count)
    frames, labels = np.concatenate(spliced), np.concatenate(units)
    counts = np.bincount(labels, minlength=unit_count)
    if (counts >= FEWEST_FRAMES).sum() < 2:
        raise UsageError("there is too little usable transcribed speech to train on")
    groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(counts)[:-1])
    return [frames[rows[:: len(rows) // MOST_FRAMES + 1]].astype(np.float32) for rows in groups]
