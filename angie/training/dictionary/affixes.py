"""Find the plain morphology of a language from its pronouncing dictionary alone.

An affix is what is often left over when one word, in spelling and in sound, begins or ends
another. A compound is two words that make up a third.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from angie.formats.phonemes import without_stress
from angie.sublexical.morph_features import LONGEST_SPELLING
from angie.sublexical.morphs import Morph, Role

SHORTEST_STEM = 3  # letters
SHORTEST_COMPOUND = 7
LONGEST_AFFIX = 5
AFFIX_SHARE = 0.001  # of the dictionary's words must have an affix on a known stem
AFFIX_COUNT = 4
INFLECTION_SHARE = 0.05  # of all suffixed words
CHANCE_RATIO = 1.2  # how much oftener than an arbitrary ending an affix must leave a known word


class AffixFinder:
    def __init__(self, dictionary: Mapping[str, Sequence[str]]) -> None:
        self._sounds = {
            word: without_stress(sound)
            for word, sound in dictionary.items()
            if len(word) <= LONGEST_SPELLING
        }
        self.suffixes = self._frequent_affixes(at_end=True)
        self.prefixes = self._frequent_affixes(at_end=False)
        common = INFLECTION_SHARE * self.suffixes.total()
        self._inflections = {suffix for suffix, count in self.suffixes.items() if count > common}

    def analyse(self) -> dict[str, tuple[Morph, ...]]:
        """The morphs of every word. Short words come first, so that long ones can build on them."""
        done: dict[str, tuple[Morph, ...]] = {}
        for word in sorted(self._sounds, key=len):
            options = self._analyses(word, done)
            done[word] = max(options, key=lambda option: option[0])[1]
        return done

    def _analyses(
        self, word: str, done: Mapping[str, tuple[Morph, ...]]
    ) -> Iterator[tuple[int, tuple[Morph, ...]]]:
        """Each way to build `word`, with a rank: the longer the known stem, the safer."""
        yield 0, (Morph(word, Role.ROOT),)
        for cut in range(1, len(word)):
            left, right = word[:cut], word[cut:]
            begins, ends = self._has(word, left, True), self._has(word, right, False)
            if begins and right in self.suffixes:
                role = Role.INFLECTION if right in self._inflections else Role.SUFFIX
                yield len(left), (*done[left], Morph(right, role))
            elif ends and left in self.prefixes:
                yield len(right), (Morph(left, Role.PREFIX), *done[right])
            elif begins and ends and len(word) >= SHORTEST_COMPOUND:
                yield min(len(left), len(right)), done[left] + done[right]

    def _has(self, word: str, stem: str, at_start: bool) -> bool:
        """Whether `stem` is a word whose sound begins (or ends) that of `word`."""
        sound = self._sounds.get(stem) if len(stem) >= SHORTEST_STEM else None
        if not sound:
            return False
        whole = self._sounds[word]
        if at_start:
            # A long stem's last phoneme may adapt to what follows, as in final devoicing.
            compared = len(sound) - (len(sound) > SHORTEST_STEM and len(whole) > len(sound))
            return whole[:compared] == sound[:compared]
        return whole[-len(sound) :] == sound

    def _frequent_affixes(self, *, at_end: bool) -> Counter[str]:
        seen, on_stem = Counter[str](), Counter[str]()
        tried, found = Counter[int](), Counter[int]()
        for word, sound in self._sounds.items():
            for size in range(1, min(LONGEST_AFFIX, len(word) - SHORTEST_STEM) + 1):
                affix, stem = (word[-size:], word[:-size]) if at_end else (word[:size], word[size:])
                seen[affix] += 1
                tried[size] += 1
                if self._has(word, stem, at_end):
                    found[size] += 1
                    on_stem[affix] += len(sound) > len(self._sounds[stem])
        least = max(AFFIX_COUNT, AFFIX_SHARE * len(self._sounds))
        return Counter(
            {
                affix: count
                for affix, count in on_stem.items()
                if count >= least
                and (at_end or len(affix) > 1)
                and count / seen[affix]
                >= min(0.5, CHANCE_RATIO * found[len(affix)] / tried[len(affix)])
            }
        )
