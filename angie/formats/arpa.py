"""Back-off n-grams in the ARPA format, plain or gzipped.

Word classes, which the format lacks, are lines above `\\data\\`, where other readers do not look:
`class [city] 0.25 new_york`.
"""

import gzip
import logging
import math
import re
from array import array
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from angie.errors import InputError, Place
from angie.files import PathLike, numbered_lines, text_blocks, write_bytes

MAX_BYTES = 500_000_000
MAX_ORDER = 32
START, END, UNKNOWN = "<s>", "</s>", "<unk>"
BOUNDARY = 0  # the one token of both START and END
LN_10 = math.log(10)
NEVER = -99.0  # the format's log10 of zero

_COUNT = re.compile(r"ngram\s+(\d{1,9})\s*=\s*(\d{1,18})", re.IGNORECASE)
_SECTION = re.compile(r"\\(\d{1,9})-grams:", re.IGNORECASE)
_FIELD = re.compile(r"[^ \t]+")  # KenLM and SRILM keep a no-break space inside a word
_MEMBER = re.compile(r"class\s+(\[\S+\])\s+(\d*\.?\d+(?:e-?\d+)?)\s+(\S+)")

Table = tuple[np.ndarray, np.ndarray, np.ndarray]
"""One order's tokens [n-gram, position], scores and back-off weights, in natural logs."""
Classes = dict[str, dict[str, float]]
"""P(member | class), by the class's token and then the member."""


class Arpa(NamedTuple):
    words: list[str]  # by token
    tables: list[Table]
    classes: Classes


def read_arpa(path: PathLike) -> Arpa:
    name = str(path)
    numbered = numbered_lines(text_blocks(path, MAX_BYTES), name)
    lines = ((number, line.strip(" \t")) for number, line in numbered)
    classes: Classes = {}
    for _, line in lines:
        if line.lower() == "\\data\\":
            break
        if (member := _MEMBER.fullmatch(line)) and 0 < float(member[2]) <= 1:
            classes.setdefault(member[1], {})[member[3]] = float(member[2])
    else:
        raise InputError("this is not an ARPA language model: it has no \\data\\", Place(name))
    declared: dict[int, int] = {}
    sections: list[_Section] = []
    tokens = {END: BOUNDARY, START: BOUNDARY}
    words = [END]
    for number, line in lines:
        try:
            if line.lower() == "\\end\\" and sections:
                break
            if line.startswith("\\"):
                if not (header := _SECTION.fullmatch(line)) or int(header[1]) != len(sections) + 1:
                    raise ValueError(f"expected \\{len(sections) + 1}-grams:")
                if len(sections) == MAX_ORDER:
                    raise ValueError(f"a language model's order may be {MAX_ORDER} at most")
                sections.append(_Section(len(sections) + 1, tokens, words))
            elif sections:
                sections[-1].add(line.split() if line.isascii() else _FIELD.findall(line))
            elif count := _COUNT.fullmatch(line):
                declared[int(count[1])] = int(count[2])
            else:
                raise ValueError("expected `ngram N=count` or \\1-grams:")
        except ValueError as error:
            raise InputError(str(error), Place(name, number)) from None
    else:
        raise InputError("the file is cut off: it has no \\end\\", Place(name))
    found = {section.order: section.rows for section in sections if section.rows}
    if found != {order: count for order, count in declared.items() if count}:
        logging.getLogger("angie").warning("%s: its header miscounts its n-grams", name)
    tables = [section.table() for section in sections]
    tables[-1][2][:] = 0  # the longest n-grams are no one's history
    return Arpa(words, tables, classes)


def write_arpa(path: PathLike, model: Arpa) -> None:
    data = "".join(_lines(model)).encode()
    write_bytes(path, gzip.compress(data, 6, mtime=0) if str(path).endswith(".gz") else data)


class _Section:
    """The rows of one order. The unigrams add their words to the shared vocabulary."""

    def __init__(self, order: int, tokens: dict[str, int], words: list[str]) -> None:
        self.order, self.tokens, self.words = order, tokens, words
        self.rows = 0
        self.grams, self.scores, self.backoffs = array("i"), array("f"), array("f")
        if order == 1:
            self._append([BOUNDARY], 0.0, 0.0)

    def add(self, fields: list[str]) -> None:
        gram = [w.lower() if w[0] == "<" else w for w in fields[1 : self.order + 1]]
        try:
            score, backoff = map(float, [fields[0], *(fields[self.order + 1 :] or ["0"])])
        except ValueError:
            score = backoff = math.nan
        if len(gram) < self.order or not (score < 1 and backoff < 100):
            raise ValueError(
                f"expected a log probability, {self.order} word(s) and perhaps a back-off weight"
            )
        self.rows += 1
        if gram == [START]:
            self.backoffs[BOUNDARY] = backoff
        elif gram == [END]:
            self.scores[BOUNDARY] = score
        elif START not in gram[1:] and END not in gram[:-1]:
            if self.order == 1 and self.tokens.setdefault(gram[0], len(self.words)) == len(
                self.words
            ):
                self.words.append(gram[0])
            if lacking := [word for word in gram if word not in self.tokens]:
                raise ValueError(f"{lacking[0]} is not among the 1-grams")
            self._append([self.tokens[word] for word in gram], score, 0 if END in gram else backoff)

    def _append(self, gram: list[int], score: float, backoff: float) -> None:
        self.grams.extend(gram)
        self.scores.append(score)
        self.backoffs.append(backoff)

    def table(self) -> Table:
        scores, backoffs = (np.clip(x, NEVER, None) * LN_10 for x in (self.scores, self.backoffs))
        return np.array(self.grams, np.int32).reshape(-1, self.order), scores, backoffs


def _lines(model: Arpa) -> Iterator[str]:
    for name, members in model.classes.items():
        yield from (f"class {name} {share:.6g} {word}\n" for word, share in members.items())
    yield "\n\\data\\\n"
    for order, (grams, _, _) in enumerate(model.tables, 1):
        yield f"ngram {order}={len(grams) + (order == 1)}\n"
    for order, (grams, *weights) in enumerate(model.tables, 1):
        yield f"\n\\{order}-grams:\n"
        scores, backoffs = (np.clip(x / LN_10, NEVER, None).tolist() for x in weights)
        for gram, score, backoff in zip(grams.tolist(), scores, backoffs, strict=True):
            if gram == [BOUNDARY]:
                yield f"{score:.5f}\t{END}\n{NEVER:.0f}\t{START}\t{backoff:.5f}\n"
                continue
            first = START if gram[0] == BOUNDARY else model.words[gram[0]]
            text = " ".join([first, *(model.words[token] for token in gram[1:])])
            yield f"{score:.5f}\t{text}\t{backoff:.5f}\n" if backoff else f"{score:.5f}\t{text}\n"
    yield "\n\\end\\\n"
