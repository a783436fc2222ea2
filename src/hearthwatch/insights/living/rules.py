"""Activities without labels: from rooms, kinds of sensor, time and duration. The rules are the same in every home."""

from typing import NamedTuple

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.living.away import exits_of, find_absences
from hearthwatch.insights.living.sightings import DINING, Sightings, places_of, sightings_of
from hearthwatch.insights.living.sleep import find_sleep, usual_nights
from hearthwatch.insights.usable_days import unwatched
from hearthwatch.methods.periods import NEVER, Periods
from hearthwatch.model.activities import Activity, Bout
from hearthwatch.model.clock import HOUR, MINUTE
from hearthwatch.timeline import columns as c


class _Stay(NamedTuple):
    place: int
    longest_pause: float  # after a longer silence they are taken to have left unseen
    shortest: float


_STAYS = {
    Activity.HYGIENE: _Stay(c.BATHROOM, 20 * MINUTE, 0),
    Activity.COOK: _Stay(c.KITCHEN, 15 * MINUTE, 0),
    Activity.EAT: _Stay(DINING, 30 * MINUTE, 3 * MINUTE),
    Activity.RELAX: _Stay(c.LIVING, 3 * HOUR, 5 * MINUTE),
}
PLACES = {activity: stay.place for activity, stay in _STAYS.items()}
LINGERING = MINUTE  # after the last sign in a room
_NO_SENSOR = {
    Activity.BED_TO_TOILET: (c.BATHROOM, "No bathroom has a sensor."),
    Activity.HYGIENE: (c.BATHROOM, "No bathroom has a sensor."),
    Activity.COOK: (c.KITCHEN, "The kitchen has no sensor that only a person sets off."),
    Activity.EAT: (DINING, "No sensor watches a dining room or table."),
    Activity.RELAX: (c.LIVING, "No living room has a sensor."),
}


def not_measurable(life: Life) -> dict[Activity, str]:
    """The activities that the rules cannot find in this home, each with the reason."""
    sensors = life.signs[life.signs[:, c.ROLE] == c.ACTIVATION, c.SENSOR].astype(np.int64)
    heard = np.bincount(sensors, minlength=len(life.home.sensors)) > 0
    places = set(places_of(life)[heard].tolist())
    if not places:
        return dict.fromkeys(Activity, "No sensor in the home reports single movements or uses.")
    missing = {activity: reason for activity, (place, reason) in _NO_SENSOR.items() if place not in places}
    if not (exits_of(life) & heard).any():
        missing[Activity.AWAY] = "No outside door or entrance has a sensor."
    if c.BEDROOM not in places and len(places - {c.OUTSIDE}) < 2:
        reason = "Telling rest from waking needs a sensor in the bedroom, or in two other kinds of room."
        missing = {Activity.SLEEP: reason, Activity.BED_TO_TOILET: reason} | missing
    return missing


def _stays(where: Sightings, stay: _Stay) -> Periods:
    here = where.place == stay.place
    stayed_on = (where.is_seen | np.append(here[1:], False)) & (where.length <= stay.longest_pause)
    until = np.where(stayed_on, where.until, np.minimum(where.until, where.time + LINGERING))
    return Periods.joining(where.time[here], until[here]) | where.holds(stay.place)


def _lying_awake(where: Sightings) -> Periods:
    """Keeping still in a bedroom. Where the bed has a mat, it alone can tell."""
    if len(mat := where.holds(c.BEDROOM)):
        return mat
    is_still = (where.length >= 2 * MINUTE) & (where.length <= _STAYS[Activity.RELAX].longest_pause)
    return where.during((where.place == c.BEDROOM) & where.is_seen & is_still)


def by_rules(life: Life) -> dict[Activity, Periods]:
    """When each activity that can be measured went on. No two overlap."""
    missing = not_measurable(life)
    if len(missing) == len(Activity):
        return {}
    where, taken, nights = sightings_of(life), unwatched(life), usual_nights(life)
    found = {Activity.AWAY: find_absences(life, where, nights) - taken}
    taken |= found[Activity.AWAY]
    if Activity.SLEEP not in missing:
        found[Activity.SLEEP], found[Activity.BED_TO_TOILET] = find_sleep(where, nights, taken)
        taken |= found[Activity.SLEEP] | found[Activity.BED_TO_TOILET]
    for activity, stay in _STAYS.items():
        stays = _stays(where, stay) | (_lying_awake(where) if activity is Activity.RELAX else NEVER)
        stays = stays.bridged(LINGERING if stay.shortest else 0) - taken
        found[activity] = stays[stays.lengths >= stay.shortest]
        taken |= found[activity]
    return {activity: found[activity] for activity in Activity if activity not in missing}


def as_bouts(found: dict[Activity, Periods]) -> list[Bout]:
    return sorted(Bout(start, end, activity) for activity, periods in found.items() for start, end in periods.pairs())


def unlabelled_bouts(life: Life) -> list[Bout]:
    """In order. It looks ahead, so it is for reports and not for alerts."""
    return as_bouts(by_rules(life))
