"""Keeps each of a cluster's workers taking turns at its share of the people. All that it knows can be lost."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import select, update

from hearthwatch.cluster import CONNECTS_WITHIN, Address, connect, release
from hearthwatch.model.errors import ClusterError
from hearthwatch.service.cluster import stand_in
from hearthwatch.service.cluster.shards import SLOTS, share_out
from hearthwatch.service.cluster.turn import installation, take_turn
from hearthwatch.service.coverage.pulse import Pulse
from hearthwatch.store.backends import postgresql
from hearthwatch.store.database import WORKER, has_come
from hearthwatch.store.duties import Duty
from hearthwatch.store.schema import hub, monitors

if TYPE_CHECKING:
    from distributed import Client

LISTS_EVERY = 1.0  # seconds, as are the rest
RESTS_FOR, ASKS_EVERY = 0.1, 1.0  # after an empty turn: while anybody is due, and while nobody is
SILENT_AFTER = 8.0  # then its share goes to the others, until it answers again
FAULTY_AFTER, SET_ASIDE_FOR = 5, 20.0  # failed turns in a row; seconds
NOTES_EVERY = 5.0
GETS_READY_WITHIN = 120.0  # the first start compiles

log = logging.getLogger(__name__)


@dataclass
class _Worker:
    turn: Future[int | str] | None = None
    has_share: bool = False  # in that turn
    asked_at: float = -math.inf
    answered_at: float = -math.inf
    is_busy: bool = False
    failures: int = 0  # since it last finished a turn with a share
    problem: str | None = None

    @property
    def is_ready(self) -> bool:
        return time.monotonic() - self.answered_at < SILENT_AFTER

    def pause(self, is_anyone_due: bool) -> float:
        """Between its turns. One that can get ready and then not step must not keep its people from the others."""
        if self.problem:
            return SET_ASIDE_FOR if self.failures >= FAULTY_AFTER and not self.is_ready else ASKS_EVERY
        if not is_anyone_due:
            return ASKS_EVERY
        return 0.0 if self.is_busy else RESTS_FOR


class Dispatcher:
    """It takes the place of a `Runner`. Each process watches the cluster, and the one with the duty gives turns."""

    def __init__(self, pulse: Pulse, duty: Duty, address: Address, wake: Callable[[], None]) -> None:
        self.db, self.pulse, self.duty, self.address, self.wake = pulse.db, pulse, duty, address, wake
        self.steps = 0
        self._client: Client | None = None
        self._workers: dict[str, _Worker] = {}
        self._listed_at = self._noted_at = self._freed_at = -math.inf
        self._was_well_at = time.monotonic()
        with self.db.read() as connection:
            self._installation = installation(connection)

    @property
    def workers_ready(self) -> int:
        """None are, as far as a process without the duty knows."""
        return sum(worker.is_ready for worker in list(self._workers.values()))

    def expect_more(self, person: int) -> None:
        """The next look at who is due is soon enough."""

    def run(self, is_live: bool = False) -> bool:
        """A run that `is_live` waits for no worker. Any other gives each one turn, and says whether they stepped."""
        try:
            has_stepped = self._dispatch(is_live)
        except ClusterError:
            if is_live and time.monotonic() - self._was_well_at > stand_in.BEGINS_AFTER:
                self.steps += stand_in.step_pressing(self.db, self.pulse.clock)
            raise
        self._was_well_at = time.monotonic()
        return has_stepped

    def close(self) -> None:
        client, self._client = self._client, None
        self._forget(set(self._workers))
        if client:
            with suppress(Exception):  # the scheduler may be in any state
                client.close(timeout=2)

    def _dispatch(self, is_live: bool) -> bool:
        now, before = self.pulse.clock(), self.steps
        self.pulse.take(now, is_live)
        client = self._connected()
        if is_live and not self.duty.is_ours():
            self._workers = {name: _Worker() for name in self._workers}
            return False
        with self.db.read() as connection:
            is_due = bool(connection.scalar(select(has_come(monitors.c.due_at, now))))
        if not is_due:
            self.pulse.caught_up()
        self._collect()
        if is_live:
            self._give_turns(client, now, lambda worker: worker.pause(is_due))
        elif is_due:
            for _ in range(1 if self.workers_ready == len(self._workers) else 2):
                self._give_turns(client, now, lambda _: 0.0)
                wait([worker.turn for worker in self._workers.values() if worker.turn], GETS_READY_WITHIN)
                self._collect()
        if is_live or is_due:
            self._account(now)
        return not is_live and self.steps > before

    def _connected(self) -> "Client":
        """Dask knows who its workers are."""
        if self._client and time.monotonic() - self._listed_at < LISTS_EVERY and self._workers:
            return self._client
        self._client = self._client or connect(self.address)
        try:
            names = set(self._client.nthreads(callback_timeout=CONNECTS_WITHIN))
            if self._client.status != "running":
                raise ConnectionError
        except Exception as error:
            self.close()
            raise ClusterError(f"The scheduler at {self.address} has stopped answering.") from error
        self._listed_at = time.monotonic()
        self._forget(self._workers.keys() - names)
        self._workers |= {name: _Worker() for name in names - self._workers.keys()}
        if not names:
            raise ClusterError("The cluster has no workers. Start one with `hearthwatch cluster worker`.")
        return self._client

    def _forget(self, names: set[str]) -> None:
        for name in names:
            if turn := self._workers.pop(name).turn:
                turn.cancel()

    def _collect(self) -> None:
        for name, worker in self._workers.items():
            if not (worker.turn and worker.turn.done()):
                continue
            answer, worker.turn, worker.is_busy = worker.turn.result(), None, False
            if worker.has_share:
                worker.failures = 0 if isinstance(answer, int) else worker.failures + 1
            if isinstance(answer, int):
                if not worker.is_ready:
                    log.info("The worker at %s is ready.", name)
                self.steps += answer
                worker.answered_at, worker.problem = time.monotonic(), None
                worker.is_busy = answer > 0 or not worker.has_share
            elif answer != worker.problem:
                log.error("The worker at %s runs no steps. %s", name, answer)
                worker.problem = answer

    def _give_turns(self, client: "Client", now: float, pause: Callable[[_Worker], float]) -> None:
        shares = share_out(frozenset(name for name, worker in self._workers.items() if worker.is_ready))
        for name, worker in self._workers.items():
            if worker.turn is None and time.monotonic() - worker.asked_at >= pause(worker):
                asking = _ask(client, name, release(), self._installation, now, shares.get(name, ()), SLOTS)
                worker.turn = asyncio.run_coroutine_threadsafe(asking, client.loop.asyncio_loop)  # type: ignore[union-attr]
                worker.asked_at, worker.has_share = time.monotonic(), name in shares
                worker.turn.add_done_callback(lambda _: self.wake())

    def _account(self, now: float) -> None:
        """Lets the other processes know that steps run, or says why they do not."""
        moment, workers = time.monotonic(), self._workers.values()
        is_any_frozen = any(one.turn and one.has_share and not one.is_ready for one in workers)
        if is_any_frozen and moment - self._freed_at > LISTS_EVERY:
            with self.db.read() as connection:
                postgresql.end_frozen_workers(connection, WORKER, SILENT_AFTER)
            self._freed_at = moment
        if not self.workers_ready:
            if any(one.turn and not one.problem and moment - one.asked_at < SILENT_AFTER for one in workers):
                return  # it has only just been asked
            why = next((f" One says: {one.problem}" for one in workers if one.problem), "")
            raise ClusterError(f"No worker is ready to run steps.{why}")
        if moment - self._noted_at > NOTES_EVERY and any(one.is_ready and not one.failures for one in workers):
            with self.db.write(durable=False) as connection:
                connection.execute(update(hub).values(stepped_at=now, scheduler=str(self.address)))
            self._noted_at = moment


async def _ask(client: "Client", worker: str, *arguments: object) -> int | str:
    try:
        answer: int | str = (await client.run(take_turn, *arguments, workers=[worker]))[worker]
    except (OSError, KeyError):
        return "It cannot be reached."
    except Exception as error:
        return f"It could not take its turn ({type(error).__name__}). Install Hearthwatch {release()} on it."
    return answer
