"""Rebuilds the shipped English word model from training text and public-domain books.

micromamba create -p FOLDER -c conda-forge --no-deps nltk_data=2022.05.27
python -m tools.recognition.train_english FOLDER/lib/nltk_data
"""

import argparse
import logging
import re
from pathlib import Path

from angie.formats.transcripts import read_transcripts
from angie.formats.word_counts import read_word_counts
from angie.jobs.words.pronounced_model import PronouncedModel
from angie.jobs.words.vocabulary import Vocabulary
from angie.sublexical.language import Language
from angie.training.word_model import perplexity, train_word_model
from tools.data import SPEECH, TEXTS
from tools.recognition.books import book_sentences

HELD_OUT = ("libri-dev", "libri-dev-hard")
NGRAMS = 800_000
DISCOUNT_SCALE = 1.1  # new books differ from the training books more than their sentences do
UNSEEN_COUNT = 0.2  # of a dictionary word that the books never use, such as `email`


def training_sentences() -> list[tuple[str, ...]]:
    """Each once: the sets overlap, and Common Voice has many readers of one sentence."""
    lines = (TEXTS / "libri-sentences.txt").read_text(encoding="utf-8").splitlines()
    sentences = [line.split() for line in lines]
    for corpus in ("libri-train", "commonvoice-train"):
        sentences += read_transcripts(SPEECH / corpus).values()
    return list(dict.fromkeys(map(tuple, sentences)))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("nltk_data", type=Path)
    nltk_data = options.parse_args().nltk_data
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    language = Language()
    listed = {word for word in language.lexicon if re.fullmatch("[a-z]+('[a-z]+)*'?", word)}
    counts = read_word_counts(TEXTS / "libri-word-counts.tsv")
    # A word seen once and in no dictionary is more often a misprint than worth a guess.
    counts = {word: count for word, count in counts.items() if count > 1 or word in listed}
    counts = dict.fromkeys(sorted(listed), UNSEEN_COUNT) | counts
    held_out = [s for name in HELD_OUT for s in read_transcripts(SPEECH / name).values()]
    model = train_word_model(
        training_sentences(),
        word_counts=counts,
        limit=NGRAMS,
        discount_scale=DISCOUNT_SCALE,
        network=True,
        background=book_sentences(nltk_data, counts, held_out),
    )
    PronouncedModel.of(model, Vocabulary(language)).save(language.model, language.phonemes)
    value, unknown = perplexity(model, read_transcripts(SPEECH / "libri-dev").values())
    print(f"{len(model.words)} words; libri-dev: perplexity {value:.0f}, {unknown:.2%} unknown")


if __name__ == "__main__":
    main()
