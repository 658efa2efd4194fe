"""The words that one search can hear: an n-gram's, its classes', a grammar's, and new ones."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from angie.automaton import Automaton
from angie.formats.arpa import UNKNOWN, Classes
from angie.jobs.words.pronounced_model import PronouncedModel, entries_of
from angie.jobs.words.vocabulary import Term
from angie.sentence.word_model import JOINER, WordModel
from angie.sublexical.prefix_tree import prefix_tree
from angie.text.folding import fold

# A new word is taken to be as likely as the known word at this share of running text.
NEW_WORD_RANK = 0.85
NEW_WORDS_SHARE = 0.1  # but all of them together get no more than this

Pronounce = Callable[[list[str]], list[Term]]


class _Extra(NamedTuple):
    text: str
    token: int  # in the n-gram
    score: float  # ln P(this word | token)


@dataclass(frozen=True, eq=False)
class WordList:
    """The n-gram's tokens are the first labels."""

    names: list[str]  # as typed
    tree: Automaton  # of their pronunciations
    tokens: np.ndarray  # [label]
    pseudo: int  # the label of a word outside the vocabulary
    joined: frozenset[str]  # names that are written with JOINER, and yet are single words

    def parts(self, label: int) -> tuple[str, ...]:
        """The words that a label is written as."""
        name = fold(self.names[label])
        return (name,) if name in self.joined else tuple(filter(None, name.split(JOINER)))


def grammar_words(typed: Iterable[str], pronounce: Pronounce) -> WordList:
    """With no n-gram. Each way of typing a word gives it pronunciations, as `US` and `us` do."""
    names = [UNKNOWN, *typed]
    entries = entries_of(dict(enumerate(pronounce(names[1:]), 1)))
    zeros = np.zeros(len(names), np.int32)
    return WordList(names, prefix_tree(entries), zeros, 0, frozenset(map(fold, names)))


def ngram_words(
    base: PronouncedModel,
    pronounce: Pronounce,
    *,
    classes: Classes,
    new: Iterable[str],
    grammar: Iterable[str],
    overridden: Collection[str],
    weight: float,
) -> WordList:
    """`new` words are made likely; `grammar` words need only be present.

    `overridden` words, which are folded, are pronounced afresh. `weight` is the n-gram's, relative
    to the network's.
    """
    model, grammar = base.model, list(grammar)
    extras = [
        _Extra(member, model.tokens[name], math.log(share))
        for name, members in classes.items()
        if name in model.tokens
        for member, share in members.items()
    ]
    extras += _as_unknown(model, new, grammar, {fold(extra.text) for extra in extras})
    names = model.words + [extra.text for extra in extras]
    folded = fold("\n".join(model.words)).split("\n") if overridden else []
    stale = [token for token, word in enumerate(folded) if word in overridden]
    tokens = np.append(np.arange(len(model.words)), [e.token for e in extras]).astype(np.int32)
    tree = base.tree
    if labels := [*stale, *range(len(model.words), len(names))]:
        fresh = entries_of(dict(zip(labels, pronounce([names[n] for n in labels]), strict=True)))
        scores = np.append(np.zeros(len(model.words)), [extra.score for extra in extras])
        fresh = fresh._replace(scores=fresh.scores + np.float32(weight * scores[fresh.words]))
        kept = base.entries.where(~np.isin(base.entries.words, stale))
        tree = prefix_tree(kept.joined(fresh), model.unigrams[tokens])
    return WordList(names, tree, tokens, model.unknown, frozenset(map(fold, grammar)))


def with_members(classes: Classes, name: str, members: Iterable[str]) -> Classes:
    """Each new member gets the average share."""
    old = classes.get(name, {})
    grown: Mapping[str, float] = dict.fromkeys(members, 1 / max(len(old), 1)) | old
    total = sum(grown.values())
    return {**classes, name: {member: share / total for member, share in grown.items()}}


def _as_unknown(
    model: WordModel, new: Iterable[str], grammar: list[str], members: set[str]
) -> list[_Extra]:
    """Words that borrow the contexts of `<unk>`."""
    new = list(new)
    if not new and not grammar:
        return []
    ranked = np.sort(model.unigrams)[::-1]
    mass = np.cumsum(np.exp(ranked))
    likely = float(ranked[np.searchsorted(mass, NEW_WORD_RANK * mass[-1])])

    def prior(text: str) -> float:
        token = model.tokens.get(text, model.tokens.get(fold(text)))
        return -math.inf if token is None else model.unigrams[token]

    wanted = [text for text in new if prior(text) < likely]
    wanted += [text for text in grammar if prior(text) == -math.inf and fold(text) not in members]
    score = min(likely, math.log(NEW_WORDS_SHARE / max(len(wanted), 1)))
    score -= float(model.unigrams[model.unknown])
    return [_Extra(text, model.unknown, score) for text in dict.fromkeys(wanted)]
