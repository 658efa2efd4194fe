"""`angie pronounce` and `angie spell`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from angie.cli.common import (
    FileOption,
    JobsOption,
    ModelOption,
    OutOption,
    WordsOption,
    format_for,
    output,
    text_inputs,
)
from angie.cli.text_batch import successes

if TYPE_CHECKING:
    from angie.cli.pronounce_run import PronounceCall, SpellCall

Format = Literal["tsv", "json", "cmudict", "lexiconp", "mfa", "ipa"]
FORMAT_HELP = "Default: json if --out ends so, else tsv."

AtMostOption = Annotated[
    int | None,
    typer.Option("--nbest", min=1, help="At most this many. Default: all known, or one guess."),
]
GuessOption = Annotated[bool, typer.Option("--guess", help="Ignore the dictionary.")]


def pronounce(
    texts: Annotated[list[str] | None, typer.Argument(metavar="[WORD]...")] = None,
    file: FileOption = None,
    nbest: AtMostOption = None,
    guess: GuessOption = False,
    only_guessed: Annotated[
        bool, typer.Option("--only-guessed", help="Leave out what the dictionary has.")
    ] = False,
    stress: Annotated[bool, typer.Option(help="Keep the stress marks.")] = True,
    details: Annotated[
        bool, typer.Option("--details", help="Add syllables, morphs and each phoneme's letters.")
    ] = False,
    words: WordsOption = None,
    model: ModelOption = None,
    format: Annotated[Format | None, typer.Option(help=FORMAT_HELP)] = None,
    out: OutOption = None,
    jobs: JobsOption = None,
) -> None:
    """Pronounce words, numbers and phrases: from the dictionary, or else by a guess."""
    from angie.cli.pronounce_run import PronounceCall

    form = format_for(format, out, ["json"], "tsv")
    call = PronounceCall(model, words, form, nbest, guess, only_guessed, stress, details)
    _run(call, text_inputs(texts, file), out, jobs)


def spell(
    phonemes: Annotated[list[str] | None, typer.Argument(metavar='["N AY1 T"]...')] = None,
    file: FileOption = None,
    nbest: AtMostOption = None,
    guess: GuessOption = False,
    words: WordsOption = None,
    model: ModelOption = None,
    format: Annotated[Literal["tsv", "json"] | None, typer.Option(help=FORMAT_HELP)] = None,
    out: OutOption = None,
    jobs: JobsOption = None,
) -> None:
    """Spell strings of phonemes: from the dictionary, or else by a guess."""
    from angie.cli.pronounce_run import SpellCall

    call = SpellCall(model, words, format_for(format, out, ["json"], "tsv"), nbest, guess)
    _run(call, text_inputs(phonemes, file, phones=True), out, jobs)


def _run(
    call: "PronounceCall | SpellCall", inputs: list[str], out: Path | None, jobs: int | None
) -> None:
    as_json = call.style == "json"
    with output(out) as results:
        for text in successes(
            call, inputs, results, as_json=as_json, nbest=call.nbest, jobs=jobs, reads=[call.words]
        ):
            if text:
                results.line(text)
