"""The sets that recognition is measured on, with their phone graphs kept between runs."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from zlib import crc32

import numpy as np

from angie import Recognizer
from angie.acoustics.front_end import FrontEnd
from angie.acoustics.graph import PhoneGraph
from angie.evaluation.words import WordScore, score_words
from angie.files import cache_folder
from angie.formats.audio import SAMPLE_RATE, read_audio
from angie.formats.jsgf.reader import read_jsgf
from angie.formats.jsgf.rules import Choice, SentenceGrammar, Series, Word
from angie.formats.kaldi import read_table
from angie.formats.transcripts import read_transcripts
from angie.jobs.recognition.results import Recognition
from angie.model import read_arrays, write_arrays
from angie.training.acoustics.augmentation import add_at_ratio, babble
from tools.data import SPEECH

WORK = cache_folder() / "recognition-tools"
COFFEE = SPEECH / "coffee-dev" / "coffee.jsgf"
AN4_LM = SPEECH / "an4-test" / "an4.arpa"
STORED = ("times", "scores", "edges")  # of a phone graph
SLOTS = ("coffeeDrink", "size", "roast", "numberOfShots", "milkAmount", "sugarAmount")


@dataclass(frozen=True)
class Corpus:
    """Every `every`th recording, in babble at `snr` decibels or as `excerpts` of 1 to 4 s."""

    name: str | Path
    every: int = 1
    snr: float | None = None
    excerpts: bool = False

    @property
    def folder(self) -> Path:
        return SPEECH / self.name

    @cached_property
    def paths(self) -> dict[str, Path]:
        rows = list(read_table(self.folder / "wav.scp").items())[:: self.every]
        return {key: self.folder / path for key, path in rows}

    @cached_property
    def transcripts(self) -> dict[str, list[str]]:
        everything = read_transcripts(self.folder)
        return {key: everything[key] for key in self.paths}

    @cached_property
    def slots(self) -> dict[str, dict[str, str]]:
        records = map(json.loads, (self.folder / "slots.jsonl").read_text().splitlines())
        return {record["id"]: record["slots"] for record in records if record["id"] in self.paths}

    def samples(self, key: str) -> np.ndarray:
        samples, random = read_audio(self.paths[key]), np.random.default_rng(crc32(key.encode()))
        if self.excerpts:
            length = min(len(samples), round(random.uniform(1, 4) * SAMPLE_RATE))
            samples = samples[random.integers(len(samples) - length + 1) :][:length]
        if self.snr is not None:
            samples = add_at_ratio(samples, babble(len(samples), _voices(), random), self.snr)
        return samples

    @cache  # noqa: B019
    def graphs(self, front_end: FrontEnd) -> dict[str, PhoneGraph]:
        variant = f"{self.folder.name} {self.snr} {self.excerpts}"
        path = WORK / f"{variant} {crc32(front_end.fingerprint.encode()):08x}"
        arrays = read_arrays(path)[0] if path.exists() else {}
        if lacking := [key for key in self.paths if f"{key} times" not in arrays]:
            for key in lacking:
                graph = front_end.graph((self.samples(key), SAMPLE_RATE))
                arrays |= {f"{key} {name}": getattr(graph, name) for name in STORED}
            write_arrays(path, arrays)
        make = partial(PhoneGraph, phones=front_end.phones, states=front_end.states)
        return {k: make(**{name: arrays[f"{k} {name}"] for name in STORED}) for k in self.paths}

    def heard_by(self, recognizer: Recognizer, **wanted: object) -> dict[str, Recognition]:
        graphs = self.graphs(recognizer.front_end)
        return {key: recognizer.recognize(graph, **wanted) for key, graph in graphs.items()}

    def scored(self, texts: Mapping[str, str]) -> WordScore:
        result = {key: text.split() for key, text in texts.items()}
        return score_words(self.transcripts, result, strip_punctuation=True)

    def word_error(self, texts: Mapping[str, str]) -> float:
        return self.scored(texts).counts.error_rate

    def orders_right(self, slots: Mapping[str, Mapping[str, str]]) -> np.ndarray:
        """For each order, whether every slot is right, with no slot too many."""
        return np.array([_answers(slots[key]) == _answers(own) for key, own in self.slots.items()])


def texts_of(results: Mapping[str, Recognition]) -> dict[str, str]:
    return {key: result.text for key, result in results.items()}


def adjust(recognizer: Recognizer, **settings: float) -> Recognizer:
    task = recognizer.task
    recognizer.task = replace(task, settings=replace(task.settings, **settings))
    return recognizer


def with_choices(grammar: SentenceGrammar, rule: str, phrases: list[str]) -> SentenceGrammar:
    options = tuple((1.0, Series(tuple(map(Word, phrase.split())))) for phrase in phrases)
    return replace(grammar, rules=grammar.rules | {rule: Choice(options)})


def drinks() -> list[str]:
    return sorted({slots["coffeeDrink"] for slots in Corpus("coffee-dev").slots.values()})


def each_order_without_its_drink(
    recognizer: Recognizer, orders: Corpus, measure: Callable[[PhoneGraph], object]
) -> list:
    measured, graphs = [], orders.graphs(recognizer.front_end)
    for drink in drinks():
        others = [other for other in drinks() if other != drink]
        recognizer.use(jsgf=with_choices(read_jsgf(COFFEE), "coffeeDrink", others))
        measured += [
            measure(graphs[k]) for k, own in orders.slots.items() if own["coffeeDrink"] == drink
        ]
    return measured


def _answers(slots: Mapping[str, str]) -> dict[str, str]:
    return {name: slots[name].strip() for name in SLOTS if name in slots}


@cache
def _voices() -> list[np.ndarray]:
    """Babble comes from other people than those of any training set."""
    return [read_audio(path) for path in Corpus("libri-dev", every=100).paths.values()]
