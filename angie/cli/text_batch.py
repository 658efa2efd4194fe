"""Runs a command over typed inputs, a chunk at a time, on several cores where that pays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from angie.cli.common import Output
from angie.errors import InputError
from angie.jobs.batches.threads import usable_cores

Result = TypeVar("Result")

CHUNK = 2000  # inputs; fewer where each has many results
CHUNKS_PER_PROCESS = 4  # with less to do, a process would not earn its start


def successes(
    work: Callable[[Sequence[str]], Sequence[Result | InputError]],
    inputs: Sequence[str],
    results: Output,
    *,
    as_json: bool,
    nbest: int | None,
    jobs: int | None,
    reads: Iterable[Path | None],
) -> Iterator[Result]:
    """Each input's result, in order. Failures are reported on the way.

    `work` loads what it needs when it is first called. `reads` are the user's files among that.
    """
    size = max(1, CHUNK // (1 + (nbest or 1) // 4))
    chunks = [inputs[first : first + size] for first in range(0, len(inputs), size)]
    processes = len(chunks) // CHUNKS_PER_PROCESS
    once_only = any(path and not (path.is_file() or path.is_dir()) for path in reads)  # a pipe
    if processes < 2 or once_only or (processes := min(processes, jobs or usable_cores())) < 2:
        done: Iterable = ((chunk, work(chunk)) for chunk in chunks)
    else:
        from angie.jobs.batches.processes import map_in_processes

        done = map_in_processes(work, chunks, processes)
    for chunk, outcomes in done:
        for text, outcome in zip(chunk, outcomes, strict=True):
            if isinstance(outcome, InputError):
                results.fail("input", text, outcome, as_json=as_json)
            else:
                yield outcome
