"""The one text normaliser: from what a user types to words that a model can look up or guess.

It belongs to a model. Whatever the model's dictionary uses as a letter is a letter, be it an
apostrophe or a digit; numbers, signs and initials are read aloud only in English.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from angie.errors import InputError
from angie.model import Model, damaged
from angie.text import english
from angie.text.english import Reading

FILE = "normaliser.json"
MAX_TEXT_LENGTH = 256  # characters in one word or phrase

Choices = list[Reading]  # the ways to say one piece of text, the likeliest first
Known = Callable[[str], bool]

# Text copied from a page brings soft hyphens, joiners and marks of direction, which nobody sees.
_INVISIBLE = "\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\u2066\u2067\u2068\u2069\ufeff"
_TYPOGRAPHY = str.maketrans("’‘ʼ`´‐‑", "'''''--", _INVISIBLE)
_PLAIN_LETTERS = str.maketrans(
    {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
)
_PIECE = re.compile(
    rf"(?P<in_place>{english.IN_PLACE})|(?P<number>{english.NUMBER})"
    r"|(?P<initials>(?<![a-zA-Z])(?:[a-zA-Z]\.){2,}(?:[A-Z]\b)?)"
    r"|(?P<word>'?[a-zA-Z]+(?:'[a-zA-Z]+)*'?)|(?P<sign>.)",
    re.ASCII,
)
_CAMEL_PART = re.compile(r"[A-Z]{2,}'?s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z']+")
_PLURAL_INITIALS = re.compile(r"([A-Z]{2,})(?:'?s|'S)")
_LONGEST_INITIALS = 6


def is_letter_name(word: str) -> bool:
    """Whether a reading's word stands for the name of a letter, as `a.` does, or `a.'s`."""
    return word[1:] in (".", ".'s")


@dataclass(frozen=True)
class Normaliser:
    letters: str  # in lower case
    english: bool = False
    initials: bool = False  # whether unknown words such as `TTS` are spelled out

    @classmethod
    def load(cls, model: Model) -> "Normaliser":
        settings = model.read_json(FILE)
        if not (isinstance(letters := settings.get("letters"), str) and letters):
            raise damaged(model.folder / FILE, "it lists no letters")
        return cls(letters, bool(settings.get("english")), bool(settings.get("initials")))

    def save(self, model: Model) -> None:
        model.write_json(FILE, asdict(self))

    @cached_property
    def _letters(self) -> frozenset[str]:
        return frozenset(self.letters)

    @cached_property
    def _word(self) -> re.Pattern[str]:
        return re.compile(f"([{re.escape(self.letters)}]+)|(.)")

    def without_initials(self) -> "Normaliser":
        return replace(self, initials=False)

    def is_plain(self, word: str) -> bool:
        """A quick test that a lower-case word which no dictionary has is read as it stands."""
        return (
            len(word) <= MAX_TEXT_LENGTH
            and word.isalpha()
            and self._letters.issuperset(word)
            and not (self.initials and english.VOWEL_LETTERS.isdisjoint(word))
        )

    def read(self, text: str, known: Known) -> list[Choices]:
        """The pieces of a word or phrase, in order. Punctuation alone gives none.

        `known` says whether a word, in the case given, can be looked up.
        """
        if len(text) > MAX_TEXT_LENGTH:
            raise InputError(f"a word or phrase may have at most {MAX_TEXT_LENGTH} characters")
        text = " ".join(unicodedata.normalize("NFC", text).split())
        if found := _found(text, known):
            return [[(found,)]]
        return [piece for token in text.split() for piece in self._token(token, known)]

    def _token(self, token: str, known: Known) -> Iterator[Choices]:
        if not (found := _found(token, known)):
            token = "".join(map(self._folded, token))
            found = _found(token, known) or _found(_unwrapped(token), known)
        if found:
            yield [(found,)]
        elif self.english:
            yield from self._english_pieces(token, known)
        else:
            for word, sign in self._word.findall(token.lower()):
                if word:
                    yield [(word,)]
                else:
                    _check_silent(sign)

    def _folded(self, character: str) -> str:
        """A character that the model lacks, as those that stand for it in plain typing."""
        if self._letters.issuperset(character.lower()):
            return character
        if unicodedata.decomposition(character).startswith("<fraction>"):
            return "&" + unicodedata.normalize("NFKC", character)
        if self.english and character in "²³":
            return "^" + unicodedata.normalize("NFKC", character)
        parts = unicodedata.normalize("NFKD", character.translate(_TYPOGRAPHY))
        plain = "".join(part for part in parts if not unicodedata.combining(part))
        if (lower := plain.lower().translate(_PLAIN_LETTERS)) != plain.lower():
            plain = lower
        if plain == "'" and "'" not in self._letters:
            return next((mark for mark in "’ʼ" if mark in self._letters), "")
        usable = plain.isascii() or self._letters.issuperset(plain.lower())
        return plain if usable else character

    def _english_pieces(self, token: str, known: Known) -> Iterator[Choices]:
        token = re.sub(r"(?<!\d)&(?=\d⁄)", "", token)  # 1½ is "one and one half"; ½ has no "and"
        alone = _unwrapped(token).isalpha()
        for match in _PIECE.finditer(token):
            text, before, after = match[0], token[: match.start()][-1:], token[match.end() :][:1]
            if match.lastgroup == "in_place":
                yield english.read_in_place(token, match.start())
            elif match.lastgroup == "number":
                yield english.read_number(text)
            elif match.lastgroup == "initials":
                yield [_spelled_out(text.replace(".", ""))]
            elif match.lastgroup == "word":
                is_word = alone or (text.islower() and "-" in (before, after))
                is_initials = len(text) == 2 and text.isupper() and "&" in (before, after)  # AT&T
                if (len(text) == 1 and not is_word) or is_initials:
                    yield [_spelled_out(text)]
                else:
                    yield from self._english_word(text, known)
            elif text in english.SIGNS:
                yield [tuple(english.SIGNS[text].split())]
            else:
                _check_silent(text)

    def _english_word(self, word: str, known: Known) -> Iterator[Choices]:
        bare = word.strip("'")
        if word[0] == word[-1] == "'":
            word = bare
        if found := _found(word, known) or (not word.endswith("in'") and _found(bare, known)):
            yield [(found,)]
            return
        parts = _CAMEL_PART.findall(bare) if "'" not in bare and not bare.isupper() else [bare]
        if len(parts) > 1 and all(len(p) > 2 or p.isupper() or len(p) == 1 for p in parts):
            for part in parts:
                yield from (
                    [[_spelled_out(part)]] if len(part) == 1 else self._english_word(part, known)
                )
            return
        for letter in set(word.lower()) - self._letters:
            raise _unreadable(letter)
        whole = (word.lower(),)
        plural = _PLURAL_INITIALS.fullmatch(bare)
        stem = plural[1] if plural else bare
        if not (self.initials and stem.isalpha() and len(stem) <= _LONGEST_INITIALS):
            yield [whole]
            return
        *names, last = _spelled_out(stem)
        spelled = (*names, last + "'s" * bool(plural))
        shape = "".join("V" if c in english.VOWEL_LETTERS else "C" for c in stem.lower())
        if roman := english.read_roman(bare):
            yield [*roman, spelled]
        elif "V" not in shape:
            yield [spelled]
        elif not stem.isupper() or len(stem) > 4:
            yield [whole]
        else:
            yield [spelled, whole] if len(stem) < 4 or shape == "CCCV" else [whole, spelled]


def _found(word: str, known: Known) -> str | None:
    return next((form for form in (word, word.lower()) if form and known(form)), None)


def _unwrapped(token: str) -> str:
    """Without the punctuation of the sentence around it."""
    return token.strip('"“”„«»()[]{},;:!?¿¡.…')


def _spelled_out(letters: str) -> Reading:
    return tuple(f"{letter}." for letter in letters.lower())


def _check_silent(sign: str) -> None:
    """Punctuation is not spoken. Anything else that has no reading is an error."""
    if sign in english.SIGNS or not (unicodedata.category(sign)[0] == "P" or sign in "|~^"):
        raise _unreadable(sign)


def _unreadable(character: str) -> InputError:
    name = unicodedata.name(character, f"U+{ord(character):04X}").lower()
    return InputError(f"this model cannot read {character!r} ({name}); add the word with --words")
