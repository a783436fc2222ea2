"""Compilation of the loops that do not vectorise.

Numba's cache notices edits only to a function's own file, so a compiled function calls no other file's.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))
