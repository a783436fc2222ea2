from itertools import permutations

import numpy as np
import pytest
from support import DAY, HOUR, at, in_pieces, prepare, replay, routine, sent, walk, without
from vital_lives import (
    DIASTOLIC,
    OXYGEN,
    PULSE,
    RESTING,
    SLEEP,
    STEPS,
    SYSTOLIC,
    TEMPERATURE,
    USUAL,
    WEIGHT,
    daily,
    during,
    unwell,
)

from hearthwatch.model.context import Limits, Mark, MarkKind, VitalLimit
from hearthwatch.model.sensor import Kind
from hearthwatch.monitor import begin


def taken(name, *values, day=0, hour=9, minutes=5):
    return [(at(day, hour) + 60 * minutes * n, name, value) for n, value in enumerate(values)]


def told(rows, until=None, **context):
    return [(one.cause, one.level, one.raised_at) for one in sent(replay(rows, until, **context))]


@pytest.mark.parametrize(
    ("name", "value"), [(SYSTOLIC, 225), (SYSTOLIC, 85), (PULSE, 140), (PULSE, 36), (TEMPERATURE, 39.5), (OXYGEN, 89)]
)
def test_a_dangerous_value_asks_for_a_repeat_and_is_urgent_as_soon_as_one_agrees(name, value):
    first, second = sent(replay(taken(name, value, value)))
    assert (first.level, first.raised_at, "repeat" in first.message) == ("notice", at(0, 9), True)
    assert (second.topic, second.level, second.raised_at) == ("vitals", "urgent", at(0, 9) + 300)
    assert f"{value}" in second.message


def test_an_odd_value_that_a_repeat_does_not_bear_out_is_sent_to_nobody_and_is_not_the_days_value():
    step = replay(taken(SYSTOLIC, 190, 140), at(1, 13))
    assert not sent(step)
    assert [one.outcome for one in step.alerts] == [None, "resolved"]
    assert step.days[0].extras == {"systolic": 140}


def test_with_no_repeat_a_carer_is_asked_for_one_and_the_request_lapses():
    step = replay(taken(SYSTOLIC, 190), at(10, 0))
    assert [(one.level, one.raised_at) for one in sent(step)] == [("notice", at(0, 9.5))]
    assert step.alerts[-1].outcome == "passed"


@pytest.mark.parametrize(
    ("nights", "causes"), [((92, 96), []), ((92, 93), ["vital_limit"]), ((90, 96), ["vital_repeat_now"])]
)
def test_a_nights_average_oxygen_waits_for_the_next_night_unless_it_is_dangerous(nights, causes):
    rows = taken("Fitbit nightly oxygen saturation", *nights, hour=4, minutes=24 * 60)
    assert [cause for cause, *_ in told(rows, at(3, 0))] == causes


def test_a_false_alarm_does_not_silence_the_next_dangerous_value():
    rows = taken(TEMPERATURE, 40.9, 36.6) + taken(TEMPERATURE, 39.6, day=2)
    assert [when for *_, when in told(rows, at(3, 0))] == [at(0, 9), at(2, 9.5)]


def test_one_measurement_sent_twice_does_not_confirm_itself():
    assert [level for _, level, _ in told(taken(TEMPERATURE, 39.6, 39.6, minutes=0.2))] == ["notice"]


def test_two_different_signs_bear_each_other_out_but_not_those_of_one_cuff():
    assert told(taken(TEMPERATURE, 38.6) + taken(PULSE, 138, hour=9.1))[-1][1] == "urgent"
    assert told(taken(SYSTOLIC, 230) + taken(PULSE, 138))[-1][1] == "notice"


UNWELL = [(SYSTOLIC, 85), (PULSE, 125), (TEMPERATURE, 38.8), (OXYGEN, 92)]


