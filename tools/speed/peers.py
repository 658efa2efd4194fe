"""The peers' CPU times. They are slow, so each does a part of a batch and is scaled up."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from lark import UnexpectedInput

from angie.sublexical.language import Language
from tools.parsing.earley import earley_parser
from tools.speed.inputs import Inputs
from tools.timing import run_command, timed

SPEECH_STRIDE = 6


class Times(NamedTuple):
    """CPU seconds; None where there is no such way to run it."""

    command_one: float | None
    api_one: float | None
    command_batch: float | None
    api_batch: float


@dataclass(frozen=True)
class Peer:
    name: str
    times: Callable[[Inputs, Inputs], Times]  # of one input and of a batch


def _speech_peer(name: str, runner: str) -> Peer:
    def run(inputs: Inputs) -> tuple[float, float]:
        done = run_command(sys.executable, "-m", "tools.speed.run_peer", runner, inputs.path)
        return done.cpu, float(done.out)

    @cache
    def times(one: Inputs, batch: Inputs) -> Times:
        (command, work), part = min(run(one), run(one)), batch.every(SPEECH_STRIDE)
        scaled = run(part)[1] * batch.size / part.size
        return Times(command, work, command - work + scaled, scaled)

    return Peer(name, times)


def phonetisaurus(task: str, nbest: int, stride: int) -> Peer:
    """It has no API, so its batch less its start-up stands for that."""

    def times(one: Inputs, batch: Inputs) -> Times:
        from tools.pronouncing.benchmark import WORK, peer_answers, peer_input, peer_model

        model, as_word, part = peer_model(WORK, task), peer_input(task), batch.every(stride)

        def run(inputs: Inputs) -> float:
            answers, cpu = timed(partial(peer_answers, model, [*map(as_word, inputs.items)], nbest))
            assert all(own[0] for own in answers.values()), "it is quick where it gives no answer"
            return cpu

        start = min(run(one), run(one))
        scaled = (run(part) - start) * batch.size / part.size
        return Times(start, None, start + scaled, scaled)

    return Peer("Phonetisaurus", times)


def _earley(one: Inputs, batch: Inputs) -> Times:
    parser, part = earley_parser(Language()), batch.every(4000)

    def parse(inputs: Inputs) -> None:
        for text in inputs.items:
            with suppress(UnexpectedInput):
                parser.parse(text)

    lone, many = (timed(partial(parse, inputs))[1] for inputs in (one, part))
    return Times(None, lone, None, many * batch.size / part.size)


EARLEY = Peer("Lark's Earley parser", _earley)
SPHINX_PHONES = _speech_peer("PocketSphinx at its fastest", "sphinx_phones")
SPHINX_ALIGNER = _speech_peer("PocketSphinx", "sphinx_aligner")
SPHINX_SPOTTER = _speech_peer("PocketSphinx", "sphinx_spotter")
SPHINX_RECOGNIZER = _speech_peer("PocketSphinx", "sphinx_recognizer")
WHISPER = _speech_peer("faster-whisper", "whisper")
