"""Parses typed strings of dictionary phonemes or surface phones."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from angie.automaton import EDGE, NONE, Automaton
from angie.errors import InputError
from angie.jobs.parsing.alphabet import Alphabet
from angie.jobs.parsing.strings import Reading, StringParser, Tokens
from angie.jobs.words.typed_phonemes import TypedPhonemes
from angie.jobs.words.word_structure import WordStructure
from angie.results import Node, Parse, WordParse
from angie.sublexical.language import Language
from angie.sublexical.prefix_tree import Entries, prefix_tree, with_pseudo_words

MAX_PHONES = 5000  # in one input
MAX_PARSED_PHONES = 200_000  # in all of its parses together
PSEUDO_WORD_PENALTY = 6.0  # nats, against a known word that sounds the same
_WORD_BREAK = re.compile(r"\||(?<!\S)#(?!\S)")


class _Typed(NamedTuple):
    names: list[str]
    tokens: Tokens
    dictionary: bool  # else surface phones


class PhoneStrings:
    def __init__(self, language: Language) -> None:
        self.language = language
        self._parsers: dict[tuple[bool, bool], StringParser] = {}

    def parse(
        self, texts: Sequence[str], count: int, *, strict: bool, lexicon: bool | None
    ) -> Iterator[list[Parse] | InputError]:
        """For each text, its parses, best first."""
        typed = [self._try_to_read(text, count) for text in texts]
        readings: dict[int, tuple[StringParser, list[Reading]]] = {}
        for dictionary in {each.dictionary for each in typed if isinstance(each, _Typed)}:
            by_default = not dictionary and self._has_word_model
            parser = self._parser(dictionary, by_default if lexicon is None else lexicon)
            batch = {
                number: each.tokens
                for number, each in enumerate(typed)
                if isinstance(each, _Typed) and each.dictionary == dictionary
            }
            found = parser.read(list(batch.values()), count, repair=not strict)
            readings |= {number: (parser, own) for number, own in zip(batch, found, strict=True)}
        for number, (text, each) in enumerate(zip(texts, typed, strict=True)):
            if isinstance(each, InputError):
                yield each
            else:
                parser, own = readings[number]
                parses = [self._parse(text, each, parser, reading) for reading in own]
                yield parses or self._dead_end(each)

    @cached_property
    def _phonemes(self) -> Alphabet:
        return Alphabet(self.language.dictionary)

    @cached_property
    def _phones(self) -> Alphabet:
        return Alphabet(self.language.phone_rules)

    @cached_property
    def _typed(self) -> TypedPhonemes:
        return TypedPhonemes(self.language)

    @cached_property
    def _structure(self) -> WordStructure:
        return WordStructure(self.language)

    def _try_to_read(self, text: str, count: int) -> _Typed | InputError:
        try:
            typed = self._read(text)
        except InputError as error:
            return error
        if len(typed.names) * count > MAX_PARSED_PHONES:
            return InputError(f"its phones times nbest may come to at most {MAX_PARSED_PHONES:,}")
        return typed

    def _read(self, text: str) -> _Typed:
        """The symbols say which tier is meant. Any other case, and IPA, are read as phonemes."""
        words = [word for piece in _WORD_BREAK.split(text) if (word := _symbols(piece))]
        names = [name for word in words for name in word]
        if not 0 < len(names) <= MAX_PHONES:
            raise InputError(f"a phone string has from 1 to {MAX_PHONES:,} phones")
        dictionary = self._phonemes.numbers.keys() >= set(names)
        if not dictionary and not self._phones.numbers.keys() >= set(names):
            try:
                words = [list(self._typed.read(" ".join(word))) for word in words]
            except InputError:
                raise self._unknown(names) from None
            names, dictionary = [name for word in words for name in word], True
        alphabet = self._phonemes if dictionary else self._phones
        breaks, place = [], 0
        for word in words[:-1]:
            place += len(word)
            breaks.append(place)
        numbers = [alphabet.numbers[name] for name in names]
        return _Typed(names, Tokens(numbers, breaks if breaks or dictionary else None), dictionary)

    def _unknown(self, names: list[str]) -> InputError:
        known = max(
            (self._phonemes.numbers, self._phones.numbers),
            key=lambda numbers: sum(name in numbers for name in names),
        )
        place = next((n for n, name in enumerate(names) if name not in known), 0)
        close = get_close_matches(names[place][:20], list(known), 1)
        hint = f"; did you mean {close[0]}?" if close else ""
        return InputError(f"unknown phone {names[place][:20]} at position {place + 1}{hint}")

    def _dead_end(self, typed: _Typed) -> InputError:
        place, expected, could_end = self._parser(typed.dictionary, False).dead_end(typed.tokens)
        before = " ".join(typed.names[max(0, place - 4) : place])
        at_break = place in (typed.tokens.breaks or ())
        if place == len(typed.names) or (at_break and not could_end):
            problem = f"no rule lets a word end after {before}"
        elif place == 0 or at_break:
            problem = f"no rule allows {typed.names[place]} as a word's onset"
        else:
            problem = f"no rule allows {typed.names[place]} after {before}"
        choices = " ".join(
            expected + ["or"] * (bool(expected) and could_end) + ["the end"] * could_end
        )
        return InputError(f"parsing stopped at position {place + 1}: {problem}; expected {choices}")

    @cached_property
    def _has_word_model(self) -> bool:
        from angie.jobs.words.pronounced_model import FILE

        return self.language.model.has(FILE) and self.language.has_own_grammar

    @cached_property
    def _known_words(self) -> tuple[list[str], Automaton]:
        """As likely as the word model says or, with none, all alike."""
        from angie.jobs.words.pronounced_model import PronouncedModel

        if self._has_word_model:
            stored = PronouncedModel.load(self.language.model, self.language.phonemes)
            words, entries = stored.model.words, stored.entries
            priors = stored.model.unigrams[entries.words]
        else:
            words, analyser = list(self.language.lexicon), self._structure.analyser
            rows = [(n, each) for n, own in enumerate(analyser.known(words)) for each in own]
            entries = Entries.of([analyser.symbols(each) for _, each in rows], [n for n, _ in rows])
            priors = -np.log(max(len(words), 1))
        return words, prefix_tree(entries._replace(scores=entries.scores + priors))

    def _parser(self, dictionary: bool, lexicon: bool) -> StringParser:
        if (dictionary, lexicon) not in self._parsers:
            network = (
                self.language.columns if dictionary else self.language.spoken_columns
            ).network
            if lexicon:
                tree = self._known_words[1]
                network = with_pseudo_words(tree, network, NONE, penalty=PSEUDO_WORD_PENALTY)
            parser = StringParser(self.language, network, dictionary=dictionary)
            self._parsers[dictionary, lexicon] = parser
        return self._parsers[dictionary, lexicon]

    def _parse(self, text: str, typed: _Typed, parser: StringParser, reading: Reading) -> Parse:
        ends = [place for place, symbol in enumerate(reading.symbols) if symbol == EDGE]
        words = []
        for before, end in pairwise([-1, *ends]):
            first, given = before + 1, None
            if typed.dictionary and not reading.repairs:
                given = typed.names[reading.steps[first] : reading.steps[end]]
            if reading.labels[end] == NONE:
                word = self.language.trees.word_parse(reading.labels[first:end], None, given)
            else:
                word = self._known_word(reading.labels[end], reading.symbols[first:end])
            if reading.terminals:
                _hang_phones(word.tree, reading.terminals[first:end], parser)
            words.append(word)
        return Parse(text, reading.score, reading.repairs, words)

    def _known_word(self, label: int, symbols: Sequence[int]) -> WordParse:
        word = self._known_words[0][label], tuple(self.language.spelled[each] for each in symbols)
        return self._structure.analyser.word_parse(self._structure.analyses([word])[word])


def _symbols(piece: str) -> list[str]:
    """Syllable dots are passed over, so that `parse` reads what it prints."""
    return [name for name in piece.split() if name != "."]


def _hang_phones(tree: Node, terminals: Sequence[Sequence[int]], parser: StringParser) -> None:
    phonemes = [node for node in tree.walk() if not node.children]
    for phoneme, own in zip(phonemes, terminals, strict=False):
        phoneme.children = [Node("phone", parser.alphabet.terminals[each], []) for each in own]
