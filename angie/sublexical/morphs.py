"""Cut spellings into surface morphs, each with a role: camp+er+s, un+friend+able.

A linear classifier judges every place between two letters. It sees the letters around it, and
whether either side is a dictionary word that sounds like that part of the whole.
"""

import re
import unicodedata
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from angie.model import Model, damaged
from angie.sublexical.morph_features import (
    FEATURE_BITS,
    DictionaryEvidence,
    Spellings,
    cut_features,
)

FILE = "morphs.safetensors"
WEIGHT_STEP = 1 / 32  # weights are stored as 8-bit multiples of this
CUT_PROBABILITY = 0.2  # morpheme lists leave many words unanalysed, compounds most of all
COMPOUND_BONUS = 3.0  # nats
LETTER_PREFIX_PROBABILITY = 0.9  # many words are another word plus a letter: s|topping
BATCH_WORDS = 20_000
_PIECES = re.compile(r"[\W_]*[^\W_][^-\s_]*[-\s_]*|.+", re.DOTALL)  # well- | known


class Role(StrEnum):
    PREFIX = "prefix"
    ROOT = "root"
    SUFFIX = "suffix"
    INFLECTION = "inflection"


class Morph(NamedTuple):
    text: str
    role: Role


class Cut(IntEnum):
    NONE = 0
    AFTER_PREFIX = 1
    COMPOUND = 2
    BEFORE_SUFFIX = 3
    BEFORE_INFLECTION = 4


Cuts = dict[int, int]  # the kind of cut at each offset

_ROLE_AFTER = {Cut.BEFORE_SUFFIX: Role.SUFFIX, Cut.BEFORE_INFLECTION: Role.INFLECTION}


def is_letters(text: str) -> bool:
    """Combining marks count too: many scripts write their vowels so."""
    return text.isalpha() or all(unicodedata.category(each)[0] in "LM" for each in text)


def cut_between(left: Role, right: Role) -> Cut:
    for cut, role in _ROLE_AFTER.items():
        if right is role:
            return cut
    return Cut.AFTER_PREFIX if left is Role.PREFIX else Cut.COMPOUND


