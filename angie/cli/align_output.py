"""The formats of `angie align`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from angie.cli.audio import documents, successes
from angie.cli.common import format_for, log, output
from angie.errors import InputError, some
from angie.formats.audio import read_audio
from angie.formats.ctm import ctm_line
from angie.formats.parse_text import aligned
from angie.formats.recordings import Recording
from angie.formats.spectrogram import check_length, spectrogram_svg
from angie.formats.textgrid import SUFFIX, textgrid
from angie.jobs.aligning.alignment import Alignment
from angie.jobs.batches.batch import Failure
from angie.jobs.speech.timed_words import PHONE_LAYER

Batch = Iterable[tuple[Recording, Alignment | Failure]]


def write_alignments(
    batch: Batch,
    recordings: Sequence[Recording],
    format: str | None,
    tier: str,
    channel: int | None,
    out: Path | None,
) -> None:
    format = format_for(format, out, ("json", "textgrid", "ctm", "svg"))
    batch = _with_notes(batch)
    if format in ("textgrid", "svg"):
        with documents(out, recordings, ".svg" if format == "svg" else SUFFIX) as (results, write):
            for recording, alignment in successes(batch, len(recordings), results, as_json=False):
                try:
                    write(recording, _document(format, recording, alignment, channel))
                except InputError as error:
                    results.fail("id", recording.id, error, as_json=False)
        return
    with output(out) as results:
        for recording, alignment in successes(
            batch, len(recordings), results, as_json=format == "json"
        ):
            if format == "json":
                results.json(
                    {"id": recording.id, "path": str(recording.path)} | alignment.to_json()
                )
            elif format == "ctm":
                for span in alignment.tiers[tier]:
                    results.line(ctm_line(recording.id, span.start, span.end, span.label))
            else:
                results.line("\n".join(_table(recording, alignment)) + "\n")


def _with_notes(batch: Batch) -> Batch:
    for recording, result in batch:
        if isinstance(result, Alignment):
            for misfit in result.misfits:
                log.warning("check: %s: %s", recording.id, misfit)
            if result.unspoken:
                shown = some(dict.fromkeys(result.unspoken))
                log.warning("taken for annotations, not words: %s: %s", recording.id, shown)
        yield recording, result


def _document(format: str, recording: Recording, alignment: Alignment, channel: int | None) -> str:
    start, end = alignment.start, alignment.end
    if format == "textgrid":
        tiers = {
            name: [(span.start, span.end, span.label) for span in spans]
            for name, spans in alignment.tiers.items()
        }
        return textgrid(tiers, start, end)
    check_length(end - start)
    samples = read_audio(recording.path, channel, start=start, end=end)
    return spectrogram_svg([word.tree for word in alignment.words], samples, start)


def _table(recording: Recording, alignment: Alignment) -> Iterator[str]:
    rate = alignment.speaking_rate
    yield f"{recording.id}: fit {alignment.fit:.2f}" + (
        f", speaking rate {rate:.2f}" if rate else ""
    )
    rows = [["start", "end", "word", "fit", "phonemes", "phones"]]
    for word in alignment.words:
        phones = " ".join(phone.label for phone in word.tree.in_layer(PHONE_LAYER))
        times = (f"{word.start:.2f}", f"{word.end:.2f}")
        name = word.word + " (guessed)" * word.guessed
        rows.append([*times, name, f"{word.fit:.2f}", word.phonemes, phones])
    yield from aligned(rows)
