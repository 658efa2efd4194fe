"""Tunes the recogniser's settings on development data, and stores them in the shipped model.

python -m tools.recognition.tune [--acoustics gaussian] [--atis FOLDER] [STAGE...]

The stages are weights, confidence and rejection; and parser, on the folder that
`python -m tools.atis FOLDER --part dev` makes.
"""

import argparse
import logging
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np

from angie import Recognizer
from angie.acoustics.graph import PhoneGraph
from angie.evaluation.edits import align_tokens
from angie.training.sentences import train_sentences
from angie.training.word_model import train_word_model
from tools.recognition.lau import air_travel
from tools.recognition.sets import COFFEE, Corpus, adjust, each_order_without_its_drink, texts_of
from tools.tuning import tune

BOOKS = (Corpus("libri-dev", every=19), Corpus("libri-dev-hard", every=11))
WEIGHT_STEPS = {"language": 0.15, "per_word": 0.7, "per_phone": 0.3, "variants": 0.3, "edges": 0.3}
PARSER_STEPS = {"parser_share": 0.15, "fragment_penalty": 1.0}
TUNING_CAP = 300  # a narrow search ranks the weights alike, in less time
ALLOWANCES = (1.5, 1.75, 2.0, 2.5, 3.0, 4.0)  # with less, noise adds up over a long sentence
WRONGLY_REFUSED = 0.01  # of the orders


def weights(recognizer: Recognizer) -> None:
    def loss(point: dict[str, float]) -> float:
        if min(point["language"], point["variants"]) <= 0:
            return np.inf
        adjust(recognizer, **point | {"cap": TUNING_CAP})
        return np.mean([book.word_error(texts_of(book.heard_by(recognizer))) for book in BOOKS])

    start = asdict(recognizer.task.settings)
    adjust(recognizer, **tune(loss, start, WEIGHT_STEPS, rounds=1, least_gain=0.0005)[0])


def parser(recognizer: Recognizer, folder: Path) -> None:
    """For a trained grammar beside a bigram, in babble."""
    domain = air_travel(folder, every=1, snr=5)
    classes = {domain.rule: map(str.split, domain.members)}
    recognizer.use(
        lm=train_word_model(domain.sentences, order=2, classes=classes),
        jsgf=domain.grammar,
        counts=train_sentences(domain.grammar, domain.sentences).counts,
    )

    def loss(point: dict[str, float]) -> float:
        heard = domain.corpus.heard_by(adjust(recognizer, **point))
        return domain.corpus.word_error(texts_of(heard))

    start = asdict(recognizer.task.settings)
    adjust(recognizer, **tune(loss, start, PARSER_STEPS, rounds=1, least_gain=0.001)[0])


def confidence(recognizer: Recognizer) -> None:
    """The scale at which confidences best predict which words are right."""

    def loss(point: dict[str, float]) -> float:
        confidences, right = judged_words(adjust(recognizer, **point), BOOKS)
        return np.mean((confidences - right) ** 2)

    start = {"posterior_scale": recognizer.task.settings.posterior_scale}
    adjust(recognizer, **tune(loss, start, {"posterior_scale": 0.2}, rounds=1)[0])


def judged_words(
    recognizer: Recognizer, books: tuple[Corpus, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Each recognised word's confidence, and whether it is right."""
    confidences, right = [], []
    for book in books:
        for key, result in book.heard_by(recognizer).items():
            pairs = align_tokens(book.transcripts[key], result.text.split())
            right += [said == heard for said, heard in pairs if heard]
            confidences += [word.confidence for word in result.words]
    return np.array(confidences), np.array(right)


def rejection(recognizer: Recognizer) -> None:
    """The allowance that best tells orders from those with an unknown drink, and its limit."""

    def misfits(graph: PhoneGraph) -> list[float]:
        task = recognizer.task
        heard = task.hear(graph, task.passes[0])
        misfit = partial(heard.misfit, task.usual_seconds)
        return [misfit(each) if heard.lattice.complete else np.inf for each in ALLOWANCES]

    orders = Corpus("coffee-dev")
    recognizer.use(jsgf=COFFEE)
    inside = np.array(list(map(misfits, orders.graphs(recognizer.front_end).values())))
    outside = np.array(each_order_without_its_drink(recognizer, orders, misfits))
    limits = np.quantile(inside[np.isfinite(inside[:, 0])], 1 - WRONGLY_REFUSED, axis=0)
    refused = (outside > limits).mean(axis=0)
    for allowance, limit, share in zip(ALLOWANCES, limits, refused, strict=True):
        print(f"allowance {allowance}: limit {limit:.1f} refuses {share:.1%} of unknown drinks")
    best = refused.argmax()
    adjust(recognizer, misfit_allowance=ALLOWANCES[best], misfit_limit=round(limits[best], 1))


def main() -> None:
    stages = {stage.__name__: stage for stage in (weights, confidence, rejection)}
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("stages", nargs="*", default=list(stages))
    options.add_argument("--acoustics")
    options.add_argument("--atis", type=Path)
    arguments = options.parse_args()
    stages["parser"] = partial(parser, folder=arguments.atis)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    for name in arguments.stages:
        recognizer = Recognizer(acoustics=arguments.acoustics)
        stages[name](recognizer)
        recognizer.task.settings.save(recognizer.language.model, recognizer.front_end.name)


if __name__ == "__main__":
    main()
