"""The faults that keep a grammar from compiling."""

import math
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from angie.errors import GrammarError
from angie.grammar.patterns import count_strings, may_be_empty
from angie.grammar.rules import (
    EDGE_NAME,
    Expression,
    Grammar,
    Layer,
    Name,
    Pattern,
    Rule,
    Tier,
    names_in,
)

MAX_FAULTS = 200
MAX_SYMBOLS = 2000  # in one layer or tier
MAX_REALISATIONS = 1000  # of one tier rule
MAX_TIER_SIZE = 200_000  # realisations of all a tier's rules, for each of their heads
ROLES = ("prefix", "root", "suffix", "inflection", "more", "onset", "nucleus")


def find_faults(grammar: Grammar) -> list[GrammarError]:
    found: dict[str, GrammarError] = {}  # a statement's alternatives share its heads and contexts
    for fault in _faults(grammar):
        found.setdefault(str(fault), fault)
        if len(found) == MAX_FAULTS:
            break
    return list(found.values())


def _faults(grammar: Grammar) -> Iterator[GrammarError]:
    everything = [*grammar.layers, *grammar.tiers.values()]
    for layer in everything:
        if not 1 < len(layer.symbols) <= MAX_SYMBOLS + 1:
            message = f"`{layer.name}` must have from 1 to {MAX_SYMBOLS} symbols"
            yield GrammarError(message, layer.place)
            return
    for name, (members, left_out) in grammar.class_statements.items():
        if any(name.text in layer.ids for layer in everything):
            message = f"`{name.text}` is a class, but is used as a symbol or before it is defined"
            yield GrammarError(message, name.place)
        for member in (*members, *left_out):
            if member.text not in grammar.classes:
                yield from _missing(grammar, member, everything)
    for layer, below in zip(grammar.layers, grammar.layers[1:], strict=False):
        defined = {head for rule in layer.rules for head in grammar.heads_of(rule)}
        for name in layer.declared:
            if not defined.issuperset(grammar.members(name)):
                yield GrammarError(f"`{name.text}` has no rule", name.place)
        for rule in layer.rules:
            yield from _layer_rule_faults(grammar, rule, below)
    for rule in grammar.phonemes.rules:
        message = "the last layer only lists `symbols`; rules for them belong in a `tier`"
        yield GrammarError(message, rule.heads[0].place)
    for tier in grammar.tiers.values():
        for rule in tier.rules:
            yield from _tier_rule_faults(grammar, rule, tier)
        sizes = (len(grammar.heads_of(r)) * count_strings(grammar, r.body) for r in tier.rules)
        if MAX_TIER_SIZE < sum(sizes) < math.inf:
            message = f"a tier's rules may give {MAX_TIER_SIZE:,} realisations in all"
            yield GrammarError(message, tier.place)
        for name in tier.aliases.values():
            yield from _missing(grammar, name, [tier])
    for role, names in grammar.roles.items():
        if role not in ROLES:
            yield GrammarError(f"`{role}` is no role; expected {', '.join(ROLES)}", names[0].place)
        for name in names:
            yield from _missing(grammar, name, grammar.layers)
    for name in grammar.words:
        yield from _missing(grammar, name, grammar.layers[1:2])


def _layer_rule_faults(grammar: Grammar, rule: Rule, below: Layer) -> Iterator[GrammarError]:
    for head in rule.heads:
        if head.text == EDGE_NAME:
            yield GrammarError("only a tier can rewrite the word edge", head.place)
    for name in names_in(rule.body):
        yield from _missing(grammar, name, [below])
    if may_be_empty(rule.body):
        yield GrammarError("this may match nothing; only a tier's rules may", rule.place)
    for context in (rule.left, rule.right):
        if _uses(context, "said") or _uses(context, "pause"):
            yield GrammarError("only a tier's contexts can use `said` or `pause`", rule.place)
        else:
            for name in names_in(context):
                yield from _missing(grammar, name, grammar.layers)


def _tier_rule_faults(grammar: Grammar, rule: Rule, tier: Tier) -> Iterator[GrammarError]:
    for head in rule.heads:
        if head.text != EDGE_NAME:
            yield from _missing(grammar, head, [grammar.phonemes])
        elif rule.left or rule.right or not _is_pause(grammar, rule.body):
            message = "the word edge becomes `-` or one pause symbol, in any context"
            yield GrammarError(message, rule.place)
    for name in names_in(rule.body):
        yield from _missing(grammar, name, [tier])
    if count_strings(grammar, rule.body) > MAX_REALISATIONS:
        message = f"a tier's rule has no repetition, and at most {MAX_REALISATIONS} realisations"
        yield GrammarError(message, rule.place)
    if _uses(rule.right, "said"):
        yield GrammarError("`said` looks back, so it belongs before the _", rule.place)
    for context in (rule.left, rule.right):
        yield from _context_faults(grammar, context, grammar.phonemes, tier)


def _is_pause(grammar: Grammar, body: Expression) -> bool:
    return len(grammar.members(body)) == 1 if isinstance(body, Name) else not body.parts


def _context_faults(
    grammar: Grammar, context: Expression | None, layer: Layer, tier: Tier
) -> Iterator[GrammarError]:
    if isinstance(context, Name):
        yield from _missing(grammar, context, [layer])
    elif context:
        for part in context.parts:
            yield from _context_faults(
                grammar, part, tier if context.kind == "said" else layer, tier
            )


def _uses(expression: Expression | None, kind: str) -> bool:
    return isinstance(expression, Pattern) and (
        expression.kind == kind or any(_uses(part, kind) for part in expression.parts)
    )


def _missing(grammar: Grammar, name: Name, layers: Sequence[Layer]) -> Iterator[GrammarError]:
    """Complains if a name, or a member of its class, is in none of the layers."""
    for symbol in grammar.members(name):
        if any(layer.ids.get(symbol) for layer in layers):
            continue
        shown = f"`{symbol}`" + ("" if symbol == name.text else f", of the class `{name.text}`,")
        wanted = f"a symbol of `{layers[0].name}`" if len(layers) == 1 else "a symbol"
        homes = [each.name for each in grammar.layers if each.ids.get(symbol)]
        if homes:
            yield GrammarError(
                f"{shown} is in the layer `{homes[0]}`; expected {wanted}, since a rule may not "
                "skip a layer",
                name.place,
            )
        else:
            known = [*grammar.classes, *(each for layer in layers for each in layer.symbols[1:])]
            close = [each for each in known if each.lower() == symbol.lower() and each != symbol]
            close = close or get_close_matches(symbol[:50], [k for k in known if k != symbol], 1)
            hint = f"; did you mean `{close[0]}`?" if close else ""
            yield GrammarError(f"{shown} is not defined; expected {wanted}{hint}", name.place)
        return
