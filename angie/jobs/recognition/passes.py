"""Plugs a word list, an n-gram and a sentence parser into the decoder."""

import copy
import threading
from functools import cached_property

import numpy as np

from angie.automaton import Automaton
from angie.jobs.recognition.settings import Settings
from angie.jobs.recognition.word_list import WordList
from angie.search.decoder import Decoder
from angie.search.layout import Pruning, Weights
from angie.sentence.parser import SentenceParser
from angie.sentence.parser_automaton import OTHER, ParserAutomaton, symbols_of
from angie.sentence.word_model import JOINER
from angie.sublexical.language import Language
from angie.sublexical.prefix_tree import with_pseudo_words
from angie.sublexical.variant_table import VariantTable
from angie.text.folding import fold

MOST_PARSER_STATES = 2_000_000  # beyond this, the states found so far are forgotten
SKIP_RETURNED = 2 / 3  # of the parser's penalty for passing a word, where that is a pseudo-word


class Pass:
    """One way to search. With `fragments`, the parser goes on where no full parse can.

    With `pseudo`, a word may be any that its columns allow. Threads may share a pass.
    """

    def __init__(
        self,
        words: WordList,
        table: VariantTable,
        settings: Settings,
        *,
        ngram: Automaton | None = None,
        parser: SentenceParser | None = None,
        fragments: bool = False,
        pseudo: Language | None = None,
    ) -> None:
        self.words, self._table, self._settings = words, table, settings
        self.ngram, self._parser, self._pseudo = ngram, parser, pseudo
        self._penalties = settings.penalties if fragments else None
        self._per_thread = threading.local()

    def decoder(self) -> Decoder:
        """The calling thread's own, as a parser's automaton grows while it is searched."""
        if not self._parser:
            return self._shared
        own = getattr(self._per_thread, "decoder", None)
        if own is None or len(own.sentence.automaton.states) > MOST_PARSER_STATES:
            own = self._per_thread.decoder = copy.copy(self._shared)
            own.sentence = ParserAutomaton(self._parser, self._penalties, self._multiwords)
        return own

    @cached_property
    def _multiwords(self) -> list[str]:
        return [fold(name) for name in self.words.names if JOINER in name]

    @cached_property
    def _shared(self) -> Decoder:
        words, settings = self.words, self._settings
        network = words.tree
        if self._pseudo:
            # A pseudo-word's look-ahead is the word model's score for it, which the tree's words
            # pay early; it is left out here, so the penalty is all that pruning sees.
            if self.ngram:
                columns, penalty = self._pseudo.columns.network, settings.pseudo_word_penalty
            else:
                # They stand for common words too, and would run together if each cost a whole skip.
                columns = self._pseudo.spoken_columns.network
                penalty = -settings.penalties.skip * SKIP_RETURNED
            network = with_pseudo_words(network, columns, words.pseudo, penalty=penalty)
        share, sentence_symbols = 0.0, None
        if self._parser:
            share = settings.parser_share if self.ngram else 1.0
            symbols = symbols_of(self._parser, self._multiwords)
            sentence_symbols = np.array([symbols.get(fold(name), OTHER) for name in words.names])
        weights = Weights(
            network=settings.language,
            variants=settings.variants,
            words=settings.language * (1 - share),
            sentence=settings.language * share,
            per_word=settings.per_word,
            per_terminal=settings.per_phone,
            edges=settings.edges,
        )
        strict = self._parser and not self._penalties
        beam = settings.grammar_beam if strict else settings.beam
        return Decoder(
            network,
            self._table,
            words=self.ngram,
            word_symbols=words.tokens,
            sentence_symbols=sentence_symbols,
            weights=weights,
            pruning=Pruning(beam, round(settings.cap), settings.lattice_beam),
        )
