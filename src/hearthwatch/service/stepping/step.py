"""One step: advances some people's monitors some way, and commits their results, alerts and messages together.

Only a checkpoint for each day is stored. The state in between is held in memory, and can always be made again
from that checkpoint and the readings since, so a step may be run by any process and retried at any point.
"""

import logging
import math
import os
import time
import traceback
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import groupby

from sqlalchemy import Connection

from hearthwatch.model.clock import MINUTE
from hearthwatch.model.errors import InputError, NotFoundError, StoreError
from hearthwatch.monitor import advance
from hearthwatch.service.messages import outbox
from hearthwatch.service.stepping import filing
from hearthwatch.service.stepping.bookmarks import Bookmark, BookmarkCache
from hearthwatch.service.stepping.committing import TOLD_AFTER_FAILURES, Prepared, commit
from hearthwatch.service.stepping.legs import Start, is_late, plan
from hearthwatch.store import monitors, people
from hearthwatch.store.chunks import readings
from hearthwatch.store.chunks.readings import Piece
from hearthwatch.store.database import Database, Record
from hearthwatch.store.monitors import BULK_READINGS, Due, Urgency
from hearthwatch.store.results import LANDMARK_DAYS

MOST_LOOSE = 100  # rows in a person's inbox
HELD_MB = 6_000  # of states in memory, at some 50 kB each; HEARTHWATCH_HELD_MB changes it
ROUND, ROUND_LASTS = 256, 0.3  # people of each urgency, and seconds; then the queues are looked at again
# People in one transaction. Larger batches cost less for each, and keep an alarm that comes meanwhile waiting longer.
TOGETHER = {Urgency.PRESSING: 50, Urgency.ORDINARY: 128, Urgency.CLOSING: 32, Urgency.BULK: 1}
MOST_PRESSING_LEGS = 5  # enough to take queued readings, close a day and reach a deadline
PASSED_OVER_FOR = 0.1  # seconds, for someone whom another process has locked or stepped

log = logging.getLogger(__name__)


