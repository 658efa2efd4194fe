"""Why inputs fail to parse, and the rule that would mend each failure.

A pronunciation is parsed again by a looser grammar, in which any symbol may take any run of
children at a high cost. The nodes that no real rule allows are the causes. For surface phones, the
causes are the phonemes that needed a repair.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from angie.errors import GrammarError
from angie.grammar.lint import children_of
from angie.grammar.matching import RuleMatcher
from angie.grammar.rules import EDGE_NAME, Grammar, Layer, Name, Pattern, Rule
from angie.grammar.writing import symbols_text
from angie.jobs.development.trial import UNTRAINED, Item, Trial
from angie.jobs.parsing.strings import Reading

LOOSE_WEIGHT = 1e-9
EXAMPLES = 8


@dataclass
class Failures:
    cause: str
    count: int
    examples: list[str]
    fix: str  # a rule, or "" if none was found
    section: str  # where the rule belongs, such as "layer part"


class _Cause(NamedTuple):
    cause: str
    fix: str = ""
    section: str = ""
    context: str = ""


def failure_causes(trial: Trial, failed: Sequence[Item], *, phones: bool) -> list[Failures]:
    """The commonest cause comes first. An input with two causes counts under both."""
    found = [list(_unknown_symbols(trial, item, phones)) for item in failed]

    def unexplained() -> tuple[list[int], list[Item]]:
        numbers = [number for number, causes in enumerate(found) if not causes]
        return numbers, [failed[number] for number in numbers]

    layers = len(trial.grammar.layers)
    for top in [None] if phones else dict.fromkeys([layers - 2, 0]):
        numbers, items = unexplained()
        if items:
            causes = _repairs(trial, items) if top is None else _illegal_nodes(trial, items, top)
            for number, own in zip(numbers, causes, strict=False):
                found[number] = own
    groups: defaultdict[_Cause, list[tuple[str, str]]] = defaultdict(list)
    for item, own in zip(failed, found, strict=True):
        kinds = {each._replace(context=""): each.context for each in own}
        for kind, context in (kinds or {_Cause("no parse is near"): ""}).items():
            groups[kind].append((item.name, context))
    failures = []
    for kind, members in sorted(groups.items(), key=lambda group: -len(group[1])):
        context, count = Counter(context for _, context in members).most_common(1)[0]
        fix = kind.fix + (context if count == len(members) else "")
        examples = list(dict.fromkeys(name for name, _ in members))[:EXAMPLES]
        failures.append(Failures(kind.cause, len(members), examples, fix, kind.section))
    return failures


def _unknown_symbols(trial: Trial, item: Item, phones: bool) -> Iterator[_Cause]:
    tier = (trial.language.phone_rules if phones else trial.language.dictionary).tier.name
    for symbol in item.symbols:
        if symbol not in trial.parser(phones).alphabet.numbers:
            written = symbols_text([symbol])
            cause = f"the tier `{tier}` has no symbol `{symbol}`"
            yield _Cause(cause, f"PHONEME -> {written}", f"tier {tier}")


def _illegal_nodes(trial: Trial, items: Sequence[Item], top: int) -> Iterator[list[_Cause]]:
    """The causes of each item, with the layers from `top` down loosened."""
    grammar = trial.grammar
    try:
        loose = Trial(_loosened(grammar, top), UNTRAINED)
    except GrammarError:  # the looser grammar is too large
        return
    matcher = RuleMatcher(grammar, loose.language.columns.names)
    for readings in loose.read(items):
        causes = []
        words = loose.words(readings[0]) if readings else ()
        for rewrite in (each for word in words for each in matcher.rewrites(word)):
            if not matcher.rule_for(rewrite):
                layer, children = grammar.layers[rewrite.depth], symbols_text(rewrite.children)
                cause = f"no rule makes {rewrite.head} of `{children}`"
                if elsewhere := matcher.matching(*rewrite[:3]):
                    line = layer.rules[elsewhere[0]].place.line
                    cause = f"{rewrite.head} may be `{children}` only in the context of line {line}"
                fix = f"{symbols_text([rewrite.head])} -> {children}"
                causes.append(_Cause(cause, fix, f"layer {layer.name}"))
        yield causes


def _loosened(grammar: Grammar, top: int) -> Grammar:
    layers = list(grammar.layers)
    for depth, layer in list(enumerate(layers))[top:-1]:
        children = children_of(grammar, layer)
        if depth == len(layers) - 2:
            _add_orphans(grammar, children)
        added = [_any_run(grammar, layer, head, own) for head, own in children.items()]
        layers[depth] = replace(layer, rules=layer.rules + added)
    return replace(grammar, layers=layers)


def _add_orphans(grammar: Grammar, children: dict[str, set[str]]) -> None:
    """Lets each part but the nuclei hold any consonant that it has no form of, as an onset NG."""
    margins = [own for head, own in children.items() if head not in grammar.role("nucleus")]
    vowels = set().union(*children.values()) - set().union(*margins)
    spelling = children_of(grammar, grammar.tiers["dictionary"])
    for own in margins:
        sounds = set().union(*(spelling[each] for each in own))
        own |= {p for p in grammar.phonemes.symbols[1:] if p not in vowels and spelling[p] - sounds}


def _any_run(grammar: Grammar, layer: Layer, head: str, children: set[str]) -> Rule:
    """A symbol with many rules is the likeliest to lack one. A context that all share is kept."""
    rules = [rule for rule in layer.rules if head in grammar.heads_of(rule)]
    contexts = {(rule.left, rule.right) for rule in rules}
    left, right = contexts.pop() if len(contexts) == 1 and len(rules) > 1 else (None, None)
    choice = Pattern("choice", tuple(Name(child, layer.place) for child in sorted(children)))
    body = Pattern("sequence", (choice, Pattern("repeat", (choice,))))
    weight = LOOSE_WEIGHT * min(len(rules), 100)
    return Rule((Name(head, layer.place),), body, weight, left, right, layer.place)


def _repairs(trial: Trial, items: Sequence[Item]) -> Iterator[list[_Cause]]:
    for item, readings in zip(items, trial.read(items, phones=True, repair=True), strict=True):
        yield list(_repaired_phonemes(trial, item, readings[0])) if readings else []


def _repaired_phonemes(trial: Trial, item: Item, reading: Reading) -> Iterator[_Cause]:
    language = trial.language
    symbols = language.columns.network.arcs["symbol"][reading.arcs].tolist()
    names = [EDGE_NAME, *(language.phonemes[symbol] for symbol in symbols), EDGE_NAME]
    spans = pairwise([0, *reading.steps[1:], len(item.symbols)])
    for place, (symbol, (start, stop)) in enumerate(zip(symbols, spans, strict=True), 1):
        if any(
            (repair.position, repair.parsed) == (stop, language.spelled[symbol]) and start == stop
            if repair.kind == "insert"
            else start <= repair.position < stop
            for repair in reading.repairs
        ):
            head, said = symbols_text([names[place]]), symbols_text(item.symbols[start:stop])
            if names[place] == EDGE_NAME:
                yield _Cause(f"`{said}` stands between words")
                continue
            left, right = (symbols_text([names[place + side]]) for side in (-1, 1))
            cause = f"no rule says `{head}` as `{said}` there"
            section = f"tier {language.phone_rules.tier.name}"
            yield _Cause(cause, f"{head} -> {said} <0.1>", section, f" / {left} _ {right}")
