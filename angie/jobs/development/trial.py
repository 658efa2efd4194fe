"""A grammar on trial: compiled, given counts that suit it, and run over a corpus."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from angie.automaton import NONE
from angie.errors import InputError, Place
from angie.files import PathLike
from angie.formats.dictionary import read_dictionary
from angie.formats.parse_text import parse_brackets
from angie.formats.phone_strings import read_transcriptions
from angie.grammar.compiler import BETWEEN_WORDS, ColumnAutomaton
from angie.grammar.loading import load_grammar
from angie.grammar.rules import Grammar, GrammarLike
from angie.jobs.parsing.strings import Reading, StringParser, Tokens
from angie.model import Model, ModelLike
from angie.search.decoder import Decoder
from angie.search.layout import Pruning
from angie.sublexical.columns import ColumnCounts, Columns, weigh_columns
from angie.sublexical.counts import COLUMNS, load_column_counts
from angie.sublexical.language import Language
from angie.sublexical.lexicon import Lexicon

UNTRAINED = Model(Path(os.devnull))  # holds no file, so the rules' own weights count
SHARED_PHONEMES = 0.8  # a grammar with this share of the shipped model's is a kind of English
FOLDS = 10
ENOUGH_SYMBOLS = 5000  # held out, to measure perplexity
SUMMING = Pruning(beam=20.0, cap=2000, lattice_beam=20.0)
LOOK_AHEAD = 12  # columns
WORD_BREAKS = ("#", "|")


class Item(NamedTuple):
    name: str
    symbols: Sequence[str]
    breaks: Sequence[int] | None = ()  # as in `Tokens`


@dataclass(frozen=True)
class Corpus:
    """A dictionary's pronunciations, or utterances in surface phones."""

    name: str
    items: Sequence[Item]
    phones: bool = False

    @classmethod
    def of_dictionary(cls, path: PathLike) -> "Corpus":
        return cls(Path(path).name, [Item(e.word, e.phonemes) for e in read_dictionary(path)])

    @classmethod
    def of_lexicon(cls, model: ModelLike = None) -> "Corpus":
        lexicon = Lexicon(Model.open(model))
        items = [Item(word, each) for word in lexicon for each in lexicon.pronunciations(word)]
        return cls("the model's lexicon", items)

    @classmethod
    def of_phones(cls, path: PathLike) -> "Corpus":
        """An utterance a line, after its name and a tab if it has one."""
        items = []
        for phones, words, place in read_transcriptions(path):
            symbols: list[str] = []
            breaks = set()
            for token in phones:
                if token in WORD_BREAKS:
                    breaks.add(len(symbols))
                else:
                    symbols.append(token)
            if symbols:
                inner = sorted(breaks - {0, len(symbols)}) if breaks else None
                items.append(
                    Item(" ".join(words) or f"line {place and place.line}", symbols, inner)
                )
        if not items:
            raise InputError("there are no phones in this file", Place(str(path)))
        return cls(Path(path).name, items, phones=True)


def model_for(grammar: Grammar, model: ModelLike) -> Model:
    """The model named; else the shipped one if the grammar is a kind of its own; else none."""
    if model is not None:
        return Model.open(model)
    shipped = _shipped_symbols()
    if list(shipped) != [layer.name for layer in grammar.layers]:
        return UNTRAINED
    phonemes = shipped[grammar.phonemes.name]
    shared = len(grammar.phonemes.ids.keys() & phonemes)
    return Model.open() if shared > SHARED_PHONEMES * len(phonemes) else UNTRAINED


@cache
def _shipped_symbols() -> dict[str, list[str]]:
    counts = load_column_counts(Model.open(), COLUMNS)
    return counts.layers if counts else {}


