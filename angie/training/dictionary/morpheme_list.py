"""Turn a list of words with canonical morphemes into surface morphs with roles."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Prefix

from angie.errors import InputError, Place
from angie.files import PathLike
from angie.formats.tables import WORD_HEADING, read_rows
from angie.sublexical.morph_features import LONGEST_SPELLING
from angie.sublexical.morphs import Morph, Role, is_letters

MOST_EDITS = 3.5  # a word further than this from its joined morphemes is suppletive: not used
AFFIX_COUNT = 5
INFLECTION_SHARE = 0.08  # of all word endings, where the list does not mark inflected words


class Analysis(NamedTuple):
    word: str
    morphemes: tuple[str, ...]
    inflected: bool = False
    compound: bool = False


def read_morphemes(path: PathLike) -> list[Analysis]:
    """Read `word <tab> morphemes [<tab> flags]`, as in the SIGMORPHON 2022 task.

    The flags are three digits that mark inflection, derivation and compounding.
    """
    table, analyses = read_rows(path, "\t;,"), []
    table.take_header(WORD_HEADING, "(morph|segment).*", optional=["flags?|categor.*"])
    for row in table.rows:
        word, morphemes, flags, *_ = [cell.lower() for cell in (*row.cells, "", "")]
        pieces = tuple(re.sub(r"@@|[+|]", " ", morphemes).split())
        if not word or not pieces:
            raise InputError("expected a word, a tab and the word's morphemes", table.place(row))
        if is_letters(word) and len(word) <= LONGEST_SPELLING:
            analyses.append(Analysis(word, pieces, flags[:1] == "1", flags[2:3] == "1"))
    if not analyses:
        raise InputError("there are no words in this list", Place(table.source))
    return analyses


def surface_pieces(word: str, morphemes: Sequence[str]) -> tuple[str, ...] | None:
    """Cut `word` into the pieces nearest to its morphemes: guid+ed, stopp+ing, box+es."""
    if word == "".join(morphemes):
        return tuple(morphemes)

    @cache
    def best(start: int, index: int) -> tuple[float, tuple[str, ...]]:
        if index == len(morphemes) - 1:
            return _cost(word[start:], morphemes[index]), (word[start:],)
        options = [(float("inf"), tuple[str, ...]())]
        for end in range(start + 1, min(len(word), start + len(morphemes[index]) + 3)):
            cost, rest = best(end, index + 1)
            piece = word[start:end]
            options.append((cost + _cost(piece, morphemes[index]), (piece, *rest)))
        return min(options)

    cost, pieces = best(0, 0)
    return pieces if cost <= MOST_EDITS else None


def _cost(piece: str, morpheme: str) -> float:
    """Edit distance, with ties broken so that stems shrink or double, and affixes grow."""
    grown = len(piece) > len(morpheme) and not piece.endswith((morpheme, piece[-1] * 2))
    return Levenshtein.distance(piece, morpheme) + 0.1 * (piece[0] != morpheme[0]) + 0.2 * grown


def morpheme_roles(analyses: Sequence[Analysis]) -> list[list[Role]]:
    """Give each morpheme a role. A word's rarest morpheme is a root; affixes recur beside one."""
    counts = Counter(morpheme for analysis in analyses for morpheme in analysis.morphemes)
    heads = [
        min(range(len(morphemes)), key=lambda n: counts[morphemes[n]] / len(morphemes[n]) ** 2)
        for _, morphemes, _, _ in analyses
    ]
    uses = Counter(
        (morpheme, place > head, analysis.compound)
        for analysis, head in zip(analyses, heads, strict=True)
        for place, morpheme in enumerate(analysis.morphemes)
        if place != head
    )
    inflections = _inflections(analyses)

    def role(morpheme: str, place: int, head: int, compound: bool) -> Role:
        follows = place > head
        if place == head:
            return Role.ROOT
        if follows and morpheme in inflections:
            return Role.INFLECTION
        derived, compounded = uses[morpheme, follows, False], uses[morpheme, follows, True]
        bound = derived >= AFFIX_COUNT and derived > compounded * (3 if compound else 1)
        if bound or len(morpheme) < (3 if compound else 4):
            return Role.SUFFIX if follows else Role.PREFIX
        return Role.ROOT

    return [
        [role(morpheme, place, head, compound) for place, morpheme in enumerate(morphemes)]
        for (_, morphemes, _, compound), head in zip(analyses, heads, strict=True)
    ]


def _inflections(analyses: Sequence[Analysis]) -> set[str]:
    complex_words = [analysis for analysis in analyses if len(analysis.morphemes) > 1]
    endings = Counter(analysis.morphemes[-1] for analysis in complex_words)
    marked = Counter(analysis.morphemes[-1] for analysis in complex_words if analysis.inflected)
    if marked:
        return {end for end, count in marked.items() if count > max(AFFIX_COUNT, endings[end] / 2)}
    return {end for end, count in endings.items() if count > INFLECTION_SHARE * len(complex_words)}


def surface_morphs(
    analyses: Sequence[Analysis],
) -> tuple[dict[str, tuple[Morph, ...]], Counter[tuple[int, str]]]:
    """Each word's morphs, and how often each change of ending restores a root's own spelling."""
    words, changes = {}, Counter[tuple[int, str]]()
    for analysis, roles in zip(analyses, morpheme_roles(analyses), strict=True):
        pieces = surface_pieces(analysis.word, analysis.morphemes)
        if pieces is None:
            continue
        words[analysis.word] = tuple(map(Morph, pieces, roles))
        for piece, morpheme in zip(pieces[:-1], analysis.morphemes, strict=False):
            if piece != morpheme:
                shared = Prefix.similarity(piece, morpheme)
                changes[len(piece) - shared, morpheme[shared:]] += 1
    return words, changes
