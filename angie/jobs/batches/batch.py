"""Running one job over many recordings: on several threads, in order, past failures."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from angie.errors import InputError
from angie.formats.recordings import Recording
from angie.jobs.batches.threads import map_in_order

Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    """Stands in a batch's results for an input that could not be done."""

    message: str


def attempt(work: Callable[[Recording], Result], recording: Recording) -> Result | Failure:
    """Only a fault of this input is caught: a broken model or call ends the batch."""
    if recording.problem:
        return Failure(recording.problem)
    try:
        return work(recording)
    except InputError as error:
        return Failure(str(error))


def run_batch(
    work: Callable[[Recording], Result], recordings: Iterable[Recording], jobs: int | None = None
) -> Iterator[tuple[Recording, Result | Failure]]:
    """Yields each recording with its result, in order. `work` runs on `jobs` threads at once."""
    return map_in_order(partial(attempt, work), recordings, jobs)
