"""What carers say changes what happens later, as the docs state."""

import pytest
from live import Household
from support import DAY, HOUR, at, collapse, replay, routine, sent, walk, without

from hearthwatch.alerts.budget import heed
from hearthwatch.model.alert import Topic
from hearthwatch.model.context import Feedback
from hearthwatch.model.settings import Correction
from hearthwatch.service.editing import marking, settings
from hearthwatch.service.messages import answers
from hearthwatch.service.stepping.context import context_of
from hearthwatch.store.marks import Marked


def restless(days, nights, hours=(0.7, 1.5, 4.4)):
    trips = [walk(at(day, hour), "Bedroom", "Bathroom", "Bedroom") for day in nights for hour in hours]
    return routine(days) + [row for trip in trips for row in trip]


def test_away_withdraws_an_absence_and_taking_the_mark_back_raises_it_again(home, hook):
    home.carer("Ben", hook.url("ben"), quiet=None)
    rows, last = collapse(routine(21), at(20, 9), "Hallway", "Front Door")
    home.learn(rows)
    home.wait_until(last + 12 * HOUR)
    assert home.alerts("outings")[0].closed_at is None
    mark = home.act(marking.add, Marked.AWAY, None, None, home.clock.now)
    home.wait_until(at(23, 9))
    assert hook.titles()[-1] == "Ada (simulated): alert withdrawn"
    assert "marked as away" in home.status().summary
    home.act(marking.remove, mark.id)
    assert hook.titles()[-1] == "URGENT: Ada (simulated)"
    assert [alert.closed_at for alert in home.alerts()] == [None]


@pytest.mark.parametrize(("kind", "status"), [(Marked.IGNORE, "ignored"), (Marked.VISITORS, "visitors")])
def test_marking_past_days_withdraws_the_notice_that_they_caused(home, kind, status):
    home.learn(routine(20))
    home.learn(without(restless(31, range(27, 31)), at(28, 13)))
    assert [(alert.closed_at, bool(alert.told_at)) for alert in home.alerts()] == [(None, True)]
    home.act(marking.add, kind, at(25, 12), at(28, 12), home.clock.now)
    assert [alert.outcome for alert in home.alerts()] == ["withdrawn"]
    assert home.days()[27].status == status


def test_removing_a_sensor_rebuilds_the_baselines_without_it(home):
    """Area-Occupancy-Detection 434: what was learnt from a faulty sensor outlived it."""
    rows = without(routine(20), at(19, 13))
    faulty = [(at(day, hour) + 37 * day, "Landing", None) for day in range(19) for hour in (5.2, 9.7, 24.9, 26.3)]
    home.learn(rows + faulty)
    clean = Household(home.db, "Bea (simulated)")
    clean.learn(rows)
    assert home.days()[-3].detail != clean.days()[-3].detail
    home.act(marking.add, Marked.SENSOR_REMOVED, None, None, home.clock.now, sensor="landing")
    assert home.days() == clean.days()


def test_a_sensor_taken_out_on_a_date_is_neither_a_fault_nor_a_change_of_habit(home):
    home.learn(without(without(routine(40), at(20, 12), sensors={"Lounge"}), at(39, 13)))
    assert [alert.topic for alert in home.alerts()] == ["sensor"]
    home.act(marking.add, Marked.SENSOR_REMOVED, at(20, 12), None, home.clock.now, sensor="Lounge")
    assert home.alerts() == []


def test_an_alarm_that_was_said_to_be_removed_is_still_heard(home):
    home.send([(home.clock.now, "Smoke Alarm", 0)])
    home.act(marking.add, Marked.SENSOR_REMOVED, None, None, home.clock.now, sensor="Smoke Alarm")
    home.live([(home.clock.now + 60, "Smoke Alarm", 1)])
    assert home.status().standing == "act now"


def test_correcting_a_sensor_applies_to_what_it_already_reported(home):
    home.send([(home.clock.now, "Zone 4", 1)])
    assert home.alerts() == []
    with home.db.write() as connection:
        settings.correct_sensor(connection, home.person, "zone 4", Correction(kind="smoke"))
    home.hub.settle()
    assert home.status().standing == "act now"


def test_a_presence_sensor_on_all_night_is_not_stuck_and_a_motion_sensor_on_for_days_is(home):
    """Area-Occupancy-Detection 468."""
    beds = [(at(day, hour), "Bedroom Presence", on) for day in range(20) for hour, on in ((22.4, 1), (31.4, 0))]
    hall = [(at(day, 9) + 30 * off, "Hall Motion", 1 - off) for day in range(17) for off in (0, 1)]
    home.learn(without(routine(21) + beds + hall + [(at(17, 13), "Hall Motion", 1)], at(19, 13)))
    assert [(alert.cause, alert.lines[0]["sensor"]) for alert in home.alerts()] == [("stuck", "Hall Motion")]


@pytest.mark.parametrize(("said", "factor"), [("", 1), ("n", 1.15), ("nnnnn", 1.15**3), ("uuu", 1 / 1.15), ("nu", 1)])
def test_feedback_moves_only_its_own_topics_bar_and_only_for_ninety_days(said, factor):
    feedback = [Feedback(DAY, word == "u", Topic.SLEEP, 0, True) for word in said]
    assert heed(feedback, Topic.SLEEP, 90 * DAY) == pytest.approx(factor)
    assert (
        heed(feedback, Topic.SLEEP, 92 * DAY) == heed(feedback, Topic.SLEEP, 0) == heed(feedback, Topic.NIGHT, DAY) == 1
    )


def test_not_useful_makes_the_next_notice_of_its_kind_need_more(home):
    rows = restless(64, range(27, 31)) + restless(0, range(56, 64), hours=(0.7, 4.4))
    home.learn(without(rows, at(32, 13)))
    home.act(answers.give_feedback, home.alerts()[0].id, False, home.clock.now)
    with home.db.read() as connection:
        said = context_of(connection, home.person).feedback
    (unheeded,), (heeded,) = (sent(replay(rows, feedback=said * times), at(50, 0)) for times in (0, 3))
    assert heeded.raised_at - unheeded.raised_at == 2 * DAY


def test_a_silence_that_was_worth_an_alarm_is_not_learnt_as_usual(db):
    def next_wait(name, useful):
        home = Household(db, name)
        rows, last = collapse(without(routine(22), at(20, 15), at(20, 20)), at(21, 15), "Kitchen")
        home.learn(without(rows + walk(at(20, 15), "Kitchen"), at(21, 0)))
        home.act(answers.give_feedback, home.alerts("stillness")[0].id, useful, home.clock.now)
        home.live([row for row in rows if row[0] >= at(21, 0)])
        home.wait_until(last + 8 * HOUR)
        return home.alerts("stillness")[-1].raised_at - last

    assert next_wait("Ada (simulated)", True) < next_wait("Bea (simulated)", False) - HOUR / 2


def test_a_trip_that_was_called_off_does_not_excuse_a_later_absence(home):
    rows, last = collapse(routine(24), at(23, 9), "Hallway", "Front Door")
    home.act(marking.add, Marked.AWAY, at(20, 0), None, home.clock.now)
    home.learn(rows)
    home.wait_until(last + 16 * HOUR)
    assert [(alert.cause, alert.level) for alert in home.alerts()] == [("not_back", "urgent")]
