"""Runs `angie recognize` over recordings or live audio, and writes its formats."""

from functools import partial
from pathlib import Path
from typing import Any

from angie.cli.audio import documents, recordings_of, successes
from angie.cli.common import Output, log, output
from angie.cli.live import fed_from_stdin
from angie.errors import some
from angie.formats import slf, subtitles, textgrid
from angie.formats.ctm import ctm_line
from angie.formats.recordings import Recording
from angie.formats.transcripts import line_id, trn_line
from angie.jobs.batches.batch import run_batch
from angie.jobs.recognition.results import Recognition, RecognizedWord
from angie.jobs.recognize import Recognizer
from angie.jobs.spotting.index import find_sources

DOCUMENTS = {"textgrid": textgrid.SUFFIX, "srt": subtitles.SUFFIX, "slf": slf.SUFFIX}
LIVE = Recording("stdin", Path("-"))


def transcribe(
    recognizer: Recognizer,
    wanted: dict[str, Any],
    audio: list[Path],
    by_utterance: bool,
    jobs: int | None,
    form: str,
    out: Path | None,
) -> None:
    def work(recording: Recording) -> list[Recognition]:
        if by_utterance:
            return list(recognizer.utterances(recording, **wanted))
        return [recognizer.recognize(recording, **wanted)]

    recordings = recordings_of(audio, find_sources)
    batch = run_batch(work, recordings, jobs)
    if form in DOCUMENTS:
        with documents(out, recordings, DOCUMENTS[form]) as (results, write):
            for recording, (whole,) in successes(batch, len(recordings), results, as_json=False):
                write(recording, _document(recording, whole, form))
                _warn_of_doubts(recording.id, whole)
        return
    with output(out) as results:
        for recording, heard in successes(batch, len(recordings), results, as_json=form == "json"):
            for number, result in enumerate(heard, 1):
                _write(results, recording, number if by_utterance else None, result, form)


def listen(
    recognizer: Recognizer, wanted: dict[str, Any], rate: int | None, form: str, out: Path | None
) -> None:
    """Writes each utterance as soon as it ends. Ctrl-C ends the stream, and loses nothing."""
    with output(out) as results:
        open_stream = partial(recognizer.live, **wanted)
        heard = fed_from_stdin(open_stream, rate, results, LIVE.id, as_json=form == "json")
        for number, result in enumerate(heard, 1):
            _write(results, LIVE, number, result, form)
            results.stream.flush()


def _write(
    results: Output, recording: Recording, number: int | None, result: Recognition, form: str
) -> None:
    name = recording.id if number is None else f"{recording.id}-{number}"
    if form == "json":
        numbered = {} if number is None else {"utterance": number}
        results.json(
            {"id": recording.id, "path": str(recording.path), **numbered, **result.to_json()}
        )
    elif form == "ctm":
        for speaker, words in _by_speaker(result).items():
            for word in words:
                timed = word.start, word.end, word.word, word.confidence
                results.line(ctm_line(recording.id, *timed, channel=speaker))
    elif form == "trn":
        results.line(trn_line(name, result.text))
    elif result.nbest:
        for rank, alternative in enumerate(result.nbest, 1):
            results.line(f"{line_id(name)}-{rank} {alternative.text}".rstrip())
    else:
        results.line(f"{line_id(name)} {result.text}".rstrip())
    if form != "json":
        _warn_of_doubts(name, result)


def _warn_of_doubts(name: str, result: Recognition) -> None:
    """Only JSON has room for these flags."""
    if result.in_grammar is False:
        log.warning("not in the grammar: %s", name)
    elif guessed := dict.fromkeys(word.word for word in result.words if word.pseudo):
        log.warning("pseudo-words, with guessed spellings: %s: %s", name, some(guessed, 20))


def _by_speaker(result: Recognition) -> dict[int, list[RecognizedWord]]:
    speakers = sorted({word.speaker or 1 for word in result.words}) or [1]
    return {n: [word for word in result.words if (word.speaker or 1) == n] for n in speakers}


def _document(recording: Recording, result: Recognition, form: str) -> str:
    if result.lattice:
        return slf.slf(recording.id, result.lattice)
    tiers = {
        f"words {speaker}" if speaker > 1 else "words": [(w.start, w.end, w.word) for w in words]
        for speaker, words in _by_speaker(result).items()
    }
    if form == "srt":
        return subtitles.srt(*tiers.values())
    return textgrid.textgrid(tiers, result.start, result.end)
