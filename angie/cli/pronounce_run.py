"""Runs `angie pronounce` and `angie spell`: each input's result, in the form asked for."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from angie.cli.common import log
from angie.errors import InputError
from angie.formats.phonemes import to_ipa
from angie.formats.pronunciations import dictionary_lines
from angie.formats.tables import row_text
from angie.jobs.pronounce import Pronouncer, Pronunciation, Pronunciations, Spellings

_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


@dataclass
class _Call:
    model: Path | None
    words: Path | None
    style: Any
    nbest: int | None
    guess: bool

    @cached_property
    def pronouncer(self) -> Pronouncer:
        return Pronouncer(self.model, words=self.words)


@dataclass
class PronounceCall(_Call):
    only_guessed: bool
    stress: bool
    details: bool

    def __call__(self, texts: Sequence[str]) -> list[str | InputError]:
        """For each input, its lines; nothing for one that is left out."""
        details = self.details or self.style == "ipa"  # whose stress marks stand before syllables
        results = self.pronouncer.pronounce_all(
            texts, nbest=self.nbest, guess=self.guess, stress=self.stress, details=details
        )
        return [
            each if isinstance(each, InputError) else "\n".join(self._lines(each))
            for each in results
        ]

    def _lines(self, result: Pronunciations) -> list[str]:
        typed, own = " ".join(result.input.split()), result.pronunciations
        if self.only_guessed and result.source != "guess":
            return []
        if self.style == "json":
            said = [_filled_fields(each) for each in own]
            return [_json({"input": result.input, "source": result.source, "pronunciations": said})]
        if self.style == "tsv":
            return [row_text([typed, *_cells(each, result.source)]) for each in own]
        if own[0].reading != typed.lower():
            log.info("%s is read as: %s", typed, own[0].reading)
        if self.style == "ipa":
            syllables = ([syllable.split() for syllable in each.syllables or ()] for each in own)
            return [row_text([typed, to_ipa(each)]) for each in syllables]
        return dictionary_lines(self.style, typed, [(e.phonemes, e.probability) for e in own])


class SpellCall(_Call):
    def __call__(self, texts: Sequence[str]) -> list[str | InputError]:
        results = self.pronouncer.spell_all(texts, nbest=self.nbest, guess=self.guess)
        return [each if isinstance(each, InputError) else self._text(each) for each in results]

    def _text(self, result: Spellings) -> str:
        if self.style == "json":
            own = [_filled_fields(each) for each in result.spellings]
            return _json({"input": result.input, "source": result.source, "spellings": own})
        typed = " ".join(result.input.split())
        rows = ([typed, e.spelling, e.probability, result.source] for e in result.spellings)
        return "\n".join(map(row_text, rows))


def _filled_fields(record: Any) -> dict[str, Any]:
    return {name: v for name in record.__slots__ if (v := getattr(record, name)) is not None}


def _cells(each: Pronunciation, source: str) -> list[object]:
    cells: list[object] = [each.phonemes, each.probability, source, each.reading]
    if each.syllables and each.morphs and each.alignment:
        pairs = " ".join(f"{letters}:{phoneme}" for letters, phoneme in each.alignment)
        cells += [" . ".join(each.syllables), " + ".join(each.morphs), pairs]
    return cells
