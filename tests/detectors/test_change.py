import pytest
from support import DAY, HOUR, at, replay, routine, sent, simulated, walk, without

from hearthwatch.model.context import Limits, Mark, MarkKind
from hearthwatch.simulate import Home, Story


def thinned(rows, share, start, end, sensors=None):
    hit = set(rows) - set(without(rows, start, end, sensors))
    return [row for n, row in enumerate(rows) if row not in hit or n * 0.618 % 1 > share]


def night_trips(first, last):
    return [
        row
        for day in range(first, last)
        for hour in (0.6, 1.3, 4.5)
        for row in walk(at(day, hour), "Bathroom", "Bedroom")
    ]


def wandering(day):
    return walk(at(day, 1), *["Kitchen", "Hallway", "Lounge"] * 15, step=70)


def test_one_restless_night_is_told_by_noon():
    (alert,) = sent(replay(routine(25) + wandering(20)))
    assert (alert.topic, alert.level, alert.raised_at) == ("night", "notice", at(20, 12))
    assert "last night; usually" in alert.message


def test_it_is_useful_within_two_weeks_and_silent_before():
    assert sent(replay(routine(15) + wandering(14)))
    assert not sent(replay(routine(9) + wandering(7)))


def test_a_message_says_what_how_much_against_what_since_when_and_what_to_do():
    (alert,) = sent(replay(routine(40) + night_trips(22, 27)))
    assert alert.message.startswith("Up to the bathroom 4 times")
    assert "usually 1." in alert.message
    assert "doctor" in alert.message or "medical advice" in alert.message


@pytest.mark.parametrize("hours", [-2, 2])
def test_days_lived_earlier_or_later_are_one_alert_about_sleep_or_the_night(hours):
    rows = [(time + hours * HOUR * (time > at(20, 14)), sensor, value) for time, sensor, value in routine(27)]
    (alert,) = sent(replay(rows))
    assert alert.topic in ("sleep", "night")


def test_a_passing_change_closes_as_resolved():
    opened, closed = replay(thinned(routine(60), 0.6, at(20, 4), at(27, 4), {"Kitchen", "Fridge Door"})).alerts[:2]
    assert "kitchen" in (opened.topic, *opened.also)
    assert closed.outcome == "resolved"
    assert at(27, 4) < closed.closed_at < at(37, 0)


def test_a_lasting_change_is_told_once_and_becomes_the_new_normal():
    opened, closed = replay(routine(110) + night_trips(22, 110)).alerts
    assert (closed.id, closed.outcome) == (opened.id, "new normal")


def test_nights_in_the_kitchen_are_not_put_down_to_trips_to_the_bathroom():
    first, second = sent(replay(routine(29) + night_trips(22, 29) + wandering(26)))
    assert (first.topic, second.topic, second.raised_at) == ("bathroom", "night", at(26, 12))


@pytest.mark.parametrize("door", [False, True])
def test_a_restless_night_shows_even_if_part_of_it_was_missed_unless_someone_came_in(door):
    rows = without(routine(25), at(19, 14), at(20, 1)) + wandering(20) + walk(at(20, 1.3), *["Back Door"] * door)
    step = replay(rows)
    assert step.days[20].status == "partial"
    assert [alert.raised_at for alert in sent(step) if alert.topic == "night"] == ([] if door else [at(20, 12)])


def test_a_night_that_was_mostly_missed_is_no_quiet_night():
    step = replay(without(routine(30) + night_trips(0, 30), at(24, 14), at(25, 4.9)))
    assert not [alert for alert in sent(step) if alert.measures]


@pytest.mark.parametrize("slower", [0, 0.5])
def test_slowing_is_seen_while_a_sensor_is_dead(slower):
    rows = without(simulated("nothing", days=45, seed=2), at(-28, 0), sensors={"Lounge Motion"})
    rows = thinned(rows, slower, at(-24, 0), at(0, 0), {row[1] for row in rows if "Motion" in row[1]})
    assert any("pace" in alert.measures for alert in sent(replay(rows))) == bool(slower)


def test_less_time_in_the_kitchen_shows_in_someone_who_is_out_all_day():
    rows = routine(32)
    for day in range(20, 32):
        rows = without(rows, at(day, 9.5), at(day, 16.5)) + walk(
            at(day, 9.5), "Front Door", "Front Door", step=7 * HOUR
        )
    kitchen = {"Kitchen", "Fridge Door"}
    moved = [(t, "Lounge" if s in kitchen and t > at(22, 0) and t // 1800 % 3 else s, value) for t, s, value in rows]
    assert not any("kitchen_reach" in alert.measures for alert in sent(replay(rows)))
    assert any("kitchen_reach" in alert.measures for alert in sent(replay(moved)))


def test_a_slow_decline_is_not_absorbed():
    rows = routine(420)
    rows = [row for n, row in enumerate(rows) if n * 0.618 % 1 > 0.3 * (row[0] - at(60, 0)) / (360 * DAY)]
    slow = [alert for alert in sent(replay(rows)) if "come on slowly" in alert.message]
    assert any("activity" in (alert.topic, *alert.also) for alert in slow)


def test_a_weekly_habit_is_learnt():
    rows = routine(100)
    for sunday in range(6, 100, 7):
        rows = thinned(rows, 0.75, at(sunday, 8), at(sunday, 22), {"Kitchen", "Fridge Door"})
    assert not sent(replay(rows), since=at(35, 0))


def test_an_abrupt_change_in_several_measures_is_sent_whatever_the_budget():
    rows = thinned(routine(28), 0.75, at(24, 4), at(28, 0), {"Kitchen", "Fridge Door", "Lounge"}) + night_trips(25, 28)
    alert = sent(replay(rows, limits=Limits(alerts_per_month=0.1)))[0]
    assert alert.also
    assert alert.message.endswith("seek medical advice today.")


def test_a_larger_budget_gives_more_notices():
    rows = simulated("nothing", days=365, seed=5)
    few, usual, many = (len(sent(replay(rows, limits=Limits(alerts_per_month=n)))) for n in (0.2, 0.6, 3))
    assert few < usual < many <= len(sent(replay(rows, limits=Limits(alerts_per_month=30))))


def test_ignored_days_are_not_judged():
    assert not sent(replay(routine(25) + wandering(20), marks=(Mark(MarkKind.IGNORE, at(19, 0), at(21, 0)),)))


@pytest.mark.parametrize(
    "home", [Home(), Home(sensors=4), Home(60, off_readings=True), Home(sleeps="chair"), Home(sleeps="day")]
)
def test_a_simulated_infection_is_found_in_any_home_and_told_at_most_twice(home):
    rows = simulated(Story("infection", day=30), days=42, seed=3, home=home)
    alerts = sent(replay(rows), since=rows[0][0] + 29 * DAY)
    assert 1 <= len(alerts) <= 2
    assert "bathroom" in {topic for alert in alerts for topic in (alert.topic, *alert.also)}


def test_simulated_guests_are_recognised_and_are_no_change_of_habit():
    rows = simulated(Story("visitors", day=30), days=42, seed=3)
    step = replay(rows)
    assert 3 <= sum(day.status == "visitors" for day in step.days) <= 4
    assert not sent(step, since=rows[0][0] + 29 * DAY)
