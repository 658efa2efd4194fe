"""`angie grammar`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from angie.cli.common import FileOption, JobsOption, OutOption, Output, log, output, text_inputs
from angie.errors import InputError, UsageError

if TYPE_CHECKING:
    from angie.jobs.development.trial import Corpus, Trial

app = typer.Typer(help="Write, check and compare grammars.", no_args_is_help=True)

GrammarArgument = Annotated[Path, typer.Argument(help="A grammar file or folder.")]
OptionalGrammar = Annotated[
    Path | None, typer.Argument(help="A grammar file or folder. Default: the model's.")
]
CorpusArgument = Annotated[
    Path | None, typer.Argument(help="A pronouncing dictionary. Default: the model's lexicon.")
]
PhonesOption = Annotated[
    bool, typer.Option("--phones", help="The corpus holds surface phones, an utterance a line.")
]
CountsOption = Annotated[
    Path | None,
    typer.Option(
        "--model", help="Whose counts to use. Default: the shipped English's, if they fit."
    ),
]
UntrainedOption = Annotated[
    bool, typer.Option("--untrained", help="Use the rules' weights, and no model's counts.")
]
FormatOption = Annotated[Literal["text", "json"], typer.Option("--format")]
TopOption = Annotated[int, typer.Option(min=1, help="How much of each list to print as text.")]


@app.command()
def check(
    grammar: GrammarArgument,
    model: CountsOption = None,
    untrained: UntrainedOption = False,
    style: FormatOption = "text",
    out: OutOption = None,
) -> None:
    """Report every fault and doubt, and run the grammar's examples. Exits with 1 on an error."""
    from angie.jobs.development.check import check_grammar
    from angie.jobs.development.trial import UNTRAINED

    if not grammar.exists():
        raise UsageError(f"{grammar}: no such file or folder")
    checked = check_grammar(grammar, UNTRAINED if untrained else model)
    with output(out) as results:
        results.failures = checked.errors
        for problem in checked.problems:
            _write(results, style, problem.to_json(), str(problem))
        counts = {
            "error": checked.errors,
            "warning": sum(problem.severity == "warning" for problem in checked.problems),
            "example": len(checked.grammar.examples) if checked.trial else 0,
        }
        totals = ", ".join(f"{n} {name}{'s' * (n != 1)}" for name, n in counts.items())
        log.info("%s: %s run", "failed" if checked.errors else "ok", totals)


@app.command()
def init(
    dictionary: Annotated[Path, typer.Argument(help="A pronouncing dictionary.")],
    out: Annotated[Path, typer.Option(help="The grammar file to write.")],
) -> None:
    """Draft a commented grammar from a dictionary."""
    from angie.formats.dictionary import read_dictionary
    from angie.grammar.loading import MAIN_FILE
    from angie.training.dictionary.starter_grammar import starter_grammar

    target = out / MAIN_FILE if out.is_dir() else out
    if target.is_file() and target.stat().st_size:
        raise UsageError(f"{target} exists; remove it or name another file")
    with output(target) as results:
        results.stream.write(starter_grammar(read_dictionary(dictionary)))
    if target.is_file():
        log.info("Wrote %s. Next: angie grammar coverage %s %s", target, target, dictionary)


@app.command()
def coverage(
    grammar: GrammarArgument,
    corpus: CorpusArgument = None,
    phones: PhonesOption = False,
    top: TopOption = 10,
    model: CountsOption = None,
    untrained: UntrainedOption = False,
    style: FormatOption = "text",
    out: OutOption = None,
) -> None:
    """Parse a corpus: what fails and why, how often each rule is used, what is ambiguous."""
    from angie.jobs.development.coverage import coverage
    from angie.jobs.development.reports import coverage_text

    report = coverage(_trial(grammar, model, untrained), _corpus(corpus, phones, model))
    with output(out) as results:
        _write(results, style, asdict(report), coverage_text(report, top))


