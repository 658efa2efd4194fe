"""Makes a whole model from a pronouncing dictionary: `angie train lexicon`."""

import logging
from collections.abc import Sequence

from angie.errors import InputError, Place
from angie.files import PathLike, read_text, write_text
from angie.formats.dictionary import Entry, phoneme_inventory
from angie.grammar.loading import MAIN_FILE, load_grammar, save_grammar
from angie.grammar.rules import GrammarLike
from angie.jobs.words.analysis import Analyser, Analysis
from angie.model import Model
from angie.sublexical import counts
from angie.sublexical.language import Language
from angie.sublexical.letters.rules import LetterRules
from angie.sublexical.lexicon import save_lexicon
from angie.training.dictionary.draft import draft_grammar
from angie.training.dictionary.morphs import train_segmenter
from angie.training.dictionary.reparsing import reparse
from angie.training.letters.pipeline import LEARNED_RULES_FILE, train_letters
from angie.training.letters.rules import letter_seeds

log = logging.getLogger("angie")

MOST_NAMED = 10


def train_dictionary_model(
    entries: Sequence[Entry],
    out: PathLike,
    *,
    grammar: GrammarLike | None = None,
    morphemes: PathLike | None = None,
    network: bool = True,
    source: str = "the dictionary",
) -> Model:
    """With no grammar, one is drafted from the entries. Either way, the model keeps its text."""
    inventory = phoneme_inventory(entries)
    log.info(
        "%d entries, %d phonemes: %s", len(entries), len(inventory), " ".join(sorted(inventory))
    )
    rules = load_grammar(draft_grammar(entries) if grammar is None else grammar)
    with Model.writing(out) as draft:
        save_grammar(rules, draft.folder / "grammar")
        train_lexicon(Language(draft, rules), entries, morphemes=morphemes, source=source)
        train_letters(Language(draft), entries, network=network)
        if grammar is None:
            _adopt_letter_rules(draft)
    if grammar is None:
        log.info("A drafted grammar is in %s, for you to improve.", Model.open(out).grammar_folder)
    return Model.open(out)


def train_lexicon(
    language: Language,
    entries: Sequence[Entry],
    *,
    morphemes: PathLike | None = None,
    source: str = "the dictionary",
) -> list[Analysis]:
    """Writes the morph segmenter, the lexicon and the column counts into the language's model."""
    analyser = Analyser(language)
    _check_phonemes(entries, analyser, source)
    # The lexicon ignores case. Plain words come first, so that `us` is not read as `US`.
    ordered = sorted(
        entries, key=lambda each: (each.word.lower(), -each.probability, each.word.isupper())
    )
    spelled = list(dict.fromkeys((entry.word.lower(), entry.phonemes) for entry in ordered))
    first_sounds = dict(reversed(spelled))
    log.info("Cutting %d words into morphs.", len(first_sounds))
    segmenter = train_segmenter(first_sounds, morphemes)
    morphs = dict(
        zip(first_sounds, segmenter.segment(list(first_sounds), first_sounds), strict=True)
    )
    _, alignments = LetterRules.learn(spelled, letter_seeds(language.grammar))
    outlines = [
        analyser.outline(phonemes, letters, morphs[word])
        for (word, phonemes), letters in zip(spelled, alignments, strict=True)
    ]
    column_counts, analyses = reparse(language, outlines)
    if repaired := [
        word for (word, _), each in zip(spelled, analyses, strict=True) if each.repairs
    ]:
        log.warning(
            "%d entries parse only with repairs, and are kept as plain phonemes: %s. See `angie "
            "grammar coverage`.",
            len(repaired),
            ", ".join(repaired[:MOST_NAMED]),
        )
    segmenter.save(language.model)
    counts.save_column_counts(language.model, counts.COLUMNS, column_counts)
    save_lexicon(language.model, map(analyser.entry, analyses, outlines))
    return analyses


def _adopt_letter_rules(model: Model) -> None:
    """A drafted grammar has no letter rules but those that were learned."""
    main = model.grammar_folder / MAIN_FILE
    (model.folder / LEARNED_RULES_FILE).rename(main.with_name("letters.grammar"))
    write_text(main, read_text(main) + '\ninclude "letters.grammar"\n')


def _check_phonemes(entries: Sequence[Entry], analyser: Analyser, source: str) -> None:
    known = analyser.strings.alphabet.numbers
    if lacking := sorted(phoneme_inventory(entries).keys() - known.keys()):
        entry = next(each for each in entries if not known.keys() >= set(each.phonemes))
        raise InputError(
            f"`{entry.word}` has a phoneme that the grammar lacks; in all it lacks "
            f"{' '.join(lacking[: 4 * MOST_NAMED])}",
            Place(source, entry.line),
        )
