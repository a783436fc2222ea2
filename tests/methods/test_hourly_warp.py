from statistics import mean, stdev

import numpy as np
import pytest

from hearthwatch.methods.hourly_warp import judge_hours


def plainly(counts, day, hour):
    def history(hour):
        return [count for count in counts[max(0, day - 30) : day, hour % 24].tolist() if not np.isnan(count)]

    if len(history(hour)) < 7 or np.isnan(counts[day, hour]):
        return False
    means = [mean(history(near)) for near in range(hour - 2, hour + 3) if len(history(near)) >= 7]
    return min(abs(counts[day, hour] - usual) for usual in means) > 2 * max(1, stdev(history(hour)))


@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_the_plain_definition(seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.uniform(0, 20, 24), (40, 24)).astype(float)
    counts[rng.random(counts.shape) < 0.15] = np.nan
    expected = [[plainly(counts, day, hour) for hour in range(24)] for day in range(40)]
    assert np.any(expected)
    assert judge_hours(counts).unusual.tolist() == expected


def test_it_waits_for_a_week_of_history():
    counts = np.zeros((8, 24))
    counts[6, 3] = counts[7, 12] = 50
    assert np.argwhere(judge_hours(counts).unusual).tolist() == [[7, 12]]


def test_one_movement_in_a_still_hour_is_not_unusual():
    counts = np.zeros((10, 24))
    counts[9, 22] = 1
    assert not judge_hours(counts).unusual.any()
