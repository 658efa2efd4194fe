"""The stack decoder's kernel.

It takes the earliest boundary not yet explored, prunes its stack, follows the moves that take no
input (deletions and word edges), and extends every hypothesis over the next step, merging those
with equal state. Only hypotheses that cover the same input are ever compared.

Kernels cannot call Python, so `advance` pauses when it needs more room or more of a lazy sentence
model. Called again, it carries on from the same boundary.
"""

import numpy as np

from angie.automaton import EDGE, NONE, UNEXPANDED, Automaton
from angie.kernels import in_place_kernel, inner_kernel, int64
from angie.search.layout import CONTINUE, HOLD, ORIGIN, SKIP, START, Machines, Menu, Workspace
from angie.search.steps import EDGE_FORBIDDEN, EDGE_REQUIRED, Steps
from angie.sublexical.variant_table import SILENT_EDGE

DONE, NEEDS_ROOM, NEEDS_STATES = 0, 1, 2

LOWEST = -1e30  # a bar that any possible hypothesis passes, and no forbidden one
ARCS_PER_LOOKUP = 10  # scanning this many arcs costs about as much as looking one symbol up
CAP_MARGIN = 1.0  # nats by which the next beam exceeds the one that the cap left

State = tuple[int, int, int, int]  # network, phase, words, sentence


@in_place_kernel
def advance(machines: Machines, steps: Steps, work: Workspace, first: int) -> int:
    """Explores `steps.boundaries[first:]`, and says why it stopped."""
    cursor = work.cursor[0]
    _fill_menu(machines, steps, work.silent, NONE)
    for index in range(first, len(steps.boundaries)):
        boundary = steps.boundaries[index]
        if not cursor.pruned:
            if boundary.entry > LOWEST:
                _start(machines, work, boundary.entry)
            _prune(machines, work, max(boundary.floor, LOWEST))
            cursor.pruned = 1
        if _lacks_states(machines.sentence, work):
            return NEEDS_STATES
        nodes, links = cursor.nodes, cursor.links
        next_node, next_link = _explore(machines, steps, work, index)
        if cursor.full:
            cursor.nodes, cursor.links, cursor.full = nodes, links, 0
            return NEEDS_ROOM
        # A word that has only just ended here has a state whose score of ending is not yet known.
        if boundary.exit > LOWEST and _lacks_states(machines.sentence, work):
            cursor.nodes, cursor.links = nodes, links
            return NEEDS_STATES
        cursor.first_node, cursor.first_link = next_node, next_link
        cursor.step += 1
        cursor.pruned = 0
    return DONE


@inner_kernel
def _explore(machines: Machines, steps: Steps, work: Workspace, index: int) -> tuple[int, int]:
    """Extends one stack. Returns the first node and the first link of the next."""
    cursor, boundary = work.cursor[0], steps.boundaries[index]
    next_node, next_link = cursor.nodes, cursor.links
    weights = machines.weights
    work.silent.gain[SILENT_EDGE] = gain = weights.edges * boundary.edge_score
    work.silent.reach[EDGE] = gain + weights.variants * machines.best_opening[SILENT_EDGE]
    for spoken in range(2):
        menu = work.spoken if spoken else work.silent
        next_node, next_link = cursor.nodes, cursor.links
        cursor.round += 1
        cursor.round_first = cursor.nodes
        cursor.bar, cursor.width = cursor.cutoff, np.inf
        if cursor.first_node == cursor.nodes:
            continue
        if spoken:
            if boundary.exit > LOWEST:
                _score_endings(machines, work, boundary.exit)
            if boundary.row == NONE:
                break
            _fill_menu(machines, steps, menu, boundary.row)
            behind = work.nodes[cursor.leader].score - cursor.cutoff
            cursor.width = min(machines.pruning.beam, behind + CAP_MARGIN)
            cursor.bar = LOWEST
            if index + 1 < len(steps.boundaries):
                cursor.bar = max(LOWEST, steps.boundaries[index + 1].floor)
        # The leader goes first, to raise the bar early. Silent moves add to the stack being
        # walked, each a move deeper than its source, so a node is whole before it is extended.
        turn = cursor.first_node
        while turn < (next_node if spoken else cursor.nodes) and not cursor.full:
            node = cursor.leader if turn == cursor.first_node else turn
            if turn == cursor.leader:
                node = cursor.first_node
            turn += 1
            phase = machines.variants.phases[work.nodes[node].phase]
            within_word = phase.across != NONE or phase.next != NONE
            if spoken and boundary.edge == EDGE_REQUIRED and within_word:
                continue
            if spoken:
                _stay_in_variant(machines, steps, work, node, boundary.row)
            if phase.next == NONE:
                may_end = phase.across != NONE and boundary.edge != EDGE_FORBIDDEN
                _extend(machines, work, menu, node, may_end, cursor.step + spoken)
    return next_node, next_link


