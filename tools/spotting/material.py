"""The development sets, indexed and aligned once, for the tools beside this file."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import soundfile

from angie.cli.main import main as angie
from angie.evaluation.spot_reference import Reference, read_reference
from angie.files import cache_folder
from angie.formats.kaldi import read_table
from angie.formats.keywords import read_keywords
from angie.jobs.spotting.index import Index, IndexedRecording
from tools.data import SPEECH

WORK = cache_folder() / "spotting-tools"
LISTS = ("long", "short", "unseen")


def run(*arguments: object) -> None:
    """Runs a command in this process. Inputs that fail are named, and do not stop the tool."""
    try:
        angie([str(argument) for argument in arguments])
    except SystemExit as stop:
        if stop.code not in (0, 1, None):
            raise


@dataclass
class Corpus:
    """Every `every`th recording of a set or folder, from `first`. `audio` holds other versions."""

    name: str
    acoustics: str = "neural"
    every: int = 1
    first: int = 0
    audio: Path | None = None

    @property
    def folder(self) -> Path:
        return SPEECH / self.name

    @cached_property
    def transcripts(self) -> dict[str, str]:
        return dict(list(read_table(self.folder / "text").items())[self.first :: self.every])

    @cached_property
    def lists(self) -> dict[str, list[str]]:
        files = {name: self.folder / f"keywords-{name}.txt" for name in LISTS}
        return {name: [each.text for each in read_keywords(path)] for name, path in files.items()}

    @property
    def keywords(self) -> list[str]:
        return [keyword for listed in self.lists.values() for keyword in listed]

    @cached_property
    def paths(self) -> dict[str, Path]:
        folder = self.audio or self.folder
        table = read_table(folder / "wav.scp")
        return {name: folder / table[name] for name in self.transcripts}

    @cached_property
    def recordings(self) -> list[IndexedRecording]:
        """From an index, which is first brought up to date."""
        index = WORK / f"{(self.audio or self.folder).name}.{self.acoustics}"
        run("index", self.subset(), "--out", index, "--acoustics", self.acoustics, "--jobs", 1)
        return [each for each in Index(index).recordings() if each.id in self.transcripts]

    def subset(self) -> Path:
        """These recordings as a Kaldi folder."""
        folder = WORK / f"{(self.audio or self.folder).name}.{self.first}-{self.every}"
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in ("wav.scp", self.paths), ("text", self.transcripts):
            (folder / name).write_text("".join(f"{key} {value}\n" for key, value in table.items()))
        return folder

    @cached_property
    def reference(self) -> Reference:
        aligned = WORK / f"{self.folder.name}.jsonl"
        if not aligned.exists():
            run("align", self.folder, "--format", "json", "--out", aligned, "--jobs", 1)
        whole, part = read_reference(aligned), Reference()
        for name, seconds in self._lengths(whole):
            part.words[name], part.seconds[name] = whole.words.get(name, []), seconds
        part.add_unaligned(self.transcripts)
        return part

    def _lengths(self, aligned: Reference) -> Iterator[tuple[str, float]]:
        for name, path in self.paths.items():
            yield name, aligned.seconds.get(name) or soundfile.info(path).duration


def json_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()]
