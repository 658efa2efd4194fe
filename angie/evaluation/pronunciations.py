"""Scores guessed pronunciations, or guessed spellings, against a dictionary."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from angie.files import PathLike, name_of, read_text
from angie.formats.dictionary import Entry, parse_dictionary
from angie.formats.json_lines import Record, is_json, json_records
from angie.formats.phonemes import without_stress
from angie.text.folding import fold

Symbols = tuple[str, ...]
Answers = Mapping[str, Sequence[Symbols]]  # for each input, best first


@dataclass(frozen=True)
class PronunciationScore:
    words: int
    word_error: float  # the first answer matches no reference
    symbol_error: float  # edits from the nearest reference, for each of its phonemes or letters
    nbest_error: float  # none of the answers matches any
    missing: list[str]  # inputs with no answer, which count as wrong


def score_pronunciations(references: Answers, results: Answers) -> PronunciationScore:
    wrong = all_wrong = edits = symbols = 0
    for word, right in references.items():
        answers = results.get(word) or [()]
        distance, length = min((Levenshtein.distance(r, answers[0]), len(r)) for r in right)
        wrong += distance > 0
        all_wrong += set(right).isdisjoint(answers)
        edits, symbols = edits + distance, symbols + length
    words, missing = len(references), [word for word in references if not results.get(word)]
    return PronunciationScore(words, wrong / words, edits / symbols, all_wrong / words, missing)


def answers_of(entries: Iterable[Entry], *, stress: bool = True, spelling: bool = False) -> Answers:
    """Each word's phonemes or, with `spelling`, the letters for each string of phonemes."""
    answers = defaultdict(list)
    for entry in entries:
        word, phonemes = fold(entry.word), entry.phonemes
        phonemes = phonemes if stress else without_stress(phonemes)
        if spelling:
            answers[" ".join(phonemes)].append(tuple(word))
        else:
            answers[word].append(phonemes)
    return answers


def read_results(path: PathLike) -> tuple[list[Entry], bool]:
    """A dictionary, or the JSON of `angie pronounce` or `angie spell`; and whether it spells."""
    text, source = read_text(path), name_of(path)
    if not is_json(text):
        return parse_dictionary(text, source, bare_words=True), False
    expected = "a JSON record of `angie pronounce` or `angie spell`"
    records = [each for _, each in json_records(text, source, _entries, expected)]
    return [entry for own, _ in records for entry in own], any(spells for _, spells in records)


def _entries(record: Record) -> tuple[list[Entry], bool]:
    typed = record["input"].strip()
    if "spellings" in record:
        sounds = tuple(typed.split())
        return [Entry(each["spelling"].strip(), sounds) for each in record["spellings"]], True
    said = [] if "error" in record else record["pronunciations"]
    return [Entry(typed, tuple(each["phonemes"].split())) for each in said], False
