"""Reads a JSGF grammar with all that it imports."""

import re
from dataclasses import replace
from pathlib import Path

from angie.errors import GrammarError, GrammarErrors, Place
from angie.files import GRAMMARS, PathLike
from angie.formats.jsgf.rules import (
    NULL,
    VOID,
    Choice,
    Expansion,
    Reference,
    Repeat,
    SentenceGrammar,
    Series,
)
from angie.formats.jsgf.syntax import MAX_NESTING, TOO_DEEP, GrammarFile, parse_text, read_file

MAX_FAULTS = 50
SHIPPED = GRAMMARS / "sentences"  # any grammar may import these
EXTENSIONS = (".jsgf", ".gram", ".jsg")


def load_jsgf(source: PathLike | SentenceGrammar) -> SentenceGrammar:
    """A grammar given as its text, its path, or the name of a shipped one."""
    if isinstance(source, SentenceGrammar):
        return source
    if isinstance(source, str) and re.search(r">\s*=|\n", source):
        return parse_jsgf(source)
    shipped = {path.stem: path for path in SHIPPED.glob("*.jsgf")}
    return read_jsgf(source if Path(source).exists() else shipped.get(str(source), source))


def read_jsgf(path: PathLike) -> SentenceGrammar:
    return _Linker(read_file(Path(path)), Path(path).parent).link()


def parse_jsgf(text: str) -> SentenceGrammar:
    """A grammar held in memory. Its imports are looked for in the working folder."""
    return _Linker(parse_text(text, "the grammar"), Path()).link()


class _Linker:
    """Resolves rule names as the specification says, loading the grammars that they name."""

    def __init__(self, main: GrammarFile, folder: Path) -> None:
        self.main, self.folder = main, folder
        self.files = {main.name: main}
        self.faults: list[GrammarError] = []

    def link(self) -> SentenceGrammar:
        if not self.main.public:
            message = "no rule is public, so nothing can be said; put `public` before one"
            raise GrammarError(message, Place(self.main.source))
        rules: dict[str, Expansion] = {}
        linked: set[str] = set()
        while waiting := [file for name, file in self.files.items() if name not in linked]:
            for file in waiting:
                linked.add(file.name)
                imported = self._imported(file)
                for name, body in file.rules.items():
                    place = file.places[name]
                    rules[self._key(file, name)] = self._resolved(body, file, imported, place, 0)
        if self.faults:
            raise GrammarErrors(self.faults)
        return SentenceGrammar(rules, tuple(self.main.public))

    def _key(self, file: GrammarFile, rule: str) -> str:
        return rule if file is self.main else f"{file.name}.{rule}"

    def _imported(self, file: GrammarFile) -> dict[str, set[str]]:
        """The rules that each simple or qualified name may mean."""
        meanings: dict[str, set[str]] = {}
        for statement in file.imports:
            grammar, _, rule = statement.rule.rpartition(".")
            other = self._load(grammar, statement)
            if rule != "*" and rule not in other.public:
                raise GrammarError(f"{grammar} has no public rule <{rule}>", statement.place)
            for name in other.public if rule == "*" else [rule]:
                for form in (name, f"{_simple(grammar)}.{name}"):
                    meanings.setdefault(form, set()).add(self._key(other, name))
        return meanings

    def _load(self, grammar: str, wanted_by: Reference) -> GrammarFile:
        if grammar in self.files:
            return self.files[grammar]
        if not re.fullmatch(r"[\w$-]+(\.[\w$-]+)*", grammar):
            raise GrammarError("expected <grammar.rule> or <grammar.*>", wanted_by.place)
        # A grammar that lies in its package's folders finds the others from the top of those.
        top = self.folder.joinpath(*[".."] * self.main.name.count("."))
        nested = grammar.replace(".", "/")
        stems = [self.folder / stem for stem in (nested, grammar, _simple(grammar))]
        stems += [top / nested, SHIPPED / nested]
        for path in (Path(f"{stem}{extension}") for stem in stems for extension in EXTENSIONS):
            if path.is_file() and (file := read_file(path)).name in (grammar, _simple(grammar)):
                return self.files.setdefault(grammar, replace(file, name=grammar))
        message = f"no grammar {grammar} was found; expected it in {stems[0]}{EXTENSIONS[0]}"
        raise GrammarError(message, wanted_by.place)

    def _resolved(
        self,
        body: Expansion,
        file: GrammarFile,
        imported: dict[str, set[str]],
        place: Place,
        depth: int,
    ) -> Expansion:
        if depth > MAX_NESTING:
            raise GrammarError(TOO_DEEP, place)

        def inner(part: Expansion) -> Expansion:
            return self._resolved(part, file, imported, place, depth + 1)

        match body:
            case Series(items):
                return Series(tuple(map(inner, items)))
            case Choice(options):
                return Choice(tuple((weight, inner(option)) for weight, option in options))
            case Repeat(repeated):
                return Repeat(inner(repeated))
            case Reference("NULL"):
                return NULL
            case Reference("VOID"):
                return VOID
            case Reference():
                try:
                    return Reference(self._meaning(body, file, imported))
                except GrammarError as fault:
                    self.faults.append(fault)
                if len(self.faults) == MAX_FAULTS:
                    raise GrammarErrors(self.faults)
        return body

    def _meaning(
        self, reference: Reference, file: GrammarFile, imported: dict[str, set[str]]
    ) -> str:
        grammar, _, rule = reference.rule.rpartition(".")
        if grammar in ("", file.name, _simple(file.name)) and rule in file.rules:
            return self._key(file, rule)
        meanings = sorted(imported.get(reference.rule, ()))
        if len(meanings) > 1:
            message = f"<{reference.rule}> is ambiguous; write <" + "> or <".join(meanings) + ">"
            raise GrammarError(message, reference.place)
        if meanings:
            return meanings[0]
        if grammar and rule in (other := self._load(grammar, reference)).public:
            return self._key(other, rule)
        fault = "not a public rule" if grammar else "not defined"
        raise GrammarError(f"<{reference.rule}> is {fault}", reference.place)


def _simple(grammar: str) -> str:
    return grammar.rpartition(".")[2]
