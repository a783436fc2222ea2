"""Several services on one database, and a database that goes away."""

import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import postgres
import psycopg
import pytest
from live import Household, Webhook, eventually
from support import HOUR, ZONE, at, collapse, routine

from hearthwatch.model.errors import StoreError
from hearthwatch.service.courier import delivery
from hearthwatch.service.coverage import gaps, pulse
from hearthwatch.service.hub import Hub
from hearthwatch.service.rows import Row
from hearthwatch.service.upkeep import retention
from hearthwatch.store import duties, monitors, people, schema
from hearthwatch.store.database import REVISION, Database
from hearthwatch.store.duties import Duty


@pytest.fixture(autouse=True)
def _hurried(monkeypatch):
    monkeypatch.setattr(duties, "CHECKS_EVERY", 0.02)
    monkeypatch.setattr(duties, "HOLDER_GOES_FIRST", 0.05)


@contextmanager
def running(hub):
    hub.start()
    try:
        yield hub
    finally:
        hub.stop()


class SlowWebhook(Webhook):
    def __init__(self):
        super().__init__()
        self.may_answer = threading.Event()

    def url(self, to):
        return super().url(to) + "?rto=25"  # Apprise's patience

    def answer(self, path, body):
        reply = super().answer(path, body)
        self.may_answer.wait(30)
        return reply


@pytest.fixture
def slow():
    hook = SlowWebhook()
    yield hook
    hook.may_answer.set()
    hook.close()


def test_a_duty_has_one_holder_and_passes_on(db):
    first, second, another = Duty(db, "steps"), Duty(db, "steps"), Duty(db, "chores")
    assert [first.is_ours(), second.is_ours(), another.is_ours(), first.is_ours()] == [True, False, True, True]
    first.give_up()
    eventually(second.is_ours)
    assert not first.is_ours()
    for duty in (first, second, another):
        duty.give_up()


def test_a_holder_that_freezes_loses_its_duty_and_its_locks(postgresql_db, monkeypatch):
    monkeypatch.setattr(duties, "LAPSES_AFTER", 0.3)
    frozen, other = Duty(postgresql_db, "steps"), Duty(postgresql_db, "steps")
    assert frozen.is_ours() and eventually(other.is_ours) and not frozen.is_ours()
    frozen.give_up()
    other.give_up()
    person = Household(postgresql_db).person.id
    with Database(postgresql_db.address, idle_seconds=0.1) as service:
        with pytest.raises(StoreError), service.write() as stuck:
            monitors.change(stuck, person, backlog=7)
            with postgresql_db.write() as connection:
                assert monitors.get(connection, person, lock=True).backlog == 0
        with service.read() as connection:
            time.sleep(0.2)  # a reader holds no lock, so it may take its time
            assert monitors.get(connection, person).backlog == 0


def test_only_work_that_can_be_done_again_skips_the_disk(postgresql_db):
    for durable, expected in ((False, "off"), (True, "on")):
        with postgresql_db.write(durable) as connection:
            assert connection.exec_driver_sql("SHOW synchronous_commit").scalar() == expected


def test_two_services_send_each_message_once_and_either_can_stop(home, hook):
    home.carer("Ben", hook.url("ben"))
    start = home.clock.now
    with Database(home.db.address) as db, running(Hub(db, home.clock, notices_downtime=False)) as second:
        with running(Hub(home.db, home.clock, notices_downtime=False)) as first:
            for number, hub in enumerate((first, second) * 2, 1):
                hub.receive(home.person, [Row(start + number, f"Smoke Alarm {number}", 1)])
            eventually(lambda: len(hook.titles()) == 4)
            eventually(lambda: not any(row.due_at for row in home.rows(schema.outbox)))
            home.clock.now += 11 * 60
            eventually(lambda: len(hook.titles()) == 8)
        second.receive(home.person, [Row(home.clock.now, "Gas Alarm", 1)])
        eventually(lambda: len(hook.titles()) == 9)
    assert [title.partition(":")[0] for title in hook.titles()] == [
        *["URGENT"] * 4,
        *["URGENT, not yet acknowledged"] * 4,
        "URGENT",
    ]


def test_a_message_is_taken_over_only_from_a_service_that_has_stopped_renewing_its_lease(home, slow, monkeypatch):
    monkeypatch.setattr(delivery, "RENEWS_EVERY", 0)
    home.carer("Ben", slow.url("ben"), digest=None)
    home.hub.receive(home.person, [Row(home.clock.now, "Smoke Alarm", 1)])
    home.hub.runner.run()
    first, second = home.hub.courier, Hub(home.db, home.clock).courier
    assert first.dispatch() == 1 and eventually(slow.titles)
    for _ in range(3):
        home.clock.now += 0.9 * delivery.LEASE
        assert (first.dispatch(), second.dispatch()) == (0, 0)
    home.clock.now += delivery.LEASE
    assert second.dispatch() == 1
    slow.may_answer.set()
    first.close()
    second.close()
    assert [row.state for row in home.rows(schema.outbox)] == ["sent"]


