"""Letter-to-sound and sound-to-letter."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, log1p
from typing import Literal

from angie.errors import InputError, UsageError
from angie.formats.phonemes import without_stress
from angie.jobs.guessing.guesser import MAX_NBEST
from angie.jobs.guessing.speller import Speller
from angie.jobs.words.sayings import Sayer, Saying
from angie.jobs.words.typed_phonemes import Phonemes, UserWords
from angie.jobs.words.word_structure import WordStructure
from angie.model import ModelLike
from angie.results import or_raise
from angie.sublexical.language import Language
from angie.text.folding import in_letters

Source = Literal["dictionary", "guess"]


@dataclass(slots=True)
class Pronunciation:
    """The last three fields are filled in when details are asked for."""

    phonemes: str
    probability: float
    reading: str  # the words that are said: `seven thirty` for `7:30`
    syllables: list[str] | None = None
    morphs: list[str] | None = None
    alignment: list[tuple[str, str]] | None = None  # (letters, phoneme); letters may be empty


@dataclass(slots=True)
class Pronunciations:
    input: str
    source: Source  # "guess" if any of its words was guessed
    pronunciations: list[Pronunciation]


@dataclass(slots=True)
class Spelling:
    spelling: str
    probability: float


@dataclass(slots=True)
class Spellings:
    input: str
    source: Source
    spellings: list[Spelling]


class Pronouncer:
    """Looks words up, and guesses those that no dictionary has.

    `words` is a lexicon that overrides the model's: a file, or words with their phonemes.
    Without `nbest`, a result has all that the dictionary has, or one guess. With `guess`, the
    dictionary is ignored. The methods for batches are far faster than a loop over the others.
    """

    def __init__(self, model: ModelLike = None, *, words: UserWords = None) -> None:
        language = Language(model)
        self._sayer, self._structure = Sayer(language, words), WordStructure(language)
        self._speller = Speller(self._sayer, self._structure)

    def pronounce(
        self,
        text: str,
        *,
        nbest: int | None = None,
        guess: bool = False,
        stress: bool = True,
        details: bool = False,
    ) -> Pronunciations:
        results = self.pronounce_all(
            [text], nbest=nbest, guess=guess, stress=stress, details=details
        )
        return or_raise(results[0])

    def pronounce_all(
        self,
        texts: Sequence[str],
        *,
        nbest: int | None = None,
        guess: bool = False,
        stress: bool = True,
        details: bool = False,
    ) -> list[Pronunciations | InputError]:
        """A result for each text, or the reason why it has none."""
        _check(texts, nbest)
        # Guesses that differ only in stress become one, so more are needed.
        count = nbest or 1 if stress else min(MAX_NBEST, 2 * (nbest or 1) + 2)
        found = self._sayer.say(texts, guesses=count, always_guess=guess)
        results: list[Pronunciations | InputError] = []
        shown: list[tuple[Pronunciation, Saying]] = []
        for text, sayings in zip(texts, found, strict=True):
            if isinstance(sayings, InputError):
                results.append(sayings)
                continue
            if not sayings.ways:
                results.append(InputError("there is nothing here to pronounce"))
                continue
            ways = sayings.ways if stress else _merged_without_stress(sayings.ways)
            ways = ways[: nbest or (1 if sayings.guessed else None)]
            own = [_pronunciation(way, stress) for way in ways]
            results.append(Pronunciations(text, "guess" if sayings.guessed else "dictionary", own))
            if details:
                shown += zip(own, ways, strict=True)
        if shown:
            self._add_details(shown, stress)
        return results

    def spell(self, phonemes: str, *, nbest: int | None = None, guess: bool = False) -> Spellings:
        return or_raise(self.spell_all([phonemes], nbest=nbest, guess=guess)[0])

    def spell_all(
        self, inputs: Sequence[str], *, nbest: int | None = None, guess: bool = False
    ) -> list[Spellings | InputError]:
        """A result for each string of phonemes, or the reason why it has none."""
        _check(inputs, nbest)
        results: list[Spellings | InputError] = []
        unknown: dict[int, Phonemes] = {}
        for number, typed in enumerate(inputs):
            try:
                phonemes = self._sayer.typed_phonemes.read(typed)
            except InputError as error:
                results.append(error)
                continue
            if words := [] if guess else self._speller.known(phonemes):
                results.append(_spellings(typed, "dictionary", words[:nbest]))
            else:
                results.append(InputError("no spelling could be guessed"))
                unknown[number] = phonemes
        guesses = self._speller.guess(list(unknown.values()), nbest or 1) if unknown else []
        for number, own in zip(unknown, guesses, strict=True):
            if own:
                results[number] = _spellings(inputs[number], "guess", own)
        return results

    def _add_details(self, shown: list[tuple[Pronunciation, Saying]], stress: bool) -> None:
        words = [list(zip(way.words, way.phonemes, strict=True)) for _, way in shown]
        analyses = self._structure.analyses([word for own in words for word in own])
        aligned = self._structure.letter_rules.align([(in_letters(w), p) for w, p in analyses])
        letters = dict(zip(analyses, aligned, strict=True))
        trees = self._structure.analyser.trees
        for (result, _), own in zip(shown, words, strict=True):
            result.syllables, result.morphs, result.alignment = [], [], []
            for word in own:
                analysis, phonemes = analyses[word], word[1] if stress else without_stress(word[1])
                columns, spelling = analysis.columns, analysis.letters or ()
                # A repaired parse has other phonemes than the word, so it cannot cut them.
                spans = [(0, len(phonemes))] if analysis.repairs else trees.syllable_spans(columns)
                result.syllables += [" ".join(phonemes[a:b]) for a, b in spans]
                result.morphs += ["".join(spelling[a:b]) for a, b in trees.morph_spans(columns)]
                result.alignment += zip(letters[word], phonemes, strict=True)


def _check(inputs: Sequence[str], nbest: int | None) -> None:
    if isinstance(inputs, str):
        raise UsageError("a batch is a list of strings, not one string")
    if nbest is not None and not 1 <= nbest <= MAX_NBEST:
        raise UsageError(f"nbest must be from 1 to {MAX_NBEST}")


def _rounded(probability: float) -> float:
    return float(f"{probability:.4g}")


def _spellings(typed: str, source: Source, scored: list[tuple[str, float]]) -> Spellings:
    return Spellings(
        typed, source, [Spelling(word, _rounded(exp(score))) for word, score in scored]
    )


def _pronunciation(way: Saying, stress: bool) -> Pronunciation:
    phonemes = way.sound
    spelled = " ".join(phonemes if stress else without_stress(phonemes))
    return Pronunciation(spelled, _rounded(exp(way.score)), " ".join(way.words))


def _merged_without_stress(ways: list[Saying]) -> list[Saying]:
    """The best of each group that differs only in stress, with the group's probability."""
    merged: dict[Phonemes, Saying] = {}
    for way in ways:
        key = without_stress(way.sound)
        if first := merged.get(key):
            way = first._replace(score=first.score + log1p(exp(way.score - first.score)))
        merged[key] = way
    return sorted(merged.values(), key=lambda way: -way.score)
