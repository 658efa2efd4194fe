"""The sentence parser as the search sees it: an automaton over words that grows on demand.

A column of the chart is a state with an arc for every word that can come next, scored by its best
parse. Advancement counts put further states in front of it, for the parser's place and for ever
longer runs of words. Each has the words that were counted there, and falls back to the one before.

The search takes few of all those arcs, so each leads to a *pending* state, and the word is parsed
only if that state is expanded. It then falls back to the state that the word gives.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from angie.automaton import ARC, NONE, STATE, UNEXPANDED, Automaton
from angie.sentence.counts import BOUNDARY, HISTORY, SentenceCounts
from angie.sentence.parse_states import RESTART, START, ParseStates
from angie.sentence.parser import SentenceParser
from angie.sentence.word_model import JOINER, follow

OTHER = 0  # the symbol of every word that the parser has not met; the rest follow, in order
DISCOUNTS = np.array([0.0, 0.8, 1.1, 1.4])  # taken from a count of 0, 1, 2, and 3 or more
RESERVE = 0.5  # counts that any context leaves to the wider ones, besides


class Penalties(NamedTuple):
    """What it costs, in nats, to go on where no full parse can."""

    fragment: float = 3.0  # to begin a new fragment
    unfinished: float = 3.0  # more, if the one before breaks off in the middle of a rule
    skip: float = 6.0  # more again, for a word that begins no fragment


_FORBIDDEN = Penalties(math.inf, math.inf, math.inf)


class _Context(NamedTuple):
    parse: int  # among the ParseStates
    history: tuple[str, ...]


class _Row(NamedTuple):
    """One context's discounted probabilities, and the share that it leaves to the wider one."""

    symbols: np.ndarray
    chances: np.ndarray
    end: float
    spare: float


def symbols_of(parser: SentenceParser, multiwords: Iterable[str] = ()) -> dict[str, int]:
    """The words of the grammar and of its examples, and the multiwords that are made of them."""
    counted = (word for row in parser.counts.places.values() for word in row)
    own = {*parser.words, *counted} - {BOUNDARY}
    whole = {text for text in multiwords if own.issuperset(text.split(JOINER))} - own
    return {text: symbol for symbol, text in enumerate(sorted(own) + sorted(whole), OTHER + 1)}


