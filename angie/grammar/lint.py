"""What is legal in a grammar but probably not meant, and likely fixes for what is not legal."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Literal

from angie.errors import GrammarError, Place
from angie.grammar.faults import MAX_REALISATIONS, MAX_TIER_SIZE
from angie.grammar.notation import quote
from angie.grammar.patterns import count_strings, strings_of
from angie.grammar.rules import Grammar, Layer, Name, Rule, Tier, names_in
from angie.grammar.writing import some_symbols

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Problem:
    severity: Severity
    message: str
    place: Place
    fix: str = ""

    def to_json(self) -> dict[str, str | int]:
        place = {key: getattr(self.place, key) for key in ("file", "line", "column")}
        return {**place, "severity": self.severity, "message": self.message, "fix": self.fix}

    def __str__(self) -> str:
        fix = f"\n    fix: {self.fix}" if self.fix else ""
        return self.place.describe(f"{self.severity}: {self.message}") + fix


def as_problem(fault: GrammarError, grammar: Grammar) -> Problem:
    """A fault that stops compilation, with a fix if it is a name in the wrong place."""
    place = fault.place or Place(next(iter(grammar.sources), "grammar"))
    message, _, suggestion = fault.message.partition("; did you mean ")
    if suggestion:
        return Problem("error", message, place, f"write {suggestion.removesuffix('?')}")
    for depth, (layer, below) in enumerate(pairwise(grammar.layers)):
        for name in (name for rule in layer.rules for name in names_in(rule.body)):
            if name.place == place:
                return Problem("error", message, place, _bridge(grammar, name, below, depth + 1))
    return Problem("error", message, place)


def lint(grammar: Grammar) -> Iterator[Problem]:
    """Works on as much of a grammar as could be read, so that one run reports everything."""
    if len(grammar.layers) > 1:
        yield from _idle_symbols(grammar)
        yield from _idle_classes(grammar)
        yield from _tier_gaps(grammar)
        for layer in (*grammar.layers, *grammar.tiers.values()):
            yield from _duplicates(grammar, layer)


def children_of(grammar: Grammar, layer: Layer) -> defaultdict[str, set[str]]:
    """The symbols that each of a layer's symbols may be rewritten into."""
    children = defaultdict[str, set[str]](set)
    for rule in layer.rules:
        used = {symbol for name in names_in(rule.body) for symbol in grammar.members(name)}
        for head in grammar.heads_of(rule):
            children[head] |= used
    return children


def definitions(grammar: Grammar, layer: Layer) -> dict[str, Place]:
    """Where each of a layer's own symbols is first defined; a class's member, in its class."""
    in_classes = {
        member.text: member.place
        for members, _ in reversed(grammar.class_statements.values())
        for member in members
    }
    heads = [head for rule in layer.rules for head in rule.heads if not isinstance(layer, Tier)]
    places: dict[str, Place] = {}
    for name in (*layer.declared, *heads):
        for symbol in grammar.members(name):
            places.setdefault(symbol, name.place if symbol == name.text else in_classes[symbol])
    return places


def _bridge(grammar: Grammar, name: Name, wanted: Layer, depth: int) -> str:
    """How to get from the layer `wanted`, at `depth`, to a symbol that is not in it."""
    symbols = set(grammar.members(name)) - wanted.ids.keys()
    parents: set[str] = set()
    for layer in reversed(grammar.layers[depth:-1]):
        found = symbols | parents
        parents = {head for head, own in children_of(grammar, layer).items() if own & found}
    if parents:
        choices = " or ".join(f"`{quote(each)}`" for each in sorted(parents)[:3])
        return f"write {choices}, which can hold it"
    if wanted is grammar.phonemes:
        return f"add `{quote(name.text)}` to the `symbols` of `{wanted.name}`"
    return f"add a rule `{quote(name.text)} -> ...` to `{wanted.name}`"


