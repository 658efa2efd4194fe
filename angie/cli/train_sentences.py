"""`angie train sentences`."""

from pathlib import Path
from typing import Annotated

import typer

from angie.cli.common import ModelOption, log
from angie.errors import UsageError


def sentences(
    grammar: Annotated[Path, typer.Argument(help="A JSGF grammar.")],
    text: Annotated[list[Path], typer.Argument(help="A sentence a line, or Kaldi data folders.")],
    out: Annotated[Path, typer.Option(help="The counts to write, for `recognize --counts`.")],
    unparsed: Annotated[
        Path | None, typer.Option(help="Write the sentences that have no full parse here.")
    ] = None,
    model: ModelOption = None,
) -> None:
    """Learn a sentence grammar's probabilities from examples."""
    from angie.files import write_text
    from angie.formats.jsgf.reader import load_jsgf
    from angie.jobs.words.vocabulary import Vocabulary
    from angie.sentence.parser import SentenceParser
    from angie.sublexical.language import Language
    from angie.training.running_text import RunningText
    from angie.training.sentences import train_sentences

    rules = load_jsgf(grammar)
    reader = RunningText(
        Vocabulary(Language(model), morphs=False), keep=SentenceParser(rules).words
    )
    examples = [sentence for path in text for sentence in reader.read(path)]
    counts, failed = train_sentences(rules, examples)
    if unparsed:
        write_text(unparsed, "".join(" ".join(words) + "\n" for words in failed))
    if len(failed) == len(examples):
        raise UsageError(f"{grammar} parses none of the {len(examples)} sentences")
    counts.save(out)
    parsed = len(examples) - len(failed)
    log.info(
        "%d of %d sentences (%.1f%%) have a full parse",
        parsed,
        len(examples),
        100 * parsed / len(examples),
    )
