"""What a model generates: random words, and the ways in which a word may be said."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np

from angie.automaton import EDGE, NONE
from angie.errors import GrammarError, InputError
from angie.grammar.compiler import BETWEEN_WORDS
from angie.grammar.realisations import realisations_of
from angie.grammar.rules import LETTER_TIER
from angie.jobs.development.trial import Trial
from angie.jobs.guessing.guesser import SPELL_FILE
from angie.jobs.pronounce import Pronouncer
from angie.jobs.words.vocabulary import Term
from angie.rows import Rows
from angie.search.decoder import Decoder
from angie.search.layout import Pruning
from angie.search.steps import string_steps
from angie.sublexical.columns import Columns
from angie.sublexical.language import Language
from angie.sublexical.transcript import transcript_network
from angie.sublexical.variant_table import SILENT_EDGE

LONGEST_WORD = 40  # phonemes; a longer one is drawn again
ATTEMPTS = 1000
BATCH = 1000
PATHS_PER_VARIANT = 4  # several paths may say the same phones
SAYING = Pruning(beam=14.0, cap=2000, lattice_beam=14.0)


@dataclass
class RandomWord:
    spelling: str | None  # None if neither the model nor the grammar knows letters
    phonemes: str
    syllables: list[str]
    units: list[str]  # the labels of the layer below the word
    score: float


def random_words(trial: Trial, count: int, seed: int = 0) -> Iterator[RandomWord]:
    """Words drawn as often as the model expects them. A seed always gives the same words."""
    language = trial.language
    speller = Pronouncer(language.model) if language.model.has(SPELL_FILE) else None
    drawn = islice(_draws(trial.probabilities, random.Random(seed)), count)
    while batch := list(islice(drawn, BATCH)):
        parses = [language.trees.word_parse(word) for word, _ in batch]
        spellings = _commonest_letters(trial, [word for word, _ in batch])
        guesses = speller.spell_all([p.phonemes for p in parses], guess=True) if speller else []
        for number, guess in enumerate(guesses):
            if not isinstance(guess, InputError):
                spellings[number] = guess.spellings[0].spelling
        for spelling, parse, (_, score) in zip(spellings, parses, batch, strict=True):
            units = [unit.label for unit in parse.tree.children]
            yield RandomWord(spelling, parse.phonemes, parse.syllables, units, score)


def _draws(columns: Columns, draw: random.Random) -> Iterator[tuple[list[int], float]]:
    @cache
    def choices(state: int) -> tuple[list[tuple[int, int, float, int]], list[float]]:
        arcs = columns.network.arcs_of(state)
        return arcs.tolist(), np.cumsum(np.exp(arcs["score"].astype(float))).tolist()

    failures = 0
    while failures < ATTEMPTS:
        word: list[int] = []
        state, total, failures = BETWEEN_WORDS, 0.0, failures + 1
        while len(word) <= LONGEST_WORD:
            arcs, weights = choices(state)
            symbol, state, score, column = draw.choices(arcs, cum_weights=weights)[0]
            total += score
            if symbol == EDGE:
                failures = 0
                yield word, total
                break
            word.append(column)
    message = f"hardly any word of this grammar ends within {LONGEST_WORD} phonemes"
    raise GrammarError(message, columns.grammar.layers[0].place)


def _commonest_letters(trial: Trial, words: Sequence[Sequence[int]]) -> list[str | None]:
    """Each phoneme by its heaviest letter rule, for a grammar that is not yet trained."""
    if LETTER_TIER not in trial.grammar.tiers:
        return [None] * len(words)
    letters = [
        "".join(own.variants[max(own.licences, key=lambda each: each.rule.weight).variant])
        if own.licences
        else ""
        for own in realisations_of(trial.grammar, trial.grammar.tiers[LETTER_TIER])
    ]
    return ["".join(letters[each] for each in trial.language.trees.phonemes(w)) for w in words]


def surface_pronunciations(language: Language, term: Term, count: int) -> list[tuple[str, float]]:
    """A word's likeliest phone strings when it is said alone, with their probabilities.

    The decoder reads a string of wild cards, which may end anywhere.
    """
    if not term.pronunciations:
        raise InputError("there is no word here")
    table = language.table()
    network = transcript_network([[(said.symbols, said.score) for said in term.pronunciations]])
    anything = np.zeros((1, table.terminal_count))
    if table.pause != NONE:
        anything[0, table.pause] = -np.inf
    longest = max(len(terminals) for _, terminals in language.phone_rules.listed)
    length = longest * max(len(said.symbols) for said in term.pronunciations)
    steps = string_steps(Rows.of([[0] * length]), anything)
    steps.boundaries["exit"] = 0
    decoder = Decoder(network, table, pruning=SAYING, leading_pause=False)
    paths = decoder.best_of_each(steps, PATHS_PER_VARIANT * count)
    totals: defaultdict[str, float] = defaultdict(float)
    no_pause = table.opening[0, SILENT_EDGE]  # all that is allowed at the end, so it is given
    for path, score in enumerate(paths.scores - no_pause):
        said = [each for each in paths.moves_of(path)["terminal"] if each != NONE]
        totals[" ".join(language.phones[each] for each in said)] += float(np.exp(score))
    if not totals:
        raise InputError("the phone rules cannot say this word")
    return sorted(totals.items(), key=lambda each: -each[1])[:count]
