"""Trains all that a model knows about spelling: its normaliser, letter rules and two guessers."""

import logging
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec

from rich.console import Console
from rich.progress import Progress

from angie.files import write_text
from angie.formats.dictionary import Entry, phoneme_inventory
from angie.formats.phonemes import is_arpabet
from angie.jobs.guessing.column_scores import ColumnScores
from angie.jobs.guessing.guesser import PRONOUNCE_FILE, SPELL_FILE
from angie.sublexical.language import Language
from angie.sublexical.letters.graphones import by_letter, by_phoneme
from angie.sublexical.letters.rules import LetterRules
from angie.text.folding import in_letters
from angie.text.normaliser import Normaliser
from angie.training.letters.guessers import train_guesser
from angie.training.letters.rules import letter_seeds, missing_rules_text

LEARNED_RULES_FILE = "learned-letters.grammar"
_SPELLING_EFFORT = 0.4  # its network gains little from more passes
_FEWEST_NETWORK_WORDS = 300

log = logging.getLogger("angie")


def train_letters(language: Language, entries: Sequence[Entry], *, network: bool = True) -> None:
    """Writes into the language's model, which must already have its grammar and its columns."""
    model, grammar, columns = language.model, language.grammar, partial(ColumnScores, language)
    spelled = list(dict.fromkeys((in_letters(entry.word), entry.phonemes) for entry in entries))
    rules, alignments = LetterRules.learn(spelled, letter_seeds(grammar))
    rules.save(model)
    write_text(model.folder / LEARNED_RULES_FILE, missing_rules_text(grammar, rules))
    _normaliser(entries, {letter for word, _ in spelled for letter in word}).save(model)
    network = network and len(spelled) >= _FEWEST_NETWORK_WORDS
    if network and not find_spec("torch"):
        network = False
        log.warning(
            "PyTorch is not installed, so guesses will go without the network and be worse."
            " To have it: pip install 'angie[train]'"
        )
    directions = [
        ("Letter-to-sound", PRONOUNCE_FILE, by_letter(spelled, alignments, rules), columns, 1.0),
        ("Sound-to-letter", SPELL_FILE, by_phoneme(spelled, alignments), None, _SPELLING_EFFORT),
    ]
    with Progress(console=Console(stderr=True)) as progress:
        for title, name, words, scorer, effort in directions:
            task = progress.add_task(title, total=1)
            advance = partial(progress.advance, task)
            stored = train_guesser(words, columns=scorer, effort=effort * network, advance=advance)
            model.write_arrays(name, *stored)
            progress.update(task, completed=1)


def _normaliser(entries: Sequence[Entry], letters: set[str]) -> Normaliser:
    """A dictionary in ARPAbet is English. If its words are in capitals, those mark no initials."""
    inventory = phoneme_inventory(entries)
    telling = {phoneme: count for phoneme, count in inventory.items() if len(phoneme) > 1}
    arpabet = sum(count for phoneme, count in telling.items() if is_arpabet(phoneme))
    english = arpabet > 0.25 * inventory.total() and letters.issuperset(
        "abcdefghijklmnopqrstuvwxyz"
    )
    in_capitals = 2 * sum(entry.word.isupper() for entry in entries) > len(entries)
    return Normaliser("".join(sorted(letters)), english, english and not in_capitals)
