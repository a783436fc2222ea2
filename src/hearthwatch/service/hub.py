"""The running service: its loops, and whether they are well."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from sqlalchemy import Connection, func, select

from hearthwatch.cluster import Address
from hearthwatch.model.clock import HOUR, MINUTE
from hearthwatch.model.errors import ClusterError, StoreError
from hearthwatch.service import addresses
from hearthwatch.service.addresses import Addresses
from hearthwatch.service.courier import digest
from hearthwatch.service.courier.delivery import Courier
from hearthwatch.service.coverage.pulse import Pulse
from hearthwatch.service.desk.tending import Tender
from hearthwatch.service.messages import outbox
from hearthwatch.service.receiving import intake
from hearthwatch.service.receiving.batches import batch_of
from hearthwatch.service.receiving.intake import Receipt
from hearthwatch.service.receiving.weather import OPEN_METEO, Weather
from hearthwatch.service.rows import Row
from hearthwatch.service.stepping.runner import Runner
from hearthwatch.service.upkeep import health, retention
from hearthwatch.service.upkeep.loop import Loop
from hearthwatch.store import monitors, schema, sensors
from hearthwatch.store.database import Database, has_come
from hearthwatch.store.duties import Duty
from hearthwatch.store.people import Person

if TYPE_CHECKING:
    from hearthwatch.service.cluster.dispatcher import Dispatcher

STALLED_AFTER = MINUTE
YIELDS_AFTER = 5.0  # seconds of failing, after which another process may have the steps
HOUSEHOLD = 20  # people; for more, the compiled worker is always at hand


class Hub:
    """`clock` gives the time, so that tests and demonstrations can control it.

    With `notices_downtime`, a leap of the clock is time in which the service was not running.
    With a `scheduler`, a Dask cluster runs the steps. Any number of hubs may share a database.
    """

    is_sealed = False  # the demo's hub sends nothing and connects to nothing

    def __init__(
        self,
        db: Database,
        clock: Callable[[], float] = time.time,
        public_url: str | None = None,
        heartbeat_url: str | None = None,
        notices_downtime: bool = True,
        weather_url: str | None = None,
        scheduler: Address | None = None,
    ) -> None:
        self.db, self.clock = db, clock
        self.given = Addresses(public_url and public_url.rstrip("/"), heartbeat_url)
        self.has_beaten: bool | None = None  # whether the latest heartbeat arrived
        self.readings_received = 0
        self.pulse = Pulse(db, clock, notices_downtime, scheduler is not None)
        self._steps, self.chores = Duty(db, "steps"), Duty(db, "chores")
        self._is_started = False
        self._analysis = Loop("Analysis", self._analyse, 0.16)
        self._messages = Loop("Messaging", self._message, 0.5)
        self._reminders = Loop("Reminding", self._remind, 0.5)
        self.weather = Weather(db, clock, weather_url or OPEN_METEO, self.receive)
        self.heartbeat = Loop("The heartbeat", self._beat, MINUTE)
        self._chores = [Loop("Retention", self._retain, HOUR), Loop("The weather", self._fetch_weather, MINUTE)]
        self._loops = [self._analysis, self._messages, self._reminders, self.heartbeat, *self._chores]
        self._loops.append(Loop("Holding the chores", self._hold_chores, 2.0))
        self.runner = self._runner_for(scheduler)
        self.tender = Tender(db, clock)
        self.courier = Courier(db, clock, self.given.public_url, self._messages.wake)

    def start(self) -> None:
        self._is_started = True
        for loop in self._loops:
            loop.start()

    def stop(self) -> None:
        for loop in self._loops:
            loop.stop()
        self.runner.close()
        self.courier.close()
        self._steps.give_up()
        self.chores.give_up()

    def wake(self) -> None:
        """Call after changing anything that a step or a message depends on."""
        self._analysis.wake()
        self._messages.wake()
        self._reminders.wake()

    def wake_analysis(self) -> None:
        self._analysis.wake()

    def addresses(self, connection: Connection) -> Addresses:
        return addresses.in_use(connection, self.given)

    def receive(self, person: Person, rows: Sequence[Row], source: str = "") -> Receipt:
        """Returns once the readings are on the disk. If it raises, none was stored."""
        now = self.clock()
        batch = batch_of(rows, person, now, lambda key: self._units_given(person, key))
        with self.db.write() as connection:
            pass_on = partial(outbox.pass_on_alarm, connection, person, now=now)
            receipt = intake.store(connection, person.id, batch, now, source, pass_on)
        self.readings_received += receipt.accepted
        if len(rows) > monitors.UPLOAD:
            self.runner.expect_more(person.id)
        else:
            self._analysis.wake()
        return receipt

    def _units_given(self, person: Person, key: str) -> set[str]:
        with self.db.read() as connection:
            entry = sensors.load(connection, person.id, [key]).get(key)
        return entry.clues.units_given if entry else set()

    def settle(self) -> None:
        """Does all that is due, in the caller's thread, for a hub that was not started."""
        while self.runner.run() or self.weather.fetch_due():
            pass
        self.tender.hurry()
        while self._remind() | self._message():
            self.courier.finish()

    def problems(self) -> list[str]:
        """Empty when all is well. The words name nobody."""
        found = [self.tender.problem] if self.tender.problem else []
        for loop in (self._analysis, self._messages, self._reminders):
            if loop.problem:
                found.append(f"{loop.name} is failing: {loop.problem}")
            elif time.monotonic() - loop.worked_at > STALLED_AFTER:
                found.append(f"{loop.name} has stalled.")
        try:
            with self.db.read() as connection:
                found += health.problems(connection, self.clock())
                if self._is_started and (self.pulse.has_cluster or not self._steps.was_ours):
                    found += health.stepping_problems(connection, self.clock(), self.pulse.has_cluster)
                if self.db.path is None and self.clock is time.time:
                    found += health.clock_problems(connection, self.clock())
        except StoreError as error:
            found.append(str(error))
        return found

    def _runner_for(self, scheduler: Address | None) -> "Runner | Dispatcher":
        if scheduler:
            from hearthwatch.service.cluster.dispatcher import Dispatcher

            return Dispatcher(self.pulse, self._steps, scheduler, self._analysis.wake)
        with self.db.read() as connection:
            people = connection.execute(select(func.count()).select_from(schema.people)).scalar_one()
        return Runner(self.pulse, self._steps, people > HOUSEHOLD)

    def _analyse(self) -> bool:
        try:
            return self.runner.run(is_live=True)
        except (StoreError, ClusterError) as error:
            self.pulse.was_refusing |= isinstance(error, StoreError)
            if time.monotonic() - self._analysis.worked_at > YIELDS_AFTER:
                self._steps.give_up()
            raise

    def _message(self) -> bool:
        self.tender.group_burst()
        return self.courier.dispatch() > 0

    def _remind(self) -> bool:
        """Repeats and daily messages. After downtime what is overdue may no longer be true, so analysis goes first."""
        if not self.pulse.has_caught_up:
            return False
        is_more, now = self.tender.tend(), self.clock()
        with self.db.read() as connection:
            are_due = connection.execute(select(has_come(schema.alerts.c.repeat_at, now), digest.is_due(now))).one()
        for is_due, queue in zip(are_due, (outbox.repeat_due, digest.queue_due), strict=True):
            if is_due:
                with self.db.write() as connection:
                    is_more |= bool(queue(connection, now))
                self._messages.wake()
        return is_more

    def _hold_chores(self) -> None:
        was_ours = self.chores.was_ours
        if self.chores.is_ours() and not was_ours:
            for loop in self._chores:
                loop.wake()

    def _retain(self) -> None:
        if self.chores.is_ours():
            retention.apply(self.db, self.clock(), in_turns=True)

    def _fetch_weather(self) -> bool:
        return self.chores.is_ours() and self.weather.fetch_due()

    def _beat(self) -> None:
        """Silence is the signal, so nothing is sent while anything is wrong."""
        with self.db.read() as connection:
            url = self.addresses(connection).heartbeat_url
        if url and (self.has_beaten is None or self.chores.is_ours()) and not self.problems():
            self.has_beaten = health.beat(url)
