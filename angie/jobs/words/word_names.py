"""Finds the lexicon's words for a string of phonemes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from angie.cache import cached
from angie.formats.phonemes import without_stress
from angie.jobs.words import pronounced_model
from angie.sublexical.language import Language
from angie.text_table import TextTable


class Homophone(NamedTuple):
    word: str
    phonemes: tuple[str, ...]
    frequency: float  # by the word model; 0 if that lacks the word, or there is none


class WordNames:
    """Stress is ignored."""

    def __init__(self, language: Language) -> None:
        key = [*language.lexicon.files, language.model.folder / pronounced_model.FILE]
        self._table = cached(key, lambda: _by_sound(language), TextTable)

    def homophones(self, phonemes: Sequence[str]) -> list[Homophone]:
        """The commonest first, and else in the lexicon's order."""
        lines = self._table.get(sound_key(phonemes))
        rows = [line.split("\t") for line in lines.split("\n")] if lines else []
        return [Homophone(word, tuple(sound.split()), float(share)) for word, sound, share in rows]

    def word(self, phonemes: Sequence[str]) -> str | None:
        return next((each.word for each in self.homophones(phonemes)), None)


def sound_key(phonemes: Sequence[str]) -> str:
    return " ".join(without_stress(phonemes))


def _by_sound(language: Language) -> TextTable:
    shares: dict[str, float] = {}
    if language.model.has(pronounced_model.FILE):
        model = pronounced_model.PronouncedModel.load(language.model, language.phonemes).model
        shares = dict(zip(model.words, np.exp(model.unigrams).tolist(), strict=True))
    lines = defaultdict(list)
    for word in sorted(language.lexicon, key=lambda word: -shares.get(word, 0)):
        for sound in language.lexicon.pronunciations(word):
            lines[sound_key(sound)].append(f"{word}\t{' '.join(sound)}\t{shares.get(word, 0):.6g}")
    return TextTable.of({key: "\n".join(own) for key, own in lines.items()})
