import numpy as np
import pytest
from slow_lives import falling, years
from support import DAY, at, in_pieces, replay, sent
from vital_lives import STEPS, WEIGHT, daily

from hearthwatch.model.context import CareVisit
from hearthwatch.monitor import advance, begin


def replayed(readings, context):
    return advance(begin(readings.time[0], context), readings, context, readings.time[-1])


def slow(step):
    return [alert for alert in sent(step) if alert.cause in ("decline", "lasting")]


def after(first, factor):
    return lambda day: np.where(day < first, 1, factor)


@pytest.mark.parametrize("hourly", [False, True])
def test_a_decline_is_told_once_with_its_onset_and_its_size(hourly):
    (alert,) = slow(replayed(*years(640, falling(365), hourly=hourly)))
    assert (alert.topic, alert.measures[0]) == ("activity", "movements")
    assert abs(alert.since - at(365, 0)) < 75 * DAY
    assert "movements a day now, down 1" in alert.message
    assert "allowing for the season. It has come on slowly." in alert.message


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_seasons_and_a_month_without_readings_are_no_decline(seed):
    readings, context = years(730, seed=seed)
    assert not slow(replayed(readings[(readings.time < at(500, 9)) | (readings.time > at(530, 9))], context))


def test_new_normals_and_restarted_baselines_cannot_hide_a_decline():
    readings, context = years(640, falling(365))
    state, found = begin(readings.time[0], context), []
    for day in range(21, 640, 21):
        (step,) = in_pieces(state, readings[readings.time >= state.clock], context, [at(day, 13)], saving=False)
        state, found = step.state, found + slow(step)
        state.timeline.history.restart(np.ones(len(state.timeline.history.restarted), bool), step.days[-1].number)
    assert [alert.topic for alert in found] == ["activity"]


def test_a_step_that_was_told_is_not_told_again_and_hides_no_later_decline():
    step = replayed(*years(800, lambda day: after(400, 0.6)(day) * falling(520, 0.4)(day)))
    assert any(alert.cause == "change" and at(400, 0) < alert.raised_at < at(420, 0) for alert in sent(step))
    assert slow(step)[0].cause == "decline"
    assert slow(step)[0].since > at(440, 0)


def test_a_decline_that_goes_on_is_told_again_after_half_a_year():
    first, second, *_ = slow(replayed(*years(1000, falling(300, 0.3))))
    assert second.raised_at - first.raised_at >= 182 * DAY
    assert second.since >= first.raised_at - 7 * DAY


@pytest.mark.parametrize("hourly", [False, True])
@pytest.mark.parametrize("room", ["Lounge", "Kitchen"])
def test_a_sensor_that_fades_over_a_year_is_named_and_is_no_decline(room, hourly):
    step = replayed(*years(700, gains={room: falling(365, 0.8)}, hourly=hourly))
    assert {alert.sensor for alert in sent(step) if alert.cause == "fading"} == {room}
    assert not slow(step)


@pytest.mark.parametrize(("factor", "cause"), [(0.45, "fading"), (2.2, "replaced")])
@pytest.mark.parametrize("room", ["Lounge", "Bathroom"])
def test_a_replaced_sensor_is_named_within_two_weeks_and_is_no_change_of_habit(room, factor, cause):
    step = replayed(*years(130, gains={room: after(60, factor)}))
    (alert,) = (alert for alert in sent(step, at(60, 0)) if alert.topic != "stillness")
    assert (alert.topic, alert.sensor, alert.cause) == ("sensor", room, cause)
    assert alert.raised_at < at(74, 0)
    assert not step.state.timeline.health.faults  # it has settled at its new level


def test_fewer_visits_to_a_room_are_behaviour():
    alerts = sent(replayed(*years(75, {"Bathroom": after(60, 0.45)})), at(60, 0))
    assert "bathroom" in [alert.topic for alert in alerts]
    assert "sensor" not in [alert.topic for alert in alerts]


def test_a_slow_loss_of_visits_to_the_kitchen_is_behaviour_even_with_one_sensor_there():
    alert = slow(replayed(*years(640, {"Kitchen": falling(365, 0.45)})))[0]
    assert (alert.topic, alert.cause) == ("kitchen", "decline")


def test_a_more_sensitive_sensor_hides_no_decline():
    step = replayed(*years(660, falling(365), gains={"Lounge": after(420, 2.2)}))
    assert [(alert.topic, alert.cause) for alert in slow(step)][:1] == [("activity", "decline")]
    assert "down" in slow(step)[0].message


def test_the_start_of_care_visits_is_no_change_in_the_person():
    step = replayed(*years(600, care_visits=(CareVisit((9, 13), since=at(400, 0)),)))
    assert not [alert for alert in sent(step, at(400, 0)) if "activity" in (alert.topic, *alert.also)]


@pytest.mark.parametrize("hourly", [False, True])
def test_it_gives_the_same_alerts_in_pieces_and_saved(hourly):
    readings, context = years(620, falling(365), gains={"Kitchen": after(100, 0.05)}, hourly=hourly)
    cuts = np.linspace(readings.time[0] + 1, readings.time[-1], 17)
    steps = in_pieces(begin(readings.time[0], context), readings, context, cuts)
    whole = replayed(readings, context)
    assert slow(whole)
    assert [alert for step in steps for alert in step.alerts] == whole.alerts


@pytest.mark.parametrize(("steps_from", "weight_from"), [(300, 400), (400, 300), (300, 300)])
def test_steps_and_weight_do_not_hide_each_other(steps_from, weight_from):
    rows = daily(STEPS, 640, shifts={day: -5 * (day - steps_from) for day in range(steps_from, 640)})
    rows += daily(WEIGHT, 640, shifts={day: (weight_from - day) / 36 for day in range(weight_from, 640)})
    found = slow(replay(rows))
    for words, first in (("steps a day now, down", steps_from), ("kg now, down", weight_from)):
        alert = next(alert for alert in found if words in alert.message)
        assert alert.raised_at < at(first + 240, 0)


@pytest.mark.parametrize(("lost_kg", "is_told"), [(3.1, False), (3.8, True)])
def test_weight_is_told_only_once_the_scales_themselves_show_a_twentieth_lost(lost_kg, is_told):
    shifts = {day: -lost_kg * min((day - 365) / 150, 1) for day in range(365, 600)}
    assert bool(slow(replay(daily(WEIGHT, 600, shifts=shifts)))) == is_told
