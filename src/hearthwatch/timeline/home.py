"""A home's sensors, numbered for the compiled loops."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from hearthwatch.model.arrays import Floats, Ints
from hearthwatch.model.sensor import Sensor
from hearthwatch.timeline.columns import traits_of
from hearthwatch.timeline.measures import feeds_of


class Home(NamedTuple):
    sensors: Sequence[Sensor]
    traits: Ints
    feeds: Floats
    without_life: list[int]  # the sensors that give no sign of life, in order of name


@lru_cache(256)
def home_of(sensors: tuple[Sensor, ...]) -> Home:
    traits = traits_of(sensors)
    by_name = sorted(range(len(sensors)), key=lambda number: sensors[number].name)
    return Home(sensors, traits, feeds_of(traits), [number for number in by_name if not sensors[number].shows_life])
