"""Change over months, too slow for a baseline that follows the person. It has a budget of false alarms of its own."""

import math
from dataclasses import dataclass, field

from hearthwatch.detectors import slow_evidence
from hearthwatch.detectors.base import Closing, Detector, Event, View
from hearthwatch.detectors.slow_evidence import SHORTEST, Fit
from hearthwatch.detectors.slow_series import Series, series_of
from hearthwatch.model.alert import Ending, Finding, Level, Outcome, Shift, Topic
from hearthwatch.model.clock import DAY_STARTS, time_at
from hearthwatch.model.timeline import ALTERATIONS, Span
from hearthwatch.timeline.measures import ROWS, TOPIC_ROWS
from hearthwatch.timeline.weeks import MOVEMENTS, WATCHED, Watched, Weeks, monday_of, week_of

EVERY_WEEK = (MOVEMENTS, *(watched for watched in WATCHED if watched.plain))
TURNS = 6  # each other measure is looked at once in this many weeks
STAYS_OPEN, QUIET = 4, 26  # weeks: before a told change is the new normal, and before its subject is told again
PLAIN_STEP = 9.0  # a `step_lead` that no slope gives by chance
MOST_KNOWN = 4
# Less movement everywhere is also less in the kitchen.
EXPLAINS = {Topic.ACTIVITY: ("kitchen_minutes", "kitchen_counts")}


@dataclass(slots=True)
class Decline(Detector):
    """It keeps its own weeks, so no new normal or restart of a daily baseline can hide a slow change from it."""

    weeks: Weeks = field(default_factory=Weeks)
    known: dict[str, list[tuple[int, int]]] = field(default_factory=dict)  # by measure: the weeks of settled changes
    told: dict[str, int] = field(default_factory=dict)  # by measure: the week of the last finding that covered it
    open: dict[str, int] = field(default_factory=dict)  # by subject: the week of each finding that has not ended

    def close_day(self, closing: Closing, view: View) -> list[Event]:
        weeks = self.weeks
        if not weeks.add(closing.day, view.timeline.names):
            return []
        for fault in view.timeline.health.faults.values():
            weeks.note_fault(fault)
        events: list[Event] = []
        for subject in [subject for subject, week in self.open.items() if weeks.last >= week + STAYS_OPEN]:
            events.append(Ending(f"decline {subject}", closing.now, Outcome.NEW_NORMAL))
            del self.open[subject]
        if weeks.count < slow_evidence.LEAST_WEEKS:
            return events
        if any(self._score(watched, view) for watched in (*EVERY_WEEK, *WATCHED[1 + weeks.last % TURNS :: TURNS])):
            events += self._tell(closing.now, view)
        return events

    def _score(self, watched: Watched, view: View) -> tuple[Series, int, float] | None:
        """The series, the earliest onset that would be news, and the score, if that is enough."""
        weeks, episode = self.weeks, view.timeline.history.changing.get(watched.topic)
        if weeks.last < self.told.get(watched.name, 0) + QUIET or (episode and episode.strong):
            return None  # the second is a sharp change, which has been told and may yet pass
        series = series_of(watched, weeks, view.home, view.context)
        if series is None or math.isnan(series.values[-1]):
            return None
        earliest, offset = 0, weeks.last - weeks.count + 1
        for first, last in self.known.get(watched.name, ()):
            if last >= offset:
                series.known.append((first - offset, last - offset))
                earliest = last - offset + 1
        score = slow_evidence.score(series, earliest)
        return (series, earliest, score) if score >= 1 and slow_evidence.is_plain(series, earliest) else None

    def _tell(self, now: float, view: View) -> list[Finding]:
        weeks, zone = self.weeks, view.context.zone
        offset = weeks.last - weeks.count + 1
        news: dict[str, list[tuple[Shift, Fit]]] = {}
        for series, earliest, score in filter(None, [self._score(watched, view) for watched in WATCHED]):
            found, watched = slow_evidence.describe(series, earliest), series.watched
            if (watched.up if found.size > 0 else watched.down) == math.inf:
                continue
            if found.is_step and weeks.count - found.first < SHORTEST:
                continue  # it may pass
            if found.step_lead > PLAIN_STEP and _was_told(watched, offset + found.first, view):
                self._settle(watched, found)
            elif blamed := slow_evidence.sensor_to_blame(series, found, weeks, view.home):
                name, since = view.timeline.names[blamed[0]], time_at(monday_of(offset + found.first), DAY_STARTS, zone)
                fault = Span(ALTERATIONS[blamed[1] > 0], since, math.inf, name)
                if not view.timeline.health.blame(fault, blamed[0]):
                    self._settle(watched, found)
            else:
                levels = series.level(found.before + found.size), series.level(found.before)
                shift = Shift(watched.name, *levels, 7 * (weeks.count - found.first), score)
                news.setdefault(_subject(watched), []).append((shift, found))
        findings = []
        for subject, moved in news.items():
            found, self.open[subject] = moved[0][1], weeks.last
            topic = next(watched.topic for watched in WATCHED if _subject(watched) == subject)
            for watched in WATCHED:
                own = _subject(watched)
                if own == subject or (watched.name in EXPLAINS.get(topic, ()) and own not in news):
                    self.told[watched.name] = weeks.last
                    self._settle(watched, found)
            since = time_at(monday_of(offset + found.first), DAY_STARTS, zone)
            cause, shifts = "lasting" if found.is_step else "decline", tuple(shift for shift, _ in moved)
            findings.append(Finding(f"decline {subject}", cause, topic, Level.NOTICE, now, since, shifts=shifts))
        return findings

    def _settle(self, watched: Watched, found: Fit) -> None:
        offset = self.weeks.last - self.weeks.count + 1
        earlier = self.known.get(watched.name, [])[1 - MOST_KNOWN :]
        self.known[watched.name] = sorted(
            [*earlier, (offset + found.first, offset + found.last)], key=lambda one: one[1]
        )


def _subject(watched: Watched) -> str:
    """A topic's measures are one piece of news, but steps say nothing of weight."""
    return watched.name if watched.topic is Topic.VITALS else watched.topic.value


def _was_told(watched: Watched, week: int, view: View) -> bool:
    """Whether the daily baselines took a step at about this week for a new normal, or for a change of sensors."""
    rows = TOPIC_ROWS[Topic.ACTIVITY] if watched is MOVEMENTS else [ROWS[watched.name]] if watched.name in ROWS else []
    return any(-2 <= week_of(int(day)) - week <= 5 for day in view.timeline.history.restarted[rows])
