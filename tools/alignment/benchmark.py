"""Phone error, word edges and CPU time on timit-dev, beside PocketSphinx in the same run.

python -m tools.alignment.benchmark PART... [--acoustics NAME]...
"""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from angie import Aligner, InputError, PhoneRecognizer
from angie.evaluation.phones import PhoneStrings, score_phones
from angie.formats.audio import SAMPLE_RATE, read_audio
from angie.formats.recordings import Recording, find_recordings
from tools.alignment import timit
from tools.data import SPEECH
from tools.timing import angie_cost, timed

MISFIT_SETS = {"libri-dev": 54, "libri-dev-hard": 12, "an4-test": 2}
SECONDS = sum(soundfile.info(each.path).duration for each in timit.RECORDINGS)


def per_second(work: Callable[[Recording], object]) -> tuple[dict, float]:
    """Each recording's result, and CPU seconds for a second of audio, start-up apart."""
    work(timit.RECORDINGS[0])
    results, seconds = timed(lambda: {each.id: work(each) for each in timit.RECORDINGS})
    return results, seconds / SECONDS


def our_phones(acoustics: str, **options: object) -> Callable[[Recording], list[str]]:
    recognizer = PhoneRecognizer(acoustics=acoustics, **options)
    return lambda each: [phone.label for phone in recognizer.phones(each.path).phones]


def phones(front_ends: list[str]) -> None:
    from tools.alignment.sphinx import SphinxPhones

    peer = SphinxPhones("fast")
    systems = {"PocketSphinx, fast": lambda each: peer.phones(each.path)}
    systems |= {f"ANGIE, {name}": our_phones(name) for name in front_ends}
    print("| system | phone error | CPU s per s | of the peer's |\n|---|---|---|---|")
    peer_cost = None
    for name, work in systems.items():
        heard, cost = per_second(work)
        peer_cost = peer_cost or cost
        error = timit.phone_errors(heard).error_rate
        print(f"| {name} | {error:.1%} | {cost:.4f} | {cost / peer_cost:.2f} |", flush=True)


def best_peer(_: list[str]) -> None:
    from tools.alignment.sphinx import SphinxPhones

    peer = SphinxPhones("best")
    heard, cost = per_second(lambda each: peer.phones(each.path))
    print(
        f"PocketSphinx, triphones: {timit.phone_errors(heard).error_rate:.1%}, {cost:.2f} s per s"
    )


def edges(front_ends: list[str]) -> None:
    from tools.alignment.sphinx import SphinxAligner

    def ours(aligner: Aligner) -> Callable[[Recording], object]:
        def work(each: Recording) -> object:
            try:
                return [(word.start, word.end) for word in aligner.align_recording(each).words]
            except InputError:
                return None

        return work

    peer = SphinxAligner()
    systems = {"PocketSphinx": lambda each: peer.word_times(each.path, each.text.split())}
    systems |= {f"ANGIE, {name}": ours(Aligner(acoustics=name)) for name in front_ends}
    print("| system | aligned | within 25 ms | mean | CPU s per s |\n|---|---|---|---|---|")
    for name, work in systems.items():
        times, cost = per_second(work)
        done = [timit.edge_errors(key, each) for key, each in times.items() if each]
        errors = np.abs(np.concatenate(done))
        print(
            f"| {name} | {len(done)} of {len(times)} | {(errors <= 0.025).mean():.1%} "
            f"| {errors.mean() * 1000:.1f} ms | {cost:.4f} |"
        )


