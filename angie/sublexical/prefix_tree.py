"""A vocabulary as a network: words share their first phonemes, and each loops back to the root.

Look-ahead: a path inside the tree carries the prior of the likeliest word that it can still
become, so pruning knows early that a rare word is rare. The word's EDGE arc gives the prior back,
since the word model is consulted there. A whole word thus scores its pronunciation alone.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from angie.automaton import EDGE, NONE, Automaton, build_automaton

ROOT = 0


class Entries(NamedTuple):
    """Pronunciations, end to end in `phonemes`. The other arrays have one value for each."""

    phonemes: np.ndarray  # network symbols, never EDGE
    lengths: np.ndarray  # at least 1
    words: np.ndarray  # the label of the entry's EDGE arc
    scores: np.ndarray  # log P(pronunciation | word)

    @classmethod
    def of(
        cls, pronunciations: Sequence[Sequence[int]], words: ArrayLike, scores: ArrayLike = 0.0
    ) -> "Entries":
        count = len(pronunciations)
        return cls(
            np.fromiter(chain.from_iterable(pronunciations), np.int32),
            np.fromiter(map(len, pronunciations), np.int32, count),
            np.asarray(words, np.int32),
            np.broadcast_to(np.asarray(scores, np.float32), count),
        )

    def joined(self, other: "Entries") -> "Entries":
        return Entries(*(np.concatenate(pair) for pair in zip(self, other, strict=True)))

    def where(self, kept: np.ndarray) -> "Entries":
        """The entries at which `kept` is true."""
        phonemes = self.phonemes[np.repeat(kept, self.lengths)]
        return Entries(phonemes, self.lengths[kept], self.words[kept], self.scores[kept])


def prefix_tree(entries: Entries, look_ahead: np.ndarray | None = None) -> Automaton:
    """The loop over `entries`. `look_ahead[word]` is the word's log prior, as a rule its unigram.

    Where no word model will be consulted, add the priors to the entries' scores instead.
    """
    promise = entries.scores + (0 if look_ahead is None else look_ahead[entries.words])
    starts = np.cumsum(entries.lengths) - entries.lengths
    width = int(entries.phonemes.max(initial=0)) + 1
    nodes = np.full(len(starts), ROOT, np.int64)  # how far down each entry has come
    growing = np.arange(len(starts))
    branches = [np.empty(0, np.int64)]  # parent * width + phoneme, for nodes 1, 2, ...
    best = [np.zeros(1, np.float32)]  # the highest promise below each node
    size = 1
    for depth in range(entries.lengths.max(initial=0)):
        growing = growing[entries.lengths[growing] > depth]
        steps = nodes[growing] * width + entries.phonemes[starts[growing] + depth]
        distinct, children = np.unique(steps, return_inverse=True)
        branches.append(distinct)
        best.append(np.full(len(distinct), -np.inf, np.float32))
        np.maximum.at(best[-1], children, promise[growing].astype(np.float32))
        nodes[growing] = size + children
        size += len(distinct)
    parents, phonemes = np.divmod(np.concatenate(branches), width)
    carried = np.concatenate(best)
    return build_automaton(
        source=np.concatenate([parents, nodes]),
        symbol=np.concatenate([phonemes, np.full(len(nodes), EDGE)]),
        target=np.concatenate([np.arange(1, size), np.full(len(nodes), ROOT)]),
        score=np.concatenate([carried[1:] - carried[parents], entries.scores - carried[nodes]]),
        label=np.concatenate([np.full(size - 1, NONE), entries.words]),
        final=np.where(np.arange(size) == ROOT, 0.0, -np.inf),
    )


def with_pseudo_words(
    tree: Automaton, columns: Automaton, label: int, *, penalty: float = 0.0
) -> Automaton:
    """A loop whose every word is one of the tree's, or any that the columns allow.

    A pseudo-word ends on an EDGE arc with `label`. It scores as in the columns, less `penalty`,
    which is paid on its first phoneme so that pruning sees it.
    """
    offset = len(tree.states)
    inner = columns.arcs.copy()
    ends = inner["symbol"] == EDGE
    inner["target"] = np.where(ends, ROOT, inner["target"] + offset)
    inner["label"][ends] = label
    entering = inner[columns.sources == columns.start]
    entering = entering[entering["symbol"] != EDGE]
    entering["score"] -= penalty
    arcs = np.concatenate([tree.arcs, entering, inner])
    fallback = columns.states["fallback"]
    return build_automaton(
        np.concatenate([tree.sources, np.full(len(entering), ROOT), columns.sources + offset]),
        arcs["symbol"],
        arcs["target"],
        arcs["score"],
        arcs["label"],
        final=np.concatenate([tree.states["final"], np.full(len(fallback), -np.inf)]),
        fallback=np.concatenate(
            [tree.states["fallback"], np.where(fallback == NONE, NONE, fallback + offset)]
        ),
        fallback_score=np.concatenate(
            [tree.states["fallback_score"], columns.states["fallback_score"]]
        ),
    )
