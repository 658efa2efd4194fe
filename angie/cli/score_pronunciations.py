"""`angie score pronunciations`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from angie.cli.common import OutOption, log, output
from angie.errors import UsageError, some


def pronunciations(
    reference: Annotated[Path, typer.Argument(help="A pronouncing dictionary.")],
    result: Annotated[
        Path,
        typer.Argument(help="A dictionary, or the JSON of `angie pronounce` or `angie spell`."),
    ],
    stress: Annotated[bool, typer.Option(help="Count stress, if the reference marks it.")] = True,
    format: Annotated[Literal["text", "json"], typer.Option()] = "text",
    out: OutOption = None,
) -> None:
    """Word and phoneme error of guesses. A word is right if it matches any reference."""
    from angie.evaluation.pronunciations import answers_of, read_results, score_pronunciations
    from angie.formats.dictionary import phoneme_inventory, read_dictionary
    from angie.formats.phonemes import without_stress

    entries, (guesses, spelling) = read_dictionary(reference), read_results(result)
    inventory = tuple(phoneme_inventory(entries))
    stress = stress and inventory != without_stress(inventory)
    score = score_pronunciations(
        answers_of(entries, stress=stress, spelling=spelling),
        answers_of(guesses, stress=stress, spelling=spelling),
    )
    if len(score.missing) == score.words:
        raise UsageError(f"{reference} and {result} have no word in common")
    if score.missing:
        log.warning("no result, so counted as wrong: %s", some(score.missing))
    with output(out) as results:
        if format == "json":
            results.json(asdict(score) | {"stress": stress})
            return
        results.line(
            f"word error {score.word_error:.1%} of {score.words} words, "
            f"{'letter' if spelling else 'phoneme'} error {score.symbol_error:.1%}, "
            f"no answer right {score.nbest_error:.1%}; "
            f"stress {'counts' if stress else 'is ignored'}"
        )
