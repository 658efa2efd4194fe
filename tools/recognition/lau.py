"""Lau's three recognition tables, on synthetic ATIS speech and on the coffee orders, in babble.

python -m tools.atis FOLDER; python -m tools.recognition.lau FOLDER
"""

import argparse
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import log
from pathlib import Path

import numpy as np

from angie import Recognizer
from angie.formats.jsgf.reader import load_jsgf
from angie.formats.jsgf.rules import (
    Choice,
    Expansion,
    Reference,
    SentenceGrammar,
    Series,
    Word,
    leaves,
)
from angie.jobs.recognition.results import Alternative
from angie.sentence.counts import HISTORY, SentenceCounts
from angie.sentence.parser import SentenceParser
from angie.sentence.parser_automaton import ParserAutomaton
from angie.sentence.word_model import WordModel
from angie.training.sentences import train_sentences
from angie.training.word_model import perplexity, train_word_model
from tools.atis import spoken_sentences
from tools.recognition.sets import COFFEE, Corpus, adjust, drinks, texts_of, with_choices
from tools.recognition.syllable_units import texts_by_syllables

# The eleven cities of the first ATIS database; the others stand for Lau's new ones.
FIRST_CITIES = {"atlanta", "baltimore", "boston", "dallas", "denver", "fort worth", "oakland"}
FIRST_CITIES |= {"philadelphia", "pittsburgh", "san francisco", "washington"}
FIRST_CITIES |= {"dallas fort worth", "d c"}
NEW_DRINKS = ["cappuccino", "mocha", "iced mocha"]
RESORTED = 100
RESORTING_BEAM = 14.0  # a lattice wide enough to hold a long list


@dataclass
class Domain:
    corpus: Corpus
    grammar: SentenceGrammar
    sentences: list[list[str]]
    rule: str
    members: list[str]
    new_members: list[str]
    errors: Callable[[dict[str, str]], np.ndarray]  # [recording]: its errors, and the most possible


def tables(recognizer: Recognizer, domain: Domain) -> Iterator[tuple[str, dict[str, str]]]:
    corpus, settings = domain.corpus, recognizer.task.settings
    plain = train_word_model(domain.sentences, order=2)
    recognizer.use(lm=plain)
    yield "units: words", texts_of(corpus.heard_by(recognizer))
    yield "units: syllables", texts_by_syllables(recognizer, domain.sentences, plain, corpus)

    old = [member for member in domain.members if member not in domain.new_members]
    for vocabulary, members in (("full", domain.members), ("reduced", old)):
        unknown = [f" {member} " for member in domain.members if member not in members]
        text = [s for s in domain.sentences if not any(m in f" {' '.join(s)} " for m in unknown)]
        grammar = with_choices(domain.grammar, domain.rule, members)
        classes = {domain.rule: [member.split() for member in members]}
        bigram = train_word_model(text, order=2, classes=classes)
        counts = train_sentences(grammar, text).counts
        for system, parsing in (
            ("bigram", {}),
            ("integrated", {"jsgf": grammar, "counts": counts}),
        ):
            recognizer.use(lm=bigram, **parsing)
            yield f"{vocabulary}: {system}", texts_of(corpus.heard_by(recognizer))
            if vocabulary == "reduced":
                recognizer.add_words(domain.new_members, into=domain.rule)
                yield f"augmented: {system}", texts_of(corpus.heard_by(recognizer))
        if vocabulary == "full":
            recognizer.use(jsgf=grammar, counts=counts)
            yield "full: parser alone", texts_of(corpus.heard_by(recognizer))
            recognizer.use(lm=bigram, jsgf=grammar, counts=SentenceCounts(counts.rules))
            yield "full: integrated, no advancement", texts_of(corpus.heard_by(recognizer))
            recognizer.use(lm=train_word_model(text, order=HISTORY + 1, classes=classes))
            yield f"full: {HISTORY + 1}-gram", texts_of(corpus.heard_by(recognizer))
            parser = ParserAutomaton(SentenceParser(grammar, counts), settings.penalties)
            recognizer.use(lm=bigram)
            lists = corpus.heard_by(adjust(recognizer, lattice_beam=RESORTING_BEAM), nbest=RESORTED)
            adjust(recognizer, lattice_beam=settings.lattice_beam)
            weight = settings.language * settings.parser_share
            yield (
                "full: re-sorted",
                {k: _resorted(r.nbest, bigram, parser, weight) for k, r in lists.items()},
            )


