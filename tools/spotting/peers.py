"""PocketSphinx's keyword search, and a text search of faster-whisper's transcripts."""

import math
import time
from pathlib import Path

from angie.evaluation.spot_reference import plain_words
from angie.formats.audio import read_audio
from angie.formats.hits import Hit
from angie.formats.phonemes import without_stress
from angie.jobs.words.vocabulary import Vocabulary
from angie.sublexical.language import Language
from tools.sphinx import FRAME_RATE, hear, keyword_decoder
from tools.spotting.material import Corpus, json_lines

WHISPER_SLACK = 0.25  # seconds added at both ends of a word, since its times are rough


def pocketsphinx_hits(corpus: Corpus) -> tuple[list[Hit], float]:
    """The hits and the CPU seconds. Words that its dictionary lacks get ANGIE's best guess."""

    def pronounce(words: list[str]) -> list[str]:
        terms = Vocabulary(Language()).look_up(words)
        return [" ".join(without_stress(term.pronunciations[0].phonemes)) for term in terms]

    decoder = keyword_decoder(corpus.keywords, pronounce)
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
