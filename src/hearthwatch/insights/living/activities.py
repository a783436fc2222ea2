"""How long each activity took on each day, and how many readings it caused."""

from typing import NamedTuple

import numpy as np

from hearthwatch.insights.living.away import exits_of
from hearthwatch.insights.living.record import Record
from hearthwatch.insights.living.rules import PLACES
from hearthwatch.insights.living.series import Group, Series
from hearthwatch.insights.living.sightings import places_of
from hearthwatch.insights.living.sleep import usual_nights
from hearthwatch.methods.periods import Periods
from hearthwatch.model.activities import Activity
from hearthwatch.model.arrays import Flags
from hearthwatch.model.clock import HOUR, MINUTE
from hearthwatch.model.sensor import Kind
from hearthwatch.timeline import columns as c

WHOLE_NIGHT = 0.85  # of the usual sleep must have been watched
ONE_OPENING = 5 * MINUTE


class Words(NamedTuple):
    """Each can follow "Time" or "while"."""

    sensed: str
    recognised: str
    meaning: str  # of what was sensed


WORDS = {
    Activity.SLEEP: Words(
        "asleep or lying still",
        "asleep",
        "in bed by its mat, or in long stillness in the bedroom or at night; sleep itself is not sensed",
    ),
    Activity.BED_TO_TOILET: Words(
        "on trips from bed to the bathroom",
        "on trips from bed to the toilet",
        "in breaks in sleep, of up to 30 minutes, in which a bathroom sensor fired",
    ),
    Activity.COOK: Words("in the kitchen", "cooking", "in the kitchen, whether cooking, eating or washing up"),
    Activity.EAT: Words("in the dining area", "eating", "in stays at the dining room or table; eating is not sensed"),
    Activity.RELAX: Words(
        "settled in the living room or bedroom",
        "relaxing",
        "in stays of 5 minutes or more in a living room, or keeping still in a bedroom outside sleep",
    ),
    Activity.HYGIENE: Words(
        "in the bathroom", "on personal hygiene", "in a bathroom or toilet, but for trips from bed"
    ),
    Activity.AWAY: Words(
        "out of the home", "out of the home", "in silences between leaving and coming back by an exit"
    ),
}
_GROUPS = {Activity.SLEEP: Group.SLEEP, Activity.BED_TO_TOILET: Group.SLEEP, Activity.AWAY: Group.MOBILITY}
_TIMES = {Activity.BED_TO_TOILET: "Trips from bed to the bathroom", Activity.AWAY: "Times out of the home"}
_RESTS_ON: dict[Activity, tuple[int, ...]] = {activity: (place,) for activity, place in PLACES.items()}
_RESTS_ON |= {Activity.SLEEP: (c.BEDROOM,), Activity.BED_TO_TOILET: (c.BEDROOM, c.BATHROOM)}
_RESTS_ON[Activity.RELAX] += (c.BEDROOM,)


def sound_days(record: Record, activity: Activity) -> Flags:
    """The days on which the sensors that show this activity were as usual."""
    working, places = record.working, places_of(record.life)
    if activity in record.activities.recognised:
        blind = record.activities.recognised[activity].time_within(record.days.edges[:, 0], record.nights.edges[:, -1])
        sound = working.comparable(places >= 0) & (blind == 0)
    elif activity is Activity.AWAY:
        return working.none_lost(exits_of(record.life))
    else:
        sound = record.days.usable.copy()
    is_mat = record.life.home.traits[:, c.SENSES] == c.PRESENCE  # it matters more than its few readings suggest
    for place in _RESTS_ON.get(activity, ()):
        here = (places == place) & (working.rates > 0)
        sound &= working.comparable(here if here.any() else places >= 0) & working.comparable(here & is_mat)
    return np.asarray(sound)


def _nights_watched(record: Record) -> Flags:
    """With a carer in on most nights, what is left of them is not the night's sleep."""
    nights, edges = usual_nights(record.life), record.nights.edges
    return np.asarray(
        record.nights.time_in(nights).sum(axis=1) * HOUR >= 0.7 * nights.time_within(edges[:, 0], edges[:, -1])
    )


def _of_activity(record: Record, activity: Activity, periods: Periods) -> dict[str, Series]:
    group, sound, words = _GROUPS.get(activity, Group.ADL), sound_days(record, activity), WORDS[activity]
    hours, day, pattern = record.days, "each day", None
    if group is Group.SLEEP:  # trips are too few to show when they usually happen
        hours, day = record.nights, "each day from noon to noon"
        pattern = hours.time_in(record.activities.periods.get(Activity.SLEEP, periods))
        sound &= _nights_watched(record) & (hours.share_seen(pattern, sound) >= WHOLE_NIGHT)
    what, meaning = words.sensed, words.meaning
    if activity in record.activities.recognised:
        what, meaning = words.recognised, f"{words.recognised}, by the recogniser trained on this home's labels"
    minutes = hours.totals(60 * hours.time_in(periods), sound, pattern)
    found = {
        f"{activity}_minutes": Series(f"Time {what}", "minutes", group, f"For {day}, the minutes {meaning}.", minutes)
    }
    if activity is not Activity.AWAY:
        counts = hours.totals(hours.count(record.time[periods.holds(record.time)]), sound, pattern)
        told = f"For {day}, the activations of any sensor while {meaning}."
        found[f"{activity}_readings"] = Series(f"Sensor readings while {what}", "readings", group, told, counts)
    if label := _TIMES.get(activity):
        times = hours.totals(hours.count(periods.starts), sound, pattern)
        found[f"{activity}_times"] = Series(
            label, "times", group, f"For {day}, the number of {label.lower()}.", times, in_paper=False
        )
    return found


def _by_room(record: Record) -> dict[str, Series]:
    """All that hourly counts can say of activities."""
    found = {}
    for activity, room in {
        Activity.COOK: "kitchen",
        Activity.HYGIENE: "bathroom",
        Activity.RELAX: "living room",
    }.items():
        here = record.movers & (record.life.home.sensed[:, c.PLACE] == PLACES[activity])
        if here.any():
            counts = record.days.totals(record.hourly(here), record.working.comparable(here))
            meaning = f"The day's hourly counts of movement in the {room}, added up."
            found[f"{activity}_readings"] = Series(f"Movements in the {room}", "readings", Group.ADL, meaning, counts)
    return found


def _pillbox(record: Record) -> dict[str, Series]:
    boxes = np.array([sensor.kind is Kind.PILLBOX for sensor in record.life.home.sensors], np.bool_)
    if not len(opened := record.time[boxes[record.sensor]]):
        return {}
    hourly = record.days.count(opened[np.diff(opened, prepend=-np.inf) > ONE_OPENING])
    times = record.days.totals(hourly, record.working.none_lost(boxes))
    meaning = "Times a day that the pillbox was opened; taking the pills is not sensed."
    return {"pillbox_times": Series("Pillbox opened", "times", Group.ADL, meaning, times, in_paper=False)}


def activity_series(record: Record) -> dict[str, Series]:
    if record.is_hourly:
        return _by_room(record)
    found: dict[str, Series] = {}
    for activity, periods in record.activities.periods.items():
        found |= _of_activity(record, activity, periods)
    return found | _pillbox(record)