def _resorted(
    nbest: list[Alternative], bigram: WordModel, parser: ParserAutomaton, weight: float
) -> str:
    """By the same sum as the integrated search uses."""

    def total(entry: Alternative) -> float:
        words = entry.text.split()
        own = -log(perplexity(bigram, [words])[0]) * (len(words) + 1)
        return entry.score + weight * (parser.score(words) - own)

    return max(nbest, key=total).text


def air_travel(folder: Path, every: int, snr: float) -> Domain:
    corpus, grammar = Corpus(folder.absolute(), every, snr), load_jsgf("air_travel")
    cities = [
        " ".join(word.text for word in leaves(city)) for _, city in grammar.rules["city"].options
    ]
    new = [city for city in cities if city not in FIRST_CITIES]

    def errors(texts: dict[str, str]) -> np.ndarray:
        aligned = corpus.scored(texts).alignments.values()
        return np.array([np.sum([(a != b, bool(a)) for a, b in pairs], 0) for pairs in aligned])

    return Domain(corpus, grammar, spoken_sentences("train"), "city", cities, new, errors)


def coffee(every: int, snr: float) -> Domain:
    """The orders have no transcripts: the text is drawn from the grammar, and slots are scored."""
    corpus, grammar = (
        Corpus("coffee-dev", every, snr),
        with_choices(load_jsgf(COFFEE), "coffeeDrink", drinks()),
    )
    generator, parser = random.Random(0), SentenceParser(grammar)
    text = [list(_drawn(grammar, Reference("order"), generator)) for _ in range(2000)]

    def errors(texts: dict[str, str]) -> np.ndarray:
        slots = {key: parser.fragments(text.split()).slots for key, text in texts.items()}
        return np.array([(not right, 1) for right in corpus.orders_right(slots)])

    return Domain(corpus, grammar, text, "coffeeDrink", drinks(), NEW_DRINKS, errors)


def _drawn(grammar: SentenceGrammar, body: Expansion, generator: random.Random) -> Iterator[str]:
    match body:
        case Word(text):
            yield text
        case Reference(rule):
            yield from _drawn(grammar, grammar.rules[rule], generator)
        case Choice(options):
            yield from _drawn(grammar, generator.choice(options)[1], generator)
        case Series(items):
            for item in items:
                yield from _drawn(grammar, item, generator)


def _fewer(errors: np.ndarray, baseline: np.ndarray) -> str:
    """With a 95% interval, from resampling the recordings."""
    draws = np.random.default_rng(0).integers(len(errors), size=(2000, len(errors)))
    low, high = np.quantile(1 - errors[draws].sum(1) / baseline[draws].sum(1), [0.025, 0.975])
    return f"{1 - errors.sum() / baseline.sum():.0%} ({low:.0%} to {high:.0%}) fewer errors than"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("atis", type=Path)
    options.add_argument("--every", type=int, default=1)
    options.add_argument("--snr", type=float, nargs=2, default=(5, 5), metavar=("ATIS", "COFFEE"))
    arguments = options.parse_args()
    for title, domain in [
        ("ATIS, word error", air_travel(arguments.atis, arguments.every, arguments.snr[0])),
        ("coffee, orders with a wrong slot", coffee(arguments.every, arguments.snr[1])),
    ]:
        print(title)
        found = {}
        for name, texts in tables(Recognizer(), domain):
            found[name], possible = domain.errors(texts).T
            print(f"  {name}: {found[name].sum() / possible.sum():.2%}", flush=True)
        for other in ("bigram", "re-sorted", f"{HISTORY + 1}-gram"):
            fewer = _fewer(found["full: integrated"], found[f"full: {other}"])
            print(f"  integrated: {fewer} {other}")


if __name__ == "__main__":
    main()
