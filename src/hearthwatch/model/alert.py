"""What detectors notice, and what carers are told. Times are seconds since 1970, UTC."""

from dataclasses import dataclass
from enum import StrEnum

from hearthwatch.model.sensor import SAFETY_KINDS

ALARMS = SAFETY_KINDS | {"fire"}  # the causes that go to everyone at once, and that only an answer quietens
OUTDOOR_PROMPT = "outdoor_prompt"  # the cause of a finding that asks the person if all is well
DETOUR = "detour"  # told on arrival, so its alert says nothing of the time for which it stays open
WEARABLE_STOPPED = "wearable_stopped"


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


class Outcome(StrEnum):
    RESOLVED = "resolved"
    NEW_NORMAL = "new normal"
    CHANGED_AGAIN = "changed again"  # a later alert takes over
    PASSED = "passed"  # its time went by, and nothing showed that all was well
    FINE = "fine"  # a carer said that the trip was
    WITHDRAWN = "withdrawn"  # late readings or a mark showed that it was mistaken


@dataclass(frozen=True, slots=True)
class Shift:
    """Evidence that a daily measure has moved, in the measure's own unit."""

    measure: str
    recent: float
    usual: float
    days: int
    score: float  # about 1 is enough to tell a carer; `alerts.budget` sets the bar


@dataclass(frozen=True, slots=True)
class Finding:
    episode: str  # findings with the same name belong to one episode, until it has an `Ending`
    cause: str  # chooses the wording
    topic: Topic
    level: Level
    at: float
    since: float
    sensor: str | None = None
    amount: float | None = None  # such as a temperature, or a usual length of time
    shifts: tuple[Shift, ...] = ()  # strongest first
    abrupt: bool = False
    subject: str = ""  # such as the name of a scheduled step
    against: float | None = None  # the limit or usual level that `amount` is held against
    beside: tuple[tuple[str, float], ...] = ()  # other subjects that bear it out, with their amounts
    words: str = ""  # the whole message, from a plug-in


@dataclass(frozen=True, slots=True)
class Ending:
    episode: str
    at: float
    outcome: Outcome = Outcome.RESOLVED


@dataclass(frozen=True, slots=True)
class Alert:
    """An alert as it stood when it opened, rose in level or closed."""

    id: str
    person: str
    topic: Topic
    level: Level
    raised_at: float
    message: str
    since: float
    also: tuple[Topic, ...] = ()
    measures: tuple[str, ...] = ()
    sensor: str | None = None
    episode: str = ""  # that of its first finding
    cause: str = ""
    closed_at: float | None = None
    outcome: Outcome | None = None
