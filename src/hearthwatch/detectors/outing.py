"""What is said of one time away from known ground: a prompt perhaps, and one alert that may rise in level."""

import math
from dataclasses import dataclass

from hearthwatch.detectors.base import Event
from hearthwatch.methods.risk import Spell
from hearthwatch.methods.risk_terms import ANYWHERE, ON_FOOT, Concern
from hearthwatch.methods.travel import PATTERNS
from hearthwatch.model.alert import OUTDOOR_PROMPT, Ending, Finding, Level, Outcome, Topic
from hearthwatch.model.clock import HOUR, MINUTE

EPISODE, PROMPT_EPISODE = "outdoors", "outdoor prompt"
PROMPT_AT, PROMPT_HOLDS = 0.7, 3 * MINUTE
GRAVE = 4.0  # times the bar for a notice: a halt is then urgent, as is a ride at night
FINE_FOR = 8 * HOUR
_CAUSES = {
    Concern.ASTRAY: "astray",
    Concern.STOPPED: "stopped",
    Concern.NIGHT: "astray_at_night",
    Concern.AFAR: "astray",
    Concern.SET_DOWN: "astray",
    Concern.NIGHT_ANYWHERE: "out_at_night",
    Concern.TIRELESS: "tireless",
    Concern.LATE: "out_late",
}


@dataclass(slots=True)
class Outing:
    """It may last for days, with a new spell after each long rest."""

    since: float
    spell: Spell
    told: Level | None = None
    told_at: float = 0.0
    prompted_at: float | None = None
    due: float = math.inf  # of an urgent alert that waits for a prompt to have its chance
    fine_at: float = -math.inf  # when a carer last said that it was fine
    is_announced: bool = False  # by an "away" mark
    slept_at: tuple[float, float] | None = None

    @property
    def is_fine(self) -> bool:
        return self.fine_at >= self.since

    @property
    def teaches(self) -> bool:
        return self.told is None and (self.is_fine or not self.is_announced)

    def bars_at(self, now: float, bars: list[float]) -> list[float]:
        """On a trip that carers know of, strange ground is no news. Walking about at night still is."""
        if not (self.is_fine or self.is_announced):
            return bars
        night = bars[Concern.NIGHT] if now > self.fine_at + FINE_FOR else math.inf
        return [night if concern is Concern.NIGHT else math.inf for concern in Concern]

    def judge(self, now: float, bars: list[float], may_prompt: bool) -> list[Event]:
        spell, bars = self.spell, self.bars_at(now, bars)
        # An alert that has stood open through a long rest must not hide a walk in the night that follows.
        is_new_night = self.told_at < spell.since and spell.minutes[Concern.NIGHT] >= bars[Concern.NIGHT]
        if (self.told is Level.URGENT and not is_new_night) or not spell.is_confirmed:
            return []
        if self.told is Level.URGENT:
            return [Ending(EPISODE, now, Outcome.CHANGED_AGAIN), *self._raise(now, bars)]
        events: list[Event] = []
        risk, ride = spell.risk(bars), spell.minutes[Concern.RIDE] / bars[Concern.RIDE]
        if may_prompt and risk >= PROMPT_AT and self.prompted_at is None:
            self.prompted_at = now
            events.append(Finding(PROMPT_EPISODE, OUTDOOR_PROMPT, Topic.OUTDOORS, Level.INFO, now, now))
        earliest = now if self.prompted_at is None else self.prompted_at + PROMPT_HOLDS
        self.due = earliest if risk >= 1 else math.inf
        if self.due <= now:
            return events + self._raise(now, bars)
        if spell.is_all_by_night and ride >= GRAVE:
            return events + self._tell("ride", Level.URGENT, now, spell.off_since)
        if ride >= 1 and self.told is None:
            return events + self._tell("ride", Level.NOTICE, now, spell.off_since)
        halt = spell.minutes[Concern.HALT] / bars[Concern.HALT]
        if spell.is_vague:
            is_due = halt >= 1 and self.told is None
            return events + (self._tell("vague", Level.NOTICE, now, spell.halted_at) if is_due else [])
        if halt >= (GRAVE if self.told else 1):
            return events + self._tell("halted", Level.URGENT if halt >= GRAVE else Level.NOTICE, now, spell.halted_at)
        return events

    def fall_silent(self, now: float, bars: list[float]) -> list[Event]:
        spell = self.spell
        on_foot = sum(spell.minutes[ON_FOOT]) + spell.left_by_night * spell.minutes[Concern.NIGHT_ANYWHERE]
        spell.peaks[Concern.SILENCE] = max(spell.peaks[Concern.SILENCE], on_foot)
        is_worrying = spell.is_confirmed and on_foot >= self.bars_at(now, bars)[Concern.SILENCE]
        if self.told is Level.URGENT or not is_worrying:
            return []
        return self._tell("silent_at_risk", Level.URGENT, now, min(spell.off_since, spell.last_at))

    def end(self, now: float, outcome: Outcome = Outcome.RESOLVED) -> list[Event]:
        events = self._end_prompt(now) + ([Ending(EPISODE, now, outcome)] if self.told else [])
        self.told, self.due = None, math.inf
        return events

    def _raise(self, now: float, bars: list[float]) -> list[Event]:
        shares = self.spell.shares(bars)
        worst = Concern(shares.index(max(shares)))
        since = self.spell.since if worst in ANYWHERE else self.spell.off_since
        return self._tell(_CAUSES.get(worst, PATTERNS[self.spell.pattern]), Level.URGENT, now, since)

    def _tell(self, cause: str, level: Level, now: float, since: float) -> list[Event]:
        self.told, self.told_at, self.due = level, now, math.inf
        finding = Finding(EPISODE, cause, Topic.OUTDOORS, level, now, min(since, now))
        return [*(self._end_prompt(now) if level is Level.URGENT else ()), finding]

    def _end_prompt(self, now: float) -> list[Event]:
        was_prompted, self.prompted_at = self.prompted_at is not None, None
        return [Ending(PROMPT_EPISODE, now)] if was_prompted else []
