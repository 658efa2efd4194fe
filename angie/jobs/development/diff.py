"""What a change of grammar does to a corpus: words gained, lost and parsed anew."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from angie.jobs.development.trial import Corpus, Trial
from angie.jobs.parsing.strings import Reading


@dataclass
class Side:
    parsed: int
    perplexity: float | None  # over the words that both grammars parse
    rule_count: int


@dataclass
class Reparse:
    word: str
    before: str  # syllables if they have changed, and else brackets
    after: str
    syllables_changed: bool


@dataclass
class Diff:
    corpus: str
    total: int
    before: Side
    after: Side
    gained: list[str]
    lost: list[str]
    reparsed: list[Reparse]


def diff(before: Trial, after: Trial, corpus: Corpus, *, jobs: int | None = None) -> Diff:
    def parse(trial: Trial) -> dict[int, Reading]:
        readings = trial.read(corpus.items, phones=corpus.phones)
        return {number: own[0] for number, own in enumerate(readings) if own}

    def side(trial: Trial, parsed: dict[int, Reading]) -> Side:
        perplexity = trial.perplexity(corpus, {number: parsed[number] for number in both})
        return Side(len(parsed), perplexity, trial.rule_count)

    with ThreadPoolExecutor(jobs or 2) as pool:
        old, new = pool.map(parse, (before, after))
        both = [number for number in old if number in new]
        old_side, new_side = pool.map(side, (before, after), (old, new))
    known: dict[tuple[tuple[str, ...], int], int] = {}
    old_columns, new_columns = _arc_columns(before, known), _arc_columns(after, known)
    reparsed = [
        _reparse(corpus.items[number].name, (before, old[number]), (after, new[number]))
        for number in both
        if [old_columns[a] for a in old[number].arcs] != [new_columns[a] for a in new[number].arcs]
    ]
    return Diff(
        corpus.name,
        len(corpus.items),
        old_side,
        new_side,
        gained=[corpus.items[number].name for number in new if number not in old],
        lost=[corpus.items[number].name for number in old if number not in new],
        reparsed=sorted(reparsed, key=lambda each: not each.syllables_changed),
    )


def _arc_columns(trial: Trial, known: dict[tuple[tuple[str, ...], int], int]) -> list[int]:
    """For each arc, a number that stands for the same column under either grammar."""
    columns, heights = trial.language.columns, range(len(trial.grammar.layers))
    numbers = [
        known.setdefault((names, height), len(known))
        for names in columns.names
        for height in heights
    ]
    return np.array(numbers)[np.maximum(columns.network.arcs["label"], 0)].tolist()


def _reparse(word: str, *sides: tuple[Trial, Reading]) -> Reparse:
    before, after = (trial.syllables(reading) for trial, reading in sides)
    if before != after:
        return Reparse(word, before, after, True)
    before, after = (trial.brackets(reading) for trial, reading in sides)
    return Reparse(word, before, after, False)
