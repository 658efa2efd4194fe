"""Labels every frame of an utterance with a state of a phone, through the grammar's phone rules."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from angie.automaton import EDGE, NONE
from angie.errors import UsageError
from angie.search.decoder import Decoder
from angie.search.layout import Pruning, Weights
from angie.search.steps import graph_steps
from angie.sublexical.language import Language
from angie.sublexical.variant_compiler import compile_variants
from angie.sublexical.variant_table import VariantTable, direct_table, with_units
from angie.sublexical.variants import Variants
from angie.training.acoustics.corpus import Utterance

STATES = 3
BEAMS = (Pruning(beam=30.0, cap=60), Pruning(beam=200.0, cap=500))
PLAIN_PAUSE_SCORE = -2.0


class Labeller:
    """Three ever freer tables of variants. A unit is phone * STATES + state.

    Without `rules`, all three are the plain one.
    """

    def __init__(self, language: Language, *, rules: bool = True) -> None:
        self._variants, self._use_rules = language.phone_rules, rules
        self.phones = tuple(language.phones)
        if self._variants.pause is None:
            raise UsageError("the grammar's phone tier needs a pause, such as `# -> - | sil`")
        self.unit_count = len(self.phones) * STATES
        self.pause = self.phones.index(self._variants.pause) * STATES
        self._units = [range(first, first + STATES) for first in range(0, self.unit_count, STATES)]

    @cached_property
    def plain_phones(self) -> list[tuple[int, ...]]:
        """Each phoneme as it is said in no particular context: its heaviest such variant."""
        plain: list[tuple[int, ...]] = [()]
        for own in self._variants.realisations[EDGE + 1 :]:
            ranked = [
                (not (rule.left or rule.right), rule.weight, -variant)
                for variant, rule in own.licences
                if own.variants[variant]
            ]
            phones = own.variants[-max(ranked)[2]] if ranked else (self._variants.pause,)
            plain.append(tuple(map(self.phones.index, phones)))
        return plain

    @cached_property
    def parents(self) -> list[int]:
        """For each phone, the plain phone that it most often stands in for, or else the pause."""
        votes = [defaultdict(float, {self.pause // STATES: 0.0}) for _ in self.phones]
        pairs = zip(self._variants.realisations[1:], self.plain_phones[1:], strict=True)
        for own, plain in pairs:
            for variant, rule in own.licences:
                for phone in set(map(self.phones.index, own.variants[variant])) - set(plain):
                    votes[phone][plain[0]] += rule.weight
        return [max(own, key=own.__getitem__) for own in votes]

    def plain_units(self, symbols: list[int]) -> list[int]:
        phones = (phone for symbol in symbols for phone in self.plain_phones[symbol])
        return [unit for phone in phones for unit in self._units[phone]]

    @cached_property
    def plain(self) -> VariantTable:
        units = [self.plain_units([symbol]) for symbol in range(len(self.plain_phones))]
        return direct_table(units, self.unit_count, pause=self.pause, pause_score=PLAIN_PAUSE_SCORE)

    @cached_property
    def textbook(self) -> VariantTable:
        """Each variant is forced where its rule is the heaviest."""
        variants = self._variants
        return self._table(Variants(variants.grammar, variants.tier.name, textbook=True))

    @cached_property
    def free(self) -> VariantTable:
        """The data choose, against the rules' weights. Counts would only entrench early choices."""
        return self._table(self._variants)

    def _table(self, variants: Variants) -> VariantTable:
        if not self._use_rules:
            return self.plain
        return with_units(compile_variants(variants), self._units, self.unit_count)


def label(
    utterance: Utterance, scores: np.ndarray, table: VariantTable, rule_weight: float = 1.0
) -> np.ndarray | None:
    """The unit of each frame of `scores`, or None if the transcript does not fit.

    A phone that follows another word with no pause has its units raised by the number of units.
    """
    for pruning in BEAMS:
        decoder = Decoder(
            utterance.network, table, weights=Weights(variants=rule_weight), pruning=pruning
        )
        lattice = decoder.decode(graph_steps(scores))
        if lattice.complete:
            moves = lattice.best().moves_of(0)
            silent = moves["terminal"] == NONE
            edges = moves["step"][silent & (moves["variant"] == table.first_variant[EDGE])]
            moves = moves[~silent]
            phone_starts = np.maximum.accumulate(moves["step"] * (moves["terminal"] % STATES == 0))
            raised = moves["terminal"] + table.terminal_count * np.isin(phone_starts, edges)
            # The pause that opens an utterance is no move.
            units = np.append(table.pause, raised).astype(np.int16)
            return np.repeat(units, np.diff(moves["step"], prepend=0, append=len(scores)))
    return None
