"""What detectors notice, and what carers are told. Times are seconds since 1970, UTC."""

from dataclasses import dataclass
from enum import StrEnum


class Topic(StrEnum):
    STILLNESS = "stillness"
    NIGHT = "night"
    SLEEP = "sleep"
    BATHROOM = "bathroom"
    KITCHEN = "kitchen"
    OUTINGS = "outings"
    ACTIVITY = "activity"
    ROUTINE = "routine"
    FORGETTING = "forgetting"
    MEDICATION = "medication"
    SOCIAL = "social"
    VITALS = "vitals"
    OUTDOORS = "outdoors"
    HOME = "home"
    SENSOR = "sensor"


class Level(StrEnum):
    INFO = "info"  # shown, never sent
    NOTICE = "notice"  # look today
    URGENT = "urgent"  # act now

    @property
    def rank(self) -> int:
        return list(Level).index(self)
