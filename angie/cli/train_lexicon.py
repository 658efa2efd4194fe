"""`angie train lexicon`."""

from pathlib import Path
from typing import Annotated

import typer

from angie.cli.common import ModelOutOption


def lexicon(
    dictionary: Annotated[Path, typer.Argument(help="A pronouncing dictionary.")],
    out: ModelOutOption,
    grammar: Annotated[
        Path | None, typer.Option(help="A grammar file or folder. Default: one is drafted.")
    ] = None,
    morphemes: Annotated[
        Path | None, typer.Option(help="Words cut into morphemes, to learn morphs from.")
    ] = None,
    network: Annotated[
        bool, typer.Option(help="Train the letter-to-sound network, which takes most of the time.")
    ] = True,
) -> None:
    """Make a model from a dictionary: its lexicon, its columns and its letter-to-sound."""
    from angie.formats.dictionary import read_dictionary
    from angie.training.dictionary.pipeline import train_dictionary_model

    train_dictionary_model(
        read_dictionary(dictionary),
        out,
        grammar=grammar,
        morphemes=morphemes,
        network=network,
        source=str(dictionary),
    )
