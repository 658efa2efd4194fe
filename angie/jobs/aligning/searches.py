"""Searches each piece quickly for all its words and, where they do not fit, again with doubts.

The doubting search may leave out any run of words, and passes over other speech more readily.
"""

from dataclasses import replace

import numpy as np

from angie.jobs.aligning.misfits import Attempt, overfull
from angie.jobs.aligning.pieces import Piece
from angie.jobs.aligning.transcripts import TranscriptGraph
from angie.jobs.speech.graph_search import search_scores
from angie.jobs.speech.timed_words import PathReader
from angie.jobs.words.analysis import Analyser
from angie.search.decoder import Decoder
from angie.search.lattice import Lattice
from angie.search.layout import Pruning
from angie.sublexical.transcript import word_network
from angie.sublexical.variant_table import SILENT_EDGE

QUICK = Pruning(beam=40.0, cap=60)
WIDE = Pruning(beam=1000.0, cap=800)
MOST_DOUBTED = 1500  # terms in a piece; the ways to leave some out grow with their square
# In the doubting search, a pause covers any sound at this share of a near miss's score. Each pause
# then costs some nats, or stray words would dot the speech that it covers.
STRAY_SHARE, PAUSE_COST = 0.3, 20.0
SAID_FIT = 0.55


class Searcher:
    def __init__(self, reader: PathReader, analyser: Analyser) -> None:
        self._reader, self._analyser = reader, analyser
        opening = reader.table.opening.copy()
        opening[:, SILENT_EDGE + 1] -= PAUSE_COST
        # Each search takes a copy of one of these, and gives it its own network.
        empty = word_network([], last=0)
        self._plain = Decoder(empty, reader.table)
        self._costly_pauses = Decoder(empty, reader.table._replace(opening=opening))

    def best_attempt(self, piece: Piece, *, forced: bool) -> Attempt:
        """With `forced`, no words are left out but asides."""
        if len(piece.transcript.terms) > max(len(piece.audio.frames), MOST_DOUBTED):
            raise overfull(*piece)
        whole = self._search(piece, self._plain, QUICK)
        if whole and not whole.misfits:
            return whole
        doubting = None
        if not forced and len(piece.transcript.terms) <= MOST_DOUBTED:
            doubting = self._search(_lenient(piece), self._costly_pauses, WIDE, unsaid=True)
            if doubting and not doubting.unsaid_places:
                return doubting
        whole = self._search(piece, self._plain, WIDE)
        # In noise the right words fit poorly too, and the doubting search would drop them.
        if doubting and not (whole and whole.fit_of(doubting.unsaid_places) >= SAID_FIT):
            return doubting
        if not whole:
            raise overfull(*piece)
        return whole

    def _search(
        self, piece: Piece, decoder: Decoder, pruning: Pruning, *, unsaid: bool = False
    ) -> Attempt | None:
        audio, graph = piece.audio, TranscriptGraph(piece.transcript, self._analyser)
        decoder = decoder.pruned(pruning)
        decoder.network = network = graph.network(unsaid=unsaid)
        lattice = search_scores(decoder, ((scores, 0.0) for scores in audio.scores()))
        if not lattice.complete:
            return None
        words = self._reader.words(lattice.best().moves_of(0), network, audio.times)
        choices = [graph.choices[word.word] for word in words]
        return Attempt(*piece, words, choices, _frame_scores(lattice, len(audio.frames)))


def _lenient(piece: Piece) -> Piece:
    frames = piece.audio.frames.copy()
    frames["pause"] = np.maximum(frames["pause"], STRAY_SHARE * frames["near_miss"])
    return piece._replace(audio=replace(piece.audio, frames=frames))


def _frame_scores(lattice: Lattice, frames: int) -> np.ndarray:
    """What the best path scores on each frame. The lattice holds no worse path."""
    totals = np.full(frames + 1, -np.inf)
    np.maximum.at(totals, lattice.nodes["step"], lattice.nodes["score"])
    return np.diff(np.nan_to_num(totals, neginf=0))
