import pytest
from support import HOUR, at, collapse, cooking, held, replay, routine, sent, walk, without

from hearthwatch.model.alert import Topic
from hearthwatch.model.context import Feedback, Gap

WARM_UP = cooking(at(0, 8), 20) + held("Hob", at(0, 9), 5) + held("Bath Tap", at(0, 20), 8)
WARM_UP += held("Back Door", at(0, 15), 0.1) + held("Freezer", at(0, 16), 0.1)


def home(days):
    return routine(days) + WARM_UP


def told(rows, **context):
    return [alert for alert in sent(replay(rows, **context)) if alert.topic == "forgetting"]


def sitting(rows, start, hours):
    """In the lounge and the bathroom, and never the kitchen."""
    steps = walk(start, "Kitchen", *["Lounge", "Lounge", "Bathroom"] * round(4 * hours), step=300)
    return without(rows, start, steps[-1][0]) + [(time + n * n % 50, *rest) for n, (time, *rest) in enumerate(steps)]


@pytest.mark.parametrize(("day", "hours"), [(0, 3), (20, 1)])
def test_a_hob_with_nobody_near_is_urgent_from_the_first_day_and_sooner_once_habits_are_known(day, hours):
    step = replay(sitting(home(day + 2), at(day, 14), 4) + cooking(at(day, 14), 230))
    opened, closed = (alert for alert in step.alerts if alert.topic == "forgetting")
    assert (opened.level, opened.cause, opened.sensor) == ("urgent", "left_alone", "Hob Power")
    assert opened.raised_at == pytest.approx(at(day, 14 + hours), abs=120)
    assert closed.closed_at == pytest.approx(at(day, 18.1), abs=120)


@pytest.mark.parametrize(
    ("hour", "path", "cause"), [(15, ("Hallway", "Front Door"), "left_out"), (22.5, ("Bedroom",), "left_at_night")]
)
@pytest.mark.parametrize("hob", [cooking, lambda start, minutes: held("Hob", start, minutes)])
def test_a_hob_on_after_leaving_or_going_to_bed_is_told_in_twenty_minutes(hour, path, cause, hob):
    rows, last = collapse(home(2), at(1, hour), "Kitchen", *path)
    (alert,) = told(rows + hob(at(1, hour - 0.3), 90))
    assert (alert.level, alert.cause) == ("urgent", cause)
    assert alert.raised_at == pytest.approx(last + 1200, abs=120)


def test_a_cycling_hob_and_a_running_tap_do_not_hold_off_a_stillness_alarm():
    rows, last = collapse(home(20), at(19, 15), "Kitchen")
    flow = [(last + 71 * n + n * n % 30, "Tap Flow", 6 * (n % 2)) for n in range(300)]
    alone, with_them = (
        [alert.raised_at for alert in sent(replay(these, at(19, 22))) if alert.topic == "stillness"]
        for these in (rows, rows + cooking(last - 600, 400) + flow)
    )
    assert with_them == alone != []


def test_their_sunday_roast_is_quiet_but_not_the_same_at_breakfast():
    rows = home(40)
    for day in range(6, 40, 7):
        rows = sitting(rows, at(day, 13), 2.5) + cooking(at(day, 13), 150)
    assert not told(rows)
    assert told(sitting(rows, at(38, 7.5), 2.5) + cooking(at(38, 7.5), 150))


@pytest.mark.parametrize(("days", "alerts"), [((20, 22, 24, 26, 28), 5), ((16, 23, 30, 37, 44), 3)])
def test_forgetting_a_hob_becomes_no_habit_but_a_weekly_slow_roast_does(days, alerts):
    rows = home(46)
    for day in days:
        rows = sitting(rows, at(day, 13), 5) + cooking(at(day, 13), 290)
    assert len(told(rows)) == alerts


def test_a_carer_can_say_that_a_long_use_was_meant():
    rows = home(25)
    for day in (20, 22):
        rows = sitting(rows, at(day, 13), 5) + cooking(at(day, 13), 290)
    assert len(told(rows, feedback=(Feedback(at(21, 9), False, Topic.FORGETTING, at(20, 13), False),))) == 1


def test_a_meter_that_falls_silent_while_on_is_told_with_the_doubt():
    (alert,) = told(home(3) + cooking(at(1, 21), 31)[:-1] + cooking(at(2, 8), 20))
    assert (alert.cause, alert.level) == ("left_unconfirmed", "urgent")


def test_a_meter_that_is_often_silent_while_on_is_believed():
    steady = [(at(day, 17) + 1500 * n, "Hob Power", (1500, 3)[n]) for day in (1, 2, 3) for n in (0, 1)]
    assert told(home(6) + steady + [(at(4, 21.5), "Hob Power", 1500)])


