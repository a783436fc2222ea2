"""The daily measures. Each is the total of one row of the day's grid over a part of the day, or a ratio of two."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.model.alert import Topic
from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.timeline import columns as c
from hearthwatch.timeline import grid as g
from hearthwatch.timeline.spreads import SPREAD_PRIORS

# Parts of the day. NIGHT is when this person is usually asleep, DEEP_NIGHT five hours well inside it, SLEEP when
# they did sleep, and DAYTIME the hours before NIGHT.
WHOLE_DAY, MORNING, AFTERNOON, EVENING, DAYTIME, NIGHT, DEEP_NIGHT, SLEEP = range(8)
# Totals that are not sums of the grid follow its rows.
TOTAL_ROWS = g.ROWS + 12
ONE, BEDTIME, RISING, MIDSLEEP, SLEEP_LENGTH, MIDDAY, PACE, CENTRE = range(g.ROWS, g.ROWS + 8)
VISITS, CALLS, MESSAGES, CONTACTS = range(g.ROWS + 8, TOTAL_ROWS)

Total = tuple[int, int]  # row and part
INDOORS = (c.BEDROOM, c.BATHROOM, c.KITCHEN, c.LIVING, c.HALL, c.ELSEWHERE)


@dataclass(frozen=True, slots=True)
class Measure:
    name: str
    topic: Topic
    label: str
    phrase: str  # begins a message, with {} for the value
    unit: Literal["count", "minutes", "clock", "percent", "ratio"]
    total: Total
    per: Total = (ONE, WHOLE_DAY)
    factor: float = 1.0
    places: tuple[int, ...] = INDOORS  # it is unknown without a sensor in one of these, if any
    senses: int | None = None  # and of this kind
    floor: float | None = 1.0  # compared as log(value + floor), so that small counts weigh little; None: as it is
    headline: bool = False
    hourly: bool = False  # only hourly counts give it; `timeline.hourly` works it out

    @property
    def at_night(self) -> bool:
        return self.total[1] >= NIGHT

    def leans_on(self, traits: Ints) -> Flags:
        """A share of all movement depends on every sensor indoors, not only on those that feed it."""
        if self.total[0] == PACE:  # it leaves out any sensor that is in doubt
            return np.zeros(len(traits), np.bool_)
        is_share = self.per[0] in (g.STIRRINGS, g.HOME_USED, g.QUARTER_HOUR_USED)
        return (replace(self, places=INDOORS) if is_share else self).fed_by(traits)

    def fed_by(self, traits: Ints) -> Flags:
        senses = traits[:, c.SENSES]
        placed = (traits[:, c.PLACE, None] == self.places).any(axis=1)
        return np.asarray(placed & (senses != c.NOTHING if self.senses is None else senses == self.senses))


_BATHROOM, _KITCHEN, _DOOR = (c.BATHROOM,), (c.KITCHEN,), (c.OUTSIDE,)
_UP = INDOORS[1:]
_AT_HOME = (g.AT_HOME, DAYTIME)
_PARTS = {"morning": MORNING, "afternoon": AFTERNOON, "evening": EVENING}

# fmt: off
MEASURES = (
    Measure("night_minutes_up", Topic.NIGHT, "Time up at night", "Up and about for {} a night", "minutes",
            (g.UP_USED, NIGHT), factor=5, places=_UP, floor=20, headline=True),
    Measure("night_movements", Topic.NIGHT, "Movements in the dead of night", "{} movements a night", "count",
            (g.STIRRINGS, DEEP_NIGHT), floor=None),
    Measure("night_room_changes", Topic.NIGHT, "Changes of room in the dead of night",
            "Going from room to room {} times a night", "count", (g.ROOM_CHANGES, DEEP_NIGHT), floor=None),
    Measure("night_movements_up", Topic.NIGHT, "Movements outside the bedroom at night",
            "{} movements a night outside the bedroom", "count", (g.UP_STIRRINGS, NIGHT), places=_UP, floor=None),
    Measure("night_trips", Topic.NIGHT, "Trips in the dead of night", "Up {} times a night", "count",
            (g.TRIPS, DEEP_NIGHT), places=_UP, floor=3),
    Measure("night_kitchen_minutes", Topic.NIGHT, "Time in the kitchen in the dead of night",
            "In the kitchen for {} a night", "minutes", (g.KITCHEN_USED, DEEP_NIGHT), factor=5, places=_KITCHEN,
            floor=10),
    Measure("night_door_uses", Topic.NIGHT, "Uses of outside doors in the dead of night",
            "Using an outside door {} times a night", "count", (g.DOOR_USES, DEEP_NIGHT), places=_DOOR, floor=2),
    Measure("bedtime", Topic.SLEEP, "Going to bed", "Going to bed at about {}", "clock",
            (BEDTIME, SLEEP), floor=None, headline=True),
    Measure("rising", Topic.SLEEP, "Rising", "Getting up at about {}", "clock",
            (RISING, SLEEP), floor=None, headline=True),
    Measure("midsleep", Topic.SLEEP, "Middle of the night's sleep", "The middle of sleep falls at about {}", "clock",
            (MIDSLEEP, SLEEP), floor=None),
    Measure("midday", Topic.SLEEP, "Middle of the active day", "The middle of the active day falls at about {}",
            "clock", (MIDDAY, WHOLE_DAY), places=_UP, floor=None),
    Measure("sleep_minutes", Topic.SLEEP, "Length of the night's rest", "Resting for {} a night", "minutes",
            (SLEEP_LENGTH, SLEEP), factor=5, floor=None),
    Measure("day_rest_minutes", Topic.SLEEP, "Long rests by day", "Resting for {} by day", "minutes",
            (g.RESTING, DAYTIME), factor=5, floor=120),
    Measure("day_bedroom_minutes", Topic.SLEEP, "Moving in the bedroom by day", "In the bedroom for {} by day",
            "minutes", (g.BEDROOM_USED, DAYTIME), factor=5, places=(c.BEDROOM,), floor=30),
    Measure("bathroom_visits", Topic.BATHROOM, "Bathroom visits", "In the bathroom {} times a day", "count",
            (g.BATHROOM_VISITS, WHOLE_DAY), places=_BATHROOM, floor=4, headline=True),
    Measure("night_bathroom_visits", Topic.BATHROOM, "Bathroom visits at night", "Up to the bathroom {} times a night",
            "count", (g.BATHROOM_VISITS, DEEP_NIGHT), places=_BATHROOM, floor=9, headline=True),
    Measure("bathroom_minutes", Topic.BATHROOM, "Time in the bathroom", "In the bathroom for {} a day", "minutes",
            (g.BATHROOM_STIRRINGS, WHOLE_DAY), places=_BATHROOM, floor=8),
    Measure("bathroom_visit_minutes", Topic.BATHROOM, "Length of a bathroom visit", "{} for each bathroom visit",
            "minutes", (g.BATHROOM_STIRRINGS, WHOLE_DAY), (g.BATHROOM_VISITS, WHOLE_DAY), places=_BATHROOM),
    Measure("bathroom_rate", Topic.BATHROOM, "Bathroom visits for each hour on the move",
            "{} bathroom visits for each hour on the move", "ratio", (g.BATHROOM_VISITS, DAYTIME),
            (g.HOME_USED, DAYTIME), 12, _BATHROOM, floor=0.3),
    Measure("kitchen_minutes", Topic.KITCHEN, "Time in the kitchen", "In the kitchen for {} a day", "minutes",
            (g.KITCHEN_USED, WHOLE_DAY), factor=5, places=_KITCHEN, floor=20, headline=True),
    Measure("kitchen_share", Topic.KITCHEN, "The kitchen's share of movement", "{} of movement is in the kitchen",
            "percent", (g.KITCHEN_STIRRINGS, WHOLE_DAY), (g.STIRRINGS, WHOLE_DAY), 100, _KITCHEN, floor=3),
    Measure("kitchen_reach", Topic.KITCHEN, "Active quarter hours that include the kitchen",
            "In the kitchen in {} of active quarter hours", "percent", (g.KITCHEN_QUARTER_HOUR_USED, WHOLE_DAY),
            (g.QUARTER_HOUR_USED, WHOLE_DAY), 100, _KITCHEN, floor=3),
    Measure("fridge_uses", Topic.KITCHEN, "Uses of the fridge", "Using the fridge {} times a day", "count",
            (g.FRIDGE_USED, WHOLE_DAY), places=_KITCHEN, senses=c.FRIDGE, floor=3),
    *(Measure(f"{name}_kitchen_minutes", Topic.KITCHEN, f"Time in the kitchen, {name}",
              f"In the kitchen for {{}} in the {name}", "minutes", (g.KITCHEN_USED, part), factor=5, places=_KITCHEN,
              floor=15) for name, part in _PARTS.items()),
    Measure("door_uses", Topic.OUTINGS, "Uses of outside doors", "Using the outside doors {} times a day", "count",
            (g.DOOR_USES, WHOLE_DAY), places=_DOOR, floor=2, headline=True),
    Measure("outings", Topic.OUTINGS, "Outings", "Going out {} times a day", "count",
            (g.OUTINGS, WHOLE_DAY), places=_DOOR),
    Measure("long_outings", Topic.OUTINGS, "Outings of 45 minutes or more", "Going out for a while {} times a day",
            "count", (g.LONG_OUTINGS, WHOLE_DAY), places=_DOOR, floor=3),
    Measure("minutes_out", Topic.OUTINGS, "Time out of the home", "Out for {} a day", "minutes",
            (g.OUT, WHOLE_DAY), factor=5, places=_DOOR, floor=180, headline=True),
    Measure("movements_an_hour", Topic.ACTIVITY, "Movements in an hour at home", "{} movements an hour at home",
            "count", (g.STIRRINGS, DAYTIME), _AT_HOME, 12, headline=True),
    Measure("briskness", Topic.ACTIVITY, "Movements in an active quarter hour",
            "{} movements in each active quarter hour", "count", (g.STIRRINGS, WHOLE_DAY),
            (g.QUARTER_HOUR_USED, WHOLE_DAY), floor=0.1),
    Measure("room_changes_an_hour", Topic.ACTIVITY, "Changes of room in an hour at home",
            "Changing room {} times an hour", "count", (g.ROOM_CHANGES, DAYTIME), _AT_HOME, 12),
    Measure("active_share", Topic.ACTIVITY, "Share of the day at home spent moving",
            "On the move for {} of the day at home", "percent", (g.HOME_USED, DAYTIME), _AT_HOME, 100, floor=3),
    Measure("evening_briskness", Topic.ACTIVITY, "Movements in an active quarter hour, evening",
            "{} movements in each active quarter hour of the evening", "count", (g.STIRRINGS, EVENING),
            (g.QUARTER_HOUR_USED, EVENING), floor=0.1),
    Measure("evening_room_changes", Topic.ACTIVITY, "Changes of room in an hour at home, evening",
            "Changing room {} times an hour in the evening", "count", (g.ROOM_CHANGES, EVENING), (g.AT_HOME, EVENING),
            12, floor=5),
    Measure("living_room_minutes", Topic.ACTIVITY, "Moving in the living rooms",
            "Moving about the living rooms for {} a day", "minutes", (g.LIVING_USED, WHOLE_DAY), factor=5,
            places=(c.LIVING,), floor=30),
    *(Measure(f"{name}_movements_an_hour", Topic.ACTIVITY, f"Movements in an hour at home, {name}",
              f"{{}} movements an hour in the {name}", "count", (g.STIRRINGS, part), (g.AT_HOME, part), 12, floor=2)
      for name, part in _PARTS.items()),
    Measure("visits", Topic.SOCIAL, "Visits by other people", "Visited {} times a day", "count",
            (VISITS, WHOLE_DAY), places=_DOOR),
    Measure("calls", Topic.SOCIAL, "Calls", "{} calls a day", "count", (CALLS, WHOLE_DAY), places=()),
    Measure("messages", Topic.SOCIAL, "Messages", "{} messages a day", "count", (MESSAGES, WHOLE_DAY), places=()),
    Measure("contacts", Topic.SOCIAL, "Calls, messages and visits", "In touch with people {} times a day", "count",
            (CONTACTS, WHOLE_DAY), places=(), headline=True),
    Measure("night_counts", Topic.NIGHT, "Movements counted from 00:00 to 05:00", "{} movements a night", "count",
            (ONE, NIGHT), floor=5, headline=True, hourly=True),
    Measure("night_bathroom_hours", Topic.BATHROOM, "Hours from 00:00 to 05:00 with the bathroom in use",
            "In the bathroom in {} of the five hours after midnight", "count", (ONE, NIGHT), places=_BATHROOM,
            floor=4, hourly=True),
    Measure("bathroom_hours", Topic.BATHROOM, "Hours with the bathroom in use",
            "In the bathroom in {} of the day's hours", "count", (ONE, WHOLE_DAY), places=_BATHROOM, floor=3,
            headline=True, hourly=True),
    Measure("kitchen_counts", Topic.KITCHEN, "Movements counted in the kitchen", "{} movements a day in the kitchen",
            "count", (ONE, WHOLE_DAY), places=_KITCHEN, floor=10, headline=True, hourly=True),
    Measure("door_hours", Topic.OUTINGS, "Hours with an outside door in use",
            "Using an outside door in {} of the day's hours", "count", (ONE, WHOLE_DAY), places=_DOOR, floor=2,
            headline=True, hourly=True),
    Measure("night_bathroom_trips", Topic.BATHROOM, "Separate trips to the bathroom at night",
            "Up to the bathroom {} times a night", "count", (g.BATHROOM_TRIPS, DEEP_NIGHT), places=_BATHROOM, floor=9),
    Measure("pace", Topic.ACTIVITY, "Pace in the rooms, against their own long run",
            "Moving about the rooms at {} of their long-run pace", "percent", (PACE, WHOLE_DAY), senses=c.MOTION),
    Measure("activity_centre", Topic.SLEEP, "Centre of the day's activity", "The day's activity centres on about {}",
            "clock", (CENTRE, WHOLE_DAY), places=_UP, floor=None),
)
# fmt: on

BAND = 2.0  # spreads on either side of the usual level
ROWS = {measure.name: row for row, measure in enumerate(MEASURES)}
BY_NAME = {measure.name: measure for measure in MEASURES}
TOPIC_ROWS = {
    topic: np.flatnonzero([measure.topic is topic for measure in MEASURES])
    for topic in dict.fromkeys(measure.topic for measure in MEASURES)
}
SPREADS = np.array([SPREAD_PRIORS[measure.name] for measure in MEASURES])
IN_DEEP_NIGHT = np.array([measure.total[1] == DEEP_NIGHT for measure in MEASURES])
HOWEVER_LONG_AT_HOME = np.array([measure.name in ("kitchen_reach", "bathroom_rate") for measure in MEASURES])
OF_THE_HOME = np.array([bool(measure.places) for measure in MEASURES])
WHOLE_HOME_AT_NIGHT = np.array([measure.at_night and len(measure.places) > 1 for measure in MEASURES])
_RECIPES = np.array([(*measure.total, *measure.per, measure.factor) for measure in MEASURES], np.float64)
_LOGGED = np.array([measure.floor is not None for measure in MEASURES])
_FLOOR = np.array([measure.floor or 0.0 for measure in MEASURES])


@cache
def those(*, indoors: bool, outings: bool, night: bool, social: bool) -> Flags:
    """Picks the measures of life indoors by day, of outings, of the night, and of contact with others."""
    by_topic = {Topic.OUTINGS: outings, Topic.SOCIAL: social}
    return np.array([not m.hourly and (night if m.at_night else by_topic.get(m.topic, indoors)) for m in MEASURES])


def with_every_measure(saved: Floats, unknown: float = np.nan) -> Floats:
    """New measures are listed last, so a table saved by an earlier release lacks only its last rows."""
    return np.concatenate((saved, np.full((len(MEASURES) - len(saved), *saved.shape[1:]), unknown)))


@compiled
def _ratios(totals: Floats, known: Flags, recipes: Floats) -> Floats:
    values = np.full(len(recipes), np.nan)
    for n in range(len(recipes)):
        row, part, per_row, per_part, factor = recipes[n]
        per = totals[int(per_row), int(per_part)]
        if known[n] and per >= (g.SLOTS_AN_HOUR if per_row == g.AT_HOME else 1):
            values[n] = totals[int(row), int(part)] * factor / per
    return values


def measure_all(totals: Floats, known: Flags) -> Floats:
    return _ratios(totals, known, _RECIPES)


@compiled
def _scaled(values: Floats, floors: Floats, logged: Flags) -> Floats:
    scaled = values.copy()
    for n in range(len(values)):
        if logged[n]:
            scaled[n] = np.log(values[n] + floors[n])
    return scaled


def to_scale(values: Floats) -> Floats:
    """Onto the scale on which days are compared."""
    return _scaled(values, _FLOOR, _LOGGED)


def from_scale(scaled: Floats) -> Floats:
    values: Floats = np.maximum(np.exp(scaled, out=scaled.copy(), where=_LOGGED) - _FLOOR, 0)
    return values
