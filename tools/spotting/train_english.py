"""Fits the shipped confidences and false-alarm rates. Run it whenever a part of the model changes.

    python -m tools.spotting.train_english [--acoustics NAME ...] [--filler NAME ...]

Its keywords are drawn from the development sets' transcripts, and none is on their keyword lists.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from angie.evaluation.spot_reference import plain_words
from angie.formats.keywords import Keyword
from angie.jobs.spotting import confidence
from angie.jobs.spotting.confidence import Calibration
from angie.jobs.spotting.durations import DurationScorer
from angie.jobs.spotting.evidence import Examiner
from angie.jobs.spotting.fillers import NAMES
from angie.jobs.spotting.readings import Readings
from angie.jobs.spotting.scanner import Scanner
from angie.model import Model
from tools.spotting.fitting import false_alarm_rates, fit_durations, fit_network
from tools.spotting.material import Corpus
from tools.timing import timed

SETS = ("libri-dev", "libri-dev-hard")
DRAWN = {"long": 350, "short": 200, "tiny": 25, "unseen": 250, "phrase": 100}
WORDS_AN_HOUR = 10_000
COMMONEST = 12  # times an hour; nobody spots "the"
HIDDEN_SHARE = 0.12  # of known words, hidden from the filler's evidence as sound-alikes are
EVERY = {"neural": 2, "gaussian": 8}  # the default filler hears every Nth recording
FEWER = 4  # times, for the fillers that are only compared with it


class Sample(NamedTuple):
    """The candidates of drawn keywords."""

    evidence: np.ndarray
    true: np.ndarray
    lengths: np.ndarray  # of each one's keyword
    exposure: np.ndarray  # [length class]: keyword hours
    places: list  # (scorer, records, row, moves, times), to ask for durations later


def draw_keywords(corpus: Corpus, scanner: Scanner, listed: set[str]) -> list[Keyword]:
    """From the whole set, so that keywords are as rare in a part of it as they really are."""
    sentences = [text.split() for text in Corpus(corpus.name).transcripts.values()]
    rng, hours = random.Random(corpus.name), sum(map(len, sentences)) / WORDS_AN_HOUR
    counts = Counter(word for words in sentences for word in words)
    counts.update(
        f"{a} {b}" for words in sentences for a, b in pairwise(words) if len(a) > 3 < len(b)
    )
    pools = defaultdict(list)
    for text, count in counts.items():
        if "'" in text or count > COMMONEST * hours or not listed.isdisjoint(text.split()):
            continue
        if " " in text:
            pools["phrase"] += [text] * (count > 1)
        elif text not in scanner.language.lexicon:
            pools["unseen"] += [text] * (len(text) > 4)
        elif count >= max(2, round(0.7 * hours)):
            pools["long" if len(text) > 5 else "short" if len(text) > 3 else "tiny"].append(text)
    drawn = [
        t for kind, pool in pools.items() for t in rng.sample(pool, min(DRAWN[kind], len(pool)))
    ]
    return [Keyword(text) for text in drawn]


def collect(corpus: Corpus, scanner: Scanner, keywords: Sequence[Keyword]) -> Sample:
    readings = Readings(keywords, scanner.language, scanner.filler)
    rng = random.Random(0)
    readings.each = [
        each.as_sound_alone() if rng.random() < HIDDEN_SHARE else each
        for each in readings.each
        if not each.is_possessive
    ]
    examiner = Examiner(readings, scanner)
    scorer = DurationScorer(
        readings, examiner.keyword_pass.network, scanner.reader, scanner.language
    )
    middles = [corpus.reference.middles(plain_words(each.keyword)) for each in readings.each]
    evidence, true, numbers, places = [], [], [], []
    for recording in corpus.recordings:
        if np.isnan([word.start for word in corpus.reference.words[recording.id]]).any():
            continue
        for passage in scanner.passages(recording):
            found, moves, own = examiner.examine(passage)
            times = passage.window.graph.times
            spans = times[found["start"]].tolist(), times[found["end"]].tolist()
            for at, (number, start, end) in enumerate(
                zip(found["reading"].tolist(), *spans, strict=True)
            ):
                true.append(any(start <= t <= end for t in middles[number].get(recording.id, ())))
                places.append((scorer, found, at, moves, times))
            evidence.append(own)
            numbers.append(found["reading"])
    lengths = np.array([each.length for each in readings.each])
    counts = np.bincount(confidence.length_class(lengths), minlength=len(confidence.LENGTH_CLASSES))
    exposure = counts * corpus.reference.hours
    return Sample(
        np.vstack(evidence), np.array(true), lengths[np.concatenate(numbers)], exposure, places
    )


def calibrate(corpora: Sequence[Corpus], scanner: Scanner) -> Calibration:
    listed = {keyword for corpus in corpora for keyword in corpus.keywords}
    samples = [collect(c, scanner, draw_keywords(c, scanner, listed)) for c in corpora]
    evidence, true, lengths = (
        np.concatenate(parts) for parts in list(zip(*samples, strict=True))[:3]
    )
    first = Calibration(*fit_network(evidence, true), np.zeros(4), np.zeros(0))
    logits = np.concatenate([first.logits(part) for part in np.array_split(evidence, 100)])
    places, scores = [place for s in samples for place in s.places], np.full(len(true), np.nan)
    for row in np.flatnonzero(logits > confidence.LEAST_RESCORED):
        scorer, found, at, moves, times = places[row]
        (scores[row],) = scorer.scores(found[at : at + 1], moves, times)
    second = replace(first, durations=fit_durations(logits, scores, true))
    logits += second.duration_shifts(scores)
    exposure = sum(sample.exposure for sample in samples)
    rates = false_alarm_rates(logits[~true], confidence.length_class(lengths[~true]), exposure)
    print(f"{scanner.filler.name}: {len(true)} candidates, {true.sum()} true", flush=True)
    return replace(second, log_rates=rates)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--acoustics", nargs="+", default=list(EVERY))
    options.add_argument("--filler", nargs="+", default=NAMES)
    args = options.parse_args()
    for acoustics, filler in product(args.acoustics, args.filler):
        every = EVERY[acoustics] * (1 if filler == "ngram" else FEWER)
        corpora = [Corpus(name, acoustics, every) for name in SETS]
        fitted, seconds = timed(
            partial(calibrate, corpora, Scanner(acoustics=acoustics, filler=filler))
        )
        fitted.save(Model.open(), acoustics, filler)
        print(f"{acoustics}, {filler}: {seconds:.0f} CPU s", flush=True)


if __name__ == "__main__":
    main()
