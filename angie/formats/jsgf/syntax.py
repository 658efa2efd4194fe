"""Reads the text of one JSGF file with Lark. The rule names in it are not yet resolved."""

import io
import math
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import lark

from angie.errors import GrammarError, InputError, Place
from angie.files import read_text
from angie.formats.jsgf.rules import NULL, Choice, Expansion, Reference, Repeat, Series, Tag, Word
from angie.formats.nesting import NestingLimit, TooDeep

MAX_BYTES = 10_000_000
MAX_NESTING = 100
TOO_DEEP = f"a rule may nest {MAX_NESTING} deep"

_SYNTAX = r"""
start: HEADER? declaration? import_* definition*
declaration: "grammar" WORD ";"
import_: "import" NAME ";"
definition: [PUBLIC] NAME "=" choice ";"
choice: option ("|" option)*
option: [WEIGHT] item+
?item: atom | item "*" -> star | item "+" -> plus | item TAG -> tagged
?atom: WORD -> word | QUOTED -> quoted | NAME -> reference
     | "(" choice ")" | "[" choice "]" -> optional

PUBLIC: "public"
HEADER: /#JSGF[^;\n]*;/i
NAME: /<[^<>\s]+>/
WEIGHT: /\/(?![\/*])[^\/;|\n]+\//
TAG: /\{(?:\\.|[^\\}]++)*+\}/s
QUOTED: /"(?:\\.|[^"\\\n]++)*+"/
WORD: /(?!\/)(?:[^\s;=|*+<>()\[\]{}"\/]++|\/(?![\/*]))++/
%ignore /\s+/
%ignore /\/\/[^\n]*/
%ignore /\/\*.*?\*\//s
"""
_EXPECTED = {
    "HEADER": "#JSGF V1.0;",
    "NAME": "a <rule>",
    "WEIGHT": "a /weight/",
    "TAG": "a {tag}",
    "QUOTED": "a word",
    "WORD": "a word",
    "$END": "the end of the file",
}
_DECLARED_ENCODING = re.compile(rb"\s*#JSGF[ \t]+\S+[ \t]+([\w-]+)")


@dataclass
class GrammarFile:
    source: str
    name: str = ""
    imports: list[Reference] = field(default_factory=list)
    rules: dict[str, Expansion] = field(default_factory=dict)
    places: dict[str, Place] = field(default_factory=dict)
    public: list[str] = field(default_factory=list)


def read_file(path: Path) -> GrammarFile:
    """The specification lets the header name the file's encoding."""
    declared = _DECLARED_ENCODING.match(_head(path))
    try:
        encoding = declared[1].decode() if declared else "utf-8-sig"
        io.TextIOWrapper(io.BytesIO(), encoding)  # refuses the codecs that do not give text
        text = read_text(path, MAX_BYTES, encoding)
    except (LookupError, UnicodeError):
        raise GrammarError(f"cannot be read as {encoding}", Place(str(path), 1)) from None
    except InputError as error:
        raise GrammarError(error.message, error.place) from None
    return parse_text(text, str(path))


def _head(path: Path) -> bytes:
    """Of a plain file alone, since a pipe cannot be read twice."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                return stream.read(200)
    return b""


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_SYNTAX, parser="lalr", postlex=NestingLimit(MAX_NESTING))


def parse_text(text: str, source: str) -> GrammarFile:
    builder = _Builder(text, source)
    try:
        builder.transform(_parser().parse(text))
    except lark.exceptions.VisitError as error:
        raise error.orig_exc from None
    except TooDeep as error:
        raise GrammarError(TOO_DEEP, builder.place(error)) from None
    except lark.UnexpectedInput as error:
        names = getattr(error, "accepts", None) or getattr(error, "allowed", None) or ()
        wanted = {_EXPECTED.get(n) or _parser().get_terminal(n).pattern.value for n in names}
        token = getattr(error, "token", None)
        found = (
            "end of the file"
            if token == ""
            else repr((token or text[error.pos_in_stream or 0])[:40])
        )
        message = f"unexpected {found}; expected " + " or ".join(sorted(wanted))
        raise GrammarError(message, builder.place(error)) from None
    return builder.file


@lark.v_args(inline=True)
class _Builder(lark.visitors.Transformer_NonRecursive):
    """Turns Lark's tree into a `GrammarFile`."""

    def __init__(self, text: str, source: str) -> None:
        super().__init__(visit_tokens=False)
        self.lines = text.split("\n")
        self.file = GrammarFile(source)

    def place(self, at: Any) -> Place:
        return Place(self.file.source, at.line, at.column, self.lines[at.line - 1])

    def declaration(self, name: lark.Token) -> None:
        self.file.name = str(name)

    def import_(self, name: lark.Token) -> None:
        self.file.imports.append(self.reference(name))

    def definition(self, public: str | None, token: lark.Token, body: Expansion) -> None:
        name, place = token[1:-1], self.place(token)
        if name in self.file.rules:
            line = self.file.places[name].line
            raise GrammarError(f"{token} is already defined on line {line}", place)
        if name in ("NULL", "VOID") or "." in name:
            raise GrammarError("a rule's name cannot be NULL or VOID, or hold a full stop", place)
        self.file.rules[name], self.file.places[name] = body, place
        if public:
            self.file.public.append(name)

    def choice(self, *options: tuple[lark.Token | None, Expansion]) -> Expansion:
        written = [weight for weight, _ in options if weight]
        if not written:
            return (
                options[0][1] if len(options) == 1 else Choice(tuple((1.0, o) for _, o in options))
            )
        if len(written) < len(options):
            message = "if one alternative has a weight, all must have one"
            raise GrammarError(message, self.place(written[0]))
        weights = [self._weight(token) for token in written]
        if not any(weights):
            raise GrammarError("at least one weight must be above 0", self.place(written[0]))
        return Choice(tuple(zip(weights, (option for _, option in options), strict=True)))

    def _weight(self, token: lark.Token) -> float:
        try:
            weight = float(token[1:-1].strip().rstrip("fFdD"))  # Java's suffixes
        except ValueError:
            weight = math.nan
        if not 0 <= weight < 1e39:
            raise GrammarError("a weight must be a number, 0 or more", self.place(token))
        return weight

    def option(self, weight: lark.Token | None, *items: Expansion) -> tuple[Any, Expansion]:
        return weight, items[0] if len(items) == 1 else Series(items)

    def optional(self, body: Expansion) -> Expansion:
        return Choice(((1.0, body), (1.0, NULL)))

    def plus(self, body: Expansion) -> Expansion:
        return Repeat(body)

    def star(self, body: Expansion) -> Expansion:
        return self.optional(Repeat(body))

    def tagged(self, body: Expansion, tag: lark.Token) -> Expansion:
        return Series((body, Tag(_unescaped(tag))))

    def word(self, token: lark.Token) -> Expansion:
        return Word(str(token))

    def quoted(self, token: lark.Token) -> Expansion:
        return Series(tuple(map(Word, _unescaped(token).split())))

    def reference(self, token: lark.Token) -> Reference:
        return Reference(token[1:-1], self.place(token))


def _unescaped(token: str) -> str:
    return re.sub(r'\\([\\"}])', r"\1", token[1:-1])
