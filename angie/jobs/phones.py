"""Phonetic recognition: the phones of a recording, with no vocabulary."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from angie.acoustics.loading import Acoustics, load_front_end
from angie.errors import ModelError, UsageError
from angie.jobs.speech.graph_search import Speech, graph_parts, search_parts
from angie.jobs.speech.timed_words import TIME_DIGITS, HeardWord, PathReader, PhoneMapLike, Span
from angie.jobs.speech.word_rescoring import rescored_moves
from angie.jobs.words.word_names import WordNames
from angie.model import ModelLike
from angie.results import Node
from angie.search.decoder import Decoder
from angie.search.lattice import Lattice
from angie.search.layout import Pruning, Weights
from angie.sublexical import histories
from angie.sublexical.durations import DurationModel
from angie.sublexical.language import Language
from angie.sublexical.variant_table import direct_table


class Settings(NamedTuple):
    """Tuned by tools/alignment/tune_phones.py. `network` weighs the columns or the n-gram."""

    network: float
    per_phone: float
    variants: float = 1.0
    edges: float = 1.0
    durations: float = 0.3
    beam: float = 6.0
    cap: int = 80


SETTINGS = {
    "columns": Settings(network=0.8, per_phone=-1.0, variants=0.6),
    "short-columns": Settings(network=0.6, per_phone=-0.5, variants=1.3),
    "trigram": Settings(network=0.4, per_phone=-1.0, beam=8.0),
    "bigram": Settings(network=0.8, per_phone=0.0, beam=8.0),
}
# Three states a phone need more room, and the mixtures' scores want less of the rest.
GAUSSIAN_CHANGES = {"network": 0.6, "variants": 0.6, "per_phone": 0.0, "cap": 250}
RESCORING_BEAM = 3.0


@dataclass
class FoundWord:
    word: str | None  # None for a pseudo-word: one that the lexicon lacks
    phonemes: str
    start: float
    end: float
    tree: Node

    @property
    def shown(self) -> str:
        return self.word or f"/{self.phonemes}/"


@dataclass
class PhoneResult:
    """`phones` tile the time from `start` to `end`. A flat n-gram finds no words."""

    start: float
    end: float
    phones: list[Span]
    words: list[FoundWord]

    def to_json(self) -> dict[str, Any]:
        return {
            "phones": [span.to_json("phone") for span in self.phones],
            "words": [vars(word) | {"tree": word.tree.to_json()} for word in self.words],
        }


class PhoneRecognizer:
    """Recognises phones under `lm`, one of `SETTINGS`. Threads may share one.

    With `durations`, the duration model rescores the words that the columns found.
    """

    def __init__(
        self,
        model: ModelLike = None,
        acoustics: Acoustics = None,
        *,
        lm: str = "columns",
        durations: bool = False,
        phone_map: PhoneMapLike = None,
    ) -> None:
        self._flat = lm in histories.PHONE_ORDERS
        if lm not in SETTINGS or (durations and self._flat):
            raise UsageError(f"the lm is one of {', '.join(SETTINGS)}; durations need columns")
        self.language = language = Language(model)
        self.front_end = front_end = load_front_end(acoustics, language.model)
        changes: dict[str, Any] = GAUSSIAN_CHANGES if front_end.name == "gaussian" else {}
        self.settings = SETTINGS[lm]._replace(**changes)
        if phone_map:  # The front end knows where the words of its own language part.
            self.settings = self.settings._replace(edges=0.0)
        self._durations = DurationModel.load(language.model) if durations else None
        if durations and not self._durations:
            message = "this model has no durations; run `angie train durations`"
            raise ModelError(message, language.model.place(""))
        self._reader = PathReader(language, front_end.phones, front_end.states, phone_map)
        if self._flat:
            ngram, self._phones = histories.phone_ngram(language.model, lm)
            if self._phones != language.phones:
                message = "the grammar's phones have changed; run `angie train phones`"
                raise ModelError(message, language.model.place(histories.PHONE_FILE))
            units = [[], *(self._reader.units[phone] for phone in self._phones)]
            self._network = ngram.to_automaton()
            table = direct_table(units, self._reader.table.terminal_count)
        else:
            short = lm == "short-columns"
            self._network = (
                language.spoken_columns.network if short else histories.column_network(language)
            )
            table, self._names = self._reader.table, WordNames(language)
        self._decoder = Decoder(self._network, table, leading_pause=not self._flat)

    def phones(
        self,
        audio: Speech,
        *,
        channel: int | None = None,
        start: float = 0.0,
        end: float | None = None,
    ) -> PhoneResult:
        parts = graph_parts(self.front_end, audio, channel, start, end)
        lattice, times = search_parts(self._weighted(), parts)
        times = times.round(TIME_DIGITS)
        start, end = times[[0, -1]].tolist()
        moves = self._best_moves(lattice, times)
        if self._flat:
            return PhoneResult(start, end, self._flat_phones(moves, times), [])
        heard = self._reader.words(moves, self._network, times)
        phones = list(self._reader.phones(heard, start, end))
        return PhoneResult(start, end, phones, [self._word(each) for each in heard])

    def _weighted(self) -> Decoder:
        settings = self.settings
        weights = Weights(
            network=settings.network,
            variants=settings.variants,
            edges=settings.edges,
            per_terminal=settings.per_phone / self.front_end.states,
        )
        pruning = Pruning(settings.beam, settings.cap, RESCORING_BEAM if self._durations else 0)
        decoder = self._decoder.pruned(pruning)
        decoder.weights = weights
        return decoder

    def _best_moves(self, lattice: Lattice, times: np.ndarray) -> np.ndarray:
        if not (self._durations and lattice.complete):
            return lattice.best().moves_of(0)
        durations, trees = self._durations, self.language.trees

        def score(moves: np.ndarray) -> float:
            (word,) = self._reader.words(moves, self._network, times)
            return self.settings.durations * durations.score(word.timed(trees.tree(word.labels)))

        return rescored_moves(lattice, score)

    def _flat_phones(self, moves: np.ndarray, times: np.ndarray) -> list[Span]:
        moves = moves[moves["arc"] >= 0]
        tokens = self._network.arcs["label"][moves["arc"]].tolist()
        edges = pairwise(np.append(times[moves["step"]], times[-1]).tolist())
        return [
            Span(self._phones[token - 1], *span) for token, span in zip(tokens, edges, strict=True)
        ]

    def _word(self, heard: HeardWord) -> FoundWord:
        phonemes = self.language.trees.spell(heard.labels)
        tree = heard.timed(self.language.trees.tree(heard.labels))
        tree.text = self._names.word(phonemes)
        return FoundWord(tree.text, " ".join(phonemes), heard.edges[0], heard.edges[-1], tree)
