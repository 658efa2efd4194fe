"""Transcribed speech for training, in shards, and the folder where finished steps are kept."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np

from angie.acoustics.gaussian import cepstra
from angie.automaton import Automaton
from angie.errors import InputError
from angie.formats.audio import SAMPLE_RATE, read_audio
from angie.formats.recordings import Recording
from angie.jobs.aligning.transcripts import read_tokens
from angie.jobs.words.vocabulary import Term, Vocabulary
from angie.model import read_arrays, write_arrays
from angie.sublexical.transcript import transcript_network

SHARD_UTTERANCES = 200
SHORTEST_SECONDS, LONGEST_SECONDS = 0.1, 120

Labels = dict[str, np.ndarray]
"""For each utterance's id, the unit (phone * states + state) of every 10 ms frame."""


@dataclass(frozen=True)
class Utterance:
    id: str
    network: Automaton
    symbols: list[int]  # the likeliest pronunciation, with no word edges


class Corpus:
    """Shards are random samples, so the first few stand for the whole.

    A recording that cannot be used is named once, kept in `failures` and left out.
    """

    def __init__(
        self,
        recordings: Sequence[Recording],
        vocabulary: Vocabulary,
        work: Path,
        channel: int | None,
    ) -> None:
        self.work, self.failures = work, dict[str, str]()
        self._vocabulary, self._channel = vocabulary, channel
        mixed = sorted(recordings, key=lambda each: (crc32(each.id.encode()), each.id))
        starts = range(0, len(mixed), SHARD_UTTERANCES)
        self._shards = [mixed[start : start + SHARD_UTTERANCES] for start in starts]
        self._utterances: dict[int, list[Utterance]] = {}
        self._terms: dict[str, Term | InputError] = {}

    def __len__(self) -> int:
        return len(self._shards)

    def clips(self, shard: int) -> dict[str, np.ndarray]:
        clips = {}
        for each in self._shards[shard]:
            try:
                clips[each.id] = self._clip(each)
            except InputError as error:
                self.fail(each.id, str(error))
        return clips

    def cepstra(self, shard: int) -> dict[str, np.ndarray]:
        path = self.work / f"cepstra-{shard}.safetensors"
        if not path.exists():
            values = {key: cepstra(clip).astype("f2") for key, clip in self.clips(shard).items()}
            failed = [each.id for each in self._shards[shard] if each.id not in values]
            write_arrays(path, values, {key: self.failures[key] for key in failed})
        values, failures = read_arrays(path)
        for key, message in failures.items():
            self.fail(key, message)
        return values

    def utterances(self, shard: int) -> list[Utterance]:
        if shard not in self._utterances:
            self._utterances[shard] = list(self._read(self._shards[shard]))
        return [each for each in self._utterances[shard] if each.id not in self.failures]

    def fail(self, key: str, message: str) -> None:
        if key not in self.failures:
            self.failures[key] = message
            logging.getLogger("angie").error("left out: %s: %s", key, message)

    def _clip(self, recording: Recording) -> np.ndarray:
        if recording.problem:
            raise InputError(recording.problem)
        end = min(recording.end or np.inf, recording.start + LONGEST_SECONDS + 1)
        clip = read_audio(recording.path, self._channel, start=recording.start, end=end)
        if not SHORTEST_SECONDS <= len(clip) / SAMPLE_RATE <= LONGEST_SECONDS:
            raise InputError(
                f"a training utterance must last {SHORTEST_SECONDS} to {LONGEST_SECONDS} s; "
                "a Kaldi `segments` file can cut up a longer recording"
            )
        return clip

    def _read(self, recordings: Sequence[Recording]) -> Iterable[Utterance]:
        tokens = {}
        for each in recordings:
            try:
                if (text := each.transcript()) is None:
                    raise InputError(each.problem or "it has no transcript")
                tokens[each.id] = [token.text for token in read_tokens(text)[0]]
            except InputError as error:
                self.fail(each.id, str(error))
        new = sorted({token for own in tokens.values() for token in own} - self._terms.keys())
        self._terms.update(zip(new, self._vocabulary.look_up(new), strict=True))
        for key, own in tokens.items():
            try:
                yield _utterance(key, own, self._terms)
            except InputError as error:
                self.fail(key, str(error))


def _utterance(key: str, tokens: list[str], known: Mapping[str, Term | InputError]) -> Utterance:
    terms = []
    for token in tokens:
        if isinstance(term := known[token], InputError):
            raise InputError(f"the transcript's word {token[:40]!r}: {term}")
        terms += [term] * bool(term.pronunciations)
    if not terms:
        raise InputError("its transcript has no words")
    symbols = [each for term in terms for each in term.pronunciations[0].symbols if each]
    ways = [[(said.symbols, said.score) for said in term.pronunciations] for term in terms]
    return Utterance(key, transcript_network(ways), symbols)
