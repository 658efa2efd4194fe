"""Letter-to-sound and sound-to-letter beside Phonetisaurus, both trained on the same words.

    python -m tools.pronouncing.benchmark [standard stress spell dutch] [--work DIR]

Models that are already in DIR, by default in the user's cache, are used as they are.
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import phonetisaurus

from angie.evaluation.pronunciations import Answers, answers_of, read_results, score_pronunciations
from angie.files import cache_folder
from angie.formats.dictionary import Entry, phoneme_inventory, read_cmudict, read_dictionary
from tools.data import LEXICONS
from tools.timing import ANGIE, timed, timed_command

WORK = cache_folder() / "benchmarks" / "pronouncing"
TASKS = ("standard", "stress", "spell", "dutch")


def entries_of(task: str, split: str) -> list[Entry]:
    name = "dutch" if task == "dutch" else "cmudict-standard"
    entries = read_dictionary(LEXICONS / f"{name}-{split}.tsv")
    if task != "stress":
        return entries
    words = {entry.word.lower() for entry in entries}
    return [e._replace(word=e.word.upper()) for e in read_cmudict() if e.word in words]


def our_model(work: Path, task: str) -> Path:
    task = "standard" if task == "spell" else task
    model, dictionary = work / task, work / f"{task}.tsv"
    if not model.exists():
        work.mkdir(parents=True, exist_ok=True)
        lines = [f"{e.word}\t{' '.join(e.phonemes)}\n" for e in entries_of(task, "train")]
        dictionary.write_text("".join(lines), "utf-8")
        seconds = timed_command(*ANGIE, "train", "lexicon", dictionary, "--out", model)
        print(f"{task}: ANGIE trained in {seconds:.0f} CPU s")
    return model


def peer_model(work: Path, task: str) -> Path:
    model = work / f"{task}.fst"
    if not model.exists():
        work.mkdir(parents=True, exist_ok=True)
        lexicon = defaultdict(list)
        as_word = peer_input(task)
        for given, own in answers_of(entries_of(task, "train"), spelling=task == "spell").items():
            lexicon[as_word(given)] = [list(answer) for answer in own]
        _, seconds = timed(partial(phonetisaurus.train, lexicon, model))
        print(f"{task}: Phonetisaurus trained in {seconds:.0f} CPU s", file=sys.stderr)
    return model


def peer_input(task: str) -> Callable[[str], str]:
    """Phonetisaurus reads characters, so for spelling each phoneme is written as one."""
    if task != "spell":
        return str
    inventory = sorted(phoneme_inventory(entries_of(task, "train")))
    return lambda given: "".join(chr(0x100 + inventory.index(each)) for each in given.split())


def our_answers(
    work: Path, model: Path | None, inputs: Sequence[str], nbest: int, verb: str = "pronounce"
) -> Path:
    listed, results = work / "inputs.txt", work / "results.jsonl"
    listed.write_text("\n".join(inputs), "utf-8")
    options = ["--guess", "--nbest", nbest, "--jobs", 1, "--format", "json", "--out", results]
    timed_command(*ANGIE, verb, "--file", listed, *options, *(["--model", model] if model else []))
    return results


def peer_answers(model: Path, inputs: Sequence[str], nbest: int) -> Answers:
    """Runs the decoder as its wrapper would. The wrapper does not wait, which hides CPU time."""
    listed = model.with_name("inputs.txt")
    listed.write_text("\n".join(inputs) + "\n", "utf-8")
    command = [
        "phonetisaurus-g2pfst",
        f"--model={model}",
        f"--wordlist={listed}",
        f"--nbest={nbest}",
    ]
    command += ["--beam=10000", "--thresh=99.0"]
    done = subprocess.run(
        command, env=phonetisaurus.guess_environment(), capture_output=True, check=True
    )
    answers = defaultdict(list)
    for line in done.stdout.decode().splitlines():
        word, _, symbols = line.split("\t")
        answers[word].append(tuple(symbols.split()))
    return answers


def accuracy(work: Path, task: str) -> None:
    spelling = task == "spell"
    references = answers_of(entries_of(task, "test"), spelling=spelling)
    inputs, as_word = list(references), peer_input(task)
    path = our_answers(work, our_model(work, task), inputs, 1, "spell" if spelling else "pronounce")
    ours = answers_of(read_results(path)[0], spelling=spelling)
    found = peer_answers(peer_model(work, task), [as_word(given) for given in inputs], 1)
    theirs = {given: found.get(as_word(given), []) for given in inputs}
    for system, answers in ("ANGIE", ours), ("Phonetisaurus", theirs):
        score = score_pronunciations(references, answers)
        print(
            f"{task}, {score.words} inputs, {system}: word error {score.word_error:.2%}, "
            f"symbol error {score.symbol_error:.2%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("tasks", nargs="*", default=TASKS)
    arguments = parser.parse_args()
    for task in arguments.tasks:
        accuracy(arguments.work, task)


if __name__ == "__main__":
    main()