def misfits(front_ends: list[str]) -> None:
    """A wrong transcript is that of the utterance with the next shorter one."""
    print("| acoustics | set | right: refused, warned of | wrong: refused |\n|---|---|---|---|")
    for acoustics in front_ends:
        aligner = Aligner(acoustics=acoustics)
        for name, every in MISFIT_SETS.items():
            recordings = find_recordings([SPEECH / name]).recordings[::every]
            recordings = list({each.text: each for each in recordings}.values())
            recordings.sort(key=lambda each: len(each.text))
            refused, warned = [0, 0], [0, 0]
            for number, each in enumerate(recordings):
                graph = aligner.front_end.graph(each.path, fine=True)
                for wrong in (0, 1):
                    try:
                        warned[wrong] += bool(
                            aligner.align(graph, recordings[number - wrong].text).misfits
                        )
                    except InputError:
                        refused[wrong] += 1
            counts = f"{refused[0]}, {warned[0]} | {refused[1]}"
            print(f"| {acoustics} | {len(recordings)} of {name} | {counts} |", flush=True)


def table(front_ends: list[str]) -> None:
    """Lau's table of phonetic recognition."""
    _table(front_ends, timit.RECORDINGS, timit.PHONES)


def _table(front_ends: list[str], recordings: list[Recording], reference: PhoneStrings) -> None:
    rows = {name: {"lm": name} for name in ("bigram", "trigram", "short-columns", "columns")}
    rows["columns with durations"] = {"durations": True}
    print(
        f"| model of phone strings | {' | '.join(front_ends)} |\n|{'---|' * (len(front_ends) + 1)}"
    )
    graphs = {}
    for name, options in rows.items():
        cells = []
        for acoustics in front_ends:
            recognizer = PhoneRecognizer(acoustics=acoustics, **options)
            if acoustics not in graphs:
                graphs[acoustics] = {r.id: recognizer.front_end.graph(r.path) for r in recordings}
            heard = {
                key: [phone.label for phone in recognizer.phones(graph).phones]
                for key, graph in graphs[acoustics].items()
            }
            counts = score_phones(reference, heard, timit.FOLDING).counts
            cells.append(f"{counts.error_rate:.1%} ({counts.errors})")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def against_alignments(front_ends: list[str]) -> None:
    """The same table with forced alignments as the reference, as Lau had it."""
    aligner = Aligner(acoustics=front_ends[0], min_fit=0)
    recordings = find_recordings([SPEECH / "libri-dev-hard"]).recordings[::4]
    reference = {r.id: [p.label for p in aligner.align_recording(r).phones] for r in recordings}
    _table(front_ends, recordings, reference)


def hour(front_ends: list[str]) -> None:
    """An hour of libri-dev as one file with one transcript, through the command line."""
    with tempfile.TemporaryDirectory() as folder:
        audio, spans, words = Path(folder, "hour.wav"), [], []
        with soundfile.SoundFile(audio, "w", SAMPLE_RATE, 1) as file:
            for each in find_recordings([SPEECH / "libri-dev"]).recordings:
                if (start := file.frames / SAMPLE_RATE) >= 3600:
                    break
                file.write(read_audio(each.path))
                words += each.text.split()
                spans += [(start, file.frames / SAMPLE_RATE)] * len(each.text.split())
        audio.with_suffix(".txt").write_text(" ".join(words))
        out = Path(folder, "hour.ctm")
        seconds, megabytes = angie_cost("align", audio, "--acoustics", front_ends[0], "--out", out)
        rows = [line.split() for line in out.read_text().splitlines()]
    print(f"{len(rows)} words for {len(words)} typed: {seconds:.0f} CPU s, {megabytes:.0f} MB")
    # A word spelled out as letters is several rows; those are passed over.
    found, place, inside = [(row[4], float(row[2]) + float(row[3]) / 2) for row in rows], 0, 0
    for word, (start, end) in zip(words, spans, strict=True):
        ahead = [text for text, _ in found[place : place + 8]]
        if word in ahead:
            place += ahead.index(word) + 1
            inside += start <= found[place - 1][1] <= end
    print(f"{inside} of them lie in their own utterance")


if __name__ == "__main__":
    parts = {
        "phones": phones,
        "best-peer": best_peer,
        "edges": edges,
        "misfits": misfits,
        "table": table,
        "against-alignments": against_alignments,
        "hour": hour,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--acoustics", action="append")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for part in arguments.parts:
            parts[part](arguments.acoustics or ["neural", "gaussian"])
