"""The form in which words are compared, however they were typed."""

import unicodedata


def fold(word: str) -> str:
    """In lower case, with a plain apostrophe, and with each accent joined to its letter."""
    return unicodedata.normalize("NFC", word).lower().replace("’", "'")
