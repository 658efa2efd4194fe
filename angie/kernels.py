"""How ANGIE's numba kernels are compiled: cached on disk, and free of the interpreter's lock.

numba takes longer to load than a small job takes to run, so it waits for a kernel's first call.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, update_wrapper
from pickle import UnpicklingError
from threading import RLock
from typing import Any, TypeVar, cast

import numpy as np

from angie.cache import announce_compiling, report_no_cache
from angie.code_digest import code_digest
from angie.files import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels widen stored 32-bit numbers with this, so that each step is compiled for one type alone.
int64: Callable[[Any], int] = np.int64  # type: ignore[assignment]

_preparing = RLock()


def kernel(function: Function) -> Function:
    """Compiles a function that Python calls."""
    return cast(Function, _Kernel(function, cache=True, nogil=True))


def in_place_kernel(function: Function) -> Function:
    """A `kernel` that neither allocates nor returns arrays, and so is quicker, also to compile."""
    return cast(Function, _Kernel(function, cache=True, nogil=True, _nrt=False))


def vector_kernel(function: Function) -> Function:
    """An `in_place_kernel` whose sums may be reordered, so that they can be vectorised."""
    return cast(Function, _Kernel(function, cache=True, nogil=True, _nrt=False, fastmath=True))


def inner_kernel(function: Function) -> Function:
    """Compiles a step of a kernel. It is inlined, and cannot allocate arrays."""
    return cast(Function, _Kernel(function, forceinline=True, no_cpython_wrapper=True, _nrt=False))


class _Kernel:
    def __init__(self, function: Any, **options: bool) -> None:
        update_wrapper(self, function)
        self._function, self._options = function, options
        self._dispatcher: Any = None

    def __call__(self, *arguments: Any) -> Any:
        dispatcher = self._dispatcher or self._prepare()
        try:
            return dispatcher(*arguments)
        except (EOFError, UnpicklingError):  # numba's cache is damaged
            dispatcher.recompile()
            return dispatcher(*arguments)

    @property
    def signatures(self) -> list:
        return self._prepare().signatures

    def _prepare(self) -> Any:
        with _preparing:
            if self._dispatcher is None:
                function, names = self._function, self._function.__globals__
                for name in function.__code__.co_names:
                    if isinstance(names.get(name), _Kernel):
                        names[name] = names[name]._prepare()
                # numba notices edits to a kernel's own file alone, but keeps each name apart.
                function.__qualname__ += "_" + code_digest(function.__module__)[:12]
                self._dispatcher = _dispatcher(function, self._options)
            return self._dispatcher


def _dispatcher(function: Any, options: dict[str, bool]) -> Any:
    """numba raises RuntimeError if it may write neither beside the package nor in the home."""
    numba = _numba()
    compiler = partial(numba.njit, function, error_model="numpy", no_cfunc_wrapper=True, **options)
    with suppress(RuntimeError):
        return compiler()
    numba.config.CACHE_DIR = str(cache_folder() / "kernels")
    with suppress(RuntimeError):
        return compiler()
    report_no_cache()
    return compiler(cache=False)


@cache
def _numba() -> Any:
    import numba
    from numba.core import event

    class CompileNotice(event.Listener):
        """numba raises this event only when its cache misses."""

        def on_start(self, started: event.Event) -> None:
            if started.data["dispatcher"].py_func.__module__.startswith("angie."):
                announce_compiling()

        def on_end(self, ended: event.Event) -> None:
            pass

    event.register("numba:compile", CompileNotice())
    return numba
