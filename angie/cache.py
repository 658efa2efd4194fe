"""Keeps what is slow to compile between runs. Losing it costs only time."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from xxhash import xxh3_128

from angie.code_digest import code_digest
from angie.files import cache_folder
from angie.snapshot import bytes_of, mapped, read_snapshot, write_snapshot

KEPT_BYTES = 1_000_000_000
KEPT_FILES = 500

Value = TypeVar("Value")
Key = Iterable[str | Path | np.ndarray]


@cache
def announce_compiling() -> None:
    """Explains the wait, once in a run."""
    logging.getLogger("angie").info("Compiling; later runs will not need to.")


@cache
def report_no_cache() -> None:
    logging.getLogger("angie").warning(
        "%s cannot be written, so every run will compile; name another folder with $ANGIE_CACHE",
        cache_folder(),
    )


def cached(key: Key, build: Callable[[], Value], *types: type) -> Value:
    """What `build` gives: a nest of arrays, plain values and records of `types`.

    It must depend only on its code and on the texts, arrays and files' contents in `key`.
    """
    path = cache_folder() / "compiled" / _name(key, build)
    with suppress(OSError, ValueError):
        value = read_snapshot(path, types)
        with suppress(OSError):
            path.touch()  # the least recently used go first
        return value
    announce_compiling()
    value = build()
    try:
        write_snapshot(path, value, types)
    except OSError:
        report_no_cache()
    with suppress(OSError):
        _evict(path.parent)
    return value


def remembered(key: Key, build: Callable[[], Value], *types: type) -> Value:
    """The same for what is too short-lived to store: the last few are kept in memory."""
    slot = _slot(_name(key, build))
    if not slot:
        slot.append(build())
    return slot[0]


def digest(key: Key) -> str:
    """A file that cannot be read counts as a content of its own, and is left to its reader."""
    total = xxh3_128()
    for part in key:
        if isinstance(part, np.ndarray):
            content, kind = bytes_of(part), f"{part.dtype} {part.shape}"
        elif isinstance(part, str):
            content, kind = memoryview(part.encode("utf-8", "surrogatepass")), "text"
        else:
            content, kind = memoryview(b""), f"unreadable {part.exists()}"
            with suppress(OSError):
                content, kind = mapped(part), "file"
        total.update(f"{kind} {len(content)} ".encode())
        total.update(content)
    return total.hexdigest()


def _name(key: Key, build: Callable[[], Any]) -> str:
    return digest([build.__qualname__, code_digest(build.__module__), *key])


@lru_cache(maxsize=2)
def _slot(name: str) -> list[Any]:
    return []


def _evict(folder: Path) -> None:
    files = sorted(((file.stat(), file) for file in folder.iterdir()), key=lambda f: -f[0].st_mtime)
    total = 0
    for number, (status, file) in enumerate(files):
        total += status.st_size
        if number >= KEPT_FILES or (number and total > KEPT_BYTES):
            file.unlink(missing_ok=True)
