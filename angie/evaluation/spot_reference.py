"""The true words and their times, which hits are judged against."""

import logging
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from angie.errors import InputError
from angie.files import PathLike, name_of, read_text
from angie.formats.alignments import parse_alignments
from angie.formats.audio import SAMPLE_RATE, read_audio
from angie.formats.ctm import parse_ctm
from angie.formats.json_lines import is_json
from angie.formats.recordings import Recording, find_recordings
from angie.jobs.batches.batch import Failure, run_batch
from angie.model import ModelLike
from angie.text.folding import fold, without_punctuation

log = logging.getLogger("angie")


class TimedWord(NamedTuple):
    """The times are NaN for a word that was not aligned, which no hit can then claim."""

    word: str
    start: float = math.nan
    end: float = math.nan


@lru_cache(1 << 16)
def plain_words(text: str) -> tuple[str, ...]:
    """Words as they are compared: without case, accents or the punctuation around them."""
    bare = unicodedata.normalize("NFKD", fold(text)).casefold()
    return tuple(without_punctuation(re.sub("[\u0300-\u036f]", "", bare)))


@dataclass
class Reference:
    words: dict[str, list[TimedWord]] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def hours(self) -> float:
        return sum(self.seconds.values()) / 3600

    def add(self, name: str, words: Iterable[TimedWord]) -> None:
        self.words.setdefault(name, []).extend(
            timed._replace(word=word) for timed in words for word in plain_words(timed.word)
        )

    def add_unaligned(self, transcripts: Mapping[str, str]) -> None:
        """The words of recordings that have no alignment count as occurrences, all missed."""
        for name, text in transcripts.items():
            if not self.words.get(name):
                self.add(name, [TimedWord(text)])

    def middles(self, phrase: Sequence[str]) -> dict[str, list[float]]:
        """The middle of each occurrence of a phrase, by recording."""
        found = defaultdict(list)
        for name, position in self._places.get(phrase[0], []) if phrase else []:
            words = self.words[name][position : position + len(phrase)]
            if [timed.word for timed in words] == list(phrase):
                found[name].append((words[0].start + words[-1].end) / 2)
        return found

    @cached_property
    def _places(self) -> dict[str, list[tuple[str, int]]]:
        places = defaultdict(list)
        for name, words in self.words.items():
            for position, timed in enumerate(words):
                places[timed.word].append((name, position))
        return places


def read_reference(path: PathLike) -> Reference:
    """Reads the JSON or the CTM of `angie align`. Only the JSON gives the recordings' lengths."""
    reference, text, source = Reference(), read_text(path), name_of(path)
    if not is_json(text):
        for word in sorted(parse_ctm(text, source), key=lambda word: word.start):
            reference.add(word.id, [TimedWord(word.word.replace("_", " "), word.start, word.end)])
        return reference
    for _, each in parse_alignments(text, source, "words", "times"):
        timed = zip(each.words, each.times, strict=True)
        reference.add(each.id, [TimedWord(word, *span) for word, span in timed])
        if each.seconds is not None:
            reference.seconds[each.id] = each.seconds
    return reference


def align_reference(folder: Path, model: ModelLike, jobs: int | None) -> Reference:
    """Aligns transcribed recordings. One that does not align keeps its words, without times."""
    from angie.jobs.align import Aligner

    aligner, reference = Aligner(model=model), Reference()

    def timed_words(recording: Recording) -> tuple[list[TimedWord], float]:
        if (text := recording.transcript()) is None:
            raise InputError("it has no transcript")
        samples = read_audio(recording.path, start=recording.start, end=recording.end)
        try:
            aligned = aligner.align((samples, SAMPLE_RATE), text).words
            words = [TimedWord(word.word, word.start, word.end) for word in aligned]
        except InputError as error:
            log.warning("not aligned, so its keywords count as missed: %s: %s", recording.id, error)
            words = [TimedWord(text)]
        return words, len(samples) / SAMPLE_RATE

    for recording, result in run_batch(timed_words, find_recordings([folder]).recordings, jobs):
        if isinstance(result, Failure):
            raise InputError(f"the reference's {recording.id}: {result.message}")
        reference.add(recording.id, result[0])
        reference.seconds[recording.id] = result[1]
    return reference
