"""Detectors turn a timeline into findings. Each is one file, listed here under the name that it is saved by."""

from hearthwatch.detectors.absence import Absence
from hearthwatch.detectors.base import Detector
from hearthwatch.detectors.change import Change
from hearthwatch.detectors.decline import Decline
from hearthwatch.detectors.faults import Faults
from hearthwatch.detectors.hazards import Hazards
from hearthwatch.detectors.heartbeats import Heartbeats
from hearthwatch.detectors.night_door import NightDoor
from hearthwatch.detectors.stillness import Stillness

DETECTORS: dict[str, type[Detector]] = {
    "hazards": Hazards,
    "stillness": Stillness,
    "night door": NightDoor,
    "absence": Absence,
    "faults": Faults,
    "heartbeats": Heartbeats,
    "change": Change,
    "decline": Decline,
}
