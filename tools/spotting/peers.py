"""PocketSphinx's keyword search, and a text search of faster-whisper's transcripts."""

import math
import tempfile
import time
from pathlib import Path

from angie.evaluation.spot_reference import plain_words
from angie.formats.audio import read_audio
from angie.formats.hits import Hit
from angie.formats.phonemes import without_stress
from angie.jobs.words.vocabulary import Vocabulary
from angie.sublexical.language import Language
from tools.sphinx import FRAME_RATE, hear
from tools.spotting.material import Corpus, json_lines

SPHINX_THRESHOLD = "1e-30"  # low enough for more than 10 false alarms per keyword per hour
WHISPER_SLACK = 0.25  # seconds added at both ends of a word, since its times are rough


def pocketsphinx_hits(corpus: Corpus) -> tuple[list[Hit], float]:
    """The hits and the CPU seconds. Words that its dictionary lacks get ANGIE's best guess."""
    from pocketsphinx import Decoder

    decoder = Decoder(lm=None, loglevel="FATAL")
    lacking = [word for word in corpus.keywords if not decoder.lookup_word(word)]
    for word, term in zip(lacking, Vocabulary(Language()).look_up(lacking), strict=True):
        decoder.add_word(word, " ".join(without_stress(term.pronunciations[0].phonemes)), False)
    with tempfile.TemporaryDirectory() as folder:
        listed = Path(folder, "keywords")
        listed.write_text("".join(f"{word} /{SPHINX_THRESHOLD}/\n" for word in corpus.keywords))
        decoder.add_kws("keywords", str(listed))
    decoder.activate_search("keywords")
    hits, began = [], time.process_time()
    for name, path in corpus.paths.items():
        hear(decoder, read_audio(path))
        for found in decoder.seg() or []:
            span = found.start_frame / FRAME_RATE, found.end_frame / FRAME_RATE
            hits.append(Hit(name, found.word.strip(), *span, found.prob))
    return hits, time.process_time() - began


def whisper_hits(transcripts: Path, corpus: Corpus) -> tuple[list[Hit], float]:
    """From the output of run_whisper.py, ranked by its word probabilities."""
    wanted, hits = set(corpus.keywords), []
    records = [record for record in json_lines(transcripts) if record["id"] in corpus.transcripts]
    for record in records:
        for word in record["words"]:
            span = word["start"] - WHISPER_SLACK, word["end"] + WHISPER_SLACK
            found = wanted.intersection(plain_words(word["word"]))
            hits += [Hit(record["id"], keyword, *span, word["p"]) for keyword in found]
    return hits, math.fsum(record["cpu"] for record in records)
