import numpy as np
import pytest

from hearthwatch.methods import usage
from hearthwatch.model.guess import Reports, guess_sensor
from hearthwatch.model.words.meters import is_on


@pytest.mark.parametrize("seed", range(30))
def test_uses_are_those_of_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    times, on, pause = np.cumsum(rng.integers(1, 9, seed)).astype(float), rng.random(seed) < 0.5, seed % 7
    uses = []
    for time, state in zip(times, on, strict=True):
        if state and uses and time - uses[-1][1] < pause:
            uses[-1][1] = np.inf
        elif state:
            uses.append([time, np.inf])
        elif uses:
            uses[-1][1] = min(uses[-1][1], time)
    assert usage.find_uses(times, on, pause).tolist() == uses


def test_there_is_no_habit_before_ten_counts():
    assert np.isnan(usage.habit_of([1] * 9)).all()


@pytest.mark.parametrize(
    ("name", "unit", "idle", "busy"),
    [
        ("Hob", "W", 1, 900),
        ("Hob", "kW", 0.04, 1),
        ("Hob power kW", None, 0.04, 1.2),
        ("Hob power", None, 40, 900),
        ("Tap", "L/min", 0.1, 1),
        ("Tap", "L/h", 6, 300),
        ("Tap", "m³/h", 0.006, 0.3),
    ],
)
def test_units_decide_what_is_in_use(name, unit, idle, busy):
    sensor = guess_sensor(name, unit=unit, reports=Reports.NUMBERS)
    assert sensor.kind in ("hob", "tap")
    assert is_on(sensor, np.array([0, idle, busy])).tolist() == [False, False, True]
