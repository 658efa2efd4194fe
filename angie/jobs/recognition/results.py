"""What the recogniser returns."""

import heapq
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from angie.formats.slf import WordLattice
from angie.sentence.phrase import Phrase
from angie.sentence.rule_network import SENTENCE


@dataclass(frozen=True)
class RecognizedWord:
    word: str
    start: float
    end: float
    confidence: float
    phonemes: str | None = None  # only of a pseudo-word, whose spelling is a guess from them
    speaker: int | None = None  # from 1, in the order of the channels, where each has its own

    @property
    def pseudo(self) -> bool:
        return self.phonemes is not None

    def to_json(self) -> dict[str, Any]:
        times = {"start": round(self.start, 3), "end": round(self.end, 3)}
        flag = {"pseudo": True, "phonemes": self.phonemes} if self.pseudo else {}
        who = {"speaker": self.speaker} if self.speaker else {}
        return {"word": self.word, **times, "confidence": round(self.confidence, 4), **flag, **who}


@dataclass(frozen=True)
class Alternative:
    text: str
    score: float  # a weighted natural log; only differences mean anything


@dataclass(frozen=True)
class Recognition:
    """`tree` and `in_grammar` are None without a grammar; the last three, unless asked for."""

    start: float
    end: float
    words: list[RecognizedWord] = field(default_factory=list)
    tree: Phrase | None = None
    in_grammar: bool | None = None
    nbest: list[Alternative] | None = None
    confusions: list[list[RecognizedWord]] | None = None
    lattice: WordLattice | None = None

    @property
    def text(self) -> str:
        return " ".join(word.word for word in self.words)

    @property
    def slots(self) -> dict[str, str]:
        """Each rule's words. Unless `in_grammar`, they come from fragments."""
        return self.tree.slots if self.tree else {}

    def said_by(self, speaker: int) -> "Recognition":
        return replace(self, words=[replace(word, speaker=speaker) for word in self.words])

    def to_json(self) -> dict[str, Any]:
        record: dict[str, Any] = {"text": self.text, "words": [w.to_json() for w in self.words]}
        record |= {"start": round(self.start, 3), "end": round(self.end, 3)}
        if self.tree:
            record |= {
                "in_grammar": self.in_grammar,
                "slots": self.slots,
                "tree": self.tree.to_json(),
            }
        if self.nbest is not None:
            record["nbest"] = [
                asdict(entry) | {"score": round(entry.score, 3)} for entry in self.nbest
            ]
        if self.confusions is not None:
            record["confusions"] = [[word.to_json() for word in slot] for slot in self.confusions]
        return record


def joined(parts: Sequence[Recognition], nbest: int) -> Recognition:
    """Successive utterances as one result. It is in the grammar if each of them is."""
    first, trees = parts[0], [part.tree for part in parts if part.tree]
    lattices = [part.lattice for part in parts if part.lattice]
    slots = [slot for part in parts for slot in part.confusions or ()]
    return Recognition(
        first.start,
        parts[-1].end,
        [word for part in parts for word in part.words],
        Phrase.of(SENTENCE, (child for tree in trees for child in tree.children))
        if trees
        else None,
        all(part.in_grammar for part in parts) if trees else None,
        None if first.nbest is None else _best_sequences([p.nbest or [] for p in parts], nbest),
        None if first.confusions is None else slots,
        WordLattice.joined(lattices) if lattices else None,
    )


def _best_sequences(lists: Sequence[list[Alternative]], count: int) -> list[Alternative]:
    best: list[tuple[float, tuple[str, ...]]] = [(0.0, ())]
    for choices in filter(None, lists):
        pairs = (
            (score + choice.score, texts, choice.text)
            for score, texts in best
            for choice in choices
        )
        chosen = heapq.nlargest(count, pairs, key=lambda pair: pair[0])
        best = [(score, (*texts, text) if text else texts) for score, texts, text in chosen]
    return [Alternative(" ".join(texts), score) for score, texts in best]
