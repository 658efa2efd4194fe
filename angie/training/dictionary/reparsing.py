"""From a pronouncing dictionary to a two-tier lexicon and the probabilities of its columns."""

import logging
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from angie.jobs.words.analysis import Analyser, Analysis, Outline
from angie.sublexical.columns import ColumnCounts, Columns, weigh_columns
from angie.sublexical.language import Language

log = logging.getLogger("angie")

MAX_PASSES = 6
SETTLED = 0.002  # the share of parses that a pass may still change


def reparse(language: Language, outlines: Sequence[Outline]) -> tuple[ColumnCounts, list[Analysis]]:
    """Parses by the rules' weights, then by the counts of the last parses, until they settle."""
    counts: ColumnCounts | None = None
    analyses: list[Analysis] = []
    for number in range(1, MAX_PASSES + 1):
        columns = weigh_columns(language.grammar, language.automaton, counts, normalise=False)
        before, analyses = analyses, [own[0] for own in Analyser(language, columns).parse(outlines)]
        counts = dictionary_counts(columns, analyses)
        same = sum(old.arcs == new.arcs for old, new in zip(before, analyses, strict=False))
        log.info("Pass %d changed %d of %d parses.", number, len(analyses) - same, len(analyses))
        if same >= (1 - SETTLED) * len(analyses):
            break
    assert counts is not None
    return counts, analyses


def dictionary_counts(columns: Columns, analyses: Iterable[Analysis]) -> ColumnCounts:
    """Each entry weighs the same in all, or long words would drown the short ones."""
    words = [each.arcs for each in analyses if not each.repairs]
    lengths = np.array([len(arcs) - 1 for arcs in words], np.int64)
    weights = np.repeat(lengths.sum() / max(len(words), 1) / lengths, lengths + 1)
    return ColumnCounts.of(columns, np.fromiter(chain.from_iterable(words), np.int64), weights)