def test_slow_daily_messages_leave_room_for_an_alarm(home, slow, hook):
    for number in range(delivery.AT_ONCE):
        home.carer(f"Carer {number}", slow.url(number))
    home.hub.settle()
    home.clock.now += 24 * HOUR
    home.stay_up()
    with running(Hub(home.db, home.clock)) as hub:
        eventually(lambda: len(slow.received) >= delivery.AT_ONCE - delivery.KEPT_FREE)
        other = Household(home.db, "Bo (simulated)", home.clock.now)
        other.carer("Ben", hook.url("ben"))
        hub.receive(other.person, [Row(home.clock.now, "Smoke Alarm", 1)])
        assert eventually(hook.titles, 20) == ["URGENT: Bo (simulated)"]
        assert len(slow.received) == delivery.AT_ONCE - delivery.KEPT_FREE
        slow.may_answer.set()


def test_a_short_outage_is_no_stillness_and_repeats_no_message(_postgresql, slow, hook):
    rows, last = collapse(routine(21), at(20, 15), "Kitchen")
    with ExitStack() as stack:
        server = stack.enter_context(postgres.running())
        db = stack.enter_context(Database(f"{server.url}/postgres", idle_seconds=20))
        well, still, burning = homes = [Household(db, f"{name} (simulated)", last) for name in ("Ada", "Bo", "Cy")]
        for number, home in enumerate(homes):
            home.carer(f"Carer {number}", (slow if home is burning else hook).url(number), digest=None)
            home.learn(rows if home is not burning else [(last, "Kitchen", None)])
        clock, alarm_at = well.clock, well.rows(schema.monitors)[0].pressing_at
        clock.now = alarm_at - 10
        well.stay_up()
        hub = stack.enter_context(running(Hub(db, clock)))
        hub.receive(burning.person, [Row(clock.now, "Smoke Alarm", 1)])
        eventually(slow.titles)

        server.kill()
        slow.may_answer.set()
        eventually(lambda: any("Analysis is failing" in problem for problem in hub.problems()))
        moved = [Row(alarm_at - 5, "Hallway"), Row(alarm_at - 4, "Lounge"), Row(alarm_at - 3, "Bathroom")]
        with pytest.raises(StoreError):
            hub.receive(well.person, moved)
        clock.now = alarm_at + 5
        server.start()
        eventually(lambda: not hub.problems())
        clock.now += gaps.RESENT_WITHIN / 2
        time.sleep(0.3)
        hub.receive(well.person, moved)
        clock.now += gaps.RESENT_WITHIN
        assert eventually(hook.titles) == ["URGENT: Bo (simulated)"]
        assert (well.alerts(), [alert.raised_at for alert in still.alerts()]) == ([], [alarm_at])
    assert slow.titles() == ["URGENT: Cy (simulated)"]


def test_a_service_stops_stepping_once_a_later_release_has_migrated(home):
    home.hub.receive(home.person, [Row(home.clock.now, "Kitchen")])
    with home.db.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="now has format 9999"):
        home.hub.settle()
    assert home.rows(schema.monitors)[0].position is None


def test_a_cluster_that_is_away_is_no_gap_and_nobody_is_said_to_be_well_meanwhile(home):
    home.learn(routine(3))
    taker = pulse.Pulse(home.db, home.clock, notices_downtime=True, has_cluster=True)
    for _ in range(10):
        home.clock.now += 25
        taker.take(home.clock.now, is_live=True)
    assert (home.rows(schema.marks), home.status().standing) == ([], "cannot tell")


def test_retention_in_turns_reaches_everyone_in_half_a_day(db, monkeypatch):
    monkeypatch.setattr(retention, "MANY_PEOPLE", 2)
    seen = []
    monkeypatch.setattr(retention, "_trim", lambda _, person, __: seen.append(person.id))
    with db.write() as connection:
        for number in range(15):
            people.add(connection, f"Home {number} (simulated)", ZONE, 0)
        connection.execute(schema.people.update().where(schema.people.c.id > 1).values(keep_readings_days=7))
    for hour in range(12):
        retention.apply(db, at(0, hour), in_turns=True)
    assert sorted(seen) == list(range(2, 16))


def test_processes_may_migrate_at_once(db, tmp_path):
    address = str(tmp_path / "new.db") if db.path else db.address
    if not db.path:
        with psycopg.connect(address, autocommit=True) as connection:
            connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    script = (
        "import sys, psycopg, hearthwatch.store.migrations; from hearthwatch.store.database import Database\n"
        "print(flush=True); input(); Database(sys.argv[1], create=True)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with ExitStack() as stack:
        both = [stack.enter_context(subprocess.Popen([sys.executable, "-c", script, address], **pipes)) for _ in "ab"]
        for process in both:
            process.stdout.readline()
        for process in both:
            process.stdin.write(b"\n")
            process.stdin.close()
        assert [process.wait() for process in both] == [0, 0]
    with Database(address) as migrated, migrated.read() as connection:
        assert (migrated.found_revision, len(connection.execute(schema.hub.select()).all())) == (REVISION, 1)
