"""The tree that every job shows inside a word, and the results of parsing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from angie.errors import InputError

Result = TypeVar("Result")


def or_raise(result: Result | InputError) -> Result:
    """A batch gives a failure in place of a result; a call for one input raises it."""
    if isinstance(result, InputError):
        raise result
    return result


@dataclass
class Node:
    """A node of a parse. Its children all lie in the next layer down.

    A phoneme that was not pronounced has no children. `text` is the node's spelling, where it is
    known; `start` and `end` are its times in seconds, where there is audio.
    """

    layer: str
    label: str
    children: list["Node"] = field(default_factory=list)
    text: str | None = None
    start: float | None = None
    end: float | None = None

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def in_layer(self, layer: str) -> list["Node"]:
        return [node for node in self.walk() if node.layer == layer]

    def to_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {"layer": self.layer, "label": self.label}
        if self.text is not None:
            record["text"] = self.text
        if self.start is not None:
            record["start"], record["end"] = self.start, self.end
        record["children"] = [child.to_json() for child in self.children] if self.children else []
        return record


@dataclass
class Repair:
    """A change that brought the input inside the grammar."""

    kind: str  # "substitute", "delete" (an input symbol) or "insert" (a missing phoneme)
    position: int  # in the input, from 0
    found: str | None
    parsed: str | None
    penalty: float

    def __str__(self) -> str:
        changes = {
            "substitute": f"{self.found} read as {self.parsed}",
            "delete": f"{self.found} left out",
            "insert": f"{self.parsed} supplied",
        }
        return f"{changes[self.kind]} at {self.position + 1}"


@dataclass
class WordParse:
    word: str | None  # None for a pseudo-word: one that the lexicon lacks
    phonemes: str
    syllables: list[str]
    morphs: list[str]  # spelled where the spelling is known, else in phonemes
    tree: Node
    columns: Sequence[int] = field(repr=False)  # their numbers in the model's automaton
    guessed: bool = False

    def to_json(self) -> dict[str, Any]:
        return {
            "word": self.word,
            "phonemes": self.phonemes,
            "syllables": self.syllables,
            "morphs": self.morphs,
            "guessed": self.guessed,
            "tree": self.tree.to_json(),
        }


@dataclass
class Parse:
    input: str
    score: float  # the natural log of the parse's probability, less the repairs' penalties
    repairs: list[Repair]
    words: list[WordParse]
    alternatives: list["Parse"] = field(default_factory=list)  # the rest of an n-best list

    def to_json(self) -> dict[str, Any]:
        record = {
            "input": self.input,
            "score": round(self.score, 4),
            "repairs": [vars(repair) for repair in self.repairs],
            "words": [word.to_json() for word in self.words],
        }
        if self.alternatives:
            record["alternatives"] = [each.to_json() for each in self.alternatives]
        return record

    def _repr_svg_(self) -> str:
        """Draws the parse in Jupyter."""
        from angie.formats.parse_svg import parse_svg

        return parse_svg([word.tree for word in self.words])