@pytest.mark.parametrize("signs", [UNWELL, UNWELL[:2], [(OXYGEN, 84), (PULSE, 125)], [(SYSTOLIC, 98), (PULSE, 135)]])
def test_danger_that_another_sign_bears_out_is_urgent_in_any_order(signs):
    for order in permutations(signs):
        rows = [(at(0, 9) + 60 * n, *sign) for n, sign in enumerate(order)]
        *before, urgent = sent(replay(rows, at(0, 12)))
        assert [one.level for one in (*before, urgent)] in (["urgent"], ["notice", "urgent"])
        assert urgent.raised_at <= rows[-1][0]
        assert "other readings" not in urgent.message
        assert all(f"{value}" in urgent.message for time, _, value in rows if time <= urgent.raised_at)


@pytest.mark.parametrize("oxygen", [92, 84])
def test_signs_of_one_time_are_one_urgent_message_that_names_them_all(oxygen):
    signs = [*UNWELL[:3], (OXYGEN, oxygen)]
    (alert,) = sent(replay([(at(0, 9), *sign) for sign in signs], at(0, 12)))
    assert alert.level == "urgent"
    assert all(f"{value}" in alert.message for _, value in signs)


def test_a_sign_that_is_an_hour_old_or_was_taken_back_bears_nothing_out():
    for rows in (taken(PULSE, 125, hour=10.1), taken(PULSE, 125, 80, hour=8.5)):
        assert "urgent" not in [level for _, level, _ in told(taken(OXYGEN, 84) + rows)]


def test_a_value_for_a_whole_date_is_given_no_hour():
    rows = taken(SYSTOLIC, 230, hour=4) + taken(SYSTOLIC, 231, day=1, hour=4) + taken(WEIGHT, 900, hour=4)
    messages = [one.message for one in sent(replay(rows))]
    assert len(messages) == 3
    assert not any("04:00" in message for message in messages)
    assert any("was 230 mmHg on " in message for message in messages)


def test_the_two_numbers_of_a_blood_pressure_are_one_alert():
    assert told(taken(SYSTOLIC, 195, 198) + taken(DIASTOLIC, 124, 126)) == [("vital_limit", "notice", at(0, 9) + 300)]


def test_someone_always_over_a_limit_is_told_of_once_and_again_when_in_danger():
    rows = [row for day in range(60) for row in taken(SYSTOLIC, (186, 190, 176)[day % 3], day=day)]
    assert [cause for cause, *_ in told(rows)] == ["vital_repeat", "vital_limit"]
    rows += [row for day in range(60, 70) for row in taken(SYSTOLIC, 228, 226, day=day)]
    assert [when for _, level, when in told(rows) if level == "urgent"] == [at(60, 9) + 300]


def test_a_second_fever_is_told_though_the_budget_is_tiny():
    rows = daily(TEMPERATURE, 20, shifts=during(3, 4, 2) | during(12, 13, 2))
    found = told(rows, limits=Limits(alerts_per_month=0.1))
    assert [when for cause, _, when in found if cause == "vital_limit"] == [at(4, 9.1), at(13, 9.1)]


def test_a_clinicians_limits_hold_from_their_date_and_move_what_is_dangerous():
    limits = (VitalLimit(Kind.OXYGEN, low=87), VitalLimit(Kind.SYSTOLIC, high=150, since=at(1, 0)))
    rows = taken(OXYGEN, 89, 90) + taken(SYSTOLIC, 160, 161) + taken(SYSTOLIC, 160, 161, day=1)
    assert told(rows, vital_limits=limits) == [("vital_limit", "notice", at(1, 9) + 300)]
    assert told(taken(OXYGEN, 87, 86), vital_limits=limits)[-1][1] == "notice"
    assert told(taken(OXYGEN, 84, 83), vital_limits=limits)[-1][1] == "urgent"


def test_a_limit_on_steps_is_held_against_whole_days():
    rows = [row for day in range(4) for row in taken(STEPS, 200, 100, 300, 50, day=day, minutes=60)]
    assert not told(rows, vital_limits=(VitalLimit(Kind.STEPS, low=500),))
    assert told(rows, vital_limits=(VitalLimit(Kind.STEPS, low=900),)) == [("vital_limit", "notice", at(2, 12))]


