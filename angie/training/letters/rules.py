"""Between a grammar's letter tier and the letter rules that EM learns."""

from collections import defaultdict
from collections.abc import Iterator

from angie.formats.phonemes import split_stress
from angie.grammar.notation import quote
from angie.grammar.rules import DICTIONARY_TIER, LETTER_TIER, Expression, Grammar, Name, names_in
from angie.sublexical.letters.rules import LetterRules, Rule

_MAX_SPELLINGS = 1000  # of one rule; more are left for EM to find
_RULES_A_LINE = 6


def letter_seeds(grammar: Grammar) -> dict[Rule, float]:
    """The grammar's letter rules, over the dictionary's phonemes less their stress."""
    seeds: dict[Rule, float] = {}
    tier = grammar.tiers.get(LETTER_TIER)
    marked = _marked_phonemes(grammar)
    for rule in tier.rules if tier else ():
        heads = set(grammar.heads_of(rule))
        for phoneme in (bare for bare, symbols in marked.items() if heads.intersection(symbols)):
            for letters in _spellings(grammar, rule.body):
                seeds[phoneme, letters] = max(rule.weight, seeds.get((phoneme, letters), 0))
    return seeds


def missing_rules_text(grammar: Grammar, rules: LetterRules) -> str:
    """The learned rules that the grammar lacks, as a file that the grammar can include."""
    seeds = letter_seeds(grammar)
    learned: defaultdict[str, list[tuple[str, float]]] = defaultdict(list)
    for (phoneme, letters), count in rules.counts.items():
        learned[phoneme].append((letters, count))
    lines = [
        "// Letter rules that the dictionary needs, beyond any written by hand. Learned by EM.",
        "// A weight is the rule's share of its phoneme's uses, in tenths.",
        "",
        f"tier {LETTER_TIER}",
    ]
    for phoneme, symbols in _marked_phonemes(grammar).items():
        total = sum(count for _, count in learned[phoneme])
        alternatives = [
            f"{' '.join(map(quote, letters)) or '-'} <{10 * count / total:.2g}>"
            for letters, count in learned[phoneme]
            if (phoneme, letters) not in seeds
        ]
        for first in range(0, len(alternatives), _RULES_A_LINE):
            opening = "    | " if first else f"\n{' '.join(map(quote, symbols))} -> "
            lines.append(opening + " | ".join(alternatives[first : first + _RULES_A_LINE]))
    return "\n".join(lines) + "\n"


def _marked_phonemes(grammar: Grammar) -> dict[str, dict[str, None]]:
    """For each of the dictionary's phonemes less its stress, the grammar's phonemes in order."""
    marked: dict[str, dict[str, None]] = {}
    tier = grammar.tiers.get(DICTIONARY_TIER)
    for rule in tier.rules if tier else ():
        for symbol in _symbols_in(grammar, rule.body):
            heads = marked.setdefault(split_stress(symbol)[0], {})
            heads.update(dict.fromkeys(grammar.heads_of(rule)))
    return marked


def _symbols_in(grammar: Grammar, body: Expression) -> Iterator[str]:
    return (symbol for name in names_in(body) for symbol in grammar.members(name))


def _spellings(grammar: Grammar, body: Expression) -> list[str]:
    """The runs of letters that a right-hand side allows, with a repetition taken at most once."""
    if isinstance(body, Name):
        return list(grammar.members(body))
    parts = [_spellings(grammar, part) for part in body.parts]
    if body.kind == "choice":
        return [letters for part in parts for letters in part][:_MAX_SPELLINGS]
    runs = [""]
    for part in parts:
        runs = [run + letters for run in runs for letters in part][:_MAX_SPELLINGS]
    return runs if body.kind == "sequence" else ["", *runs]
