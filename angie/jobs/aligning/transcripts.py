"""A transcript as people write it, and the network of the ways in which it may be read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from angie.automaton import Automaton, build_automaton
from angie.jobs.words.analysis import Analyser, Analysis
from angie.jobs.words.vocabulary import Term
from angie.rows import spans
from angie.sublexical.transcript import WordArc, word_network

_BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])")
_CLOCK = r"\d{1,2}:\d\d"
_ANNOTATION = re.compile(
    r"\[[^\[\]\n]{1,60}\]|<[^<>\n]{1,60}>|\{[^{}\n]{1,60}\}|\AWEBVTT.*"
    r"|[©®™←-⇿─-➿\U0001f000-\U0001faff][\u200d\ufe0f]*"  # arrows, bullets, notes, emoji
    rf"|(?:^\d+\n)?^{_CLOCK}[\d:.,]* --> .*|\(?\b{_CLOCK}:\d\d(?:[.,]\d+)?\b\)?",
    re.MULTILINE,
)
# What may be a note or may have been read aloud: (laughs), *sighs*, signs alone such as >>, and at
# the start of a line a speaker's name or a time stamp.
_ASIDE = re.compile(
    r"((?<!\S)\([^()\n]{1,60}\)\S*|(?<!\S)\*[^*\n]{1,60}\*\S*|(?<!\S)[^\w\s]+(?!\S)"
    rf"|^[ \t]*(?:(?:[^\s:]+ ){{0,2}}[^\s:]+ ?:|{_CLOCK})(?!\S))",
    re.MULTILINE,
)

# In nats. An aside's few sounds could hide in a breath, so leaving it out is favoured.
ASIDE_SCORE = 6.0
UNSAID_SCORE = -60.0  # of a run of words; more than squeezing in a mumbled one costs


class Token(NamedTuple):
    text: str
    aside: int = 0  # the number of the aside that it is a part of


def read_tokens(text: str) -> tuple[list[Token], list[str]]:
    """The tokens that may have been said, and the annotations, such as `[laughs]`."""
    text = _BROKEN_WORD.sub("", "\n".join(text.splitlines()))
    parts = _ASIDE.split(_ANNOTATION.sub(" ", text))
    tokens = [
        Token(word, number * (number % 2))
        for number, part in enumerate(parts)
        for word in part.split()
    ]
    return tokens, [each for each in _ANNOTATION.findall(text) if "-->" not in each]


@dataclass(frozen=True)
class Transcript:
    """The tokens that have a sound."""

    terms: Sequence[Term]
    asides: Sequence[int]  # each one's `Token.aside`

    def section(self, first: int, stop: int) -> "Transcript":
        return Transcript(self.terms[first:stop], self.asides[first:stop])


@dataclass(frozen=True)
class Choice:
    """One pronunciation of one word of a transcript."""

    place: int  # of its term
    word: str
    analysis: Analysis


class TranscriptGraph:
    """A term's readings run side by side, each a chain of one or more words.

    The label of a network's EDGE arc indexes `choices`.
    """

    def __init__(self, transcript: Transcript, analyser: Analyser) -> None:
        self.choices: list[Choice] = []
        arcs, states = [], [0]
        for place, term in enumerate(transcript.terms):
            first = states[-1]
            states.append(first + 1 + sum(len(said.words) - 1 for said in term.pronunciations))
            between = iter(range(first + 1, states[-1]))
            for said in term.pronunciations:
                way = [first, *(next(between) for _ in said.words[1:]), states[-1]]
                for number, analysis in enumerate(said.analyses):
                    score = 0.0 if number else said.score
                    symbols = analyser.symbols(analysis)
                    arcs.append(WordArc(way[number], way[number + 1], symbols, score))
                    self.choices.append(Choice(place, said.words[number], analysis))
        self._states = np.array(states)  # before each term, and after the last
        self._whole = word_network(arcs, last=states[-1])
        self._aside_leaps = _aside_leaps(transcript.asides)

    def network(self, *, unsaid: bool = False) -> Automaton:
        """Asides may be left out and, with `unsaid`, any run of terms too."""
        leaps = np.array(self._aside_leaps).reshape(-1, 3)
        if unsaid:
            firsts, stops = np.triu_indices(len(self._states), 1)
            runs = np.column_stack([firsts, stops, np.full(len(firsts), UNSAID_SCORE)])
            leaps = np.vstack([leaps, runs])
        if not len(leaps):
            return self._whole
        sources, targets = self._states[leaps[:, :2].astype(int)].T
        return _with_leaps(self._whole, sources, targets, leaps[:, 2])


def _aside_leaps(asides: Sequence[int]) -> list[tuple[int, int, float]]:
    """From the start of each aside to its end, and to that of the few that follow it at once."""
    edges = np.flatnonzero(np.diff(asides, prepend=0, append=0)).tolist()
    leaps = []
    for at, first in enumerate(edges):
        for count, (start, stop) in enumerate(pairwise(edges[at : at + 5]), 1):
            if not asides[start]:
                break
            leaps.append((first, stop, count * ASIDE_SCORE))
    return leaps


def _with_leaps(
    network: Automaton, sources: np.ndarray, targets: np.ndarray, scores: np.ndarray
) -> Automaton:
    """The search has no empty arcs, so each source gets a copy of its target's arcs and ending."""
    states = network.states[targets]
    leap, copied = spans(states["first"], states["stop"])
    arcs = np.concatenate([network.arcs, network.arcs[copied]])
    arcs["score"][len(network.arcs) :] += scores[leap]
    final = network.states["final"].copy()
    np.maximum.at(final, sources, states["final"] + scores)
    leaving = np.concatenate([network.sources, sources[leap]])
    return build_automaton(
        leaving, arcs["symbol"], arcs["target"], arcs["score"], arcs["label"], final=final
    )
