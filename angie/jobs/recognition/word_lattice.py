"""One utterance's lattice as HTK's format holds it: words on links, and times on nodes."""

from functools import cache

import numpy as np

from angie.automaton import NONE
from angie.formats.slf import SlfLink, WordLattice
from angie.jobs.recognition.hearing import Hearing
from angie.search.layout import ORIGIN, Machines
from angie.sentence.word_model import JOINER, follow


def word_lattice(heard: Hearing) -> WordLattice:
    graph, scale, machines = heard.word_graph, heard.posterior_scale, heard.decoder.machines()
    nodes, links = graph.nodes, graph.links[graph.useful_links()]
    used = np.unique(np.append(ORIGIN, links["target"]))
    sources, targets = (np.searchsorted(used, links[end]).tolist() for end in ("source", "target"))
    language = cache(lambda *context: _language_score(machines, *context))
    written = []
    for link, source, target in zip(links, sources, targets, strict=True):
        label, states = int(link["word"]), nodes[link["source"]][["words", "sentence"]].item()
        word = None if label == NONE else JOINER.join(heard.words.parts(label))
        above = 0.0 if label == NONE else language(label, *states)
        written.append(
            SlfLink(source, target, word, link["score"] - above, above, link["posterior"])
        )
    ends = np.flatnonzero(nodes["final"][used] > -np.inf)
    finals = nodes["final"][used[ends]]
    weights = heard.lattice.forward(scale)[used[ends]] + scale * finals
    shares = np.exp(weights - np.logaddexp.reduce(weights, initial=-np.inf))
    for end, final, share in zip(ends.tolist(), finals.tolist(), shares.tolist(), strict=True):
        written.append(SlfLink(end, len(used), None, 0.0, final, share))
    # A link into a pause takes the pause's first step too, but its word ends before that.
    steps, times = nodes["step"][used], heard.graph.times
    np.minimum.at(steps, targets, np.where(links["word"] == NONE, steps[targets], links["end"]))
    return WordLattice([*times[steps].tolist(), float(times[-1])], written)


def _language_score(machines: Machines, label: int, words: int, sentence: int) -> float:
    total = machines.weights.per_word
    for model, symbols, state, weight in [
        (machines.words, machines.word_symbols, words, machines.weights.words),
        (machines.sentence, machines.sentence_symbols, sentence, machines.weights.sentence),
    ]:
        if len(model.states):
            total += weight * follow(model, state, symbols[label])[1]
    return total