@dataclass(frozen=True)
class MorphSegmenter:
    weights: NDArray[np.int8]  # [feature, Cut]
    stem_changes: Sequence[tuple[int, str]]  # see `cut_features`
    clitics: Sequence[str]  # inflections that begin with a mark, such as 's

    @classmethod
    def load(cls, model: Model) -> "MorphSegmenter":
        arrays, header = model.read_arrays(FILE)
        if "weights" not in arrays or arrays["weights"].shape != (2**FEATURE_BITS, len(Cut)):
            raise damaged(model.folder / FILE, "its weights have the wrong shape")
        return cls(arrays["weights"], list(map(tuple, header["stem_changes"])), header["clitics"])

    def save(self, model: Model) -> None:
        header = {"stem_changes": self.stem_changes, "clitics": self.clitics}
        model.write_arrays(FILE, {"weights": self.weights}, header)

    def segment(
        self,
        spellings: Sequence[str],
        dictionary: Mapping[str, Sequence[str]] | DictionaryEvidence,
    ) -> list[tuple[Morph, ...]]:
        """The morphs of each lower-case spelling. They join to it, and one at least is a root.

        `dictionary` maps words to phonemes; the spellings need not be in it. For many calls,
        index it once as a `DictionaryEvidence`.
        """
        if not isinstance(dictionary, DictionaryEvidence):
            dictionary = DictionaryEvidence.of(dictionary)
        layouts = [list(map(self._peel, _PIECES.findall(spelling))) for spelling in spellings]
        stems = list({stem: None for layout in layouts for stem, _, _ in layout})
        cuts = self._inherited_cuts(stems, dictionary)
        results = []
        for layout in layouts:
            morphs: list[Morph] = []
            for stem, clitic, marks in layout:
                morphs += _morphs(stem, cuts[stem])
                if clitic:
                    morphs.append(Morph(clitic, Role.INFLECTION))
                if marks:
                    morphs[-1] = Morph(morphs[-1].text + marks, morphs[-1].role)
            results.append(tuple(morphs))
        return results

    def _peel(self, piece: str) -> tuple[str, str, str]:
        """A piece's stem, its clitic, and the silent marks that end it."""
        body = piece if piece.isalpha() else re.sub(r"(?<=[^\W_])[-\s_.'’]+$", "", piece)
        marks = piece[len(body) :]
        for clitic in self.clitics:
            if body.endswith(clitic) and body != clitic:
                return body.removesuffix(clitic), clitic, marks
        return body, "", marks

    def _inherited_cuts(self, stems: list[str], evidence: DictionaryEvidence) -> dict[str, Cuts]:
        """A word that adds a morph to a dictionary word is cut inside as that word is."""
        cuts: dict[str, Cuts] = {}
        bases: dict[str, tuple[str, int, bool]] = {}
        while stems:
            for start in range(0, len(stems), BATCH_WORDS):
                batch = stems[start : start + BATCH_WORDS]
                cuts.update(zip(batch, self._own_cuts(batch, evidence), strict=True))
            found = {s: own for s in stems if (own := self._base(s, cuts[s], evidence.words))}
            bases |= found
            # A dictionary that has an inflected word has its stem too: perhap+s is no plural.
            for stem in (s for s in stems if s in evidence.words and s not in found):
                cuts[stem] = {n: k for n, k in cuts[stem].items() if k != Cut.BEFORE_INFLECTION}
            stems = list({base: None for base, _, _ in found.values() if base not in cuts})
        for stem in sorted(bases, key=len):
            base, offset, on_left = bases[stem]
            if on_left:
                inner = {place: kind for place, kind in cuts[base].items() if place < offset}
            else:
                inner = {place + offset: kind for place, kind in cuts[base].items()}
            cuts[stem] = inner | {offset: cuts[stem][offset]}
        return cuts

    def _base(self, stem: str, cuts: Cuts, words: Container[str]) -> tuple[str, int, bool] | None:
        """The shorter word that the last or first cut sets free, that cut, and the word's side."""
        if not cuts:
            return None
        first, last = min(cuts), max(cuts)
        for dropped, added in ((0, ""), *self.stem_changes):
            base = stem[: last - dropped] + added
            if base in words and len(base) < len(stem):
                return base, last, True
        if cuts[first] == Cut.AFTER_PREFIX and stem[first:] in words:
            return stem[first:], first, False
        return None

    def _own_cuts(self, stems: Sequence[str], evidence: DictionaryEvidence) -> list[Cuts]:
        spellings = Spellings(stems)
        word, place = spellings.cuts()
        scores = np.zeros((len(word), len(Cut)), np.int16)
        for rows in cut_features(spellings, evidence, self.stem_changes):
            scores += self.weights.take(rows, axis=0)
        scores[:, Cut.COMPOUND] += round(COMPOUND_BONUS / WEIGHT_STEP)
        odds = np.exp((scores - scores.max(axis=1, keepdims=True)) * WEIGHT_STEP)
        sureness = 1 - odds[:, Cut.NONE] / odds.sum(axis=1)
        first = place == spellings.starts[word] + 1
        chosen = np.flatnonzero(
            sureness > np.where(first, LETTER_PREFIX_PROBABILITY, CUT_PROBABILITY)
        )
        # Of two cuts side by side only one can stay: custom|er, where custo|m is no word.
        frees_word = evidence.find(spellings.hash(spellings.starts[word], place)[chosen]) >= 0
        chosen = chosen[np.argsort(-sureness[chosen] - frees_word / 2, kind="stable")]
        offsets = place[chosen] - spellings.starts[word[chosen]]
        kinds = scores[chosen, 1:].argmax(axis=1) + 1
        cuts: list[Cuts] = [{} for _ in stems]
        for number, offset, kind in np.stack([word[chosen], offsets, kinds], axis=1).tolist():
            if _fits(cuts[number], offset, kind, stems[number]):
                cuts[number][offset] = kind
        return cuts


def _fits(cuts: Cuts, offset: int, kind: int, stem: str) -> bool:
    """Whether a cut can join the surer ones. Only an affix at the word's edge may be one letter."""
    return (
        is_letters(stem[offset - 1])
        and stem[offset].isalpha()
        and offset - 1 not in cuts
        and offset + 1 not in cuts
        and (offset > 1 or kind == Cut.AFTER_PREFIX)
        and (offset < len(stem) - 1 or kind >= Cut.BEFORE_SUFFIX)
    )


def _role(before: int, after: int) -> Role:
    if before >= Cut.BEFORE_SUFFIX:
        return _ROLE_AFTER[Cut(before)]
    return Role.PREFIX if after == Cut.AFTER_PREFIX else Role.ROOT


def _morphs(stem: str, cuts: Cuts) -> list[Morph]:
    edges = [(0, Cut.COMPOUND), *sorted(cuts.items()), (len(stem), Cut.COMPOUND)]
    return [
        Morph(stem[start:end], _role(before, after))
        for (start, before), (end, after) in pairwise(edges)
    ]
