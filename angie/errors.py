"""Every fault that ANGIE reports to its user."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Place:
    """A position in a text file. Lines and columns count from 1; 0 means unknown."""

    file: str
    line: int = 0
    column: int = 0
    text: str = ""  # the whole line, to draw a caret under

    def __str__(self) -> str:
        return ":".join([self.file, *(str(n) for n in (self.line, self.column) if n)])

    def describe(self, message: str) -> str:
        if not (self.text and self.column):
            return f"{self}: {message}"
        start = max(0, self.column - 60)
        shown = self.text[start : start + 120].replace("\t", " ")
        return f"{self}: {message}\n    {shown}\n    {' ' * (self.column - 1 - start)}^"


def some(names: Iterable[object], most: int = 10, between: str = ", ") -> str:
    """The first few names for a message, and how many more there are."""
    listed = list(names)
    rest = f"{between}and {len(listed) - most:,} more" if len(listed) > most else ""
    return between.join(str(name)[:200] for name in listed[:most]) + rest


class AngieError(Exception):
    """The root of ANGIE's exceptions. Its text is a whole message for the user."""

    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message, place)
        self.message = message
        self.place = place

    def __str__(self) -> str:
        return self.place.describe(self.message) if self.place else self.message


class InputError(AngieError):
    """One input cannot be read or processed. The rest of a batch goes on."""


class UsageError(AngieError):
    """The call itself is wrong."""


class ModelError(AngieError):
    """A model or an index is missing, damaged or of an unknown version."""


class GrammarError(AngieError):
    """A fault in a grammar."""


class GrammarErrors(GrammarError):
    """All the faults that one reading of a grammar found."""

    def __init__(self, faults: Sequence[GrammarError]) -> None:
        super().__init__(faults[0].message, faults[0].place)
        self.args = (faults,)
        self.faults = list(faults)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))
