"""Rebuilds what the shipped model has learned from aligned speech, once it has its acoustics.

python -m tools.alignment.train_english WORK_FOLDER [--every N]

It aligns every Nth utterance of the train sets, and learns from them the variants, the columns of
speech, the phone n-grams and the durations. The column n-gram learns from text as well, which no
model of surface phones can. Alignments already in WORK_FOLDER are used again.
"""

import argparse
import json
import logging
import shutil
from pathlib import Path

from angie import Aligner, InputError
from angie.files import replacing
from angie.formats.alignments import read_aligned_words
from angie.formats.phone_strings import read_transcriptions
from angie.formats.recordings import find_recordings
from angie.jobs.batches.batch import Failure, run_batch
from angie.jobs.words.vocabulary import Vocabulary
from angie.model import ENGLISH, Model
from angie.sublexical import counts, durations, histories
from angie.sublexical.language import Language
from angie.training.durations import estimate_durations
from angie.training.histories import estimate_column_ngram, save_column_ngram
from angie.training.phones import train_phones
from tools.data import SPEECH, TEXTS

TRAIN_SETS = ("libri-train", "commonvoice-train")
MADE = (
    counts.VARIANTS,
    counts.SPOKEN_COLUMNS,
    histories.COLUMN_FILE,
    histories.PHONE_FILE,
    durations.FILE,
)


def align_train_set(name: str, every: int, model: Path, out: Path) -> None:
    """An utterance with a misfit would teach wrong variants, and is left out."""
    recordings = find_recordings([SPEECH / name]).recordings[::every]
    with replacing(out) as draft, draft.open("w", encoding="utf-8") as file:
        for recording, result in run_batch(Aligner(model).align_recording, recordings, jobs=1):
            if not (isinstance(result, Failure) or result.misfits):
                file.write(json.dumps({"id": recording.id} | result.to_json()) + "\n")


def train_column_ngram(model: Model, spoken: list[str]) -> None:
    language = Language(model)
    words = (TEXTS / "libri-sentences.txt").read_text(encoding="utf-8").split() + spoken
    distinct = sorted(set(words))
    parses = {
        word: [analysis.columns for analysis in term.pronunciations[0].analyses]
        for word, term in zip(distinct, Vocabulary(language).look_up(distinct), strict=True)
        if not isinstance(term, InputError) and term.pronunciations
    }
    stream = (columns for word in words for columns in parses.get(word, ()))
    save_column_ngram(model, language.columns, estimate_column_ngram(language.columns, stream))


def main(work: Path, every: int) -> None:
    # Start from the rules' own weights, so that the result does not depend on the last one.
    untrained = work / "untrained"
    with Model.writing(untrained, base=Model.open()) as draft:
        for name in MADE:
            (draft.folder / name).unlink(missing_ok=True)
    paths = [work / f"{name}.jsonl" for name in TRAIN_SETS]
    for name, path in zip(TRAIN_SETS, paths, strict=True):
        if not path.exists():
            align_train_set(name, every, untrained, path)
    transcriptions = [each for path in paths for each in read_transcriptions(path)]
    model = train_phones(transcriptions, work / "model", model=untrained)
    train_column_ngram(model, [word for each in transcriptions for word in each.words])
    words = [word for path in paths for each in read_aligned_words(path) for word in each]
    estimate_durations(words).save(model)
    for name in MADE:
        with replacing(ENGLISH / name) as draft:
            shutil.copyfile(model.folder / name, draft)
    print(f"learned from {len(words)} words in {len(transcriptions)} utterances")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--every", type=int, default=2)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(arguments.work, arguments.every)