@inner_kernel
def _start(machines: Machines, work: Workspace, entry: float) -> None:
    cursor = work.cursor[0]
    cursor.bar, cursor.width = LOWEST, np.inf
    state = (
        machines.network.start,
        machines.variants.start,
        machines.words.start,
        machines.sentence.start,
    )
    _offer(machines, work, state, cursor.step, ORIGIN, START, NONE, entry)


@inner_kernel
def _prune(machines: Machines, work: Workspace, floor: float) -> None:
    """Keeps the stack's best, within the beam and the cap, and closes the gaps."""
    cursor, nodes = work.cursor[0], work.nodes
    first, stop = cursor.first_node, cursor.nodes
    best, worst, leader = -np.inf, np.inf, first
    for node in range(first, stop):
        worst = min(worst, nodes[node].score)
        if nodes[node].score > best:
            best, leader = nodes[node].score, node
    cursor.cutoff = max(best - machines.pruning.beam, floor)
    bins_per_nat, last_bin, room = 0.0, 0, machines.pruning.cap
    if stop - first > room and best >= cursor.cutoff:
        bins = len(work.histogram)
        bins_per_nat = (bins - 1) / (best - max(worst, cursor.cutoff) + 1e-6)
        for rank in range(bins):
            work.histogram[rank] = 0
        for node in range(first, stop):
            if nodes[node].score >= cursor.cutoff:
                work.histogram[int((best - nodes[node].score) * bins_per_nat)] += 1
        while last_bin < bins - 1 and work.histogram[last_bin] < room:
            room -= work.histogram[last_bin]
            last_bin += 1
        if last_bin < bins - 1:
            cursor.cutoff = max(cursor.cutoff, best - (last_bin + 1) / bins_per_nat)

    cursor.nodes = first
    for node in range(first, stop):
        kept = nodes[node].score >= cursor.cutoff
        if kept and int((best - nodes[node].score) * bins_per_nat) >= last_bin:
            room -= 1
            kept = room >= 0 or node == leader
        work.places[node] = cursor.nodes if kept else NONE
        if kept:
            nodes[cursor.nodes] = nodes[node]
            cursor.nodes += 1
    if cursor.nodes > first:
        cursor.leader, cursor.last_alive = work.places[leader], cursor.step

    stop, cursor.links = cursor.links, cursor.first_link
    for index in range(cursor.first_link, stop):
        link = work.links[index]
        link.target = work.places[link.target]
        if link.target != NONE:
            work.links[cursor.links] = link
            cursor.links += 1


@inner_kernel
def _lacks_states(sentence: Automaton, work: Workspace) -> bool:
    cursor = work.cursor[0]
    cursor.asking = cursor.nodes
    if len(sentence.states):
        for node in range(cursor.first_node, cursor.nodes):
            if sentence.states[work.nodes[node].sentence].first == UNEXPANDED:
                return True
    return False


@inner_kernel
def _score_endings(machines: Machines, work: Workspace, exit_score: float) -> None:
    weights = machines.weights
    for index in range(work.cursor[0].first_node, work.cursor[0].nodes):
        node = work.nodes[index]
        if machines.variants.phases[node.phase].next != NONE:
            continue
        score = exit_score + weights.network * machines.network.states[node.network].final
        score += weights.variants * machines.variants.closing[node.phase, EDGE]
        if len(machines.words.states):
            score += weights.words * machines.words.states[node.words].final
        if len(machines.sentence.states):
            score += weights.sentence * machines.sentence.states[node.sentence].final
        if score > LOWEST:
            node.final = score


