"""The ways to say typed text: normalised, then looked up, and else guessed."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from math import log
from typing import NamedTuple

from angie.errors import InputError
from angie.jobs.guessing.column_scores import ColumnScores
from angie.jobs.guessing.guesser import PRONOUNCE_FILE, Guesser
from angie.jobs.words.typed_phonemes import Phonemes, Scored, TypedPhonemes, UserWords
from angie.sublexical.language import Language
from angie.text.normaliser import Choices, Normaliser, is_letter_name

MAX_SAYINGS = 16  # of a phrase, unless more are asked for
_NEXT_READING = 0.3  # how likely a reading is, against the one before it


class Saying(NamedTuple):
    """One way to say a text: its words, the phonemes of each, and a log probability."""

    words: tuple[str, ...]
    phonemes: tuple[Phonemes, ...]
    score: float

    @property
    def sound(self) -> Phonemes:
        return tuple(chain.from_iterable(self.phonemes))


class Sayings(NamedTuple):
    ways: list[Saying]  # best first; none for punctuation alone
    guessed: tuple[str, ...]


class Sayer:
    def __init__(self, language: Language, words: UserWords = None) -> None:
        self.language = language
        self.typed_phonemes = TypedPhonemes(language)
        self.listed = self.typed_phonemes.lexicon(words)
        self.own = {word: sounds for word, sounds in self.listed.items() if sounds}
        self.normaliser = Normaliser.load(language.model)

    @cached_property
    def guesser(self) -> Guesser:
        guesser = Guesser.load(self.language.model, PRONOUNCE_FILE)
        guesser.columns = ColumnScores(self.language, guesser.graphones.output_symbols)
        return guesser

    def knows(self, word: str) -> bool:
        return word in self.own or word in self.language.lexicon

    def say(
        self, texts: Sequence[str], *, guesses: int = 1, always_guess: bool = False
    ) -> list[Sayings | InputError]:
        """All the known pronunciations of each text's words, and `guesses` for each other word."""
        known = (lambda _: False) if always_guess else self.knows
        normaliser = self.normaliser.without_initials() if always_guess else self.normaliser
        readings: list[str | list[Choices] | InputError] = []  # a string is a single word
        for text in texts:
            word = text if known(text) else text.lower()
            if known(word) or ((word == text or always_guess) and normaliser.is_plain(word)):
                readings.append(word)
                continue
            try:
                readings.append(normaliser.read(text, known))
            except InputError as error:
                readings.append(error)
        words = dict.fromkeys(word for each in readings for word in _words_of(each))
        sounds = {w: self._look_up(w) for w in words if known(w) or is_letter_name(w)}
        unknown = [word for word in words if not sounds.get(word)]
        guessed = dict(zip(unknown, self._guess(unknown, guesses), strict=True))
        sounds |= guessed
        results: list[Sayings | InputError] = []
        for text, reading in zip(texts, readings, strict=True):
            if isinstance(reading, InputError):
                results.append(reading)
                continue
            if isinstance(reading, str):
                ways = [Saying((reading,), (sound,), score) for sound, score in sounds[reading]]
                new = (reading,) * (reading in guessed)
            else:
                ways = _combined(reading, sounds, max(guesses, MAX_SAYINGS))
                new = tuple(dict.fromkeys(w for w in _words_of(reading) if w in guessed))
            if len(ways) > 1 and text.isupper() and not new and text not in self.own:
                self._put_initials_first(text, ways)
            if ways or not reading:
                results.append(Sayings(ways, new))
            else:
                results.append(InputError("no pronunciation could be guessed"))
        return results

    def _look_up(self, word: str) -> list[Scored]:
        """A dictionary with no entry for a letter's name, `a.`, may have it as the last for `a`."""
        if word in self.own:
            return self.own[word]
        found = self.language.lexicon.pronunciations(word)
        if not found and is_letter_name(word):
            found = self.language.lexicon.pronunciations(word.replace(".", ""))[-1:]
        return [(phonemes, -log(len(found))) for phonemes in found]

    def _guess(self, words: list[str], count: int) -> list[list[Scored]]:
        if not words:
            return []
        letters = self.guesser.graphones.input_ids
        readable = [
            w if letters.keys() >= set(w) else [c for c in w if c in letters] for w in words
        ]
        return self.guesser.outputs(readable, count)

    def _put_initials_first(self, text: str, ways: list[Saying]) -> None:
        """In capitals, `US` is first of all the country."""
        if self.normaliser.initials and len(text) > 1:
            names = [self._look_up(f"{letter}.") for letter in text.lower()]
            length = sum(len(name[0][0]) for name in names) if all(names) else 0
            ways.sort(key=lambda way: sum(map(len, way.phonemes)) != length)


def _words_of(reading: str | list[Choices] | InputError) -> Sequence[str]:
    if isinstance(reading, list):
        return [word for choices in reading for words in choices for word in words]
    return (reading,) if isinstance(reading, str) else ()


def _combined(pieces: list[Choices], sounds: dict[str, list[Scored]], most: int) -> list[Saying]:
    """The best combinations of each piece's readings and each word's pronunciations."""
    ways = [Saying((), (), 0.0)] if pieces else []
    for choices in pieces:
        total = sum(_NEXT_READING**rank for rank in range(len(choices)))
        longer = []
        for rank, words in enumerate(choices):
            prior = log(_NEXT_READING**rank / total)
            grown = [way._replace(score=way.score + prior) for way in ways]
            for word in words:
                grown = [
                    Saying((*way.words, word), (*way.phonemes, sound), way.score + score)
                    for way in grown
                    for sound, score in sounds[word]
                ]
                grown = _best(grown, most)
            longer += grown
        ways = _best(longer, most)
    return ways


def _best(ways: list[Saying], most: int) -> list[Saying]:
    """Of those that sound the same, only the likeliest stays."""
    distinct: dict[Phonemes, Saying] = {}
    for way in sorted(ways, key=lambda way: -way.score):
        distinct.setdefault(way.sound, way)
        if len(distinct) == most:
            break
    return list(distinct.values())
