"""The index: a folder with one file of phone graphs and filler scores for each recording.

Every file is written whole or not at all, and says itself what it was made from and with. So an
interrupted run resumes, two runs at once cannot harm each other, and no lock is needed.
"""

import hashlib
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from angie.acoustics.front_end import FrontEnd
from angie.acoustics.graph import PhoneGraph
from angie.errors import AngieError, InputError, ModelError, Place, UsageError
from angie.files import PathLike
from angie.formats.recordings import Found, Recording, find_recordings
from angie.jobs.spotting.backdrop import Backdrop, Passage
from angie.jobs.spotting.windows import Window
from angie.model import Model, damaged, read_arrays, read_header, write_arrays

FORMAT_VERSION = 1
MANIFEST = "index.json"
ENTRIES = "recordings"

Source = tuple[str, float, float | None]  # a file's absolute path, and a Kaldi segment's span


@dataclass(frozen=True)
class Making:
    """What an entry was made from and with. It is up to date if all of this still holds."""

    size: int
    modified: int
    channel: int | None
    acoustics: str
    filler: str


@dataclass(frozen=True)
class IndexedRecording(Recording):
    """A recording that is searched through its `entry`; its audio serves only for clips."""

    entry: Path = Path()
    making: Making | None = None
    tracks: tuple[int, ...] = ()  # how many windows each separately heard channel has

    @property
    def has_changed(self) -> bool:
        if not (self.making and self.path.is_file()):
            return False
        return file_stamp(self.path) != (self.making.size, self.making.modified)

    def holds(self, channel: int | None) -> bool:
        """Whether the entry can stand for this channel. None takes whatever was indexed."""
        return channel is None or (self.making is not None and self.making.channel == channel)


def is_index(path: PathLike) -> bool:
    return (Path(path) / MANIFEST).is_file() and (Path(path) / ENTRIES).is_dir()


def file_stamp(path: Path) -> tuple[int, int]:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return status.st_size, status.st_mtime_ns


def source_of(recording: Recording) -> Source:
    return os.path.realpath(recording.path), recording.start, recording.end


class Index:
    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).resolve()
        manifest = Model(self.folder)
        if (version := manifest.read_json(MANIFEST).get("version")) != FORMAT_VERSION:
            message = f"the index's format is {version!r}; this ANGIE reads {FORMAT_VERSION}"
            raise ModelError(message, manifest.place(MANIFEST))

    @classmethod
    def open_or_create(cls, folder: PathLike) -> "Index":
        path = Path(folder)
        if not is_index(path):
            # Hidden drafts and the folder of entries may be those of a run that began just now.
            others = (p for p in path.glob("[!.]*") if p.name not in (ENTRIES, MANIFEST))
            if path.is_file() or any(others) or _holds_strangers(path):
                raise UsageError("this is not an index; name a new folder", Place(str(folder)))
            (path / ENTRIES).mkdir(parents=True, exist_ok=True)
            Model(path).write_json(MANIFEST, {"format": "angie index", "version": FORMAT_VERSION})
        return cls(path)

    def recordings(self) -> list[IndexedRecording]:
        """By id. A damaged entry comes with its `problem`. A shared id gives way to the path."""
        return with_distinct_ids(self.as_stored())

    def as_stored(self) -> list[IndexedRecording]:
        entries = (self.folder / ENTRIES).glob("[!.]*.safetensors")
        return sorted(map(self._describe, entries), key=lambda r: (r.id, r.path, r.start))

    def tidy(self, coming: Iterable[Recording] = (), *, prune: bool = False) -> None:
        """Drops damaged entries, and those of `coming` Kaldi segments whose times have changed.

        With `prune`, also those whose recordings are gone.
        """
        sources = {(each.id, *source_of(each)) for each in coming}
        names = {source[:2] for source in sources}
        for old in self.as_stored():
            source = old.id, *source_of(old)
            is_recut = source[:2] in names and source not in sources
            if old.problem or is_recut or (prune and not old.path.exists()):
                old.entry.unlink(missing_ok=True)

    def store(self, recording: Recording, making: Making, passages: Iterable[Passage]) -> Path:
        arrays: dict[str, np.ndarray] = {}
        spans = []
        for number, (window, backdrop) in enumerate(passages):
            named = window.graph.pack() | backdrop._asdict()
            arrays |= {f"{number}.{name}": array for name, array in named.items()}
            spans.append([window.start, window.end if window.end < math.inf else None])
        path, start, end = source = source_of(recording)
        # The path from the index serves when both are moved, and the whole one when it moves alone.
        paths = [_relative(path, self.folder), path]
        header = {"id": recording.id, "paths": paths, "start": start, "end": end}
        name = hashlib.sha256(ascii(source).encode()).hexdigest()[:24]
        entry = self.folder / ENTRIES / f"{name}.safetensors"
        write_arrays(entry, arrays, header | {"making": vars(making), "windows": spans})
        return entry

    def _describe(self, entry: Path) -> IndexedRecording:
        try:
            header = read_header(entry)
            near, whole = (Path(os.path.normpath(self.folder / path)) for path in header["paths"])
            lasts = [number for number, (_, end) in enumerate(header["windows"]) if end is None]
            return IndexedRecording(
                str(header["id"]),
                whole if near != whole and whole.exists() and not near.exists() else near,
                float(header["start"]),
                header["end"],
                entry=entry,
                making=Making(**header["making"]),
                tracks=tuple(last - before for before, last in pairwise([-1, *lasts])),
            )
        except (AngieError, KeyError, TypeError, ValueError):
            problem = f"{entry} is damaged; run `angie index` again"
            return IndexedRecording(entry.stem, entry, problem=problem, entry=entry)


