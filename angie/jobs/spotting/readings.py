"""What to listen for: each keyword's pronunciations, its alternatives, and a name's possessive."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from angie.errors import InputError, UsageError, some
from angie.formats.keywords import Keyword
from angie.jobs.spotting.fillers import Filler
from angie.jobs.spotting.possessives import POSSESSIVE, PossessiveSuffix
from angie.jobs.words.typed_phonemes import UserWords
from angie.jobs.words.vocabulary import Guessing, Said, Term, Vocabulary
from angie.sublexical.language import Language
from angie.sublexical.prefix_tree import Entries
from angie.text.folding import fold

# A keyword is lost if no guess is near how it was said, and a wrong guess costs little.
GUESSING = Guessing(most=32, weakest=0.002)
GUESSES_SHOWN = 3
MOST_KEYWORDS = 20_000
MOST_PHONEMES = 60  # about 5 s of speech, which a window's overlap must hold
RELIABLE_PHONEMES = 4
RARE_PRIOR = math.log(2e-5)


@dataclass(frozen=True)
class Reading:
    """Pronunciations that stand for the same words. `words` is empty for a sound without any."""

    keyword: str
    words: tuple[str, ...]
    ways: tuple[Said, ...]
    note: str = ""
    is_guessed: bool = False
    is_possessive: bool = False

    @property
    def reported(self) -> str:
        return self.keyword + POSSESSIVE * self.is_possessive

    @property
    def length(self) -> int:
        return min(len(way.phonemes) for way in self.ways[: 1 if self.is_guessed else None])

    def as_sound_alone(self) -> "Reading":
        """For when what the filler expects of these words says nothing about the keyword."""
        return replace(self, words=())

    def __str__(self) -> str:
        ways = dict.fromkeys(" ".join(way.phonemes) for way in self.ways)
        sounds = some(ways, GUESSES_SHOWN if self.is_guessed else len(ways), " | ")
        return self.reported if self.is_possessive else sounds + f" ({self.note})" * bool(self.note)


class Readings:
    def __init__(
        self,
        keywords: Sequence[Keyword],
        language: Language,
        filler: Filler,
        words: UserWords = None,
    ) -> None:
        texts = [text for keyword in keywords for text in (keyword.text, *keyword.alternatives)]
        if not 0 < len(texts) <= MOST_KEYWORDS:
            message = f"give from 1 to {MOST_KEYWORDS} keywords and alternatives, not {len(texts)}"
            raise UsageError(message)
        self._vocabulary = vocabulary = Vocabulary(language, words, morphs=False, guessing=GUESSING)
        self._filler, self._possessive_suffix = filler, PossessiveSuffix(vocabulary)
        self._overridden = set(vocabulary.own_words)
        self._terms = dict(zip(texts, vocabulary.look_up(texts), strict=True))
        self.by_keyword: dict[str, list[Reading]] = {}
        self.failures: dict[str, InputError] = {}
        listed = {fold(keyword.text) for keyword in keywords}
        for keyword in keywords:
            try:
                own = self._readings(keyword)
            except InputError as error:
                self.failures[keyword.text] = error
                continue
            if fold(keyword.text) + POSSESSIVE not in listed and self._is_name(own[0]):
                own += [each for each in map(self._possessive, own) if each.ways]
            self.by_keyword[keyword.text] = own
        if not self.by_keyword:
            text, cause = next(iter(self.failures.items()))
            raise UsageError(f"no keyword can be searched for: {text[:80]}: {cause}")
        self.each = [reading for own in self.by_keyword.values() for reading in own]

    @property
    def entries(self) -> Entries:
        ways = [(number, way) for number, each in enumerate(self.each) for way in each.ways]
        return Entries.of(
            [way.symbols for _, way in ways], [n for n, _ in ways], [way.score for _, way in ways]
        )

    @property
    def descriptions(self) -> dict[str, str]:
        return {
            keyword: "; ".join(dict.fromkeys(map(str, own)))
            for keyword, own in self.by_keyword.items()
        }

    @property
    def lengths(self) -> dict[str, int]:
        """In phonemes, of each keyword's shortest pronunciation."""
        return {
            keyword: min(each.length for each in own) for keyword, own in self.by_keyword.items()
        }

    @property
    def too_short(self) -> list[str]:
        return [keyword for keyword, length in self.lengths.items() if length < RELIABLE_PHONEMES]

    def _readings(self, keyword: Keyword) -> list[Reading]:
        """Phonemes that the user gives take the place of the spelling's own."""
        others = [
            each for text in keyword.alternatives for each in self._alternative(keyword, text)
        ]
        term = self._terms[keyword.text]
        own = [] if isinstance(term, InputError) else self._spelled(keyword, term)
        if given := {way.symbols for each in others if each.note == "given" for way in each.ways}:
            own = [each for each in own if given >= {way.symbols for way in each.ways}]
        if not (readings := own + others):
            raise (
                term if isinstance(term, InputError) else InputError("it has nothing to pronounce")
            )
        if max(each.length for each in readings) > MOST_PHONEMES:
            raise InputError(f"a keyword has at most {MOST_PHONEMES} phonemes; take a part of it")
        return readings

    def _spelled(self, keyword: Keyword, term: Term) -> list[Reading]:
        grouped = defaultdict(list)
        for way in term.pronunciations:
            grouped[way.words].append(way)
        readings = []
        for words, ways in grouped.items():
            read_as = " ".join(words)
            notes = [read_as] * (read_as != keyword.text.lower()) + ["guessed"] * bool(term.guessed)
            # The filler's opinion of a word counts only if it pronounces the word alike.
            known = words if self._overridden.isdisjoint(words) else ()
            readings.append(
                Reading(keyword.text, known, tuple(ways), ", ".join(notes), bool(term.guessed))
            )
        return readings

    def _alternative(self, keyword: Keyword, text: str) -> list[Reading]:
        term = self._terms[text]
        surely_phonemes = re.fullmatch(r"/.*/|\[.*\]|.*[ˈˌː].*|(\S+ )*[A-Z]{2}[012]( \S+)*", text)
        # `B M W` is spelled out, though each of its letters is a phoneme too.
        if surely_phonemes or isinstance(term, InputError) or re.search(r"\S\S | \S\S", text):
            try:
                return [Reading(keyword.text, (), (self._vocabulary.from_phonemes(text),), "given")]
            except InputError as error:
                if surely_phonemes:
                    raise InputError(f"in {text!r}: {error}") from None
        if isinstance(term, InputError):
            raise InputError(f"in {text!r}: {term}")
        return [each.as_sound_alone() for each in self._spelled(keyword, term)]

    def _is_name(self, reading: Reading) -> bool:
        """By its capital, or else by being rare or more often possessive than plural."""
        last = reading.keyword.split()[-1]
        if "'" in last or "’" in last or not last[-1].isalpha():
            return False
        words, priors = self._filler.words, self._filler.priors
        plain, possessive, plural = (
            priors[words[form]] if form in words else -math.inf
            for form in (last.lower() + ending for ending in ("", POSSESSIVE, "s"))
        )
        if last.istitle() or last.lower() not in self._vocabulary.language.lexicon:
            return True
        return possessive > plural or (
            bool(words) and plain < RARE_PRIOR and self._has_possessive(last)
        )

    def _has_possessive(self, word: str) -> bool:
        return word.lower() + POSSESSIVE in self._vocabulary.language.lexicon

    def _possessive(self, reading: Reading) -> Reading:
        ways = tuple(
            Said(
                way.words,
                way.symbols + end.symbols,
                way.score + end.score,
                way.phonemes + end.phonemes,
                (),
            )
            for way in reading.ways
            if (end := self._possessive_suffix.after(way.phonemes[-1]))
        )
        words = (*reading.words[:-1], reading.words[-1] + POSSESSIVE) if reading.words else ()
        return Reading(reading.keyword, words, ways, "", reading.is_guessed, is_possessive=True)
