"""The n best paths of a lattice, by sidetracks.

Every path is an earlier path's ending, one link that the earlier one did not take, and the best
way to that link. So each path found proposes its sidetracks, and the best proposal comes next.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from angie.automaton import NONE
from angie.kernels import in_place_kernel, inner_kernel, int64
from angie.search.layout import ORIGIN

# `parent` is the path whose links from `rest` on end the proposal, and `link` leads into them.
# A proposal with no parent ends at `node`.
PROPOSAL = np.dtype(
    [("score", "f8"), ("node", "i8"), ("link", "i8"), ("parent", "i8"), ("rest", "i8")]
)


@dataclass
class Paths:
    """The paths of a batch of inputs: input by input, best first. An input may have none."""

    inputs: np.ndarray  # [path]: the input that it belongs to
    scores: np.ndarray  # [path]
    offsets: np.ndarray  # [path + 1]: into `moves`
    moves: np.ndarray  # MOVE records, less the starts and the holds; steps count within the input

    def __len__(self) -> int:
        return len(self.scores)

    def moves_of(self, path: int) -> np.ndarray:
        return self.moves[self.offsets[path] : self.offsets[path + 1]]


class _Room(NamedTuple):
    last_link: np.ndarray  # [node]: into it
    earlier_link: np.ndarray  # [link]: into the same node
    waiting: np.ndarray  # proposals, best first
    inputs: np.ndarray  # [path]
    scores: np.ndarray  # [path]
    offsets: np.ndarray  # [path + 1]
    trail: np.ndarray


def best_paths(
    nodes: np.ndarray,
    links: np.ndarray,
    best_link: np.ndarray,
    stops: np.ndarray,
    count: int,
    beam: float,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Up to `count` paths within `beam` of the best, for each input.

    Input i has the nodes whose steps lie below `stops[i]` and not below `stops[i - 1]`. Returns
    each path's input and score, and the offsets of its links in a trail of link numbers.
    """
    most, trail_size = len(stops) * count, 2 * int(stops[-1]) * min(count, 16) + 64
    while True:
        room = _Room(
            np.full(len(nodes), NONE, np.int32),
            np.empty(len(links), np.int32),
            np.empty(count + 1, PROPOSAL),
            np.empty(most, np.int32),
            np.empty(most),
            np.zeros(most + 1, np.int64),
            np.empty(trail_size, np.int32),
        )
        if (found := _find(nodes, links, best_link, stops, count, beam, room)) != NONE:
            offsets = room.offsets[: found + 1]
            return room.inputs[:found], room.scores[:found], offsets, room.trail[: offsets[-1]]
        trail_size *= 4


@in_place_kernel
def _find(
    nodes: np.ndarray,
    links: np.ndarray,
    best_link: np.ndarray,
    stops: np.ndarray,
    count: int,
    beam: float,
    room: _Room,
) -> int:
    """Returns how many paths it found, or NONE if the trail is too short for them."""
    last_link, earlier_link, waiting, inputs, scores, offsets, trail = room
    for index in range(len(links) if count > 1 else 0):
        link = links[index]
        earlier_link[index], last_link[link.target] = last_link[link.target], index

    zero, none = int64(0), int64(NONE)
    found, node = zero, int64(ORIGIN + 1)
    for item in range(len(stops)):
        proposed = zero
        while node < len(nodes) and nodes[node].step < stops[item]:
            if nodes[node].final > -np.inf:
                score = nodes[node].score + nodes[node].final
                proposed = _propose(waiting, zero, proposed, score, node, none, none, zero)
            node += 1
        taken = zero
        while taken < proposed and waiting[taken].score >= waiting[0].score - beam:
            proposal = waiting[taken]
            taken += 1
            free, back = 0, proposal.node
            while back != ORIGIN:
                free, back = free + 1, links[best_link[back]].source
            first = offsets[found]
            shared = 0 if proposal.parent == NONE else offsets[proposal.parent + 1] - proposal.rest
            stop = first + free + (0 if proposal.parent == NONE else 1 + shared)
            if stop > len(trail):
                return NONE
            if proposal.parent != NONE:
                trail[first + free] = proposal.link
                for place in range(shared):
                    trail[stop - shared + place] = trail[proposal.rest + place]
            back = proposal.node
            for place in range(first + free - 1, first - 1, -1):
                trail[place] = best_link[back]
                other = int64(last_link[back]) if taken < count else none
                while other != NONE:
                    if other != best_link[back]:
                        source = int64(links[other].source)
                        loss = nodes[back].score - (nodes[source].score + links[other].score)
                        score = proposal.score - loss
                        proposed = _propose(
                            waiting, taken, proposed, score, source, other, found, place + 1
                        )
                    other = earlier_link[other]
                back = links[best_link[back]].source
            inputs[found], scores[found], offsets[found + 1] = item, proposal.score, stop
            found += 1
    return found


@inner_kernel
def _propose(
    waiting: np.ndarray,
    taken: int,
    proposed: int,
    score: float,
    node: int,
    link: int,
    parent: int,
    rest: int,
) -> int:
    """Puts a proposal in its place among those not yet taken. Returns how many there now are."""
    place = proposed
    while place > taken and waiting[place - 1].score < score:
        waiting[place] = waiting[place - 1]
        place -= 1
    proposal = waiting[place]
    proposal.score, proposal.node, proposal.link = score, node, link
    proposal.parent, proposal.rest = parent, rest
    return min(proposed + 1, len(waiting) - 1)
