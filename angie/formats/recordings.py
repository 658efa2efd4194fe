"""What an AUDIO argument names: a file, a folder searched to any depth, or a Kaldi data folder."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from angie.files import PathLike
from angie.formats import kaldi
from angie.formats.transcripts import line_id, read_label_file

_AUDIO_SUFFIXES = (
    ".3gp .aac .ac3 .aif .aifc .aiff .amr .ape .au .avi .caf .flac .flv .m2ts .m4a .m4b .m4v .mka "
    ".mkv .mov .mp2 .mp3 .mp4 .mpeg .mpg .mts .nist .oga .ogg .ogv .opus .rf64 .snd .sph .w64 .wav "
    ".wave .webm .wma .wmv .wv"
)
AUDIO_SUFFIXES = frozenset(_AUDIO_SUFFIXES.split())
TRANSCRIPT_SUFFIXES = (".lab", ".txt", ".LAB", ".TXT")


@dataclass(frozen=True)
class Recording:
    """One input of an audio job.

    `start` and `end` are a Kaldi segment's seconds within `path`. `problem` says why the input
    cannot be used; it keeps its place in the batch and fails there, under its own name.
    """

    id: str
    path: Path
    start: float = 0.0
    end: float | None = None
    text: str | None = None
    problem: str | None = None

    def transcript(self) -> str | None:
        """The Kaldi `text`, or else a .lab or .txt file beside the audio."""
        if self.text is not None or self.start or self.end is not None:
            return self.text
        for suffix in TRANSCRIPT_SUFFIXES:
            if (beside := self.path.with_suffix(suffix)).is_file():
                return read_label_file(beside)
        return None

    def transcript_in(self, transcripts: Mapping[str, Sequence[str]]) -> str | None:
        """Its line of `read_transcripts`. The file's name or path serves as an id too."""
        parts = self.path.absolute().parts if self.end is None and not self.start else ()
        paths = (Path(*parts[first:]).as_posix() for first in range(len(parts)))
        for key in map(line_id, (self.id, self.id + self.path.suffix, *paths)):
            if key in transcripts:
                return " ".join(transcripts[key])
        return None


@dataclass
class Found:
    """The recordings in order, and the files of a searched folder that were not taken for audio."""

    recordings: list[Recording] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)


class _Candidate(NamedTuple):
    recording: Recording
    longer_ids: tuple[str, ...]  # tried in turn while another input has the same id


def find_recordings(sources: Iterable[PathLike]) -> Found:
    """List the recordings of AUDIO arguments, each under an id that no other has."""
    found = Found()
    candidates: list[_Candidate] = []
    for source in map(Path, sources):
        if kaldi.is_data_folder(source):
            candidates += _data_folder(source)
        elif source.is_dir():
            audio, skipped = _search(source)
            candidates += (_file(path, path.relative_to(source)) for path in audio)
            found.skipped += skipped
        else:
            candidates.append(_file(source, Path(source.name)))
    found.recordings = _with_distinct_ids(candidates)
    return found


def is_audio(path: Path) -> bool:
    # Hidden files include the `._name.wav` stubs that macOS leaves on foreign disks.
    return path.suffix.lower() in AUDIO_SUFFIXES and not path.name.startswith(".")


def _file(path: Path, name: Path) -> _Candidate:
    recording = Recording(
        _less_suffix(name),
        path,
        problem=None if path.exists() else f"{path}: no such file or folder",
    )
    return _Candidate(recording, (_as_id(name), _less_suffix(path), _as_id(path)))


def _less_suffix(path: Path) -> str:
    return _as_id(path).removesuffix(path.suffix)


def _as_id(path: Path) -> str:
    """A file's name may be any bytes, but an id is text."""
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")


def _search(folder: Path) -> tuple[list[Path], list[Path]]:
    files = sorted(_files_below(folder))
    audio = list(filter(is_audio, files))
    used = {p.with_suffix(suffix) for p in audio for suffix in (p.suffix, *TRANSCRIPT_SUFFIXES)}
    return audio, [path for path in files if path not in used]


def _files_below(folder: Path) -> Iterator[Path]:
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders.sort()
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        yield from (Path(parent, name) for name in names)


def _data_folder(folder: Path) -> Iterator[_Candidate]:
    table = folder / kaldi.AUDIO_TABLE
    entries = kaldi.read_table(table)
    texts = kaldi.read_table(folder / "text") if (folder / "text").is_file() else {}
    if (folder / "segments").is_file():
        segments = kaldi.read_segments(folder / "segments")
    else:
        segments = {key: kaldi.Segment(key, 0.0, None) for key in entries}
    for key, (audio_key, start, end) in segments.items():
        entry = entries.get(audio_key, "")
        problem = None
        if not entry:
            problem = f"{table} names no audio for {audio_key!r}"
        elif entry.endswith("|"):
            problem = f"{table}: {audio_key!r} is a command, and those are never run; name a file"
        path = table if problem else _entry_path(folder, entry)
        recording = Recording(key, path, start, end, texts.get(key), problem)
        yield _Candidate(recording, ((folder / key).as_posix(),))


def _entry_path(folder: Path, entry: str) -> Path:
    """Kaldi's recipes write paths from the working directory, portable folders from their own."""
    typed = entry.strip('"')
    names = [typed, typed.replace("\\", "/")]  # as Windows writes them
    paths = (Path(start, name) for name in names for start in (folder, ""))
    return next(filter(os.path.exists, paths), folder / typed)


def _with_distinct_ids(candidates: list[_Candidate]) -> list[Recording]:
    if len({candidate.recording.id for candidate in candidates}) == len(candidates):
        return [candidate.recording for candidate in candidates]
    # An input that was named twice is one input.
    unique: dict[tuple[str, str], _Candidate] = {}
    for candidate in candidates:
        unique.setdefault(
            (candidate.recording.id, os.path.realpath(candidate.recording.path)), candidate
        )
    candidates = list(unique.values())
    ids = [candidate.recording.id for candidate in candidates]
    for attempt in range(3):
        counts = Counter(ids)
        ids = [
            longer[min(attempt, len(longer) - 1)] if counts[key] > 1 else key
            for key, (_, longer) in zip(ids, candidates, strict=True)
        ]
    taken: set[str] = set()
    recordings = []
    for key, (recording, _) in zip(ids, candidates, strict=True):
        while key in taken:
            key += "'"
        taken.add(key)
        recordings.append(replace(recording, id=key))
    return recordings
