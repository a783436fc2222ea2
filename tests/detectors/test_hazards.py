import pytest
from support import HOUR, at, replay, routine, sent

from hearthwatch.model.context import Limits, Mark, MarkKind

NOW = at(0, 9)


def temperatures(*degrees, sensor="Lounge Temperature"):
    return [(NOW + n * HOUR / 2, sensor, value) for n, value in enumerate(degrees)]


@pytest.mark.parametrize("value", [None, 1])
@pytest.mark.parametrize(
    "sensor", ["Smoke Alarm", "Gas Alarm", "Carbon Monoxide Alarm", "Water Leak", "Fall Detector", "Help Button"]
)
def test_an_alarm_is_urgent_from_the_first_reading_whatever_the_marks_and_budget(sensor, value):
    marks = tuple(Mark(kind, 0) for kind in (MarkKind.AWAY, MarkKind.IGNORE, MarkKind.VISITORS))
    (alert,) = replay([(NOW, sensor, value)], marks=marks, limits=Limits(alerts_per_month=0.1)).alerts
    assert (alert.topic, alert.level, alert.raised_at, alert.sensor) == ("home", "urgent", NOW, sensor)


def test_repeats_are_one_alert_but_a_lost_off_does_not_swallow_the_next():
    rows = [(NOW + seconds, "Smoke Alarm", 1) for seconds in (0, 60, 120, 5 * HOUR)]
    assert [alert.raised_at for alert in sent(replay(rows))] == [NOW, NOW + 5 * HOUR]


def test_off_is_no_alarm():
    assert not replay([(NOW, "Smoke Alarm", 0)]).alerts


def test_a_cold_room_is_told_after_an_hour_escalates_and_closes():
    notice, urgent, closed = replay(temperatures(19, 11, 11, 10, 8, 12.5, 18)).alerts
    assert (notice.level, notice.raised_at - NOW) == ("notice", 1.5 * HOUR)
    assert (urgent.id, urgent.level, urgent.raised_at - NOW) == (notice.id, "urgent", 2 * HOUR)
    assert "8 °C in the lounge" in urgent.message
    assert closed.closed_at - NOW == 3 * HOUR


def test_a_hot_room_is_told():
    assert [alert.level for alert in replay(temperatures(36, 36, 36)).alerts] == ["urgent"]


@pytest.mark.parametrize(
    "rows",
    [
        temperatures(19, 10, 18, 18),
        temperatures(-127, -127, -127, None),
        temperatures(2, 2, 2, sensor="Garden Temperature"),
    ],
)
def test_airing_error_codes_and_the_weather_are_not(rows):
    assert not replay(rows).alerts


def test_a_low_battery_is_told_once():
    rows = [(NOW + n, "Hall Motion Battery", value) for n, value in enumerate([50, 9, 12, 8, 100])]
    opened, closed = replay(rows).alerts
    assert (opened.topic, closed.closed_at) == ("sensor", NOW + 4)


@pytest.mark.parametrize(
    ("values", "alerts"), [((60, 0, 0, 0, 0), 1), ((60, 1), 1), ((60, 0, 30, 30), 0), ((0, 1, 0, 0), 0)]
)
def test_a_battery_that_drops_straight_to_nothing_is_told_but_not_a_passing_zero(values, alerts):
    assert len(sent(replay(temperatures(*values, sensor="Hall Motion Battery")))) == alerts


def test_a_battery_that_says_it_is_low_is_told_once_though_it_rallies():
    opened, closed = replay(temperatures(0, 1, 0, 1, 0, 0, sensor="Smoke alarm battery_low"), at(4, 0)).alerts
    assert (opened.topic, opened.level, opened.raised_at) == ("sensor", "notice", NOW + HOUR / 2)
    assert closed.closed_at == at(3, 11)


def test_carbon_monoxide_in_ppm_is_one_alert_above_fifty():
    rows = [(NOW + n * HOUR, "Carbon Monoxide", ppm) for n, ppm in enumerate([2, 1, 12, 400, 300, 3])]
    opened, closed = replay(rows).alerts
    assert (opened.level, opened.raised_at, closed.closed_at) == ("urgent", NOW + 3 * HOUR, NOW + 5 * HOUR)


def test_the_heat_of_a_fire_is_urgent_at_once():
    (alert,) = replay(temperatures(21, 85, 75)).alerts
    assert (alert.level, alert.raised_at) == ("urgent", NOW + HOUR)


def test_fahrenheit_without_a_unit_is_recognised():
    assert not replay(temperatures(68, 70, 69)).alerts
    assert "10 °C" in replay(temperatures(68, 50, 50, 50)).alerts[0].message
    assert "could be a fire" in replay(temperatures(68, 150)).alerts[0].message


def test_an_alarm_that_stops_reporting_is_a_sensor_fault():
    (alert,) = sent(replay(routine(9) + [(at(0, 9) + n * HOUR, "Smoke Alarm", 0) for n in range(96)]))
    assert (alert.topic, alert.sensor, alert.raised_at) == ("sensor", "Smoke Alarm", at(6, 12))
