"""All that a model knows about the inside of words, compiled as it is first needed."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from os.path import abspath
from pathlib import Path

import numpy as np

from angie.automaton import EDGE, Automaton
from angie.cache import Key, cached, remembered
from angie.errors import GrammarError, ModelError, Place
from angie.files import PACKAGE
from angie.grammar.compiler import ColumnAutomaton, compile_columns
from angie.grammar.rules import Example, Grammar, GrammarLike, Layer, Name, Pattern, Rule, Tier
from angie.model import Model, ModelLike
from angie.sublexical import counts
from angie.sublexical.columns import Columns, weigh_columns
from angie.sublexical.lexicon import Lexicon
from angie.sublexical.trees import Trees
from angie.sublexical.variant_compiler import compile_variants
from angie.sublexical.variant_table import VariantTable, with_units
from angie.sublexical.variants import Variants

_GRAMMAR_TYPES = Grammar, Layer, Tier, Rule, Pattern, Name, Example, Place


class Language:
    """A model's grammar, probabilities and lexicon. Another grammar may stand in for its own."""

    def __init__(self, model: ModelLike = None, grammar: GrammarLike | None = None) -> None:
        self.model = Model.open(model)
        self.lexicon = Lexicon(self.model)
        self._other_grammar = None if grammar is None else _read_grammar(grammar)
        self._tables: dict[tuple[str, float | None], VariantTable] = {}

    @cached_property
    def grammar(self) -> Grammar:
        return self._other_grammar or _cached_grammar(self.model.grammar_folder)

    @property
    def has_own_grammar(self) -> bool:
        """If not, the lexicon's trees may be out of date."""
        return self._other_grammar is None

    @property
    def phonemes(self) -> list[str]:
        """The marked phonemes, by symbol. The first stands for EDGE."""
        return self.grammar.phonemes.symbols

    @cached_property
    def dictionary(self) -> Variants:
        """The tier that spells phonemes as the dictionary does."""
        return Variants(self.grammar, "dictionary")

    @cached_property
    def spelled(self) -> list[str]:
        """Each phoneme as the dictionary spells it."""
        for name, own in zip(self.phonemes[1:], self.dictionary.realisations[1:], strict=True):
            if list(map(len, own.variants)) != [1]:
                place = own.licences[-1].rule.place if own.licences else self.dictionary.tier.place
                raise GrammarError(f"`{name}` must have just one dictionary symbol", place)
        return ["", *(own.variants[0][0] for own in self.dictionary.realisations[EDGE + 1 :])]

    @cached_property
    def automaton(self) -> ColumnAutomaton:
        return compile_columns(self.grammar)

    @cached_property
    def columns(self) -> Columns:
        """Pseudo-words, as likely as they are in a dictionary."""
        return self._columns(counts.COLUMNS)

    @cached_property
    def spoken_columns(self) -> Columns:
        """Pseudo-words, as likely as they are in speech. Arcs are numbered as in `columns`."""
        if self.model.has(counts.SPOKEN_COLUMNS):
            return self._columns(counts.SPOKEN_COLUMNS)
        return self.columns

    @cached_property
    def trees(self) -> Trees:
        return Trees(self.columns, self.spelled)

    @cached_property
    def phone_rules(self) -> Variants:
        """The phone tier with its rules' weights alone."""
        return Variants(self.grammar, self._phone_tier)

    @property
    def phones(self) -> list[str]:
        """The surface phones, by terminal number in `table()`."""
        return self.phone_rules.terminals

    @cached_property
    def variants(self) -> Variants:
        """The phone tier with its trained probabilities."""
        return Variants(self.grammar, self._phone_tier, counts.load_variant_counts(self.model))

    def table(
        self, *, dictionary: bool = False, missing_score: float | None = None
    ) -> VariantTable:
        """The phone tier or the dictionary tier, for the search."""
        tier = "dictionary" if dictionary else self._phone_tier

        def build() -> VariantTable:
            variants = self.dictionary if dictionary else self.variants
            return compile_variants(variants, missing_score=missing_score)

        if (tier, missing_score) not in self._tables:
            own = self.grammar.tiers[tier]
            key = self._key((own.symbols, own.rules, self.phonemes, missing_score), counts.VARIANTS)
            self._tables[tier, missing_score] = cached(key, build, VariantTable)
        return self._tables[tier, missing_score]

    def table_for(
        self,
        phones: Sequence[str],
        states: int = 1,
        phone_map: Mapping[str, Sequence[str]] | None = None,
    ) -> VariantTable:
        """The phone tier for a front end, whose scores are [phone x states + state]."""
        columns = {phone: range(n * states, (n + 1) * states) for n, phone in enumerate(phones)}
        mapped = [(phone_map or {}).get(phone, [phone]) for phone in self.phones]
        if lacking := sorted({each for own in mapped for each in own} - columns.keys()):
            raise ModelError(f"the acoustic model lacks the phones {' '.join(lacking)}")
        units = [[unit for each in own for unit in columns[each]] for own in mapped]
        return with_units(self.table(), units, len(phones) * states)

    @property
    def _phone_tier(self) -> str:
        """A grammar with no phone rules is spoken as its dictionary spells it."""
        return "phone" if "phone" in self.grammar.tiers else "dictionary"

    def _columns(self, name: str) -> Columns:
        def build() -> tuple[np.ndarray, Automaton]:
            stored = counts.load_column_counts(self.model, name)
            columns = weigh_columns(self.grammar, self.automaton, stored)
            return columns.labels, columns.network

        # A grammar that is being edited would only flood the cache on disk.
        keep = cached if self.has_own_grammar else remembered
        layers = [(layer.name, layer.symbols, layer.rules) for layer in self.grammar.layers]
        return Columns(self.grammar, *keep(self._key(layers, name), build, Automaton))

    def _key(self, rules: object, counts_file: str) -> list[str | Path]:
        """Only the rules that are compiled, so that editing others does not compile them again."""
        return [repr((rules, self.grammar.classes)), self.model.folder / counts_file]


def _cached_grammar(folder: Path) -> Grammar:
    files = sorted(Path(abspath(folder)).glob("*"))  # noqa: PTH100 - as the reader names them
    key: Key = [*map(str, files), *files, PACKAGE / "grammar" / "notation.lark"]
    grammar = cached(key, lambda: _read_grammar(folder), *_GRAMMAR_TYPES)
    # The key would not notice the edits of a file that is included from elsewhere.
    return grammar if set(map(Path, grammar.sources)) <= set(files) else _read_grammar(folder)


def _read_grammar(grammar: GrammarLike) -> Grammar:
    from angie.grammar.loading import load_grammar  # Lark is slow to import

    return load_grammar(grammar)
