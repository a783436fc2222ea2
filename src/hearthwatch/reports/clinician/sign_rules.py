"""What each sign rests on, what it needs, and what else can look like it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hearthwatch.insights import pacing
from hearthwatch.insights.base import Life
from hearthwatch.insights.sequences import changed_tasks
from hearthwatch.model.clock import DAY, date_of
from hearthwatch.model.errors import NotEnoughError
from hearthwatch.model.sensor import Kind
from hearthwatch.model.timeline import Day
from hearthwatch.reports import words
from hearthwatch.reports.clinician.changes import Change
from hearthwatch.reports.clinician.told import Told
from hearthwatch.reports.clinician.trends import Trend
from hearthwatch.timeline.measures import MEASURES

LEAST_DAYS, LATELY = 14, 84  # so many days among the period's last
_ENOUGH = f"{LEAST_DAYS} recent days"
ROAMING_CHANGES, CHANGES_FOR_THE_BATHROOM = 8, 4  # of room, in the dead of one night
ROAMING_NIGHTS, ROAMING_SHARE = 3, 0.25
PACING_RECURS = (5, 14 * DAY)


class Grounds(NamedTuple):
    life: Life
    first_day: int
    trends: Mapping[str, Trend]  # for the period only
    changes: Sequence[Change]
    told: Sequence[Told]

    def has(self, *names: str) -> bool:
        known = (np.isfinite(self.trends[name].values[-LATELY:]).sum() for name in names if name in self.trends)
        return max(known, default=0) >= LEAST_DAYS

    @property
    def lately(self) -> list[Day]:
        return [day for day in self.life.days[-LATELY:] if day.number >= self.first_day]


class Look(NamedTuple):
    evidence: Sequence[str] = ()
    lack: str | None = None  # why it cannot be measured
    explained: str | None = None  # why a change in its measures is not this sign


@dataclass(frozen=True)
class Rule:
    name: str
    other_causes: str
    look: Callable[[Grounds], Look]
    causes: Mapping[str, str]  # of the alerts that count, each with its words
    measures: tuple[str, ...] = ()
    rises: bool = True  # the way in which they count


def _disorientation(grounds: Grounds) -> Look:
    days = sum(day.extras.get("fixes", 0) > 0 for day in grounds.lately)
    return Look(lack=None if days >= LEAST_DAYS else f"It needs a phone's positions on {_ENOUGH}.")


def _night_wandering(grounds: Grounds) -> Look:
    """Going from room to room more than trips to the bathroom explain. As a habit it is seen even if it is not new."""
    if not grounds.has("night_minutes_up", "night_counts"):
        return Look(lack=f"It needs motion sensors outside the bedroom on {_ENOUGH}.")
    if not grounds.has("night_room_changes"):
        return Look()
    changes, visits = grounds.trends["night_room_changes"].values, grounds.trends.get("night_bathroom_visits")
    roams = changes - CHANGES_FOR_THE_BATHROOM * (np.nan_to_num(visits.values) if visits else 0) >= ROAMING_CHANGES
    if roams.sum() < ROAMING_NIGHTS:
        return Look(explained="More movement at night, but little beyond trips to the bathroom")
    nights, known = int(roams[-LATELY:].sum()), int(np.isfinite(changes[-LATELY:]).sum())
    return Look([f"Going from room to room on {nights} of the last {known} nights"] * (nights >= ROAMING_SHARE * known))


def _forgetfulness(grounds: Grounds) -> Look:
    life = grounds.life
    kinds = [sensor.kind for sensor in life.home.sensors]
    if not (life.context.reminders or Kind.HOB in kinds or Kind.TAP in kinds or kinds.count(Kind.LIGHT) > 1):
        return Look(lack="It needs a schedule of doses, or sensors on the hob, a tap or the lights.")
    days = sum(day.coverage > 0.5 for day in grounds.lately)
    return Look(lack=None if days >= LEAST_DAYS else f"It needs the sensors to cover {_ENOUGH}.")


def _withdrawal(grounds: Grounds) -> Look:
    lack = f"It needs a sensor on an outside door, a phone, or a count of calls, on {_ENOUGH}."
    return Look(lack=None if grounds.has(*_CONTACT) else lack)


def _changed_steps(grounds: Grounds) -> Look:
    if not grounds.has("briskness", "fridge_uses", "door_uses"):
        return Look(lack=f"It needs sensors on things such as the fridge and the kettle, on {_ENOUGH}.")
    try:
        return Look(changed_tasks(grounds.life, grounds.first_day))
    except NotEnoughError as error:
        return Look(lack=str(error))


def _restlessness(grounds: Grounds) -> Look:
    if not grounds.has("room_changes_an_hour") or not np.nansum(grounds.trends["room_changes_an_hour"].values):
        return Look(lack=f"It needs motion sensors in two rooms or more, on {_ENOUGH}.")
    evidence = []
    for what, find in (("pacing or lapping", pacing.days_of_pacing), ("evening movement", pacing.restless_evenings)):
        with suppress(NotEnoughError):
            days = [day for day in find(grounds.life) if day >= grounds.first_day]
            if recur([day * DAY for day in days], PACING_RECURS):
                evidence.append(
                    f"Far more {what} than usual on {len(days)} days, lastly {words.day(date_of(days[-1]))}"
                )
    return Look(evidence)


_CONTACT = (
    *(measure.name for measure in MEASURES if measure.topic in ("outings", "social")),
    *("adl_away_minutes", "minutes_away", "distance_m", "max_from_home_m", "places", "gyration_m"),
)
_MOVEMENT = ("room_changes_an_hour", "evening_room_changes", "evening_briskness", "evening_movements_an_hour")
_LOST = dict.fromkeys(("astray", "astray_at_night", "stopped", "silent_at_risk"), "Possibly lost outdoors")
_CIRCLING = dict.fromkeys(("pacing", "lapping", "random"), "Walking back and forth or in circles outdoors")
_LEFT = ("left_alone", "left_long", "left_out", "left_at_night", "was_left")
RULES = (
    Rule(
        "Disorientation",
        "A planned new outing, a lift, roadworks, poor sight, delirium",
        _disorientation,
        _LOST | _CIRCLING | {"detour": "A long way round between usual places"},
    ),
    Rule(
        "Night wandering",
        "Pain, insomnia, delirium, a medicine, a guest or pet",
        _night_wandering,
        dict.fromkeys(("night_exit", "out_at_night", "astray_at_night"), "Went out at night"),
        tuple(measure.name for measure in MEASURES if measure.topic == "night"),
    ),
    Rule(
        "Forgetfulness",
        "Distraction, poor hearing or sight, a changed prescription, a missed sensor report",
        _forgetfulness,
        dict.fromkeys(_LEFT, "Something left on or open")
        | {
            "lights": "Lights left on",
            "dose_missed": "A dose seemingly missed",
            "dose_twice": "The pillbox opened twice",
        }
        | {"step_missed": "A scheduled step not done", "phone_left": "Out without the phone"},
    ),
    Rule(
        "Withdrawal",
        "Low mood, bereavement, poor mobility or hearing, weather, lost transport",
        _withdrawal,
        {},
        _CONTACT,
        rises=False,
    ),
    Rule("Changed steps of tasks", "New help or meals, a new appliance or diet, arthritis", _changed_steps, {}),
    Rule(
        "Restlessness",
        "Pain, anxiety, constipation, a medicine, housework, another person",
        _restlessness,
        {},
        (*_MOVEMENT, "adl_room_changes", "adl_distance_walked_m"),
    ),
)


def recur(times: Sequence[float], rule: tuple[int, float]) -> bool:
    """Whether so many of the times, which are in order, lie within so long."""
    count, within = rule
    return any(last - first <= within for first, last in zip(times, times[count - 1 :], strict=False))
