"""Phone error rate, after folding both sides to one set of phones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from angie.evaluation.edits import (
    UNIT_COSTS,
    EditCounts,
    Pair,
    align_tokens,
    commonest_errors,
    count_edits,
)
from angie.formats.phone_map import PhoneMap

TIMIT_FOLDING = Path(__file__).with_name("timit39.map")
ERRORS_LISTED = 10

PhoneStrings = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class PhoneScore:
    counts: EditCounts
    utterances: int
    missing: list[str]  # in the reference only; all their phones count as deleted
    unscored: list[str]  # in the result only
    commonest_errors: list[tuple[Pair, int]]


def score_phones(reference: PhoneStrings, result: PhoneStrings, folding: PhoneMap) -> PhoneScore:
    pairs: list[Pair] = []
    for key, phones in reference.items():
        pairs += align_tokens(folding.apply(phones), folding.apply(result.get(key, [])), UNIT_COSTS)
    return PhoneScore(
        counts=count_edits(pairs),
        utterances=len(reference),
        missing=[key for key in reference if key not in result],
        unscored=[key for key in result if key not in reference],
        commonest_errors=commonest_errors(pairs, ERRORS_LISTED),
    )