@app.command()
def diff(
    before: GrammarArgument,
    after: GrammarArgument,
    corpus: CorpusArgument = None,
    phones: PhonesOption = False,
    top: TopOption = 20,
    model: CountsOption = None,
    untrained: UntrainedOption = False,
    style: FormatOption = "text",
    out: OutOption = None,
    jobs: JobsOption = None,
) -> None:
    """Compare two grammars over a corpus: words gained, lost and re-parsed, and perplexity."""
    from angie.jobs.development.diff import diff
    from angie.jobs.development.reports import diff_text

    trials = _trial(before, model, untrained), _trial(after, model, untrained)
    report = diff(*trials, _corpus(corpus, phones, model), jobs=jobs)
    with output(out) as results:
        _write(results, style, asdict(report), diff_text(report, top))


@app.command()
def generate(
    grammar: OptionalGrammar = None,
    count: Annotated[int, typer.Option(min=1, help="How many random words.")] = 20,
    seed: int = 0,
    word: Annotated[
        list[str] | None, typer.Option(help="List this word's surface pronunciations instead.")
    ] = None,
    file: FileOption = None,
    nbest: Annotated[int, typer.Option(min=1, max=1000, help="Pronunciations a word.")] = 5,
    model: CountsOption = None,
    untrained: UntrainedOption = False,
    style: Annotated[Literal["tsv", "json", "lexiconp", "mfa"], typer.Option("--format")] = "tsv",
    out: OutOption = None,
) -> None:
    """Draw random words from the model or, with --word or --file, list how words are said."""
    from angie.formats.pronunciations import dictionary_lines
    from angie.formats.tables import row_text
    from angie.jobs.development.generate import random_words, surface_pronunciations
    from angie.jobs.words.vocabulary import Vocabulary

    trial = _trial(grammar, model, untrained)
    if not word and file is None:
        if style not in ("tsv", "json"):
            raise UsageError(f"--format {style} needs --word or --file")
        with output(out) as results:
            for each in random_words(trial, count, seed):
                fields = each.spelling or "?", " . ".join(each.syllables), " ".join(each.units)
                _write(results, style, asdict(each), row_text(fields))
        return
    if not trial.trained:
        raise UsageError("words need a model's lexicon; name one with --model")
    texts, vocabulary = text_inputs(word, file), Vocabulary(trial.language)
    with output(out) as results:
        for text, term in zip(texts, vocabulary.look_up(texts), strict=True):
            try:
                if isinstance(term, InputError):
                    raise term
                vocabulary.report_guesses([term])
                ways = surface_pronunciations(trial.language, term, nbest)
            except InputError as error:
                results.fail("input", text, error, as_json=style == "json")
                continue
            if style == "json":
                listed = [{"phones": phones, "probability": p} for phones, p in ways]
                results.json({"input": text, "pronunciations": listed})
            elif style == "tsv":
                results.line("\n".join(row_text([text, phones, f"{p:.4g}"]) for phones, p in ways))
            else:
                results.line("\n".join(dictionary_lines(style, text, ways)))


@app.command()
def export(
    out: Annotated[Path, typer.Option(help="The folder for the transducer and its symbols.")],
    grammar: OptionalGrammar = None,
    model: CountsOption = None,
) -> None:
    """Write the column model as an OpenFst text transducer."""
    from angie.jobs.development.export import export_columns

    export_columns(_trial(grammar, model, False).probabilities, out)


def _write(results: Output, style: str, record: dict[str, Any], text: str) -> None:
    if style == "json":
        results.json(record)
    else:
        results.line(text)


def _trial(grammar: Path | None, model: Path | None, untrained: bool) -> "Trial":
    from angie.jobs.development.trial import UNTRAINED, Trial
    from angie.model import Model

    return Trial(grammar or Model.open(model).grammar_folder, UNTRAINED if untrained else model)


def _corpus(path: Path | None, phones: bool, model: Path | None) -> "Corpus":
    from angie.jobs.development.trial import Corpus

    if path is None:
        if phones:
            raise UsageError("--phones needs a corpus")
        return Corpus.of_lexicon(model)
    return Corpus.of_phones(path) if phones else Corpus.of_dictionary(path)
