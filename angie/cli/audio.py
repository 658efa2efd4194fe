"""Arguments, progress and output that the commands which take audio share."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from angie.cli.common import Output, log, output
from angie.errors import Place, UsageError, some
from angie.files import write_text
from angie.formats.recordings import TRANSCRIPT_SUFFIXES, Found, Recording, find_recordings
from angie.jobs.batches.batch import Failure

Result = TypeVar("Result")

AudioArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="AUDIO...", help="Audio or video files, folders of them, or Kaldi data folders."
    ),
]
LiveAudioArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="AUDIO...", help="Files, folders, Kaldi folders, indexes, or - for live audio."
    ),
]
AcousticsOption = Annotated[
    str | None,
    typer.Option(
        "--acoustics", help="neural (the default), gaussian, or a trained model's folder."
    ),
]
ChannelOption = Annotated[
    int | None, typer.Option("--channel", min=1, help="Hear only this channel. Default: all.")
]
PhoneMapOption = Annotated[
    Path | None,
    typer.Option("--phone-map", help="Maps the model's phones onto those that the acoustics know."),
]


def wants_live(audio: Sequence[Path], rate: int | None) -> bool:
    """Whether AUDIO is standard input."""
    is_live = "-" in map(str, audio)
    if is_live and len(audio) > 1:
        raise UsageError("live audio goes alone")
    if rate is not None and not is_live:
        raise UsageError("--rate is for bare samples on standard input, with - as AUDIO")
    return is_live


def recordings_of(
    sources: Iterable[Path], find: Callable[[list[Path]], Found] = find_recordings
) -> list[Recording]:
    """The recordings that AUDIO names. Skipped files are named on standard error."""
    sources = list(sources)
    found = find(sources)
    if found.skipped:
        log.warning("skipped, not audio: %s", some(found.skipped, 20))
    if not found.recordings:
        raise UsageError(f"there is no audio in {some(sources)}")
    return found.recordings


def successes(
    batch: Iterable[tuple[Recording, Result | Failure]],
    total: int,
    results: Output,
    *,
    as_json: bool,
) -> Iterator[tuple[Recording, Result]]:
    """Passes a batch's results on, names its failures, and shows progress on a terminal."""
    with _progress(total, results) as advance:
        for recording, result in batch:
            if isinstance(result, Failure):
                results.fail("id", recording.id, result.message, as_json=as_json)
            else:
                yield recording, result
            advance()


@contextmanager
def documents(
    out: Path | None, recordings: Sequence[Recording], suffix: str
) -> Iterator[tuple[Output, Callable[[Recording, str], None]]]:
    """For formats that hold one recording a file: yields the failure log and a writer.

    `out` is a folder, filled with `id + suffix`. A lone recording may instead go to standard
    output, or to a file whose name has that suffix.
    """
    to_folder = out is not None and str(out) != "-" and out.suffix.lower() != suffix.lower()
    if not to_folder and len(recordings) > 1:
        raise UsageError(f"a {suffix} file holds one recording; name a folder with --out")
    if to_folder and out and out.is_file():
        raise UsageError(f"this is neither a folder nor a {suffix} file", Place(str(out)))

    def target(recording: Recording, out: Path) -> Path:
        return out / file_name(recording.id, suffix) if to_folder else out

    for recording in recordings if out and suffix in TRANSCRIPT_SUFFIXES else ():
        _spare_transcript(recording.path.with_suffix(suffix), target(recording, Path(out or "")))
    with output(None) as results:

        def write(recording: Recording, text: str) -> None:
            if out is None or str(out) == "-":
                results.stream.write(text)
            else:
                write_text(target(recording, out), text)

        yield results, write


def _spare_transcript(beside: Path, target: Path) -> None:
    """Audacity's labels have the ending of a transcript. Earlier labels open with a time."""
    is_same = beside.is_file() and target.is_file() and target.samefile(beside)
    if is_same and not re.match(rb"\d+\.\d{6}\t|$", beside.read_bytes()):
        raise UsageError("this transcript would be lost; name another --out", Place(str(beside)))


def file_name(recording_id: str, suffix: str) -> Path:
    """A relative path for an id, which can never lead out of the output folder."""
    parts = recording_id.replace("\\", "%5C").replace(":", "%3A").split("/")
    safe = [{"": "%2F", ".": "%2E", "..": "%2E%2E"}.get(part, part) for part in parts]
    return Path("/".join(safe) + suffix)


@contextmanager
def _progress(total: int, results: Output) -> Iterator[Callable[[], None]]:
    # Results that scroll by on the same terminal are progress enough, and would tear the bar.
    if total < 2 or not sys.stderr.isatty() or results.stream.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("recordings", total=total)
        yield lambda: bar.advance(task)