class Stepper:
    """`most_days` bounds a step, so that nobody waits long behind another person's replay. It is for one thread."""

    def __init__(self, db: Database, most_days: int = LANDMARK_DAYS) -> None:
        self.db, self.most_days = db, most_days
        if not (megabytes := os.environ.get("HEARTHWATCH_HELD_MB") or str(HELD_MB)).isdecimal():
            raise InputError("HEARTHWATCH_HELD_MB must be a whole number of megabytes.")
        self.held = BookmarkCache(int(megabytes) * 10**6)
        self._passed_over: dict[int, float] = {}  # until when

    def step(self, person: int, now: float, watching: bool = True) -> None:
        """A failure is recorded and tried again later. Only a service that is `watching` may take silence as such."""
        self._attempt([person], now, watching, waits=True)

    def step_many(self, people: Collection[int], now: float, watching: bool = True) -> None:
        """The most urgent first. Anyone whom another process has locked is left, and stays due."""
        due = [Due(person, 0, 0.0, Urgency.PRESSING) for person in people]
        if len(due) > 1:  # a household has nobody to go before
            with self.db.read() as connection:
                due = monitors.triage(connection, people, now)
        self._step_in_turn(due, now, watching)

    def step_due(self, now: float, shard: monitors.Shard = monitors.EVERYONE) -> int:
        """One short round of the shard's work. Gives how many people it stepped, which is 0 when there is none."""
        moment = time.monotonic()
        self._passed_over = {person: until for person, until in self._passed_over.items() if until > moment}
        with self.db.read() as connection:
            due = monitors.due(connection, now, ROUND + len(self._passed_over), shard)
        due = [one for one in due if one.person not in self._passed_over]
        return self._step_in_turn(due, now, True, moment + ROUND_LASTS)

    def catch_up(self, person: int, now: float) -> str | None:
        """Analyses what is waiting, for a command that runs with or without the service. Gives any failure's cause."""
        while True:
            with self.db.read() as connection:
                monitor = monitors.get(connection, person)
            if monitor.due_at != monitors.AT_ONCE or (monitor.retry_at or 0) > now:
                return str(monitor.error) if monitor.error else None
            self.step(person, now, watching=False)

    def _step_in_turn(self, due: Sequence[Due], now: float, watching: bool, ends_at: float = math.inf) -> int:
        """Once it is time to end, each urgency still has one batch, so that none starves."""
        count = 0
        for urgency, group in groupby(due, lambda one: one.urgency):
            everyone, size = [one.person for one in group], TOGETHER[urgency]
            for first in range(0, len(everyone), size):
                batch = everyone[first : first + size]
                count += len(pressing := self._attempt(batch, now, watching))
                self._passed_over |= dict.fromkeys({*batch} - pressing.keys(), time.monotonic() + PASSED_OVER_FOR)
                for _ in range(MOST_PRESSING_LEGS - 1 if urgency is Urgency.PRESSING else 0):
                    if batch := [person for person, is_pressing in pressing.items() if is_pressing]:
                        pressing = self._attempt(batch, now, watching)
                if time.monotonic() > ends_at:
                    break
        return count

    def _attempt(self, people: Sequence[int], now: float, watching: bool, waits: bool = False) -> dict[int, bool]:
        """Says of each who was stepped whether they are still pressing. A batch that fails is halved."""
        try:
            return self._step(people, now, watching, waits)
        except StoreError:
            raise
        except Exception as error:
            if half := len(people) // 2:
                return self._attempt(people[:half], now, watching) | self._attempt(people[half:], now, watching)
            self.held.put(people[0], None)
            if not isinstance(error, NotFoundError):  # erased meanwhile
                with suppress(NotFoundError):
                    self._fail(people[0], now, error)
            return {people[0]: False}

    def _step(self, people: Sequence[int], now: float, watching: bool, waits: bool) -> dict[int, bool]:
        with self.db.read() as connection:
            starts, unfiled = self._starts(connection, people)
            legs = plan(connection, starts, now if watching else None, self.most_days)
        if unfiled and (filed := filing.file(self.db, self.held, unfiled, waits)):
            with self.db.read() as connection:
                later = {
                    n: Start(one, self.held.get(one), []) for n, one in monitors.get_many(connection, filed).items()
                }
                legs, starts = legs | plan(connection, later, None, self.most_days), starts | later
        made = {}
        for person, leg in legs.items():
            if leg.ends_a_day and not (leg.start.state.is_whole or leg.saved):  # the checkpoint has been thinned out
                self.held.put(person, None)
                continue
            state, context = leg.start.state.opened(leg.saved), leg.start.context
            made[person] = Prepared.of(
                leg, advance(state, leg.block.readings(), context, leg.until, leg.fixes, copy=False)
            )
        idle = {person: start.monitor for person, start in starts.items() if person not in legs}
        with self.db.write(durable=False) as connection:
            locked = filing.lock(connection, [*made, *idle], waits)
            rested = [
                person for person in idle if person in locked and _rest(connection, locked.pop(person), idle[person])
            ]
            reached = commit(connection, locked, made, now)
        for person, one in reached.items():
            self.held.put(person, one.bookmark)
        if loose := [person for person, one in reached.items() if one.must_file]:
            filing.file(self.db, self.held, loose, waits)
        return dict.fromkeys(rested, False) | {person: one.is_pressing for person, one in reached.items()}

    def _starts(self, connection: Connection, people: Sequence[int]) -> tuple[dict[int, Start], list[int]]:
        """Apart from those whose inbox must be filed first."""
        found = [(monitor, self.held.get(monitor)) for monitor in monitors.get_many(connection, people).values()]
        # While a replay is midway, what is new can gather.
        taking = [monitor for monitor, held in found if held is None or held.deadline is not None]
        pieces, starts, unfiled = readings.untaken(connection, taking, BULK_READINGS), {}, []
        for monitor, held in found:
            fresh = pieces.get(monitor.person_id, [])
            earlier = _gone_back(monitor, held, fresh)
            if _must_file(monitor, fresh, earlier is not None):
                unfiled.append(monitor.person_id)
            else:
                starts[monitor.person_id] = Start(monitor, earlier or held, fresh)
        return starts, unfiled

    def _fail(self, person: int, now: float, error: Exception) -> None:
        # The error's own text may quote readings, so only its kind and line are kept.
        frames = traceback.extract_tb(error.__traceback__)
        cause = f"{type(error).__name__} in {frames[-1].name}"
        log.error("The step for person %d failed: %s\n%s", person, cause, "".join(frames.format()))
        with self.db.write() as connection:
            failures = monitors.get(connection, person, lock=True).failures + 1
            retry_at = now + min(2.0 ** min(failures, 10), 5 * MINUTE)
            monitors.change(connection, person, failures=failures, retry_at=retry_at, error=cause)
            if failures == TOLD_AFTER_FAILURES:
                outbox.tell_of_trouble(connection, people.get(connection, person), now, is_over=False)


def _rest(connection: Connection, monitor: Record, seen: Record) -> bool:
    """There is nothing to begin from, unless something has come meanwhile."""
    if is_idle := (monitor.version, monitor.received) == (seen.version, seen.taken):
        monitors.change(connection, seen.person_id, due_at=None, redo_from=None, pressing_at=None)
    return is_idle


def _gone_back(monitor: Record, held: Bookmark | None, fresh: list[Piece]) -> Bookmark | None:
    """If some of these are late, a bookmark in memory from which they can be taken, which spares a replay."""
    if not (fresh and held and held.trail):
        return None
    first_us = min(piece.first_us for piece in fresh)
    return held.back_to(first_us) if is_late(first_us, monitor) else None


def _must_file(monitor: Record, fresh: list[Piece], has_gone_back: bool) -> bool:
    if not fresh:
        return False
    is_bulk = sum(piece.size for piece in fresh) >= BULK_READINGS or fresh[-1].id - monitor.filed > MOST_LOOSE
    needs_replay = not has_gone_back and is_late(min(piece.first_us for piece in fresh), monitor)
    return is_bulk or monitor.position is None or needs_replay
