"""Forced alignment: where each word, morph, syllable and phone of a transcript lies in time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Lock

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.acoustics.landmarks import Landmarks
from angie.acoustics.loading import Acoustics, load_front_end
from angie.errors import InputError
from angie.formats.audio import Audio
from angie.formats.recordings import Recording
from angie.jobs.aligning import misfits
from angie.jobs.aligning.alignment import AlignedWord, Alignment
from angie.jobs.speech.graph_search import graph_parts, search_parts
from angie.jobs.speech.timed_words import TIME_DIGITS, HeardWord, PathReader, PhoneMapLike, Span
from angie.jobs.words.analysis import Analysis
from angie.jobs.words.typed_phonemes import UserWords
from angie.jobs.words.vocabulary import Term, Vocabulary
from angie.model import ModelLike
from angie.results import Node
from angie.search.decoder import Decoder
from angie.search.layout import Pruning
from angie.sublexical.durations import DurationModel
from angie.sublexical.language import Language
from angie.sublexical.transcript import WordArc, word_network

MAX_TOKENS = 200_000  # about twenty hours of speech
# Wide enough to squeeze in a few words that were never said, and find the way again.
PRUNING = Pruning(beam=250.0, cap=300)
_ANNOTATION = re.compile(r"\[[^\[\]\n]{1,60}\]|<[^<>\n]{1,60}>|\{[^{}\n]{1,60}\}")


@dataclass(frozen=True)
class _Choice:
    """One pronunciation of one word of the transcript."""

    word: str
    term: Term
    analysis: Analysis


class Aligner:
    """Aligns transcripts with recordings. Threads may share one.

    `words` is a lexicon that overrides the model's. `phone_map` maps the model's phones onto those
    of the acoustics, for a language that has none of its own. A transcript whose fit is below
    `min_fit` is refused.
    """

    def __init__(
        self,
        model: ModelLike = None,
        acoustics: Acoustics = None,
        *,
        words: UserWords = None,
        phone_map: PhoneMapLike = None,
        min_fit: float | None = None,
    ) -> None:
        self.language = Language(model)
        self.front_end = load_front_end(acoustics, self.language.model)
        self.vocabulary = Vocabulary(self.language, words)
        self.durations = DurationModel.load(self.language.model)
        states = self.front_end.fine_states
        self._reader = PathReader(self.language, self.front_end.phones, states, phone_map)
        self._phone_loop = misfits.phone_loop(self._reader)
        self._vocabulary_lock = Lock()
        self._tolerance = misfits.TOLERANCES[self.front_end.name]
        usual = self._tolerance.min_fit if phone_map is None else misfits.BORROWED_MIN_FIT
        self.min_fit = usual if min_fit is None else min_fit

    def align(
        self,
        audio: Audio | PhoneGraph,
        text: str,
        *,
        channel: int | None = None,
        start: float = 0.0,
        end: float | None = None,
    ) -> Alignment:
        """Raises InputError if `text` cannot be read, or does not fit the audio."""
        arcs, choices = self._word_graph(self._terms(_ANNOTATION.sub(" ", text).split()))
        network = word_network(arcs, last=arcs[-1].target if arcs else 0)
        decoder = Decoder(network, self._reader.table, pruning=PRUNING)
        landmarks = Landmarks()
        parts = graph_parts(self.front_end, audio, channel, start, end, landmarks)
        gauge = misfits.Gauge(self._phone_loop, self._reader.table.pause, self._tolerance)
        lattice, times = search_parts(decoder, gauge.watch(parts))
        times = landmarks.sharpened(times)
        gauge.follow(lattice, times)
        paths = lattice.best()
        heard = self._reader.words(paths.moves_of(0), network, times) if len(paths) else []
        words = [self._word(each, choices[each.word], gauge) for each in heard]
        if not lattice.complete:
            raise misfits.unfinished(words)
        start, end = np.round(times[[0, -1]], TIME_DIGITS).tolist()
        fit, found = misfits.find_misfits(words, gauge, start, end)
        if fit < self.min_fit:
            raise misfits.poor_fit(fit, self.min_fit, found)
        pieces = [self._pieces(each, choices[each.word].analysis) for each in heard]
        return Alignment(
            start=start,
            end=end,
            words=words,
            morphs=[span for morphs, _ in pieces for span in morphs],
            syllables=[span for _, syllables in pieces for span in syllables],
            phones=list(self._reader.phones(heard, start, end)),
            speaking_rate=self._rate([word.tree for word in words]),
            fit=fit,
            misfits=found,
            unspoken=_ANNOTATION.findall(text),
        )

    def align_recording(self, recording: Recording, channel: int | None = None) -> Alignment:
        """Aligns one of `find_recordings` with the transcript that it has."""
        if (text := recording.transcript()) is None:
            raise InputError(
                "it has no transcript: give --text or --transcripts, or put a .lab or .txt file "
                "beside the audio"
            )
        return self.align(
            recording.path, text, channel=channel, start=recording.start, end=recording.end
        )

    def _terms(self, tokens: Sequence[str]) -> list[Term]:
        if len(tokens) > MAX_TOKENS:
            raise InputError(f"a transcript may have at most {MAX_TOKENS:,} words")
        distinct, terms = list(dict.fromkeys(tokens)), {}
        with self._vocabulary_lock:
            for token, term in zip(distinct, self.vocabulary.look_up(distinct), strict=True):
                if isinstance(term, InputError):
                    raise InputError(f"the transcript's word {token[:40]!r}: {term}")
                terms[token] = term
            self.vocabulary.report_guesses(terms.values())
        return [terms[token] for token in tokens if terms[token].pronunciations]

    def _word_graph(self, terms: Sequence[Term]) -> tuple[list[WordArc], list[_Choice]]:
        """A term's readings run side by side, each a chain of one or more words."""
        arcs, choices, first = [], [], 0
        for term in terms:
            last = first + 1 + sum(len(said.words) - 1 for said in term.pronunciations)
            between = iter(range(first + 1, last))
            for said in term.pronunciations:
                places = [first, *(next(between) for _ in said.words[1:]), last]
                for number, (word, analysis) in enumerate(
                    zip(said.words, said.analyses, strict=True)
                ):
                    symbols = self.vocabulary.analyser.symbols(analysis)
                    score = 0.0 if number else said.score
                    arcs.append(WordArc(places[number], places[number + 1], symbols, score))
                    choices.append(_Choice(word, term, analysis))
            first = last
        return arcs, choices

    def _word(self, heard: HeardWord, choice: _Choice, gauge: misfits.Gauge) -> AlignedWord:
        analysis, trees = choice.analysis, self.language.trees
        tree = heard.timed(trees.tree(analysis.columns, analysis.letters))
        start, end = heard.edges[0], heard.edges[-1]
        return AlignedWord(
            word=choice.word,
            start=start,
            end=end,
            typed=choice.term.text,
            phonemes=" ".join(analysis.phonemes or trees.spell(analysis.columns)),
            guessed=choice.word in choice.term.guessed,
            fit=gauge.fit([(start, end)]),
            rate=self._rate([tree]),
            tree=tree,
        )

    def _pieces(self, heard: HeardWord, analysis: Analysis) -> tuple[list[Span], list[Span]]:
        """A word's morphs and its syllables."""
        trees, parse = self.language.trees, self.vocabulary.analyser.word_parse(analysis)
        morphs, syllables = (
            [
                Span(label, heard.edges[first], heard.edges[stop])
                for label, (first, stop) in zip(labels, spans, strict=True)
            ]
            for labels, spans in (
                (parse.morphs, trees.morph_spans(analysis.columns)),
                (parse.syllables, trees.syllable_spans(analysis.columns)),
            )
        )
        return morphs, syllables

    def _rate(self, trees: list[Node]) -> float | None:
        return round(self.durations.speaking_rate(trees), 3) if self.durations and trees else None
