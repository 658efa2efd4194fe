"""The phoneticians' labels of timit-dev, and how results are measured against them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from angie.evaluation.edits import EditCounts
from angie.evaluation.phones import TIMIT_FOLDING, score_phones
from angie.formats.audio import SAMPLE_RATE
from angie.formats.phone_map import read_phone_map
from angie.formats.phone_strings import read_phone_strings, read_timit_labels
from angie.formats.recordings import find_recordings
from tools.data import SPEECH

LABELS = SPEECH / "timit-dev" / "labels"
RECORDINGS = find_recordings([SPEECH / "timit-dev"]).recordings
PHONES = read_phone_strings(LABELS)
FOLDING = read_phone_map(TIMIT_FOLDING)


def marked(key: str, kind: str) -> list[tuple[float, float, str]]:
    """The `wrd` or `phn` labels of an utterance, in seconds."""
    rows = read_timit_labels(LABELS / f"{key}.{kind}")
    return [(start / SAMPLE_RATE, end / SAMPLE_RATE, label) for start, end, label in rows]


def phone_errors(heard: Mapping[str, Sequence[str]]) -> EditCounts:
    return score_phones(PHONES, heard, FOLDING).counts


def edge_errors(key: str, times: Iterable[tuple[float, float]]) -> np.ndarray:
    """[word, start or end]: seconds later than the phoneticians' mark."""
    return np.array(list(times)) - np.array([row[:2] for row in marked(key, "wrd")])
