import numpy as np
import pytest
from indoor_lives import by_day, lived, offsets, records
from support import HOUR, at, routine, walk, without

from hearthwatch.insights.movement import Options, days_of_unusual_shape, days_with_unusual_hours, hourly_counts, study
from hearthwatch.model.context import CareVisit
from hearthwatch.model.errors import NotEnoughError


def test_a_busy_night_is_named_by_its_hour():
    life = lived(routine(22) + walk(at(21, 2), *["Kitchen", "Lounge"] * 20, step=70), 21)
    insight = study(life, Options())
    assert "23 March 2025" in insight.summary[0]
    assert "in the hour from 02:00" in insight.summary[0]
    assert records(insight, "latest_day")[22]["movements"] >= 40
    assert 20 in offsets(days_with_unusual_hours(life))


def test_the_warp_forgives_a_day_lived_an_hour_late():
    rows = [(time + HOUR * (at(20, 5) < time < at(21, 1)), *rest) for time, *rest in routine(22)]
    life = lived(rows, 21)
    warped, rigid = (by_day(study(life, Options(warp_hours=hours)), "days")[20] for hours in (2, 0))
    assert warped["unusual_hours"] < rigid["unusual_hours"]
    assert not warped["unlike"]


def test_a_night_of_wandering_changes_the_shape_of_the_day():
    rows = routine(26) + walk(at(23, 0), *["Kitchen", "Lounge", "Hallway"] * 40, step=110)
    assert offsets(days_of_unusual_shape(lived(rows, 25))) == [22]


def test_time_out_and_outages_are_not_stillness():
    rows = without(without(routine(22), at(15, 14), at(15, 17)), at(17, 9), at(18, 20))
    rows += walk(at(15, 14), "Front Door") + walk(at(15, 17), "Front Door")
    counts = hourly_counts(lived(rows, 21))[1:]  # the first reading is before 04:00
    assert np.isnan(counts[15, 9:14]).tolist() == [False, True, True, True, False]
    assert np.isnan(counts[17:19]).all()


def test_the_hour_that_the_clocks_skip_is_unknown():
    counts = hourly_counts(lived(routine(29), 28))[1:]
    assert np.isnan(counts[26, 20:23]).tolist() == [False, True, False]


def test_it_needs_a_motion_sensor():
    with pytest.raises(NotEnoughError, match="no motion sensor"):
        study(lived([row for row in routine(22) if "Door" in row[1]], 21), Options())


def test_the_hours_of_a_care_visit_are_unknown_and_not_still():
    counts = hourly_counts(lived(routine(22), 21, care_visits=(CareVisit((15, 17), since=at(18, 0)),)))[1:]
    assert np.isnan(counts[19, 10:14]).tolist() == [False, True, True, False]
