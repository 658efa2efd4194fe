"""Phone maps: lines such as `tcl t -> t`, where `-` is nothing and `//` or `# ` opens a comment.

A two-column table, split by a tab, a comma, a semicolon or white space, is read too.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from angie.errors import InputError, Place
from angie.files import PathLike, name_of, read_text
from angie.formats.tables import COMMENT, parse_rows

Phones = tuple[str, ...]

_IGNORED = re.compile(rf"{COMMENT.pattern}|//.*|\s#\s.*")
_ARROW = re.compile("->|=>|→")
_HEADING = r"ipa|arpabet|timit|(\w+ )?(phone(me)?|symbol)s?"


@dataclass(frozen=True)
class PhoneMap:
    rules: dict[Phones, Phones]
    places: dict[Phones, Place]

    def apply(self, phones: Sequence[str]) -> list[str]:
        """Rewrites from the left by the longest match; a phone with no rule stands for itself."""
        longest = max(map(len, self.rules), default=1)
        mapped: list[str] = []
        position = 0
        while position < len(phones):
            source = tuple(phones[position : position + longest])
            while len(source) > 1 and source not in self.rules:
                source = source[:-1]
            mapped += self.rules.get(source, source)
            position += len(source)
        return mapped


def read_phone_map(path: PathLike) -> PhoneMap:
    table = parse_rows(read_text(path), name_of(path), "\t;,", _IGNORED)
    if not table.take_header("from|source|old", "to|target|new"):
        table.take_header(_HEADING, _HEADING)
    phone_map = PhoneMap({}, {})
    for row in table.rows:
        place, text = table.place(row), "\t".join(row.cells).strip()
        sides = [_phones(side) for side in _sides(text)]
        if len(sides) != 2 or not all(sides):
            raise InputError("expected `phone -> phone`, with `-` for nothing", place)
        source, target = sides[0], tuple(phone for phone in sides[1] if phone != "-")
        if phone_map.rules.setdefault(source, target) != target:
            first = phone_map.places[source].line
            raise InputError(f"{' '.join(source)} is mapped otherwise on line {first}", place)
        phone_map.places.setdefault(source, place)
    return phone_map


def _sides(text: str) -> list[str]:
    if _ARROW.search(text):
        return _ARROW.split(text)
    return re.split(r"[\t,;]+", text) if re.search(r"[\t,;]", text) else text.split(maxsplit=1)


def _phones(side: str) -> Phones:
    return tuple(re.findall(r'[^\s,;"]+', side))