@pytest.mark.parametrize(("name", "value"), [(PULSE, 0), (PULSE, 400), (TEMPERATURE, 3.7), (WEIGHT, 0), (OXYGEN, 120)])
def test_an_impossible_value_is_one_fault_of_the_sensor(name, value):
    step = replay(taken(name, value, value, value), at(1, 13))
    assert [(one.topic, one.sensor) for one in step.alerts] == [("sensor", name)]
    assert not step.days[0].extras


def test_alerts_about_a_device_that_is_no_longer_used_lapse():
    step = replay(taken(PULSE, 400) + taken(SYSTOLIC, 190, 195), at(32, 0))
    assert {one.cause for one in step.alerts if one.outcome == "passed"} == {"vital_impossible", "vital_limit"}
    assert not step.state.policy.open


def test_a_watchs_fast_pulse_is_told_only_when_it_lasts_at_rest():
    def watch(minutes, steps):
        rows = taken(PULSE, *[70] * 60, *[140] * minutes, *[70] * 30, 0, 0, minutes=1)
        return told(rows + taken(STEPS, *[0] * 59, *[steps + n % 2 for n in range(minutes)], minutes=1))

    assert watch(20, 0) == watch(90, 100) == []
    assert watch(90, 0) == [("vital_danger", "urgent", at(0, 10.5))]


def racing(pulse, minutes, day=0, hour=9):
    return taken(PULSE, *[70] * 60, *[pulse] * minutes, *[70] * 30, day=day, hour=hour, minutes=1)


@pytest.mark.parametrize("steps", [[], taken(STEPS, 4000, hour=7)])
def test_without_steps_by_the_minute_an_hours_exercise_is_not_urgent_but_a_longer_race_is(steps):
    asked = ("vital_unless_exercise", "notice", at(0, 10.5))
    assert told(racing(138, 60) + steps) == [asked]
    assert told(racing(138, 120) + steps) == [asked, ("vital_unless_exercise", "urgent", at(0, 11.5))]


@pytest.mark.parametrize(("pulse", "hour"), [(160, 9), (138, 22)])
def test_a_pulse_too_fast_or_too_late_for_exercise_is_urgent_in_half_an_hour(pulse, hour):
    assert told(racing(pulse, 40, hour=hour)) == [("vital_danger", "urgent", at(0, hour + 1.5))]


def test_daily_exercise_is_asked_about_once_and_hides_no_race_in_the_night():
    rows = [row for day in range(6) for row in racing(138, 45, day)] + racing(138, 45, 5, 22)
    assert [(level, when) for _, level, when in told(rows)] == [("notice", at(0, 10.5)), ("urgent", at(5, 23.5))]


def test_a_watch_that_stops_is_told_once_though_a_phone_counts_steps_and_closes_when_it_is_back():
    worn = [row for day in (*range(20), *range(29, 32)) for row in taken(PULSE, *[70] * 12, day=day, minutes=60)]
    opened, closed = replay(daily(STEPS, 32) + worn).alerts
    assert (opened.cause, opened.topic, opened.raised_at) == ("wearable_stopped", "sensor", at(23, 12))
    assert closed.closed_at == at(30, 12)


@pytest.mark.parametrize(
    ("rows", "context"),
    [
        (daily(STEPS, 8), {}),
        (daily(SYSTOLIC, 20) + daily(PULSE, 20), {}),
        (daily(STEPS, 30, shifts=during(4, 5, None) | during(20, 26, None)), {}),
        (daily(STEPS, 20), {"removed": {STEPS: at(21, 9)}}),
        (daily(STEPS, 20), {"marks": (Mark(MarkKind.AWAY, at(20, 9)),)}),
    ],
    ids=["barely worn", "a cuff", "often left off", "removed", "away"],
)
def test_other_silences_are_no_stopped_watch(rows, context):
    assert not told(rows, at(30, 13), **context)


