"""`angie pronounce` and `angie spell`."""

import gc
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from angie.cli.common import (
    FileOption,
    JobsOption,
    ModelOption,
    OutOption,
    Output,
    WordsOption,
    log,
    output,
    text_inputs,
)
from angie.errors import InputError

if TYPE_CHECKING:
    from angie.jobs.pronounce import Pronunciation, Pronunciations

Result = TypeVar("Result")
Format = Literal["tsv", "json", "cmudict", "lexiconp", "mfa", "ipa"]

NBestOption = Annotated[
    int | None,
    typer.Option("--nbest", min=1, help="At most this many. Default: all known, or one guess."),
]
GuessOption = Annotated[bool, typer.Option("--guess", help="Ignore the dictionary.")]

_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # results are many small objects, with no cycles
_CHUNK = 4000  # inputs, which bounds the memory of a long list


def pronounce(
    texts: Annotated[list[str] | None, typer.Argument(metavar="[WORD]...")] = None,
    file: FileOption = None,
    nbest: NBestOption = None,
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
    format: Annotated[Format, typer.Option()] = "tsv",
    out: OutOption = None,
    jobs: JobsOption = None,
) -> None:
    """Pronounce words, numbers and phrases: from the dictionary, or else by a guess."""
    from angie.jobs.pronounce import Pronouncer

    inputs, pronouncer = text_inputs(texts, file), Pronouncer(model, words=words)
    details = details or format == "ipa"  # whose stress marks stand before syllables

    def work(chunk: list[str]) -> "list[Pronunciations | InputError]":
        return pronouncer.pronounce_all(
            chunk, nbest=nbest, guess=guess, stress=stress, details=details
        )

    with output(out) as results:
        for result in _successes(work, inputs, jobs, results, as_json=format == "json"):
            if only_guessed and result.source != "guess":
                continue
            if format == "json":
                results.json(_record(result))
            else:
                results.line("\n".join(_lines(result, format)))


def spell(
    phonemes: Annotated[list[str] | None, typer.Argument(metavar='["N AY1 T"]...')] = None,
    file: FileOption = None,
    nbest: NBestOption = None,
    guess: GuessOption = False,
    words: WordsOption = None,
    model: ModelOption = None,
    format: Annotated[Literal["tsv", "json"], typer.Option()] = "tsv",
    out: OutOption = None,
    jobs: JobsOption = None,
) -> None:
    """Spell strings of phonemes: from the dictionary, or else by a guess."""
    from dataclasses import asdict
    from functools import partial

    from angie.jobs.pronounce import Pronouncer

    inputs = text_inputs(phonemes, file)
    work = partial(Pronouncer(model, words=words).spell_all, nbest=nbest, guess=guess)
    with output(out) as results:
        for result in _successes(work, inputs, jobs, results, as_json=format == "json"):
            if format == "json":
                results.json(asdict(result))
                continue
            for each in result.spellings:
                typed = " ".join(result.input.split())
                results.line(f"{typed}\t{each.spelling}\t{each.probability}\t{result.source}")


def _successes(
    work: Callable[[list[str]], list[Result | InputError]],
    inputs: list[str],
    jobs: int | None,
    results: Output,
    *,
    as_json: bool,
) -> Iterator[Result]:
    """Each input's result, in order. Failures are reported on the way."""
    from angie.jobs.batches.threads import map_in_order

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    chunks = [inputs[first : first + _CHUNK] for first in range(0, len(inputs), _CHUNK)]
    for chunk, outcomes in map_in_order(work, chunks, jobs):
        for text, outcome in zip(chunk, outcomes, strict=True):
            if isinstance(outcome, InputError):
                results.fail("input", text, outcome, as_json=as_json)
            else:
                yield outcome


def _record(result: "Pronunciations") -> dict[str, Any]:
    own = [
        {name: value for name in each.__slots__ if (value := getattr(each, name)) is not None}
        for each in result.pronunciations
    ]
    return {"input": result.input, "source": result.source, "pronunciations": own}


def _lines(result: "Pronunciations", format: Format) -> list[str]:
    from angie.formats.phonemes import to_ipa
    from angie.formats.pronunciations import dictionary_lines

    typed, own = " ".join(result.input.split()), result.pronunciations
    if format in ("tsv", "json"):
        return [
            f"{typed}\t{each.phonemes}\t{each.probability}\t{result.source}\t{each.reading}"
            + _detail_columns(each)
            for each in own
        ]
    if own[0].reading != typed.lower():
        log.info("%s is read as: %s", typed, own[0].reading)
    if format == "ipa":
        return [f"{typed}\t{to_ipa([s.split() for s in each.syllables or ()])}" for each in own]
    return dictionary_lines(format, typed, [(each.phonemes, each.probability) for each in own])


def _detail_columns(each: "Pronunciation") -> str:
    if not (each.syllables and each.morphs and each.alignment):
        return ""
    pairs = " ".join(f"{letters}:{phoneme}" for letters, phoneme in each.alignment)
    return f"\t{' . '.join(each.syllables)}\t{' + '.join(each.morphs)}\t{pairs}"
