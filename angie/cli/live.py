"""Live audio from standard input."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

import numpy as np

from angie.cli.common import Output
from angie.errors import InputError
from angie.formats.audio_pipe import pipe_chunks

Result = TypeVar("Result", covariant=True)


class Stream(Protocol[Result]):
    def feed(self, chunk: np.ndarray) -> Sequence[Result]: ...

    def finish(self) -> Sequence[Result]: ...


def fed_from_stdin(
    open_stream: Callable[[int], Stream[Result]],
    rate: int | None,
    results: Output,
    name: str,
    *,
    as_json: bool,
) -> Iterator[Result]:
    """Each result as soon as there is one. `open_stream` is given the audio's sample rate.

    A fault in the audio is a failure under `name`, and what was heard before it is kept.
    """
    stream = None
    try:
        for chunk, found_rate in pipe_chunks(sys.stdin.buffer, rate):
            stream = stream or open_stream(found_rate)
            yield from stream.feed(chunk)
    except KeyboardInterrupt:
        pass  # the usual way to end a live run, whose results are to be kept
    except InputError as error:
        results.fail("id", name, error, as_json=as_json)
    if stream:
        yield from stream.finish()
