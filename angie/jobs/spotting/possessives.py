"""How a name's possessive sounds, as the lexicon's own possessives have it."""

import math
from collections import Counter, defaultdict
from functools import cached_property

from angie.cache import cached
from angie.formats.phonemes import split_stress
from angie.jobs.words.vocabulary import Said, Vocabulary
from angie.sublexical.lexicon import Lexicon

POSSESSIVE = "'s"
POSSESSIVE_SCORE = math.log(0.1)


class PossessiveSuffix:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._suffixes: dict[str, Said] = {}

    def after(self, phoneme: str) -> Said | None:
        """None if the lexicon has no possessive of a word that ends so."""
        last = split_stress(phoneme)[0]
        if last not in self._suffixes and last in self._examples:
            analyser, (word, length) = self._vocabulary.analyser, self._examples[last]
            whole = analyser.known([word])[0][0]
            symbols, sound = analyser.symbols(whole)[-length:], tuple(whole.phonemes[-length:])
            self._suffixes[last] = Said((), symbols, POSSESSIVE_SCORE, sound, ())
        return self._suffixes.get(last)

    @cached_property
    def _examples(self) -> dict[str, tuple[str, int]]:
        lexicon = self._vocabulary.language.lexicon
        return cached(lexicon.files, lambda: _typical_possessives(lexicon))


def _typical_possessives(lexicon: Lexicon) -> dict[str, tuple[str, int]]:
    """By its stem's last phoneme: one with the commonest suffix, and that suffix's length."""
    counts: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    examples = {}
    for word in (word for word in lexicon if word.endswith(POSSESSIVE)):
        whole = lexicon.pronunciations(word)[0]
        for stem in lexicon.pronunciations(word.removesuffix(POSSESSIVE))[:1]:
            if len(whole) > len(stem) and whole[: len(stem)] == stem:
                last, suffix = split_stress(stem[-1])[0], whole[len(stem) :]
                counts[last][suffix] += 1
                examples[last, suffix] = word, len(suffix)
    return {last: examples[last, own.most_common(1)[0][0]] for last, own in counts.items()}