@inner_kernel
def _fill_menu(machines: Machines, steps: Steps, menu: Menu, row: int) -> None:
    """Scores each variant's first terminal on a row or, for NONE, offers the silent variants."""
    variants, weights = machines.variants, machines.weights
    menu.ranked[0] = EDGE
    count = 1
    for symbol in range(len(menu.reach)):
        reach = -np.inf
        for variant in range(variants.first_variant[symbol], variants.first_variant[symbol + 1]):
            terminal = variants.first_terminal[variant]
            gain = 0.0 if terminal == NONE and row == NONE else -np.inf
            if terminal != NONE and row != NONE:
                gain = weights.acoustics * steps.scores[row, terminal] + weights.per_terminal
            menu.gain[variant] = gain
            gain += weights.variants * machines.best_opening[variant]
            if gain > reach:
                reach = gain
        menu.reach[symbol] = reach
        if symbol != EDGE and reach > LOWEST:
            rank = count
            while rank > 1 and menu.reach[menu.ranked[rank - 1]] < reach:
                menu.ranked[rank] = menu.ranked[rank - 1]
                rank -= 1
            menu.ranked[rank] = symbol
            count += 1
    for rank in range(count, len(menu.ranked)):
        menu.ranked[rank] = NONE


@inner_kernel
def _stay_in_variant(
    machines: Machines, steps: Steps, work: Workspace, source: int, row: int
) -> None:
    """The moves that take a step of input and leave the network where it is."""
    node, variants, weights = work.nodes[source], machines.variants, machines.weights
    phase = variants.phases[node.phase]
    for kind in range(SKIP, HOLD + 1):
        target, score = int64(node.phase), -np.inf
        if kind == SKIP:
            if phase.terminal != NONE or node.phase == variants.start:
                score = steps.skip_score
        elif kind == CONTINUE:
            if phase.next != NONE:
                target = phase.next
                score = weights.acoustics * steps.scores[row, variants.phases[target].terminal]
                score += weights.per_terminal
        elif phase.terminal != NONE and (steps.holds or phase.terminal == variants.pause):
            score = weights.acoustics * steps.scores[row, phase.terminal]
        if node.score + score >= work.cursor[0].bar:
            state = (int64(node.network), target, int64(node.words), int64(node.sentence))
            _offer(machines, work, state, node.step + 1, source, kind, NONE, score)


