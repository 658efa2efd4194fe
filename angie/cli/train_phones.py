"""`angie train phones`."""

from pathlib import Path
from typing import Annotated

import typer

from angie.cli.common import ModelOption, ModelOutOption


def phones(
    transcriptions: Annotated[
        list[Path],
        typer.Argument(
            help="Output of `angie align --format json`, or lines of WORDS <tab> PHONES."
        ),
    ],
    out: ModelOutOption,
    model: ModelOption = None,
) -> None:
    """Learn how often each phone rule applies, and the columns of running speech."""
    from angie.formats.phone_strings import read_transcriptions
    from angie.training.phones import train_phones

    read = [each for path in transcriptions for each in read_transcriptions(path)]
    train_phones(read, out, model=model)
