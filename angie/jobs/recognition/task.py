"""What the recogniser listens for: an n-gram, a grammar or both, and any words added to them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf

import numpy as np

from angie.acoustics.graph import PhoneGraph
from angie.errors import InputError, UsageError
from angie.formats.arpa import Classes
from angie.formats.jsgf.rules import Word, leaves
from angie.jobs.recognition.hearing import Hearing
from angie.jobs.recognition.passes import Pass
from angie.jobs.recognition.results import Recognition
from angie.jobs.recognition.settings import Settings
from angie.jobs.recognition.word_lattice import word_lattice
from angie.jobs.recognition.word_list import WordList, grammar_words, ngram_words, with_members
from angie.jobs.words.pronounced_model import PronouncedModel
from angie.jobs.words.vocabulary import Term, Vocabulary
from angie.search.rescoring import mix_in
from angie.search.steps import graph_steps
from angie.sentence.parser import SentenceParser
from angie.sentence.word_model import class_token, multiword
from angie.sublexical.variant_table import VariantTable
from angie.text.folding import fold

MAX_NBEST = 1000


@dataclass(frozen=True)
class Wanted:
    """What a result is to hold, beyond the best words."""

    nbest: int = 1
    consensus: bool = True
    confusions: bool = False
    lattice: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.nbest <= MAX_NBEST:
            raise UsageError(f"an n-best list holds from 1 to {MAX_NBEST} sentences")


@dataclass(frozen=True, eq=False)
class Task:
    """It never changes, so threads may share it; adding words makes another."""

    vocabulary: Vocabulary
    table: VariantTable
    settings: Settings
    usual_seconds: np.ndarray  # of each of the front end's phones
    ngram: PronouncedModel | None = None
    parser: SentenceParser | None = None
    grammar_first: bool = False  # whether its sentences are tried alone, before the n-gram joins
    pseudo_words: bool = False
    classes: Classes = field(default_factory=dict)
    new_words: tuple[str, ...] = ()
    pronounced: Mapping[str, Term] = field(default_factory=dict)  # by the user, by folded word

    def prepared(self) -> "Task":
        """Builds the first search now, so that a fault shows before any audio is heard."""
        self.passes[0].decoder()
        return self

    def with_words(self, phrases: Sequence[str], into: str | None) -> "Task":
        """`into` names a rule of the grammar, a class of the n-gram, or both."""
        if into is None:
            if not self.ngram:
                raise UsageError("say which rule of the grammar the new words go into")
            return replace(self, new_words=(*self.new_words, *map(multiword, phrases)))
        task = self
        if self.ngram and class_token(into) in self.ngram.model.tokens:
            classes = with_members(self.classes, class_token(into), map(multiword, phrases))
            task = replace(task, classes=classes)
        if self.parser and into.strip("<>") in self.parser.grammar.rules:
            task = replace(task, parser=self.parser.with_members(into, phrases))
        if task is self:
            raise UsageError(f"there is no grammar rule or word class named {into}")
        return task

    def recognize(self, graph: PhoneGraph, wanted: Wanted) -> Recognition:
        """One utterance. A pass that finds a fitting sentence of the grammar is the last."""
        parser, settings = self.parser, self.settings
        for search in self.passes:
            heard = self.hear(graph, search)
            parse = parser.parse(heard.text()) if parser and heard.lattice.complete else None
            misfit = heard.misfit(self.usual_seconds, settings.misfit_allowance) if parse else inf
            if fits := misfit <= settings.misfit_limit:
                break
        # Consensus may leave the grammar or the n-best list, and it cannot spell a pseudo-word.
        on_path = parser or wanted.nbest > 1 or self.pseudo_words or not wanted.consensus
        words = heard.best_words() if on_path else heard.consensus_words()
        tree = parse.tree if parse else None
        if parser and not parse:
            tree = parser.fragments([word.word for word in words])
        return Recognition(
            float(graph.times[0]),
            float(graph.times[-1]),
            words,
            tree,
            fits if parser else None,
            heard.alternatives(wanted.nbest) if wanted.nbest > 1 else None,
            heard.confusions() if wanted.confusions else None,
            word_lattice(heard) if wanted.lattice else None,
        )

    def hear(self, graph: PhoneGraph, search: Pass) -> Hearing:
        decoder = search.decoder()
        lattice = decoder.decode(graph_steps(graph.scores, graph.edges))
        if self.ngram and search.ngram and (network := self.ngram.model.network):
            mix_in(lattice, decoder.machines(), network, self.settings.network_share)
        scale = self.settings.posterior_scale
        return Hearing(decoder, lattice, search.words, graph, scale, self._spell)

    @cached_property
    def passes(self) -> list[Pass]:
        common = self.words, self.table, self.settings
        language = self.vocabulary.language
        if self.ngram:
            ngram, pseudo = self.ngram.automaton, language if self.pseudo_words else None
            both = Pass(*common, ngram=ngram, parser=self.parser, fragments=True, pseudo=pseudo)
            strict = self.parser and self.grammar_first
            return [replace(self, ngram=None).passes[0], both] if strict else [both]
        robust = Pass(*common, parser=self.parser, fragments=True, pseudo=language)
        return [Pass(*common, parser=self.parser), robust]

    @cached_property
    def words(self) -> WordList:
        typed = _typed_words(self.parser) if self.parser else []
        if not self.ngram:
            return grammar_words(typed, self._pronounce)
        return ngram_words(
            self.ngram,
            self._pronounce,
            classes=self.classes,
            new=self.new_words,
            grammar=typed,
            overridden=self.pronounced,
            weight=1 - self.settings.parser_share if self.parser else 1.0,
        )

    def _pronounce(self, texts: list[str]) -> list[Term]:
        others = [text for text in texts if fold(text) not in self.pronounced]
        found = dict(zip(others, terms_of(others, self.vocabulary), strict=True))
        return [found.get(text) or self.pronounced[fold(text)] for text in texts]

    def _spell(self, symbols: list[int]) -> tuple[str, str]:
        (spelling,) = self.vocabulary.spell([symbols])
        return spelling or "<unk>", " ".join(self.vocabulary.language.spelled[n] for n in symbols)


def terms_of(texts: list[str], vocabulary: Vocabulary) -> list[Term]:
    """Refuses the whole list if one cannot be pronounced, and reports those that are guessed."""
    terms = []
    for text, term in zip(texts, vocabulary.look_up(texts) if texts else (), strict=True):
        if isinstance(term, InputError) or not term.pronunciations:
            cause = term if isinstance(term, InputError) else "it is only punctuation"
            raise InputError(f"the word {text!r} cannot be pronounced: {cause}")
        terms.append(term)
    vocabulary.report_guesses(terms)
    return terms


def _typed_words(parser: SentenceParser) -> list[str]:
    """The grammar's words as written. One all in capitals is not taken to be all acronyms."""
    live = set(parser.words)
    found = (leaf for body in parser.grammar.rules.values() for leaf in leaves(body))
    typed = {leaf.text for leaf in found if isinstance(leaf, Word) and fold(leaf.text) in live}
    return sorted(live if "".join(typed).isupper() else typed)
