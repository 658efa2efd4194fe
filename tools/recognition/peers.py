"""PocketSphinx and faster-whisper on the same recordings.

python -m tools.recognition.peers [SET...] [--whisper FOLDER]

FOLDER holds whisper-SET.jsonl, from tools/run_whisper.py with the `--every` of WHISPER_EVERY.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

from num2words import num2words

from angie.formats.jsgf.reader import read_jsgf
from angie.sentence.parser import SentenceParser
from angie.sentence.word_model import WordModel
from tools.recognition.books import with_titles_written_out
from tools.recognition.sets import AN4_LM, COFFEE, Corpus
from tools.sphinx import hear

SPHINX_EVERY = {"libri-dev": 30, "libri-dev-hard": 10, "an4-test": 1, "coffee-dev": 1}
WHISPER_EVERY = {"libri-dev": 8, "libri-dev-hard": 3, "coffee-dev": 4}


def pocketsphinx(
    corpus: Corpus, *, lm: Path | None = None, jsgf: Path | None = None
) -> dict[str, str]:
    """With its default settings."""
    from pocketsphinx import Decoder

    with tempfile.TemporaryDirectory() as folder:
        options = {"jsgf": str(jsgf)} if jsgf else {}
        if lm:  # its dictionary is in lower case
            WordModel.read(lm).write(options.setdefault("lm", f"{folder}/lm.arpa"))
        decoder = Decoder(loglevel="FATAL", **options)

    texts = {}
    for key in corpus.paths:
        hear(decoder, corpus.samples(key))
        texts[key] = best.hypstr if (best := decoder.hyp()) else ""
    return texts


def whisper(transcripts: Path) -> dict[str, str]:
    """Written as LibriSpeech writes."""
    records = map(json.loads, transcripts.read_text().splitlines())
    return {record["id"]: _spoken(record["text"]) for record in records}


def _spoken(text: str) -> str:
    def number(match: re.Match) -> str:
        value = int(match[1].replace(",", ""))
        return num2words(
            value, to="ordinal" if match[2] else "year" if 1100 < value < 2000 else "cardinal"
        )

    text = re.sub(r"(\d+(?:,\d{3})*)(st|nd|rd|th)?", number, text.lower())
    return " ".join(re.findall(r"\w+(?:'\w+)*", with_titles_written_out(text)))


def _report(who: str, corpus: Corpus, texts: dict[str, str]) -> None:
    if corpus.folder == COFFEE.parent:
        parser = SentenceParser(read_jsgf(COFFEE))
        slots = {key: parser.fragments(text.split()).slots for key, text in texts.items()}
        figure = f"every slot right {corpus.orders_right(slots).mean():.1%}"
    else:
        figure = f"word error {corpus.word_error(texts):.2%}"
    print(f"{who}, {corpus.name}, every {corpus.every}: {figure}", flush=True)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("sets", nargs="*", default=list(SPHINX_EVERY))
    options.add_argument("--whisper", type=Path)
    arguments = options.parse_args()
    for name in arguments.sets:
        corpus = Corpus(name, SPHINX_EVERY[name])
        task = {"an4-test": {"lm": AN4_LM}, "coffee-dev": {"jsgf": COFFEE}}.get(name, {})
        _report("PocketSphinx", corpus, pocketsphinx(corpus, **task))
        if arguments.whisper and name in WHISPER_EVERY:
            texts = whisper(arguments.whisper / f"whisper-{name}.jsonl")
            _report("faster-whisper", Corpus(name, WHISPER_EVERY[name]), texts)


if __name__ == "__main__":
    main()
