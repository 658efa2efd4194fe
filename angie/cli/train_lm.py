"""`angie train lm`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from angie.cli.common import ModelOption, WordsOption, log
from angie.cli.named_files import named_file
from angie.errors import UsageError

ARPA_SUFFIXES = (".arpa", ".lm", ".gz")


def lm(
    text: Annotated[list[Path], typer.Argument(help="A sentence a line, or Kaldi data folders.")],
    out: Annotated[
        Path,
        typer.Option(help="An ARPA file (.arpa, .lm, .gz), or a model folder to hold the n-gram."),
    ],
    order: Annotated[int, typer.Option(help="3 is a trigram.")] = 3,
    word_class: Annotated[
        list[str] | None,
        typer.Option(
            "--class", metavar="[NAME=]F", help="A class, such as city names: a member a line."
        ),
    ] = None,
    multiwords: Annotated[
        Path | None,
        typer.Option(help="Phrases to treat as one word, such as `going to`, one a line."),
    ] = None,
    word_counts: Annotated[
        Path | None, typer.Option(help="`word count` lines from a larger text, for the vocabulary.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Prune to about this many n-grams.")
    ] = None,
    network: Annotated[
        bool, typer.Option("--network", help="Train a small LSTM too. It needs the train extra.")
    ] = False,
    test: Annotated[Path | None, typer.Option(help="Report the perplexity of this text.")] = None,
    words: WordsOption = None,
    model: ModelOption = None,
) -> None:
    """Train a word n-gram, for `recognize --lm`."""
    from angie.formats.word_counts import read_word_counts
    from angie.jobs.words.pronounced_model import PronouncedModel
    from angie.jobs.words.vocabulary import Vocabulary
    from angie.model import Model
    from angie.sublexical.language import Language
    from angie.training.running_text import RunningText
    from angie.training.word_model import perplexity, train_word_model

    is_arpa = out.suffix.lower() in ARPA_SUFFIXES
    if network and is_arpa:
        raise UsageError("an ARPA file cannot hold a network: let --out name a model folder")
    if network and not (find_spec("torch") and find_spec("tokenizers")):
        raise UsageError("--network needs PyTorch and tokenizers: install ANGIE's `train` extra")
    if not is_arpa:
        Model.check_target(out)
    language = Language(model)
    vocabulary = Vocabulary(language, words, morphs=False)
    reader = RunningText(vocabulary)
    phrases = reader.read(multiwords) if multiwords else []
    trained = train_word_model(
        [sentence for path in text for sentence in reader.read(path)],
        order=order,
        classes={
            name or path.stem: reader.read(path) for name, path in map(named_file, word_class or ())
        },
        multiwords=phrases,
        word_counts=read_word_counts(word_counts) if word_counts else None,
        limit=limit,
        network=network,
    )
    if is_arpa:
        trained.write(out)
    else:
        with Model.writing(out, base=language.model) as draft:
            PronouncedModel.of(trained, vocabulary).save(draft, language.phonemes)
    log.info("%s: %d words, %d n-grams", out, len(trained.words), len(trained.ngram))
    if test:
        value, unknown = perplexity(trained, reader.read(test))
        log.info("%s: perplexity %.1f a word, %.1f%% unknown words", test, value, 100 * unknown)
