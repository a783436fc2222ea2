"""Calls code that may never return, and gives up on it."""

import ctypes
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

RESTS_FOR = 600.0  # seconds; otherwise every person's every reading would wait for it again
Result = TypeVar("Result")
_overran: dict[str, tuple[threading.Thread, float]] = {}  # by name, with when it was given up


def call_within(seconds: float, name: str, work: Callable[[], Result]) -> Result:
    """Raises `TimeoutError` if it takes too long, and then at once for that name until it has stopped and rested."""
    if name in _overran:
        thread, given_up_at = _overran[name]
        if thread.is_alive() or time.monotonic() < given_up_at + RESTS_FOR:
            raise TimeoutError("It has lately taken too long, and is not being called.")
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    # Not a pool's thread, which the interpreter would wait for on exit.
    thread = threading.Thread(target=run, name=name, daemon=True)
    thread.start()
    thread.join(seconds)
    if thread.is_alive():
        _overran[name] = thread, time.monotonic()
        # An endless loop would otherwise keep half of this process's time.
        ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit))
        raise TimeoutError(f"It did not return within {seconds:g} seconds.")
    return outcome.result()
