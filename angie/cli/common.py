"""Options and output that the commands share."""

import json
import logging
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer

from angie.errors import AngieError, Place, UsageError
from angie.files import replacing
from angie.formats.phonemes import is_arpabet
from angie.formats.tables import SOUND_HEADING, WORD_HEADING, read_list, row_text

log = logging.getLogger("angie")

ModelOption = Annotated[
    Path | None, typer.Option("--model", help="A model folder. Default: the shipped English.")
]
OutOption = Annotated[
    Path | None, typer.Option("--out", help="Write the results here, not to standard output.")
]
ModelOutOption = Annotated[Path, typer.Option("--out", help="The model folder to write.")]
JobsOption = Annotated[
    int | None, typer.Option("--jobs", min=1, help="Threads to use in all. Default: every core.")
]
FileOption = Annotated[
    str | None, typer.Option("--file", help="Read one input a line; - is standard input.")
]
GrammarOption = Annotated[
    Path | None, typer.Option("--grammar", help="A grammar file or folder, for the model's own.")
]
WordsOption = Annotated[
    Path | None, typer.Option("--words", help="A lexicon of your own, which overrides the model's.")
]
NBestOption = Annotated[int, typer.Option("--nbest", min=1, help="How many results for an input.")]


@dataclass
class Output:
    """Where a command's results go, and whether any input has failed."""

    stream: TextIO
    failures: int = 0

    def line(self, text: str) -> None:
        self.stream.write(text + "\n")

    def row(self, *cells: object) -> None:
        self.line(row_text(cells))

    def json(self, record: Mapping[str, Any]) -> None:
        self.line(json.dumps(record, ensure_ascii=False, allow_nan=False))

    def fail(self, key: str, name: str, error: AngieError | str, *, as_json: bool) -> None:
        """Names a failed input. `key` is "input" or "id", as the command's records have it."""
        self.failures += 1
        log.error("failed: %s: %s", name if len(name) <= 80 else name[:80] + "...", error)
        if as_json:
            self.json({key: name, "error": str(error)})


@contextmanager
def output(out: Path | None) -> Iterator[Output]:
    """Opens the results, atomically if they are a file. Exits with 1 if any input failed."""
    if out is None or str(out) in ("-", "/dev/stdout"):
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        results = Output(sys.stdout)
        yield results
        sys.stdout.flush()
    elif out.is_dir():
        raise UsageError("this is a folder, and this format is one file", Place(str(out)))
    else:
        with replacing(out) as draft, draft.open("w", 1 << 16, "utf-8", "backslashreplace") as file:
            results = Output(file)
            yield results
    if results.failures:
        raise typer.Exit(1)


def format_for(
    format: str | None, out: Path | None, formats: Sequence[str], default: str = "table"
) -> str:
    """The format that was named, or else that of the ending of --out, or else the default."""
    ending = out.suffix.lower().lstrip(".").replace("jsonl", "json") if out else ""
    return format or (ending if ending in formats else default)


def text_inputs(
    arguments: list[str] | None, file: str | None, *, phones: bool = False
) -> list[str]:
    """The inputs on the command line and then those in --file, less the blank ones."""
    if not arguments and file is None:
        raise UsageError("there is no input: give some as arguments, or with --file")
    typed = [argument.strip() for argument in arguments or [] if argument.strip()]
    if doubt := _doubt_about(typed, phones):
        log.warning(doubt)
    if file is None:
        return typed
    return typed + read_list(file, SOUND_HEADING if phones else WORD_HEADING)


def _doubt_about(typed: list[str], phones: bool) -> str | None:
    """Slips that would give an answer, but not the one wanted."""
    for text in typed:
        if "." in text and os.path.isfile(text):  # noqa: PTH113 - Path raises on a long name
            return f"{text} is taken as typed; to read that file, give it with --file"
        if not phones and any(each[-1] in "012" and is_arpabet(each) for each in text.split()):
            return f"{text} is read as words; phonemes go to `spell` or `parse --phones`, in quotes"
    if phones and typed[1:] and all(map(is_arpabet, typed)):
        return "each argument is one input; put a word's phonemes together in quotes"
    return None
