"""A source's way into the store. Its readings and its ups and downs wait in one queue, and are written in order.

So a source never blocks on the database, and a full disk delays what it heard instead of losing it.
"""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from hearthwatch.model.clock import MINUTE
from hearthwatch.model.errors import InputError, NotFoundError, StoreError
from hearthwatch.model.hubs.signals import Key, Signal, within_limit
from hearthwatch.model.sensor import Kind
from hearthwatch.service.hub import Hub
from hearthwatch.service.receiving.triage import is_from_an_alarm
from hearthwatch.service.rows import Row
from hearthwatch.service.sources.down import log_fault
from hearthwatch.service.sources.memory import recalled
from hearthwatch.service.sources.writer import Condition, Stamp, Transition, Writer
from hearthwatch.store.database import Record
from hearthwatch.store.people import Person

SAVES_EVERY = 5 * MINUTE  # while nothing changes
LOOKS_EVERY = 10.0  # seconds, at corrections and at the count of what was dropped
RETRIES_AFTER = 1.0
MOST_WAITING = 50_000  # readings; beyond this, only alarms join the queue
BRIEF_ABSENCE = 15 * MINUTE
CONNECTING = "Connecting."

log = logging.getLogger(__name__)


class _History(NamedTuple):
    since: float


class Link:
    def __init__(self, hub: Hub, person: Person, row: Record) -> None:
        self.hub, self.person, self.name, self.stored_settings = hub, person, str(row.name), row.settings
        self.memory = recalled(row.memory)
        self.corrected: dict[str, Kind] = {}  # by `sensor_key`
        self.written = Stamp(row.changed_at, row.heard_at)
        self.is_up: bool | None = None  # unknown until the first try ends
        self._writer = Writer(hub, person, self.name, self.stored_settings)
        self._heard_at: float | None = row.heard_at
        self._changed_at: float = row.changed_at if row.up is False else hub.clock()
        self._problem, self._written_detail = CONNECTING, ""
        self._notes: dict[str, str] = {}
        self._dropped = 0
        self._lost_alarms: list[str] = []
        self._queue: deque[list[Row] | Transition | _History] = deque()
        self._waiting = 0
        self._must_save, self._saved_at, self._looked_at = True, hub.clock(), -math.inf
        self._woken, self._emptied = asyncio.Event(), asyncio.Event()
        # A long absence is a gap already. As an outage too, it would send a notice just before the source connects.
        if hub.clock() - (self._heard_at or hub.clock()) < BRIEF_ABSENCE:
            self.down(CONNECTING)

    def take(self, rows: Sequence[Row]) -> None:
        kept = list(rows) if self._waiting < MOST_WAITING else list(filter(is_from_an_alarm, rows))
        if len(kept) < len(rows):
            self.drop("the database could not keep up", len(rows) - len(kept))
        if kept:
            self._waiting += len(kept)
            self._enqueue(kept)

    def tell(self, signal: Signal, at: float, value: float | None) -> None:
        name, kind, room, unit = signal.texts
        self.take([Row(at, name, value, kind, room, unit)])

    def within_limit(self, signals: dict[Key, Signal]) -> dict[Key, Signal]:
        kept = within_limit(signals)
        left_out = len(signals) - len(kept)
        self.note("limit", f"{left_out:,} sensors are over the limit and left out. Use --exclude." if left_out else "")
        return kept

    def expect_history(self, since: float) -> None:
        """The home's first signs of life follow a day at a time, and the days yet to come are not stillness."""
        self._enqueue(_History(since))

    def up(self, doubt: float = 0.0) -> None:
        """It works, or did `doubt` seconds ago. Call this at each sign of that."""
        now = self.hub.clock()
        self._heard_at = max(self._heard_at or 0.0, now - doubt if self.is_up else now)
        if not self.is_up:
            log.info("A source of person %d is up.", self.person.id)
            self.is_up, self._problem, self._changed_at = True, "", max(now, self._changed_at)
            self._enqueue(Transition(True, now))

    def down(self, problem: str) -> None:
        now = self.hub.clock()
        if self.is_up is not False:
            self._changed_at = max(now, self._changed_at) if self.is_up else self._changed_at
            self._enqueue(Transition(False, min(self._heard_at or self._changed_at, now)))
        if problem != self._problem:
            log.warning("A source of person %d is down: %s", self.person.id, problem)
            self.save()
        self.is_up, self._problem = False, problem

    def note(self, subject: str, text: str = "") -> None:
        """Something to show that does not stop the source. Without `text`, it no longer holds."""
        self._notes[subject] = text

    def lost(self, alarms: list[str]) -> None:
        """These are all the alarms that it cannot reach now."""
        if alarms != self._lost_alarms:
            self._lost_alarms = alarms
            self.note("alarms", f"Alarms that cannot be reached: {', '.join(alarms[:5])}." if alarms else "")
            self.save()

    def drop(self, why: str, count: int = 1) -> None:
        self._dropped += count
        self.note("dropped", f"Dropped since the service started: {self._dropped:,}. The last: {why.rstrip('.')}.")

    def save(self) -> None:
        """Has the memory written, after the readings that it tells of."""
        self._must_save = True
        self._woken.set()

    async def room(self) -> None:
        """Returns once the queue has room, for a source that can wait."""
        while self._waiting >= MOST_WAITING // 5:
            self._emptied.clear()
            await self._emptied.wait()

    async def keep_writing(self) -> None:
        last_fault = ""
        while True:
            self._woken.clear()
            try:
                await self._write()
                last_fault = ""
            except Exception as error:
                if last_fault != (last_fault := type(error).__name__) and not isinstance(error, NotFoundError):
                    log_fault("Storing what a source sent", error)
                await asyncio.sleep(RETRIES_AFTER)
            else:
                with suppress(TimeoutError):
                    async with asyncio.timeout(LOOKS_EVERY):
                        await self._woken.wait()

    async def close(self) -> None:
        self.save()
        with suppress(StoreError, InputError):
            await self._write()

    def _enqueue(self, item: list[Row] | Transition | _History) -> None:
        self._queue.append(item)
        self._woken.set()

    @property
    def _detail(self) -> str:
        return " ".join(filter(None, (self._problem, *self._notes.values())))

    async def _write(self) -> None:
        if time.monotonic() - self._looked_at >= LOOKS_EVERY:
            await self.read_corrections()
            self._must_save |= self._detail != self._written_detail
        while self._queue:
            if isinstance(item := self._queue[0], Transition):
                await self._write_row(item)
            elif isinstance(item, _History):
                await asyncio.to_thread(self._writer.await_life, item.since)
            else:
                await self._write_readings(item)
            self._queue.popleft()
        self._emptied.set()
        if self._must_save or (self.is_up and self.hub.clock() - self._saved_at >= SAVES_EVERY):
            await self._write_row(None)

    async def read_corrections(self) -> None:
        self.corrected, self._looked_at = await asyncio.to_thread(self._writer.corrections), time.monotonic()

    async def _write_readings(self, rows: list[Row]) -> None:
        while len(self._queue) > 1 and isinstance(more := self._queue[1], list):
            rows += more
            del self._queue[1]
        for why in await asyncio.to_thread(self._writer.receive, rows):
            self.drop(why)
        self._waiting -= len(rows)

    async def _write_row(self, transition: Transition | None) -> None:
        """With a transition, readings may be waiting behind it, so the memory is left for later."""
        stamp, detail = Stamp(self._changed_at, self._heard_at), self._detail
        values: dict[str, Any] = stamp._asdict() | {
            "up": transition.up if transition else bool(self.is_up),
            "detail": detail,
        }
        if transition is None:
            values["memory"], self._must_save = msgspec.to_builtins(self.memory), False
        condition = Condition(self.is_up, self._problem == CONNECTING, self._lost_alarms)
        try:
            await asyncio.to_thread(self._writer.commit, self.written, values, transition, condition)
        except BaseException:
            self._must_save = True
            raise
        self.written, self._written_detail = stamp, detail
        if transition:
            self._must_save = True
            self.hub.wake()
        else:
            self._saved_at = self.hub.clock()
