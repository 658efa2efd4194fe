"""The one place where a job turns typed words into pronunciations for the search."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, log
from typing import NamedTuple

from angie.automaton import EDGE
from angie.errors import InputError, some
from angie.jobs.guessing.speller import Speller
from angie.jobs.words.analysis import Analyser, Analysis
from angie.jobs.words.sayings import Sayer, Saying, Sayings
from angie.jobs.words.typed_phonemes import UserWords
from angie.jobs.words.word_structure import Pronounced, WordStructure
from angie.sublexical.language import Language

_NAMED_GUESSES = 30
_NO_WORD = "its phonemes make no word that the grammar allows"


class Guessing(NamedTuple):
    """How many guesses an unknown word gets, and how weak one may be against the best."""

    most: int
    weakest: float

    def likely(self, sayings: Sayings) -> list[Saying]:
        ways, margin = sayings.ways, log(self.weakest)
        return [way for way in ways if not sayings.guessed or way.score >= ways[0].score + margin]


FEW_GUESSES = Guessing(3, 0.1)


@dataclass(frozen=True)
class Said:
    """One pronunciation of a word or phrase."""

    words: tuple[str, ...]  # as they are read: `20` is `twenty`
    symbols: tuple[int, ...]  # marked phonemes, with EDGE between words
    score: float  # the log of its share of the term's pronunciations
    phonemes: tuple[str, ...]  # as the dictionary spells them
    analyses: tuple[Analysis, ...]  # of each word


@dataclass(frozen=True)
class Term:
    text: str
    pronunciations: list[Said]  # best first; none for punctuation alone
    guessed: tuple[str, ...] = ()

    @property
    def reading(self) -> str:
        return " ".join(self.pronunciations[0].words) if self.pronunciations else ""


class Vocabulary:
    """`words` is a lexicon that overrides the model's: a file, or words with their phonemes.

    A job that shows no morphs may clear `morphs`, and have new words sooner.
    """

    def __init__(
        self,
        language: Language,
        words: UserWords = None,
        *,
        morphs: bool = True,
        guessing: Guessing = FEW_GUESSES,
    ) -> None:
        self.language, self._guessing = language, guessing
        self._sayer = Sayer(language, words)
        self._structure = WordStructure(language, morphs=morphs)
        self._reported: set[str] = set()

    @property
    def analyser(self) -> Analyser:
        return self._structure.analyser

    @property
    def own_words(self) -> list[str]:
        """The words of the user's lexicon in lower case, with or without a pronunciation there."""
        return list(dict.fromkeys(word.lower() for word in self._sayer.listed))

    def look_up(self, texts: Sequence[str]) -> list[Term | InputError]:
        """A term for each word, number or phrase, or the reason why it cannot be read."""
        found = self._sayer.say(texts, guesses=self._guessing.most)
        ways = [
            way
            for each in found
            if isinstance(each, Sayings)
            for way in self._guessing.likely(each)
        ]
        try:
            analyses = self._structure.analyses([word for way in ways for word in _pronounced(way)])
        except InputError as error:  # halving finds the texts that the grammar has no parse near
            if not (half := len(texts) // 2):
                return [error]
            return self.look_up(texts[:half]) + self.look_up(texts[half:])
        terms: list[Term | InputError] = []
        for text, each in zip(texts, found, strict=True):
            if isinstance(each, InputError):
                terms.append(each)
            elif (said := self._said(self._guessing.likely(each), analyses)) or not each.ways:
                terms.append(Term(text, said, each.guessed))
            else:
                terms.append(InputError(_NO_WORD))
        return terms

    def from_phonemes(self, typed: str, word: str = "") -> Said:
        """Phonemes as a user types them: `K AE1 T`, `k ae t` or `ˈkæt`."""
        way = Saying((word,), (self._sayer.typed_phonemes.read(typed),), 0.0)
        if said := self._said([way], self._structure.analyses(_pronounced(way))):
            return said[0]
        raise InputError(_NO_WORD)

    def spell(self, pseudo_words: Sequence[Sequence[int]]) -> list[str]:
        """The best spelling of each string of marked phonemes; empty where there is none."""
        spelled = self.language.spelled
        sounds = [tuple(spelled[each] for each in word if each != EDGE) for word in pseudo_words]
        return [own[0][0] if own else "" for own in self._speller.guess(sounds, 1)]

    def report_guesses(self, terms: Iterable[Term]) -> None:
        """Tells the user which words were guessed, each once."""
        new: dict[str, str] = {}
        for term in terms:
            for said in term.pronunciations if term.guessed else ():
                for word, analysis in zip(said.words, said.analyses, strict=True):
                    if word in term.guessed and word not in self._reported:
                        new.setdefault(word, " ".join(self.analyser.trees.spell(analysis.columns)))
        self._reported.update(new)
        if new:
            named = some((f"{word} ({phonemes})" for word, phonemes in new.items()), _NAMED_GUESSES)
            hint = " (see `angie pronounce --only-guessed`)" * (len(new) > _NAMED_GUESSES)
            logging.getLogger("angie").warning("guessed: %s%s", named, hint)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self._sayer, self._structure)

    def _said(self, ways: list[Saying], analyses: dict[Pronounced, Analysis]) -> list[Said]:
        # A repair may delete a word's only phoneme, and an empty word would loop in a network.
        ways = [way for way in ways if all(analyses[word].columns for word in _pronounced(way))]
        best = max((way.score for way in ways), default=0.0)
        total = best + log(sum(exp(way.score - best) for way in ways) or 1)
        said = []
        for way in ways:
            parsed = tuple([analyses[word] for word in _pronounced(way)])
            symbols = [each for word in parsed for each in (EDGE, *self.analyser.symbols(word))]
            said.append(Said(way.words, tuple(symbols[1:]), way.score - total, way.sound, parsed))
        return said


def _pronounced(way: Saying) -> list[Pronounced]:
    return list(zip(way.words, way.phonemes, strict=True))
