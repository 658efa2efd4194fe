"""How much of a corpus a grammar covers, why the rest fails, and which rules do the work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from angie.grammar.matching import RuleMatcher, heaviest
from angie.grammar.patterns import Neighbour, holds
from angie.grammar.rules import EDGE_NAME, Layer, Rule
from angie.grammar.writing import rule_text
from angie.jobs.development.causes import Failures, failure_causes
from angie.jobs.development.trial import SUMMING, Corpus, Trial
from angie.jobs.parsing.strings import Reading
from angie.search.decoder import Decoder
from angie.search.layout import Pruning
from angie.sublexical.variants import events_in

AMBIGUOUS_WORDS = 20
RIVALS = Pruning(beam=8.0, cap=200, lattice_beam=8.0)  # parses further behind add little doubt


@dataclass
class RuleUse:
    file: str
    line: int
    column: int
    section: str
    rule: str
    count: int


@dataclass
class Ambiguity:
    word: str
    probability: float  # the best parse's share of all the word's parses
    parses: list[str]


@dataclass
class Coverage:
    corpus: str
    total: int
    parsed: int
    perplexity: float | None
    rule_count: int
    failures: list[Failures]
    rules: list[RuleUse]
    ambiguous: list[Ambiguity]


def coverage(trial: Trial, corpus: Corpus) -> Coverage:
    readings = trial.read(corpus.items, phones=corpus.phones)
    parsed = {number: own[0] for number, own in enumerate(readings) if own}
    failed = [item for item, own in zip(corpus.items, readings, strict=True) if not own]
    return Coverage(
        corpus.name,
        len(corpus.items),
        len(parsed),
        trial.perplexity(corpus, parsed),
        trial.rule_count,
        failure_causes(trial, failed, phones=corpus.phones),
        _rule_uses(trial, list(parsed.values()), corpus.phones),
        _most_ambiguous(trial, corpus, parsed),
    )


def _rule_uses(trial: Trial, readings: Sequence[Reading], phones: bool) -> list[RuleUse]:
    """Every rule, in the grammar's order. A node counts for the heaviest rule that allows it."""
    matcher = RuleMatcher(trial.grammar, trial.language.columns.names)
    rewrites = Counter(
        rewrite
        for reading in readings
        for word in trial.words(reading)
        for rewrite in matcher.rewrites(word)
    )
    uses = [(matcher.rule_for(rewrite), count) for rewrite, count in rewrites.items()]
    sections: list[Layer] = list(trial.grammar.layers)
    if phones:
        uses += _variant_uses(trial, readings)
        sections.append(trial.language.phone_rules.tier)
    counts = Counter[int]()
    for rule, count in uses:
        counts[id(rule)] += count  # equal rules on two lines are two rules
    return [
        RuleUse(place.file, place.line, place.column, layer.name, rule_text(rule), counts[id(rule)])
        for layer in sections
        for rule, place in ((rule, rule.place) for rule in layer.rules)
    ]


def _variant_uses(trial: Trial, readings: Sequence[Reading]) -> Iterator[tuple[Rule | None, int]]:
    grammar, language, variants = trial.grammar, trial.language, trial.language.phone_rules
    symbols = language.columns.network.arcs["symbol"]
    sentences = (
        [
            (language.phonemes[symbol], tuple(variants.terminals[each] for each in said))
            for symbol, said in zip(symbols[reading.arcs], reading.terminals or (), strict=True)
        ]
        for reading in readings
    )
    events = Counter(each for said in sentences for each in events_in(said, variants.pause or ""))
    for event, count in events.items():
        own = variants.realisations[grammar.phonemes.ids[event.phoneme]]
        left = Neighbour({event.left} - {EDGE_NAME}, event.left_edge, event.said_before)
        right = Neighbour({event.right} - {EDGE_NAME}, event.right_edge)
        allowing = (
            rule
            for variant, rule in own.licences
            if own.variants[variant] == event.terminals
            and holds(grammar, rule.left, left)
            and holds(grammar, rule.right, right)
        )
        yield heaviest(allowing), count


def _most_ambiguous(trial: Trial, corpus: Corpus, parsed: dict[int, Reading]) -> list[Ambiguity]:
    if not parsed:
        return []
    parser = trial.parser(corpus.phones)
    decoder = Decoder(parser.network, parser.table, pruning=SUMMING if corpus.phones else RIVALS)
    items = [corpus.items[number] for number in parsed]
    best = np.array([reading.score for reading in parsed.values()])
    shares = np.exp(best - np.maximum(best, trial.totals(items, corpus.phones, decoder)))
    # Doubt is ranked per symbol, or the list would only be that of the longest words.
    doubt = -np.log(shares) / [len(item.symbols) + 2 for item in items]
    worst = np.argsort(-doubt, kind="stable")[:AMBIGUOUS_WORDS]
    rivals = trial.read([items[each] for each in worst], phones=corpus.phones, count=2)
    return [
        Ambiguity(items[each].name, float(shares[each]), list(map(trial.brackets, own)))
        for each, own in zip(worst, rivals, strict=True)
        if len(own) > 1
    ]
