import numpy as np
import pytest
from support import DAY, HOUR, at, replay, routine, sent, without


@pytest.mark.parametrize("sensor", ["Kitchen", "Lounge", "Bathroom", "Fridge Door", "Hallway"])
def test_a_dead_sensor_is_named_within_two_days_and_never_taken_for_behaviour(sensor):
    (alert,) = sent(replay(without(routine(70), at(25, 15), sensors={sensor})), since=at(25, 0))
    assert (alert.topic, alert.sensor) == ("sensor", sensor)
    assert alert.raised_at < at(27, 15)


def test_a_mended_sensor_closes_its_alert_and_leaves_the_baseline_unspoilt():
    step = replay(without(routine(60), at(25, 15), at(30, 9), {"Kitchen"}))
    opened, closed = step.alerts
    assert (closed.id, closed.closed_at) == (opened.id, at(30, 12))


def test_a_whole_room_falling_silent_is_behaviour():
    alerts = sent(replay(without(routine(32), at(25, 4), sensors={"Kitchen", "Fridge Door"})))
    assert "kitchen" in (alerts[0].topic, *alerts[0].also)
    assert alerts[0].raised_at <= at(27, 12)


@pytest.mark.parametrize("gaps", [[61] * 5600, np.random.default_rng(1).exponential(240, 1400)])
@pytest.mark.parametrize("hour", [15, 23])
def test_a_chattering_sensor_is_never_taken_for_behaviour(gaps, hour):
    chatter = [(time, "Bathroom", None) for time in at(25, hour) + np.cumsum(gaps)]
    # Until a day has shown it up, random chatter at night cannot be told from someone stuck in that room.
    (alert,) = (alert for alert in sent(replay(routine(45) + chatter)) if alert.topic != "stillness")
    assert (alert.topic, alert.sensor) == ("sensor", "Bathroom")
    assert "firing as no person would" in alert.message


def test_a_motion_sensor_left_on_is_stuck_but_a_night_in_bed_is_not():
    rows = without(routine(20), at(15, 9), at(17, 9), {"Hallway"})
    rows += [(at(14, 9), "Hallway", 0), (at(15, 9), "Hallway", 1), (at(17, 9), "Hallway", 0)]
    for day in range(19):
        rows += [(at(day, 22.5) + day * 97, "Bedroom Presence", 1), (at(day, 22.5) + 9 * HOUR, "Bedroom Presence", 0)]
    (alert,) = sent(replay(rows))
    assert alert.sensor == "Hallway"
    assert "on without a break" in alert.message
    assert alert.raised_at - at(15, 9) < 1.5 * DAY


@pytest.mark.parametrize("day", [120, 123])
def test_a_dead_sensor_is_no_slow_decline_either(day):
    step = replay(without(routine(190), at(day, 15), sensors={"Kitchen"}))
    assert [alert.topic for alert in sent(step, since=at(day, 0))] == ["sensor"]
