"""`angie score phones`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from angie.cli.common import OutOption, log, output
from angie.errors import UsageError, some


def phones(
    reference: Annotated[Path, typer.Argument(help="TIMIT .phn files, JSON Lines or Kaldi text.")],
    result: Annotated[Path, typer.Argument(help="The JSON of `angie phones`, or as REFERENCE.")],
    fold: Annotated[
        str, typer.Option(help="timit39, none, or a phone map that is applied to both sides.")
    ] = "timit39",
    format: Annotated[Literal["text", "json"], typer.Option()] = "text",
    out: OutOption = None,
) -> None:
    """Phone error rate."""
    from angie.evaluation.phones import TIMIT_FOLDING, score_phones
    from angie.formats.phone_map import PhoneMap, read_phone_map
    from angie.formats.phone_strings import read_phone_strings

    if fold == "none":
        folding = PhoneMap({}, {})
    else:
        folding = read_phone_map(TIMIT_FOLDING if fold == "timit39" else fold)
    score = score_phones(read_phone_strings(reference), read_phone_strings(result), folding)
    if len(score.missing) == score.utterances:
        raise UsageError(f"{reference} and {result} have no id in common")
    if score.missing:
        log.warning("no result, so counted as deleted: %s", some(score.missing))
    if score.unscored:
        log.warning("not in the reference, so not scored: %s", some(score.unscored))
    counts = score.counts
    with output(out) as results:
        if format == "json":
            totals = {"utterances": score.utterances, "phones": counts.reference_length}
            results.json({"error_rate": counts.error_rate, **totals, **asdict(counts)})
            return
        results.line(
            f"phone error {counts.error_rate:.1%} of {counts.reference_length} phones in "
            f"{score.utterances} utterances: {counts.by_kind}"
        )
        for (wanted, found), count in score.commonest_errors:
            results.line(f"{count:7d}  {wanted or '-'} -> {found or '-'}")
