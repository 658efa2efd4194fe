"""CPU time and memory of spotting: by keyword count, from an index, live, and on a 10-hour file.

python -m tools.spotting.scaling [--long-hours 10]
"""

import argparse
import random
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path

import soundfile

from angie import Spotter
from angie.formats.audio import SAMPLE_RATE, read_audio
from angie.formats.recordings import Recording
from tools.spotting.material import Corpus
from tools.timing import angie_cost, timed


def keyword_counts(corpus: Corpus) -> None:
    recordings = [Recording(*pair) for pair in corpus.paths.items()]
    words = sorted(
        {w for text in Corpus(corpus.name).transcripts.values() for w in text.split() if len(w) > 3}
    )
    spotters, set_up = {}, {}
    for count in 10, 100, 1000:
        began = time.process_time()
        spotters[count] = Spotter(random.Random(0).sample(words, count))
        spotters[count].search(recordings[0])
        set_up[count] = time.process_time() - began
    cpu = dict.fromkeys(spotters, 0.0)
    for recording in recordings:  # in turn, so that the machine's load falls on all alike
        for count, spotter in spotters.items():
            cpu[count] += timed(partial(spotter.search, recording))[1]
    for count, total in cpu.items():
        rate = total / corpus.reference.hours / 3600
        print(
            f"{count} keywords: {rate:.4f} CPU s/s, {total / cpu[10]:.2f} times; "
            f"set-up {set_up[count]:.1f} s"
        )


def from_index(corpus: Corpus) -> None:
    hours, recordings = corpus.reference.hours, corpus.recordings
    print(f"index: {sum(r.entry.stat().st_size for r in recordings) / 1e6 / hours:.1f} MB an hour")
    for keyword in "government", "bell", "glenarvan":
        spotter = Spotter([keyword])
        spotter.search(recordings[0])
        _, cpu = timed(partial(list, map(spotter.search, recordings)))
        print(f"  {keyword}: {3600 * hours / cpu:.0f} times real time")
    print(
        "  the command: {:.1f} CPU s, {:.0f} MB".format(
            *angie_cost("spot", recordings[0].entry.parents[1], "-k", "bell")
        )
    )


def live(corpus: Corpus) -> None:
    spotter, chunk, delays, seconds = Spotter(corpus.keywords), SAMPLE_RATE // 20, [], 0.0
    stream, began = spotter.live(), time.process_time()
    for name, text in corpus.transcripts.items():
        if seconds < 120 and not set(corpus.keywords).isdisjoint(text.split()):
            samples = read_audio(corpus.paths[name])
            for at in range(0, len(samples), chunk):
                seconds += len(samples[at : at + chunk]) / SAMPLE_RATE
                delays += [seconds - hit.end for hit in stream.feed(samples[at : at + chunk])]
    cpu = (time.process_time() - began) / seconds
    print(f"live: {cpu:.3f} CPU s/s; {len(delays)} hits, at most {max(delays):.2f} s late")


def long_file(corpus: Corpus, hours: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, sounds = Path(folder, "long.wav"), cycle(map(read_audio, corpus.paths.values()))
        with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1) as out:
            while out.frames < hours * 3600 * SAMPLE_RATE:
                out.write(next(sounds).clip(-1, 1))
        keywords = [word for keyword in corpus.keywords for word in ("-k", keyword)]
        print(
            "{} hours in one file: {:.0f} CPU s, {:.0f} MB".format(
                hours, *angie_cost("spot", path, *keywords)
            )
        )


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--long-hours", type=float, default=10)
    hours = options.parse_args().long_hours
    few = Corpus("libri-dev", every=32)
    print(
        "one clip: {:.1f} CPU s, {:.0f} MB".format(
            *angie_cost("spot", next(iter(few.paths.values())), "-k", "gospel")
        )
    )
    keyword_counts(few)
    from_index(Corpus("libri-dev"))
    live(few)
    if hours:
        long_file(few, hours)