@inner_kernel
def _extend(
    machines: Machines, work: Workspace, menu: Menu, source: int, may_end: bool, step: int
) -> None:
    """Follows the network's arcs from a hypothesis, with those that it has by falling back."""
    network, weights, cursor = machines.network, machines.weights, work.cursor[0]
    node = work.nodes[source]
    state = network.states[node.network]
    falls_back = state.fallback != NONE
    cursor.visit += 1
    fallen = 0.0
    while True:
        # Look up the symbols that are in reach if they are few, and else scan every arc.
        few = menu.ranked[min((state.stop - state.first) // ARCS_PER_LOOKUP, len(menu.reach))]
        by_symbol = few == NONE or (
            few != EDGE and node.score + fallen + menu.reach[few] < cursor.bar
        )
        rank = 0 if (may_end and menu.reach[EDGE] > LOWEST) or not by_symbol else 1
        while menu.ranked[rank] != NONE:
            symbol, first, stop = menu.ranked[rank], int64(state.first), int64(state.stop)
            if by_symbol:
                if symbol != EDGE and node.score + fallen + menu.reach[symbol] < cursor.bar:
                    break
                first = _first_with_symbol(network, first, stop, symbol)
            for index in range(np.uint64(first), np.uint64(stop)):
                arc = network.arcs[index]
                if by_symbol and arc.symbol != symbol:
                    break
                if falls_back:
                    if work.visits[arc.label] == cursor.visit:
                        continue
                    work.visits[arc.label] = cursor.visit
                score = fallen + weights.network * arc.score
                if arc.symbol == EDGE:
                    score = score + weights.per_word if may_end else -np.inf
                # What an EDGE arc gives back of a look-ahead, the word model will take again.
                if node.score + min(score, 0) + menu.reach[np.uint32(arc.symbol)] >= cursor.bar:
                    _take_arc(machines, work, menu, source, int64(index), score, step)
            if not by_symbol:
                break
            rank += 1
        if state.fallback == NONE:
            return
        fallen += weights.network * state.fallback_score
        state = network.states[state.fallback]


@inner_kernel
def _take_arc(
    machines: Machines,
    work: Workspace,
    menu: Menu,
    source: int,
    index: int,
    score: float,
    step: int,
) -> None:
    """Begins each variant of an arc's symbol. Where a word ends, the models above it are asked."""
    node, arc = work.nodes[source], machines.network.arcs[index]
    variants, weights = machines.variants, machines.weights
    words, sentence = int64(node.words), int64(node.sentence)
    if arc.symbol == EDGE and arc.label != NONE:
        words, words_score = follow(machines.words, machines.word_symbols, words, arc.label)
        sentence, sentence_score = follow(
            machines.sentence, machines.sentence_symbols, sentence, arc.label
        )
        score += weights.words * words_score + weights.sentence * sentence_score
    phase = variants.phases[node.phase]
    closing = variants.closing[node.phase, arc.symbol]
    bound = node.score + score + menu.reach[arc.symbol]
    if bound + (0.0 if arc.symbol == EDGE else weights.variants * closing) < work.cursor[0].bar:
        return
    for variant in range(
        variants.first_variant[arc.symbol], variants.first_variant[arc.symbol + 1]
    ):
        likelihood = variants.opening[phase.left, variant]
        if variant != SILENT_EDGE:
            likelihood += closing
        total = score + weights.variants * likelihood + menu.gain[variant]
        if node.score + total >= work.cursor[0].bar:
            target = phase.across
            if variant != SILENT_EDGE:
                target = variants.entered[phase.left, variant]
            state = (int64(arc.target), int64(target), words, sentence)
            _offer(machines, work, state, step, source, index, variant, total)


@inner_kernel
def follow(model: Automaton, symbols: np.ndarray, state: int, label: int) -> tuple[int, float]:
    """The state that a word leads to, and its score, in a deterministic automaton."""
    if not len(model.states):
        return state, 0.0
    word = symbols[label] if len(symbols) else label
    score, tried = 0.0, state
    while tried != NONE:
        record = model.states[tried]
        index = int64(record.first)
        if index < record.stop:
            # The last state of a chain has every word as a rule, and so needs no search.
            index += word - model.arcs[index].symbol
            if not record.first <= index < record.stop or model.arcs[index].symbol != word:
                index = _first_with_symbol(model, int64(record.first), record.stop, word)
        if index < record.stop and model.arcs[index].symbol == word:
            return int64(model.arcs[index].target), score + model.arcs[index].score
        score += record.fallback_score
        tried = record.fallback
    return state, -np.inf


@inner_kernel
def _first_with_symbol(automaton: Automaton, first: int, stop: int, symbol: int) -> int:
    count = stop - first
    while count > 0:
        half = count >> 1
        below = automaton.arcs[first + half].symbol < symbol
        first = first + count - half if below else first
        count = half
    return first


@inner_kernel
def _offer(
    machines: Machines,
    work: Workspace,
    state: State,
    step: int,
    source: int,
    arc: int,
    variant: int,
    score: float,
) -> None:
    """Links a hypothesis to the node of this state, which it makes if this round has none."""
    cursor = work.cursor[0]
    spare = 0 if arc == START else 1  # a start cannot be retried, so room is kept for it
    crowded = 2 * (cursor.nodes - cursor.round_first + spare) >= len(work.merges)
    if (
        crowded
        or cursor.nodes + spare >= len(work.nodes)
        or cursor.links + spare >= len(work.links)
    ):
        cursor.full, cursor.full_merges = 1, crowded
        return
    stored = np.float32(score)
    total = work.nodes[source].score + stored
    mixed = state[0] * 0x9E3779B1 + state[1] * 0x85EBCA77 + state[2] * 0xC2B2AE3D
    slot = (mixed + state[3] * 0x27D4EB2F) >> 13
    while True:
        slot &= len(work.merges) - 1
        if work.merges[slot] >> 32 != cursor.round:
            target = cursor.nodes
            cursor.nodes += 1
            work.merges[slot] = cursor.round << 32 | target
            node = work.nodes[target]
            node.network, node.phase, node.words, node.sentence = state
            node.score, node.step, node.final = total, step, -np.inf
            break
        target = work.merges[slot] & 0xFFFFFFFF
        node = work.nodes[target]
        if (node.network, node.phase, node.words, node.sentence) == state:
            if total < node.score - machines.pruning.lattice_beam:
                return
            node.score = max(node.score, total)
            break
        slot += 1
    link = work.links[cursor.links]
    link.source, link.target, link.arc = source, target, arc
    link.variant, link.score = variant, stored
    cursor.links += 1
    cursor.bar = max(cursor.bar, total - cursor.width)
