"""Times every job, as a command and through the API, on one input and a batch, beside its peers.

    python -m tools.benchmark [JOB...]

Prints a Markdown table. The last columns need two idle cores. faster-whisper takes `tiny.en`
from the hub, or the folder in $WHISPER_MODEL.
"""

import argparse
import gc
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from tools.speed.inputs import Inputs, new_path
from tools.speed.jobs import JOBS, Job
from tools.speed.peers import Times
from tools.timing import ANGIE, Finished, run_command, timed

HEADINGS = (
    *("job and batch, or peer", "one input: command", "API", "batch: command", "API"),
    *("`--jobs 2` is faster", "same results"),
)
WARM_UP = 200  # texts that it takes to load and compile every part of a job
REPEATS = 3  # of one input; the best counts


def command(job: Job, inputs: Inputs, jobs: int = 1) -> tuple[Finished, Path]:
    out = new_path()
    return run_command(*ANGIE, *job.arguments(inputs), "--out", out, "--jobs", jobs), out


def contents(out: Path) -> list[bytes]:
    return [file.read_bytes() for file in (out, *sorted(out.rglob("*"))) if file.is_file()]


def rows(job: Job) -> Iterator[list[str]]:
    batch = job.batch()
    one = batch.every(len(batch.items))
    some = batch.every(len(batch.items) // WARM_UP or len(batch.items))
    command(job, some)
    (alone, out), (shared, shared_out) = command(job, batch), command(job, batch, 2)
    gc.collect()
    gc.freeze()  # or the API would pay for walking this tool's objects
    work = job.api()
    work(some)
    ours = Times(
        min(command(job, one)[0].cpu for _ in range(REPEATS)),
        min(timed(partial(work, one))[1] for _ in range(REPEATS)),
        alone.cpu,
        timed(partial(work, batch))[1],
    )
    scaling = f"{alone.wall / shared.wall:.2f}×" if len(os.sched_getaffinity(0)) > 1 else ""
    same = "yes" if contents(out) == contents(shared_out) else "**no**"
    yield [f"**{job.title}**, {batch}", *map(seconds, ours), scaling, same]
    for peer in job.rivals:
        yield [peer.name, *map(ratio, peer.times(one, batch), ours), "", ""]


def seconds(cpu: float) -> str:
    return f"{figure(cpu)} s" if cpu >= 0.1 else f"{figure(cpu * 1000)} ms"


def ratio(theirs: float | None, ours: float) -> str:
    return "" if theirs is None else f"{figure(theirs / ours)}×"


def figure(value: float) -> str:
    return f"{value:,.{0 if value >= 10 else 1 if value >= 1 else 2}f}"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    names = options.parse_args().jobs or list(JOBS)
    if unknown := set(names) - set(JOBS):
        options.error(f"there is no job {', '.join(unknown)}; choose from {', '.join(JOBS)}")
    print("|", " | ".join(HEADINGS), "|\n" + "|---" * len(HEADINGS) + "|")
    with threadpool_limits(1):
        for row in (row for name in names for job in JOBS[name] for row in rows(job)):
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
