"""Reads words, times, confidences and alternatives off one utterance's lattice."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.automaton import EDGE, NONE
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
            label = int(self.words.same[arcs["label"][edge]])
            spans.append(_Span(label, steps[first], steps[edge], symbols[first:edge]))
            first = edge + 1
        return spans

    @cached_property
    def word_graph(self) -> WordGraph:
        return WordGraph.of(self.lattice, self.posterior_scale)

    @cached_property
    def _posteriors(self) -> WordPosteriors:
        links = self.word_graph.links.copy()
        links["word"] = np.where(links["word"] == NONE, NONE, self.words.same[links["word"]])
        return WordPosteriors(links)

    @cached_property
    def _confusion_network(self) -> list[list[Rival]]:
        return self._posteriors.confusion_network()

    def text(self) -> list[str]:
        """The best path's words, with pseudo-words not yet spelled."""
        return [part for span in self._best for part in self.words.parts(span.label)]

    def misfit(self, allowance: float) -> float:
        return misfit(self.graph, self._moves, self.lattice.variants.pause, allowance)

    def best_words(self) -> list[RecognizedWord]:
        confidence = self._posteriors.confidence
        rivals = (Rival(*span[:3], confidence(*span[:3])) for span in self._best)
        return [word for rival in rivals for word in self._split(self._timed(rival))]

    def consensus_words(self) -> list[RecognizedWord]:
        chosen = consensus(self._confusion_network)
        return [word for rival in chosen for word in self._split(self._timed(rival))]

    def confusions(self) -> list[list[RecognizedWord]]:
        slots = (
            [self._timed(rival) for rival in rivals if rival.posterior >= LEAST_RIVAL]
            for rivals in self._confusion_network
        )
        return [slot for slot in slots if slot]

    def alternatives(self, count: int) -> list[Alternative]:
        """Distinct sentences. Only one that lies within the lattice's beam can be found."""
        links = self.word_graph.links
        return [
            Alternative(
                " ".join(
                    self._written(*links[n][["word", "start", "end"]].item())[0] for n in chosen
                ),
                score,
            )
            for score, chosen in islice(self.word_graph.sentences(cache(self.words.parts)), count)
        ]

    def _written(self, label: int, start: int, end: int) -> tuple[str, str | None]:
        """A label's text. A pseudo-word has phonemes and a spelling where the best path has one."""
        if label == self.words.pseudo:
            for span in self._best:
                if span.label == label and span.start <= (start + end) // 2 < span.end:
                    return self.spell(span.phonemes)
            return self.words.names[label], ""
        return " ".join(self.words.parts(label)), None

    def _timed(self, rival: Rival) -> RecognizedWord:
        text, phonemes = self._written(*rival[:3])
        start, end = self.graph.times[[rival.start, rival.end]].tolist()
        return RecognizedWord(text, start, end, rival.posterior, phonemes)

    @staticmethod
    def _split(whole: RecognizedWord) -> Iterator[RecognizedWord]:
        """A multiword's time is shared among its words by their lengths."""
        parts = whole.word.split()
        edges = list(accumulate(map(len, parts), initial=0))
        times = np.interp(edges, [0, edges[-1]], [whole.start, whole.end]).tolist()
        for part, start, end in zip(parts, times, times[1:], strict=False):
            yield replace(whole, word=part, start=start, end=end)
