"""A grammar as its author wrote it: layers, tiers, classes and rules."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from angie.errors import Place
from angie.files import PathLike

EDGE_NAME = "#"  # symbol 0 of every layer
DICTIONARY_TIER, LETTER_TIER = "dictionary", "letter"


@dataclass(frozen=True)
class Name:
    """A symbol or a class, where it is used."""

    text: str
    place: Place = field(compare=False, repr=False)


@dataclass(frozen=True)
class Pattern:
    """A right-hand side or a context.

    A right-hand side's kind is "sequence" (empty for `-`), "choice", "option" or "repeat". A
    context's is "edge", "pause", "not", "said", "both" or "either".
    """

    kind: str
    parts: tuple["Expression", ...] = ()


Expression = Name | Pattern


def names_in(expression: Expression | None) -> Iterator[Name]:
    if isinstance(expression, Name):
        yield expression
    elif expression:
        for part in expression.parts:
            yield from names_in(part)


@dataclass(frozen=True)
class Rule:
    """One alternative of one statement. Each of `heads` may be rewritten as `body`."""

    heads: tuple[Name, ...]
    body: Expression
    weight: float
    left: Expression | None
    right: Expression | None
    place: Place = field(compare=False, repr=False)


@dataclass
class Layer:
    """A layer's rules rewrite its symbols into the next layer's. The last layer has none."""

    name: str
    place: Place
    symbols: list[str] = field(default_factory=lambda: [EDGE_NAME])
    rules: list[Rule] = field(default_factory=list)
    declared: list[Name] = field(default_factory=list)  # by `symbols` statements
    ids: dict[str, int] = field(default_factory=dict)


@dataclass
class Tier(Layer):
    """One way to realise the last layer. Its rules rewrite phonemes into its own symbols."""

    aliases: dict[str, Name] = field(default_factory=dict)


@dataclass(frozen=True)
class Example:
    phonemes: str
    accepted: bool
    expected: str | None  # what follows `as`
    place: Place


@dataclass
class Grammar:
    layers: list[Layer] = field(default_factory=list)
    tiers: dict[str, Tier] = field(default_factory=dict)
    classes: dict[str, tuple[str, ...]] = field(default_factory=dict)  # to their symbols
    class_statements: dict[Name, tuple[list[Name], list[Name]]] = field(default_factory=dict)
    roles: dict[str, list[Name]] = field(default_factory=dict)
    words: dict[Name, list[str]] = field(default_factory=dict)  # a morph class's closed list
    examples: list[Example] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)  # each file's text, the main one first
    includes: list[tuple[Name, str]] = field(default_factory=list)  # as written, and as keyed

    @property
    def phonemes(self) -> Layer:
        return self.layers[-1]

    def members(self, name: Name | str) -> tuple[str, ...]:
        """A class's symbols, or the symbol itself."""
        text = name if isinstance(name, str) else name.text
        return self.classes.get(text, (text,))

    def role(self, role: str) -> frozenset[str]:
        return frozenset(each for name in self.roles.get(role, ()) for each in self.members(name))

    def heads_of(self, rule: Rule) -> list[str]:
        return list(dict.fromkeys(each for name in rule.heads for each in self.members(name)))


GrammarLike = Grammar | PathLike
