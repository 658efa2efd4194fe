"""Trains the neural front end in three rounds: on the Gaussians' labels, then twice on its own."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from angie.acoustics.encoder import Encoder
from angie.acoustics.gaussian import GaussianFrontEnd
from angie.acoustics.neural import NeuralFrontEnd
from angie.jobs.batches.threads import map_in_order
from angie.model import read_arrays, write_arrays
from angie.training.acoustics.boundaries import snap_to_changes, widen_pauses
from angie.training.acoustics.corpus import Corpus, Labels
from angie.training.acoustics.epochs import save_head, train_head
from angie.training.acoustics.features import Scale, read_shard, write_shard
from angie.training.acoustics.flat_start import label_shard
from angie.training.acoustics.labelling import Labeller, label
from angie.training.progress import steps

CLEAN = 0  # the copy of the corpus that is not degraded
SCALE_CLIPS = 60
RELABEL_FROM_FRAMES = 180_000  # half an hour; from less, the first head learns too little to teach
# The head is surer of a variant than it should be, and labels that vary at random teach nothing.
RULE_WEIGHT = 2.5


class Rounds:
    """Every step leaves a file in the corpus's work folder, and is skipped once that exists."""

    def __init__(self, corpus: Corpus, labeller: Labeller, copies: int, jobs: int | None) -> None:
        self._corpus, self._labeller, self._copies, self._jobs = corpus, labeller, copies, jobs
        self._encoder = Encoder()

    def train(self, gaussian: Path, epochs: int) -> Path:
        """Returns the finished model's file."""
        self.encode()
        mixtures = GaussianFrontEnd(gaussian).mixtures
        by_gaussians = partial(
            label_shard, self._corpus, mixtures=mixtures, labeller=self._labeller
        )
        labels = self.labels(0, by_gaussians)
        relabelling = sum(map(len, labels.values())) >= RELABEL_FROM_FRAMES
        for number, (first, stop) in enumerate(pairwise([0, 1, epochs // 3 + 1, epochs])):
            if number and relabelling:
                previous = NeuralFrontEnd(self._path(f"neural-{number - 1}"))
                labels = self.labels(number, partial(self.relabel, previous))
            trained = self.learn(number, labels, range(first, stop))
        for shard in range(len(self._corpus)):
            for utterance in self._corpus.utterances(shard):
                if utterance.id not in labels:
                    self._corpus.fail(utterance.id, "its transcript does not fit the audio")
        return trained

    def encode(self) -> None:
        scale = self._scale

        def encode_copies(shard: int) -> None:
            missing = [c for c in range(self._copies) if not self._features(c, shard).exists()]
            clips = self._corpus.clips(shard) if missing else {}
            for copy in missing:
                rng = None if copy == CLEAN else np.random.default_rng([copy, shard])
                write_shard(self._features(copy, shard), clips, self._encoder, scale, rng)

        shards = range(len(self._corpus))
        done = map_in_order(encode_copies, shards, self._jobs)
        for _ in zip(steps(shards, "Encoding"), done, strict=True):
            pass

    def labels(self, number: int, label_one: Callable[[int], Labels]) -> Labels:
        labels: Labels = {}
        for shard in steps(range(len(self._corpus)), "Aligning"):
            if not (path := self._path(f"labels-{number}-{shard}")).exists():
                write_arrays(path, label_one(shard))
            labels |= read_arrays(path)[0]
        return labels

    def learn(self, number: int, labels: Labels, epochs: range) -> Path:
        """An epoch shows each shard once, in the next of its copies."""
        visits = [
            self._features((shard + epoch) % self._copies, shard)
            for epoch in epochs
            for shard in np.random.default_rng(epoch).permutation(len(self._corpus))
        ]
        start = self._path(f"head-{number - 1}") if number else None
        weights = train_head(self._path(f"head-{number}"), visits, labels, self._labeller, start)
        save_head(
            path := self._path(f"neural-{number}"), weights, self._scale, labels, self._labeller
        )
        return path

    def relabel(self, front_end: NeuralFrontEnd, shard: int) -> Labels:
        scores: dict[str | None, list[np.ndarray]] = {}
        for piece in read_shard(self._features(CLEAN, shard)):
            own = scores.setdefault(piece.utterance, [])
            if own:  # A piece's last frame may reach into the next piece.
                own[:] = [np.concatenate(own)[: round(piece.start * 100)]]
            own.append(front_end.head_scores(self._scale.features(piece.codes), fine=True))
        cepstra, labels = self._corpus.cepstra(shard), {}
        for utterance in self._corpus.utterances(shard):
            values = cepstra[utterance.id]
            frames = np.concatenate(scores[utterance.id])[: len(values)]
            if (units := label(utterance, frames, self._labeller.free, RULE_WEIGHT)) is not None:
                widened = widen_pauses(units, values, self._labeller.pause)
                labels[utterance.id] = snap_to_changes(widened, values)
        return labels

    @cached_property
    def _scale(self) -> Scale:
        if not (path := self._path("scale")).exists():
            clips = list(self._corpus.clips(0).values())[:SCALE_CLIPS]
            write_arrays(path, vars(Scale.measure(self._encoder, clips)))
        return Scale(**read_arrays(path)[0])

    def _features(self, copy: int, shard: int) -> Path:
        return self._path(f"features-{copy}-{shard}")

    def _path(self, name: str) -> Path:
        return self._corpus.work / f"{name}.safetensors"
