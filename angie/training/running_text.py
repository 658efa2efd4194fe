"""Text as people write it, turned into the words that the recogniser would hear."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from angie.errors import InputError, some
from angie.formats.arpa import UNKNOWN
from angie.formats.tables import WORD_HEADING, read_list
from angie.formats.transcripts import read_transcripts
from angie.jobs.words.vocabulary import Vocabulary
from angie.sentence.word_model import JOINER
from angie.text.folding import fold

HEADING = f"{WORD_HEADING}|sentences?|text|transcript.*|utterances?"  # of a spreadsheet's column

_MARKERS = re.compile(r"</?s>", re.IGNORECASE)
_SPLIT_CLITIC = re.compile(r"(?<=\w) (['’](?:s|d|m|re|ve|ll)|n['’]t)\b", re.IGNORECASE)

log = logging.getLogger("angie")


class RunningText:
    """The words of `keep`, and class tokens such as `[city]`, are left as they are written."""

    def __init__(self, vocabulary: Vocabulary, keep: Iterable[str] = ()) -> None:
        self._vocabulary, self._keep = vocabulary, frozenset(keep)

    def read(self, path: Path) -> list[list[str]]:
        """A sentence a line, or a Kaldi folder's transcripts. What cannot be read is `<unk>`."""
        if path.is_dir():
            return self._sentences(map(" ".join, read_transcripts(path).values()), path)
        return self._sentences(read_list(path, HEADING), path)

    def _sentences(self, lines: Iterable[str], path: Path) -> list[list[str]]:
        # A text all in capitals is not all acronyms.
        lines = [line.lower() if line.isupper() and " " in line else line for line in lines]
        typed = [_SPLIT_CLITIC.sub(r"\1", _MARKERS.sub(" ", line)).split() for line in lines]
        readings = self._readings(sorted({token for tokens in typed for token in tokens}), path)
        sentences = ([word for token in tokens for word in readings[token]] for tokens in typed)
        return [words for words in sentences if words]

    def _readings(self, tokens: list[str], path: Path) -> dict[str, list[str]]:
        readings = {token: [kept] for token in tokens if (kept := self._as_written(token))}
        others = [token for token in tokens if token not in readings]
        terms = self._vocabulary.look_up([token.replace(JOINER, " ") for token in others])
        unreadable = []
        for token, term in zip(others, terms, strict=True):
            if isinstance(term, InputError):
                readings[token] = [UNKNOWN]
                unreadable.append(token[:40])
            else:
                words = fold(term.reading).replace(".", "").split()  # `p.` is a letter's name
                readings[token] = [JOINER.join(words)] if JOINER in token and words else words
        if unreadable:
            log.warning("%s: these words cannot be read: %s", path, some(unreadable))
        return readings

    def _as_written(self, token: str) -> str | None:
        for form in (fold(token), fold(token).strip('"“”(),;:!?.')):
            if form in self._keep or re.fullmatch(r"\[\w+\]|<unk>", form):
                return form
        return None
