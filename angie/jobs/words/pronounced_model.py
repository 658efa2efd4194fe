"""A word model with its words' pronunciations. A model folder keeps one, ready to search."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from angie.automaton import EDGE, NONE, Automaton
from angie.cache import cached, digest
from angie.errors import InputError, ModelError, some
from angie.formats.arpa import UNKNOWN
from angie.model import Model, damaged
from angie.ngram import Ngram
from angie.sentence.word_model import WordModel, is_spoken
from angie.sentence.word_network import Matrix, WordNetwork
from angie.sublexical.prefix_tree import Entries, prefix_tree

if TYPE_CHECKING:  # loading a stored model needs none of the guessing code
    from angie.jobs.words.vocabulary import Term, Vocabulary

FILE = "words.safetensors"

log = logging.getLogger("angie")


@dataclass(frozen=True, eq=False)
class PronouncedModel:
    model: WordModel
    entries: Entries  # labelled by token; the members of classes are not among them
    digest: str | None = None  # of a stored model, whose automata are kept between runs

    @classmethod
    def of(cls, model: WordModel, vocabulary: "Vocabulary") -> Self:
        """Words that cannot be pronounced are named and left out."""
        tokens = [token for token, word in enumerate(model.words) if is_spoken(word)]
        terms = vocabulary.look_up([model.words[token] for token in tokens])
        said = {
            token: term
            for token, term in zip(tokens, terms, strict=True)
            if not isinstance(term, InputError) and term.pronunciations
        }
        if mute := [model.words[token] for token in tokens if token not in said]:
            log.warning("left out words that cannot be pronounced: %s", some(mute))
        vocabulary.report_guesses(list(said.values()))
        return cls(model, entries_of(said))

    @cached_property
    def automaton(self) -> Automaton:
        return self._kept("n-gram", lambda: self.model.automaton)

    @cached_property
    def tree(self) -> Automaton:
        """The pronunciations, with the unigrams as look-ahead."""
        return self._kept("tree", lambda: prefix_tree(self.entries, self.model.unigrams))

    def _kept(self, name: str, build: Callable[[], Automaton]) -> Automaton:
        return cached([name, self.digest], build, Automaton) if self.digest else build()

    def save(self, model: Model, phonemes: list[str]) -> None:
        """`phonemes` names the entries' symbols, so that the file outlives changes of grammar."""
        entries = self.entries
        arrays = self.model.ngram.pack("ngram_") | {
            "words": np.frombuffer("\n".join(self.model.words).encode(), np.uint8),
            "phonemes": entries.phonemes.astype(np.min_scalar_type(len(phonemes))),
            "lengths": entries.lengths.astype(np.uint16),
            "counts": np.bincount(entries.words, minlength=len(self.model.words)).astype(np.uint16),
            "scores": entries.scores.astype(np.float16),
        }
        arrays |= self.model.network.pack("network_") if self.model.network else {}
        model.write_arrays(FILE, arrays, {"phonemes": phonemes, "classes": self.model.classes})

    @classmethod
    def load(cls, model: Model, phonemes: list[str]) -> Self:
        if not model.has(FILE):
            message = "this model has no word model: give --lm or --jsgf, or run `angie train lm`"
            raise ModelError(message, model.place(""))
        key = digest([model.folder / FILE, *phonemes])
        types = Ngram, WordNetwork, Matrix, Entries
        text, *parts, entries = cached([key], lambda: cls._read(model, phonemes), *types)
        return cls(WordModel(text.split("\n"), *parts), entries, key)

    @staticmethod
    def _read(model: Model, phonemes: list[str]) -> tuple:
        arrays, header = model.read_arrays(FILE)
        try:
            words = (text := arrays["words"].tobytes().decode()).split("\n")
            ngram = Ngram.unpack(arrays, "ngram_")
            ids = {name: number for number, name in enumerate(phonemes)}
            symbols = np.array([ids.get(name, NONE) for name in header["phonemes"]], np.int32)
            entries = Entries(
                symbols[arrays["phonemes"]],
                arrays["lengths"].astype(np.int32),
                np.repeat(np.arange(len(words), dtype=np.int32), arrays["counts"]),
                arrays["scores"].astype(np.float32),
            )
            if not (
                len(entries.words) == len(entries.lengths) == len(entries.scores)
                and entries.lengths.sum() == len(entries.phonemes)
                and entries.lengths.all()
                and np.array_equal(ngram.token[ngram.levels[0]], np.arange(len(words)))
                and UNKNOWN in words
            ):
                raise ValueError("its arrays disagree")
            if (entries.phonemes <= EDGE).any():
                raise ValueError("it uses a phoneme that the grammar lacks; run `angie train lm`")
            network = None
            if "network_rows" in arrays:
                network = WordNetwork.unpack(arrays, "network_", len(words))
            return text, ngram, dict(header["classes"]), network, entries
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise damaged(model.folder / FILE, str(error)) from None


def entries_of(terms: dict[int, "Term"]) -> Entries:
    """By label. A term that is read as several words, as `7:30` is, is still one word here.

    A word's likeliest pronunciation scores 0, so that having several costs it nothing.
    """
    rows = [(label, said) for label, term in terms.items() for said in term.pronunciations]
    return Entries.of(
        [[symbol for symbol in said.symbols if symbol != EDGE] for _, said in rows],
        [label for label, _ in rows],
        [said.score - terms[label].pronunciations[0].score for label, said in rows],
    )
