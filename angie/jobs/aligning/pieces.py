"""Cuts a long recording and its transcript at places where they surely agree.

The phones that were heard freely are matched with the transcript's by edit distance. Each piece is
then searched alone, so a sentence too many or too few cannot lead the rest astray.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from angie.automaton import EDGE
from angie.formats.phonemes import without_stress
from angie.jobs.aligning.listening import HeardAudio
from angie.jobs.aligning.transcripts import Transcript
from angie.jobs.speech.timed_words import PathReader
from angie.sublexical.language import Language

SURE_SOUNDS = 3  # that must match on each side of a cut
# In seconds. A cut is made in a pause, or else, when a piece grows long, between any two words.
SHORTEST_PAUSE, SHORTEST_PIECE, LONG_PIECE = 0.1, 8.0, 30.0
PAUSE = 0


class Piece(NamedTuple):
    audio: HeardAudio
    transcript: Transcript


class PieceCutter:
    """A *sound* is a phoneme less its stress. A phone counts as the one that it mostly realises."""

    def __init__(self, language: Language, reader: PathReader) -> None:
        plain = without_stress(language.spelled)
        self._sound_of_symbol = [plain.index(each) for each in plain]
        uses = sorted(
            (not (rule.left or rule.right), rule.weight, -len(own.variants[variant]), phone, sound)
            for sound, own in zip(
                self._sound_of_symbol, language.phone_rules.realisations, strict=True
            )
            for variant, rule in own.licences
            for phone in own.variants[variant]
        )
        sounds = {phone: sound for *_, phone, sound in uses} | {reader.pause: PAUSE}
        self._sound_of_phone = np.array([sounds.get(phone, PAUSE) for phone in reader.units])

    def pieces(self, audio: HeardAudio, transcript: Transcript) -> list[Piece]:
        times, cuts = audio.times, [(0, 0)]
        if times[-1] - times[0] > 2 * SHORTEST_PIECE:
            for first, stop, word in self._agreements(audio, transcript):
                is_pause = times[stop] - times[first] >= SHORTEST_PAUSE
                if times[first] - times[cuts[-1][0]] > (SHORTEST_PIECE if is_pause else LONG_PIECE):
                    cuts.append(((first + stop) // 2, word))
        cuts.append((len(audio.frames), len(transcript.terms)))
        return [
            Piece(audio.section(first, stop), transcript.section(first_term, stop_term))
            for (first, first_term), (stop, stop_term) in pairwise(cuts)
        ]

    def _agreements(
        self, audio: HeardAudio, transcript: Transcript
    ) -> Iterator[tuple[int, int, int]]:
        """Each sure word edge: the frames that lie between the two words, and the later word."""
        from rapidfuzz.distance import Levenshtein  # most recordings are too short to need it

        sounds = self._sound_of_phone[audio.frames["phone"]]
        changes = np.flatnonzero(np.diff(sounds, prepend=-1, append=-1))
        spoken = sounds[changes[:-1]] != PAUSE
        starts, stops = changes[:-1][spoken].tolist(), changes[1:][spoken].tolist()
        written: list[int] = []
        word_at: dict[int, int] = {}
        for number, term in enumerate(transcript.terms):
            symbols = () if transcript.asides[number] else term.pronunciations[0].symbols
            word_at.setdefault(len(written), number)
            written += [self._sound_of_symbol[each] for each in symbols if each != EDGE]
        matches = Levenshtein.editops(sounds[starts].tolist(), written).as_matching_blocks()
        for match in matches:
            for at in range(SURE_SOUNDS, match.size - SURE_SOUNDS + 1):
                if (word := word_at.get(match.b + at)) is not None:
                    yield stops[match.a + at - 1], starts[match.a + at], word