def test_quick_gain_of_weight_is_told_on_the_second_day_and_one_heavy_day_is_not():
    (alert,) = sent(replay(daily(WEIGHT, 30, shifts=during(20, 29, 2.8))))
    assert (alert.cause, alert.raised_at) == ("vital_limit_quick", at(21, 8))
    assert not told(daily(WEIGHT, 30, shifts={20: 3}) + taken(WEIGHT, 71.2, day=20))
    ramp = {20: 0.8, 21: 1.6} | during(22, 29, 2.5)
    assert at(21, 0) < told(daily(WEIGHT, 30, shifts=ramp))[0][2] < at(24, 0)


@pytest.mark.parametrize(
    ("name", "amount"),
    [(RESTING, 6), (RESTING, -6), (STEPS, -2500), (STEPS, 3000), (SLEEP, -130), (SYSTOLIC, 28), (TEMPERATURE, 0.9)],
)
def test_a_week_unlike_the_person_is_told_once_though_days_are_missing_and_then_ends(name, amount):
    shifts = during(30, 36, amount) | dict.fromkeys((5, 6, 20, 29, 32), None)
    step = replay(daily(name, 50, shifts=shifts))
    (alert,) = sent(step)
    assert (alert.topic, alert.cause, "usually" in alert.message) == ("vitals", "vital_change", True)
    assert at(31, 0) < alert.raised_at <= at(37, 12)
    assert abs(alert.since - at(30, 4)) <= 2 * DAY
    assert step.alerts[-1].outcome == "resolved"


def test_a_lasting_change_becomes_the_new_normal():
    step = replay(daily(RESTING, 90, shifts=during(30, 89, 7)))
    assert [one.outcome for one in step.alerts] == [None, "new normal"]


def test_steady_people_and_quiet_weekends_raise_next_to_nothing():
    weekends = {day: -2200 for day in range(200) if day % 7 >= 5}
    rows = [row for name in USUAL for row in daily(name, 200, 1, weekends if name == STEPS else None)]
    assert len(sent(replay(rows))) <= 2


def test_a_watch_on_the_table_is_missing_but_a_worn_one_that_counts_nothing_is_told():
    def still(names):
        rows = [row for name in (STEPS, SLEEP, RESTING) for row in daily(name, 40)]
        return [(time, name, 0 if name in names and time > at(30, 12) else value) for time, name, value in rows]

    step = replay(still({STEPS, SLEEP, RESTING}))
    assert [one.cause for one in step.alerts] == ["wearable_stopped"]
    assert not step.days[33].extras
    assert [one.measures for one in sent(replay(still({STEPS})))] == [("steps",)]


def test_steps_on_a_marked_holiday_are_no_change():
    rows = daily(STEPS, 45, shifts=during(30, 36, 5000))
    assert not told(rows, marks=(Mark(MarkKind.AWAY, at(30, 8), at(36, 20)),))


def feverish(trips, warmer, warm_from=30):
    rows = routine(40) + daily(TEMPERATURE, 40, shifts=during(warm_from, 35, warmer))
    for day in range(31 if warm_from == 30 else 29, 37):
        for hour in (0.7, 1.5, 4.4, 5.2)[:trips]:
            rows += walk(at(day, hour), "Bedroom", "Bathroom", "Bedroom")
    return without(rows, at(35, 13))


def test_signs_that_point_the_same_way_are_one_stronger_alert_that_names_no_disease():
    step = replay(feverish(4, 1.9), at(35, 13))
    last = sent(step, at(30, 0))[-1]
    assert (last.cause, last.topic, last.level) == ("together", "vitals", "urgent")
    assert "bathroom" in last.also
    assert all(words in last.message for words in ("Body temperature 38", "bathroom", "seek medical advice"))
    assert not any(word in last.message.lower() for word in ("infection", "uti ", "fever", "sepsis"))
    assert [one.alert.id for one in step.state.policy.open] == [last.id]


