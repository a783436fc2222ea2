"""A daily measure that has moved, up or down, over one night, some days or weeks."""

from dataclasses import dataclass

import numpy as np

from hearthwatch.detectors.base import Closing, Detector, Event, View
from hearthwatch.detectors.evidence import score
from hearthwatch.methods.shift_scan import FIRST, RECENT, USUAL, Z
from hearthwatch.model.alert import Ending, Finding, Level, Outcome, Shift, Topic
from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.model.clock import DAY_STARTS, time_at
from hearthwatch.timeline.history import DAYS_KEPT, WINDOWS, Episode, History
from hearthwatch.timeline.measures import MEASURES, TOPIC_ROWS, from_scale

SETTLES_AFTER = 21  # days after it was told, a change that has lasted is the new normal
ABRUPT_DAYS = 3
TOLD_SCORE, ABRUPT_SCORE = 1.04, 1.0  # for one topic, at the default budget; for each of several at once
MOVED = 2.0  # the z-score at which a measure is taken to share in a change of its topic
AGAIN = 1.15  # how much more a further change needs, while one is open
STRONG = 1.2  # a score
OF_TOPIC = {topic: np.array([measure.topic is topic for measure in MEASURES]) for topic in TOPIC_ROWS}


@dataclass(slots=True)
class Change(Detector):
    def close_day(self, closing: Closing, view: View) -> list[Event]:
        now, bars = closing.now, closing.bars
        history = view.timeline.history
        events: list[Event] = []
        for topic in list(history.changing):
            if outcome := _conclude(history.changing[topic], history):
                events.append(Ending(f"change {topic}", now, outcome))
                del history.changing[topic]
        found = closing.comparison
        scores = score(found)
        if scores.max() < min(TOLD_SCORE * min(bars.values()), ABRUPT_SCORE):
            return events
        for topic, episode in history.changing.items():
            scores[TOPIC_ROWS[topic]] /= AGAIN if history.last_day - episode.told > 3 else AGAIN**2
        sudden = scores[:, :ABRUPT_DAYS].max(axis=1)
        abrupt = [topic for topic, rows in TOPIC_ROWS.items() if sudden[rows].max() >= ABRUPT_SCORE]
        for topic, rows in TOPIC_ROWS.items():
            is_abrupt = len(abrupt) > 1 and topic in abrupt
            if is_abrupt or scores[rows].max() >= TOLD_SCORE * bars[topic]:
                if topic in history.changing:
                    events.append(Ending(f"change {topic}", now, Outcome.CHANGED_AGAIN))
                events.append(self._open(topic, scores, found, is_abrupt, now, view))
        return events

    def _open(self, topic: Topic, scores: Floats, found: Floats, abrupt: bool, now: float, view: View) -> Finding:
        history = view.timeline.history
        rows, today = TOPIC_ROWS[topic], history.last_day
        lead, window = divmod(int(scores[rows].argmax()), scores.shape[1])
        lead, days, found = int(rows[lead]), int(WINDOWS[window]), found[:, window]
        onset = today - (DAYS_KEPT - 1 - int(found[lead, FIRST]))
        moved = [row for row in rows.tolist() if row == lead or abs(found[row, Z]) >= MOVED]
        moved.sort(key=lambda row: -scores[row, window])
        recent, usual = from_scale(found[:, RECENT]).tolist(), from_scale(found[:, USUAL]).tolist()
        shifts = tuple(Shift(MEASURES[r].name, recent[r], usual[r], days, float(scores[r, window])) for r in moved)
        earlier = history.changing.get(topic)
        history.changing[topic] = Episode(
            onset=earlier.onset if earlier else onset,
            told=today,
            lead=lead,
            usual=float(found[lead, USUAL]),
            recent=float(found[lead, RECENT]),
            strong=days == 1 or bool(scores[lead, window] >= STRONG or (earlier and earlier.strong)),
            days=min(max(days, 3), 7),
            moved=sorted({*moved, *(earlier.moved if earlier else ())}),
        )
        since = time_at(onset, DAY_STARTS, view.context.zone)
        return Finding(f"change {topic}", "change", topic, Level.NOTICE, now, since, shifts=shifts, abrupt=abrupt)


def _conclude(episode: Episode, history: History) -> Outcome | None:
    """Whether the change is over or has lasted. Its days then leave the baseline, or become it."""
    age = history.last_day - episode.told
    if age < episode.days:
        return None
    since_told = history.scaled[episode.lead, history.column(episode.told + 1) :].tolist()
    known = [value for value in since_told if value == value]
    moved: Flags = np.zeros(len(MEASURES), np.bool_)
    moved[episode.moved] = True
    if len(known) >= episode.days:
        latest = sum(known[-episode.days :]) / episode.days
        if (latest - episode.usual) / (episode.recent - episode.usual) < 0.35:
            topic = MEASURES[episode.lead].topic
            last_day = history.ended[topic] = history.last_day - episode.days
            # A lone odd day or a mild spell stays, as part of what this person's days can be.
            if episode.strong and last_day - episode.onset >= 2:
                history.forget(OF_TOPIC[topic], episode.onset, last_day)
            return Outcome.RESOLVED
    if age >= SETTLES_AFTER and (len(known) >= 10 or age >= 2 * SETTLES_AFTER):
        history.restart(moved, episode.told)
        return Outcome.NEW_NORMAL
    return None
