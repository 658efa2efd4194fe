"""Counts what people really said: the variants of phonemes, and the columns of running speech."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from angie.automaton import EDGE, NONE
from angie.errors import InputError
from angie.files import PathLike
from angie.formats.phone_strings import Transcription
from angie.grammar.realisations import Terminals
from angie.jobs.parsing.alphabet import Alphabet
from angie.jobs.parsing.strings import StringParser, Tokens
from angie.jobs.words.analysis import Analysis
from angie.jobs.words.vocabulary import Vocabulary
from angie.model import Model, ModelLike
from angie.sublexical import counts
from angie.sublexical.columns import ColumnCounts
from angie.sublexical.language import Language
from angie.sublexical.transcript import transcript_network
from angie.sublexical.variants import Event, events_in
from angie.training.histories import train_histories

log = logging.getLogger("angie")

MAX_PASSES = 3
SETTLED = 0.01  # the share of utterances whose parse a pass may still change
DICTIONARY_WEIGHT = 0.05  # of a dictionary entry against a spoken word; it keeps rare columns known


@dataclass
class Parsed:
    said: list[tuple[str, Terminals]]  # each phoneme and word edge, with its phones
    arcs: list[int]  # of the column network
    words: list[list[int]]  # column numbers


def train_phones(
    transcriptions: Iterable[Transcription], out: PathLike, *, model: ModelLike = None
) -> Model:
    """Writes a copy of `model` whose phone probabilities are those of the transcriptions.

    They are parsed with the model's present probabilities and then with their own counts, until
    the parses settle. One that the grammar does not allow is named and left out.
    """
    base, transcriptions = Model.open(model), list(transcriptions)
    with Model.writing(out, base=base) as draft:
        parser = _TranscriptionParser(Language(base), transcriptions)
        parses: list[Parsed | None] = []
        for number in range(1, MAX_PASSES + 1):
            before, parses = parses, parser.parse(Language(draft))
            good = [each for each in parses if each]
            if not good:
                raise InputError("the grammar allows none of the transcriptions")
            save_speech_counts(Language(draft), good)
            same = sum(old == new for old, new in zip(before, parses, strict=False))
            log.info("Pass %d changed %d of %d parses.", number, len(parses) - same, len(parses))
            if same >= (1 - SETTLED) * len(parses):
                break
        if failed := [
            each for each, parse in zip(transcriptions, parses, strict=True) if not parse
        ]:
            named = ", ".join(str(each.place) for each in failed[:5])
            log.warning("Left out %d transcriptions that do not parse: %s", len(failed), named)
        speech = ([phone for _, phones in each.said for phone in phones] for each in good)
        train_histories(draft, Language(draft), (each.words for each in good), speech)
    return Model.open(out)


def save_speech_counts(language: Language, parses: Sequence[Parsed]) -> None:
    pause = language.phone_rules.pause or ""
    events: Counter[Event] = Counter(e for parse in parses for e in events_in(parse.said, pause))
    counts.save_variant_counts(language.model, events)
    arcs = np.fromiter(chain.from_iterable(parse.arcs for parse in parses), np.int64)
    spoken = ColumnCounts.of(language.columns, arcs)
    listed = counts.load_column_counts(language.model, counts.COLUMNS)
    if listed := listed and listed.for_grammar(language.grammar):
        spoken = spoken.plus(listed, DICTIONARY_WEIGHT)
    counts.save_column_counts(language.model, counts.SPOKEN_COLUMNS, spoken)


def _numbered(transcription: Transcription, numbers: Mapping[str, int]) -> Iterator[int]:
    """Phones may be typed in capitals, with | between words."""
    for typed in " ".join(transcription.phones).replace("|", " ").split():
        if (phone := typed if typed in numbers else typed.lower()) not in numbers:
            raise InputError(f"unknown phone {typed}", transcription.place)
        yield numbers[phone]


class _TranscriptionParser:
    def __init__(self, language: Language, transcriptions: Sequence[Transcription]) -> None:
        self.transcriptions = transcriptions
        numbers, vocabulary = Alphabet(language.phone_rules).numbers, Vocabulary(language)
        self.tokens = [Tokens(list(_numbered(each, numbers)), None) for each in transcriptions]
        words = list(dict.fromkeys(word for each in transcriptions for word in each.words))
        self.said = {
            word: [] if isinstance(term, InputError) else term.pronunciations
            for word, term in zip(words, vocabulary.look_up(words), strict=True)
        }

    def parse(self, language: Language) -> list[Parsed | None]:
        free = StringParser(language, language.spoken_columns.network, dictionary=False)
        return [
            self._parse(free, each.words, tokens) if tokens.numbers else None
            for each, tokens in zip(self.transcriptions, self.tokens, strict=True)
        ]

    def _parse(self, parser: StringParser, words: list[str], tokens: Tokens) -> Parsed | None:
        ways = [self.said[word] for word in words if self.said[word]]
        if ways:
            network = transcript_network(
                [[(way.symbols, way.score) for way in own] for own in ways]
            )
            parser = parser.over(network)
        readings = parser.read([tokens], repair=False)[0]
        if not readings:
            return None
        reading, language = readings[0], parser.language
        said = [
            (language.phonemes[symbol], tuple(language.phones[each] for each in terminals))
            for symbol, terminals in zip(reading.symbols, reading.terminals or [], strict=True)
        ]
        pairs = list(zip(reading.symbols, reading.labels, strict=True))
        if not ways:
            ends = [place for place, (symbol, _) in enumerate(pairs) if symbol == EDGE]
            return Parsed(
                said, reading.arcs, [reading.labels[a + 1 : b] for a, b in pairwise([-1, *ends])]
            )
        listed = [way for own in ways for way in own]
        chosen = [listed[label] for symbol, label in pairs if symbol == EDGE and label != NONE]
        analyses: list[Analysis] = [analysis for way in chosen for analysis in way.analyses]
        arcs = [arc for analysis in analyses for arc in analysis.arcs]
        return Parsed(said, arcs, [analysis.columns for analysis in analyses])
