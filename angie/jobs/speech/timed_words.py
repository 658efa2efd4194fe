"""Reads a path through a phone graph as words, with the phones and times of every phoneme."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np

from angie.automaton import EDGE, Automaton
from angie.errors import InputError, UsageError
from angie.files import PathLike
from angie.formats.phone_map import read_phone_map
from angie.formats.phonemes import split_stress
from angie.results import Node
from angie.sublexical.language import Language

PhoneMapLike = PathLike | Mapping[str, Sequence[str]] | None

PHONE_LAYER = "phone"
TIME_DIGITS = 7  # a 16 kHz sample is a whole number of these, so rounding moves no time


@dataclass
class Span:
    """A labelled stretch of a recording, in seconds."""

    label: str
    start: float
    end: float

    def to_json(self, key: str) -> dict[str, str | float]:
        return {key: self.label, "start": self.start, "end": self.end}


@dataclass
class HeardWord:
    """A word of a path. The lists have an item for each phoneme."""

    labels: list[int] = field(default_factory=list)  # of its arcs
    phones: list[list[Span]] = field(default_factory=list)
    edges: list[float] = field(default_factory=list)  # where each begins, and last the word's end
    word: int = 0  # the label of its EDGE arc

    def timed(self, tree: Node) -> Node:
        """Hangs the phones under a parse of this word, and gives every node its times."""
        leaves = [node for node in tree.walk() if not node.children]
        for leaf, phones, times in zip(leaves, self.phones, pairwise(self.edges), strict=True):
            leaf.start, leaf.end = times
            leaf.children = [Node(PHONE_LAYER, p.label, [], None, p.start, p.end) for p in phones]
        _spread_times(tree)
        return tree


class PathReader:
    """Joins a language's variants to a front end's scores, and reads the paths found with them."""

    def __init__(
        self, language: Language, phones: Sequence[str], states: int, phone_map: PhoneMapLike = None
    ) -> None:
        """`phones` and `states` are those of the front end's graphs."""
        mapping = _complete_map(language, phones, phone_map)
        self.table = language.table_for(phones, states, mapping)
        if (pause := language.phone_rules.pause) is None:
            raise UsageError("for audio, the grammar needs a `tier phone` with `# -> - | sil`")
        self.pause = pause
        # The columns of the scores that each of the language's phones passes through.
        self.units = {
            name: [
                list(phones).index(each) * states + state for each in own for state in range(states)
            ]
            for name, own in mapping.items()
        }
        self.units[self.pause] = [self.table.pause]
        # For each variant: its phones, and how many moves come before each.
        self._variants = [
            (names, [0, *accumulate(len(self.units[name]) for name in names)])
            for _, names in language.phone_rules.listed
        ]

    def words(self, moves: np.ndarray, network: Automaton, times: np.ndarray) -> list[HeardWord]:
        """`times[step]` is a boundary's time, and the last one the path's end.

        A word that the path leaves unfinished is left out.
        """
        starts = np.round(np.append(times[moves["step"]], times[-1]), TIME_DIGITS).tolist()
        places = np.flatnonzero(moves["arc"] >= 0)
        arcs = network.arcs.take(moves["arc"][places]).tolist()
        words, word = [], HeardWord()
        for place, variant, arc in zip(
            places.tolist(), moves["variant"][places].tolist(), arcs, strict=True
        ):
            symbol, _, _, label = arc
            word.edges.append(starts[place])
            if symbol == EDGE:
                word.word = label
                words.append(word)
                word = HeardWord()
                continue
            names, offsets = self._variants[variant]
            if place + offsets[-1] >= len(starts):
                break
            spans = pairwise([starts[place + offset] for offset in offsets])
            word.labels.append(label)
            word.phones.append([Span(name, *span) for name, span in zip(names, spans, strict=True)])
        return words

    def phones(self, words: Sequence[HeardWord], start: float, end: float) -> Iterator[Span]:
        """Every phone from `start` to `end`, with a pause in each gap."""
        reached = start
        for word in words:
            if word.edges[0] > reached:
                yield Span(self.pause, reached, word.edges[0])
            yield from (phone for phones in word.phones for phone in phones)
            reached = word.edges[-1]
        if end > reached:
            yield Span(self.pause, reached, end)


def _spread_times(node: Node) -> None:
    if node.start is None:
        for child in node.children:
            _spread_times(child)
        node.start, node.end = node.children[0].start, node.children[-1].end


def _complete_map(
    language: Language, known: Sequence[str], phone_map: PhoneMapLike
) -> dict[str, Sequence[str]]:
    """The front end's phones for each of the language's. A line for a vowel serves any stress."""
    given = {} if phone_map is None else phone_map
    if not isinstance(given, Mapping):
        try:
            given = {" ".join(key): value for key, value in read_phone_map(given).rules.items()}
        except InputError as error:
            raise UsageError(error.message, error.place) from None
    mapping = {}
    for phone in language.phones:
        forms = (unicodedata.normalize("NFC", form) for form in (phone, split_stress(phone)[0]))
        mapping[phone] = next((given[form] for form in forms if form in given), [phone])
    unheard = [phone for phone, own in mapping.items() if not own or not set(own) <= set(known)]
    if unheard:
        raise UsageError(
            f"the acoustics have nothing for the phones {' '.join(unheard)}. Run `angie train "
            f"acoustics`, or with --phone-map map each onto one or more of: {' '.join(known)}"
        )
    return mapping
