"""`angie recognize`."""

from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from angie.cli.audio import (
    AcousticsOption,
    ChannelOption,
    LiveAudioArgument,
    PhoneMapOption,
    wants_live,
)
from angie.cli.common import (
    JobsOption,
    ModelOption,
    NBestOption,
    OutOption,
    WordsOption,
    format_for,
)
from angie.cli.named_files import named_file
from angie.errors import UsageError

Format = Literal["text", "json", "ctm", "trn", "textgrid", "srt", "slf"]


def _flag(name: str, summary: str) -> typer.models.OptionInfo:
    return typer.Option(name, help=summary)


def recognize(
    audio: LiveAudioArgument,
    lm: Annotated[
        str | None,
        typer.Option(metavar="F", help="An ARPA n-gram, or `general` for the model's own."),
    ] = None,
    jsgf: Annotated[
        Path | None,
        typer.Option(help="A sentence grammar, or the name of a shipped one: home, air_travel."),
    ] = None,
    counts: Annotated[
        Path | None, typer.Option(help="The grammar's probabilities, from `train sentences`.")
    ] = None,
    words: WordsOption = None,
    add: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[NAME=]F", help="New words or phrases, one a line, for the rule or class NAME."
        ),
    ] = None,
    pseudo_words: Annotated[
        bool, _flag("--pseudo-words", "Flag and spell words outside the vocabulary.")
    ] = False,
    nbest: NBestOption = 1,
    consensus: Annotated[
        bool, _flag("--consensus/--best-path", "Take each word by its posterior, or from one path.")
    ] = True,
    confusions: Annotated[
        bool, _flag("--confusions", "Add the confusion network to JSON.")
    ] = False,
    utterances: Annotated[
        bool, _flag("--utterances", "One result an utterance, not a recording.")
    ] = False,
    pause: Annotated[
        float | None, typer.Option(help="Seconds of pause that end an utterance. Default: 0.8.")
    ] = None,
    rate: Annotated[
        int | None, typer.Option(help="Of bare samples on standard input, in Hz.")
    ] = None,
    format: Annotated[
        Format | None, typer.Option(help="Default: by the name of --out, else text.")
    ] = None,
    model: ModelOption = None,
    acoustics: AcousticsOption = None,
    phone_map: PhoneMapOption = None,
    channel: ChannelOption = None,
    jobs: JobsOption = None,
    out: OutOption = None,
) -> None:
    """Turn speech into words, and with a grammar into slots."""
    from angie.cli import recognize_run as run
    from angie.formats.tables import read_list
    from angie.jobs.recognize import Recognizer

    form = format_for(format, out, get_args(Format), default="text")
    is_live = wants_live(audio, rate)
    if (is_live or utterances) and form in run.DOCUMENTS:
        raise UsageError(f"{form} holds a whole recording, so not live audio or --utterances")
    if pause is not None and not (is_live or utterances):
        raise UsageError("--pause is for live audio and --utterances")
    if (nbest > 1 and form not in ("text", "json")) or (confusions and form != "json"):
        raise UsageError("--nbest needs the format text or json, and --confusions needs json")
    recognizer = Recognizer(
        lm=lm,
        jsgf=jsgf,
        counts=counts,
        words=words,
        pseudo_words=pseudo_words,
        model=model,
        acoustics=acoustics,
        phone_map=phone_map,
        channel=channel,
    )
    for name, path in map(named_file, add or ()):
        recognizer.add_words(read_list(path), into=name)
    wanted: dict[str, float] = {
        "nbest": nbest,
        "consensus": consensus,
        "confusions": confusions,
        "lattice": form == "slf",
    }
    wanted |= {} if pause is None else {"pause": pause}
    if is_live:
        run.listen(recognizer, wanted, rate, form, out)
    else:
        run.transcribe(recognizer, wanted, audio, utterances, jobs, form, out)
