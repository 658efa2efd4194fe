"""Parses a word's spelling and sound together: the spelling's morphs steer the phonemes' parse."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

import numpy as np

from angie.automaton import EDGE, NONE, Automaton
from angie.errors import InputError
from angie.formats.phonemes import without_stress
from angie.jobs.parsing.strings import WIDE, StringParser, Tokens
from angie.results import Repair, WordParse
from angie.rows import Rows
from angie.search.decoder import Decoder
from angie.search.steps import string_steps
from angie.sublexical.columns import Columns
from angie.sublexical.language import Language
from angie.sublexical.lexicon import Entry, Unit
from angie.sublexical.variant_table import identity_table

if TYPE_CHECKING:
    from angie.sublexical.morphs import Morph

# A phoneme's tag says what kind of morph it opens. The closed classes' tags follow these.
INSIDE = 0
TAGS = {"prefix": 1, "root": 2, "suffix": 3, "inflection": 4}
LOST_MORPH_SCORE, WRONG_MORPH_SCORE = -15.0, -25.0  # where the grammar cannot follow the tags


@dataclass
class Outline:
    """What is known of a word before it is parsed. Each list has an item for each phoneme."""

    phonemes: Sequence[str]
    letters: Sequence[str]
    tags: list[int]


@dataclass
class Analysis:
    """One parsed pronunciation. Each list has an item for each phoneme of the parse."""

    arcs: list[int]  # of the column network, and last the EDGE
    columns: list[int]  # column numbers
    score: float
    phonemes: Sequence[str] = ()  # as they were given, before any repair
    letters: Sequence[str] | None = None
    repairs: list[Repair] = field(default_factory=list)


class Analyser:
    def __init__(self, language: Language, columns: Columns | None = None) -> None:
        """`columns` replaces the language's own, while they are being trained."""
        self.language, self.columns = language, columns or language.columns
        grammar, self.trees = language.grammar, language.trees
        self._label_tags = {
            label: tag for role, tag in TAGS.items() for label in grammar.role(role)
        }
        self._label_tags |= dict.fromkeys(grammar.role("more"), INSIDE)
        self._word_tags: dict[str, int] = {}
        for tag, (name, words) in enumerate(grammar.words.items(), len(TAGS) + 1):
            self._label_tags |= dict.fromkeys(grammar.members(name), tag)
            self._word_tags |= dict.fromkeys(words, tag)
        self._tag_count = len(TAGS) + 1 + len(grammar.words)

    @cached_property
    def strings(self) -> StringParser:
        return StringParser(self.language, self.columns.network, dictionary=True)

    def known(self, words: Sequence[str]) -> list[list[Analysis]]:
        """For each word, a parse of each pronunciation in the lexicon; none if it is not there."""
        entries = [self.language.lexicon.entries(word) for word in words]
        parsed = iter(self.of_entries([entry for own in entries for entry in own]))
        return [[next(parsed) for _ in own] for own in entries]

    def of_entries(self, entries: Sequence[Entry]) -> list[Analysis]:
        stored = [
            self._stored(entry) if self.language.has_own_grammar else None for entry in entries
        ]
        stale = [entry for entry, analysis in zip(entries, stored, strict=True) if not analysis]
        parsed = iter(self.parse(self.outlines_of(stale)))
        return [analysis or next(parsed)[0] for analysis in stored]

    def symbols(self, analysis: Analysis) -> tuple[int, ...]:
        """The marked phonemes, which are what a network is made of."""
        return self.trees.phonemes(analysis.columns)

    def word_parse(self, analysis: Analysis) -> WordParse:
        phonemes = None if analysis.repairs else analysis.phonemes
        return self.trees.word_parse(analysis.columns, analysis.letters, phonemes)

    def rivals(self, analysis: Analysis, count: int) -> list[Analysis]:
        """Other parses of the same phonemes in the same morphs, best first."""
        if analysis.repairs or not analysis.letters:
            return []
        depth, opened = self.trees.depth, self._opened_tags
        tags = [opened[each // depth] if each % depth <= 1 else INSIDE for each in analysis.columns]
        parses = self.parse([Outline(analysis.phonemes, analysis.letters, tags)], count)[0]
        return [each for each in parses if each.arcs != analysis.arcs]

    def entry(self, analysis: Analysis, outline: Outline) -> Entry:
        """An analysis as the lexicon keeps it."""
        word, depth = "".join(outline.letters), self.trees.depth
        if analysis.repairs:
            return Entry(word, tuple(outline.phonemes))
        columns = [(self.trees.names[each // depth], each % depth) for each in analysis.columns]
        starts = [place for place, (_, height) in enumerate(columns) if height <= 1]
        units = tuple(
            Unit(
                "".join(outline.letters[start:stop]),
                tuple(outline.phonemes[start:stop]),
                tuple([(labels[1:], height or 1) for labels, height in columns[start:stop]]),
            )
            for start, stop in pairwise([*starts, len(columns)])
        )
        return Entry(word, tuple(outline.phonemes), columns[0][0][0], units)

    def outline(
        self, phonemes: Sequence[str], letters: Sequence[str], morphs: Sequence["Morph"] = ()
    ) -> Outline:
        """Carries the spelling's morphs over to the phonemes, given the letters of each."""
        word, starts = "".join(letters), [0, *accumulate(map(len, letters))]
        tags = [INSIDE] * len(phonemes)
        tags[0] = self._word_tags.get(word) or TAGS[morphs[0].role if morphs else "root"]
        place = cut = 0
        for before, morph in pairwise(() if word in self._word_tags else morphs):
            cut += len(before.text)
            later = range(place + 1, len(phonemes))
            # A consonant with no letters belongs to the letters before it, as the S of `x` does.
            inside = [
                each
                for each in later
                if (letters[each] or phonemes[each] in self._vowels)
                and starts[each] < cut + len(morph.text)
                and starts[each + 1] + (not letters[each]) > cut
            ]
            # Letters that straddle the cut stay left (`bak|ed`), unless the morph has no others.
            if len(inside) > 1 and word[starts[inside[0]] : cut].isalpha():
                del inside[0]
            if inside:
                place, tags[inside[0]] = inside[0], TAGS[morph.role]
                starts[: place + 1] = [*(min(start, cut) for start in starts[:place]), cut]
        return Outline(phonemes, [word[start:stop] for start, stop in pairwise(starts)], tags)

    def outlines_of(self, entries: Sequence[Entry]) -> list[Outline]:
        """Entries keep the morphs of their units. One with no units is taken as one morph."""
        outlines = []
        for entry in entries:
            letters: list[str] = []
            tags: list[int] = []
            for unit in entry.units or [Unit(entry.word, entry.phonemes, ())]:
                label = unit.columns[0][0][0] if unit.columns else ""
                rest = len(unit.phonemes) - 1
                letters += [unit.spelling, *[""] * rest]
                tags += [self._label_tags.get(label, TAGS["root"]), *[INSIDE] * rest]
            outlines.append(Outline(entry.phonemes, letters, tags))
        return outlines

    def parse(self, outlines: Sequence[Outline], count: int = 1) -> list[list[Analysis]]:
        """Up to `count` parses of each, and one at least. It repairs the phonemes if it must."""
        tokens = [self.tokens(each.phonemes, "".join(each.letters)) for each in outlines]
        results: list[list[Analysis]] = [[] for _ in outlines]
        waiting = list(range(len(outlines)))
        # Without further syllables of a morph, a grammar cannot follow the tags.
        for strict in (True, False) if INSIDE in self._label_tags.values() else ():
            tagged = [(tokens[each], outlines[each].tags) for each in waiting]
            for number, arcs in self._parse_tagged(tagged, count, strict) if waiting else ():
                outline = outlines[waiting[number]]
                results[waiting[number]].append(
                    self._analysis(arcs, outline.phonemes, outline.letters)
                )
            waiting = [each for each in waiting if not results[each]]
        found = (
            self.strings.read([Tokens(tokens[each]) for each in waiting], count) if waiting else []
        )
        for number, readings in zip(waiting, found, strict=True):
            outline = outlines[number]
            for reading in readings:
                cuts = pairwise([0, *reading.steps[1:-1], len(outline.letters)])
                letters = ["".join(outline.letters[start:stop]) for start, stop in cuts]
                analysis = self._analysis(reading.arcs, outline.phonemes, letters)
                analysis.score, analysis.repairs = reading.score, reading.repairs
                results[number].append(analysis)
            if not readings:
                raise InputError(f"the grammar has no word near {' '.join(outline.phonemes)}")
        return results

    def tokens(self, phonemes: Sequence[str], word: str) -> list[int]:
        try:
            return [self.strings.alphabet.numbers[phoneme] for phoneme in phonemes]
        except KeyError as unknown:
            message = f"`{word}` has the phoneme {unknown.args[0]}, which the grammar lacks"
            raise InputError(message) from None

    def _stored(self, entry: Entry) -> Analysis | None:
        """The lexicon's own parse, if it fits the phonemes and the grammar allows it."""
        arcs = self.columns.follow(entry.columns) if entry.units else None
        if arcs is None:
            return None
        analysis = self._analysis(arcs, entry.phonemes, self.outlines_of([entry])[0].letters)
        spelled = tuple(self.trees.spell(analysis.columns))
        return analysis if entry.phonemes in (spelled, without_stress(spelled)) else None

    def _analysis(
        self, arcs: list[int], phonemes: Sequence[str], letters: Sequence[str]
    ) -> Analysis:
        taken = self.columns.network.arcs.take(arcs).tolist()
        score = sum([arc[2] for arc in taken])
        return Analysis(arcs, [arc[3] for arc in taken[:-1]], score, phonemes, letters)

    @cached_property
    def _vowels(self) -> frozenset[str]:
        """The dictionary symbols that stand only in a nucleus."""
        nuclei, spelled = self.language.grammar.role("nucleus"), self.language.spelled
        states = zip(self.trees.names, self.trees.symbols, strict=True)
        vowels = set(spelled) - {
            spelled[each] for names, each in states if nuclei.isdisjoint(names)
        }
        return frozenset(vowels.union(without_stress(vowels)))

    @cached_property
    def _opened_tags(self) -> list[int]:
        """For each state, the tag of its phoneme if that opens a morph unit."""
        return [self._label_tags.get(names[1], TAGS["root"]) for names in self.trees.names]

    @cached_property
    def _tagged(self) -> Decoder:
        """The column network with a symbol for each phoneme and tag. A label is the plain arc."""
        depth, network = self.trees.depth, self.columns.network
        opened = self._opened_tags
        arcs = network.arcs.view(np.int32).copy().view(network.arcs.dtype)
        tags = np.where(arcs["label"] % depth <= 1, np.array(opened)[arcs["target"]], INSIDE)
        symbols = np.where(arcs["symbol"] == EDGE, EDGE, arcs["symbol"] * self._tag_count + tags)
        arcs["label"] = np.arange(len(arcs))
        tagged = Automaton(network.states, arcs).with_symbols(symbols)
        return Decoder(tagged, identity_table(len(self.language.phonemes) * self._tag_count))

    def _parse_tagged(
        self, words: Sequence[tuple[list[int], list[int]]], count: int, strict: bool
    ) -> list[tuple[int, list[int]]]:
        """Each parse, as its word's number and its arcs."""
        alphabet, size = self.strings.alphabet, self._tag_count
        terminals = [alphabet.numbers.get(spelled, NONE) for spelled in self.language.spelled]
        sounds = alphabet.scores()[:, terminals]
        sounds[:, EDGE] = -np.inf
        tags = np.full((size, size), -np.inf if strict else WRONG_MORPH_SCORE, np.float32)
        tags[:, INSIDE] = -np.inf if strict else LOST_MORPH_SCORE
        np.fill_diagonal(tags, 0)
        matches = (sounds[:, None, :, None] + tags[None, :, None, :]).reshape(
            len(sounds) * size, -1
        )
        tokens, starts = Rows.of([word[0] for word in words])
        strings = Rows(tokens * size + Rows.of([word[1] for word in words]).values, starts)
        steps = string_steps(strings, matches, one_word=True)
        pruning = WIDE._replace(lattice_beam=WIDE.beam * (count > 1))
        paths = self._tagged.pruned(pruning).best_of_each(steps, count)
        arcs = self._tagged.network.arcs["label"][paths.moves["arc"]].tolist()
        spans = pairwise(paths.offsets.tolist())
        return [(n, arcs[a:b]) for n, (a, b) in zip(paths.inputs.tolist(), spans, strict=True)]
