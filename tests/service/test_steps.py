"""However readings reach the service, it comes to what one replay does."""

from datetime import datetime
from itertools import pairwise

import numpy as np
import pytest
from live import Household
from support import HOUR, at, collapse, eventful, replay, routine, walk, without

from hearthwatch.service.editing import settings
from hearthwatch.service.hub import Hub
from hearthwatch.service.rows import Row
from hearthwatch.service.stepping import step
from hearthwatch.service.stepping.days import stored_day
from hearthwatch.store import monitors, schema


def lines_of(rows):
    return sorted((line["raised_at"], row.topic, line["level"], line["message"]) for row in rows for line in row.lines)


def expected(rows, until):
    alerts = [alert for alert in replay(rows, until).alerts if not alert.outcome]
    return sorted((alert.raised_at, alert.topic, alert.level, alert.message) for alert in alerts)


def pieces_of(rows, seed, count):
    rows = sorted(rows, key=lambda row: row[:2])
    cuts = [0, *sorted(np.random.default_rng(seed).choice(len(rows), count, replace=False) + 1), len(rows)]
    return [rows[start:end] for start, end in pairwise(cuts) if end > start]


@pytest.mark.parametrize("seed", [1, 2])
def test_shuffled_and_resent_pieces_of_history_give_one_replay(home, seed):
    rows, _ = eventful()
    pieces = pieces_of(rows, seed, 12)
    home.clock.now = at(400, 0)
    for number in np.random.default_rng(seed).permutation([*range(len(pieces)), 0, 5]):
        home.send(pieces[number])
    last = max(row[0] for row in rows)
    assert lines_of(home.rows(schema.alerts)) == expected(rows, last)
    closed = [stored_day(day) for day in replay(rows, last).days]
    assert home.days()[: len(closed)] == closed
    assert not home.rows(schema.outbox)


def test_losing_every_state_in_memory_changes_nothing(home):
    """Area-Occupancy-Detection 445: stored times came back without a zone."""
    rows, last = collapse(routine(16), at(15, 14), "Kitchen")
    for piece in pieces_of(rows, 3, 25):
        home.clock.now = piece[-1][0]
        home.stay_up()
        home.hub = Hub(home.db, home.clock)
        home.send(piece)
    home.hub = Hub(home.db, home.clock)
    home.wait_until(last + 9 * HOUR)
    assert lines_of(home.rows(schema.alerts)) == expected(rows, last + 9 * HOUR) != []
    assert home.hub.problems() == []


def test_an_hour_is_sixty_real_minutes_when_the_clocks_go_forward(db):
    """Home Assistant core 165115. A cold room is told of after an hour."""

    start = datetime.fromisoformat("2026-03-08T01:30:00-08:00").timestamp()
    home = Household(db, now=start)
    with db.write() as connection:
        home.person = settings.change(connection, home.person, settings.Changes(zone="America/Los_Angeles"), start)
    home.send([(start, "Lounge Temperature", 11)])
    home.wait_until(datetime.fromisoformat("2026-03-08T03:01:00-07:00").timestamp())
    assert home.alerts() == []
    home.wait_until(start + 2 * HOUR)
    assert [alert.raised_at - start for alert in home.alerts("home")] == [HOUR]


def test_late_signs_of_life_withdraw_an_alarm_and_keep_its_words(home, hook):
    home.carer("Ben", hook.url("ben"))
    rows = routine(21)
    home.learn(without(rows, at(20, 15)))
    home.wait_until(at(20, 20))
    (told,) = home.alerts()
    home.send([row for row in rows if at(20, 15) <= row[0] <= at(20, 20)])
    home.wait_until(at(20, 20.5))
    (after,) = home.alerts()
    assert (after.id, after.lines, after.outcome) == (told.id, told.lines, "withdrawn")
    assert hook.titles()[-1] == "Ada (simulated): alert withdrawn"


def test_a_late_reading_that_only_shifts_an_alarm_corrects_it_without_sending_it_again(home, hook):
    home.carer("Ben", hook.url("ben"))
    rows, last = collapse(routine(21), at(20, 15), "Kitchen")
    home.learn(rows)
    home.wait_until(last + 6 * HOUR)
    (told,) = home.alerts()
    home.send([(last + 600, "Kitchen", None)])
    home.wait_until(last + 6 * HOUR + 60)
    (after,) = home.alerts()
    assert (after.id, after.lines, after.closed_at) == (told.id, told.lines, None)
    assert "since 15:10" in after.correction
    assert hook.titles().count("URGENT: Ada (simulated)") == 1


def test_a_late_finding_is_sent_only_if_the_danger_may_still_hold(home, hook):
    home.carer("Ben", hook.url("ben"))
    rows = without(routine(21), at(20, 2), at(20, 4.5))
    home.learn(without(rows, at(20, 9)))
    home.send(walk(at(20, 2.2), "Bedroom", "Hallway", "Front Door") + walk(at(20, 3.5), "Front Door", "Bedroom"))
    assert [(alert.topic, alert.told_at) for alert in home.alerts()] == [("night", None)]
    home.send([(at(20, 7), "Help Button", None)])
    assert hook.titles() == ["URGENT: Ada (simulated)"]


