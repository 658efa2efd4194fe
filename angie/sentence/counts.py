"""What example sentences teach a grammar. Counts go by name, so they outlive edits to it.

Inside a rule they give P(next child | previous child, parent), as in Seneff's TINA. That forgets
all that lies outside the rule, so they also hold advancement, as a word's columns do: the words
that came next at each place in the grammar, and after each run of words.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from angie.errors import InputError, Place
from angie.files import PathLike, read_text, write_text
from angie.sentence.phrase import Phrase

FORMAT = "angie sentence counts"
VERSION = 1
BOUNDARY = ""  # before a rule's first child or a sentence's first word, and after the last
HISTORY = 3  # words

Table = dict[str, Counter[str]]  # what came next, by its context


def rule_label(rule: str) -> str:
    """A child that is a rule. One that is a word is labelled by the word."""
    return f"<{rule}>"


@dataclass
class SentenceCounts:
    rules: dict[str, Table] = field(default_factory=dict)  # children, by parent and previous child
    places: Table = field(default_factory=dict)  # words, by the name of the parser's state
    histories: Table = field(default_factory=dict)  # words, by those before, joined with spaces

    def count_children(self, tree: Phrase) -> None:
        for phrase in tree.walk():
            spoken = [c for c in phrase.children if isinstance(c, str) or c.words]
            if spoken:
                labels = [c if isinstance(c, str) else rule_label(c.rule) for c in spoken]
                _count_pairs(self.rules.setdefault(phrase.rule, {}), labels, 1)

    def count_words(self, sentences: Iterable[tuple[Sequence[str], Iterable[str]]]) -> None:
        """Takes each sentence's words, and the parser's place before each and after the last.

        As in Kneser-Ney, a word counts in a wider context once for each narrower one that it had.
        """
        met = set()
        for words, places in sentences:
            said = [BOUNDARY, *words, BOUNDARY]
            for at, (place, word) in enumerate(zip(places, said[1:], strict=True), 1):
                met.add((place, said[at - 1], word))
                for first in range(max(0, at - HISTORY), at):
                    row = self.histories.setdefault(" ".join(said[first:at]), Counter())
                    row[word] += 1
                    if row[word] > 1:
                        break
        for place, _, word in sorted(met):
            self.places.setdefault(place, Counter())[word] += 1

    def with_members(self, rule: str, phrases: Sequence[list[str]]) -> "SentenceCounts":
        """A copy in which new alternatives of a rule are as common as its average old one."""
        if not (firsts := self.rules.get(rule, {}).get(BOUNDARY)):
            return self
        children, places, histories = map(_copied, (self.rules[rule], self.places, self.histories))
        for words in phrases:
            _count_pairs(children, words, max(1, firsts.total() // len(firsts)))
        for row in (*places.values(), *histories.values()):
            if average := sum(row[word] for word in row.keys() & firsts.keys()) // len(firsts):
                row.update(dict.fromkeys((words[0] for words in phrases), average))
        # `new haven` must hold its own against all that was counted of `new york`.
        inner: Table = {}
        for previous, word in (pair for words in phrases for pair in pairwise(words)):
            inner.setdefault(previous, Counter())[word] = 1
        for history, row in histories.items():
            following = inner.get(history.rpartition(" ")[2], ())
            row.update(dict.fromkeys(following, row.total() // len(row)))
        return SentenceCounts({**self.rules, rule: children}, places, histories)

    def probabilities(
        self, rule: str, previous: str, prior: Mapping[str, float]
    ) -> dict[str, float]:
        """A distribution over the labels of `prior`, which are those that may come next.

        Witten-Bell smoothing backs off to the rule's children at large, then to the prior.
        """
        rows = self.rules[rule]
        mass = sum(prior.values())
        estimate = {label: weight / mass for label, weight in prior.items()}
        anywhere: Counter[str] = Counter()
        for row in rows.values():
            anywhere.update(row.keys())  # in how many contexts, as Kneser-Ney counts
        for counts in (anywhere, rows.get(previous, Counter())):
            seen = [counts[label] for label in prior if counts[label]]
            if seen:
                total = sum(seen) + len(seen)
                estimate = {k: (counts[k] + len(seen) * p) / total for k, p in estimate.items()}
        return estimate

    def save(self, path: PathLike) -> None:
        content = {"format": FORMAT, "version": VERSION, **vars(self)}
        write_text(path, json.dumps(content, indent=1, ensure_ascii=False, sort_keys=True) + "\n")

    @classmethod
    def load(cls, path: PathLike) -> "SentenceCounts":
        try:
            content = json.loads(read_text(path))
            if (content["format"], content["version"]) == (FORMAT, VERSION):
                rules = {rule: _checked(table) for rule, table in content["rules"].items()}
                return cls(rules, _checked(content["places"]), _checked(content["histories"]))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            pass
        message = f"these are not counts from `angie train sentences`, version {VERSION}"
        raise InputError(message, Place(str(path)))


def _count_pairs(table: Table, labels: list[str], count: int) -> None:
    for previous, label in pairwise([BOUNDARY, *labels, BOUNDARY]):
        table.setdefault(previous, Counter())[label] += count


def _copied(table: Table) -> Table:
    return {context: row.copy() for context, row in table.items()}


def _checked(table: dict[str, dict[str, int]]) -> Table:
    for row in table.values():
        if not row or not all(type(count) is int and 0 < count < 1e15 for count in row.values()):
            raise ValueError
    return {context: Counter(row) for context, row in table.items()}
