"""The perplexity of phone or phoneme strings under the columns, summed over all their parses.

The tokens are the phones and the word edges. An edge is one token, be it silent or a pause.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from angie.automaton import NONE, Automaton
from angie.errors import InputError
from angie.jobs.parsing.strings import StringParser, Tokens
from angie.jobs.speech.timed_words import PHONE_LAYER
from angie.results import Node
from angie.search.decoder import Decoder
from angie.search.layout import Pruning
from angie.sublexical.language import Language
from angie.sublexical.variant_table import VariantTable

WORD_EDGE = "|"
MAX_TOKENS = 100_000  # in one string
# Parses outside the beam are left out of the sum, which can only raise the perplexity.
PASSES = (Pruning(beam=14.0, cap=1000, lattice_beam=14.0), Pruning(40.0, 10_000, 14.0))


@dataclass(frozen=True)
class Perplexity:
    log_probability: float
    tokens: int

    @property
    def value(self) -> float:
        return math.exp(-self.log_probability / self.tokens)


class StringScorer:
    """Scores strings in which `WORD_EDGE` or a pause follows each word."""

    def __init__(
        self,
        language: Language,
        network: Automaton,
        *,
        dictionary: bool,
        table: VariantTable | None = None,
    ) -> None:
        """`table` replaces the language's own variants, to measure others."""
        self._parser = parser = StringParser(language, network, dictionary=dictionary)
        self._decoder = Decoder(network, table or parser.table)

    def scores(self, strings: Sequence[Sequence[str]]) -> list[Perplexity | InputError]:
        read = [self._tokens(string) for string in strings]
        waiting = {n: each for n, each in enumerate(read) if isinstance(each, Tokens)}
        results: dict[int, Perplexity] = {}
        for pruning in PASSES:
            if not waiting:
                break
            steps = self._parser.steps(list(waiting.values()))
            totals = self._decoder.pruned(pruning).total_of_each(steps).tolist()
            for number, total in zip(list(waiting), totals, strict=True):
                if total > -np.inf:
                    tokens = waiting.pop(number)
                    results[number] = Perplexity(
                        total, len(tokens.numbers) + len(tokens.breaks or ())
                    )
        refusal = InputError("the grammar has no parse of it; `angie parse --strict` says why")
        return [
            each if isinstance(each, InputError) else results.get(number, refusal)
            for number, each in enumerate(read)
        ]

    def _tokens(self, string: Sequence[str]) -> Tokens | InputError:
        """A pause at the start is dropped, and edges in a row are one."""
        known, pause = self._parser.alphabet.numbers, self._parser.table.pause
        if len(string) > MAX_TOKENS:
            return InputError(f"a string may have at most {MAX_TOKENS:,} tokens")
        if unknown := sorted(set(string) - known.keys() - {WORD_EDGE}):
            return InputError(f"unknown symbols: {' '.join(unknown)}")
        numbers: list[int] = []
        breaks: set[int] = set()
        for number in [*(known.get(token, NONE) for token in string), NONE]:
            in_word = bool(numbers) and numbers[-1] != pause
            if number == NONE:
                breaks |= {len(numbers)} if in_word else set()
            elif number != pause or in_word:
                breaks -= {len(numbers)} if number == pause else set()
                numbers.append(number)
        return Tokens(numbers, sorted(breaks)) if numbers else InputError("it has no phones")


def pooled(scores: Sequence[Perplexity]) -> Perplexity:
    return Perplexity(sum(s.log_probability for s in scores), sum(s.tokens for s in scores))


def aligned_string(words: Sequence[Node], pause: str) -> list[str]:
    """The phones of aligned words. The utterance ends with a pause."""
    string = []
    for word, following in pairwise([*words, None]):
        assert word is not None
        string += [phone.label for phone in word.in_layer(PHONE_LAYER)]
        string.append(WORD_EDGE if following and following.start == word.end else pause)
    return string
