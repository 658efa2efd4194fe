"""Parses strings of phonemes or phones: exactly if it can, and else with the fewest repairs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from angie.automaton import EDGE, NONE, Automaton
from angie.jobs.parsing.alphabet import Alphabet
from angie.results import Repair
from angie.rows import Rows
from angie.search.decoder import EXACT, Decoder, Search
from angie.search.layout import CONTINUE, SKIP, Pruning
from angie.search.paths import Paths
from angie.search.steps import (
    EDGE_FORBIDDEN,
    EDGE_FREE,
    EDGE_REQUIRED,
    Steps,
    string_steps,
)
from angie.sublexical.language import Language
from angie.sublexical.variant_table import VariantTable

REPAIR_SCORE = -25.0  # well below any legal move, so that one repair is always preferred to two
# A string that has no parse within the narrow beam is tried again within the wide one.
QUICK_PHONEMES = Pruning(beam=11.0, cap=500)
QUICK_PHONES = Pruning(beam=18.0, cap=1000)
WIDE = Pruning(beam=60.0, cap=3000)
REPAIRING = Pruning(beam=-1.8 * REPAIR_SCORE, cap=1000)


@dataclass
class Tokens:
    """One input. `breaks` are the places where words end, or None if they are to be found."""

    numbers: list[int]
    breaks: Sequence[int] | None = ()


@dataclass
class Reading:
    """One parse of one input. Each list but the last has an item for each arc, edges included."""

    score: float
    arcs: list[int]
    symbols: list[int]
    labels: list[int]
    steps: list[int]
    terminals: list[list[int]] | None = None  # given for the phone tier
    repairs: list[Repair] = field(default_factory=list)


class StringParser:
    """Searches `network` through the dictionary tier or the phone tier."""

    def __init__(
        self,
        language: Language,
        network: Automaton,
        *,
        dictionary: bool,
        alphabet: Alphabet | None = None,
    ) -> None:
        self.language, self.network, self.dictionary = language, network, dictionary
        rules = language.dictionary if dictionary else language.phone_rules
        self.alphabet = alphabet or Alphabet(rules)
        self.table = language.table(dictionary=dictionary)
        self._decoder = Decoder(network, self.table)

    def over(self, network: Automaton) -> "StringParser":
        """The same tier under another network."""
        return StringParser(
            self.language, network, dictionary=self.dictionary, alphabet=self.alphabet
        )

    def read(
        self, inputs: Sequence[Tokens], count: int = 1, *, repair: bool = True
    ) -> list[list[Reading]]:
        """Up to `count` readings of each input, best first. An input is not empty."""
        readings: list[list[Reading]] = [[] for _ in inputs]
        waiting = list(range(len(inputs)))
        passes = [QUICK_PHONEMES if self.dictionary else QUICK_PHONES, WIDE][count > 1 :]
        for pruning in [*passes, REPAIRING] if repair else passes:
            if not waiting:
                break
            repairing, batch = pruning is REPAIRING, [inputs[each] for each in waiting]
            decoder = self._repairer if repairing else self._decoder
            decoder = decoder.pruned(pruning._replace(lattice_beam=pruning.beam * (count > 1)))
            paths = decoder.best_of_each(self.steps(batch, repairing=repairing), count)
            found = self._readings(paths, batch, decoder.variants if repairing else None)
            for number, reading in zip(paths.inputs.tolist(), found, strict=True):
                readings[waiting[number]].append(reading)
            waiting = [each for each in waiting if not readings[each]]
        return readings

    def dead_end(self, tokens: Tokens) -> tuple[int, list[str], bool]:
        """Where an input leaves the grammar, what could come there, and if a word could end."""
        steps, decoder = self.steps([tokens]), self._decoder.pruned(EXACT._replace(lattice_beam=0))
        place = decoder.decode(steps).last_alive
        probe = steps._replace(
            boundaries=steps.boundaries[: place + 1].copy(),
            scores=np.vstack([steps.scores, np.zeros_like(steps.scores[:1])]),
        )
        last = probe.boundaries[place]
        last["row"], last["exit"] = len(steps.scores), 0
        last["edge"] = EDGE_FORBIDDEN if tokens.breaks is not None else EDGE_FREE
        search = Search(decoder)
        search.feed(probe)
        terminals = np.unique(self.table.phases["terminal"][search.stack["phase"]])
        last["row"], last["edge"] = NONE, EDGE_FREE
        could_end = place > 0 and decoder.decode(probe).complete
        return place, [self.alphabet.terminals[each] for each in terminals], could_end

    def steps(self, inputs: Sequence[Tokens], *, repairing: bool = False) -> Steps:
        strings = Rows.of([each.numbers for each in inputs])
        score = REPAIR_SCORE if repairing else -np.inf
        steps = string_steps(strings, self.alphabet.scores(score), skip_score=score)
        edges, firsts = steps.boundaries["edge"], strings.starts + np.arange(len(inputs) + 1)
        edges[:] = EDGE_FORBIDDEN
        for each, (first, stop) in zip(inputs, pairwise(firsts.tolist()), strict=True):
            if each.breaks is None:
                edges[first:stop] = EDGE_FREE
            elif each.breaks:
                edges[np.add(each.breaks, first)] = EDGE_REQUIRED
        if self.table.pause != NONE:  # a pause is a word break itself
            pauses = np.flatnonzero(steps.boundaries["row"] == self.table.pause)
            edges[pauses] = edges[pauses + 1] = EDGE_FREE
        edges[firsts[1:] - 1] = EDGE_FREE
        return steps

    @cached_property
    def _repairer(self) -> Decoder:
        table = self.language.table(dictionary=self.dictionary, missing_score=REPAIR_SCORE)
        # A start state that is not final, or leaving everything out would count as a repair.
        states, arcs, start = self.network
        states = np.append(states, states[start])
        states["final"][-1] = -np.inf
        return Decoder(Automaton(states, arcs, len(states) - 1), table)

    def _readings(
        self, paths: Paths, inputs: Sequence[Tokens], repair_table: VariantTable | None
    ) -> list[Reading]:
        on_arc = paths.moves["arc"] >= 0
        taken = paths.moves["arc"][on_arc]
        arcs, steps = taken.tolist(), paths.moves["step"][on_arc].tolist()
        symbols, labels = (self.network.arcs[name][taken].tolist() for name in ("symbol", "label"))
        offsets = np.concatenate(([0], np.cumsum(on_arc)))[paths.offsets].tolist()
        readings = [
            Reading(score, arcs[a:b], symbols[a:b], labels[a:b], steps[a:b])
            for score, (a, b) in zip(paths.scores.tolist(), pairwise(offsets), strict=True)
        ]
        for path, reading in enumerate(readings):
            if not self.dictionary:
                reading.terminals = _terminals(paths.moves_of(path))
            if repair_table:
                tokens = inputs[paths.inputs[path]].numbers
                reading.repairs = self._repairs(paths.moves_of(path), tokens, repair_table)
        return readings

    def _repairs(self, moves: np.ndarray, tokens: list[int], table: VariantTable) -> list[Repair]:
        """A supplied phoneme is its symbol's last variant."""
        names, repairs = self.alphabet.names, []
        held = [(0, NONE, NONE, table.pause)]  # a path may begin in a pause
        moves_list = held + moves.tolist()
        stops = [move[0] for move in moves_list[1:]] + [len(tokens)]
        for (step, arc, variant, terminal), stop in zip(moves_list, stops, strict=True):
            symbol = int(self.network.arcs["symbol"][arc]) if arc >= 0 else EDGE
            if symbol != EDGE and variant == table.first_variant[symbol + 1] - 1:
                supplied = self.language.spelled[symbol]
                repairs.append(Repair("insert", step, None, supplied, -REPAIR_SCORE))
            for place in range(step, stop):
                found = names[tokens[place]]
                if arc == SKIP and place == step:
                    repairs.append(Repair("delete", place, found, None, -REPAIR_SCORE))
                elif not self.alphabet.matches[tokens[place], terminal]:
                    repairs.append(
                        Repair("substitute", place, found, names[terminal], -REPAIR_SCORE)
                    )
        return repairs


def _terminals(moves: np.ndarray) -> list[list[int]]:
    said: list[list[int]] = []
    for _, arc, _, terminal in moves.tolist():
        if arc >= 0:
            said.append([] if terminal == NONE else [terminal])
        elif arc == CONTINUE:
            said[-1].append(terminal)
    return said
