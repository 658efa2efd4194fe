"""The hierarchical duration model, after Chung and Seneff.

From the phones up, each node gets an expected duration: the sum of its children's, each adjusted
for its place in the rule that the node took. A node's *stretch* is its duration over that, so it
is normalised for how its children were realised. The model scores how far each child's stretch
departs from its parent's, which is the child's share of the parent's time and does not depend on
tempo. The stretch of the whole word is the inverse of the speaking rate.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from angie.model import Model, ModelLike, damaged
from angie.results import Node

FILE = "durations.safetensors"
VERSION = 1
# Student's t, since a misplaced boundary makes outliers that a Gaussian would punish too hard.
FREEDOM = 6.0
_LOG_PEAK = (
    math.lgamma((FREEDOM + 1) / 2) - math.lgamma(FREEDOM / 2) - math.log(FREEDOM * math.pi) / 2
)

ANY_PHONE, ANY_WORD = "any phone", "any word"


class Spread(NamedTuple):
    """The centre and scale of a natural log: of seconds for a phone, else of a ratio."""

    centre: float
    scale: float


class Timing(NamedTuple):
    seconds: float
    expected: float  # seconds, at the training data's mean tempo
    log_density: float  # of the shares within the node
    flat_log_density: float  # of its phones' durations, were all phones alike


def phone_key(phone: str) -> str:
    return f"phone {phone}"


def layer_key(parent: Node) -> str:
    return f"in any {parent.layer}"


def share_keys(parent: Node, children: Sequence[Node]) -> list[str]:
    rule = f"{parent.layer} {parent.label} -> {' '.join(child.label for child in children)}"
    return [f"{rule} @{place}" for place in range(len(children))]


def spoken_children(node: Node) -> list[Node]:
    """The children that take time: a deleted phoneme has no share."""
    return [child for child in node.children if _seconds(child) > 0]


@dataclass
class DurationModel:
    """Scores the timed parse of a word. Nodes are keyed by their layer, label and rule."""

    spreads: dict[str, Spread] = field(default_factory=dict)

    def score(self, word: Node) -> float:
        """The natural log of how much likelier these durations are for this parse than for any
        phones at all. It is above 0 for most words that were really said."""
        if _seconds(word) <= 0:
            return 0.0
        timing = self.timing(word)
        tempo = _log_density(math.log(timing.seconds / timing.expected), self.spreads[ANY_WORD])
        return timing.log_density + tempo - timing.flat_log_density

    def speaking_rate(self, words: Iterable[Node]) -> float:
        """1 is the training data's mean tempo, and 2 twice as fast. Pauses do not count."""
        timings = [self.timing(word) for word in words if _seconds(word) > 0]
        seconds = sum(timing.seconds for timing in timings)
        return sum(timing.expected for timing in timings) / seconds if seconds else 1.0

    def usual_seconds(self, phones: Iterable[str]) -> np.ndarray:
        """0 for a phone that was never timed."""
        spreads = (self.spreads.get(phone_key(phone)) for phone in phones)
        return np.array([math.exp(spread.centre) if spread else 0.0 for spread in spreads])

    def timing(self, node: Node) -> Timing:
        """`node` must take some time."""
        seconds, children = _seconds(node), spoken_children(node)
        if not children:
            flat = self.spreads[ANY_PHONE]
            expected = math.exp(self.spreads.get(phone_key(node.label), flat).centre)
            return Timing(seconds, expected, 0.0, _log_density(math.log(seconds), flat))
        unseen = self.spreads.get(layer_key(node), Spread(0.0, 1.0))
        spreads = [self.spreads.get(key, unseen) for key in share_keys(node, children)]
        timings = [self.timing(child) for child in children]
        expectations = [
            timing.expected * math.exp(spread.centre)
            for timing, spread in zip(timings, spreads, strict=True)
        ]
        expected, count = sum(expectations), len(children)
        log_density = sum(timing.log_density for timing in timings)
        if count > 1:
            # The shares have one degree of freedom less than their number.
            log_density -= math.log(count) / 2
            for timing, own, (_, scale) in zip(timings, expectations, spreads, strict=True):
                departure = math.log(timing.seconds / own * expected / seconds)
                log_density += _log_density(departure, Spread(0.0, scale))
                log_density -= (_LOG_PEAK - math.log(scale)) / count
        return Timing(seconds, expected, log_density, sum(t.flat_log_density for t in timings))

    def save(self, model: Model) -> None:
        spreads = np.array(list(self.spreads.values()), np.float32)
        header = {"version": VERSION, "keys": list(self.spreads)}
        model.write_arrays(FILE, {"spreads": spreads}, header)

    @classmethod
    def load(cls, model: ModelLike = None) -> "DurationModel | None":
        """None if the model has no trained durations."""
        model = Model.open(model)
        if not model.has(FILE):
            return None
        arrays, header = model.read_arrays(FILE)
        keys, spreads = header.get("keys", []), arrays.get("spreads", np.zeros(0))
        if not (
            header.get("version") == VERSION
            and spreads.shape == (len(keys), 2)
            and {ANY_PHONE, ANY_WORD} <= set(keys)
            and (np.abs(spreads) < 20).all()
            and (spreads[:, 1] > 0).all()
        ):
            raise damaged(model.folder / FILE, f"these are not durations of version {VERSION}")
        return cls(dict(zip(keys, map(Spread._make, spreads.tolist()), strict=True)))


def _seconds(node: Node) -> float:
    return 0.0 if node.start is None or node.end is None else node.end - node.start


def _log_density(value: float, spread: Spread) -> float:
    distance = (value - spread.centre) / spread.scale
    falloff = (FREEDOM + 1) / 2 * math.log1p(distance * distance / FREEDOM)
    return _LOG_PEAK - math.log(spread.scale) - falloff
