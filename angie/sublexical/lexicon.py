"""The two-tier lexicon, as plain text: words are made of morph units, and units of phonemes.

    words.tsv    campers <tab> WORD <tab> camp.1 er.1 s.1      or      campers <tab> K AE1 M P ER0 Z
    units.tsv    camp.1  <tab> K AE1 M P <tab> (ROOT+ (ONSET k!) (NUC+ ae+) (CODA m) (LINK p!))

A unit's name is its spelling and a number. Its phonemes are what counts: where its tree does not
fit them, or a word is given in phonemes alone, the word is parsed when it is used.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from angie.cache import cached
from angie.errors import ModelError, Place
from angie.files import write_text
from angie.formats.tables import parse_rows
from angie.model import Model
from angie.text_table import TextTable

WORDS, UNITS = "lexicon/words.tsv", "lexicon/units.tsv"
_RECENT = 1 << 15  # lines kept at hand
# What a spreadsheet or a dictionary's habits add: quotes, a comment, `(2)`, an accent set apart.
_EDITED = re.compile(r'"|# |\d\)\t|^\t|[\u0300-\u036f]')

Column = tuple[tuple[str, ...], int]  # labels from the top down, and the height


class Unit(NamedTuple):
    spelling: str
    phonemes: tuple[str, ...]  # as the dictionary spells them
    columns: tuple[Column, ...]  # less the word's own label; heights count from the word


class Entry(NamedTuple):
    """One pronunciation. It has no label and no units if it is yet to be parsed."""

    word: str
    phonemes: tuple[str, ...]
    label: str = ""
    units: tuple[Unit, ...] = ()

    @property
    def columns(self) -> list[Column]:
        below = [column for unit in self.units for column in unit.columns]
        return [
            ((self.label, *labels), height if n else 0) for n, (labels, height) in enumerate(below)
        ]


class Lexicon:
    """Words are in lower case. A line is read closely only when its word is asked for."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._units: dict[str, Unit] = {}
        self._lines_of = lru_cache(_RECENT)(lambda word: self._word_lines.get(word) or "")
        self._unit_line = lru_cache(_RECENT)(self._read_unit_line)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and bool(self._lines_of(word))

    def __iter__(self) -> Iterator[str]:
        return iter(self._word_lines.keys())

    def __len__(self) -> int:
        return len(self._word_lines)

    @property
    def files(self) -> list[Path]:
        return [self.model.folder / WORDS, self.model.folder / UNITS]

    def pronunciations(self, word: str) -> list[tuple[str, ...]]:
        """A word's phonemes, as the dictionary spells them and in its order."""
        return [
            tuple(" ".join([self._unit_line(name)[0] for name in names]).split())
            if label
            else tuple(names)
            for label, names in self._fields(word)
        ]

    def entries(self, word: str) -> list[Entry]:
        entries = []
        for label, names in self._fields(word):
            units = tuple([self._unit(name) for name in names]) if label else ()
            phonemes = sum([unit.phonemes for unit in units], ()) if label else tuple(names)
            entries.append(Entry(word, phonemes, label, units))
        return entries

    @cached_property
    def _word_lines(self) -> TextTable:
        return self._table(WORDS) if self.model.has(WORDS) else TextTable.of({})

    @cached_property
    def _unit_lines(self) -> TextTable:
        return self._table(UNITS)

    def _table(self, name: str) -> TextTable:
        return cached([self.model.folder / name], lambda: TextTable.of(self._read(name)), TextTable)

    def _read(self, name: str) -> dict[str, str]:
        """Each key's lines, less the key, with a newline between them."""
        lines: dict[str, str] = {}
        for number, line in enumerate(self.model.read_text(name).split("\n"), 1):
            key, _, rest = (_as_edited(line) if _EDITED.search(line) else line).partition("\t")
            if rest and key:
                key = key.strip().lower()
                lines[key] = f"{lines[key]}\n{rest}" if key in lines else rest
            elif key.strip() and not line.startswith("#"):
                place = Place(str(self.model.folder / name), number)
                raise ModelError("expected a name, a tab, and what it is made of", place)
        return lines

    def _fields(self, word: str) -> Iterator[tuple[str, list[str]]]:
        for line in self._lines_of(word).split("\n"):
            if line.strip():
                label, _, names = line.strip().rpartition("\t")
                yield label.strip(), names.split()

    def _read_unit_line(self, name: str) -> tuple[str, str]:
        if (line := self._unit_lines.get(name.lower())) is None:
            raise ModelError(f"there is no unit `{name}`", self._place(WORDS, name))
        if "\n" in line:
            raise ModelError(f"the unit `{name}` is listed twice", self._place(UNITS, name))
        phonemes, _, tree = line.partition("\t")
        return phonemes, tree

    def _unit(self, name: str) -> Unit:
        if name not in self._units:
            phonemes, tree = self._unit_line(name)
            spelling = unquote(name.rpartition(".")[0])
            self._units[name] = Unit(spelling, tuple(phonemes.split()), _read_tree(tree))
        return self._units[name]

    def _place(self, file: str, unit: str) -> Place:
        """The first line that names a unit."""
        lines = enumerate(self.model.read_text(file).lower().split("\n"), 1)
        line = next((number for number, text in lines if unit.lower() in text.split()), 0)
        return Place(str(self.model.folder / file), line)


def save_lexicon(model: Model, entries: Iterable[Entry]) -> None:
    """Of the units that share a spelling, the commonest is number 1."""
    entries = list(entries)
    names: dict[Unit, str] = {}
    alike: Counter[str] = Counter()
    for unit, _ in Counter(unit for entry in entries for unit in entry.units).most_common():
        alike[unit.spelling] += 1
        names[unit] = f"{_escape(unit.spelling)}.{alike[unit.spelling]}"
    words = [
        f"{entry.word}\t{entry.label}\t{' '.join(names[unit] for unit in entry.units)}\n"
        if entry.units
        else f"{entry.word}\t{' '.join(entry.phonemes)}\n"
        for entry in entries
    ]
    units = [
        f"{names[unit]}\t{' '.join(unit.phonemes)}\t{_write_tree(unit.columns)}\n"
        for unit in sorted(names, key=lambda unit: unit.spelling)
    ]
    write_text(model.folder / WORDS, "".join(words))
    write_text(model.folder / UNITS, "".join(units))


def _as_edited(line: str) -> str:
    rows = parse_rows(line.partition(" # ")[0], "", "\t").rows
    cells = rows[0].cells if rows else []
    return re.sub(r"(?<=.)\(\d+\)\t", "\t", "\t".join(filter(None, cells)), count=1)


def _escape(text: str) -> str:
    return re.sub(r"[%() \t]", lambda found: f"%{ord(found[0]):02X}", text)


def _write_tree(columns: tuple[Column, ...]) -> str:
    text, depth = "", len(columns[0][0]) - 1
    for labels, height in columns:
        text += ")" * (depth + 1 - height) + " " if text else ""
        text += "".join(f"({_escape(label)} " for label in labels[height - 1 : -1])
        text += _escape(labels[-1])
    return text + ")" * depth


def _read_tree(text: str) -> tuple[Column, ...]:
    columns: list[Column] = []
    above: list[str] = []
    height = 1
    for opening, label in re.findall(r"(\(?)\s*([^()\s]+|\))", text):
        if label == ")":
            del above[-1:]
            height = min(height, len(above) + 1)
        elif opening:
            above.append(unquote(label))
        else:
            columns.append(((*above, unquote(label)), height))
            height = len(above) + 1
    return tuple(columns)
