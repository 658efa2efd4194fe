"""Reads the JSON of `angie align` back. That of `phones` and `recognize` has some of its parts."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal

from angie.errors import Place
from angie.files import PathLike, name_of, read_text
from angie.formats.json_lines import Record, json_records
from angie.results import Node

Part = Literal["words", "times", "trees", "phones"]

_NEEDS = {
    "words": "`words`",
    "times": "each word's `start` and `end`",
    "trees": "each word's `tree`",
    "phones": "`phones`",
}


@dataclass
class Aligned:
    """One recording. The parts that were not asked for are empty, as are all of one that failed."""

    id: str
    seconds: float | None = None
    words: list[str] = field(default_factory=list)
    times: list[tuple[float, float]] = field(default_factory=list)  # of each word
    trees: list[Node] = field(default_factory=list)
    phones: list[str] = field(default_factory=list)


def parse_alignments(text: str, source: str, *parts: Part) -> Iterator[tuple[Place, Aligned]]:
    needs = ", ".join(["`id`", *(_NEEDS[part] for part in parts)])
    expected = f"a record of `angie align --format json`, with {needs}"
    return json_records(text, source, lambda record: _aligned(record, parts), expected)


def read_aligned_words(path: PathLike) -> Iterator[list[Node]]:
    """The words of each recording that has any, as timed trees. A gap between two is a pause."""
    read = parse_alignments(read_text(path), name_of(path), "trees")
    return (aligned.trees for _, aligned in read if aligned.trees)


def _aligned(record: Record, parts: Collection[Part]) -> Aligned:
    aligned = Aligned(str(record["id"]))
    if "error" in record:
        return aligned
    if "duration" in record:
        aligned.seconds = _span({"start": 0, "end": record["duration"]})[1]
    if "words" in parts:
        aligned.words = [word["word"].strip() for word in record["words"]]
    if "times" in parts:
        aligned.times = [_span(word) for word in record["words"]]
    if "trees" in parts:
        aligned.trees = [_node(word["tree"]) for word in record["words"]]
    if "phones" in parts:
        aligned.phones = [phone["phone"].strip() for phone in record["phones"]]
    return aligned


def _span(fields: Record) -> tuple[float, float]:
    start, end = float(fields["start"]), float(fields["end"])
    if not 0 <= start <= end < math.inf:
        raise ValueError("no span of time")
    return start, end


def _node(fields: Record) -> Node:
    children = [_node(child) for child in fields["children"]]
    text = None if fields.get("text") is None else str(fields["text"])
    return Node(str(fields["layer"]), str(fields["label"]), children, text, *_span(fields))
