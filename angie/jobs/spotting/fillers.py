"""Fillers: what explains the speech around keywords, from any phones to words under an n-gram."""

from dataclasses import dataclass, field
from functools import cached_property
from zlib import crc32

import numpy as np

from angie.automaton import NONE, Automaton
from angie.errors import UsageError
from angie.jobs.speech.timed_words import PathReader
from angie.jobs.spotting.unit_networks import morph_network, phone_bigram, syllable_network
from angie.jobs.words import pronounced_model
from angie.search.decoder import Decoder
from angie.search.layout import Pruning, Weights
from angie.sublexical.language import Language
from angie.sublexical.prefix_tree import prefix_tree, with_pseudo_words
from angie.sublexical.variant_table import VariantTable

NAMES = (
    "phone-bigram",
    "pseudo-words",
    "syllables",
    "morphs",
    "words+pseudo-words",
    "words",
    "ngram",
)

BACKDROP_VERSION = 1  # raise it when the filler pass changes, so that indexes are refreshed
WEIGHTS = Weights(variants=0.8, per_word=-0.5)
PRUNING = Pruning(beam=12.0, cap=500, lattice_beam=7.5)
PSEUDO_WORD_PENALTY = 3.0  # nats, beside known words
KEYWORD_PHONE_COST = 1.0  # nats, against a filler without words, which pays dearly for each phone


@dataclass(frozen=True, eq=False)
class Filler:
    """The labels on the network's word edges are positions in `words`, if it has any."""

    name: str
    decoder: Decoder
    words: dict[str, int] = field(default_factory=dict)
    priors: np.ndarray = field(default_factory=lambda: np.zeros(0))  # log, by word

    def keyword_weights(self, states: int) -> Weights:
        """A front end with several states a phone scores too sharply to afford the cost."""
        cost = 0 if self.words or states > 1 else KEYWORD_PHONE_COST
        return self.decoder.weights._replace(per_terminal=-cost)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever scores kept in an index would."""
        decoder = self.decoder
        tables = *decoder.network[:2], *decoder.words[:2], decoder.variants.opening
        total = crc32(repr((BACKDROP_VERSION, decoder.weights, decoder.pruning)).encode())
        for table in tables:
            total = crc32(table.reshape(-1).view(np.uint8).data, total)
        return f"{self.name} {total:08x}"


def load_filler(
    language: Language, reader: PathReader, name: str | None, vocabulary: int | None = None
) -> Filler:
    """`vocabulary` limits a filler of words to that many of the commonest."""
    name = name or ("ngram" if language.model.has(pronounced_model.FILE) else "pseudo-words")
    if name not in NAMES:
        raise UsageError(f"there is no filler {name!r}; choose from {', '.join(NAMES)}")

    def decoder(
        network: Automaton, table: VariantTable = reader.table, words: Automaton | None = None
    ) -> Decoder:
        return Decoder(network, table, words=words, weights=WEIGHTS, pruning=PRUNING)

    if name == "phone-bigram":
        return Filler(name, decoder(*phone_bigram(language, reader)))
    if name == "pseudo-words":
        return Filler(name, decoder(language.spoken_columns.network))
    known = pronounced_model.PronouncedModel.load(language.model, language.phonemes)
    if name in ("syllables", "morphs"):
        build = syllable_network if name == "syllables" else morph_network
        return Filler(name, decoder(build(language, known.model)))

    entries, priors, words = known.entries, known.model.unigrams, known.model.tokens
    if vocabulary:
        common = priors >= np.sort(priors)[-vocabulary]
        entries = entries.where(common[entries.words])
        words = {word: token for word, token in words.items() if common[token]}
    if name == "ngram":
        tree = prefix_tree(entries, priors) if vocabulary else known.tree
        return Filler(name, decoder(tree, words=known.automaton), words, priors)
    network = prefix_tree(entries._replace(scores=entries.scores + priors[entries.words]))
    if name == "words+pseudo-words":
        columns = language.columns.network
        network = with_pseudo_words(network, columns, NONE, penalty=PSEUDO_WORD_PENALTY)
    return Filler(name, decoder(network), words, priors)
