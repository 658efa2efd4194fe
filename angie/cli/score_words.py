"""`angie score words`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from angie.cli.common import OutOption, log, output
from angie.errors import UsageError, some

ERRORS_LISTED = 10


def words(
    reference: Annotated[Path, typer.Argument(help="Kaldi text or folder, trn, or JSON Lines.")],
    result: Annotated[Path, typer.Argument(help="From `angie recognize`, in one of those forms.")],
    strip_punctuation: Annotated[
        bool, typer.Option("--strip-punctuation", help="Compare words without their punctuation.")
    ] = False,
    alignments: Annotated[
        bool, typer.Option("--alignments", help="Show each utterance that has an error.")
    ] = False,
    format: Annotated[Literal["text", "json"], typer.Option()] = "text",
    out: OutOption = None,
) -> None:
    """Word error rate, as NIST's sclite counts it."""
    from angie.evaluation.edits import commonest_errors
    from angie.evaluation.words import score_words
    from angie.formats.transcripts import read_transcripts

    wanted, found = read_transcripts(reference), read_transcripts(result)
    if not wanted.keys() & found.keys():
        raise UsageError(f"{reference} and {result} have no id in common")
    for ids, fate in [
        (wanted.keys() - found.keys(), "have no result, and count as deleted"),
        (found.keys() - wanted.keys(), "are not in the reference, and are not scored"),
    ]:
        if ids:
            log.warning("%d ids %s: %s", len(ids), fate, some(sorted(ids)))
    if not strip_punctuation and any(w[-1] in ",.?!" for text in wanted.values() for w in text):
        log.warning("the reference has punctuation, which counts; see --strip-punctuation")
    score = score_words(wanted, found, strip_punctuation=strip_punctuation)
    counts = score.counts
    with output(out) as results:
        if format == "json":
            totals = {"words": counts.reference_length, "utterances": len(wanted)}
            totals["wrong_utterances"] = score.wrong_sentences
            results.json({"error_rate": counts.error_rate, **totals, **asdict(counts)})
            return
        results.line(
            f"word error {counts.error_rate:.1%} of {counts.reference_length} words: "
            f"{counts.by_kind}; "
            f"{score.wrong_sentences} of {len(wanted)} utterances wrong"
        )
        for (said, heard), count in commonest_errors(score.pairs, ERRORS_LISTED):
            results.line(f"{count:7d}  {said or '-'} -> {heard or '-'}")
        for key, pairs in score.alignments.items() if alignments else ():
            if any(said != heard for said, heard in pairs):
                shown = (a if a and a == b else f"[{a or '-'} -> {b or '-'}]" for a, b in pairs)
                results.line(f"{key} {' '.join(shown)}")