def test_a_gap_puts_a_hob_in_doubt_until_it_is_heard_again_and_never_silences_it():
    rows, gap = [*home(3), (at(1, 17), "Hob", 1)], (Gap(at(1, 17.2), at(1, 17.7)),)
    assert [alert.cause for alert in told(rows, gaps=gap)] == ["left_unconfirmed"]
    assert [alert.cause for alert in told([*rows, (at(1, 17.7), "Hob", 1)], gaps=gap)] == ["left_long"]


@pytest.mark.parametrize(("value", "alerts"), [(None, 0), (1, 1)])
def test_a_hob_that_never_says_off_is_judged_only_on_its_first_use(value, alerts):
    assert len(told(routine(4) + [(at(day, 17), "Oven", value) for day in range(3)])) == alerts


def test_standby_is_not_use():
    assert not told(routine(3) + [(at(0, 9) + 600 * n, "Hob Power", 1 + 40 * (n % 2)) for n in range(300)])


def test_a_bath_is_quiet_and_an_overflow_is_not():
    rows = sitting(home(20), at(18, 19), 3)
    assert not told(rows + held("Bath Tap", at(18, 19), 25))
    (alert,) = told(rows + held("Bath Tap", at(18, 19), 150))
    assert alert.level == "urgent"
    assert alert.message.startswith("The tap (Bath Tap) has been running for 1 h")


def test_airing_by_day_is_quiet_and_a_door_open_at_night_is_urgent():
    rows = home(30) + [row for day in range(30) for row in held("Back Door", at(day, 13), 180)]
    assert not [alert for alert in replay(rows).alerts if alert.topic == "forgetting"]
    (alert,) = told(rows + held("Back Door", at(25, 21), 600))
    assert (alert.level, alert.cause) == ("urgent", "left_at_night")


def test_a_freezer_that_has_lost_an_end_is_believed_only_if_it_says_so_again():
    opened, lossy = [(at(5, 13), "Freezer", 1)], [(at(2, 9), "Freezer", 1), *held("Freezer", at(2, 9.5), 0.1)]
    (alert,) = told(home(7) + opened)
    assert alert.level == "notice"
    assert not told(home(7) + lossy + opened)
    assert told(home(7) + lossy + opened + [(at(5, 13) + n * HOUR, "Freezer", 1) for n in (1, 2, 3)])


def test_a_doubted_freezer_is_told_when_it_shuts_without_having_opened_again():
    rows = [*home(7), (at(2, 9), "Freezer", 1), *held("Freezer", at(2, 9.5), 0.1), (at(5, 13), "Freezer", 1)]
    assert not told(rows + held("Freezer", at(5, 18), 0.1))
    opened, closed = (one for one in replay([*rows, (at(5, 18), "Freezer", 0)]).alerts if one.cause == "was_left")
    assert (opened.level, opened.raised_at, closed.closed_at) == ("notice", at(5, 18), at(6, 6))
    assert "was open for 5 h, from 13:00" in opened.message


@pytest.mark.parametrize("with_power", [False, True])
def test_a_hob_metered_in_amps_is_watched_and_told_once(with_power):
    rows, _ = collapse(routine(2), at(1, 15), "Kitchen", "Hallway", "Front Door")
    watts = cooking(at(0, 8), 20) + cooking(at(1, 14.7), 90)
    amps = [(time, "Hob Current", 0.8 + value / 230) for time, _, value in watts]
    assert [alert.cause for alert in told(rows + amps + watts * with_power)] == ["left_out"]


def test_removing_a_sensor_ends_its_alert():
    step = replay([*home(4), (at(1, 13), "Freezer", 1)], removed={"Freezer": at(2, 9)})
    assert [alert.closed_at for alert in step.alerts if alert.topic == "forgetting"] == [None, at(2, 9)]


def test_more_lights_than_usual_are_shown_until_they_are_back():
    lights = ("Lounge Light", "Kitchen Light", "Porch Light")
    rows = routine(20) + [row for name in lights for day in range(20) for row in held(name, at(day, 18), 200)]
    one, all_three = held(lights[0], at(13, 8), 400), [row for name in lights for row in held(name, at(15, 8), 400)]
    opened, closed = (alert for alert in replay(rows + one + all_three).alerts if alert.topic == "forgetting")
    assert opened.level == "info"
    assert "left 2 lights on (Kitchen Light, Lounge Light); usually 0.1" in opened.message
    assert at(15, 11) < closed.closed_at < at(15, 14)
