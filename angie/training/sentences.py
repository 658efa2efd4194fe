"""Learns a sentence grammar's probabilities from example sentences."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from angie.formats.jsgf.rules import SentenceGrammar
from angie.sentence.counts import SentenceCounts
from angie.sentence.parse_states import ParseStates
from angie.sentence.parser import SentenceParser

PASSES = 2  # the second parses with the first's counts, which settles most ambiguous sentences


class TrainedSentences(NamedTuple):
    counts: SentenceCounts
    unparsed: list[Sequence[str]]


def train_sentences(
    grammar: SentenceGrammar, sentences: Iterable[Sequence[str]]
) -> TrainedSentences:
    """Counts the best parses. After the first pass, a sentence with none gives its fragments."""
    examples, parser = list(sentences), SentenceParser(grammar)
    for later in range(PASSES):
        counts, unparsed = SentenceCounts(), []
        for words in examples:
            if parse := parser.parse(words):
                counts.count_children(parse.tree)
                continue
            unparsed.append(words)
            for piece in parser.fragments(words).children if later else ():
                if not isinstance(piece, str):
                    counts.count_children(piece)
        parser = SentenceParser(grammar, counts)
    states = ParseStates(parser.network, {})
    counts.count_words((words, states.places(words)) for words in examples)
    return TrainedSentences(counts, unparsed)
