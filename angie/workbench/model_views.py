"""The workbench's views of the model as it was trained: pronouncing, spelling and recordings."""

import base64
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

import angie
from angie.errors import InputError
from angie.formats.audio import SAMPLE_RATE, read_audio, wav_bytes
from angie.formats.spectrogram import MAX_SECONDS, check_length, spectrogram_svg
from angie.model import ModelLike

ALTERNATIVES = 8

Answer = dict[str, Any]  # plain data, ready for JSON


class ModelViews:
    def __init__(self, model: ModelLike, acoustics: str | None) -> None:
        self.model, self.acoustics = model, acoustics

    def pronounce(self, text: str) -> Answer:
        return asdict(self._pronouncer.pronounce(text, nbest=ALTERNATIVES, details=True))

    def spell(self, text: str) -> Answer:
        return asdict(self._pronouncer.spell(text, nbest=ALTERNATIVES))

    def align(self, recording: Path, text: str) -> Answer:
        samples = _samples(recording)
        text = text.strip() or self._recognizer.recognize((samples, SAMPLE_RATE)).text
        if not text:
            raise InputError("No words were heard in this recording.")
        trees = [word.tree for word in self._aligner.align((samples, SAMPLE_RATE), text).words]
        return {"text": text, "svg": spectrogram_svg(trees, samples), "wav": _wav(samples)}

    def spot(self, recording: Path, text: str) -> Answer:
        samples = _samples(recording)
        spotter = angie.Spotter([text], model=self.model, acoustics=self.acoustics)
        hits = [
            {key: getattr(hit, key) for key in ("keyword", "start", "end", "confidence")}
            for hit in spotter.spot((samples, SAMPLE_RATE))
        ]
        return {"hits": hits, "wav": _wav(samples)}

    @cached_property
    def _pronouncer(self) -> "angie.Pronouncer":
        return angie.Pronouncer(self.model)

    @cached_property
    def _aligner(self) -> "angie.Aligner":
        return angie.Aligner(self.model, self.acoustics)

    @cached_property
    def _recognizer(self) -> "angie.Recognizer":
        return angie.Recognizer(model=self.model, acoustics=self.acoustics)


def _samples(recording: Path) -> np.ndarray:
    try:
        samples = read_audio(recording, end=MAX_SECONDS + 1)
    except InputError as error:
        raise InputError(f"The recording cannot be used: {error.message}") from None
    check_length(len(samples) / SAMPLE_RATE)
    return samples


def _wav(samples: np.ndarray) -> str:
    return base64.b64encode(wav_bytes(samples)).decode()
