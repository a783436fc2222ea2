"""One day's measures, status and spans, from its grid."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from hearthwatch.model.arrays import Flags, Floats, Ints
from hearthwatch.model.clock import DAY, DAY_STARTS, HOUR, time_at
from hearthwatch.model.context import Context, Mark, MarkKind
from hearthwatch.model.timeline import Span, SpanKind, Status
from hearthwatch.timeline import grid as g
from hearthwatch.timeline import measures as m
from hearthwatch.timeline.contacts import count_visits
from hearthwatch.timeline.rhythm import DEEP_NIGHT_SLOTS, Rhythm
from hearthwatch.timeline.sleep import find_sleep, middle_of_day
from hearthwatch.timeline.visitors import Company

NOON, FIVE_PM = 8 * g.SLOTS_AN_HOUR, 13 * g.SLOTS_AN_HOUR
EDGE = 6  # slots: going to bed and rising vary too much to count as night
WELL_COVERED = 0.9
LONG_OUT = 6 * g.SLOTS_AN_HOUR  # a day with more time out says little about life indoors
ENOUGH_AT_HOME = 0.3  # of their usual time on the move; such a day then still shows how that time was spent


class Bounds(NamedTuple):
    day: int
    start: float
    end: float
    slots: int

    def span(self, what: SpanKind, first_slot: int, last_slot: int) -> Span:
        return Span(what, self.start + first_slot * g.SLOT, self.start + last_slot * g.SLOT)

    def clock_of(self, slot: int) -> float:
        """Hours on the wall clock since midnight. Clocks change in the small hours, shortly before a day ends."""
        changed = (DAY - (self.end - self.start)) / HOUR if slot >= self.slots - 2 * g.SLOTS_AN_HOUR else 0.0
        return DAY_STARTS + slot / g.SLOTS_AN_HOUR + changed


@lru_cache(4096)
def bounds_of(day: int, zone: ZoneInfo) -> Bounds:
    start, end = time_at(day, DAY_STARTS, zone), time_at(day + 1, DAY_STARTS, zone)
    return Bounds(day, start, end, min(round((end - start) / g.SLOT), 25 * g.SLOTS_AN_HOUR))


class Summary(NamedTuple):
    values: Floats
    teaches: Flags  # the measures for which this day may join the baseline
    status: Status
    coverage: float
    movements: float
    spans: list[Span]
    sleep: tuple[int, int] | None  # in slots, if the night was an ordinary one
    crowded: float  # slots
    active: float
    tally: Floats | None = None  # of an ordinary day at home, as `gains.tally` gives it
    grid: g.Grid | None = None  # of such a day
    at_least: Floats | None = None  # the counts of a night that was only partly covered


def summarise(
    grid: g.Grid, bounds: Bounds, rhythm: Rhythm, company: Company, marks: Sequence[Mark], by_phone: Sequence[float]
) -> Summary:
    """`by_phone` is the day's calls and its messages, each NaN if unknown."""
    closes = bounds.slots + NOON
    bed, rise = find_sleep(grid, rhythm.bed, rhythm.rise, len(rhythm.beds) < 5, closes)
    night = (rhythm.bed, rhythm.rise) if len(rhythm.beds) >= 3 or not rise else (bed, rise)
    totals = g.sum_parts(grid, _parts(bounds.slots, *night, rhythm.deep_night), m.TOTAL_ROWS)
    at_home, _, out, away, uncovered = totals[g.AT_HOME : g.UNCOVERED + 1].tolist()
    night_is_known = uncovered[m.NIGHT] + away[m.NIGHT] <= 0.1 * (night[1] - night[0]) < at_home[m.NIGHT]
    # A rising in the last hour may not be the last. It has no known time, but it does show a late sleeper.
    slept = night_is_known and 0 < rise <= closes - g.SLOTS_AN_HOUR
    totals[m.MIDDAY, m.WHOLE_DAY] = DAY_STARTS + middle_of_day(grid, bounds.slots) / g.SLOTS_AN_HOUR
    totals[m.PACE : m.CENTRE + 1, m.WHOLE_DAY] = math.nan  # they learn, so they wait for the day to close
    bedtime, rising = (bounds.clock_of(bed), bounds.clock_of(rise)) if slept else (math.nan, math.nan)
    totals[m.BEDTIME, m.SLEEP], totals[m.RISING, m.SLEEP] = bedtime, rising
    totals[m.MIDSLEEP, m.SLEEP] = (bedtime + rising) / 2
    totals[m.SLEEP_LENGTH, m.SLEEP] = rise - bed if slept else math.nan
    spans = [bounds.span(SpanKind.SLEEP, bed, rise)] if slept else []

    coverage = 1 - uncovered[m.WHOLE_DAY] / bounds.slots
    crowded, active = totals.item(g.CROWDED, m.WHOLE_DAY), totals.item(g.HOME_USED, m.WHOLE_DAY)
    marked = marked_on(bounds, marks)
    status, guests_at_night = status_of(coverage, away[m.WHOLE_DAY] / bounds.slots, marked), MarkKind.VISITORS in marked
    if status is Status.ORDINARY and (visit := company.find(grid, crowded, bounds.slots)):
        status, (first, last, guests_at_night) = Status.VISITORS, visit
        spans.append(bounds.span(SpanKind.VISITORS, first, last))

    visits, (calls, messages) = max(count_visits(grid, bounds.slots), status is Status.VISITORS), by_phone
    totals[m.VISITS, m.WHOLE_DAY], totals[m.CALLS, m.WHOLE_DAY] = visits, calls
    totals[m.MESSAGES, m.WHOLE_DAY] = messages
    totals[m.CONTACTS, m.WHOLE_DAY] = visits + _sum_of_known(calls, messages)

    ordinary, mostly_out = status is Status.ORDINARY, out[m.WHOLE_DAY] > LONG_OUT
    ordinary_night = night_is_known and not guests_at_night and status is not Status.IGNORED
    # In an empty home, nothing shows that the sensors work.
    coverage = max(0.0, coverage - away[m.WHOLE_DAY] / bounds.slots)
    known = m.those(indoors=active > 0, outings=coverage > 0, night=night_is_known, social=coverage > 0)
    is_sociable = ordinary or status is Status.VISITORS
    teaches = m.those(indoors=ordinary and not mostly_out, outings=ordinary, night=ordinary_night, social=is_sociable)
    if ordinary and mostly_out and active >= ENOUGH_AT_HOME * company.active > 0:
        teaches = teaches | m.HOWEVER_LONG_AT_HOME
    is_part_of_a_night = status is Status.PARTIAL and not (night_is_known or marked or away[m.NIGHT])
    # After a long silence, a door in the night may be a return, or help arriving.
    is_telling = is_part_of_a_night and not totals[g.DOOR_USES, m.NIGHT]
    return Summary(
        values=m.measure_all(totals, known),
        teaches=teaches,
        status=status,
        coverage=coverage,
        movements=totals.item(g.MOVEMENTS, m.WHOLE_DAY),
        spans=spans,
        sleep=(bed, rise) if rise and ordinary_night else None,
        crowded=crowded,
        active=active,
        at_least=m.measure_all(totals, m.IN_DEEP_NIGHT) if is_telling else None,
    )


