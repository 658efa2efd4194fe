"""From grammar files to a checked `Grammar`: includes, sections, classes and symbol tables."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from angie.errors import GrammarError, GrammarErrors, InputError, Place
from angie.files import PathLike, read_text, write_text
from angie.grammar.faults import MAX_FAULTS, MAX_SYMBOLS, find_faults
from angie.grammar.notation import MAX_CHARACTERS, quote, read_statements
from angie.grammar.rules import (
    DICTIONARY_TIER,
    EDGE_NAME,
    Example,
    Grammar,
    GrammarLike,
    Layer,
    Name,
    Rule,
    Tier,
    names_in,
)

VERSION = 1  # of the notation; a grammar that names none has this one
MAIN_FILE = "main.grammar"
MAX_FILES = 100
MAX_LAYERS = 12


def load_grammar(grammar: GrammarLike, *, edits: Mapping[str, str] | None = None) -> Grammar:
    """Reads a file, a folder with a main.grammar, or a grammar's text (a string with a line end).

    `edits` gives texts to read in place of some files, by absolute path.
    """
    if isinstance(grammar, Grammar):
        return grammar
    draft, faults = read_grammar(grammar, edits=edits)
    if faults:
        raise GrammarErrors(faults)
    return draft


def read_grammar(
    source: PathLike, *, edits: Mapping[str, str] | None = None
) -> tuple[Grammar, list[GrammarError]]:
    """As much of a grammar as can be read, and all the faults that keep it from compiling."""
    reader = _GrammarReader(edits or {})
    if isinstance(source, str) and "\n" in source:
        reader.read("<grammar>", source.removeprefix("\ufeff").replace("\r\n", "\n"))
    else:
        path = Path(source)
        reader.read_file(path / MAIN_FILE if path.is_dir() else path, None)
    reader.finish()
    return reader.grammar, reader.faults


def save_grammar(grammar: Grammar, folder: Path) -> None:
    """Writes all of a grammar's files into one folder, where they include only each other."""
    names: dict[str, str] = {}
    for source in grammar.sources:
        name = Path(source).name if names else MAIN_FILE
        names[source] = f"{len(names)}-{name}" if name in names.values() else name
    for source, text in grammar.sources.items():
        lines = text.split("\n")
        for written, included in reversed(grammar.includes):
            if written.place.file == source and written.text != names[included]:
                line, start = lines[written.place.line - 1], written.place.column - 1
                was = quote(written.text) if line[start] != '"' else _in_quotes(written.text)
                rest = line[start + len(was) :]
                lines[written.place.line - 1] = line[:start] + _in_quotes(names[included]) + rest
        write_text(folder / names[source], "\n".join(lines))


def _in_quotes(text: str) -> str:
    return quote(text) if quote(text) != text else f'"{text}"'


def _plain_tier(phonemes: Layer) -> Tier:
    """Stands in for a missing dictionary tier: each phoneme is written as it is named."""
    names = [Name(symbol, phonemes.place) for symbol in phonemes.symbols[1:]]
    rules = [Rule((name,), name, 1.0, None, None, name.place) for name in names]
    return Tier(DICTIONARY_TIER, phonemes.place, phonemes.symbols, rules, ids=phonemes.ids)


