"""From phonemes to spellings: the dictionary's words that sound so, or else a guess."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import log

from angie.formats.phonemes import split_stress, without_stress
from angie.jobs.guessing.guesser import SPELL_FILE, Guesser
from angie.jobs.words.sayings import Sayer
from angie.jobs.words.typed_phonemes import Phonemes
from angie.jobs.words.word_names import Homophone, WordNames, sound_key
from angie.jobs.words.word_structure import WordStructure

_RARE, _COMMON = 1e-7, 1e-3  # word frequencies


class Speller:
    def __init__(self, sayer: Sayer, structure: WordStructure) -> None:
        self._sayer, self._structure = sayer, structure

    @cached_property
    def guesser(self) -> Guesser:
        return Guesser.load(self._sayer.language.model, SPELL_FILE)

    @cached_property
    def _names(self) -> WordNames:
        return WordNames(self._sayer.language)

    @cached_property
    def _own_words(self) -> dict[str, list[Homophone]]:
        """A user's own word counts as a common one."""
        own, by_sound = self._sayer.own, defaultdict(list)
        for word in {word.lower(): word for word in own}.values():  # as typed
            for phonemes, _ in own[word]:
                by_sound[sound_key(phonemes)].append(Homophone(word, phonemes, _COMMON))
        return by_sound

    def known(self, phonemes: Phonemes) -> list[tuple[str, float]]:
        """The words that sound so, with log probabilities. An unmarked vowel has any stress."""
        alike = self._own_words.get(sound_key(phonemes), []) + [
            each for each in self._names.homophones(phonemes) if each.word not in self._sayer.own
        ]
        odds = {word: _RARE + share for word, sound, share in alike if _matches(phonemes, sound)}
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


def _matches(wanted: Phonemes, found: Phonemes) -> bool:
    """They are the same but for stress."""
    return wanted == found or all(
        one == other or plain in (one, other)
        for one, other, plain in zip(wanted, found, without_stress(wanted), strict=True)
    )
