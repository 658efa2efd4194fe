"""`angie spot`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from angie.cli.audio import (
    AcousticsOption,
    ChannelOption,
    LiveAudioArgument,
    PhoneMapOption,
    wants_live,
)
from angie.cli.common import JobsOption, ModelOption, OutOption, WordsOption, format_for
from angie.errors import UsageError

FillerName = Literal[
    "phone-bigram", "pseudo-words", "syllables", "morphs", "words+pseudo-words", "words", "ngram"
]
FillerOption = Annotated[
    FillerName | None,
    typer.Option(
        help="What explains the speech around keywords. Default: ngram, if the model has one."
    ),
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
]
Format = Literal["table", "tsv", "json", "ctm", "audacity", "html"]


def spot(
    audio: LiveAudioArgument,
    keyword: Annotated[
        list[str] | None, typer.Option("-k", "--keyword", help="A word or phrase; may be repeated.")
    ] = None,
    keywords: Annotated[
        list[Path] | None, typer.Option(help="A file with one phrase a line; may be repeated.")
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(help="The least confidence; 0 gives every candidate. Default: 0.5."),
    ] = None,
    false_alarms: Annotated[
        float | None, typer.Option(help="Set the threshold for this many per keyword per hour.")
    ] = None,
    top: Annotated[int | None, typer.Option(min=1, help="Keep each keyword's best hits.")] = None,
    filler: FillerOption = None,
    format: Annotated[
        Format | None, typer.Option(help="Default: by the name of --out, else table.")
    ] = None,
    clips: Annotated[
        Path | None, typer.Option(help="A folder for a WAV file of each hit, and a CSV of them.")
    ] = None,
    rate: Annotated[
        int | None, typer.Option(help="Of bare samples on standard input, in Hz.")
    ] = None,
    scheduler: SchedulerOption = None,
    words: WordsOption = None,
    model: ModelOption = None,
    acoustics: AcousticsOption = None,
    channel: ChannelOption = None,
    phone_map: PhoneMapOption = None,
    jobs: JobsOption = None,
    out: OutOption = None,
) -> None:
    """Find words and phrases in recordings."""
    from angie.cli.spot_run import SpotRun
    from angie.formats.keywords import keyword_of, read_keywords

    listed = [
        *map(keyword_of, keyword or []),
        *(k for path in keywords or [] for k in read_keywords(path)),
    ]
    if not any(each.text for each in listed):
        raise UsageError("there is no keyword: give some with -k, or a list with --keywords")
    form = format_for(format, out, ("tsv", "json", "ctm", "html"))
    is_live = wants_live(audio, rate)
    if is_live and (top or clips or scheduler or form in ("html", "audacity")):
        raise UsageError("live audio goes without --top, --clips, --scheduler, html or audacity")
    settings = {
        "keywords": listed,
        "threshold": threshold,
        "false_alarms": false_alarms,
        "words": words and words.absolute(),
        **scanner_settings(model, acoustics, filler, channel, phone_map),
    }
    if is_live:
        SpotRun(settings, form, out).listen(rate)
    else:
        SpotRun(settings, form, out, top, clips).search(audio, jobs, scheduler)


def scanner_settings(
    model: Path | None,
    acoustics: str | None,
    filler: str | None,
    channel: int | None,
    phone_map: Path | None,
) -> dict[str, Any]:
    """With absolute paths, since a cluster's workers run in folders of their own."""
    is_path = acoustics not in (None, "neural", "gaussian")
    return {
        "model": model and model.absolute(),
        "acoustics": Path(acoustics or "").absolute() if is_path else acoustics,
        "filler": filler,
        "channel": channel,
        "phone_map": phone_map and phone_map.absolute(),
    }
