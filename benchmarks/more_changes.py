"""More kinds of change for the detection exam: the other direction, other rooms, other hours and other sensors.

None is larger than the exam's own. It needs the exam's folder on the import path; `detection.py` sees to that.
"""

import pandas as pd
from changes import DAY, DOORS, HOUR, MINUTE, MORNING, Change, between, drop_quarter_hours, own_movement, walk


def early_days(home, day, rng):
    """Ten days lived two hours earlier."""
    start = day + 4 * HOUR
    return home.assign(time=home.time - between(home, start, 10 * DAY) * 2 * HOUR), start


def bathroom_fall(home, day, rng):
    """Ten days on which half of the bathroom visits do not happen."""
    return drop_quarter_hours(home, 0.5 * (between(home, day, 10 * DAY) & (home.sensor == "Bathroom")), rng), day


def kitchen_rise(home, day, rng):
    """Ten days with half of the time in the lounge spent in the kitchen instead."""
    kept = drop_quarter_hours(home, 0.5 * (between(home, day, 10 * DAY) & (home.sensor == "Lounge")), rng)
    return pd.concat([kept, home.drop(kept.index).assign(sensor="Kitchen")]), day


def going_out_more(home, day, rng):
    """Two weeks with two more outings of 90 minutes each day."""
    for date in (day + n * DAY for n in range(14)):
        for hour in (10, 15):
            at = date + hour * HOUR + int(rng.integers(60)) * MINUTE
            trips = [walk(at, ["Hallway", "Front Door"], rng), walk(at + 90 * MINUTE, ["Front Door", "Hallway"], rng)]
            home = pd.concat([home[~between(home, at, 95 * MINUTE)], *trips])
    return home, day


def restless_evenings(home, day, rng):
    """Ten evenings, each with two 40-minute spells of busy daytime movement."""
    starts = [day + n * DAY + (h * 60 + int(rng.integers(60))) * MINUTE for n in range(10) for h in (17, 19)]
    return pd.concat([home, *(own_movement(home, at, 40 * MINUTE, rng) for at in starts)]), day


def wandering_at_the_edges(home, day, rng):
    """One night with a 40-minute spell of daytime movement about midnight, and another about half past four."""
    starts = [day + int(first + rng.integers(45)) * MINUTE for first in (-15, 240)]
    return pd.concat([home, *(own_movement(home, at, 40 * MINUTE, rng) for at in starts)]), starts[0]


def night_snacking(home, day, rng):
    """Five nights with two trips to the fridge."""
    path = ["Bedroom", "Hallway", "Kitchen", "Fridge Door", "Kitchen", "Hallway", "Bedroom"]
    starts = [day + n * DAY + int(minute) * MINUTE for n in range(5) for minute in rng.integers(30, 330, 2)]
    return pd.concat([home, *(walk(at, path, rng) for at in starts)]), day


def idle_mornings(home, day, rng):
    """Two weeks with half of the indoor movement before noon gone."""
    chance = 0.5 * (between(home, day, 14 * DAY) & home.time.dt.hour.between(5, 11) & ~home.sensor.isin(DOORS))
    return home[rng.random(len(home)) >= chance], day


def dead(sensor):
    def plant(home, day, rng):
        at = day + int(rng.integers(24 * 60)) * MINUTE
        return home[(home.time < at) | (home.sensor != sensor)], at

    return plant


MORE_CHANGES = {
    "early_days": Change(early_days, 10, 10 * DAY + MORNING, ("sleep", "night"), "Bedroom"),
    "bathroom_fall": Change(bathroom_fall, 10, 10 * DAY + MORNING, ("bathroom",), "Bathroom"),
    "kitchen_rise": Change(kitchen_rise, 10, 10 * DAY + MORNING, ("kitchen",), "Lounge"),
    "going_out_more": Change(going_out_more, 14, 14 * DAY + MORNING, ("outings",), "Front Door"),
    "restless_evenings": Change(restless_evenings, 10, 10 * DAY + MORNING, ("activity",), "Lounge"),
    "wandering_at_the_edges": Change(wandering_at_the_edges, 1, 13 * HOUR, ("night", "sleep"), "Bedroom"),
    "night_snacking": Change(night_snacking, 5, 5 * DAY + MORNING, ("night", "kitchen"), "Kitchen"),
    "idle_mornings": Change(idle_mornings, 14, 14 * DAY + MORNING, ("activity",), "Lounge"),
    "dead_bathroom": Change(dead("Bathroom"), 7, 2 * DAY, ("sensor",), "Bathroom", mistaken=("bathroom", "activity")),
    "dead_lounge": Change(dead("Lounge"), 7, 2 * DAY, ("sensor",), "Lounge", mistaken=("kitchen", "activity")),
}
