"""A tier's rules, phoneme by phoneme: each one's variants, and where each is allowed."""

from dataclasses import dataclass, field
from typing import NamedTuple

from angie.errors import GrammarError
from angie.grammar.patterns import strings_of
from angie.grammar.rules import EDGE_NAME, Grammar, Rule, Tier

Terminals = tuple[str, ...]


class Licence(NamedTuple):
    """A rule allows a variant, with the rule's weight and in its contexts."""

    variant: int
    rule: Rule


@dataclass
class Realisations:
    """The ways to realise one phoneme, in the order in which the rules first give them."""

    variants: list[Terminals] = field(default_factory=list)
    licences: list[Licence] = field(default_factory=list)


def tier_named(grammar: Grammar, name: str) -> Tier:
    if name not in grammar.tiers:
        raise GrammarError(f"the grammar has no `tier {name}`", grammar.layers[0].place)
    return grammar.tiers[name]


def realisations_of(grammar: Grammar, tier: Tier) -> list[Realisations]:
    """One for each phoneme. The word edge comes first, and its first variant is the silent one."""
    table = [Realisations([()]), *(Realisations() for _ in grammar.phonemes.symbols[1:])]
    numbers = [dict.fromkeys(own.variants, 0) for own in table]
    for rule in tier.rules:
        strings = strings_of(grammar, rule.body)
        for head in grammar.heads_of(rule):
            own, known = table[grammar.phonemes.ids[head]], numbers[grammar.phonemes.ids[head]]
            for terminals in strings:
                if known.setdefault(terminals, len(known)) == len(own.variants):
                    own.variants.append(terminals)
                own.licences.append(Licence(known[terminals], rule))
            if head == EDGE_NAME and len(own.variants) > 2:
                raise GrammarError(
                    "a tier has one pause symbol; give it others by `alias`", rule.place
                )
    return table
