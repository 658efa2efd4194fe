"""Measures `angie parse`: coverage, rejection of non-words, syllables, morphs and speed.

python -m tools.parsing.benchmark [PART...]
"""

import random
import sys
import tempfile
from collections import Counter
from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from angie import Parser
from angie.formats.dictionary import read_cmudict
from angie.formats.phone_strings import read_timit_labels
from angie.formats.phonemes import is_vowel, without_stress
from angie.jobs.parsing.strings import StringParser, Tokens
from angie.jobs.words.analysis import Analyser
from angie.sublexical.columns import weigh_columns
from angie.sublexical.language import Language
from angie.training.lexicon import dictionary_counts
from tools.data import LEXICONS, SPEECH
from tools.parsing.earley import earley_parser
from tools.timing import ANGIE, timed, timed_command

CACHED_KERNEL = """
import numba

@numba.njit(cache=True)
def double(x):
    return 2 * x

double(1)
"""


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


def speed() -> None:
    texts = [" ".join(entry.phonemes) for entry in random.Random(0).sample(read_cmudict(), 40_000)]
    parser = Parser()
    parser.parse_phones(texts[0])
    ours = len(texts) / timed(lambda: sum(1 for _ in parser.parse_all(texts, phones=True)))[1]
    earley = earley_parser(parser.language)
    sample = [text for text in texts[:100] if not parser.parse_phones(text).repairs]
    theirs = len(sample) / timed(lambda: [earley.parse(text) for text in sample])[1]
    print(f"words a CPU second: {ours:,.0f}; Earley {theirs:,.0f}; {ours / theirs:.0f} times")
    with tempfile.TemporaryDirectory() as folder:
        inputs, kernel = Path(folder, "inputs.txt"), Path(folder, "kernel.py")
        inputs.write_text("\n".join(texts))
        kernel.write_text(CACHED_KERNEL)
        batch = timed_command(
            *ANGIE, "parse", "--file", inputs, "--input", "phones", "--format", "json"
        )
        print(f"the same through the command line, as JSON: {len(texts) / batch:,.0f}")
        first = timed_command(
            *ANGIE, "parse", "interested", ANGIE_CACHE=folder, NUMBA_CACHE_DIR=folder
        )
        search = timed_command(
            *ANGIE, "parse", "--phones", "K AE1 T", ANGIE_CACHE=folder, NUMBA_CACHE_DIR=folder
        )
        print(f"a first parse of phonemes, which compiles the search: {search:.1f} s")
        later = timed_command(*ANGIE, "parse", "interested", repeats=3)
        floor = timed_command(sys.executable, kernel, repeats=3)
    print(f"parse interested: {first:.2f} s, then {later:.2f} s; any cached kernel: {floor:.2f} s")


PARTS = {part.__name__: part for part in (coverage, rejection, timit, structure, speed)}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
