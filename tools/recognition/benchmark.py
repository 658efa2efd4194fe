"""Measures recognition with its default settings. tools.recognition.peers measures the peers.

python -m tools.recognition.benchmark [PART...] [--every N] [--acoustics gaussian]
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from angie import Recognizer
from angie.evaluation.edits import align_tokens
from angie.formats.audio import SAMPLE_RATE
from angie.formats.transcripts import read_transcripts
from angie.jobs.recognition.task import Wanted
from angie.sublexical.variant_table import direct_table
from tools.recognition.peers import SPHINX_EVERY, WHISPER_EVERY
from tools.recognition.sets import AN4_LM, COFFEE, Corpus, each_order_without_its_drink, texts_of
from tools.recognition.tune import judged_words
from tools.timing import angie_cost, timed

BOOKS = ("libri-dev", "libri-dev-hard")
SMALL_BOOKS = (Corpus("libri-dev", 16), Corpus("libri-dev-hard", 6))
SURFACE_FORMS = {stop: f"{stop}cl" for stop in "pbkg"} | {
    "t": "tcl dx q",
    "d": "dcl dx",
    "ch": "tcl",
    "jh": "dcl",
    "ah0": "ax ix ax-h",
    "ih0": "ix",
    "er0": "axr",
    "er": "axr",
    "uw": "ux",
    "uw0": "ux",
    "hh": "hv",
    "l": "el",
    "m": "em",
    "n": "en nx",
    "sil": "epi q",
}


def books(recognizer: Recognizer, every: int) -> None:
    """On the whole of each set, and on the parts that the peers hear."""
    for name in BOOKS:
        texts = texts_of(Corpus(name, every).heard_by(recognizer))
        for part in (every, WHISPER_EVERY[name], SPHINX_EVERY[name]):
            if part % every == 0:
                print(f"{name}, every {part}: {Corpus(name, part).word_error(texts):.2%}")


def an4(recognizer: Recognizer, every: int) -> None:
    corpus = Corpus("an4-test", every)
    recognizer.use(lm=AN4_LM)
    print(f"an4-test: {corpus.word_error(texts_of(corpus.heard_by(recognizer))):.2%}")


def coffee(recognizer: Recognizer, every: int) -> None:
    orders = Corpus("coffee-dev", every)
    recognizer.use(jsgf=COFFEE)
    results = orders.heard_by(recognizer)
    right = orders.orders_right({key: result.slots for key, result in results.items()})
    accepted = np.array([result.in_grammar for result in results.values()])
    print(f"every slot right: {right.mean():.1%}; in_grammar: {accepted.mean():.1%}")
    print(f"in_grammar with a wrong slot: {(accepted & ~right).sum()} of {len(right)}")
    for other in (Corpus("an4-test", every), Corpus("libri-dev", 9 * every, excerpts=True)):
        refused = [not result.in_grammar for result in other.heard_by(recognizer).values()]
        print(f"refused, {other.name}: {sum(refused)} of {len(refused)}")
    forced = each_order_without_its_drink(
        recognizer, orders, lambda graph: recognizer.recognize(graph).in_grammar
    )
    print(f"refused, orders whose drink is gone: {1 - np.mean(forced):.1%}")


def adding(recognizer: Recognizer, _: int) -> None:
    """Each time in a new recogniser, which has yet to load its guesser."""
    parts = ("zor", "mab", "kel", "tri", "vun", "dax", "plo", "wim", "gret", "sul")
    names = [first + second for first in parts for second in parts]
    for into, jsgf in ((None, None), ("city", "air_travel")):
        fresh = Recognizer(jsgf=jsgf, acoustics=recognizer.front_end)
        fresh.recognize((np.zeros(SAMPLE_RATE), SAMPLE_RATE))
        cpu = timed(lambda: fresh.add_words(names, into))[1]  # noqa: B023
        print(f"adding 100 unknown words to {into or 'the trigram'}: {cpu:.2f} CPU s")


def pseudo_words(recognizer: Recognizer, every: int) -> None:
    """On the recordings that hold a word outside the vocabulary, and on a part of the others."""
    corpus, known = Corpus("libri-dev", every), recognizer.task.ngram.model.tokens
    recognizer.task = replace(recognizer.task, pseudo_words=True)
    pairs: dict[bool, list] = {True: [], False: []}
    for number, (key, graph) in enumerate(corpus.graphs(recognizer.front_end).items()):
        said = [word if word in known else "?" for word in corpus.transcripts[key]]
        if "?" in said or number % 16 == 0:
            heard = ["?" if w.pseudo else w.word for w in recognizer.recognize(graph).words]
            pairs["?" in said] += align_tokens(said, heard)
    flagged = [heard == "?" for said, heard in pairs[True] if said == "?"]
    false, words = (sum(heard == "?" for _, heard in pairs[False]), len(pairs[False]))
    print(f"unknown words flagged: {sum(flagged)} of {len(flagged)}")
    print(f"false flags: {false} in {words} words")


def long_recording(recognizer: Recognizer, _: int) -> None:
    """Through the command line: six minutes and an hour of the books, joined end to end."""
    corpus = Corpus("libri-dev", 5)
    for seconds in (360, 3600):
        with tempfile.TemporaryDirectory() as folder:
            audio, out, keys = Path(folder, "long.wav"), Path(folder, "long.txt"), []
            with soundfile.SoundFile(audio, "w", SAMPLE_RATE, 1) as file:
                for key in corpus.paths:
                    if file.frames < seconds * SAMPLE_RATE:
                        file.write(corpus.samples(key))
                        keys.append(key)
            acoustics = recognizer.front_end.name
            cpu, memory = angie_cost("recognize", audio, "--out", out, "--acoustics", acoustics)
            said = [word for key in keys for word in corpus.transcripts[key]]
            errors = sum(a != b for a, b in align_tokens(said, read_transcripts(out)["long"]))
        print(f"{seconds} s: {cpu:.1f} CPU s, {memory:.0f} MB, word error {errors / len(said):.2%}")


def sources(recognizer: Recognizer, _: int) -> None:
    """What each knowledge source and option is worth, on a part of the books."""
    parts, task = SMALL_BOOKS, recognizer.task
    errors = (f"{_plain_dictionary(recognizer, part):.2%}" for part in parts)
    print(f"dictionary pronunciations: {' '.join(errors)}")
    variations = {
        "default": task,
        "no network": replace(task, settings=replace(task.settings, network_share=0.0)),
        "no word edges": replace(task, settings=replace(task.settings, edges=0.0)),
        "pseudo-words": replace(task, pseudo_words=True),
        "best path": task,
    }
    for name, recognizer.task in variations.items():
        heard = (part.heard_by(recognizer, consensus=name != "best path") for part in parts)
        errors = (
            f"{part.word_error(texts_of(r)):.2%}" for part, r in zip(parts, heard, strict=True)
        )
        print(f"{name}: {' '.join(errors)}")
    confidences, right = judged_words(recognizer, parts[:1])
    for low, high in ((0, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 0.95), (0.95, 1.01)):
        chosen = (low <= confidences) & (confidences < high)
        claimed, share = confidences[chosen].mean(), right[chosen].mean()
        print(f"confidence {claimed:.2f}: {share:.2f} right of {chosen.sum()}")


def _plain_dictionary(recognizer: Recognizer, part: Corpus) -> float:
    """One model for each dictionary phoneme: the best of the surface phones that stand for it."""
    task, front_end = recognizer.task, recognizer.front_end
    plain = ["sil", *(name.lower().rstrip("12") for name in recognizer.language.spelled[1:])]
    units = list(dict.fromkeys(plain))
    pause_score = float(task.table.opening[:, 1].max())
    table = direct_table(
        [[units.index(name)] for name in plain], len(units), pause=0, pause_score=pause_score
    )
    pools = [[unit.rstrip("0"), *SURFACE_FORMS.get(unit, "").split()] for unit in units]
    plainly, texts = replace(task, table=table), {}
    for key, graph in part.graphs(front_end).items():
        scores = np.column_stack(
            [graph.scores[:, list(map(graph.phones.index, pool))].max(axis=1) for pool in pools]
        )
        texts[key] = plainly.recognize(replace(graph, scores=scores), Wanted()).text
    return part.word_error(texts)


def main() -> None:
    every_part = (books, an4, coffee, adding, pseudo_words, long_recording, sources)
    parts = {part.__name__: part for part in every_part}
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    options.add_argument("--every", type=int, default=1, help="hear every Nth recording")
    options.add_argument("--acoustics")
    arguments = options.parse_args()
    for name in arguments.parts:
        with threadpool_limits(1):
            parts[name](Recognizer(acoustics=arguments.acoustics), arguments.every)


if __name__ == "__main__":
    main()
