"""Reads the grammar notation, with Lark, into statements."""

import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import lark

from angie.errors import GrammarError, Place
from angie.formats.nesting import NestingLimit, TooDeep
from angie.grammar.rules import Name, Pattern, Rule

MAX_CHARACTERS = 2_000_000
MAX_NESTING = 30

_TOKEN_NAMES = {
    "NAME": "a name",
    "QUOTED": "a name in quotes",
    "WEIGHT": "a weight such as <0.5>",
    "_END": "the end of the line",
}
_PATTERN_KINDS = {"negation": "not", "nothing": "sequence"}

Statement = tuple[str, list[Any]]  # the notation's name for it, and its parts


def quote(symbol: str) -> str:
    """A symbol as it must be written in a grammar."""
    terminals = {each.name: each.pattern.value for each in _parser().terminals}
    if symbol not in terminals.values() and re.fullmatch(terminals["NAME"], symbol):
        return symbol
    return '"' + re.sub(r'(["\\])', r"\\\1", symbol) + '"'


def read_statements(text: str, file: str, faults: list[GrammarError]) -> Iterator[Statement]:
    """A file's statements. One that cannot be read is noted in `faults` and passed over."""
    if len(text) > MAX_CHARACTERS:
        raise GrammarError(
            f"a grammar file holds at most {MAX_CHARACTERS:,} characters", Place(file)
        )
    if text.lstrip().startswith("#JSGF"):
        message = "this is a JSGF grammar of sentences, which `angie recognize --jsgf` reads"
        raise GrammarError(message, Place(file))
    reader = _Reader(text, file)
    for tree in reader.trees(faults):
        try:
            yield from reader.statements(tree)
        except GrammarError as fault:
            faults.append(fault)


@cache
def _parser() -> lark.Lark:
    notation = Path(__file__).with_suffix(".lark").read_text("utf-8")
    return lark.Lark(
        notation, parser="lalr", propagate_positions=True, postlex=NestingLimit(MAX_NESTING)
    )


@lru_cache(maxsize=12)  # an edit leaves a grammar's other files as they were
def _trees(text: str) -> list[Any]:
    return _parser().parse(text).children


class _Reader:
    MAX_SYNTAX_FAULTS = 10  # each costs one more reading of the file

    def __init__(self, text: str, file: str) -> None:
        self.lines, self.file = text.split("\n"), file

    def trees(self, faults: list[GrammarError]) -> list[Any]:
        lines = list(self.lines)
        for _ in range(self.MAX_SYNTAX_FAULTS):
            try:
                return _trees("\n".join(lines) + "\n")
            except (lark.UnexpectedToken, lark.UnexpectedCharacters, TooDeep) as error:
                line = min(error.line, len(lines))
                faults.append(GrammarError(self._complaint(error), self._place(line, error.column)))
                _blank_statement(lines, line - 1)
        return []

    def statements(self, tree: Any) -> Iterator[Statement]:
        if tree.data == "include":
            yield "include", [self._as_written(tree.children[0].children[0])]
            return
        if tree.data != "rule":
            yield str(tree.data), [self._value(child, 0) for child in tree.children]
            return
        heads, alternatives, context = tree.children
        names = tuple(self._name(head.children[0]) for head in heads.children)
        left, right = [self._value(side, 0) for side in context.children] if context else [None] * 2
        for alternative in alternatives.children:
            body, weight = alternative.children
            place = self._place(alternative.meta.line, alternative.meta.column)
            rule = Rule(names, self._value(body, 0), self._weight(weight), left, right, place)
            yield "rule", [rule]

    def _value(self, tree: Any, depth: int) -> Any:
        """An expression or a list of names; None for a part that was left out."""
        if tree is None:
            return None
        if depth > 4 * MAX_NESTING:  # each & and `not` is a level too
            place = self._place(tree.meta.line, tree.meta.column)
            raise GrammarError("this context has too many parts; use a class", place)
        if tree.data in ("name", "quoted"):
            return self._name(tree.children[0])
        if tree.data == "edge":
            return Pattern("edge")
        parts: list[Any] = [self._value(child, depth + 1) for child in tree.children]
        if tree.data == "names":
            return parts
        if tree.data in ("sequence", "choice", "group", "either") and len(parts) == 1:
            return parts[0]
        return Pattern(_PATTERN_KINDS.get(tree.data, str(tree.data)), tuple(parts))

    def _name(self, token: lark.Token) -> Name:
        """With accents joined to their letters, as a dictionary's are when it is read."""
        name = self._as_written(token)
        return Name(unicodedata.normalize("NFC", name.text), name.place)

    def _as_written(self, token: lark.Token) -> Name:
        text = re.sub(r"\\(.)", r"\1", token[1:-1]) if token.type == "QUOTED" else str(token)
        return Name(text, self._place(token.line or 0, token.column or 0))

    def _weight(self, token: lark.Token | None) -> float:
        try:
            weight = 1.0 if token is None else float(token[1:-1])
        except ValueError:
            weight = math.nan
        if token is not None and not 1e-9 <= weight <= 1e9:
            place = self._place(token.line or 0, token.column or 0)
            raise GrammarError("expected a weight between 1e-9 and 1e9, such as <0.5>", place)
        return weight

    def _place(self, line: int, column: int) -> Place:
        return Place(self.file, line, column, self.lines[line - 1])

    def _complaint(self, error: lark.UnexpectedToken | lark.UnexpectedCharacters | TooDeep) -> str:
        if isinstance(error, TooDeep):
            return f"brackets nest at most {MAX_NESTING} deep"
        if isinstance(error, lark.UnexpectedToken):
            found = _TOKEN_NAMES["_END"] if error.token == "\n" else f"`{error.token[:40]}`"
            expected = error.accepts or error.expected
        else:
            found, expected = f"`{error.char}`", error.allowed
        wanted = sorted(
            _TOKEN_NAMES.get(name) or f"`{_parser().get_terminal(name).pattern.value}`"
            for name in expected
            if name != "$END" and not (name == "QUOTED" and "NAME" in expected)
        )
        hint = ""
        if self.lines[min(error.line, len(self.lines)) - 1].lstrip().startswith("#"):
            hint = " (a comment begins with //, since # is the word edge)"
        return f"found {found}, but expected {' or '.join(wanted)}{hint}"


def _blank_statement(lines: list[str], index: int) -> None:
    """Empties the statement that holds a line, so that the rest can still be checked."""

    def continues(line: str) -> bool:
        return bool(re.match(r"\s*(\||/(?!/))", line))

    while index > 0 and continues(lines[index]):
        index -= 1
    lines[index] = ""
    while index + 1 < len(lines) and continues(lines[index + 1]):
        index += 1
        lines[index] = ""
