"""Runs `angie parse`: parses the inputs and writes each result in the form asked for."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import orjson

from angie.cli.common import log
from angie.errors import InputError
from angie.formats.parse_grid import printable
from angie.formats.parse_text import parse_brackets, parse_table
from angie.jobs.parse import Parser
from angie.results import Node, Parse

if TYPE_CHECKING:
    from angie.jobs.development.explain import Explainer


@dataclass
class ParseCall:
    model: Path | None
    grammar: Path | None
    words: Path | None
    style: str
    nbest: int
    strict: bool
    lexicon: bool | None
    explain: bool
    phones: bool

    def __call__(self, texts: Sequence[str]) -> list[str | list[Node] | InputError]:
        """For each input, its lines or, for a picture, its trees."""
        nbest = max(self.nbest, 1 + self.explain)
        results = self._parser.parse_all(
            texts, phones=self.phones, nbest=nbest, strict=self.strict, lexicon=self.lexicon
        )
        return [each if isinstance(each, InputError) else self._shown(each) for each in results]

    @cached_property
    def _parser(self) -> Parser:
        return Parser(self.model, grammar=self.grammar, words=self.words)

    @cached_property
    def _explainer(self) -> "Explainer":
        from angie.jobs.development.explain import Explainer

        return Explainer(self._parser.language)

    def _shown(self, result: Parse) -> str | list[Node]:
        why = self._explainer.explain(result, *result.alternatives[:1]) if self.explain else None
        del result.alternatives[self.nbest - 1 :]
        if self.style == "json":
            record = result.to_json() | ({"explanation": why.to_json()} if why else {})
            return orjson.dumps(record, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        if self.style == "svg":
            return [tree for each in (result, *result.alternatives) for tree in _trees(each)]
        if self.style == "brackets":
            return _brackets(result)
        return _tables(result) + (f"\n{why}\n" if why else "")


def _trees(result: Parse) -> list[Node]:
    return [word.tree for word in result.words]


def _brackets(result: Parse) -> str:
    for repair in result.repairs:
        log.warning("%s: repaired: %s", printable(result.input), repair)
    return "\t".join(parse_brackets(_trees(each)) for each in (result, *result.alternatives))


def _tables(result: Parse) -> str:
    blocks = []
    for rank, each in enumerate([result, *result.alternatives], 1):
        title = printable(each.input) + (f"  #{rank}" if result.alternatives else "")
        lines = [
            f"{title}  (score {each.score:.2f})",
            parse_table(_trees(each), shutil.get_terminal_size((120, 24)).columns).rstrip("\n"),
            "syllables: " + " | ".join(" . ".join(word.syllables) for word in each.words),
            "morphs:    " + " | ".join(" + ".join(word.morphs) for word in each.words),
            *(f"repair:    {repair} (-{repair.penalty:g})" for repair in each.repairs),
        ]
        blocks.append("\n".join(lines) + "\n")
    return "\n".join(blocks)
