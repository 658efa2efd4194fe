"""What each knowledge source adds to the guesses, and whether their probabilities can be trusted.

    python -m tools.pronouncing.sources [standard | stress] [--work DIR]

DIR is the folder of benchmark.py. Each mix of sources gets weights of its own, tuned on the
held-out training words as `train lexicon` tunes them.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from angie.evaluation.pronunciations import Answers, answers_of, score_pronunciations
from angie.formats.phonemes import without_stress
from angie.grammar.loading import load_grammar
from angie.grammar.rules import EDGE_NAME, LETTER_TIER
from angie.jobs.guessing.guesser import Guesser
from angie.jobs.words.sayings import Sayer
from angie.jobs.words.word_structure import WordStructure
from angie.rows import Rows
from angie.search.decoder import Decoder
from angie.search.layout import Pruning
from angie.search.steps import exact_matches, string_steps
from angie.sublexical.language import Language
from angie.sublexical.letters.graphones import by_letter
from angie.sublexical.letters.rules import LetterRules, Spelled
from angie.sublexical.variant_compiler import compile_variants
from angie.sublexical.variants import Variants, events_in
from angie.training.letters.guessers import counted_parts, hold_out, questions
from angie.training.letters.rules import missing_rules_text
from angie.training.letters.weights import tune
from tools.pronouncing.benchmark import WORK, entries_of, our_model

SOURCES = ("network", "morphs", "columns")
MIXES = [
    (),
    *((source,) for source in SOURCES),
    ("morphs", "columns"),
    *(("network", s) for s in SOURCES[1:]),
    SOURCES,
]
BANDS = (0, 0.3, 0.5, 0.7, 0.9, 1.01)
COLUMNS_ALONE_STRIDE = 6  # that search is slow, so it gets every sixth word
RAREST_RULE = 10


def report(name: str, references: Answers, answers: Answers) -> None:
    print(f"{name}: word error {score_pronunciations(references, answers).word_error:.2%}")


def mixes(
    full: Guesser, rules: LetterRules, spelled: Sequence[Spelled], references: Answers
) -> None:
    graphones = full.graphones
    kept, held_out = hold_out(by_letter(spelled, rules.align(spelled), rules))
    trial = Guesser.from_arrays(counted_parts(graphones.encode(kept), graphones), graphones)
    trial = replace(trial, network=full.network, columns=full.columns)
    for mix in MIXES:
        left_out = {source: None for source in SOURCES if source not in mix}
        tuned = replace(trial, weights={}, **left_out)
        tune(tuned, *questions(held_out, graphones))
        guesses = replace(full, weights=tuned.weights, **left_out).outputs(list(references))
        answers = {word: [own[0][0]] for word, own in zip(references, guesses, strict=True) if own}
        report(" + ".join(["n-gram", *mix]), references, answers)


def calibration(guesser: Guesser, references: Answers) -> None:
    best = [own[0] if own else ((), -np.inf) for own in guesser.outputs(list(references))]
    right = np.array(
        [guess in own for (guess, _), own in zip(best, references.values(), strict=True)]
    )
    claimed = np.exp([score for _, score in best])
    for low, high in pairwise(BANDS):
        band = (claimed >= low) & (claimed < high)
        print(f"{band.sum()} claim {claimed[band].mean():.2f}; {right[band].mean():.2f} are right")


def columns_alone(
    language: Language, rules: LetterRules, spelled: Sequence[Spelled], references: Answers
) -> None:
    """The columns parse the spelling through the letter tier, as they parse phones."""
    upper = replace(language.grammar, tiers={"dictionary": language.grammar.tiers["dictionary"]})
    common = LetterRules({r: n for r, n in rules.counts.items() if n >= RAREST_RULE})
    text = missing_rules_text(upper, common).replace(f"tier {LETTER_TIER}", "tier spelling")
    main = next(iter(language.grammar.sources))
    grammar = load_grammar(main, edits={main: language.grammar.sources[main] + text})
    structure, events = WordStructure(language), Counter()
    analyses = structure.analyses(spelled)
    for word, runs in zip(spelled, rules.align(spelled), strict=True):
        names = [language.phonemes[each] for each in structure.analyser.symbols(analyses[word])]
        events.update(
            events_in([*zip(names, map(tuple, runs), strict=False), (EDGE_NAME, ())], EDGE_NAME)
        )
    variants, network = Variants(grammar, "spelling", events), language.columns.network
    words = [
        w for w in list(references)[::COLUMNS_ALONE_STRIDE] if set(w) <= set(variants.terminals)
    ]
    strings = Rows.of([[variants.terminals.index(letter) for letter in word] for word in words])
    steps = string_steps(strings, exact_matches(len(variants.terminals)), one_word=True)
    paths = Decoder(network, compile_variants(variants), pruning=Pruning(12, 500)).best_of_each(
        steps
    )
    stressed = any(phonemes != without_stress(phonemes) for _, phonemes in spelled[:100])
    answers = {}
    for path, number in enumerate(paths.inputs):
        arcs = paths.moves_of(path)["arc"]
        phonemes = [language.spelled[s] for s in network.arcs["symbol"][arcs[arcs >= 0]] if s]
        answers[words[number]] = [tuple(phonemes) if stressed else without_stress(phonemes)]
    report(f"columns alone, {len(words)} words", {w: references[w] for w in words}, answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("task", nargs="?", choices=["standard", "stress"], default="standard")
    arguments = parser.parse_args()
    language = Language(our_model(arguments.work, arguments.task))
    guesser, rules = Sayer(language).guesser, LetterRules.load(language.model)
    spelled = [(e.word.lower(), e.phonemes) for e in entries_of(arguments.task, "train")]
    references = answers_of(entries_of(arguments.task, "test"))
    mixes(guesser, rules, spelled, references)
    calibration(guesser, references)
    columns_alone(language, rules, spelled, references)


if __name__ == "__main__":
    main()
