"""Public-domain novels and speeches from NLTK's data, written as LibriSpeech's transcripts are."""

import logging
import re
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

# Verse, plays and the Bible are unlike speech. Carroll is left out as so many corpora read him.
AUTHORS = ("austen", "bryant", "burgess", "chesterton", "edgeworth", "melville")
SPEECHES = ("inaugural", "state_union")
SHORTEST, LONGEST = 12, 80  # words in an utterance
RUN = 7  # so many words in a row are taken to be a quotation
TITLES = {"mr": "mister", "mrs": "missus", "dr": "doctor", "st": "saint"}

Words = tuple[str, ...]


def book_sentences(
    nltk_data: Path, vocabulary: Container[str], held_out: Iterable[list[str]]
) -> list[Words]:
    """Less any that has a word outside `vocabulary`, or shares a run of words with `held_out`."""
    corpora = nltk_data / "corpora"
    paths = [path for name in AUTHORS for path in corpora.glob(f"gutenberg/{name}-*.txt")]
    paths += [path for name in SPEECHES for path in corpora.glob(f"{name}/*.txt")]
    if not paths:
        raise SystemExit(f"{corpora} has none of NLTK's gutenberg, inaugural and state_union")
    runs = {run for words in held_out for run in _runs(tuple(words))}
    kept = []
    for path in sorted(paths):
        found = list(_utterances(path.read_text(encoding="latin-1"), vocabulary))
        unshared = [words for words in found if runs.isdisjoint(_runs(words))]
        if shared := len(found) - len(unshared):
            logging.info(
                "%s: %d of %d share a run with held-out text", path.name, shared, len(found)
            )
        kept += unshared
    return list(dict.fromkeys(kept))


def with_titles_written_out(text: str) -> str:
    return re.sub(r"\b(\w+)\.", lambda match: TITLES.get(match[1], match[0]), text)


def _utterances(text: str, vocabulary: Container[str]) -> Iterator[Words]:
    """Short sentences are joined, as a reader runs them together."""
    text = with_titles_written_out(text.lower())
    held: list[str] = []
    for sentence in re.split(r"[.!?;]", re.sub(r"[(\[]applause\.?[)\]]", "", text)):
        held += re.findall(r"[^\W_]+(?:'[a-z]+)*", sentence)
        if len(held) >= SHORTEST:
            if len(held) <= LONGEST and all(word in vocabulary for word in held):
                yield tuple(held)
            held = []


def _runs(words: Words) -> Iterator[Words]:
    return (words[start : start + RUN] for start in range(len(words) - RUN + 1))
