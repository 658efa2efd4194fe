"""How each job is called for timing: as a command, and through the API."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from angie import Aligner, Parser, PhoneRecognizer, Pronouncer, Recognizer, Spotter
from angie.formats.recordings import find_recordings
from angie.jobs.spotting.scanner import Indexer
from tools.speed import peers
from tools.speed.inputs import Inputs, clips, keywords, known, new_path, unseen
from tools.speed.run_peer import KEYWORDS
from tools.timing import ANGIE, run_command

CALL = 8000  # texts; a larger call would hold repeats, which it answers only once

Work = Callable[[Inputs], object]


@dataclass(frozen=True)
class Job:
    title: str
    batch: Callable[[], Inputs]  # its first item is the lone input
    arguments: Callable[[Inputs], list[object]]
    api: Callable[[], Work]  # loads the job's class
    rivals: Sequence[peers.Peer] = ()


def _typed(*arguments: object) -> Callable[[Inputs], list[object]]:
    return lambda inputs: [*arguments, "--format", "json", "--file", inputs.path]


def _heard(verb: str) -> Callable[[Inputs], list[object]]:
    return lambda inputs: [verb, inputs.path, "--format", "json"]


def _parsing(**options: Any) -> Work:
    parser = Parser()
    return lambda inputs: sum(1 for _ in parser.parse_all(inputs.items, **options))


def _pronouncing(method: str, **options: Any) -> Work:
    work = getattr(Pronouncer(), method)
    return lambda inputs: [
        len(work(inputs.items[first : first + CALL], **options))
        for first in range(0, len(inputs.items), CALL)
    ]


def _hearing(method: Callable[[Path], object]) -> Work:
    return lambda inputs: [method(clip.path) for clip in inputs.items]


def _aligning() -> Work:
    aligner = Aligner()
    return lambda inputs: [aligner.align(clip.path, clip.text) for clip in inputs.items]


def _indexing() -> Work:
    indexer = Indexer(new_path())

    def index(inputs: Inputs) -> None:
        for recording in find_recordings([inputs.path]).recordings:
            assert indexer.add(recording), "a recording that is passed over costs nothing"

    return index


@cache
def _index_of(inputs: Inputs) -> Path:
    run_command(*ANGIE, "index", inputs.path, "--out", index := new_path())
    return index


def _searching() -> Work:
    spotter = Spotter(keywords())
    return lambda inputs: spotter.spot(_index_of(inputs))


def _spotting(source: Callable[[Inputs], Path]) -> Callable[[Inputs], list[object]]:
    return lambda inputs: [
        *("spot", source(inputs), "--keywords", inputs.path / KEYWORDS, "--format", "json")
    ]


JOBS = {
    "parse": [
        Job("parse words", lambda: known(100_000), _typed("parse"), _parsing),
        Job(
            "parse phonemes",
            lambda: known(200_000, phonemes=True),
            _typed("parse", "--input", "phones"),
            lambda: _parsing(phones=True),
            [peers.EARLEY],
        ),
    ],
    "pronounce": [
        Job(
            "pronounce known words",
            lambda: known(400_000),
            _typed("pronounce"),
            lambda: _pronouncing("pronounce_all"),
        ),
        Job(
            "pronounce --guess",
            lambda: unseen(96_000),
            _typed("pronounce", "--guess"),
            lambda: _pronouncing("pronounce_all", guess=True),
            [peers.phonetisaurus("standard", 1, 8)],
        ),
        Job(
            "pronounce --guess --nbest 5",
            lambda: unseen(48_000),
            _typed("pronounce", "--guess", "--nbest", 5),
            lambda: _pronouncing("pronounce_all", guess=True, nbest=5),
            [peers.phonetisaurus("standard", 5, 48)],
        ),
    ],
    "spell": [
        Job(
            "spell --guess",
            lambda: unseen(72_000, phonemes=True),
            _typed("spell", "--guess"),
            lambda: _pronouncing("spell_all", guess=True),
            [peers.phonetisaurus("spell", 1, 8)],
        )
    ],
    "phones": [
        Job(
            "phones",
            clips,
            _heard("phones"),
            lambda: _hearing(PhoneRecognizer().phones),
            [peers.SPHINX_PHONES],
        )
    ],
    "align": [Job("align", clips, _heard("align"), _aligning, [peers.SPHINX_ALIGNER])],
    "spot": [
        Job(
            "spot 75 keywords",
            clips,
            _spotting(lambda inputs: inputs.path),
            lambda: _hearing(Spotter(keywords()).spot),
            [peers.SPHINX_SPOTTER, peers.WHISPER],
        )
    ],
    "index": [
        Job("index", clips, lambda inputs: ["index", inputs.path], _indexing, [peers.WHISPER]),
        Job("spot in the index", clips, _spotting(_index_of), _searching, [peers.SPHINX_SPOTTER]),
    ],
    "recognize": [
        Job(
            "recognize",
            clips,
            _heard("recognize"),
            lambda: _hearing(Recognizer().recognize),
            [peers.SPHINX_RECOGNIZER, peers.WHISPER],
        )
    ],
}
