"""Forced alignment: where each word, morph, syllable and phone of a transcript lies in time."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from threading import Lock

from angie.acoustics.graph import PhoneGraph
from angie.acoustics.landmarks import Landmarks
from angie.acoustics.loading import Acoustics, load_front_end
from angie.errors import InputError
from angie.formats.audio import Audio
from angie.formats.recordings import Recording
from angie.jobs.aligning.alignment import AlignedWord, Alignment
from angie.jobs.aligning.listening import TOLERANCES, Ear
from angie.jobs.aligning.misfits import Attempt, poor_fit, whole_fit
from angie.jobs.aligning.pieces import PieceCutter
from angie.jobs.aligning.searches import Searcher
from angie.jobs.aligning.transcripts import Choice, Token, Transcript, read_tokens
from angie.jobs.speech.graph_search import graph_parts
from angie.jobs.speech.timed_words import TIME_DIGITS, HeardWord, PathReader, PhoneMapLike, Span
from angie.jobs.words.typed_phonemes import UserWords
from angie.jobs.words.vocabulary import Term, Vocabulary
from angie.model import ModelLike
from angie.sublexical.durations import DurationModel
from angie.sublexical.language import Language

MAX_TOKENS = 200_000  # about twenty hours of speech
BORROWED_MIN_FIT = 0.55  # another language's phones suit even the right words less well


class Aligner:
    """Aligns transcripts with recordings. Threads may share one.

    `words` is a lexicon that overrides the model's. `phone_map` maps the model's phones onto those
    of the acoustics, for a language that has none of its own. A transcript whose fit is below
    `min_fit` is refused; at 0, all its words are forced in.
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
        states, tolerance = self.front_end.fine_states, TOLERANCES[self.front_end.name]
        self._reader = PathReader(self.language, self.front_end.phones, states, phone_map)
        self._ear = Ear(self._reader, tolerance)
        self._cutter = PieceCutter(self.language, self._reader)
        self._searcher = Searcher(self._reader, self.vocabulary.analyser)
        self._vocabulary_lock = Lock()
        self._known: dict[str, Term] = {}
        usual = tolerance.min_fit if phone_map is None else BORROWED_MIN_FIT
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
        tokens, annotations = read_tokens(text)
        transcript = self._transcript(tokens)
        landmarks = Landmarks()
        heard = self._ear.listen(graph_parts(self.front_end, audio, channel, start, end, landmarks))
        heard = replace(heard, times=landmarks.sharpened(heard.times).round(TIME_DIGITS))
        pieces = self._cutter.pieces(heard, transcript)
        attempts = [self._searcher.best_attempt(each, forced=not self.min_fit) for each in pieces]
        alignment = self._alignment(attempts, *heard.times[[0, -1]].tolist())
        if alignment.fit < self.min_fit:
            raise poor_fit(alignment.fit, self.min_fit, alignment.misfits)
        alignment.unspoken[:0] = annotations
        return alignment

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

    def _transcript(self, tokens: Sequence[Token]) -> Transcript:
        if len(tokens) > MAX_TOKENS:
            raise InputError(f"a transcript may have at most {MAX_TOKENS:,} words")
        with self._vocabulary_lock:
            known = self._known = self._known if len(self._known) < MAX_TOKENS else {}
            new = list(dict.fromkeys(text for text, _ in tokens if text not in known))
            found = {}
            for text, term in zip(new, self.vocabulary.look_up(new), strict=True):
                if isinstance(term, InputError):
                    raise InputError(f"the transcript's word {text[:40]!r}: {term}")
                found[text] = term
            known |= found
            self.vocabulary.report_guesses(found.values())
        spoken = [token for token in tokens if known[token.text].pronunciations]
        return Transcript([known[each.text] for each in spoken], [each.aside for each in spoken])

    def _alignment(self, attempts: Sequence[Attempt], start: float, end: float) -> Alignment:
        heard = [word for each in attempts for word in each.words]
        phones = list(self._reader.phones(heard, start, end))
        misfits = [misfit for each in attempts for misfit in each.misfits]
        result = Alignment(start, end, [], [], [], phones, None, whole_fit(attempts), misfits, [])
        for each in attempts:
            for word, choice, fit in zip(each.words, each.choices, each.fits, strict=True):
                self._add_word(result, word, choice, each.transcript.terms[choice.place], fit)
            result.unspoken += each.unspoken_asides
        if rates := [(w.rate, w.end - w.start) for w in result.words if w.rate]:
            result.speaking_rate = round(fmean(*zip(*rates, strict=True)), 3)
        return result

    def _add_word(
        self, result: Alignment, heard: HeardWord, choice: Choice, term: Term, fit: float
    ) -> None:
        trees, analysis, edges = self.language.trees, choice.analysis, heard.edges
        parse = self.vocabulary.analyser.word_parse(analysis)
        tree = heard.timed(parse.tree)
        result.words.append(
            AlignedWord(
                word=choice.word,
                start=edges[0],
                end=edges[-1],
                typed=term.text,
                phonemes=" ".join(analysis.phonemes) or parse.phonemes,
                guessed=choice.word in term.guessed,
                fit=fit,
                rate=round(self.durations.speaking_rate([tree]), 3) if self.durations else None,
                tree=tree,
            )
        )
        for tier, labels, spans in (
            (result.morphs, parse.morphs, trees.morph_spans(analysis.columns)),
            (result.syllables, parse.syllables, trees.syllable_spans(analysis.columns)),
        ):
            for label, (first, stop) in zip(labels, spans, strict=True):
                tier.append(Span(label, edges[first], edges[stop]))
