"""Measures how well `angie spot` finds words.

    python -m tools.spotting.benchmark TASK [FOLDER] [--every N]

`peers` needs the transcripts of run_whisper.py, and `cities` the folder that tools/atis.py makes.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
import soxr

from angie import Spotter
from angie.evaluation.spots import SpotScore, score_spots
from angie.formats.audio import SAMPLE_RATE, read_audio
from angie.formats.hits import Hit
from angie.formats.recordings import Recording
from angie.jobs.spotting.fillers import NAMES, Filler, load_filler
from angie.jobs.spotting.scanner import Scanner
from angie.sublexical.language import Language
from tools.spotting.material import WORK, Corpus
from tools.spotting.peers import pocketsphinx_hits, whisper_hits

PEER_SUBSETS = {"libri-dev": 8, "libri-dev-hard": 3}
WAKE_PHRASES = ["computer", "jarvis", "smart mirror"]
CITIES = (
    "atlanta, baltimore, boston, burbank, charlotte, chicago, cincinnati, cleveland, columbus, "
    "dallas, denver, detroit, houston, indianapolis, kansas city, las vegas, long beach, "
    "los angeles, memphis, miami, milwaukee, minneapolis, montreal, nashville, new york, newark, "
    "oakland, orlando, philadelphia, phoenix, pittsburgh, saint louis, saint petersburg, "
    "salt lake city, san diego, san francisco, seattle, toronto, washington"
)


def hits_of(spotter: Spotter, recordings: Iterable[Recording]) -> list[Hit]:
    return [hit for recording in recordings for hit in spotter.search(recording).hits]


def report(title: str, corpus: Corpus, hits: Sequence[Hit]) -> SpotScore:
    score = score_spots(corpus.reference, hits, corpus.keywords)
    lists = ", ".join(
        f"{n} {score.only(own).figure_of_merit:.1f}" for n, own in corpus.lists.items()
    )
    print(
        f"{title}: merit {score.figure_of_merit:.1f} ({lists}), "
        f"missed {score.curve().misses_at(0.5):.1%}, {score.occurrences} occurrences",
        flush=True,
    )
    return score


def accuracy(args: argparse.Namespace) -> None:
    for name in PEER_SUBSETS:
        corpus = Corpus(name, args.acoustics, args.every)
        spotter = Spotter(corpus.keywords, threshold=0, acoustics=args.acoustics)
        hits = hits_of(spotter, corpus.recordings)
        score = report(name, corpus, hits)
        curve = score.curve()
        print(f"  term-weighted value {curve.value_at(0.5):.3f}, at best {curve.values.max():.3f}")
        print(
            "  (hits, share true) near 0.5 and 0.9:", score.share_true(0.5), score.share_true(0.9)
        )
        for rate in 0.5, 0.05:
            threshold = Spotter(
                corpus.keywords, false_alarms=rate, acoustics=args.acoustics
            ).threshold
            found = curve.false_alarms[curve.thresholds >= threshold][-1]
            print(f"  --false-alarms {rate} gives {found:.3f}")


def guessed(args: argparse.Namespace) -> None:
    """Other words that the dictionary lacks, in the recordings that no confidence was fitted on."""
    lexicon = Language().lexicon
    for name in PEER_SUBSETS:
        corpus = Corpus(name, args.acoustics, every=2, first=1)
        spoken = {word for text in corpus.transcripts.values() for word in text.split()}
        words = [w for w in spoken - set(corpus.keywords) if len(w) > 4 and w.isalpha()]
        keywords = sorted(word for word in words if word not in lexicon)
        hits = hits_of(Spotter(keywords, threshold=0, acoustics=args.acoustics), corpus.recordings)
        score = score_spots(corpus.reference, hits, keywords)
        print(
            f"{name}: {len(keywords)} words, {score.occurrences} occurrences, "
            f"merit {score.figure_of_merit:.1f}, missed {score.curve().misses_at(0.5):.1%}"
        )


def telephone(args: argparse.Namespace) -> None:
    plain, folder = Corpus("libri-dev", args.acoustics, args.every), WORK / "libri-dev-telephone"
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in plain.paths.items():
        if not (folder / f"{name}.wav").exists():
            narrow = soxr.resample(read_audio(path), SAMPLE_RATE, 8000)
            soundfile.write(folder / f"{name}.wav", narrow.clip(-1, 1), 8000, "ULAW")
    (folder / "wav.scp").write_text("".join(f"{name} {name}.wav\n" for name in plain.paths))
    spotter = Spotter(plain.keywords, threshold=0, acoustics=args.acoustics)
    for title, corpus in ("as recorded", plain), ("telephone", replace(plain, audio=folder)):
        report(title, plain, hits_of(spotter, corpus.recordings))


def wake(args: argparse.Namespace) -> None:
    """Each phrase's threshold lies just above its second false alarm in libri-dev."""
    spotter = Spotter(WAKE_PHRASES, threshold=0, acoustics=args.acoustics)
    books, calls = Corpus("libri-dev", args.acoustics), Corpus("wake-dev", args.acoustics)
    background = score_spots(books.reference, hits_of(spotter, books.recordings), WAKE_PHRASES)
    bars = {j.keyword: np.append(j.confidences[~j.true], [0, 0])[1] for j in background.keywords}
    hits = hits_of(spotter, calls.recordings)
    for title, bar in (
        ("own", bars),
        ("shared", dict.fromkeys(bars, max(bars.values()))),
        ("default", dict.fromkeys(bars, 0.5)),
    ):
        heard = {
            hit.id
            for hit in hits
            if hit.listed_as == calls.transcripts[hit.id] and hit.confidence > bar[hit.listed_as]
        }
        missed = Counter(text for name, text in calls.transcripts.items() if name not in heard)
        print(
            f"{title} thresholds {np.round(list(bar.values()), 4)}: "
            f"missed {missed.total() / len(calls.transcripts):.1%} {dict(missed)}"
        )


