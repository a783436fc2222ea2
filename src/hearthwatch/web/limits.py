"""Limits on how fast and how much a caller may send."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable

from fastapi import HTTPException, Request
from starlette.types import Message

from hearthwatch.model.errors import BusyError

MB = 2**20
MOST_BODY, MOST_READINGS_BODY = MB, 16 * MB
REQUESTS_A_SECOND, BURST = 1_000, 10_000  # for each token
MOST_KEYS = 10_000

Timer = Callable[[], float]


class Buckets:
    """A token bucket for each key. Beyond `MOST_KEYS`, the one left alone the longest is forgotten."""

    def __init__(self, what: str, rate: float, burst: int, timer: Timer) -> None:
        self.what, self.rate, self.burst, self.timer = what, rate, burst, timer
        self._levels: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._levels)

    def spend(self, key: Hashable, amount: int = 1) -> None:
        with self._lock:
            now = self.timer()
            level, then = self._levels.pop(key, (self.burst, now))
            level = min(self.burst, level + max(now - then, 0) * self.rate)
            self._levels[key] = (level - amount if level >= amount else level, now)
            if len(self._levels) > MOST_KEYS:
                self._levels.popitem(last=False)
        if level < amount:
            raise BusyError(f"Too many {self.what}. Try again shortly.", (amount - level) / self.rate)


class TooLargeError(HTTPException):
    def __init__(self, most: int) -> None:
        super().__init__(413, f"The body is larger than {most // MB} MB. Send it in pieces.")


def declared_size(request: Request) -> float | None:
    length = request.headers.get("content-length", "")
    return float(length) if length.isdecimal() else None


def limited(request: Request, most: int = MOST_BODY) -> Request:
    """Refuses a body that says it is too large, and stops reading one that turns out to be."""
    if (declared_size(request) or 0) > most:
        raise TooLargeError(most)
    size = 0

    async def receive() -> Message:
        nonlocal size
        message = await request.receive()
        size += len(message.get("body", b""))
        if size > most:
            raise TooLargeError(most)
        return message

    return Request(request.scope, receive)
