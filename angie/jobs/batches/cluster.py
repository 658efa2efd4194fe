"""Runs a batch on a Dask cluster, whose workers must see the same files at the same paths."""

import logging
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from angie.errors import UsageError
from angie.formats.recordings import Recording
from angie.jobs.batches.batch import Failure, attempt

Result = TypeVar("Result")
Work = Callable[[Recording], Result]

CONNECT_SECONDS = 15
QUEUED = 2000  # recordings handed to the scheduler ahead of the one awaited

# A worker sets up once for a run, and keeps what it made for the last few runs.
_prepared: dict[str, Work] = {}
_preparing = threading.Lock()
_KEPT_RUNS = 4


def run_on_cluster(
    address: str, prepare: Callable[[], Work[Result]], recordings: Iterable[Recording]
) -> Iterator[tuple[Recording, Result | Failure]]:
    """Like `run_batch`, with the work that `prepare` makes on each worker.

    What a worker was doing when it died is done again by another.
    """
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise UsageError("--scheduler needs Dask: pip install 'angie[cluster]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"no Dask scheduler answers at {address}: {error}") from None
    run = uuid.uuid4().hex
    pending: deque[tuple[Recording, Any]] = deque()

    def oldest() -> tuple[Recording, Result | Failure]:
        recording, future = pending.popleft()
        try:
            return recording, future.result()
        except KilledWorker:
            return recording, Failure("every worker that took this recording died")

    with client:
        if not client.nthreads():
            logging.getLogger("angie").warning("waiting for a worker to join %s", address)
        for recording in recordings:
            anywhere = replace(recording, path=recording.path.absolute())
            pending.append((recording, client.submit(_work, run, prepare, anywhere, pure=False)))
            if len(pending) > QUEUED:
                yield oldest()
        while pending:
            yield oldest()


def _work(run: str, prepare: Callable[[], Work[Result]], recording: Recording) -> Result | Failure:
    with _preparing:
        if run not in _prepared:
            _prepared[run] = prepare()
            if len(_prepared) > _KEPT_RUNS:
                del _prepared[next(iter(_prepared))]
        work = _prepared[run]
    return attempt(work, recording)
