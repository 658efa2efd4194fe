"""The forms in which words are compared, however they were typed."""

import unicodedata


def fold(word: str) -> str:
    """In lower case, with a plain apostrophe, and with each accent joined to its letter."""
    return unicodedata.normalize("NFC", word).lower().replace("’", "'")


def without_punctuation(text: str) -> list[str]:
    """A folded text's words. A vowel sign or a tone mark is part of one, though not of `\\w`."""
    kept = (c if c == "'" or unicodedata.category(c)[0] in "LMN" else " " for c in text)
    return [word for each in "".join(kept).split() if (word := each.strip("'"))]


def in_letters(word: str) -> str:
    """Lower case, with Hangul's syllable blocks taken apart, since their parts are its letters."""
    word = word.lower()
    if word.isascii():
        return word
    return "".join(unicodedata.normalize("NFD", c) if "가" <= c <= "힣" else c for c in word)