def test_an_upload_that_is_still_going_on_is_not_silence(home, hook):
    home.carer("Ben", hook.url("ben"))
    rows = without(routine(21), at(20, 20))
    home.clock.now = at(20, 20)
    for piece in pieces_of(rows[-300:], 1, 12):
        home.send(piece)
        home.wait_until(home.clock.now + 1)
    home.wait_until(at(20, 20.2))
    assert hook.titles() == []


def test_silence_after_an_upload_has_ended_is_an_alarm(home, hook):
    home.carer("Ben", hook.url("ben"))
    rows, last = collapse(routine(21), at(20, 15), "Kitchen")
    home.clock.now = last + 8 * HOUR
    home.send(rows)
    home.wait_until(home.clock.now + 10)
    assert hook.titles() == ["URGENT: Ada (simulated)"]


def test_a_silence_that_began_before_the_watch_and_goes_on_is_sent(home, hook):
    home.carer("Ben", hook.url("ben"))
    rows, last = collapse(routine(21), at(20, 15), "Kitchen")
    home.learn(rows + [(last + hours * HOUR, "Lounge Temperature", 20) for hours in range(40)])
    assert hook.titles() == ["URGENT: Ada (simulated)"]


def test_a_reading_from_a_clock_that_was_reset_is_kept_and_not_analysed(home):
    home.learn(routine(3))
    before = home.days()
    home.send([(946684800, "Kitchen", None)])
    assert home.days() == before
    assert len(home.rows(schema.chunks)) == 4


def test_an_alarm_is_sent_while_steps_are_failing(home, hook, monkeypatch):
    home.carer("Ben", hook.url("ben"))
    home.send([(home.clock.now, "Help Button", 0), (home.clock.now, "Smoke Alarm", 0)])
    monkeypatch.setattr(step, "advance", lambda *_, **__: 1 / 0)
    harmless, alarms = [("Kitchen", 1), ("Smoke Alarm", 0), ("Carbon Monoxide", 3)], [("Help Button", 1)] * 2
    for name, value in (*harmless, *alarms, ("Carbon Monoxide", 90)):
        home.wait_until(home.clock.now + 20)
        home.send([(home.clock.now, name, value)])
    assert hook.titles()[1:] == [f"URGENT: Ada (simulated): {name}" for name in ("Help Button", "Carbon Monoxide")]


def test_a_failing_step_is_shown_told_and_delays_nobody_else(home, hook, monkeypatch):
    home.carer("Ben", hook.url("ben"))
    other = Household(home.db, "Bea (simulated)")
    other.carer("Cat", hook.url("cat"))
    advance = step.advance

    def failing(state, readings, context, *rest, **options):
        return 1 / 0 if context.person == home.person.name else advance(state, readings, context, *rest, **options)

    monkeypatch.setattr(step, "advance", failing)
    for person in (home.person, other.person):
        home.hub.receive(person, [Row(home.clock.now, "Smoke Alarm", 1)])
    for _ in range(4):
        home.wait_until(home.clock.now + 10)
    assert hook.titles("cat") == ["URGENT: Bea (simulated)"]
    assert hook.titles("ben") == ["Ada (simulated): Hearthwatch cannot watch"]
    assert (home.status().standing, home.status().error) == ("cannot tell", "ZeroDivisionError in failing")
    assert home.hub.problems() == ["Analysis is failing for some of the people."]
    monkeypatch.undo()
    home.wait_until(home.clock.now + 120)
    assert "URGENT: Ada (simulated)" in hook.titles("ben")
    assert home.hub.problems() == []


def test_a_step_that_was_overtaken_commits_nothing(home, monkeypatch):
    advance, calls = step.advance, []

    def overtaken(*arguments, **options):
        if not calls:
            calls.append(1)
            step.Stepper(home.db).catch_up(home.person.id, home.clock.now)
        return advance(*arguments, **options)

    monkeypatch.setattr(step, "advance", overtaken)
    home.learn([*routine(3), (at(3, 1), "Smoke Alarm", 1)])
    assert [len(home.rows(table)) for table in (schema.findings, schema.changes, schema.alerts)] == [1, 1, 1]


def test_a_replay_tells_nothing_while_readings_that_it_has_yet_to_take_are_waiting(home, hook):
    home.carer("Ben", hook.url("ben"))
    rows, stepper = without(routine(21), at(20, 20)), step.Stepper(home.db, most_days=1)
    home.clock.now = at(20, 20)
    home.hub.receive(home.person, [Row(at(20, 20), "Lounge Temperature", 20)])
    for piece in (without(rows, at(19, 20)), rows):
        home.hub.receive(home.person, [Row(float(time), name) for time, name, _ in piece])
        stepper.step(home.person.id, home.clock.now)
    stepper.catch_up(home.person.id, home.clock.now)
    home.hub.settle()
    assert hook.titles() == []


def test_checkpoints_are_thinned_and_the_inbox_is_emptied(home):
    home.clock.now = at(400, 0)
    for piece in pieces_of(routine(70), 1, 60):
        home.send(piece)
    assert len(home.rows(schema.checkpoints)) <= 8 + 3
    assert sum(row.count for row in home.rows(schema.inbox)) < 500
    with home.db.read() as connection:
        assert monitors.get(connection, home.person.id).backlog == 0
