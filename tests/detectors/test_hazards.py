import pytest
from support import HOUR, at, replay, sent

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
