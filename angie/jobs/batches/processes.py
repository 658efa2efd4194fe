"""Sharing a batch out among processes, for work that is mostly Python's own.

Threads would only take turns at such work. Each process loads the model for itself.
"""

import atexit
import gc
import logging
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from logging.handlers import BufferingHandler
from multiprocessing import get_context, parent_process
from sys import maxsize
from threading import Thread
from typing import Any, TypeVar

from angie.cache import announce_compiling
from angie.errors import AngieError
from angie.jobs.batches.threads import in_order

Item = TypeVar("Item")
Result = TypeVar("Result")

log = logging.getLogger("angie")

# In a worker: its work, and what that has logged since it last answered.
_work: Callable[[Any], Any]
_said = BufferingHandler(maxsize)


def map_in_processes(
    work: Callable[[Item], Result], items: Iterable[Item], processes: int
) -> Iterator[tuple[Item, Result]]:
    """Yields each item with its result. `work` is sent to each process once."""
    settings = work, log.getEffectiveLevel(), gc.get_threshold()
    pool = ProcessPoolExecutor(processes, get_context("spawn"), _start_worker, settings)
    try:
        for item, (result, messages) in in_order(pool, _answer, items, processes):
            for level, message in messages:
                log.log(level, "%s", message)
            yield item, result
    except BrokenProcessPool:
        raise AngieError(
            "a worker process was killed; with fewer --jobs, less memory is needed"
        ) from None


def _start_worker(work: Callable[[Any], Any], level: int, thresholds: tuple[int, ...]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C, and ends the batch
    Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(*thresholds)
    atexit.register(gc.freeze)
    announce_compiling()  # now, unheard, rather than later by every worker
    log.handlers = [_said]
    log.setLevel(level)


def _end_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _answer(item: Any) -> tuple[Any, list[tuple[int, str]]]:
    result = _work(item)
    messages = [(record.levelno, record.getMessage()) for record in _said.buffer]
    _said.flush()
    return result, messages
