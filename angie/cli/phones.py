"""`angie phones`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from angie.cli.audio import (
    AcousticsOption,
    AudioArgument,
    ChannelOption,
    PhoneMapOption,
    documents,
    recordings_of,
    successes,
)
from angie.cli.common import JobsOption, ModelOption, OutOption, format_for, output
from angie.formats.ctm import ctm_line
from angie.formats.recordings import Recording
from angie.formats.transcripts import line_id

if TYPE_CHECKING:
    from angie.jobs.phones import PhoneResult

Format = Literal["table", "text", "json", "textgrid", "ctm"]
LmOption = Annotated[
    Literal["columns", "short-columns", "trigram", "bigram"],
    typer.Option(help="The model of phone strings. short-columns looks back one column only."),
]


def phones(
    audio: AudioArgument,
    lm: LmOption = "columns",
    durations: Annotated[
        bool, typer.Option("--durations", help="Rescore with the duration model; slower.")
    ] = False,
    format: Annotated[
        Format | None,
        typer.Option(case_sensitive=False, help="Default: by the ending of --out, else a table."),
    ] = None,
    out: OutOption = None,
    phone_map: PhoneMapOption = None,
    channel: ChannelOption = None,
    model: ModelOption = None,
    acoustics: AcousticsOption = None,
    jobs: JobsOption = None,
) -> None:
    """Recognise the phones of speech, and the words and pseudo-words that they parse as."""
    from angie.formats.textgrid import SUFFIX
    from angie.jobs.batches.batch import run_batch
    from angie.jobs.phones import PhoneRecognizer
    from angie.jobs.spotting.index import find_sources

    recordings = recordings_of(audio, find_sources)
    recognizer = PhoneRecognizer(model, acoustics, lm=lm, durations=durations, phone_map=phone_map)

    def work(each: Recording) -> "PhoneResult":
        return recognizer.phones(each, channel=channel)

    batch, total = run_batch(work, recordings, jobs), len(recordings)
    chosen = format_for(format, out, ("json", "textgrid", "ctm"))
    if chosen == "textgrid":
        with documents(out, recordings, SUFFIX) as (results, write):
            for recording, result in successes(batch, total, results, as_json=False):
                write(recording, _textgrid(result))
        return
    with output(out) as results:
        for recording, result in successes(batch, total, results, as_json=chosen == "json"):
            if chosen == "json":
                results.json({"id": recording.id, "path": str(recording.path)} | result.to_json())
            else:
                results.line("\n".join(_lines(chosen, recording.id, result)))


def _textgrid(result: "PhoneResult") -> str:
    from angie.formats.textgrid import textgrid

    tiers = {
        "words": [(word.start, word.end, word.shown) for word in result.words],
        "phones": [(phone.start, phone.end, phone.label) for phone in result.phones],
    }
    return textgrid(tiers, result.start, result.end)


def _lines(format: str, key: str, result: "PhoneResult") -> Iterator[str]:
    from angie.formats.parse_text import aligned
    from angie.jobs.speech.timed_words import PHONE_LAYER

    if format == "ctm":
        yield from (ctm_line(key, phone.start, phone.end, phone.label) for phone in result.phones)
    elif format == "text" or not result.words:
        yield " ".join([line_id(key), *(phone.label for phone in result.phones)])
    else:
        rows = [["start", "end", "phones", "word"]]
        for word in result.words:
            said = " ".join(phone.label for phone in word.tree.in_layer(PHONE_LAYER))
            rows.append([f"{word.start:.2f}", f"{word.end:.2f}", said, word.shown])
        yield from (key, *aligned(rows), "")
