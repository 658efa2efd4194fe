"""Phonemes and lexicons as users type them, put into a model's own symbols."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import log

from angie.errors import InputError, Place
from angie.files import PathLike
from angie.formats.dictionary import MAX_WORD_LENGTH, read_dictionary
from angie.formats.phonemes import ipa_to_arpabet, is_arpabet, segment_ipa, without_stress
from angie.sublexical.language import Language
from angie.text.folding import fold

Phonemes = tuple[str, ...]
Scored = tuple[Phonemes, float]  # with a log probability
UserWords = PathLike | Mapping[str, str | Sequence[str]] | None


class TypedPhonemes:
    def __init__(self, language: Language) -> None:
        self.language = language

    @cached_property
    def _symbols(self) -> frozenset[str]:
        spelled = self.language.spelled[1:]
        return frozenset(spelled).union(without_stress(spelled))

    @cached_property
    def _in_arpabet(self) -> bool:
        return all(map(is_arpabet, self._symbols))

    def read(self, typed: str | Sequence[str]) -> Phonemes:
        """Takes either case, with or without stress, and IPA, spaced or not."""
        tokens = typed.strip().strip("/[]").split() if isinstance(typed, str) else list(typed)
        text = " ".join(tokens)
        if not tokens or len(tokens) > MAX_WORD_LENGTH or len(text) > 8 * MAX_WORD_LENGTH:
            raise InputError(f"a pronunciation has from 1 to {MAX_WORD_LENGTH} phonemes")
        ways = [tuple(tokens), tuple(text.upper().split()), tuple(text.lower().split())]
        # Plain letters are IPA only between slashes or one by one: `bed` is a spelling.
        is_ipa = not text.isascii() or typed[0] in ("/", "[") or max(map(len, tokens)) == 1
        if is_ipa or not self._in_arpabet:
            ways += [self._joined(segment_ipa(text)), ipa_to_arpabet(segment_ipa(text))]
        for way in ways:
            for phonemes in way, without_stress(way):
                if phonemes and self._symbols.issuperset(phonemes):
                    return phonemes
        nearest = max(filter(None, ways), key=lambda w: sum(p in self._symbols for p in w) / len(w))
        unknown = next(phoneme for phoneme in nearest if phoneme not in self._symbols)
        raise InputError(f"{unknown!r} is not a phoneme of this model")

    def _joined(self, segments: Phonemes) -> Phonemes:
        """Puts together the neighbours that the model has as one phoneme, such as a diphthong."""
        phonemes: list[str] = []
        for segment in segments:
            if phonemes and phonemes[-1] + segment in self._symbols:
                phonemes[-1] += segment
            else:
                phonemes.append(segment)
        return tuple(phonemes)

    def lexicon(self, words: UserWords) -> dict[str, list[Scored]]:
        """A user's words, as typed and in lower case. One listed alone has no pronunciations."""
        weights: dict[str, dict[Phonemes, float]] = {}
        rows: list[tuple[str, str | Phonemes, float, Place | None]] = []
        if isinstance(words, Mapping):
            for word, given in words.items():
                sounds = [given] if isinstance(given, str) else given
                rows += [(word, sound, 1.0, None) for sound in sounds or [""]]
        elif words is not None:
            entries = read_dictionary(words, bare_words=True)
            rows = [(e.word, e.phonemes, e.probability, Place(str(words), e.line)) for e in entries]
        for word, typed, weight, place in rows:
            own = weights.setdefault(" ".join(word.replace("’", "'").split()), {})
            try:
                own |= {self.read(typed): weight} if typed else {}
            except InputError as error:
                raise InputError(f"in the entry {word!r}: {error}", place) from None
        lexicon = {
            word: [(phonemes, log(weight / sum(own.values()))) for phonemes, weight in own.items()]
            for word, own in weights.items()
        }
        return {fold(word): own for word, own in lexicon.items() if own} | lexicon