class ParserAutomaton:
    """Without `penalties`, only the grammar's own sentences are accepted. Not thread-safe."""

    def __init__(
        self,
        parser: SentenceParser,
        penalties: Penalties | None = None,
        multiwords: Iterable[str] = (),
    ) -> None:
        self.symbols = symbols_of(parser, multiwords)
        single = symbols_of(parser)
        self._words = [["<unk>"], *([t] if t in single else t.split(JOINER) for t in self.symbols)]
        # A multiword's arc scores its first word. Its pending state pays for the others.
        self._firsts = np.array([OTHER, *(single[words[0]] for words in self._words[1:])])
        self._parses = ParseStates(parser.network, self.symbols)
        self._counts: SentenceCounts = parser.counts
        self._penalties = penalties or _FORBIDDEN
        self._states, self._arcs = np.empty(0, STATE), np.empty(0, ARC)
        self._sources = np.empty((0, 2), np.int32)  # of a pending state: a state, and a symbol
        self._state_count = self._arc_count = 0
        self._contexts: dict[int, _Context] = {}
        self._column = cache(self._add_column)
        self._advanced = cache(self._add_advanced)
        self._row = cache(self._row_of)

        every = np.arange(len(self._words))
        self._fragment_scores = np.full(len(every), -self._penalties.skip)
        self._any_word = self._add(_Context(RESTART, ()), every, 0.0 * every, NONE, 0.0, -math.inf)
        self._column(RESTART)
        self._start = self._advanced(START, (BOUNDARY,))

    @property
    def automaton(self) -> Automaton:
        states, arcs = self._states[: self._state_count], self._arcs[: self._arc_count]
        return Automaton(states, arcs, self._start)

    def expand(self, states: Sequence[int]) -> None:
        for state in states:
            if self._states["first"][state] == UNEXPANDED:
                source, symbol = self._sources[state].tolist()
                target, score = self._after(self._contexts[source], self._words[symbol])
                self._states[state] = (0, 0, target, score, score + self._states["final"][target])

    def score(self, words: Iterable[str]) -> float:
        """Of a whole sentence, as the search would score it."""
        state, total = self._start, 0.0
        for word in words:
            state, score = follow(self.automaton, state, self.symbols.get(word, OTHER))
            if score == -math.inf:
                return score
            self.expand([state])
            total += score
        return total + float(self._states["final"][state])

    def _after(self, context: _Context, words: list[str]) -> tuple[int, float]:
        """The state that the words lead to, and what their arc has not yet scored."""
        parse, rest = self._parses.after(context.parse, words[0])
        state = self._advanced(parse, (*context.history, words[0])[-HISTORY:])
        if self._counts.places:
            rest = 0.0  # each column then sums to 1 by itself
        if len(words) > 1:
            pending, score = follow(self.automaton, state, self.symbols[words[1]])
            state, more = self._after(self._contexts[self._sources[pending, 0]], words[1:])
            rest += score + more
        return state, rest

    def _add_column(self, parse: int) -> int:
        scores, final = self._parses.next_words(parse), self._parses.columns[parse].final
        ending = -math.inf if final is None else final
        if self._counts.places and (mass := np.exp(scores).sum() + math.exp(ending)):
            scores, ending = scores - math.log(mass), ending - math.log(mass)
        scores = scores[self._firsts]
        symbols = np.flatnonzero(scores > -np.inf)
        fragment, unfinished, skip = self._penalties
        if parse == RESTART:
            self._fragment_scores[symbols] = scores[symbols]
            onward = self._any_word, -skip, 0.0
        else:
            ending = max(ending, -fragment - unfinished)
            onward = self._column(RESTART), ending - (0 if final is None else fragment), ending
        return self._add(_Context(parse, ()), symbols, scores[symbols], *onward)

    def _add_advanced(self, parse: int, history: tuple[str, ...]) -> int:
        """The state for as much of a history as was counted; with none, for the parser's place."""
        if history:
            wider, row = self._advanced(parse, history[1:]), self._row(False, " ".join(history))
        else:
            wider, row = self._column(parse), self._row(True, self._parses.place(parse))
        if not row:
            return wider
        # A word or an end that the wider context forbids stays forbidden.
        chances = np.exp(self._scores(wider)[row.symbols])
        allowed = np.flatnonzero(chances)
        scores = np.log((row.chances + row.spare * chances)[allowed])
        if (final := float(self._states["final"][wider])) > -math.inf:
            final = np.logaddexp(math.log(row.end or 1e-300), math.log(row.spare) + final)
        context = _Context(parse, history)
        return self._add(context, row.symbols[allowed], scores, wider, math.log(row.spare), final)

    def _scores(self, state: int) -> np.ndarray:
        """Of every symbol in a state, with back-off."""
        first, stop, fallback, toll, _ = self._states[state].item()
        if fallback == self._any_word:
            return self._fragment_scores
        scores, arcs = self._scores(fallback) + toll, self._arcs[first:stop]
        scores[arcs["symbol"]] = arcs["score"]
        return scores

    def _row_of(self, is_place: bool, context: str) -> _Row | None:
        row: Counter[str] | None
        if not (row := (self._counts.places if is_place else self._counts.histories).get(context)):
            return None
        counts = np.array(list(row.values()))
        kept = (counts - DISCOUNTS[counts.clip(max=3)]) / (counts.sum() + RESERVE)
        chances = np.zeros(len(self._words))
        chances[[self.symbols.get(word, OTHER) for word in row]] = kept
        end = kept[list(row).index(BOUNDARY)] if BOUNDARY in row else 0.0
        chances[OTHER] = 0
        symbols = np.flatnonzero(chances := chances[self._firsts])
        return _Row(symbols, chances[symbols], end, 1 - kept.sum())

    def _add(
        self,
        context: _Context,
        symbols: np.ndarray,
        scores: np.ndarray,
        fallback: int,
        toll: float,
        final: float,
    ) -> int:
        """Makes a state, and after it a pending state for each of its arcs."""
        state, first = self._state_count, self._arc_count
        self._state_count += len(symbols) + 1
        self._arc_count += len(symbols)
        self._states = _with_room(self._states, self._state_count)
        self._sources = _with_room(self._sources, self._state_count)
        self._arcs = _with_room(self._arcs, self._arc_count)
        pending, arcs = slice(state + 1, self._state_count), self._arcs[first : self._arc_count]
        self._states[state] = (first, self._arc_count, fallback, toll, final)
        self._states["first"][pending] = UNEXPANDED
        self._sources[pending, 0], self._sources[pending, 1] = state, symbols
        arcs["symbol"] = arcs["label"] = symbols
        arcs["target"], arcs["score"] = np.arange(pending.start, pending.stop), scores
        self._contexts[state] = context
        return state


def _with_room(array: np.ndarray, size: int) -> np.ndarray:
    if size <= len(array):
        return array
    return np.concatenate([array, np.zeros((size, *array.shape[1:]), array.dtype)])
