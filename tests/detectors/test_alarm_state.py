import math

import pytest

from hearthwatch.detectors.hazards import alarm_state
from hearthwatch.model.sensor import Kind, Sensor


@pytest.mark.parametrize(
    ("kind", "value", "is_on"),
    [
        (Kind.SMOKE, 0, False),
        (Kind.SMOKE, 2, True),
        (Kind.HELP, math.nan, True),
        (Kind.HELP, 85, False),
        (Kind.CARBON_MONOXIDE, 1, True),
        (Kind.CARBON_MONOXIDE, 30, False),
        (Kind.CARBON_MONOXIDE, 80, True),
    ],
)
def test_what_counts_as_an_alarm_going_off(kind, value, is_on):
    assert bool(alarm_state(Sensor("Alarm", kind), value)) == is_on
