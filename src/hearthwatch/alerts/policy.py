"""From findings to alerts: one for each episode, with related findings merged."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import groupby

from hearthwatch.alerts.budget import MEMORY, bar_for
from hearthwatch.alerts.wording import message_for
from hearthwatch.model.alert import Alert, Ending, Finding, Outcome, Topic
from hearthwatch.model.clock import DAY
from hearthwatch.model.context import Context

# A change in the first topic shows in the others too, so a later finding there is the same news.
EXPLAINS = {
    Topic.BATHROOM: {Topic.NIGHT, Topic.SLEEP},
    Topic.SLEEP: {Topic.NIGHT, Topic.ACTIVITY},
    Topic.NIGHT: {Topic.SLEEP},
    Topic.KITCHEN: {Topic.ACTIVITY},
    Topic.OUTINGS: {Topic.ACTIVITY},
}
SAME_ONSET = 3 * DAY


@dataclass(slots=True)
class Open:
    alert: Alert
    episodes: list[str]  # it closes when all of them have ended
    outcome: Outcome = Outcome.RESOLVED


@dataclass(slots=True)
class Policy:
    open: list[Open] = field(default_factory=list)
    learnt_sent_at: list[float] = field(default_factory=list)

    def bar(self, now: float, context: Context) -> float:
        return bar_for(context.limits.alerts_per_month, self.learnt_sent_at, now)

    def decide(self, events: Iterable[Finding | Ending], context: Context) -> list[Alert]:
        """The alerts that open, rise in level or close. Events come in time order."""
        changes: list[Alert] = []
        for _, together in groupby(events, lambda event: event.at):
            learnt = []
            for event in together:
                if isinstance(event, Ending):
                    changes += self._end(event)
                elif event.shifts:
                    learnt.append(event)
                else:
                    changes += self._tell(event, context)
            if learnt:
                changes += self._tell_learnt(learnt, context)
        return changes

    def _holder(self, episode: str) -> Open | None:
        return next((held for held in self.open if episode in held.episodes), None)

    def _end(self, ending: Ending) -> list[Alert]:
        held = self._holder(ending.episode)
        if held is None:
            return []
        held.episodes.remove(ending.episode)
        if ending.outcome is not Outcome.RESOLVED:
            held.outcome = ending.outcome
        if held.episodes:
            return []
        self.open.remove(held)
        return [replace(held.alert, closed_at=ending.at, outcome=held.outcome)]

    def _tell(self, finding: Finding, context: Context) -> list[Alert]:
        held = self._holder(finding.episode)
        if held is None:
            return [self._open([finding], context)]
        if finding.level.rank <= held.alert.level.rank:
            return []
        message = message_for([finding], context)
        held.alert = replace(held.alert, level=finding.level, raised_at=finding.at, message=message)
        return [held.alert]

    def _tell_learnt(self, findings: list[Finding], context: Context) -> list[Alert]:
        news = []
        for finding in sorted(findings, key=lambda finding: -finding.shifts[0].score):
            if not finding.abrupt and (held := self._explanation(finding)):
                held.episodes.append(finding.episode)
            else:
                news.append(finding)
        if not news:
            return []
        now = news[0].at
        self.learnt_sent_at = [*(time for time in self.learnt_sent_at if time > now - MEMORY), now]
        return [self._open(news, context)]

    def _explanation(self, finding: Finding) -> Open | None:
        for held in self.open:
            alert = held.alert
            topics = (alert.topic, *alert.also) if alert.measures else ()
            explained = any(finding.topic in EXPLAINS.get(topic, ()) for topic in topics)
            if explained and abs(finding.since - alert.since) <= SAME_ONSET:
                return held
        return None

    def _open(self, findings: list[Finding], context: Context) -> Alert:
        first = findings[0]
        name = f"{context.person}\n{first.episode}\n{first.at:.3f}"
        alert = Alert(
            id=hashlib.sha256(name.encode()).hexdigest()[:16],
            person=context.person,
            topic=first.topic,
            level=first.level,
            raised_at=first.at,
            message=message_for(findings, context),
            since=min(finding.since for finding in findings),
            also=tuple(dict.fromkeys(other.topic for other in findings if other.topic is not first.topic))[:2],
            measures=tuple(shift.measure for finding in findings for shift in finding.shifts),
            sensor=first.sensor,
        )
        self.open.append(Open(alert, [finding.episode for finding in findings]))
        return alert