class Trial:
    def __init__(self, grammar: GrammarLike, model: ModelLike = None) -> None:
        self.grammar = load_grammar(grammar)
        self.language = Language(model_for(self.grammar, model), self.grammar)
        self.trained = self.language.model.has(COLUMNS)
        if not self.trained:
            automaton = self.language.automaton
            self.language.columns = weigh_columns(self.grammar, automaton, normalise=False)
        self.parser = cache(self._parser)

    @property
    def rule_count(self) -> int:
        """The rules of the layers, each alternative counted once. Tiers are not counted."""
        return sum(len(layer.rules) for layer in self.grammar.layers)

    @property
    def probabilities(self) -> Columns:
        """The columns with scores that sum to 1, which bare weights do not."""
        if self.trained:
            return self.language.columns
        return weigh_columns(self.grammar, _levelled(self.language.automaton))

    def tokens(self, item: Item, phones: bool) -> Tokens | None:
        """None if the grammar lacks one of the item's symbols."""
        try:
            numbers = self.parser(phones).alphabet.numbers
            return Tokens([numbers[symbol] for symbol in item.symbols], item.breaks)
        except KeyError:
            return None

    def read(
        self, items: Sequence[Item], *, phones: bool = False, count: int = 1, repair: bool = False
    ) -> list[list[Reading]]:
        tokens = [self.tokens(item, phones) for item in items]
        found = iter(self.parser(phones).read(list(filter(None, tokens)), count, repair=repair))
        return [next(found) if each else [] for each in tokens]

    def words(self, reading: Reading) -> Iterator[list[int]]:
        """The column numbers of each word."""
        word: list[int] = []
        for column in self.language.columns.network.arcs["label"][reading.arcs].tolist():
            if column == NONE:
                yield word
                word = []
            else:
                word.append(column)

    def syllables(self, reading: Reading) -> str:
        parses = map(self.language.trees.word_parse, self.words(reading))
        return " # ".join(" . ".join(parse.syllables) for parse in parses)

    def brackets(self, reading: Reading) -> str:
        return parse_brackets(list(map(self.language.trees.tree, self.words(reading))))

    def totals(self, items: Sequence[Item], phones: bool, decoder: Decoder) -> np.ndarray:
        """Each item's log probability, summed over its parses. Its symbols must all be known."""
        tokens = filter(None, (self.tokens(item, phones) for item in items))
        return decoder.total_of_each(self.parser(phones).steps(list(tokens)))

    def perplexity(self, corpus: Corpus, parsed: dict[int, Reading]) -> float | None:
        """Per symbol and word end, over the items that `parsed` numbers.

        Old counts know no new rule, so each held-out tenth is scored with counts from the parses
        of the rest. A large corpus needs only one tenth.
        """
        language, score, symbols = self.language, 0.0, 0
        for fold in range(FOLDS):
            if symbols >= ENOUGH_SYMBOLS:
                break
            held = [corpus.items[number] for number in parsed if number % FOLDS == fold]
            arcs = [reading.arcs for number, reading in parsed.items() if number % FOLDS != fold]
            if not (held and arcs):
                continue
            counts = ColumnCounts.of(language.columns, np.fromiter(chain.from_iterable(arcs), int))
            network = weigh_columns(self.grammar, language.automaton, counts).network
            decoder = Decoder(network, self.parser(corpus.phones).table, pruning=SUMMING)
            for item, total in zip(held, self.totals(held, corpus.phones, decoder), strict=True):
                if total > -np.inf:  # the beam may lose an item
                    score += total
                    symbols += len(item.symbols) + 1 + len(item.breaks or ())
        return float(np.exp(-score / symbols)) if symbols else None

    def _parser(self, phones: bool) -> StringParser:
        return StringParser(self.language, self.language.columns.network, dictionary=not phones)


def _levelled(automaton: ColumnAutomaton) -> ColumnAutomaton:
    """Priors that make sense step by step.

    A rule's weight falls on its last arc, too late to steer a choice, so each arc gets the best
    weight still to come. And each height counts as its best arc, however many arcs it has.
    """
    source, target, prior = automaton.source, automaton.target, np.minimum(automaton.prior, 0)
    to_come = np.full(len(automaton.labels), np.log(1e-30), np.float32)
    to_come[BETWEEN_WORDS] = 0
    for _ in range(LOOK_AHEAD):
        np.maximum.at(to_come, source, prior + to_come[target])
    weight = np.exp((automaton.prior + to_come[target]).astype(float))
    group = source * automaton.labels.shape[1] + automaton.height
    best = np.zeros(group.max() + 1)
    np.maximum.at(best, group, weight)
    return replace(
        automaton, prior=np.log(weight / np.bincount(group, weight)[group] * best[group])
    )
