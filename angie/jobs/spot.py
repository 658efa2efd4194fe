"""Word spotting: any word, typed once, found in hours of audio."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from angie.acoustics.loading import Acoustics
from angie.errors import InputError, UsageError
from angie.files import PathLike
from angie.formats.audio import SAMPLE_RATE
from angie.formats.hits import Hit
from angie.formats.keywords import Keyword, distinct, keyword_of, read_keywords
from angie.formats.recordings import Recording
from angie.jobs.batches.batch import Failure, run_batch
from angie.jobs.speech.graph_search import Speech
from angie.jobs.speech.timed_words import PhoneMapLike
from angie.jobs.spotting.backdrop import Passage
from angie.jobs.spotting.confidence import LEAST_RESCORED, Calibration, probability
from angie.jobs.spotting.durations import DurationScorer
from angie.jobs.spotting.evidence import EVIDENCE, Examiner
from angie.jobs.spotting.fillers import Filler
from angie.jobs.spotting.index import find_sources
from angie.jobs.spotting.live import LiveSpotter
from angie.jobs.spotting.readings import Readings
from angie.jobs.spotting.scanner import Scanner
from angie.jobs.spotting.selection import Spotted, best_of_each_keyword, share_with_possessives
from angie.jobs.spotting.windows import without_doubles
from angie.jobs.words.typed_phonemes import UserWords
from angie.model import ModelLike

DEFAULT_THRESHOLD = 0.5
LEAST_LOGIT = -8.5  # of a candidate; beyond it lie dozens of false alarms per keyword per hour


class Spotter:
    """Finds keywords in recordings, indexes and live audio. Threads may share one.

    `keywords` is a keyword file's path, or a list of phrases. Those that cannot be pronounced are
    left out and named in `failures`. Hits need a confidence of `threshold`, or else of what gives
    `false_alarms` per keyword per hour.
    """

    def __init__(
        self,
        keywords: PathLike | Iterable[str | Keyword],
        *,
        threshold: float | None = None,
        false_alarms: float | None = None,
        filler: Filler | str | None = None,
        durations: bool = True,
        words: UserWords = None,
        model: ModelLike = None,
        acoustics: Acoustics = None,
        channel: int | None = None,
        phone_map: PhoneMapLike = None,
    ) -> None:
        _check_operating_point(threshold, false_alarms)
        self.scanner = scanner = Scanner(
            model=model, acoustics=acoustics, filler=filler, channel=channel, phone_map=phone_map
        )
        self.readings = Readings(_keywords(keywords), scanner.language, scanner.filler, words)
        self.failures = self.readings.failures
        self._examiner = Examiner(self.readings, scanner)
        network = self._examiner.keyword_pass.network
        self._durations = DurationScorer(self.readings, network, scanner.reader, scanner.language)
        self._least_rescored = LEAST_RESCORED if durations else np.inf
        self._calibration = Calibration.load(
            scanner.model, scanner.front_end.name, scanner.filler.name, len(EVIDENCE)
        )
        self.threshold = DEFAULT_THRESHOLD if threshold is None else threshold
        if false_alarms is not None:
            lengths = list(self.readings.lengths.values())
            self.threshold = self._calibration.threshold_for(lengths, false_alarms)

    def spot(self, audio: Speech, *, top: int | None = None) -> list[Hit]:
        """The hits in a file, a folder, an index or (samples, rate), in order of time.

        `top` keeps only each keyword's best.
        """
        if isinstance(audio, str | os.PathLike):
            hits = [hit for found in self._each(Path(audio)) for hit in found.hits]
        else:
            hits = self.search(audio).hits
        return hits if top is None else best_of_each_keyword(hits, top)

    def search(self, speech: Speech) -> Spotted:
        """One recording's hits and its length."""
        hits, first, last = [], np.inf, 0.0
        for passage in self.scanner.passages(speech):
            hits += self.hits_in(passage)
            first, last = min(first, passage.window.start), passage.window.graph.times[-1]
        hits = without_doubles(hits)
        if isinstance(speech, Recording):
            hits = [replace(hit, id=speech.id, path=str(speech.path)) for hit in hits]
        return Spotted(hits, float(max(last - first, 0)))

    def live(self, rate: int = SAMPLE_RATE) -> LiveSpotter:
        """Opens a stream, to be fed chunk by chunk."""
        return LiveSpotter(self.scanner, self.hits_in, rate)

    def expected_false_hits(self, hours: float, hits: list[Hit], top: int | None = None) -> float:
        """How many of a run's hits would be false, at the rates seen on development speech."""
        counts = Counter(hit.listed_as for hit in hits)
        lowest = {
            hit.listed_as: hit.confidence for hit in sorted(hits, key=lambda h: -h.confidence)
        }
        total = 0.0
        for keyword, length in self.readings.lengths.items():
            threshold = lowest[keyword] if counts[keyword] == top else self.threshold
            total += hours * self._calibration.false_alarm_rate(length, threshold)
        return min(total, len(hits))

    def _each(self, source: Path) -> Iterator[Spotted]:
        for _, found in run_batch(self.search, find_sources([source]).recordings, 1):
            if isinstance(found, Failure):
                raise InputError(found.message)
            yield found

    def hits_in(self, passage: Passage) -> list[Hit]:
        """One window's hits, at most one of a keyword at each place."""
        found, moves, evidence = self._examiner.examine(passage)
        if not len(found):
            return []
        times = passage.window.graph.times
        logits = self._calibration.logits(evidence)
        found, logits = found[logits > LEAST_LOGIT], logits[logits > LEAST_LOGIT]
        likely = logits > self._least_rescored
        durations = self._durations.scores(found[likely], moves, times)
        logits[likely] += self._calibration.duration_shifts(durations)
        confidences = probability(logits) * share_with_possessives(
            found, logits, self.readings.each
        )
        hits, own = [], passage.window.answers_for(times[found["end"]])
        for at in np.flatnonzero(own & (confidences >= self.threshold)):
            reading = self.readings.each[found["reading"][at]]
            start, end = (round(float(times[found[edge][at]]), 3) for edge in ("start", "end"))
            name = reading.keyword if reading.is_possessive else None
            confidence = float(f"{confidences[at]:.7g}")
            hits.append(Hit("-", reading.reported, start, end, confidence, None, name))
        return without_doubles(hits)


def _keywords(given: PathLike | Iterable[str | Keyword]) -> list[Keyword]:
    if isinstance(given, str | os.PathLike):
        return read_keywords(given)
    keywords = (keyword_of(phrase) if isinstance(phrase, str) else phrase for phrase in given)
    return distinct(keyword for keyword in keywords if keyword.text)


def _check_operating_point(threshold: float | None, false_alarms: float | None) -> None:
    if threshold is not None and false_alarms is not None:
        raise UsageError("give a threshold or a false-alarm rate, not both")
    if threshold is not None and not 0 <= threshold <= 1:
        raise UsageError(f"the threshold is a probability, from 0 to 1, not {threshold}")
    if false_alarms is not None and not false_alarms > 0:
        raise UsageError(f"the false-alarm rate must be above 0, not {false_alarms}")
