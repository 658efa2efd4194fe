"""Aligns runs of ten utterances with transcripts that have an utterance too many or too few.

python -m tools.alignment.near_misses
"""

from collections import Counter
from dataclasses import replace
from itertools import accumulate

from rapidfuzz.distance import LCSseq

from angie import Aligner, InputError
from angie.acoustics.graph import PhoneGraph
from angie.formats.recordings import find_recordings
from tools.data import SPEECH

RUN = 10
FIRST_UTTERANCES = {"libri-dev": range(200, 2700, 450), "libri-dev-hard": range(50, 560, 110)}
# A transcript's utterances, where None is one from another run.
KINDS = {
    "right": [*range(RUN)],
    "one utterance too few": [0, 1, 2, 3, 5, 6, 7, 8, 9],
    "one too many": [0, 1, 2, 3, None, 4, 5, 6, 7, 8, 9],
    "one too many, at the end": [*range(RUN), None],
    "another in place of one": [0, 1, 2, 3, None, 5, 6, 7, 8, 9],
}


def outcome(aligner: Aligner, graphs: list[PhoneGraph], texts: list[str], kept: list) -> Counter:
    """`texts` has one more than `graphs`, which was not said."""
    said = {at: texts[at].split() for at in kept if at is not None}
    counts = Counter(runs=1, said=sum(map(len, said.values())))
    text = " ".join(texts[-1 if at is None else at] for at in kept)
    try:
        result = aligner.align(PhoneGraph.join(graphs), text)
    except InputError:
        return counts + Counter(refused=1)
    for at, words in said.items():
        start, end = graphs[at].times[[0, -1]]
        inside = [word.word for word in result.words if start <= (word.start + word.end) / 2 <= end]
        counts["placed"] += LCSseq.similarity(words, inside)
    return counts + Counter(warned=bool(result.misfits))


def main() -> None:
    aligner, totals = Aligner(), {kind: Counter() for kind in KINDS}
    for name, firsts in FIRST_UTTERANCES.items():
        recordings = find_recordings([SPEECH / name]).recordings
        for first in firsts:
            run = recordings[first : first + RUN]
            apart = [aligner.front_end.graph(each.path, fine=True) for each in run]
            starts = accumulate((graph.duration for graph in apart), initial=0)
            graphs = [replace(g, times=g.times + at) for g, at in zip(apart, starts, strict=False)]
            texts = [each.text for each in (*run, recordings[first - 40])]
            for kind, kept in KINDS.items():
                totals[kind] += outcome(aligner, graphs, texts, kept)
    print("| transcript | runs | refused | warned of | words in their own utterance |")
    for kind, counts in totals.items():
        cells = (counts[key] for key in ("runs", "refused", "warned"))
        print(
            "| {} | {} | {} | {} | {:.1%} |".format(kind, *cells, counts["placed"] / counts["said"])
        )


if __name__ == "__main__":
    main()
