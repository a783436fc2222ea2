import numpy as np
import pytest
from support import HOUR, at, replay, routine, without

from hearthwatch.timeline.measures import ROWS


def centres(rows):
    return np.array([day.values[ROWS["activity_centre"]] for day in replay(rows).days])


def lived_later(rows, hours, since):
    return [(time + hours * HOUR * (time > since), sensor, value) for time, sensor, value in rows]


@pytest.mark.parametrize("hours", [-3, -1, 1, 3])
def test_the_centre_moves_with_the_day_and_does_not_creep_back(hours):
    found = centres(lived_later(routine(70), hours, at(20, 14)))
    usual = np.nanmean(found[5:20])
    assert 13 < usual < 16  # they are up from 07:00 to 22:30
    assert np.nanmean(found[22:32]) - usual == pytest.approx(hours, abs=0.25)
    assert np.nanmean(found[58:]) - usual == pytest.approx(hours, abs=0.25)


def test_a_day_that_was_not_covered_has_no_centre_and_teaches_nothing():
    whole, cut = centres(routine(30)), centres(without(routine(30), at(20, 12), at(21, 12)))
    assert np.isnan(cut[21:23]).all()
    assert cut[23:] == pytest.approx(whole[23:], abs=0.2)
