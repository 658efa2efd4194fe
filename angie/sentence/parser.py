"""Parses whole sentences of a JSGF grammar into trees, or into fragments where there is no tree."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from angie.errors import UsageError
from angie.formats.jsgf.rules import Choice, SentenceGrammar, Series, Word, leaves
from angie.sentence.chart import Chart, Column
from angie.sentence.counts import SentenceCounts
from angie.sentence.phrase import Phrase
from angie.sentence.rule_network import FRAGMENT, SENTENCE, RuleNetwork
from angie.text.folding import fold


@dataclass(frozen=True)
class SentenceParse:
    tree: Phrase  # a nameless root over the public rule that matched
    score: float  # the natural log of the best derivation's probability


class SentenceParser:
    def __init__(self, grammar: SentenceGrammar, counts: SentenceCounts | None = None) -> None:
        self.grammar = grammar
        self.counts = counts or SentenceCounts()
        self.network = RuleNetwork(grammar, self.counts)
        self._chart = Chart(self.network, trees=True)
        used = (leaf for body in self.network.rules.values() for leaf in leaves(body))
        self.words = sorted({leaf.text for leaf in used if isinstance(leaf, Word)})

    def parse(self, words: Sequence[str]) -> SentenceParse | None:
        """The best full parse, if there is one."""
        *_, (length, column) = self._columns(SENTENCE, words)
        if length < len(words) or column.tree is None or column.final is None:
            return None
        return SentenceParse(column.tree, column.final)

    def fragments(self, words: Sequence[str]) -> Phrase:
        """From the left, the longest phrases of any rule, and the words that none covers."""
        pieces: list[Phrase | str] = []
        start = 0
        while start < len(words):
            columns = self._columns(FRAGMENT, words[start:])
            whole = [(n, column.tree.children[0]) for n, column in columns if n and column.tree]
            length, piece = whole[-1] if whole else (1, words[start])
            pieces.append(piece)
            start += length
        return Phrase.of(SENTENCE, pieces)

    def with_members(self, rule: str, phrases: Iterable[str]) -> "SentenceParser":
        """A parser in which the phrases are further alternatives of a rule, of average weight."""
        rule = rule.strip("<>")
        if rule not in self.grammar.rules:
            raise UsageError(f"the grammar has no rule <{rule}>")
        body = self.grammar.rules[rule]
        old = body.options if isinstance(body, Choice) else ((1.0, body),)
        weight = sum(weight for weight, _ in old) / len(old) if old else 1.0
        members = [phrase.split() for phrase in phrases]
        new = tuple((weight, Series(tuple(map(Word, words)))) for words in members)
        grammar = replace(self.grammar, rules={**self.grammar.rules, rule: Choice(old + new)})
        folded = [list(map(fold, words)) for words in members]
        return SentenceParser(grammar, self.counts.with_members(rule, folded))

    def _columns(self, rule: str, words: Sequence[str]) -> Iterator[tuple[int, Column]]:
        """The column after each number of words, for as long as a parse can go on."""
        column = self._chart.start(rule)
        yield 0, column
        for length, word in enumerate(map(fold, words), 1):
            if not (scanned := self._chart.scan(self._chart.prospects(column), word)):
                return
            column = self._chart.complete(scanned)
            yield length, column
