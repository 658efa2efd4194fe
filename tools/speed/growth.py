"""What a first run costs, with empty caches; and how the text jobs grow with ten times the input.

python -m tools.speed.growth [first] [tenfold]
"""

import sys

from tools.speed.inputs import Inputs, new_path
from tools.speed.jobs import JOBS, Job
from tools.timing import Cost, angie_cost

USUAL = 12_000  # inputs


def run(job: Job, inputs: Inputs, **variables: str) -> Cost:
    return angie_cost(*job.arguments(inputs), "--out", new_path(), **variables)


def first() -> None:
    """The encoder's download apart."""
    for job in (job for jobs in JOBS.values() for job in jobs):
        batch, empty = job.batch(), str(new_path())
        one = batch.every(len(batch.items))
        cost = run(job, one, ANGIE_CACHE=empty, NUMBA_CACHE_DIR=empty).cpu
        print(f"{job.title}: {cost:.1f} CPU s for a first run", flush=True)


def tenfold() -> None:
    for job in (job for name in ("parse", "pronounce", "spell") for job in JOBS[name]):
        items = job.batch().items * 10
        run(job, Inputs.of(items[:100]))
        usual, large = (run(job, Inputs.of(items[:count])) for count in (USUAL, 10 * USUAL))
        print(
            f"{job.title}: {usual.cpu:.1f} to {large.cpu:.1f} CPU s, "
            f"{usual.megabytes:.0f} to {large.megabytes:.0f} MB",
            flush=True,
        )


if __name__ == "__main__":
    for part in (first, tenfold):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
