"""All that the clinician's report says of one person and period."""

import math
import time
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from zoneinfo import ZoneInfo

import numpy as np

from hearthwatch.insights.base import Life
from hearthwatch.insights.compare_and_count import Block, compare_months
from hearthwatch.insights.daily_living import living_in
from hearthwatch.insights.living.record import record_of
from hearthwatch.insights.slow_change import slow_changes
from hearthwatch.insights.vital_readings import VitalReading, vital_readings
from hearthwatch.insights.vitals import VitalSummary, summaries
from hearthwatch.methods import contrast
from hearthwatch.model.clinical import ClinicalRecord, Event, Score
from hearthwatch.model.clock import DAY, date_of, day_of
from hearthwatch.model.errors import InputError, NotEnoughError
from hearthwatch.model.timeline import Day
from hearthwatch.reports import words
from hearthwatch.reports.clinician.changes import Change, changes_in
from hearthwatch.reports.clinician.completeness import FORTNIGHT, Completeness, completeness_of
from hearthwatch.reports.clinician.events import Comparison, around_events
from hearthwatch.reports.clinician.like_for_like import like_for_like
from hearthwatch.reports.clinician.sign_rules import Grounds
from hearthwatch.reports.clinician.signs import Sign, signs_of
from hearthwatch.reports.clinician.told import Told, onsets, told_between
from hearthwatch.reports.clinician.trends import BODY, LIVING, Trend, trends_of
from hearthwatch.timeline.hourly import live_warning

LEAST_DAYS, LEAST_SHARE = 28, 0.3  # with a value, for change to be judged


@dataclass(frozen=True)
class Dossier:
    person: str
    record: ClinicalRecord
    zone: ZoneInfo
    made_at: datetime
    simulated: bool
    days: list[Day]  # those of the period
    completeness: Completeness
    caveats: list[str]
    trends: dict[str, Trend]  # with a value for each of `days`
    too_little: str | None  # why change cannot be judged
    changes: list[Change]
    judged: list[str]  # the names of the measures
    signs: list[Sign]
    told: list[Told]
    vitals: list[VitalSummary]
    vital_readings: list[VitalReading]
    events: list[Event]
    comparisons: list[Comparison]
    blocks: list[Block]

    @property
    def name(self) -> str:
        return self.record.full_name or self.person

    @property
    def first(self) -> date:
        return date_of(self.days[0].number)

    @property
    def last(self) -> date:
        return date_of(self.days[-1].number)

    @property
    def unjudged(self) -> list[str]:
        """The measures that are shown, but are known on too few days at the start or the end."""
        shown = (one for one in self.trends.values() if one.is_shown and one.is_compared)
        return [one.label for one in shown if one.name not in self.judged]

    @property
    def scores(self) -> list[Score]:
        """Earlier and later ones too: an assessment often comes at the appointment that follows the period."""
        return list(self.record.scores)

    def local(self, moment: float) -> datetime:
        return datetime.fromtimestamp(round(moment), self.zone)


def dossier_of(life: Life, start: float = -math.inf, now: float | None = None, simulated: bool = False) -> Dossier:
    """For the period from `start` to the life's end. What came before it shows what was usual."""
    zone, origin = life.context.zone, life.days[0].number
    first_day = origin if start == -math.inf else day_of(start + DAY / 4, zone)  # a date means the day that bears it
    rows = slice(bisect_left(life.days, first_day, key=lambda day: day.number), len(life.days))
    if not (days := list(life.days[rows])):
        raise InputError(f"The readings end on {words.day(date_of(life.days[-1].number))}, before the period begins.")
    compared = like_for_like(life)
    record = record_of(compared) if life.home.sensors else None
    living = living_in(record) if record else {}
    whole = trends_of(compared, record, living)
    trends = {name: one._replace(values=one.values[rows]) for name, one in whole.items()}
    trends = {name: one for name, one in trends.items() if np.isfinite(one.values).any()}
    told = told_between(life, start)
    too_little = _too_little(trends, len(days))
    changes, judged = (
        ([], []) if too_little else changes_in(whole, slow_changes(compared), onsets(told, zone), origin, rows)
    )
    completeness = completeness_of(life, days, start)
    # A new sensor changes where the person is taken to be, and so even measures that it does not feed.
    upset = {
        change.measure
        for change in changes
        if change.measure.startswith(LIVING)
        and any((day - change.since).days >= -FORTNIGHT for day in completeness.added.values())
    }
    changes, judged = [one for one in changes if one.measure not in upset], [one for one in judged if one not in upset]
    if not judged and not too_little:
        too_little = "No measure is known on enough days at both the start and the end of the period."
    first, last = date_of(days[0].number), date_of(days[-1].number)
    events = [event for event in life.clinical.events if event.last >= first and event.first <= last]
    blocks = []
    with suppress(NotEnoughError):
        blocks = [block for block in compare_months(living, life) if block.last_day >= days[0].number]
    return Dossier(
        person=life.context.person,
        record=life.clinical,
        zone=zone,
        made_at=datetime.fromtimestamp(round(now or time.time()), zone),
        simulated=simulated,
        days=days,
        completeness=completeness,
        caveats=list(filter(None, [live_warning(life.context)])),
        trends=trends,
        too_little=too_little,
        changes=changes,
        judged=judged,
        signs=signs_of(Grounds(compared, days[0].number, trends, changes, told)),
        told=told,
        vitals=summaries(life, start),
        vital_readings=vital_readings(life, start),
        events=events,
        comparisons=around_events(whole, events, origin),
        blocks=blocks,
    )


def _too_little(trends: dict[str, Trend], days: int) -> str | None:
    known = max((int(np.isfinite(trend.values).sum()) for trend in trends.values()), default=0)
    if days < LEAST_DAYS:
        return f"The period has {words.count(days, 'day')}, and judging change needs {LEAST_DAYS}."
    vitals = (int(np.isfinite(trend.values).sum()) for trend in trends.values() if trend.heading == BODY)
    if max(vitals, default=0) >= 2 * contrast.LEAST_DAYS:  # many are measured only weekly
        return None
    if known < LEAST_DAYS:
        return f"Only {known} of its {days:,} days are well covered, and judging change needs {LEAST_DAYS}."
    if known < LEAST_SHARE * days:
        return f"Only {known} of its {days:,} days are well covered. Choose a period in which the sensors worked."
    return None
