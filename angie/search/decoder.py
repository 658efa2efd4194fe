"""The one search that every job runs: what it is given, and the room that it works in."""

from collections.abc import Iterator
from copy import copy

import numpy as np

from angie.automaton import ARC, EDGE, NONE, STATE, UNEXPANDED, Automaton, LazyAutomaton
from angie.search.lattice import Lattice
from angie.search.layout import (
    MOVE,
    ORIGIN,
    Machines,
    Pruning,
    Weights,
)
from angie.search.paths import Paths
from angie.search.stack import DONE, NEEDS_STATES, advance
from angie.search.steps import Steps
from angie.search.sweeps import trim
from angie.search.workspace import copied, doubled, new_workspace, release
from angie.sublexical.variant_table import VariantTable

ABSENT = Automaton(np.empty(0, STATE), np.empty(0, ARC), 0)
EXACT = Pruning(beam=np.inf, cap=1 << 30, lattice_beam=np.inf)

TRIM_FROM_NODES = 1 << 18  # a smaller workspace just grows when it is full
BATCH_BOUNDARIES = 4096  # strings are decoded about this many at a time, to stay in the cache


class Decoder:
    """Searches `network`, realised through `variants`, under optional word and sentence models.

    The label of an EDGE arc is a word: the symbol that those models are asked for, unless
    `word_symbols` or `sentence_symbols` maps it to another. They are not asked about NONE.
    Threads may share a decoder, unless its sentence model grows and does not guard itself.
    """

    def __init__(
        self,
        network: Automaton,
        variants: VariantTable,
        *,
        words: Automaton | None = None,
        sentence: LazyAutomaton | None = None,
        word_symbols: np.ndarray | None = None,
        sentence_symbols: np.ndarray | None = None,
        weights: Weights | None = None,
        pruning: Pruning | None = None,
        leading_pause: bool = True,
    ) -> None:
        # Kernels check no bounds.
        symbols, targets = network.arcs["symbol"], network.arcs["target"]
        if len(symbols) and not (
            0 <= symbols.min() <= symbols.max() < variants.closing.shape[1]
            and 0 <= targets.min() <= targets.max() < len(network.states)
        ):
            raise ValueError("the network has an arc with no such symbol or target")
        self.symbol_maps = [
            np.require(() if symbol_map is None else symbol_map, np.int32, ["C", "W"])
            for symbol_map in (word_symbols, sentence_symbols)
        ]
        for symbol_map in filter(len, self.symbol_maps):
            if len(symbol_map) <= network.arcs["label"][symbols == EDGE].max(initial=NONE):
                raise ValueError("the network has a word with no symbol")
        self.label_count = 0
        if (network.states["fallback"] != NONE).any():
            self.label_count = int(network.arcs["label"].max(initial=0)) + 2  # NONE is the last
        self.network, self.words, self.sentence = network, words or ABSENT, sentence
        self.variants = variants if leading_pause else variants._replace(start=variants.bare_start)
        self._best_opening = variants.opening.max(axis=0)
        self.weights, self.pruning = weights or Weights(), pruning or Pruning()

    def pruned(self, pruning: Pruning) -> "Decoder":
        """The same decoder with other beams."""
        decoder = copy(self)
        decoder.pruning = pruning
        return decoder

    def machines(self) -> Machines:
        """Every number gets one type here, so that one compiled kernel serves every job."""
        sentence = self.sentence.automaton if self.sentence else ABSENT
        network, words, sentence = (
            automaton._replace(start=int(automaton.start))
            for automaton in (self.network, self.words, sentence)
        )
        beam, cap, lattice_beam = self.pruning
        pruning = Pruning(float(beam), int(cap), float(lattice_beam))
        weights = Weights(*map(float, self.weights))
        word_symbols, sentence_symbols = self.symbol_maps
        return Machines(
            network,
            self.variants,
            self._best_opening,
            words,
            sentence,
            word_symbols,
            sentence_symbols,
            weights,
            pruning,
        )

    def decode(self, steps: Steps) -> Lattice:
        """The lattice of one input."""
        search = Search(self)
        search.feed(steps)
        return search.finish()

    def best_of_each(self, steps: Steps, count: int = 1) -> Paths:
        """The best paths of each string in a batch."""
        inputs, scores = [np.empty(0, np.int32)], [np.empty(0)]
        lengths, moves = [np.zeros(1, np.int64)], [np.empty(0, MOVE)]
        done = 0
        for lattice in self._batches(steps):
            paths = lattice.best(count)
            inputs.append(paths.inputs + done)
            scores.append(paths.scores)
            lengths.append(np.diff(paths.offsets))
            moves.append(paths.moves)
            done += len(lattice.stops)
        offsets = np.cumsum(np.concatenate(lengths))
        return Paths(np.concatenate(inputs), np.concatenate(scores), offsets, np.concatenate(moves))

    def total_of_each(self, steps: Steps) -> np.ndarray:
        """For each string in a batch, the log of the sum over its paths in the lattice."""
        return np.concatenate([np.empty(0), *(each.totals() for each in self._batches(steps))])

    def _batches(self, steps: Steps) -> Iterator[Lattice]:
        """Lattices of several strings each. They share one workspace, so use each at once."""
        stops = np.flatnonzero(steps.boundaries["row"] == NONE) + 1
        search, first = Search(self), 0
        for batch in np.split(stops, np.flatnonzero(np.diff(stops // BATCH_BOUNDARIES)) + 1):
            if len(batch):
                search.restart()
                search.feed(steps._replace(boundaries=steps.boundaries[first : batch[-1]]))
                yield search.view(batch - first)
                first = batch[-1]
        release(search.work)


class Search:
    """A search under way. Feed it a whole input, or a stream chunk by chunk."""

    def __init__(self, decoder: Decoder) -> None:
        self.decoder = decoder
        self.work = new_workspace(decoder.variants, decoder.label_count)
        self.restart()

    def restart(self) -> None:
        cursor = self.work.cursor[0]
        for name in ("step", "links", "first_link", "pruned", "last_alive"):
            cursor[name] = 0
        cursor["nodes"] = cursor["first_node"] = cursor["round_first"] = ORIGIN + 1
        cursor["round"] += 1
        self.work.nodes[ORIGIN] = (0, 0, 0, 0, 0.0, 0, -np.inf)

    @property
    def step(self) -> int:
        """How many boundaries have been explored."""
        return int(self.work.cursor["step"][0])

    @property
    def stack(self) -> np.ndarray:
        """The hypotheses that have reached the next boundary."""
        cursor = self.work.cursor[0]
        return self.work.nodes[cursor["first_node"] : cursor["nodes"]]

    def feed(self, steps: Steps) -> None:
        rows = steps.boundaries["row"]
        if steps.scores.shape[1] != self.decoder.variants.terminal_count or (
            len(rows) and not NONE <= rows.min() <= rows.max() < len(steps.scores)
        ):
            raise ValueError("the input's scores do not fit the terminals")
        began = self.step
        while True:
            status = advance(self.decoder.machines(), steps, self.work, self.step - began)
            if status == DONE:
                return
            if status == NEEDS_STATES and (sentence := self.decoder.sentence):
                cursor = self.work.cursor[0]
                states = self.work.nodes["sentence"][cursor["first_node"] : cursor["asking"]]
                lacking = sentence.automaton.states["first"][states] == UNEXPANDED
                sentence.expand(np.unique(states[lacking]).tolist())
            else:
                self._make_room()

    def lattice(self) -> Lattice:
        """The paths that have ended. If none has, those that got furthest, marked incomplete.

        The search can go on afterwards, so this also gives a stream's result so far.
        """
        lattice = self.view(np.array([self.step + 1]))
        return self._trimmed(lattice, copied(lattice.nodes), copied(lattice.links))

    def finish(self) -> Lattice:
        """The same, and sooner, but the search is then over."""
        lattice = self.view(np.array([self.step + 1]))
        lattice = self._trimmed(lattice, lattice.nodes, lattice.links)
        release(self.work)
        del self.work
        return lattice

    @staticmethod
    def _trimmed(lattice: Lattice, nodes: np.ndarray, links: np.ndarray) -> Lattice:
        lattice.complete = bool((nodes["final"] > -np.inf).any())
        if not lattice.complete:
            nodes["final"][1:][nodes["step"][1:] == nodes["step"][-1]] = 0
        endings = nodes["score"] + nodes["final"]
        losses = endings.max() - endings if len(nodes) > 1 else np.zeros(1)
        nodes["final"][losses > lattice.beam] = -np.inf
        places, link_count = trim(nodes, links, losses, lattice.beam)
        lattice.nodes, lattice.links = (
            copied(nodes[: places.max() + 1]),
            copied(links[:link_count]),
        )
        return lattice

    def view(self, stops: np.ndarray) -> Lattice:
        """The workspace as it stands, untrimmed."""
        decoder, cursor = self.decoder, self.work.cursor[0]
        return Lattice(
            nodes=self.work.nodes[: cursor["nodes"]],
            links=self.work.links[: cursor["links"]],
            network=decoder.network,
            variants=decoder.variants,
            beam=float(decoder.pruning.lattice_beam),
            stops=stops.astype(np.int64),
            complete=True,
            last_alive=int(cursor["last_alive"]),
        )

    def _make_room(self) -> None:
        work, cursor = self.work, self.work.cursor[0]
        if cursor["full_merges"]:
            self.work = work._replace(merges=np.zeros(4 * len(work.merges), np.int64))
            return
        freed = self._drop_dead_paths() if len(work.nodes) >= TRIM_FROM_NODES else 0.0
        if freed < 0.5:
            self.work = doubled(work)

    def _drop_dead_paths(self) -> float:
        """Keeps what can still matter to an ending. Returns the share of the room set free."""
        work, cursor = self.work, self.work.cursor[0]
        nodes, links = work.nodes[: cursor["nodes"]], work.links[: cursor["links"]]
        losses = np.where(nodes["final"] > -np.inf, 0.0, np.inf)
        losses[cursor["first_node"] :] = 0
        places, link_count = trim(nodes, links, losses, float(self.decoder.pruning.lattice_beam))
        node_count = places.max() + 1
        used = max(node_count / len(work.nodes), link_count / len(work.links))
        freed = 1 - used if node_count < len(nodes) or link_count < len(links) else 0.0
        cursor["first_node"], cursor["leader"] = places[[cursor["first_node"], cursor["leader"]]]
        cursor["nodes"], cursor["links"] = node_count, link_count
        return float(freed)