def peers(args: argparse.Namespace) -> None:
    for name, every in PEER_SUBSETS.items():
        corpus = Corpus(name, args.acoustics, every)
        seconds = 3600 * corpus.reference.hours
        spotter, began = Spotter(corpus.keywords, threshold=0), time.process_time()
        ours = hits_of(spotter, (Recording(*pair) for pair in corpus.paths.items()))
        runs = {
            "ANGIE": (ours, time.process_time() - began),
            "PocketSphinx": pocketsphinx_hits(corpus),
        }
        runs["faster-whisper"] = whisper_hits(args.folder / f"whisper-{name}.jsonl", corpus)
        for system, (hits, cpu) in runs.items():
            report(f"{name}, {system}, {cpu / seconds:.4f} CPU s/s", corpus, hits)


def filler_row(corpus: Corpus, keywords: list[str], filler: Filler, title: str) -> list[Hit]:
    """Times the search alone, since the front end costs every filler the same."""
    spotters = [
        Spotter(
            keywords, threshold=0, filler=filler, durations=durations, acoustics=corpus.acoustics
        )
        for durations in (True, False)
    ]
    hits: list[list[Hit]] = [[], []]
    scanner, cpu = spotters[0].scanner, 0.0
    stored = Scanner(acoustics=corpus.acoustics)
    for recording in corpus.recordings:
        for window, _ in stored.passages(recording):
            began = time.process_time()
            passage = scanner.passage(window)
            hits[0] += [replace(hit, id=recording.id) for hit in spotters[0].hits_in(passage)]
            cpu += time.process_time() - began
            hits[1] += [replace(hit, id=recording.id) for hit in spotters[1].hits_in(passage)]
    timed, untimed = (score_spots(corpus.reference, own, keywords) for own in hits)
    print(
        f"| {title} | {untimed.figure_of_merit:.1f} | {timed.figure_of_merit:.1f} | "
        f"{timed.curve().misses_at(0.5):.1%} | {cpu / corpus.reference.hours / 3600:.4f} |",
        flush=True,
    )
    return hits[0]


def fillers(args: argparse.Namespace) -> None:
    corpus, scanner = (
        Corpus("libri-dev", args.acoustics, args.every),
        Scanner(acoustics=args.acoustics),
    )
    print("| filler | merit | with durations | missed | CPU s/s |")
    for name in NAMES:
        filler_row(
            corpus, corpus.keywords, load_filler(scanner.language, scanner.reader, name), name
        )
    ranks = np.argsort(np.argsort(-scanner.filler.priors))
    spoken = [word for text in corpus.transcripts.values() for word in text.split()]
    tokens = scanner.filler.words
    size = int(np.quantile([ranks[tokens[w]] if w in tokens else len(ranks) for w in spoken], 0.92))
    for name in "words", "words+pseudo-words":
        filler = load_filler(scanner.language, scanner.reader, name, size)
        filler_row(corpus, corpus.keywords, filler, f"{name}, {size} words")


def cities(args: argparse.Namespace) -> None:
    corpus = Corpus(str(args.folder.resolve()), args.acoustics, args.every)
    scanner = Scanner(acoustics=args.acoustics)
    for name in NAMES:
        filler = load_filler(scanner.language, scanner.reader, name)
        hits = filler_row(corpus, CITIES.split(", "), filler, name)
    for judged in score_spots(corpus.reference, hits, ["new york", "newark"]).keywords:
        print(f"{judged.keyword}: {judged.occurrences} spoken; true, false:", judged.counts(0.5))


if __name__ == "__main__":
    tasks = {
        task.__name__: task for task in (accuracy, guessed, telephone, wake, peers, fillers, cities)
    }
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("task", choices=tasks)
    options.add_argument("folder", type=Path, nargs="?")
    options.add_argument("--acoustics", default="neural")
    options.add_argument("--every", type=int, default=1, help="use every Nth recording")
    arguments = options.parse_args()
    tasks[arguments.task](arguments)