def test_a_temperature_that_rises_after_the_trips_were_told_joins_them():
    first, *_, last = sent(replay(feverish(2, 0.7, 33), at(35, 13)), at(28, 0))
    assert (first.topic, last.cause, last.level, last.also[0]) == ("bathroom", "together", "notice", "bathroom")


def test_that_alert_does_not_hide_a_value_that_becomes_dangerous():
    rows = feverish(4, 1.9) + taken(TEMPERATURE, 39.8, 39.9, day=35, hour=15)
    assert told(rows, at(35, 16))[-1] == ("vital_danger", "urgent", at(35, 15))


def test_signs_that_each_fall_short_are_told_together():
    sizes = {PULSE: 12, SYSTOLIC: -23, SLEEP: -80}
    each = {name: daily(name, 32, 2, during(30, 31, size)) for name, size in sizes.items()}
    assert not any(told(rows, at(32, 13)) for rows in each.values())
    (alert,) = sent(replay([row for rows in each.values() for row in rows], at(32, 13)))
    assert (alert.cause, alert.also) == ("together", ())


def test_tiny_changes_in_a_very_steady_person_are_not_told_alone_or_together():
    def steady(name, before, after):
        return [(at(day, 9), name, before if day < 60 else after) for day in range(70)]

    assert not told(steady(RESTING, 62, 64) + steady(SLEEP, 420, 395))
    causes = [cause for cause, *_ in told(steady(RESTING, 62, 66) + steady(OXYGEN, 98, 96) + steady(SLEEP, 420, 330))]
    assert causes
    assert "together" not in causes


@pytest.mark.parametrize("weekdays", [(0,), (0, 3)])
@pytest.mark.parametrize("seed", range(4))
def test_a_rise_is_told_for_someone_who_measures_once_or_twice_a_week(weekdays, seed):
    rows = daily(SYSTOLIC, 300, seed, during(180, 299, 30))
    step = replay([row for day, row in enumerate(rows) if day % 7 in weekdays])
    (alert,) = (one for one in sent(step) if one.cause == "vital_change")
    assert at(180, 0) < alert.raised_at < at(225, 0)


def test_vital_signs_are_no_sign_of_life():
    rows = [row for row in routine(20) if row[0] < at(19, 14)] + taken(PULSE, *[70, 72] * 70, day=19, hour=14)
    assert "stillness" in [one.topic for one in sent(replay(rows))]
    assert not replay([row for name in USUAL for row in daily(name, 8)]).alerts


def test_the_alerts_and_days_are_the_same_however_the_readings_are_cut():
    rows, end = unwell()
    rows += taken(STEPS, *np.cumsum(np.arange(40)), day=50, minutes=10)
    whole, (readings, context) = replay(rows, end), prepare(rows)
    cuts = sorted([*np.random.default_rng(0).choice(readings.time, 60), *np.arange(at(0, 9), end, 41 * HOUR), end])
    steps = list(in_pieces(begin(readings.time[0], context), readings, context, cuts))
    assert [alert for step in steps for alert in step.alerts] == whole.alerts
    assert [day.extras for step in steps for day in step.days] == [day.extras for day in whole.days]
    causes = {"vital_repeat", "vital_limit", "vital_danger", "vital_impossible", "vital_change", "together"}
    assert causes <= {alert.cause for alert in whole.alerts}


def test_poor_sleep_and_a_raised_pulse_unsettle_from_when_they_are_known():
    rows = daily(SLEEP, 12, shifts={10: -200}) + daily(PULSE, 12) + taken(PULSE, 110, day=11, hour=14)
    body = replay([row for row in rows if row[0] < at(11, 8)]).state.timeline.body
    assert [body.is_unsettled(at(11, hour)) for hour in (7, 8, 20, 30)] == [False, True, True, False]
    body = replay(daily(PULSE, 12) + taken(PULSE, 110, day=11, hour=14)).state.timeline.body
    assert [body.is_unsettled(at(11, hour)) for hour in (13.9, 14.1, 15)] == [False, True, False]
