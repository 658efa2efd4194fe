"""`angie align`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from angie.cli.audio import (
    AcousticsOption,
    AudioArgument,
    ChannelOption,
    PhoneMapOption,
    recordings_of,
)
from angie.cli.common import JobsOption, ModelOption, OutOption, WordsOption
from angie.errors import UsageError
from angie.formats.recordings import Recording
from angie.formats.transcripts import read_transcripts

Format = Literal["table", "json", "textgrid", "ctm", "svg"]
Tier = Literal["words", "morphs", "syllables", "phones"]
TranscriptsOption = Annotated[
    Path | None, typer.Option("--transcripts", help="Kaldi text, or a table of ids and words.")
]


def align(
    audio: AudioArgument,
    text: Annotated[str | None, typer.Option(help="The transcript of one recording.")] = None,
    transcripts: TranscriptsOption = None,
    format: Annotated[
        Format | None,
        typer.Option(case_sensitive=False, help="Default: by the ending of --out, else a table."),
    ] = None,
    tier: Annotated[Tier, typer.Option(help="The tier that a CTM file holds.")] = "words",
    min_fit: Annotated[
        float | None,
        typer.Option(min=0, max=1, help="Refuse a transcript that fits less well. 0 forces it."),
    ] = None,
    out: OutOption = None,
    words: WordsOption = None,
    phone_map: PhoneMapOption = None,
    channel: ChannelOption = None,
    model: ModelOption = None,
    acoustics: AcousticsOption = None,
    jobs: JobsOption = None,
) -> None:
    """Find the times of a transcript's words, morphs, syllables and phones.

    Without --text or --transcripts, a transcript comes from the Kaldi folder, or from a .lab or
    .txt file beside the audio. For TextGrids and pictures of several recordings, --out is a folder.
    """
    from angie.cli.align_output import write_alignments
    from angie.jobs.align import Aligner
    from angie.jobs.batches.batch import run_batch
    from angie.jobs.spotting.index import find_sources

    recordings = with_transcripts(recordings_of(audio, find_sources), text, transcripts)
    aligner = Aligner(model, acoustics, words=words, phone_map=phone_map, min_fit=min_fit)
    batch = run_batch(lambda each: aligner.align_recording(each, channel), recordings, jobs)
    write_alignments(batch, recordings, format, tier, channel, out)


def with_transcripts(
    recordings: list[Recording], text: str | None, transcripts: Path | None
) -> list[Recording]:
    if text is not None:
        if transcripts is not None or len(recordings) > 1:
            raise UsageError("--text serves one recording; for several, use --transcripts alone")
        return [replace(recordings[0], text=text)]
    if transcripts is None:
        return recordings
    table = read_transcripts(transcripts)
    given = [_given(each, table, transcripts) for each in recordings]
    if all(each.text is None for each in given):
        raise UsageError(f"no line of {transcripts} has a recording's id, such as {given[0].id!r}")
    return given


def _given(recording: Recording, table: dict[str, list[str]], path: Path) -> Recording:
    text = recording.transcript_in(table)
    lacking = f"{path} has no line for this id" if text is None else None
    return replace(recording, text=text, problem=recording.problem or lacking)
