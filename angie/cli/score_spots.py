"""`angie score spots`."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from angie.cli.common import JobsOption, ModelOption, OutOption, log, output
from angie.errors import UsageError, some
from angie.files import write_text

if TYPE_CHECKING:
    from angie.evaluation.spot_reference import Reference
    from angie.evaluation.spots import SpotScore

MISSES_AT = 0.5  # false alarms per keyword per hour


def spots(
    reference: Annotated[
        Path,
        typer.Argument(help="JSON or CTM from `angie align`, or transcribed audio to align now."),
    ],
    result: Annotated[Path, typer.Argument(help="JSON, TSV or CTM of `angie spot --threshold 0`.")],
    keywords: Annotated[
        list[Path] | None,
        typer.Option(help="A list that was searched; may be repeated. Default: those with a hit."),
    ] = None,
    transcripts: Annotated[
        Path | None, typer.Option(help="Kaldi text, so that words not aligned count as missed.")
    ] = None,
    hours: Annotated[float | None, typer.Option(help="Of audio, if REFERENCE omits it.")] = None,
    threshold: Annotated[float, typer.Option(help="For the counts and the actual value.")] = 0.5,
    plot: Annotated[Path | None, typer.Option(help="Write the detection-error plot (SVG).")] = None,
    format: Annotated[Literal["text", "json"], typer.Option()] = "text",
    model: ModelOption = None,
    jobs: JobsOption = None,
    out: OutOption = None,
) -> None:
    """Figure of merit, term-weighted value and misses of a spotting run."""
    from angie.evaluation.detection_plot import detection_plot
    from angie.evaluation.spot_reference import align_reference, read_reference
    from angie.evaluation.spots import score_spots
    from angie.formats.hits import read_hits
    from angie.formats.keywords import read_keywords
    from angie.formats.transcripts import line_id, read_transcripts

    if not 0 <= threshold <= 1:
        raise UsageError("--threshold is a probability, from 0 to 1")
    # CTM and Kaldi text cannot hold every id, so all are compared in the form that they can.
    hits = [replace(hit, id=line_id(hit.id)) for hit in read_hits(result)]
    lists = {str(path): [k.text for k in read_keywords(path)] for path in keywords or []}
    truth = (
        align_reference(reference, model, jobs) if reference.is_dir() else read_reference(reference)
    )
    truth.words = {line_id(name): words for name, words in truth.words.items()}
    if transcripts:
        truth.add_unaligned(
            {name: " ".join(w) for name, w in read_transcripts(transcripts).items()}
        )
    _check_reference(truth, hours)
    if strangers := sorted({hit.id for hit in hits} - truth.words.keys()):
        log.warning("not in the reference, so not scored: %s", some(strangers))
    if not lists:
        log.warning("no --keywords: a keyword without any hit is not counted as missed")
    searched = [text for listed in lists.values() for text in listed]
    score = score_spots(truth, hits, searched or sorted({hit.keyword for hit in hits}), hours)
    if not score.occurrences:
        raise UsageError(f"no keyword occurs in {reference}")
    parts = {name: score.only(listed) for name, listed in lists.items() if len(lists) > 1}
    parts = {name: part for name, part in parts.items() if part.occurrences}
    if plot:
        curves = {Path(name).stem: part.curve() for name, part in parts.items()}
        write_text(plot, detection_plot({"all keywords": score.curve(), **curves}))
    summary = _summary(score, threshold)
    summary["lists"] = {name: part.figure_of_merit for name, part in parts.items()}
    with output(out) as results:
        if format == "json":
            results.json(summary)
        else:
            results.line("\n".join(_text(summary)))


def _check_reference(truth: "Reference", hours: float | None) -> None:
    if not 0 < (truth.hours if hours is None else hours) < math.inf:
        raise UsageError("the length of the audio is not known: give it with --hours")
    if failed := [name for name, words in truth.words.items() if not words]:
        log.warning(
            "%d recordings have no aligned word, such as %s; with --transcripts their keywords "
            "count as missed",
            len(failed),
            failed[0],
        )


def _summary(score: "SpotScore", threshold: float) -> dict[str, Any]:
    curve = score.curve()
    return {
        "figure_of_merit": score.figure_of_merit,
        "hours": score.hours,
        "occurrences": score.occurrences,
        "misses_at_half_a_false_alarm": curve.misses_at(MISSES_AT),
        "threshold": threshold,
        "actual_term_weighted_value": curve.value_at(threshold),
        "maximum_term_weighted_value": float(curve.values.max()),
        "share_true": {
            str(near): dict(zip(("hits", "true"), score.share_true(near), strict=True))
            for near in (0.5, 0.9)
        },
        "keywords": [
            {
                "keyword": judged.keyword,
                "occurrences": judged.occurrences,
                **dict(zip(("true", "false"), judged.counts(threshold), strict=True)),
                "figure_of_merit": judged.figure_of_merit(score.hours)
                if judged.occurrences
                else None,
            }
            for judged in score.keywords
        ],
    }


def _text(summary: dict[str, Any]) -> Iterator[str]:
    rows = summary["keywords"]
    yield f"{len(rows)} keywords, {summary['occurrences']} occurrences, {summary['hours']:.2f} h"
    yield f"figure of merit {summary['figure_of_merit']:.1f}"
    yield from (f"  {merit:5.1f}  {name}" for name, merit in summary["lists"].items())
    yield (
        f"missed at {MISSES_AT} false alarms per keyword per hour: "
        f"{summary['misses_at_half_a_false_alarm']:.1%}"
    )
    yield (
        f"term-weighted value {summary['actual_term_weighted_value']:.3f} at threshold "
        f"{summary['threshold']:g}, {summary['maximum_term_weighted_value']:.3f} at the best one"
    )
    for near, share in summary["share_true"].items():
        if share["hits"]:
            yield f"of {share['hits']} hits near confidence {near}, {share['true']:.0%} are true"
    yield "\nspoken  found  false  merit  keyword"
    for row in rows:
        merit = "-" if row["figure_of_merit"] is None else f"{row['figure_of_merit']:.1f}"
        yield "{occurrences:6} {true:6} {false:6} {0:>6}  {keyword}".format(merit, **row)
