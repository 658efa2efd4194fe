"""Finds cycles of deletions: phonemes that can follow each other for ever and all go unsaid."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components

from angie.automaton import EDGE
from angie.grammar.compiler import ColumnAutomaton
from angie.grammar.lint import Problem
from angie.grammar.patterns import Neighbour, holds, may_be_empty
from angie.grammar.rules import Grammar, Rule, Tier
from angie.grammar.writing import some_symbols


def deletion_cycles(grammar: Grammar, automaton: ColumnAutomaton, tier: Tier) -> Iterator[Problem]:
    """A warning if rules with no context close a cycle, and a note if one with a context does.

    A cycle that needs several contexts to hold at once is too unlikely to be worth a word. So is
    one that needs `said`, with which a rule lets the last phone stand for this phoneme too.
    """
    deleting = [rule for rule in tier.rules if may_be_empty(rule.body)]
    free = [rule for rule in deleting if not (rule.left or rule.right)]
    for rules in (free, *([*free, rule] for rule in deleting if rule not in free)):
        if cycle := _on_cycles(grammar, automaton, rules):
            rule = next(rule for rule in rules if set(cycle).intersection(grammar.heads_of(rule)))
            listed = some_symbols(cycle)
            message = (
                f"deletion cycle: `{listed}` can repeat with nothing said, "
                "and the search follows only a short run of deletions"
            )
            fix = "give the deletion a context that a deleted phoneme cannot meet"
            yield Problem("warning" if rules is free else "note", message, rule.place, fix)
            return


def _on_cycles(grammar: Grammar, automaton: ColumnAutomaton, rules: list[Rule]) -> list[str]:
    symbols, ids = grammar.phonemes.symbols, grammar.phonemes.ids
    heads = [[ids[head] for head in grammar.heads_of(rule)] for rule in rules]
    deleted = sorted(set().union(*heads) - {EDGE})
    # [a, b]: in the pair a b, whether a may be deleted, and whether b may.
    first_goes, second_goes = np.zeros((2, len(symbols), len(symbols)), bool)
    for rule, own in zip(rules, heads, strict=True):
        for other in deleted:
            first_goes[own, other] |= holds(grammar, rule.right, Neighbour([symbols[other]]))
            second_goes[other, own] |= holds(grammar, rule.left, Neighbour([symbols[other]]))
    if not (first_goes & second_goes).any():
        return []
    phoneme = automaton.labels[:, -1]
    silent = (first_goes & second_goes)[phoneme[automaton.source], phoneme[automaton.target]]
    source, target = automaton.source[silent], automaton.target[silent]
    graph = csr_matrix((np.ones(len(source)), (source, target)), shape=(len(phoneme),) * 2)
    component = connected_components(graph, connection="strong")[1]
    looping = source[component[source] == component[target]]
    return [symbols[each] for each in np.unique(phoneme[looping])]