def _idle_symbols(grammar: Grammar) -> Iterator[Problem]:
    reached = set(grammar.layers[0].symbols)
    for layer, below in pairwise(grammar.layers):
        children = children_of(grammar, layer)
        reached = set().union(*(children[head] for head in reached))
        idle = {s: place for s, place in definitions(grammar, below).items() if s not in reached}
        users = {symbol: head for head, own in children.items() for symbol in own}
        unused = {symbol: place for symbol, place in idle.items() if symbol not in users}
        for named, _, place in _by_line(unused):
            fix = f"use it in a rule of `{layer.name}`, or remove it"
            yield Problem("warning", f"{named} unused", place, fix)
        for named, first, place in _by_line({s: idle[s] for s in idle if s in users}):
            message = f"{named} unreachable: used only by `{users[first]}`, which no word has"
            yield Problem("warning", message, place, f"use `{users[first]}`, or remove both")


def _by_line(places: dict[str, Place]) -> Iterator[tuple[str, str, Place]]:
    """One slip can idle a whole class, so each line gets one subject: "`a b` are"."""
    lines = defaultdict(list)
    for symbol, place in places.items():
        lines[place.file, place.line].append(symbol)
    for symbols in lines.values():
        verb = "are" if symbols[1:] else "is"
        yield f"`{some_symbols(symbols)}` {verb}", symbols[0], places[symbols[0]]


def _idle_classes(grammar: Grammar) -> Iterator[Problem]:
    uses = [*grammar.words, *(name for names in grammar.roles.values() for name in names)]
    for members, left_out in grammar.class_statements.values():
        uses += members + left_out
    for layer in (*grammar.layers, *grammar.tiers.values()):
        uses += layer.declared
        for rule in layer.rules:
            uses += [*rule.heads, *names_in(rule.body), *names_in(rule.left), *names_in(rule.right)]
    used = {name.text for name in uses}
    for name in grammar.class_statements:
        if name.text not in used:
            yield Problem("warning", f"the class `{name.text}` is unused", name.place, "remove it")


def _tier_gaps(grammar: Grammar) -> Iterator[Problem]:
    for tier in grammar.tiers.values():
        children = children_of(grammar, tier)
        if silent := [each for each in grammar.phonemes.symbols[1:] if each not in children]:
            listed = some_symbols(silent)
            message = f"`{tier.name}` has no rule for `{listed}`, so no word with that can be read"
            yield Problem("warning", message, tier.place, f"add `{quote(silent[0])} -> ...`")
        made = set().union(*children.values())
        unused = {s: place for s, place in definitions(grammar, tier).items() if s not in made}
        for named, first, place in _by_line(unused):
            fix = f"add a rule `... -> {quote(first)}`, or remove it"
            yield Problem("warning", f"{named} unused", place, fix)


def _duplicates(grammar: Grammar, layer: Layer) -> Iterator[Problem]:
    """Where rules overlap the heaviest counts, so a rule that others wholly cover does nothing."""
    given: dict[tuple[object, ...], Rule] = {}
    by_strength = sorted(layer.rules, key=lambda r: (-r.weight, bool(r.left) + bool(r.right)))
    for rule in by_strength:
        if len(given) > MAX_TIER_SIZE:
            return
        heads, strings = grammar.heads_of(rule), count_strings(grammar, rule.body)
        small = strings <= MAX_REALISATIONS and len(heads) * strings <= MAX_TIER_SIZE
        bodies: list[object] = list(strings_of(grammar, rule.body)) if small else [rule.body]
        rewrites = list(product(heads, bodies))
        contexts = list(product((rule.left, None), (rule.right, None)))
        covers = [
            next((given[key] for key in product([rewrite], contexts) if key in given), None)
            for rewrite in rewrites
        ]
        if covers and covers[0] and all(covers):
            other = covers[0].place
            where = f"line {other.line}" if other.file == rule.place.file else str(other)
            message = f"this duplicates the rule at {where}, and weighs no more"
            yield Problem("warning", message, rule.place, "remove it")
        for rewrite in rewrites:
            given.setdefault((rewrite, (rule.left, rule.right)), rule)
