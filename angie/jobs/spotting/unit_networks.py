"""The fillers' networks of units smaller than words: phones, syllables and morphs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from angie.automaton import EDGE, NONE, Automaton, build_automaton
from angie.jobs.speech.timed_words import PathReader
from angie.jobs.words.analysis import Analyser
from angie.sentence.word_model import WordModel
from angie.sublexical import histories
from angie.sublexical.language import Language
from angie.sublexical.prefix_tree import ROOT, Entries, prefix_tree
from angie.sublexical.variant_table import VariantTable, direct_table

COUNTED_WORDS = 10_000  # the commonest, whose parses supply the units
BETWEEN_WORDS = ""

Unit = tuple[str, tuple[int, ...]]  # its class and its phonemes
Shares = dict[tuple[int, ...], float]  # of running speech, by phonemes


def phone_bigram(language: Language, reader: PathReader) -> tuple[Automaton, VariantTable]:
    """Surface phones with no structure above them, so a word may end after any."""
    ngram, phones = histories.phone_ngram(language.model, "bigram")
    table = direct_table(
        [[], *(reader.units[name] for name in phones)], reader.table.terminal_count
    )
    table.phases["at_edge"] = table.phases["next"] == NONE
    return ngram.to_automaton(), table._replace(start=table.bare_start)


def syllable_network(language: Language, words: WordModel) -> Automaton:
    """Any syllables in any order."""
    trees = language.trees
    shares: Shares = defaultdict(float)
    for columns, share in _common_parses(language, words):
        for start, stop in trees.syllable_spans(columns):
            shares[trees.phonemes(columns[start:stop])] += share
    scores = np.log(np.array(list(shares.values())) / sum(shares.values()))
    return prefix_tree(Entries.of(list(shares), np.arange(len(shares)), scores))


def morph_network(language: Language, words: WordModel) -> Automaton:
    """Morph units whose classes follow one another as they do in words."""
    trees = language.trees

    def units(columns: list[int]) -> list[Unit]:
        starts = [at for at, column in enumerate(columns) if column % trees.depth <= 1]
        return [
            (trees.names[columns[start] // trees.depth][1], trees.phonemes(columns[start:stop]))
            for start, stop in pairwise([*starts, len(columns)])
        ]

    return ordered_units(
        (units(columns), share) for columns, share in _common_parses(language, words)
    )


def ordered_units(words: Iterable[tuple[list[Unit], float]]) -> Automaton:
    """A bigram over the units' classes, with a prefix tree of each class's units."""
    members: dict[str, Shares] = defaultdict(lambda: defaultdict(float))
    successors: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for units, share in words:
        for name, phonemes in units:
            members[name][phonemes] += share
        for left, right in pairwise([BETWEEN_WORDS, *(name for name, _ in units), BETWEEN_WORDS]):
            successors[left][right] += share
    after = {name: state for state, name in enumerate([BETWEEN_WORDS, *members])}
    arcs: list[tuple[int, int, int, float]] = []
    openings = {BETWEEN_WORDS: [(EDGE, after[BETWEEN_WORDS], 0.0)]}
    size = len(after)
    for name, shares in members.items():
        own, tree_size = _tree_arcs(shares, size, after[name])
        openings[name] = [arc[1:] for arc in own if arc[0] == size + ROOT]
        arcs += own
        size += tree_size
    for left, rights in successors.items():
        for right, share in rights.items():
            chance = math.log(share / sum(rights.values()))
            arcs += [
                (after[left], symbol, to, chance + score) for symbol, to, score in openings[right]
            ]
    final = np.where(np.arange(size) == after[BETWEEN_WORDS], 0.0, -np.inf)
    return build_automaton(*zip(*arcs, strict=True), final=final)


def _tree_arcs(
    shares: Shares, first: int, end: int
) -> tuple[list[tuple[int, int, int, float]], int]:
    """A prefix tree, numbered from `first`, whose units lead from their last phoneme to `end`."""
    scores = np.log(np.array(list(shares.values())) / sum(shares.values()))
    tree = prefix_tree(Entries.of(list(shares), np.zeros(len(shares)), scores))
    rows = list(zip(tree.sources.tolist(), tree.arcs.tolist(), strict=True))
    closing = {source: score for source, (symbol, _, score, _) in rows if symbol == EDGE}
    inner = {source for source, (symbol, *_) in rows if symbol != EDGE}
    arcs = []
    for source, (symbol, target, score, _) in rows:
        if symbol != EDGE and target in inner:
            arcs.append((first + source, symbol, first + target, score))
        if symbol != EDGE and target in closing:
            arcs.append((first + source, symbol, end, score + closing[target]))
    return arcs, len(tree.states)


def _common_parses(language: Language, words: WordModel) -> Iterator[tuple[list[int], float]]:
    tokens = np.argsort(-words.unigrams, kind="stable")[:COUNTED_WORDS]
    parses = Analyser(language).known([words.words[token] for token in tokens])
    for token, analyses in zip(tokens, parses, strict=True):
        for analysis in analyses:
            yield analysis.columns, math.exp(words.unigrams[token]) / len(analyses)
