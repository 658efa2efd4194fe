"""Sharing a batch out among threads, with its results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

QUEUED_PER_WORKER = 4  # enough to ride out one long item, few enough to bound memory


def map_in_order(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[tuple[Item, Result]]:
    """Yields each item with its result.

    `work` must be safe to call from `jobs` threads at once (default: one a core). On Ctrl-C, or
    when the caller stops reading, the items not yet begun are dropped.
    """
    from threadpoolctl import threadpool_limits

    threads = 1 if isinstance(items, Sized) and len(items) < 2 else jobs or usable_cores()
    # Work is shared out by item; BLAS threads on top of that would break `jobs`.
    with threadpool_limits(1):
        if threads == 1:
            yield from ((item, work(item)) for item in items)
        else:
            yield from in_order(ThreadPoolExecutor(threads), work, items, threads)


def in_order(
    pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[tuple[Item, Result]]:
    """Keeps a pool fed, and shuts it down at the end."""
    pending: deque[tuple[Item, Future[Result]]] = deque()

    def oldest() -> tuple[Item, Result]:
        item, future = pending.popleft()
        return item, future.result()

    try:
        for item in items:
            pending.append((item, pool.submit(work, item)))
            if len(pending) > QUEUED_PER_WORKER * workers:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def usable_cores() -> int:
    from joblib import cpu_count  # knows a container's CPU quota, as os.cpu_count does not

    return cpu_count()
