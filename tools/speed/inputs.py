"""What the jobs are timed on: words from CMUdict, and recordings from libri-dev."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, NamedTuple

import soundfile

from angie.formats.dictionary import read_cmudict, read_dictionary
from angie.formats.kaldi import read_table
from tools.data import LEXICONS, SPEECH
from tools.speed.run_peer import KEYWORDS

CORPUS = SPEECH / "libri-dev"
AUDIO_SECONDS = 900
ONE_SECONDS = 5  # the lone recording is the one nearest to this

_scratch = TemporaryDirectory()


class Clip(NamedTuple):
    id: str
    path: Path
    text: str
    seconds: float


@dataclass(frozen=True)
class Inputs:
    """Texts with a file that lists them, or clips with their Kaldi folder."""

    items: tuple[Any, ...]
    path: Path

    @staticmethod
    @cache
    def of(items: tuple[Any, ...]) -> "Inputs":
        path = new_path()
        if isinstance(items[0], Clip):
            path.mkdir()
            (path / "wav.scp").write_text("".join(f"{c.id} {c.path}\n" for c in items), "utf-8")
            (path / "text").write_text("".join(f"{c.id} {c.text}\n" for c in items), "utf-8")
            (path / KEYWORDS).write_text("\n".join(keywords()), "utf-8")
        else:
            path.write_text("\n".join(items), "utf-8")
        return Inputs(items, path)

    def every(self, stride: int) -> "Inputs":
        """From the first on, so a stride of the whole length gives that one alone."""
        return Inputs.of(self.items[::stride])

    @property
    def size(self) -> float:
        return sum(getattr(item, "seconds", 1) for item in self.items)

    def __str__(self) -> str:
        return f"{self.size:,.0f} {'s' if self.path.is_dir() else 'words'}"


def new_path() -> Path:
    return Path(mkdtemp(dir=_scratch.name), "new")


def keywords() -> list[str]:
    files = (CORPUS / f"keywords-{name}.txt" for name in ("long", "short"))
    return [word for file in files for word in file.read_text("utf-8").split()]


@cache
def clips() -> Inputs:
    """Only those whose words are all in CMUdict, since PocketSphinx aligns no others."""
    known, paths = {entry.word for entry in read_cmudict()}, read_table(CORPUS / "wav.scp")
    texts = [each for each in read_table(CORPUS / "text").items() if known >= set(each[1].split())]
    chosen: list[Clip] = []
    for name, text in random.Random(0).sample(texts, len(texts)):
        if sum(clip.seconds for clip in chosen) < AUDIO_SECONDS:
            path = CORPUS / paths[name]
            chosen.append(Clip(name, path, text, soundfile.info(path).duration))
    first = min(chosen, key=lambda clip: abs(clip.seconds - ONE_SECONDS))
    return Inputs.of(tuple(sorted(chosen, key=lambda clip: clip is not first)))


def known(count: int, *, phonemes: bool = False) -> Inputs:
    return _repeated(read_cmudict(), count, phonemes)


def unseen(count: int, *, phonemes: bool = False) -> Inputs:
    """The standard split's test words, which the peer was not trained on."""
    return _repeated(read_dictionary(LEXICONS / "cmudict-standard-test.tsv"), count, phonemes)


def _repeated(entries: Sequence[Any], count: int, phonemes: bool) -> Inputs:
    """Repeats lie over ten thousand inputs apart, and no result is remembered that long."""
    texts = sorted(
        {" ".join(e.phonemes) if phonemes else e.word.lower() for e in entries if e.word.isalpha()}
    )
    random.Random(0).shuffle(texts)
    return Inputs.of(tuple(texts[number % len(texts)] for number in range(count)))
