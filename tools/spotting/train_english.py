"""Fits the shipped confidences and false-alarm rates. Run it whenever a part of the model changes.

    python -m tools.spotting.train_english [--acoustics gaussian] [--filler NAME ...] [--every N]

Its keywords are drawn from the development sets' transcripts, and none is on their keyword lists.
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from angie.evaluation.spot_reference import plain_words
from angie.formats.keywords import Keyword
from angie.jobs.spotting import confidence
from angie.jobs.spotting.confidence import Calibration, probability, scaled
from angie.jobs.spotting.durations import DurationScorer
from angie.jobs.spotting.evidence import Examiner
from angie.jobs.spotting.fillers import NAMES
from angie.jobs.spotting.readings import Readings
from angie.jobs.spotting.scanner import Scanner
from angie.jobs.words.vocabulary import MANY_GUESSES, Vocabulary
from angie.model import Model
from tools.spotting.material import Corpus

SETS = ("libri-dev", "libri-dev-hard")
DRAWN = {"long": 350, "short": 200, "tiny": 25, "unseen": 250, "phrase": 100}
WORDS_AN_HOUR = 10_000
COMMONEST = 12  # times an hour; nobody spots "the"
HIDDEN_SHARE = 0.12  # of known words, hidden from the filler's evidence as sound-alikes are
UNITS, DECAY = 8, 2.5
FEWEST_FALSE = 4  # hits from which a rate is counted; beyond that it is extrapolated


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
    readings = Readings(
        keywords, Vocabulary(scanner.language, morphs=False, guessing=MANY_GUESSES), scanner.filler
    )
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


def fit_network(evidence: np.ndarray, true: np.ndarray) -> tuple[np.ndarray, ...]:
    """Logistic regression with one hidden layer beside it. Easy false candidates are thinned."""
    limits = np.quantile(evidence, [0.0005, 1], axis=0)
    limits[0] = np.minimum(limits[0], np.quantile(evidence[true], 0.002, axis=0))
    limits[1] = np.quantile(evidence[true], 0.998, axis=0).clip(np.quantile(evidence, 0.99, axis=0))
    inputs = np.column_stack([scaled(evidence, limits), np.ones(len(true))])
    width, rng = inputs.shape[1], np.random.default_rng(0)

    def unpack(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return flat[: width * UNITS].reshape(width, UNITS), flat[width * UNITS :]

    def forward(flat: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        hidden, output = unpack(flat)
        joined = np.column_stack([rows[:, :-1], np.tanh(rows @ hidden), rows[:, -1]])
        return joined, joined @ output

    def loss(flat: np.ndarray, rows: np.ndarray, wanted: np.ndarray, weights: np.ndarray) -> tuple:
        joined, logits = forward(flat, rows)
        errors = weights * (probability(logits) - wanted)
        units = slice(width - 1, -1)
        inner = errors[:, None] * unpack(flat)[1][units] * (1 - joined[:, units] ** 2)
        gradient = np.append(rows.T @ inner, errors @ joined) + DECAY * flat
        return weights @ (
            np.logaddexp(0, logits) - wanted * logits
        ) + DECAY * flat @ flat / 2, gradient

    flat = rng.normal(0, 0.3, width * UNITS + width + UNITS)
    chances = np.where(true, 1, min(1, 20_000 / len(true)))
    for iterations in 60, 400:
        kept = rng.random(len(true)) < chances
        data = inputs[kept], true[kept], 1 / chances[kept]
        flat = minimize(loss, flat, data, "L-BFGS-B", True, options={"maxiter": iterations}).x
        chances = np.where(true, 1, np.clip(200 * probability(forward(flat, inputs)[1]), 0.03, 1))
    return limits, *unpack(flat)


def fit_durations(logits: np.ndarray, scores: np.ndarray, true: np.ndarray) -> np.ndarray:
    if not (known := ~np.isnan(scores)).any():
        return np.zeros(4)
    low, high = np.quantile(scores[known], [0.01, 0.99])
    logits, scores, true = logits[known], scores[known].clip(low, high), true[known]

    def loss(line: np.ndarray) -> float:
        shifted = logits + line[0] * scores + line[1]
        return float((np.logaddexp(0, shifted) - true * shifted).sum())

    weight, offset = minimize(loss, np.zeros(2)).x
    return np.array([weight, -offset / weight, low, high])


def false_alarm_rates(logits: np.ndarray, classes: np.ndarray, exposure: np.ndarray) -> np.ndarray:
    """Where too few false hits remain to count, their number is taken to fall as their odds do."""
    grid, rows = confidence.RATE_LOGITS, []
    for number, hours in enumerate(exposure):
        own = np.sort(logits[classes == number])
        counts = len(own) - np.searchsorted(own, grid) + 0.5
        last = max((counts > FEWEST_FALSE).sum() - 1, 0)
        tail = np.log(counts[last]) - (grid - grid[last])
        # The slight slope keeps the rates strictly falling, so that they can be inverted.
        rows.append(np.where(grid > grid[last], tail, np.log(counts)) - np.log(hours) - 1e-4 * grid)
    return np.array(rows)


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
    options.add_argument("--acoustics", default="neural")
    options.add_argument("--filler", nargs="+", default=NAMES)
    options.add_argument("--every", type=int, default=1, help="use every Nth recording")
    args = options.parse_args()
    corpora = [Corpus(name, args.acoustics, args.every) for name in SETS]
    for filler in args.filler:
        fitted = calibrate(corpora, Scanner(acoustics=args.acoustics, filler=filler))
        fitted.save(Model.open(), args.acoustics, filler)


if __name__ == "__main__":
    main()
