"""Compilation of the loops that do not vectorise. A compiled function calls only those in its own file."""

import sys
import zlib
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
_BLAS = "scipy.linalg.cython_blas"
_interpreting = False
_always_compiled: tuple[str, ...] = ()
_listeners: list[Callable[[], None]] = []


def interpret(apart_from: tuple[str, ...] = ()) -> None:
    """Runs the loops as plain Python in this process, if it has yet to import them. `apart_from` names modules.

    That spares Numba's 100 MB and its compiling, and is quick enough for a household's readings as they come.
    """
    global _interpreting, _always_compiled
    _interpreting, _always_compiled = "numba" not in sys.modules, apart_from


def is_interpreting() -> bool:
    return _interpreting


def before_compiling(tell: Callable[[], None]) -> None:
    """`tell` is called once, and only if some loop is not in Numba's cache."""
    _listeners[:] = [tell]


def compiled(function: Function) -> Function:
    if _is_interpreted(function):
        import numpy as np

        return np.errstate(all="ignore")(function)  # as compiled code does
    return _compiled(function)


def compiled_in_place(function: Function) -> Function:
    """For a function that makes no array. It counts no references either, which can cost more than its work.

    A private one may run for every reading, so as plain Python it leaves its caller to silence NumPy's warnings.
    """
    if _is_interpreted(function):
        return function if function.__name__.startswith("_") else compiled(function)
    return _compiled(function, _nrt=False, forceinline=True)


def _is_interpreted(function: Callable[..., Any]) -> bool:
    return _interpreting and function.__module__ not in _always_compiled


def _compiled(function: Function, **options: bool) -> Function:
    # Numba bakes constants in, and its cache misses an edit to another file's. So they go into the cache's name.
    function.__qualname__ += f"_{zlib.crc32(repr(_constants(function.__globals__)).encode()):08x}"
    return cast(Function, _numba().njit(cache=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function))


@cache
def _numba() -> Any:
    """Numba imports SciPy's linear algebra only to see whether it is there, which adds a third to every start."""
    import numba
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            while _listeners:
                _listeners.pop()()

        def on_end(self, _: event.Event) -> None:
            pass

    event.register("numba:compile", Listener())  # type: ignore[no-untyped-call]
    if _BLAS not in sys.modules:
        sys.modules[_BLAS] = None  # type: ignore[assignment]
        try:
            import numba.np.arraymath
        finally:
            del sys.modules[_BLAS]
    return numba


def _constants(namespace: dict[str, Any]) -> list[object]:
    ours = [v for v in namespace.values() if isinstance(v, ModuleType) and v.__name__.startswith("hearthwatch.")]
    return [value for scope in (namespace, *map(vars, ours)) for value in scope.values() if type(value) in (int, float)]
