"""Vital signs that pass a limit, or move from what is usual for the person."""

from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter

from hearthwatch.detectors.base import Closing, Detector, Event, Passage, View
from hearthwatch.detectors.together import OF_THE_BODY, WITHIN_DAYS, signs_together
from hearthwatch.detectors.vital_alarms import Alarms
from hearthwatch.detectors.vital_change import Course, Moved
from hearthwatch.detectors.vital_sifting import those_that_matter
from hearthwatch.detectors.wearing import Wearing
from hearthwatch.model.alert import Ending, Finding, Level, Outcome, Shift, Topic
from hearthwatch.model.clock import DAY, DAY_STARTS, day_of, time_at
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import TOTALS, VITAL_KINDS, VITALS
from hearthwatch.timeline.gauges import vital_rows

TOGETHER = "vital together"
APART_FOR = 4  # days without the signs, after which their episode is over
STEEPER = 0.5  # these scores have thinner tails than the home's, so a budget moves their bar less
PAST_A_LIMIT = 1.2  # what that scores as one of several signs


@dataclass(slots=True)
class Vitals(Detector):
    alarms: Alarms = field(default_factory=Alarms)
    courses: dict[Kind, Course] = field(default_factory=dict)
    together: Level | None = None  # at which several signs were told
    together_on: int = 0  # the last day that showed them
    wearing: Wearing = field(default_factory=Wearing)

    def watch(self, passage: Passage, view: View) -> list[Event]:
        if not view.timeline.body.gauges:
            return []
        events: list[Event] = []
        readings = those_that_matter(passage.readings, self.alarms, view)
        for time, rows in groupby(vital_rows(readings, view.home), itemgetter(0)):
            events += self.alarms.read(time, (row[1:] for row in rows), view)
        events += self.alarms.wake(passage.until)
        self.deadline = self.alarms.due
        return events

    def close_day(self, closing: Closing, view: View) -> list[Event]:
        if not self.alarms.gauges:
            return []
        now, today, histories = closing.now, closing.day.number, view.timeline.body.history
        events = self.alarms.let_go(now, view) + self.wearing.close_day(closing, view)
        moves: list[Moved] = []
        for kind in (kind for kind in VITAL_KINDS if kind in histories):
            history, course = histories[kind], self.courses.setdefault(kind, Course())
            if kind in TOTALS and (total := float(history[-1])) == total:
                events += self.alarms.hold(kind, now, total, None, view)
            if outcome := course.conclude(history, today):
                events.append(Ending(f"vital change {kind}", now, outcome))
            for moved in course.scan(kind, history, today):
                moves.append(moved)
                is_clear = moved.shift.score >= closing.bars[Topic.VITALS] ** STEEPER and moved.is_plain
                if is_clear and course.is_news(moved):
                    events += self._tell(moved, course, closing, view)
        self.deadline = self.alarms.due
        return events + self._tell_together([*moves, *self._past_limits(now, view)], closing, view)

    def _tell(self, moved: Moved, course: Course, closing: Closing, view: View) -> list[Event]:
        episode, now = f"vital change {moved.kind}", closing.now
        events: list[Event] = [Ending(episode, now, Outcome.CHANGED_AGAIN)] if course.side else []
        course.open(moved, closing.day.number)
        watch = self.alarms.watches.get(moved.kind)
        if watch and watch.told and watch.told.side == moved.side and now - watch.told.at < WITHIN_DAYS * DAY:
            return events  # its limit has just told of it
        since = time_at(moved.onset, DAY_STARTS, view.context.zone)
        return [
            *events,
            Finding(episode, "vital_change", Topic.VITALS, Level.NOTICE, now, since, shifts=(moved.shift,)),
        ]

    def _past_limits(self, now: float, view: View) -> list[Moved]:
        """A confirmed value counts at once, before any day has closed on it."""
        moves = []
        for kind, watch in self.alarms.watches.items():
            told, usual = watch.told, view.timeline.body.usual.get(kind)
            if told and usual is not None and kind not in TOTALS and now - told.past_at < 2 * DAY:
                shift = Shift(VITALS[kind].column, told.worst, usual, 2, PAST_A_LIMIT)
                moves.append(Moved(kind, told.side, day_of(told.at, view.context.zone), shift))
        return moves

    def _tell_together(self, moves: list[Moved], closing: Closing, view: View) -> list[Event]:
        now, today = closing.now, closing.day.number
        found = signs_together(moves, closing, view.timeline.history)
        if found is None:
            if self.together is None or today - self.together_on < APART_FOR:
                return []
            self.together = None
            is_over = not any((kind, course.side) in OF_THE_BODY for kind, course in self.courses.items())
            return [Ending(TOGETHER, now, Outcome.RESOLVED if is_over else Outcome.PASSED)]
        (signs, level), self.together_on = found, today
        if self.together and level.rank <= self.together.rank:
            return []
        self.together = level
        since = time_at(min(sign.onset for sign in signs), DAY_STARTS, view.context.zone)
        shifts = tuple(sign.shift for sign in signs)
        return [Finding(TOGETHER, "together", Topic.VITALS, level, now, since, shifts=shifts, abrupt=True)]
