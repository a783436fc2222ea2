"""One daily measure of living, with the words that go with it."""

from dataclasses import dataclass
from enum import StrEnum

from hearthwatch.model.arrays import Floats


class Group(StrEnum):
    SLEEP = "sleep"
    MOBILITY = "mobility"  # and leaving home
    ADL = "adl"
    RHYTHM = "rhythm"


@dataclass(frozen=True)
class Series:
    label: str  # for a clinician; it claims no more than was sensed
    unit: str
    group: Group
    meaning: str  # a sentence for a data dictionary
    values: Floats  # one for each of the life's days, NaN where unknown
    in_paper: bool = True  # only Dawadi's own measures go into Compare and Count
