"""An n-gram over words, word classes and multiwords."""

from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from angie.automaton import NONE, Automaton
from angie.files import PathLike
from angie.formats.arpa import NEVER, UNKNOWN, Arpa, Classes, read_arpa, write_arpa
from angie.ngram import Ngram
from angie.sentence.word_network import WordNetwork

JOINER = "_"  # between the words of a multiword, as in going_to


def class_token(name: str) -> str:
    return f"[{name.strip('[]<>')}]"


def multiword(phrase: str) -> str:
    return JOINER.join(phrase.split())


def is_spoken(token: str) -> bool:
    """False for `</s>`, `<unk>`, a class, and noises such as `[laughter]` or `++um++`."""
    return token[0] + token[-1] not in ("<>", "[]", "++")


def follow(model: Automaton, state: int, symbol: int) -> tuple[int, float]:
    """Where a word leads and its score, back-off included; NONE if it cannot come next."""
    score = 0.0
    while state != NONE:
        arcs = model.arcs_of(state)
        place = bisect_left(arcs["symbol"], symbol)
        if place < len(arcs) and arcs["symbol"][place] == symbol:
            return int(arcs["target"][place]), score + float(arcs["score"][place])
        score += float(model.states["fallback_score"][state])
        state = int(model.states["fallback"][state])
    return NONE, -np.inf


@dataclass(frozen=True, eq=False)
class WordModel:
    words: list[str]  # by the n-gram's token; 0 is the sentence's edge
    ngram: Ngram
    classes: Classes = field(default_factory=dict)
    network: WordNetwork | None = None  # rescores the lattice; ARPA has no room for it

    @classmethod
    def read(cls, path: PathLike) -> "WordModel":
        """From an ARPA file. One written all in capitals is not taken to be all acronyms."""
        words, tables, classes = read_arpa(path)
        if "".join(filter(is_spoken, words)).isupper():
            words = [word.lower() if is_spoken(word) else word for word in words]
        if UNKNOWN not in words:  # new words and pseudo-words take their contexts from it
            grams, scores, backoffs = tables[0]
            rarest = scores[scores > NEVER].min(initial=0.0)
            tables[0] = (
                np.vstack([grams, [len(words)]]),
                np.append(scores, rarest),
                np.append(backoffs, 0),
            )
            words = [*words, UNKNOWN]
        return cls(words, Ngram.from_tables(tables), classes)

    def write(self, path: PathLike) -> None:
        write_arpa(path, Arpa(self.words, list(self.ngram.tables()), self.classes))

    @cached_property
    def tokens(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def automaton(self) -> Automaton:
        return self.ngram.to_automaton()

    @property
    def unigrams(self) -> np.ndarray:
        """ln P(token), by token."""
        return self.ngram.score[self.ngram.levels[0]]

    @cached_property
    def unknown(self) -> int:
        """The token of every word outside the vocabulary."""
        return self.words.index(UNKNOWN)
