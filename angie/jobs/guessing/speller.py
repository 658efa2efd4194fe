"""From phonemes to spellings: the dictionary's words that sound so, or else a guess."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import log
from zlib import crc32

import numpy as np

from angie.cache import cached_arrays
from angie.formats.phonemes import split_stress, without_stress
from angie.jobs.guessing.guesser import SPELL_FILE, Guesser
from angie.jobs.words import pronounced_model
from angie.jobs.words.sayings import Sayer
from angie.jobs.words.typed_phonemes import Phonemes
from angie.jobs.words.word_structure import WordStructure
from angie.sublexical.lexicon import UNITS, WORDS

_RARE, _COMMON = 1e-7, 1e-3  # word frequencies


class Speller:
    def __init__(self, sayer: Sayer, structure: WordStructure) -> None:
        self._sayer, self._structure = sayer, structure

    @cached_property
    def guesser(self) -> Guesser:
        return Guesser.load(self._sayer.language.model, SPELL_FILE)

    @cached_property
    def _index(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """The lexicon's words, and their numbers in the order of their sounds' keys."""
        lexicon, model = self._sayer.language.lexicon, self._sayer.language.model
        words = list(lexicon)

        def build() -> dict[str, np.ndarray]:
            pairs = [
                (_key(p), n) for n, word in enumerate(words) for p in lexicon.pronunciations(word)
            ]
            keys, numbers = np.array(sorted(pairs), np.int64).reshape(-1, 2).T
            return {"keys": keys, "numbers": numbers}

        files = [model.folder / name for name in (WORDS, UNITS) if model.has(name)]
        arrays = cached_arrays(["words by sound", *files], build)
        return words, arrays["keys"], arrays["numbers"]

    @cached_property
    def _own_words(self) -> dict[int, list[tuple[str, Phonemes]]]:
        own, by_key = self._sayer.own, defaultdict(list)
        for word in {word.lower(): word for word in own}.values():  # as typed
            for phonemes, _ in own[word]:
                by_key[_key(phonemes)].append((word, phonemes))
        return by_key

    @cached_property
    def _frequencies(self) -> dict[str, float]:
        """From the word model, if there is one. A user's own word counts as a common one."""
        language = self._sayer.language
        if not language.model.has(pronounced_model.FILE):
            return {}
        words = pronounced_model.PronouncedModel.load(language.model, language.phonemes).model
        frequencies = dict(zip(words.words, np.exp(words.unigrams).tolist(), strict=True))
        return frequencies | dict.fromkeys(self._sayer.own, _COMMON)

    def known(self, phonemes: Phonemes) -> list[tuple[str, float]]:
        """The words that sound so, with log probabilities. An unmarked vowel has any stress."""
        (words, keys, numbers), key = self._index, _key(phonemes)
        first, stop = np.searchsorted(keys, [key, key + 1])
        alike = self._own_words.get(key, []) + [
            (words[number], sound)
            for number in numbers[first:stop]
            if words[number] not in self._sayer.own
            for sound in self._sayer.language.lexicon.pronunciations(words[number])
        ]
        found = [word for word, sound in alike if _matches(phonemes, sound)]
        odds = {word: _RARE + self._frequencies.get(word, 0) if found[1:] else 1 for word in found}
        shares = [(word, log(each / sum(odds.values()))) for word, each in odds.items()]
        return sorted(shares, key=lambda share: -share[1])

    def guess(self, sounds: Sequence[Phonemes], count: int) -> list[list[tuple[str, float]]]:
        """Spellings with their log probabilities; none for a phoneme that no entry has."""
        seen = self.guesser.graphones.input_ids
        # The guesser knows each vowel only as its dictionary marked it, so the columns add stress.
        unmarked = [("", sound) for sound in sounds if not seen.keys() >= set(sound)]
        parsed = self._structure.analyses(unmarked) if unmarked else {}
        nearest = {split_stress(phoneme)[0]: phoneme for phoneme in seen}
        inputs = []
        for sound in sounds:
            if analysis := parsed.get(("", sound)):
                marked = self._structure.analyser.trees.spell(analysis.columns)
                stressed = sound if analysis.repairs else marked
                sound = tuple(
                    p if p in seen else nearest.get(split_stress(p)[0], p) for p in stressed
                )
            inputs.append(sound if seen.keys() >= set(sound) else ())
        return [
            [(unicodedata.normalize("NFC", "".join(letters)), score) for letters, score in own]
            for own in self.guesser.outputs(inputs, count)
        ]


def _key(phonemes: Phonemes) -> int:
    return crc32(" ".join(without_stress(phonemes)).encode())


def _matches(wanted: Phonemes, found: Phonemes) -> bool:
    bare = without_stress(wanted)
    return bare == without_stress(found) and all(
        one == other or plain in (one, other)
        for one, other, plain in zip(wanted, found, bare, strict=True)
    )
