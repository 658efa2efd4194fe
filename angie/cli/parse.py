"""`angie parse`."""

from typing import Annotated, Literal

import typer

from angie.cli.common import (
    FileOption,
    GrammarOption,
    JobsOption,
    ModelOption,
    NBestOption,
    OutOption,
    WordsOption,
    format_for,
    log,
    output,
    text_inputs,
)
from angie.cli.text_batch import successes
from angie.errors import UsageError

Format = Literal["table", "json", "brackets", "svg"]
FORMAT_HELP = "Default: by the ending of --out, else a table."
Input = Literal["words", "phones"]


def parse(
    word: Annotated[list[str] | None, typer.Argument(help="Words or phrases.")] = None,
    phones: Annotated[
        list[str] | None,
        typer.Option(help='Phonemes ("K AE1 T") or surface phones ("kcl k ae q"); | parts words.'),
    ] = None,
    file: FileOption = None,
    kind: Annotated[
        Input, typer.Option("--input", help="What the arguments and --file hold.")
    ] = "words",
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail where the grammar does, with no repairs.")
    ] = False,
    lexicon: Annotated[
        bool | None,
        typer.Option(help="Look for known words in phones. Default: only in surface phones."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each column's terms, and the runner-up.")
    ] = False,
    nbest: NBestOption = 1,
    grammar: GrammarOption = None,
    words: WordsOption = None,
    model: ModelOption = None,
    style: Annotated[Format | None, typer.Option("--format", help=FORMAT_HELP)] = None,
    out: OutOption = None,
    jobs: JobsOption = None,
) -> None:
    """Parse words, phonemes or surface phones into syllable and morph trees."""
    from angie.cli.parse_run import ParseCall

    form = format_for(style, out, ("json", "svg"))
    if explain and form not in ("table", "json"):
        raise UsageError("--explain needs --format table or json")
    in_phones = kind == "phones"
    inputs = text_inputs(word, file, phones=in_phones) if word or file or not phones else []
    if words and (in_phones or not inputs):
        log.warning("--words is for typed words; in phones, only the model's words are found")
    batches = (inputs, in_phones), (text_inputs(phones, None) if phones else [], True)
    drawn = []
    with output(out) as results:
        for texts, as_phones in batches:
            call = ParseCall(
                model, grammar, words, form, nbest, strict, lexicon, explain, as_phones
            )
            as_json, reads = form == "json", [grammar, words]
            for result in successes(
                call, texts, results, as_json=as_json, nbest=nbest, jobs=jobs, reads=reads
            ):
                if isinstance(result, str):
                    results.line(result)
                else:
                    drawn += result
        if drawn:
            from angie.formats.parse_svg import parse_svg

            results.line(parse_svg(drawn))
