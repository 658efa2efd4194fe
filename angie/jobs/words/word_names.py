"""Finds the lexicon's word for a string of phonemes, if it has one."""

from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np

from angie.cache import cached_arrays
from angie.formats.phonemes import without_stress
from angie.jobs.words import pronounced_model
from angie.sublexical import lexicon
from angie.sublexical.language import Language


class WordNames:
    """Stress is ignored. Of homophones, the word model's commonest is chosen, or else the first."""

    def __init__(self, language: Language) -> None:
        model, names = language.model, (lexicon.WORDS, lexicon.UNITS, pronounced_model.FILE)
        sources = [model.folder / name for name in names if model.has(name)]
        arrays = cached_arrays([Path(__file__), *sources], lambda: _index(language))
        self._keys, self._offsets, self._text = arrays["keys"], arrays["offsets"], arrays["text"]

    def word(self, phonemes: Sequence[str]) -> str | None:
        key = np.int64(_key(phonemes))
        place = self._keys.searchsorted(key)
        if place == len(self._keys) or self._keys[place] != key:
            return None
        return self._text[self._offsets[place] : self._offsets[place + 1]].tobytes().decode()


def _key(phonemes: Sequence[str]) -> int:
    digest = blake2b(" ".join(without_stress(phonemes)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def _index(language: Language) -> dict[str, np.ndarray]:
    priors: dict[str, float] = {}
    if language.model.has(pronounced_model.FILE):
        model = pronounced_model.PronouncedModel.load(language.model, language.phonemes).model
        priors = dict(zip(model.words, model.unigrams.tolist(), strict=True))
    named: dict[int, bytes] = {}
    for word in sorted(language.lexicon, key=lambda word: -priors.get(word, -np.inf)):
        for phonemes in language.lexicon.pronunciations(word):
            named.setdefault(_key(phonemes), word.encode())
    words = [named[key] for key in sorted(named)]
    return {
        "keys": np.array(sorted(named), np.int64),
        "offsets": np.cumsum([0, *map(len, words)]),
        "text": np.frombuffer(b"".join(words), np.uint8),
    }
