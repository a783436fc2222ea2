"""The queue: claims, returns and outcomes, and how they meet the monitor and relatives."""

import csv
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from desks import Provider
from sqlalchemy import update

from hearthwatch.model.desk import Outcome
from hearthwatch.model.errors import ConflictError, ForbiddenError, InputError
from hearthwatch.service.admission import log_ins
from hearthwatch.service.audience import channels, teams
from hearthwatch.service.desk import claims, response_times
from hearthwatch.service.messages import answers
from hearthwatch.service.rights import accounts
from hearthwatch.service.rights.access import Act, Role, require
from hearthwatch.service.rows import Row
from hearthwatch.store import schema
from hearthwatch.store.database import Database

NAME = "North 0 (simulated)"
URGENT, AGAIN = f"URGENT: {NAME}", f"URGENT, not yet acknowledged: {NAME}"


@pytest.fixture
def north(db):
    return Provider(db, 2)


def test_a_claim_stops_the_repeats_and_an_alert_that_is_left_comes_back(north, hook):
    ann, bob = north.account("Ann", hook.url("ann")), north.account("Bob")
    north.account("Boss", hook.url("boss"), Role.ADMIN)
    north.account("Son", hook.url("son"), relative_of=north.people[0])
    north.team("Days", ann, bob)
    alert = north.alarm()
    assert (north.queue(bob, "waiting"), sorted(one["to"] for one in hook.received)) == ([alert], ["ann", "son"])
    north.do(claims.claim, ann, alert)
    with pytest.raises(ConflictError, match="Ann has already claimed"):
        north.do(claims.claim, bob, alert)
    with pytest.raises(ConflictError, match="Only they or an admin"):
        north.do(claims.close, bob, alert, Outcome.SAFE)
    north.wait(20)
    north.do(claims.claim, ann, alert)  # more time
    north.wait(29)
    assert (north.queue(ann, "mine"), hook.titles("son")) == ([alert], [URGENT, f"{NAME}: acknowledged"])
    north.wait(1)
    assert (north.queue(bob, "waiting"), hook.titles("son")[2:], hook.titles("boss")) == ([alert], [AGAIN], [AGAIN])
    assert "as Ann did not close it in time" in hook.received[-1]["message"]
    with pytest.raises(InputError, match="Say in the note"):
        north.do(claims.close, bob, alert, Outcome.OTHER)
    north.do(claims.close, bob, alert, Outcome.HELPED)
    north.wait(120)
    assert (north.queue(ann), hook.titles("son")[3:]) == ([], [f"{NAME}: dealt with"])
    (row,) = csv.DictReader("".join(response_times.export(north.db, ann, 0, 4e9, north.now)).splitlines())
    wanted = {"team": "Days", "claimed_by": "Ann", "seconds_to_claim": "0", "returns": "1", "closed_by": "Bob"}
    assert row.items() >= (wanted | {"seconds_to_close": "3000", "outcome": "helped"}).items()


def test_exactly_one_of_many_claims_wins(north):
    staff, alert = [north.account(f"Operator {number}") for number in range(6)], north.alarm()
    together = Barrier(len(staff))

    def claim(viewer):
        with Database(north.db.address) as own:  # it shares no lock in memory, like another process
            together.wait()
            try:
                with own.write() as connection:
                    claims.claim(connection, require(connection, viewer, NAME, Act.RESPOND), alert, north.now)
            except ConflictError:
                return None
        return viewer.name

    with ThreadPoolExecutor(len(staff)) as pool:
        winners = list(filter(None, pool.map(claim, staff)))
    assert winners == [north.rows(schema.tickets)[0].claimed_by]


def test_the_claims_of_an_account_that_is_disabled_or_removed_come_back(north):
    ann, bob, cat = map(north.account, ("Ann", "Bob", "Cat"))
    first, second = map(north.alarm, north.people)
    north.do(claims.claim, ann, first)
    north.do(answers.acknowledge, bob, second)  # as by the link in a message
    assert north.queue(cat, "others") == [first, second]
    with north.db.write() as connection:
        log_ins.disable(connection, ann, north.now)
        accounts.remove(connection, bob)
    north.hub.settle()
    assert north.queue(cat, "waiting") == [first, second]
    assert all(row.repeat_at and not row.acknowledged_at for row in north.rows(schema.alerts))


def test_a_relatives_answer_stops_the_repeats_and_leaves_it_in_the_queue(north, hook):
    ann, son = north.account("Ann", hook.url("ann")), north.account("Son", hook.url("son"), relative_of=north.people[0])
    north.team("Days", ann)
    north.do(answers.acknowledge, son, alert := north.alarm())
    with pytest.raises(ForbiddenError):
        north.do(claims.close, son, alert, Outcome.SAFE)
    assert north.queue(ann, "waiting") == [alert]
    north.do(claims.claim, ann, alert)
    north.wait(60)
    assert (hook.titles("son"), hook.titles("ann")) == ([URGENT], [URGENT, f"{NAME}: acknowledged", URGENT])


