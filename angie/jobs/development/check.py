"""Everything that is wrong with a grammar, in one run: its faults, its lint and its examples."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from angie.errors import GrammarError
from angie.files import PathLike
from angie.grammar.deletions import deletion_cycles
from angie.grammar.lint import Problem, as_problem, lint
from angie.grammar.loading import read_grammar
from angie.grammar.realisations import realisations_of
from angie.grammar.rules import LETTER_TIER, Example, Grammar
from angie.jobs.development.causes import failure_causes
from angie.jobs.development.trial import Item, Trial
from angie.model import ModelLike

TRIED_PARSES = 20


@dataclass
class Checked:
    grammar: Grammar
    problems: list[Problem]
    trial: Trial | None  # None if the grammar does not compile

    @property
    def errors(self) -> int:
        return sum(problem.severity == "error" for problem in self.problems)


def check_grammar(
    source: PathLike, model: ModelLike = None, *, edits: Mapping[str, str] | None = None
) -> Checked:
    """`edits` gives texts to read in place of some files, by absolute path."""
    grammar, problems, trial = Grammar(), [], None
    try:
        grammar, faults = read_grammar(source, edits=edits)
        problems += [as_problem(fault, grammar) for fault in faults]
        problems += lint(grammar)
        if not faults:
            compiled = Trial(grammar, model)
            _ = compiled.language.trees  # compiles the columns and the dictionary tier
            problems += _compiled_problems(compiled)
            trial = compiled
    except GrammarError as fault:
        problems.append(as_problem(fault, grammar))
    problems.sort(key=lambda p: (p.severity != "error", p.place.file, p.place.line, p.place.column))
    return Checked(grammar, list(dict.fromkeys(problems)), trial)


def _compiled_problems(trial: Trial) -> Iterator[Problem]:
    grammar = trial.grammar
    for tier in grammar.tiers.values():
        realisations_of(grammar, tier)
        if tier.name != LETTER_TIER:  # the guesser, not the search, bounds silent phonemes
            yield from deletion_cycles(grammar, trial.language.automaton, tier)
    yield from _barred_symbols(trial)
    for example in grammar.examples:
        yield from _example_problems(trial, example)


def _barred_symbols(trial: Trial) -> Iterator[Problem]:
    """Symbols that the rules reach, and the contexts shut out."""
    grammar, labels = trial.grammar, trial.language.automaton.labels
    for depth, layer in enumerate(grammar.layers[:-1]):
        present = set(labels[:, depth].tolist())
        for rule in (rule for rule in layer.rules if rule.left or rule.right):
            for head in (each for each in grammar.heads_of(rule) if layer.ids[each] not in present):
                message = f"`{head}` is unreachable: no word meets its contexts"
                yield Problem("warning", message, rule.heads[0].place, "widen this context")


def _example_problems(trial: Trial, example: Example) -> Iterator[Problem]:
    item = Item(example.phonemes, example.phonemes.split())
    if not item.symbols:
        yield Problem("error", "an example needs phonemes", example.place)
        return
    readings = trial.read([item], count=TRIED_PARSES if example.expected else 1)[0]
    if not example.accepted and readings:
        message = f"this example must not parse, but does, as {trial.brackets(readings[0])}"
        yield Problem("error", message, example.place, "narrow the rule for one of these nodes")
    elif not readings and (example.accepted or not trial.tokens(item, False)):
        cause = failure_causes(trial, [item], phones=False)[0]
        message = f"this example does not parse: {cause.cause}"
        yield Problem("error", message, example.place, cause.fix and f"add `{cause.fix}`")
    elif example.expected:
        write = trial.brackets if example.expected.startswith("(") else trial.syllables
        found = list(map(write, readings))
        if (expected := " ".join(example.expected.split())) != found[0]:
            fix = (
                "the expected parse is legal but loses: forbid the winner, or train again"
                if expected in found
                else "add the rule that the expected parse needs"
            )
            yield Problem("error", f"this example parses as {found[0]}", example.place, fix)