def find_sources(sources: Sequence[PathLike]) -> Found:
    """Like `find_recordings`, where an index may stand among the sources."""
    found = find_recordings(source for source in sources if not is_index(source))
    # An index kept among its recordings is no stray file.
    found.skipped = [
        p for p in found.skipped if not (is_index(p.parent) or is_index(p.parent.parent))
    ]
    for folder in dict.fromkeys(Path(source).resolve() for source in sources if is_index(source)):
        found.recordings = with_distinct_ids([*found.recordings, *Index(folder).recordings()])
    return found


def stored_passages(entry: Path, front_end: FrontEnd) -> tuple[Making, Iterator[Passage]]:
    """Each window is unpacked only when it is reached, so long recordings take little memory."""
    try:
        arrays, header = read_arrays(entry)
        making = Making(**header["making"])
    except (ModelError, KeyError, TypeError):
        raise InputError(f"{entry} is damaged; run `angie index` again") from None
    if making.acoustics != front_end.fingerprint:
        raise ModelError(
            "this index was made with another acoustic model; search it with the same --acoustics "
            "and --model, or run `angie index` again",
            Place(str(entry.parent.parent)),
        )
    return making, _unpacked(entry, arrays, header, front_end)


def _unpacked(
    entry: Path, arrays: dict[str, np.ndarray], header: dict[str, Any], front_end: FrontEnd
) -> Iterator[Passage]:
    try:
        parts: dict[str, dict[str, np.ndarray]] = {}
        for key, array in arrays.items():
            number, name = key.split(".")
            parts.setdefault(number, {})[name] = array
        for position, (start, end) in enumerate(header["windows"]):
            part = parts[str(position)]
            graph = PhoneGraph.unpack(part, front_end.phones, front_end.states)
            backdrop = Backdrop(*(part[name] for name in Backdrop._fields))
            if not backdrop.fits(len(graph.times)):
                raise ValueError
            yield Passage(Window(graph, float(start), float(end or math.inf)), backdrop)
    except (KeyError, ModelError, TypeError, ValueError):
        raise InputError(str(damaged(entry, "its arrays do not fit each other"))) from None


def with_distinct_ids(recordings: Sequence[Any]) -> list[Any]:
    taken: set[str] = set()
    distinct = []
    for recording in recordings:
        name = recording.id
        if name in taken:
            name = recording.path.with_suffix("").as_posix()
        while name in taken:
            name += "'"
        taken.add(name)
        distinct.append(recording if name == recording.id else replace(recording, id=name))
    return distinct


def _holds_strangers(folder: Path) -> bool:
    return any(path.suffix != ".safetensors" for path in (folder / ENTRIES).glob("*"))


def _relative(path: str, folder: Path) -> str:
    try:
        return os.path.relpath(path, folder)
    except ValueError:  # on another drive
        return path
