"""Finds cycles of deletions: phonemes that can follow each other for ever and all go unsaid.

Only deletions without a context count. One with a context, such as that of T between consonants,
closes a cycle in any grammar that repeats its suffixes, and the search's bound on runs serves it.
"""

from collections.abc import Iterator

import numpy as np

from angie.automaton import EDGE
from angie.grammar.compiler import ColumnAutomaton
from angie.grammar.lint import Problem
from angie.grammar.patterns import may_be_empty
from angie.grammar.rules import Grammar, Tier
from angie.grammar.writing import some_symbols


def deletion_cycles(grammar: Grammar, automaton: ColumnAutomaton, tier: Tier) -> Iterator[Problem]:
    rules = {
        grammar.phonemes.ids[head]: rule
        for rule in reversed(tier.rules)
        if may_be_empty(rule.body) and not (rule.left or rule.right)
        for head in grammar.heads_of(rule)
    }
    if cycle := _on_cycles(automaton, list(rules.keys() - {EDGE})):
        listed = some_symbols([grammar.phonemes.symbols[each] for each in cycle])
        message = (
            f"deletion cycle: `{listed}` can repeat with nothing said, "
            "and the search follows only a short run of deletions"
        )
        yield Problem("warning", message, rules[cycle[0]].place, "give the deletion a context")


def _on_cycles(automaton: ColumnAutomaton, deleted: list[int]) -> list[int]:
    """Drops the arcs that none leads into or out of, until only cycles and their links remain."""
    phoneme = automaton.labels[:, -1]
    silent = np.isin(phoneme, deleted)
    kept = silent[automaton.source] & silent[automaton.target]
    source, target = automaton.source[kept], automaton.target[kept]
    while not (kept := np.isin(source, target) & np.isin(target, source)).all():
        source, target = source[kept], target[kept]
    return np.unique(phoneme[source]).tolist()
