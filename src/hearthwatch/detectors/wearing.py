"""A watch or band that gave values nearly every day, and has stopped. Its days would otherwise just be missing."""

from dataclasses import dataclass, field

from hearthwatch.detectors.base import Closing, Event, View
from hearthwatch.model.alert import WEARABLE_STOPPED, Ending, Finding, Level, Outcome, Topic
from hearthwatch.model.clock import DAY, DAY_STARTS, time_at
from hearthwatch.model.context import MarkKind
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import TOTALS, VITALS
from hearthwatch.model.words.spells import SLEEP_BY_SPELL, STEPS_BY_SLOT, WORN_PULSE

EPISODE = "wearable stopped"
LEAST_DAYS, LATELY, REMEMBERED = 10, 14, 84  # it is worn if so many of the last days have a value
WAIT = 3  # days, and as many again for each day of the longest break that there has been
GIVEN_UP = 30  # days
HEARD, MISSED = "1", "0"
_OF_AN_EXPORT = (STEPS_BY_SLOT, WORN_PULSE, SLEEP_BY_SPELL)  # after the name of its maker


@dataclass(slots=True)
class Wearing:
    """A phone may count steps on after a watch has stopped, so a stream such as the pulse is followed apart."""

    days: dict[str, str] = field(default_factory=dict)  # for streams and for daily values, a letter for each day
    is_told: bool = False

    def close_day(self, closing: Closing, view: View) -> list[Event]:
        overdue, stopped, outcome = 0, list[str](), Outcome.RESOLVED
        for group, kinds in _worn(closing.now, view).items():
            is_heard = any(VITALS[kind].column in closing.day.extras for kind in kinds.values())
            if not kinds:
                self.days.pop(group, None)
            elif is_heard or (group in self.days and not _is_excused(closing, view)):
                self.days[group] = (self.days.get(group, "") + (HEARD if is_heard else MISSED))[-REMEMBERED:]
            days = self.days.get(group, "")
            before = days.rstrip(MISSED)
            missed, longest = len(days) - len(before), max(map(len, before.split(HEARD)))
            if missed > GIVEN_UP:
                del self.days[group]
                outcome = Outcome.PASSED
            elif before[-LATELY:].count(HEARD) >= LEAST_DAYS and missed >= WAIT * (1 + longest):
                overdue, stopped = max(overdue, missed), [*stopped, *kinds]
        if self.is_told == bool(overdue):
            return []
        self.is_told = bool(overdue)
        if not overdue:
            return [Ending(EPISODE, closing.now, outcome)]
        since = time_at(closing.day.number + 1 - overdue, DAY_STARTS, view.context.zone)
        last = max(sorted(stopped), key=lambda name: view.timeline.body.gauges[name].last_at)
        return [Finding(EPISODE, WEARABLE_STOPPED, Topic.SENSOR, Level.NOTICE, closing.now, since, last)]


def _worn(now: float, view: View) -> dict[str, dict[str, Kind]]:
    """The kinds of the worn sensors that have not been taken away. Every export ends, so its sensors are left out."""
    gauges = view.timeline.body.gauges
    makers = tuple(name.removesuffix(end) for name in gauges for end in _OF_AN_EXPORT if name.endswith(f" {end}"))
    groups: dict[str, dict[str, Kind]] = {"streams": {}, "daily": {}}
    for name, gauge in gauges.items():
        kind = view.home.sensors[view.home.numbers[name]].kind
        is_worn = gauge.is_stream or kind in (Kind.RESTING_PULSE, *TOTALS)
        if is_worn and kind in VITALS and not name.startswith(makers) and not view.context.is_removed(name, now):
            groups["streams" if gauge.is_stream else "daily"][name] = kind
    return groups


def _is_excused(closing: Closing, view: View) -> bool:
    """They were away, or its readings may not have been able to reach us."""
    noon = closing.now - DAY
    is_marked = any(view.marked_until(kind, noon) > noon for kind in (MarkKind.AWAY, MarkKind.IGNORE))
    return is_marked or any(gap.start <= noon < gap.end for gap in view.context.unwatched)
