"""`angie train acoustics`."""

from pathlib import Path
from typing import Annotated

import typer

from angie.cli.audio import AudioArgument, ChannelOption, recordings_of
from angie.cli.common import JobsOption, ModelOption, ModelOutOption, WordsOption, log
from angie.training.acoustics import COPIES, EPOCHS


def acoustics(
    audio: AudioArgument,
    out: ModelOutOption,
    model: ModelOption = None,
    words: WordsOption = None,
    neural: Annotated[
        bool, typer.Option(help="Train the neural front end as well as the gaussian one.")
    ] = True,
    rules: Annotated[
        bool, typer.Option(help="Let phonemes have the variants that the phone rules give.")
    ] = True,
    copies: Annotated[
        int, typer.Option(min=1, max=100, help="Copies of the audio; all but one are degraded.")
    ] = COPIES,
    epochs: Annotated[
        int, typer.Option(min=3, max=1000, help="Passes of the neural head.")
    ] = EPOCHS,
    work: Annotated[
        Path | None,
        typer.Option(help="Where finished steps are kept, to resume from. Default: OUT.work."),
    ] = None,
    channel: ChannelOption = None,
    jobs: JobsOption = None,
) -> None:
    """Train acoustic models on transcribed audio, into a copy of the model.

    Transcripts are a Kaldi folder's `text`, or .lab or .txt files beside the audio. Run the same
    command again to go on after an interruption.
    """
    from angie.training.acoustics.pipeline import train_acoustics

    recordings = recordings_of(audio)
    failures = train_acoustics(
        recordings,
        out,
        model=model,
        words=words,
        neural=neural,
        rules=rules,
        copies=copies,
        epochs=epochs,
        channel=channel,
        jobs=jobs,
        work=work,
    )
    log.info("Wrote %s; %d of %d recordings were left out.", out, len(failures), len(recordings))
    if failures:
        raise typer.Exit(1)
