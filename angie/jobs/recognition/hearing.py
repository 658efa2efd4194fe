"""Reads words, times, confidences and alternatives off one utterance's lattice."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.automaton import EDGE, NONE
from angie.formats.arpa import UNKNOWN
from angie.jobs.recognition.misfit import misfit
from angie.jobs.recognition.results import Alternative, RecognizedWord
from angie.jobs.recognition.word_list import WordList
from angie.search.confusion import Rival, WordPosteriors, consensus
from angie.search.decoder import Decoder
from angie.search.lattice import Lattice
from angie.search.word_graph import WordGraph

LEAST_RIVAL = 0.001  # the posterior below which a word is left out of a confusion network

Spell = Callable[[list[int]], tuple[str, str]]
"""From marked phonemes to a guessed spelling, and the phonemes as a dictionary prints them."""


class _Span(NamedTuple):
    label: int
    start: int
    end: int
    phonemes: list[int]


@dataclass(eq=False)
class Hearing:
    decoder: Decoder
    lattice: Lattice
    words: WordList
    graph: PhoneGraph
    posterior_scale: float
    spell: Spell

    @cached_property
    def _moves(self) -> np.ndarray:
        paths = self.lattice.best()
        return paths.moves_of(0) if len(paths) else paths.moves

    @cached_property
    def _best(self) -> list[_Span]:
        moves = self._moves[self._moves["arc"] >= 0]
        arcs = self.lattice.network.arcs[moves["arc"]]
        steps, symbols = moves["step"].tolist(), arcs["symbol"].tolist()
        spans, first = [], 0
        for edge in np.flatnonzero(arcs["symbol"] == EDGE).tolist():
            label = int(arcs["label"][edge])
            spans.append(_Span(label, steps[first], steps[edge], symbols[first:edge]))
            first = edge + 1
        return spans

    @cached_property
    def word_graph(self) -> WordGraph:
        return WordGraph.of(self.lattice, self.posterior_scale)

    @cached_property
    def _texts(self) -> list[str]:
        """The lattice's words, each once, though it be a part of several multiwords."""
        labels = {*self.word_graph.links["word"].tolist(), *(span.label for span in self._best)}
        parts = (part for label in sorted(labels - {NONE}) for part in self.words.parts(label))
        return list(dict.fromkeys(parts))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {text: number for number, text in enumerate(self._texts)}

    @cached_property
    def _posteriors(self) -> WordPosteriors:
        """Of `_texts`, so that `going_to` supports `going` and `to`, and is not their rival."""
        links = self.word_graph.links[self.word_graph.links["word"] != NONE]
        split = cache(self._split)
        parts = [split(*link) for link in links[["word", "start", "end"]].tolist()]
        links = links.repeat(list(map(len, parts)))
        spans = np.array([part for own in parts for part in own], int).reshape(-1, 3)
        links["word"], links["start"], links["end"] = spans.T
        return WordPosteriors(links)

    @cached_property
    def _confusion_network(self) -> list[list[Rival]]:
        return self._posteriors.confusion_network()

    def text(self) -> list[str]:
        """The best path's words, with pseudo-words not yet spelled."""
        return [part for span in self._best for part in self.words.parts(span.label)]

    def misfit(self, usual_seconds: np.ndarray, allowance: float) -> float:
        graph = self.graph
        if not self.decoder.weights.edges:  # as under a phone map: they are another language's
            graph = replace(graph, edges=np.zeros_like(graph.edges))
        return misfit(graph, self.lattice, self._moves, usual_seconds, allowance)

    def best_words(self) -> list[RecognizedWord]:
        parts = (part for span in self._best for part in self._split(*span[:3]))
        return [self._timed(Rival(*part, self._posteriors.confidence(*part))) for part in parts]

    def consensus_words(self) -> list[RecognizedWord]:
        return list(map(self._timed, consensus(self._confusion_network)))

    def confusions(self) -> list[list[RecognizedWord]]:
        slots = (
            [self._timed(rival) for rival in rivals if rival.posterior >= LEAST_RIVAL]
            for rivals in self._confusion_network
        )
        return [slot for slot in slots if slot]

    def alternatives(self, count: int) -> list[Alternative]:
        """Distinct sentences. Only one that lies within the lattice's beam can be found."""
        links, parts = self.word_graph.links[["word", "start", "end"]], cache(self.words.parts)

        def text(chosen: list[int]) -> str:
            spans = links[chosen].tolist()
            return " ".join(self._written(w, *steps)[0] for n, *steps in spans for w in parts(n))

        sentences = islice(self.word_graph.sentences(parts), count)
        return [Alternative(text(chosen), score) for score, chosen in sentences]

    def _split(self, label: int, start: int, end: int) -> list[tuple[int, int, int]]:
        """A label's words and their steps. Each gets one step, and the rest by its length."""
        parts = self.words.parts(label)
        letters, spare = list(accumulate(map(len, parts), initial=0)), end - start - len(parts)
        cuts = [start + n + spare * at // (letters[-1] or 1) for n, at in enumerate(letters)]
        return [
            (self._numbers[part], *steps) for part, steps in zip(parts, pairwise(cuts), strict=True)
        ]

    def _written(self, text: str, start: int, end: int) -> tuple[str, str | None]:
        """A pseudo-word has phonemes, and a spelling where the best path has one."""
        if text != UNKNOWN:
            return text, None
        for span in self._best:
            if span.label == self.words.pseudo and span.start <= (start + end) // 2 < span.end:
                return self.spell(span.phonemes)
        return text, ""

    def _timed(self, rival: Rival) -> RecognizedWord:
        text, phonemes = self._written(self._texts[rival.word], rival.start, rival.end)
        start, end = self.graph.times[[rival.start, rival.end]].tolist()
        return RecognizedWord(text, start, end, rival.posterior, phonemes)
