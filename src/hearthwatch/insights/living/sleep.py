"""Sleep, and trips from bed to the toilet, without labels."""

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.living.sightings import Sightings
from hearthwatch.insights.usable_days import spans
from hearthwatch.methods.best_runs import best_runs
from hearthwatch.methods.periods import Periods
from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.model.clock import DAY, MINUTE, time_at
from hearthwatch.model.timeline import SpanKind
from hearthwatch.timeline import columns as c
from hearthwatch.timeline.measures import ROWS

COMMON_NIGHT = (22.5, 31.0)  # hours after midnight, until the person's own night is known
LEAST_NIGHTS = 3
WORTH_A_SLEEP = 20.0  # minutes of evidence
STILL = 10 * MINUTE  # a pause this long shows where they are resting
DROPPING_OFF = 15 * MINUTE  # until a pause this long, they are taken to be reading or watching television
LONGEST_TRIP = 30 * MINUTE


def usual_nights(life: Life) -> Periods:
    """The person's usual hours of sleep on every day, and each day's main rest as the timeline found it."""
    hours = np.array([day.values[[ROWS["bedtime"], ROWS["rising"]]] for day in life.days])
    hours = hours[np.isfinite(hours).all(axis=1)]
    bed, rise = COMMON_NIGHT
    if len(hours) >= LEAST_NIGHTS:
        bed, rise = float(np.percentile(hours[:, 0], 25)), float(np.percentile(hours[:, 1], 75))
    days, zone = range(life.days[0].number - 1, life.days[-1].number + 1), life.context.zone
    return Periods.of((time_at(day, bed, zone), time_at(day, rise, zone)) for day in days) | spans(life, SpanKind.SLEEP)


def _in_night_room(where: Sightings, by_night: Floats) -> Flags:
    """Whether it is the room in which most of that fortnight's nights are spent. Some people sleep in a chair."""
    fortnight, rooms = ((where.time - where.time[0]) // (14 * DAY)).astype(np.int64), int(where.room.max()) + 1
    spent = np.bincount(fortnight * rooms + where.room, by_night * where.is_seen, (fortnight[-1] + 1) * rooms)
    return np.asarray(spent.reshape(-1, rooms).argmax(axis=1)[fortnight] == where.room)


def _evidence(where: Sightings, nights: Periods, on_mat: Flags, has_mat: Flags) -> Floats:
    """For the time after each sign, how many minutes' worth of sleep it shows, or of waking if below zero."""
    minutes = where.length / MINUTE
    by_night = nights.time_within(where.time, where.until) / MINUTE
    by_day = minutes - by_night
    in_bedroom = (where.place == c.BEDROOM) & ~has_mat
    is_watched = where.is_seen & ~has_mat

    def after(settling: float, night_rate: float, day_rate: float) -> Floats:
        """Each still minute counts at these rates, once they have had `settling` minutes to drop off."""
        rate = (night_rate * by_night + day_rate * by_day) / np.maximum(minutes, 1e-9)
        return np.asarray(np.where(minutes > settling, rate * (minutes - settling), 0))

    stirring = np.minimum(minutes, 2)
    cases = (
        (on_mat, minutes),
        (in_bedroom & is_watched, after(3, 1, 0.2) - stirring),
        (in_bedroom, after(2, 1, 0.1) - stirring),
        (is_watched & _in_night_room(where, by_night), after(3, 1, -0.5) - stirring),
        (is_watched, after(8, 0.5, -0.5) - stirring),
    )
    unseen = after(90, 0.5, -0.5) - np.minimum(minutes, 90) / 3 - stirring / 2
    return np.select([case for case, _ in cases], [gain for _, gain in cases], unseen)


def _from_first(runs: Flags, marked: Flags) -> Flags:
    """Each run, from its first marked step."""
    steps = np.arange(len(runs))
    return np.asarray(np.maximum.accumulate(marked * (steps + 1)) > np.maximum.accumulate(~runs * (steps + 1)))


def find_sleep(where: Sightings, nights: Periods, elsewhere: Periods) -> tuple[Periods, Periods]:
    """The times asleep, and the trips to the toilet between them. There is none of either during `elsewhere`."""
    mat, middle = where.holds(c.BEDROOM), (where.time + where.until) / 2
    on_mat, has_mat = mat.holds(middle), mat.time_within(middle - DAY / 2, middle + DAY / 2) > 120 * MINUTE
    gains = _evidence(where, nights, on_mat, has_mat)
    gains[elsewhere.time_within(where.time, where.until) > where.length / 2] = -np.inf
    resting = _from_first(best_runs(gains, WORTH_A_SLEEP), on_mat | (where.length >= DROPPING_OFF))

    # Within a rest they are up whenever another room than the one they were still in is used.
    is_still = where.length >= STILL
    bed_room = where.room[np.maximum.accumulate(np.where(is_still, np.arange(len(gains)), 0))]
    is_up = ~on_mat & ~is_still & (has_mat | ((where.place != c.BEDROOM) & (where.room != bed_room)))
    unseen_return = where.time[resting & ~on_mat & is_still & (where.place == c.BATHROOM)]
    asleep = where.during(resting & ~is_up) - Periods.joining(unseen_return, unseen_return + 2 * MINUTE) - elsewhere
    asleep = asleep[(asleep.lengths >= STILL / 2) | (mat.time_within(asleep.starts, asleep.ends) > MINUTE)]

    breaks = asleep.breaks
    in_bathroom, in_kitchen = (
        where.during(where.place == place).time_within(breaks.starts, breaks.ends) for place in (c.BATHROOM, c.KITCHEN)
    )
    return asleep, breaks[(in_bathroom > in_kitchen) & (breaks.lengths <= LONGEST_TRIP)] - elsewhere