def _sum_of_known(first: float, second: float) -> float:
    return second if math.isnan(first) else first if math.isnan(second) else first + second


def is_rescheduled(context: Context, bounds: Bounds) -> bool:
    """Whether regular care visits begin or end on this day, so that its totals lose or gain their hours."""
    return any(bounds.start <= at < bounds.end for visit in context.care_visits for at in (visit.since, visit.until))


def marked_on(bounds: Bounds, marks: Sequence[Mark]) -> set[MarkKind]:
    return {mark.kind for mark in marks if min(mark.end, bounds.end) - max(mark.start, bounds.start) > DAY / 6}


def status_of(coverage: float, away: float, marked: set[MarkKind]) -> Status:
    if MarkKind.IGNORE in marked:
        return Status.IGNORED
    if away > 0.2:
        return Status.AWAY
    if coverage < WELL_COVERED:
        return Status.PARTIAL if coverage > 0 else Status.OUTAGE
    return Status.VISITORS if MarkKind.VISITORS in marked else Status.ORDINARY


@lru_cache(4096)
def _parts(slots: int, bed: int, rise: int, deep: int) -> Ints:
    """In the order that `measures` names them."""
    evening = (FIVE_PM, min(bed, slots) if bed > FIVE_PM else slots)
    daytime = (max(0, rise - g.SLOTS_A_DAY), min(bed, slots)) if bed > FIVE_PM else (min(rise, slots), slots)
    night, deep_night = (bed + EDGE, max(bed + EDGE, rise - EDGE)), (deep, deep + DEEP_NIGHT_SLOTS)
    return np.array([(0, slots), (0, NOON), (NOON, FIVE_PM), evening, daytime, night, deep_night, (0, 0)])
