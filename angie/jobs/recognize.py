"""Continuous recognition under an n-gram, a sentence grammar, or both."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

from angie.acoustics.graph import PhoneGraph
from angie.acoustics.loading import Acoustics, load_front_end
from angie.errors import InputError, UsageError
from angie.files import PathLike
from angie.formats.audio import SAMPLE_RATE
from angie.formats.jsgf.rules import SentenceGrammar
from angie.jobs.recognition.endpoints import ENDING_PAUSE, LONGEST_UTTERANCE, Endpointer
from angie.jobs.recognition.live import LiveRecognizer
from angie.jobs.recognition.results import Recognition, joined
from angie.jobs.recognition.settings import Settings
from angie.jobs.recognition.task import Task, Wanted, terms_of
from angie.jobs.speech.graph_search import LiveGraphs, Speech
from angie.jobs.speech.timed_words import PathReader, PhoneMapLike
from angie.jobs.speech.tracks import graph_tracks
from angie.jobs.words.pronounced_model import PronouncedModel
from angie.jobs.words.vocabulary import Term, Vocabulary
from angie.model import ModelLike
from angie.sentence.counts import SentenceCounts
from angie.sentence.parser import SentenceParser
from angie.sentence.word_model import WordModel, multiword
from angie.sublexical.durations import DurationModel
from angie.sublexical.language import Language
from angie.text.folding import fold

GENERAL = "general"  # as `lm`: the model's own n-gram


class Recognizer:
    """Turns speech into words and, with a grammar, into a tree and slots. Threads may share one.

    See `use` for `lm`, `jsgf` and `counts`. `words` is a lexicon that overrides the model's, and
    whose words join an n-gram's vocabulary. With `pseudo_words`, a word outside the vocabulary may
    come out flagged, with a guessed spelling.

    `task` is what it listens for. Keep one and assign it again later, to switch back at no cost.
    """

    task: Task

    def __init__(
        self,
        *,
        lm: PathLike | WordModel | None = None,
        jsgf: PathLike | SentenceGrammar | None = None,
        counts: PathLike | SentenceCounts | None = None,
        words: PathLike | Mapping[str, str] | None = None,
        pseudo_words: bool = False,
        model: ModelLike = None,
        acoustics: Acoustics = None,
        phone_map: PhoneMapLike = None,
        channel: int | None = None,
    ) -> None:
        self.language = language = Language(model)
        self.front_end = front_end = load_front_end(acoustics, language.model)
        self._channel = channel
        settings = Settings.load(language.model, front_end.name)
        if phone_map:  # The front end knows where the words of its own language part.
            settings = replace(settings, edges=0.0)
        vocabulary = Vocabulary(language, words, morphs=False)
        own = vocabulary.own_words
        self.task = Task(
            vocabulary,
            PathReader(language, front_end.phones, front_end.states, phone_map).table,
            settings,
            (DurationModel.load(language.model) or DurationModel()).usual_seconds(front_end.phones),
            pseudo_words=pseudo_words,
            new_words=tuple(map(multiword, own)),
            pronounced={fold(multiword(term.text)): term for term in terms_of(own, vocabulary)},
        )
        self.use(lm=lm, jsgf=jsgf, counts=counts)

    def use(
        self,
        *,
        lm: PathLike | WordModel | None = None,
        jsgf: PathLike | SentenceGrammar | None = None,
        counts: PathLike | SentenceCounts | None = None,
    ) -> None:
        """Switches to another n-gram, grammar or both; with neither, to the model's own n-gram.

        `lm` is an ARPA file or "general". `jsgf` is a grammar's path or its text, and `counts` are
        its probabilities from `angie train sentences`. Words added to a rule or class are lost.
        """
        if counts is not None and jsgf is None:
            raise UsageError("sentence counts need the grammar that they were trained for")
        parser = ngram = None
        if jsgf is not None:
            from angie.formats.jsgf.reader import load_jsgf  # dictation starts sooner without Lark

            if not isinstance(counts, SentenceCounts | None):
                counts = SentenceCounts.load(counts)
            parser = SentenceParser(load_jsgf(jsgf), counts)
        if lm == GENERAL or (lm is None and jsgf is None):
            ngram = self._general
        elif lm is not None:
            read = lm if isinstance(lm, WordModel) else WordModel.read(lm)
            ngram = PronouncedModel.of(read, self.task.vocabulary)
        classes = ngram.model.classes if ngram else {}
        task = replace(self.task, ngram=ngram, parser=parser, classes=classes)
        # An n-gram of the grammar's own domain helps its sentences, and a general one hinders them.
        self.task = replace(task, grammar_first=lm == GENERAL).prepared()

    def add_words(
        self, words: Iterable[str] | Mapping[str, str | None], into: str | None = None
    ) -> None:
        """Adds words or phrases: a list of spellings, or a mapping from them to phonemes or None.

        `into` names a rule of the grammar or a class of the n-gram. An n-gram needs none.
        """
        listed = [words] if isinstance(words, str) else words
        given = listed if isinstance(listed, Mapping) else dict.fromkeys(listed)
        given = {" ".join(text.split()): said for text, said in given.items() if text.strip()}
        pronounced = dict(self.task.pronounced)
        for text, phonemes in given.items():
            if phonemes:
                said = self.task.vocabulary.from_phonemes(phonemes, text)
                pronounced[fold(multiword(text))] = Term(text, [said], ())
        # One pronunciation of a whole phrase cannot be shared out among its words.
        phrases = [multiword(text) if phonemes else text for text, phonemes in given.items()]
        self.task = replace(self.task, pronounced=pronounced).with_words(phrases, into).prepared()

    def recognize(self, audio: Speech, **wanted: Any) -> Recognition:
        """A whole recording, as a path or (samples, rate). A long one is cut at its pauses.

        `nbest=N`, `confusions=True` and `lattice=True` add those to the result. Each word comes
        from the confusion network; with `consensus=False`, an n-best list, a grammar or
        pseudo-words, from the best path.
        """
        task, extras = self.task, Wanted(**wanted)
        tracks = graph_tracks(self.front_end, audio, self._channel)
        if extras.lattice and len(tracks) > 1:
            raise InputError("each channel has its own speaker; a lattice needs one --channel")
        head: list[PhoneGraph] = []
        for part in tracks[0]:
            head.append(part)
            if len(tracks) > 1 or part.times[-1] - head[0].times[0] > LONGEST_UTTERANCE:
                break
        else:
            return task.recognize(PhoneGraph.join(head), extras)

        start, last = float(head[0].times[0]), head[-1]

        def watched() -> Iterator[PhoneGraph]:
            nonlocal last
            for part in chain(head, tracks[0]):
                last = part
                yield part

        spoken = list(self._utterances(task, [watched(), *tracks[1:]], ENDING_PAUSE, extras))
        whole = joined(spoken or [task.recognize(last.section(0, 0), extras)], extras.nbest)
        return replace(whole, start=start, end=float(last.times[-1]))

    def utterances(
        self, audio: Speech, *, pause: float = ENDING_PAUSE, **wanted: Any
    ) -> Iterator[Recognition]:
        """A result for each utterance of a recording. One ends after `pause` seconds of pause."""
        tracks = graph_tracks(self.front_end, audio, self._channel)
        return self._utterances(self.task, tracks, pause, Wanted(**wanted))

    def live(
        self, rate: int = SAMPLE_RATE, *, pause: float = ENDING_PAUSE, **wanted: Any
    ) -> LiveRecognizer:
        """A stream to feed. Each utterance is heard with the task in force when it ends."""
        extras = Wanted(**wanted)
        return LiveRecognizer(
            LiveGraphs(self.front_end, rate, self._channel),
            self._endpointer(pause),
            lambda graph: self.task.recognize(graph, extras),
        )

    @cached_property
    def _general(self) -> PronouncedModel:
        return PronouncedModel.load(self.language.model, self.language.phonemes)

    def _utterances(
        self, task: Task, tracks: list[Iterator[PhoneGraph]], pause: float, wanted: Wanted
    ) -> Iterator[Recognition]:
        """In the order of their starts. Each speaker's words stay together."""

        def spoken(track: Iterator[PhoneGraph]) -> Iterator[Recognition]:
            heard = (task.recognize(graph, wanted) for graph in self._endpointer(pause).cut(track))
            return (result for result in heard if result.words)

        if len(tracks) == 1:
            return spoken(tracks[0])
        every = (each.said_by(n) for n, track in enumerate(tracks, 1) for each in spoken(track))
        return iter(sorted(every, key=lambda result: result.words[0].start))

    def _endpointer(self, pause: float) -> Endpointer:
        if not 0.1 <= pause <= 10:
            raise UsageError("the pause that ends an utterance must be from 0.1 to 10 seconds")
        return Endpointer(self.task.table.pause, pause)