class _GrammarReader:
    def __init__(self, edits: Mapping[str, str]) -> None:
        self.grammar, self.edits = Grammar(), edits
        self.faults: list[GrammarError] = []
        self.section: Layer | None = None

    def read_file(self, path: Path, included_at: Place | None) -> str:
        """Returns the file's key in `sources`. A file that is included twice is read once."""
        file = os.path.abspath(path)  # noqa: PTH100 - links stay, since includes start from them
        if file not in self.grammar.sources:
            if len(self.grammar.sources) >= MAX_FILES:
                raise GrammarError(f"a grammar has at most {MAX_FILES} files", included_at)
            try:
                if file not in self.edits and path.exists() and not path.is_file():
                    raise InputError("cannot be read: it is not a plain file", Place(file))
                self.read(
                    file,
                    self.edits[file] if file in self.edits else read_text(file, 4 * MAX_CHARACTERS),
                )
            except InputError as error:
                message = str(error) if included_at else error.message
                raise GrammarError(message, included_at or error.place) from None
        return file

    def read(self, file: str, text: str) -> None:
        self.grammar.sources[file] = text
        outer, self.section = self.section, None
        for kind, parts in read_statements(text, file, self.faults):
            try:
                self._take(kind, parts)
            except GrammarError as fault:
                self.faults.append(fault)
            if len(self.faults) >= MAX_FAULTS:
                break
        self.section = outer

    def _take(self, kind: str, parts: list[Any]) -> None:
        grammar, first = self.grammar, parts[0]
        if kind == "version":
            if first.text != str(VERSION):
                message = f"this ANGIE reads version {VERSION} of the notation, not {first.text}"
                raise GrammarError(message, first.place)
        elif kind == "include":
            path = Path(first.place.file).parent / first.text
            grammar.includes.append((first, self.read_file(path, first.place)))
        elif kind == "layer":
            known = [layer for layer in grammar.layers if layer.name == first.text]
            if not known and len(grammar.layers) == MAX_LAYERS:
                raise GrammarError(f"a grammar has at most {MAX_LAYERS} layers", first.place)
            self.section = known[0] if known else Layer(first.text, first.place)
            grammar.layers += [] if known else [self.section]
        elif kind == "tier":
            self.section = grammar.tiers.setdefault(first.text, Tier(first.text, first.place))
        elif kind == "class_":
            self._define_class(first, parts[1], parts[2] or [])
        elif kind == "role":
            grammar.roles.setdefault(first.text, []).extend(parts[1])
        elif kind == "words":
            grammar.words.setdefault(first, []).extend(word.text for word in parts[1])
        elif kind in ("accept", "reject"):
            expected = parts[-1].text if kind == "accept" and parts[-1] else None
            grammar.examples.append(Example(first.text, kind == "accept", expected, first.place))
        elif self.section is None:
            place = first.heads[0].place if isinstance(first, Rule) else first[0].place
            raise GrammarError("expected `layer NAME` or `tier NAME` before this", place)
        elif kind == "rule":
            self.section.rules.append(first)
        elif kind == "symbols":
            self.section.declared += first
        elif isinstance(self.section, Tier):
            self.section.aliases.update({name.text: parts[1] for name in first})
        else:
            raise GrammarError("an alias belongs in a tier", first[0].place)

    def _define_class(self, name: Name, members: list[Name], left_out: list[Name]) -> None:
        """A class may use the classes above it, so none can contain itself."""
        grammar = self.grammar
        if name.text in grammar.classes:
            raise GrammarError(f"the class `{name.text}` is defined twice", name.place)
        excluded = {symbol for each in left_out for symbol in grammar.members(each)}
        symbols = dict.fromkeys(symbol for each in members for symbol in grammar.members(each))
        if max(len(symbols), len(grammar.classes) + 1) > MAX_SYMBOLS:
            message = f"a grammar has at most {MAX_SYMBOLS} classes, each of as many symbols"
            raise GrammarError(message, name.place)
        grammar.classes[name.text] = tuple(each for each in symbols if each not in excluded)
        grammar.class_statements[name] = members, left_out

    def finish(self) -> None:
        grammar = self.grammar
        if len(grammar.layers) < 2:
            message = "a grammar needs two layers at least: one of words and one of phonemes"
            self.faults += [] if self.faults else [GrammarError(message, self._top())]
            return
        for layer in (*grammar.layers, *grammar.tiers.values()):
            symbols = [symbol for name in layer.declared for symbol in grammar.members(name)]
            if not isinstance(layer, Tier):
                symbols += [head for rule in layer.rules for head in grammar.heads_of(rule)]
            elif not symbols:
                symbols = self._terminals_used(layer)
            layer.symbols = list(dict.fromkeys([EDGE_NAME, *symbols]))
            layer.ids = {symbol: number for number, symbol in enumerate(layer.symbols)}
        self.faults += find_faults(grammar)
        grammar.tiers.setdefault(DICTIONARY_TIER, _plain_tier(grammar.phonemes))

    def _terminals_used(self, tier: Tier) -> list[str]:
        return [
            symbol
            for rule in tier.rules
            for name in names_in(rule.body)
            for symbol in self.grammar.members(name)
        ]

    def _top(self) -> Place:
        return Place(next(iter(self.grammar.sources)), 1)
