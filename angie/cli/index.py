"""`angie index`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from angie.cli.audio import (
    AcousticsOption,
    AudioArgument,
    ChannelOption,
    PhoneMapOption,
    recordings_of,
    successes,
)
from angie.cli.common import JobsOption, ModelOption, log, output
from angie.cli.spot import FillerOption, SchedulerOption, scanner_settings
from angie.formats.recordings import Recording
from angie.jobs.batches.batch import run_batch


def index(
    audio: AudioArgument,
    out: Annotated[Path, typer.Option(help="The index's folder, new or to be added to.")],
    prune: Annotated[
        bool, typer.Option("--prune", help="Drop the entries whose recordings no longer exist.")
    ] = False,
    filler: FillerOption = None,
    scheduler: SchedulerOption = None,
    model: ModelOption = None,
    acoustics: AcousticsOption = None,
    channel: ChannelOption = None,
    phone_map: PhoneMapOption = None,
    jobs: JobsOption = None,
) -> None:
    """Listen to recordings once, so that `angie spot` can search them quickly for any word."""
    from angie.jobs.batches.cluster import run_on_cluster
    from angie.jobs.spotting.index import Index, find_sources

    recordings = recordings_of(audio, find_sources)
    store = Index.open_or_create(out)
    store.tidy(recordings, prune=prune)
    prepare = partial(
        _adder, store.folder, scanner_settings(model, acoustics, filler, channel, phone_map)
    )
    if scheduler:
        batch = run_on_cluster(scheduler, prepare, recordings)
    else:
        batch = run_batch(prepare(), recordings, jobs)
    with output(None) as results:
        added = [new for _, new in successes(batch, len(recordings), results, as_json=False)]
        log.info("%d indexed, %d up to date, in %s", sum(added), added.count(False), out)


def _adder(folder: Path, settings: dict[str, Any]) -> Callable[[Recording], bool]:
    from angie.jobs.spotting.scanner import Indexer

    return Indexer(folder, **settings).add
