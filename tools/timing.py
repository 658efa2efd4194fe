"""CPU time, which a busy machine disturbs far less than it does wall time."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from tempfile import TemporaryFile
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")

ANGIE = (sys.executable, "-m", "angie")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# The peak that a parent is told includes its own, so the command prints its peak itself.
_ANGIE_WITH_PEAK = r"""
import atexit, re
from angie.cli.main import main
atexit.register(lambda: print(re.search(r"VmHWM:\s*(\d+)", open("/proc/self/status").read())[1]))
main()
"""


def cpu_seconds() -> float:
    """Of this process, and of the child processes that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    began = cpu_seconds()
    return work(), cpu_seconds() - began


class Finished(NamedTuple):
    cpu: float
    wall: float
    out: str


def run_command(*command: object, **variables: str) -> Finished:
    """Start-up is included, and libraries keep to one thread."""
    environment, began = os.environ | ONE_THREAD | variables, time.perf_counter()
    with TemporaryFile() as out, TemporaryFile() as err:
        run = subprocess.Popen(list(map(str, command)), stdout=out, stderr=err, env=environment)
        _, status, usage = os.wait4(run.pid, 0)
        wall, run.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        out.seek(0), err.seek(0)
        # 1 may say only that some inputs failed.
        if b"Traceback" in (messages := err.read()) or run.returncode not in (0, 1):
            raise RuntimeError(messages.decode())
        cpu = usage.ru_utime + usage.ru_stime
        return Finished(cpu, wall, out.read().decode())


def timed_command(*command: object, repeats: int = 1, **variables: str) -> float:
    """The least CPU time that a command takes."""
    return min(run_command(*command, **variables).cpu for _ in range(repeats))


class Cost(NamedTuple):
    cpu: float
    megabytes: float


def angie_cost(*arguments: object, **variables: str) -> Cost:
    """Of a fresh `angie` on one thread."""
    done = run_command(sys.executable, "-c", _ANGIE_WITH_PEAK, *arguments, "--jobs", 1, **variables)
    return Cost(done.cpu, int(done.out.split()[-1]) / 1024)
