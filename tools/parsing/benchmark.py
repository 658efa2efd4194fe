"""Measures `angie parse`: coverage, rejection of non-words, syllables and morphs.

python -m tools.parsing.benchmark [PART...]
"""

import random
import sys
from collections import Counter
from itertools import accumulate, chain

import numpy as np

from angie import Parser
from angie.formats.dictionary import read_cmudict
from angie.formats.phone_strings import read_timit_labels
from angie.formats.phonemes import is_vowel, without_stress
from angie.jobs.parsing.strings import StringParser, Tokens
from angie.jobs.words.analysis import Analyser
from angie.sublexical.columns import weigh_columns
from angie.sublexical.language import Language
from angie.training.dictionary.reparsing import dictionary_counts
from tools.data import LEXICONS, SPEECH


def coverage() -> None:
    texts = [" ".join(entry.phonemes) for entry in read_cmudict()]
    repairs = Counter(len(parse.repairs) for parse in Parser().parse_all(texts, phones=True))
    print(f"CMUdict: {repairs[0] / len(texts):.3%} with no repair; entries by repairs: {repairs}")


def rejection() -> None:
    """The columns are counted again over nine tenths of the words, from the lexicon's parses."""
    language, rng = Language(), random.Random(0)
    words = list(language.lexicon)
    rng.shuffle(words)
    held_out, trained = words[: len(words) // 10], words[len(words) // 10 :]
    parses = chain.from_iterable(Analyser(language).known(trained))
    counts = dictionary_counts(language.columns, parses)
    columns = weigh_columns(language.grammar, language.automaton, counts)
    parser = StringParser(language, columns.network, dictionary=True)

    def per_phoneme(strings: list[tuple[str, ...]]) -> np.ndarray:
        tokens = [Tokens([parser.alphabet.numbers[each] for each in string]) for string in strings]
        return np.array([own[0].score for own in parser.read(tokens)]) / list(map(len, strings))

    real = per_phoneme(
        [each for word in held_out for each in language.lexicon.pronunciations(word)]
    )
    inventory = sorted(set(without_stress(language.spelled[1:])))
    made_up = per_phoneme([_random_string(inventory, rng) for _ in range(5000)])
    threshold = np.quantile(real, 0.01)
    print(
        f"at {threshold:.2f} a phoneme, {(made_up < threshold).mean():.1%} of random strings fail"
    )


def _random_string(inventory: list[str], rng: random.Random) -> tuple[str, ...]:
    while True:
        string = rng.choices(inventory, k=rng.randint(5, 8))
        if vowels := [place for place, each in enumerate(string) if is_vowel(each)]:
            stress = dict.fromkeys(vowels, "0") | {rng.choice(vowels): "1"}
            return tuple(each + stress.get(place, "") for place, each in enumerate(string))


def timit() -> None:
    files = sorted((SPEECH / "timit-dev" / "labels").glob("*.phn"))
    texts = [" ".join(row[2] for row in read_timit_labels(file)) for file in files]
    repairs = sum(len(parse.repairs) for parse in Parser().parse_all(texts, phones=True))
    phones = sum(len(text.split()) for text in texts)
    print(f"timit-dev: {len(texts)} parsed, with {repairs} repairs in {phones} phones")


def structure() -> None:
    def rows(name: str) -> list[list[str]]:
        return [line.split("\t") for line in (LEXICONS / name).read_text("utf-8").splitlines()]

    parser, marked = Parser(), rows("syllables-dev.tsv")
    agreed = 0
    for (_, syllables), parse in zip(
        marked, parser.parse_all((w for w, _ in marked), nbest=8), strict=True
    ):
        phonemes = syllables.replace(" . ", " ")
        same = [p.words[0] for p in (parse, *parse.alternatives) if p.words[0].phonemes == phonemes]
        agreed += bool(same) and " . ".join(same[0].syllables) == syllables
    print(f"syllables: {agreed / len(marked):.1%} of {len(marked)} words agree")
    marked, right, total = rows("morphs-dev.tsv"), 0, 0
    for (_, morphs), parse in zip(marked, parser.parse_all(w for w, _ in marked), strict=True):
        theirs, ours = (
            set(accumulate(map(len, each[:-1]))) for each in (morphs.split(), parse.words[0].morphs)
        )
        right, total = right + len(theirs & ours), total + len(theirs) + len(ours)
    print(f"morphs: boundary F1 {2 * right / total:.3f} over {len(marked)} words")


PARTS = {part.__name__: part for part in (coverage, rejection, timit, structure)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
