"""The result of aligning a transcript with its recording."""

from dataclasses import dataclass
from typing import Any

from angie.formats.parse_svg import parse_svg
from angie.jobs.speech.timed_words import Span
from angie.results import Node

MOST_DRAWN = 30


@dataclass
class AlignedWord:
    word: str  # as it is read: `20` is `twenty`
    start: float
    end: float
    typed: str  # the transcript's token that it comes from
    phonemes: str
    guessed: bool
    fit: float  # from 0 to 1; at 1, no other phones would suit the audio better
    rate: float | None  # speaking rate, where 1 is average; None without a duration model
    tree: Node

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"tree": self.tree.to_json()}


@dataclass
class Misfit:
    """A stretch where the transcript and the audio part ways."""

    start: float
    end: float
    cause: str

    def __str__(self) -> str:
        return f"{self.start:.2f} to {self.end:.2f} s: {self.cause}"


@dataclass
class Alignment:
    """Morphs, syllables and phones each tile their word. Only `phones` holds the pauses.

    A morph whose phonemes were all left out, as the `ed` of `talked to` may be, takes no time.
    """

    start: float
    end: float
    words: list[AlignedWord]
    morphs: list[Span]
    syllables: list[Span]
    phones: list[Span]
    speaking_rate: float | None
    fit: float
    misfits: list[Misfit]
    unspoken: list[str]  # the transcript's annotations, such as [laughs]

    @property
    def tiers(self) -> dict[str, list[Span]]:
        return {
            "words": [Span(word.word, word.start, word.end) for word in self.words],
            "morphs": self.morphs,
            "syllables": self.syllables,
            "phones": self.phones,
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "duration": round(self.end - self.start, 7),
            "speaking_rate": self.speaking_rate,
            "fit": self.fit,
            "words": [word.to_json() for word in self.words],
            "morphs": [span.to_json("morph") for span in self.morphs],
            "syllables": [span.to_json("syllable") for span in self.syllables],
            "phones": [span.to_json("phone") for span in self.phones],
            "misfits": [vars(misfit) for misfit in self.misfits],
            "unspoken": self.unspoken,
        }

    def _repr_svg_(self) -> str:
        """Draws the first words in Jupyter."""
        return parse_svg([word.tree for word in self.words[:MOST_DRAWN]])
