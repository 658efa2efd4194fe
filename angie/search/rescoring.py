"""Mixes a word network into a finished lattice, which holds few histories beside the search's.

One sweep pushes them forward: each node takes the history of the best path that reaches it.
"""

import math

import numpy as np

from angie.automaton import EDGE, NONE
from angie.kernels import inner_kernel, int64, kernel
from angie.ngram import BOUNDARY
from angie.search.lattice import Lattice
from angie.search.layout import ORIGIN, Machines
from angie.search.stack import follow
from angie.sentence.word_network import WordNetwork, read_word, word_score

FIRST_STATES = 256

# A history of words, in a trie. Number 0 is that before the sentence's boundary.
HISTORY = np.dtype([("token", "i4"), ("child", "i4"), ("sibling", "i4")])


def mix_in(lattice: Lattice, machines: Machines, network: WordNetwork, share: float) -> None:
    """The network gets `share` of a word's probability, and the search's n-gram the rest."""
    nodes, links = lattice.nodes, lattice.links
    nodes["score"][ORIGIN + 1 :] = -np.inf
    histories = np.zeros(len(nodes) + 1, HISTORY)
    states = np.zeros((FIRST_STATES, network.state_size), np.float32)
    _push_forward(nodes, links, machines, network, float(share), histories, states)


@kernel
def _push_forward(
    nodes: np.ndarray,
    links: np.ndarray,
    machines: Machines,
    network: WordNetwork,
    share: float,
    histories: np.ndarray,
    states: np.ndarray,
) -> None:
    """A node has a history and one more word, which the network reads only if another follows."""
    earlier, last = np.zeros(len(nodes), np.int64), np.full(len(nodes), BOUNDARY, np.int64)
    gates, count = np.empty_like(network.gate_bias), 1
    for index in range(len(links) + len(nodes)):  # each link, and then each node's ending
        ending = index >= len(links)
        source = index - len(links) if ending else int64(links[index].source)
        if ending and nodes[source].final == -np.inf:
            continue
        history, token, label = earlier[source], last[source], NONE
        if not ending and links[index].arc >= 0:
            arc = machines.network.arcs[links[index].arc]
            label = arc.label if arc.symbol == EDGE else NONE
        if ending or label != NONE:
            history = _longer(histories, history, token, count)
            if history == count:
                count += 1
                if count > len(states):
                    states = np.concatenate((states, states))
                read_word(network, states[earlier[source]], token, states[history], gates)
            token = BOUNDARY if ending else int64(machines.word_symbols[label])
            score = word_score(network, states[history], token)
            gain = _gain(machines, int64(nodes[source].words), label, score, share)
            if ending:
                nodes[source].final += gain
            else:
                links[index].score += gain
        if not ending:
            target, arrival = links[index].target, nodes[source].score + links[index].score
            if arrival > nodes[target].score:
                nodes[target].score, earlier[target], last[target] = arrival, history, token


@inner_kernel
def _longer(histories: np.ndarray, history: int, token: int, unused: int) -> int:
    """The number of a history with one more word: `unused`, if it is new."""
    child = int64(histories[history].child)
    while child and histories[child].token != token:
        child = int64(histories[child].sibling)
    if child:
        return child
    histories[unused].token, histories[unused].sibling = token, histories[history].child
    histories[history].child = unused
    return unused


@inner_kernel
def _gain(machines: Machines, state: int, label: int, score: float, share: float) -> float:
    """What the mixture adds to the n-gram's score of a word or, for NONE, of the end."""
    own: float = np.float64(machines.words.states[state].final)
    if label != NONE:
        own = follow(machines.words, machines.word_symbols, state, label)[1]
    return machines.weights.words * math.log(1 - share + share * math.exp(min(score, 0.0) - own))