def test_a_silence_that_ends_leaves_the_queue_unless_it_is_claimed(north):
    ann = north.account("Ann")
    _, second = north.fall_silent(north.people)
    north.do(claims.claim, ann, second)
    north.stir(north.people)
    assert north.queue(ann) == [second]
    north.wait(30)
    assert [row.outcome for row in north.rows(schema.tickets)] == ["ended", "ended"]


def test_a_silence_that_late_readings_explain_is_withdrawn(north):
    began = north.now
    north.fall_silent(north.people[:1])
    times = range(int(began) + 600, int(north.now), 600)
    north.hub.receive(north.people[0], [Row(float(t), ("Kitchen", "Lounge")[t // 600 % 2], None) for t in times])
    north.wait(10)
    assert [row.outcome for row in north.rows(schema.tickets)] == ["withdrawn"]


def test_a_stopped_alarm_waits_for_a_person_and_a_new_call_undoes_any_answer(north):
    ann = north.account("Ann")
    smoke, call = north.alarm(north.people[1], "Smoke Alarm"), north.alarm()
    north.send(north.people[1:], "Smoke Alarm", 0)
    north.do(claims.claim, ann, call)
    north.alarm()
    assert north.queue(ann, "waiting") == [smoke, call]
    north.do(claims.close, ann, call, Outcome.SAFE)
    north.alarm()
    assert north.queue(ann, "waiting") == [smoke, call]
    north.wait(3 * 24 * 60)
    assert smoke in north.queue(ann, "waiting")


def test_smoke_that_sounds_again_is_raised_again_though_it_never_said_that_it_had_stopped(north):
    ann = north.account("Ann")
    smoke = north.alarm(north.people[1], "Smoke Alarm")
    north.do(claims.claim, ann, smoke)
    for minutes, waiting in ((6, []), (6, [smoke])):
        north.wait(minutes)
        north.alarm(north.people[1], "Smoke Alarm")
        assert north.queue(ann, "waiting") == waiting
    north.do(claims.close, ann, smoke, Outcome.SAFE)
    north.wait(1)
    north.alarm(north.people[1], "Smoke Alarm")
    assert north.queue(ann, "waiting") == [smoke]


def test_no_alert_is_left_in_nobodys_queue(north, hook):
    ann, bob = north.account("Ann"), north.account("Bob")
    boss = north.account("Boss", hook.url("boss"), Role.ADMIN, topics=("kitchen",))
    north.team("Days", ann)
    nights = north.team("Nights", bob, people=north.people[1:])
    first, second = map(north.alarm, north.people)
    assert (north.queue(ann), north.queue(bob), north.queue(boss)) == ([first], [second], [first, second])
    with north.db.write() as connection:
        teams.leave(connection, nights, bob.id)
    assert north.queue(ann) == [first, second]  # the other team has no members
    with north.db.write() as connection:
        teams.join(connection, nights, bob.id)
    assert (north.queue(ann), len(hook.titles("boss"))) == ([first], 2)  # no member has a channel
    north.wait(10)
    assert (north.queue(ann), len(hook.titles("boss"))) == ([first, second], 4)
    with north.db.write() as connection:
        teams.remove(connection, nights)
        connection.execute(update(schema.people).where(schema.people.c.name == NAME).values(staff_level=None))
    assert (north.queue(ann), north.queue(boss)) == ([second], [first, second])


def test_an_open_alert_follows_its_person_into_an_organisation(north, hook):
    south = Provider(north.db, 0, "South", north)
    ann, sue = north.account("Ann"), south.account("Sue", hook.url("sue"), Role.ADMIN)
    north.do(claims.claim, ann, alert := north.alarm())
    assert south.queue(sue) == []
    with north.db.write() as connection:
        connection.execute(update(schema.people).values(organisation_id=south.id))
    north.hub.settle()
    assert (north.queue(ann), south.queue(sue, "waiting"), bool(hook.titles("sue"))) == ([], [alert], True)


def test_response_times_are_of_ones_own_organisation_logged_and_inert(north, monkeypatch):
    monkeypatch.setattr(response_times, "AT_A_TIME", 1)
    south, ann = Provider(north.db, 1, "South", north), north.account("=cmd()")
    first, second, _ = *map(north.alarm, north.people), south.alarm()
    north.do(claims.claim, ann, first)
    rows = list(csv.DictReader("".join(response_times.export(north.db, ann, 0, 4e9, north.now)).splitlines()))
    assert [(row["alert_id"], row["claimed_by"], row["seconds_to_claim"]) for row in rows] == [
        (first, "'=cmd()", "2"),
        (second, "", ""),
    ]
    logged = [row.person_id for row in north.rows(schema.looks) if row.what.startswith("response times")]
    assert logged == [person.id for person in north.people]
    assert len("".join(response_times.export(north.db, ann, 0, 4e9, north.now, south.id)).splitlines()) == 1


def test_the_owner_is_told_which_organisation_a_message_is_about(db, north, hook):
    north.team("Days", north.account("Ann", hook.url("ann")))
    with db.write() as connection:
        owner = accounts.add(connection, "Olive", Role.OWNER, north.now)
        channels.add(connection, owner.id, hook.url("olive"), channels.Preferences())
    north.alarm()
    assert (hook.titles("ann"), hook.titles("olive")) == ([URGENT], [f"{URGENT} [North]"])
