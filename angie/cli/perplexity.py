"""`angie perplexity`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from angie.cli.common import ModelOption, OutOption, WordsOption, output
from angie.errors import InputError, UsageError
from angie.files import read_lines

if TYPE_CHECKING:
    from angie.jobs.words.vocabulary import Vocabulary

Input = Literal["words", "phonemes", "phones", "alignments"]
INPUT_HELP = (
    "What a line holds: a sentence; dictionary phonemes or surface phones, with | between words; "
    "or the JSON of `angie align`. Default: alignments for a .json or .jsonl file, else words."
)


def perplexity(
    file: Annotated[str, typer.Argument(help="One utterance a line; - is standard input.")],
    input: Annotated[Input | None, typer.Option(help=INPUT_HELP)] = None,
    lm: Annotated[
        Literal["columns", "short-columns"],
        typer.Option(help="short-columns looks back one column only."),
    ] = "columns",
    format: Literal["text", "json"] = "text",
    words: WordsOption = None,
    model: ModelOption = None,
    out: OutOption = None,
) -> None:
    """Perplexity for each phone and word edge, summed over parses."""
    from angie.evaluation.perplexity import Perplexity, StringScorer, aligned_string, pooled
    from angie.formats.alignments import read_aligned_words
    from angie.jobs.words.vocabulary import Vocabulary
    from angie.sublexical.histories import column_network
    from angie.sublexical.language import Language

    input = input or ("alignments" if file.lower().endswith((".json", ".jsonl")) else "words")
    language = Language(model)
    lines: list[tuple[str, list[str] | InputError]]
    if input == "alignments":
        pause = language.phone_rules.pause or ""
        lines = [
            (" ".join(word.text or "" for word in each), aligned_string(each, pause))
            for each in read_aligned_words(file)
        ]
    elif input == "words":
        lines = list(
            _pronounced([line for _, line in read_lines(file)], Vocabulary(language, words))
        )
    else:
        lines = [(line, line.replace("|", " | ").split()) for _, line in read_lines(file)]
    if not lines:
        raise UsageError(f"there is nothing to score in {file}")

    network = column_network(language) if lm == "columns" else language.spoken_columns.network
    scorer = StringScorer(language, network, dictionary=input in ("words", "phonemes"))
    scores = iter(scorer.scores([each for _, each in lines if isinstance(each, list)]))
    with output(out) as results:
        scored = []
        for line, string in lines:
            score = string if isinstance(string, InputError) else next(scores)
            if isinstance(score, Perplexity):
                scored.append(score)
            else:
                results.fail("input", line, score, as_json=format == "json")
        if scored and format == "json":
            total = pooled(scored)
            results.json({"perplexity": total.value, **vars(total), "utterances": len(scored)})
        elif scored:
            total = pooled(scored)
            results.line(
                f"perplexity {total.value:.3f}: {total.tokens} tokens, {len(scored)} utterances"
            )


def _pronounced(
    sentences: list[str], vocabulary: "Vocabulary"
) -> Iterator[tuple[str, list[str] | InputError]]:
    """Each sentence in its words' first pronunciations."""
    from angie.evaluation.perplexity import WORD_EDGE

    tokens = list(dict.fromkeys(token for sentence in sentences for token in sentence.split()))
    strings: dict[str, list[str]] = {}
    faults, terms, spelled = {}, [], vocabulary.language.spelled
    for token, term in zip(tokens, vocabulary.look_up(tokens), strict=True):
        if isinstance(term, InputError):
            faults[token] = term
            continue
        terms.append(term)
        symbols = term.pronunciations[0].symbols if term.pronunciations else ()
        strings[token] = [*(spelled[symbol] or WORD_EDGE for symbol in symbols), WORD_EDGE]
    vocabulary.report_guesses(terms)
    for sentence in sentences:
        fault = next((faults[token] for token in sentence.split() if token in faults), None)
        yield sentence, fault or [each for token in sentence.split() for each in strings[token]]
