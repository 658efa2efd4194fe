"""Word error rate, as NIST's sclite counts it by default: case is ignored, and nothing else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from angie.evaluation.edits import EditCounts, Pair, align_tokens, count_edits
from angie.text.folding import fold, without_punctuation

Transcripts = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class WordScore:
    alignments: dict[str, list[Pair]]  # one for each reference; a missing result has no words

    @property
    def pairs(self) -> list[Pair]:
        return [pair for pairs in self.alignments.values() for pair in pairs]

    @property
    def counts(self) -> EditCounts:
        return count_edits(self.pairs)

    @property
    def wrong_sentences(self) -> int:
        return sum(any(a != b for a, b in pairs) for pairs in self.alignments.values())


def score_words(
    reference: Transcripts, result: Transcripts, *, strip_punctuation: bool = False
) -> WordScore:
    def plain(words: Sequence[str]) -> list[str]:
        text = fold(" ".join(words))
        return without_punctuation(text) if strip_punctuation else text.split()

    return WordScore(
        {
            key: align_tokens(plain(words), plain(result.get(key, ())))
            for key, words in reference.items()
        }
    )
