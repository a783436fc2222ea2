"""Turns a simulation's days and hours into instants, as seconds since 1970, UTC."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from hearthwatch.model.clock import DAY_STARTS


@dataclass(frozen=True, slots=True)
class Clock:
    first: date
    days: int
    zone: ZoneInfo

    def at(self, day: int, hour: float) -> float:
        """When the wall clock shows `hour` on `day`. Hours past 24 fall on the day after."""
        midnight = datetime.combine(self.first, time(), self.zone)
        return (midnight + timedelta(days=day, hours=hour)).timestamp()

    def weekday(self, day: int) -> int:
        return (self.first.weekday() + day) % 7

    @property
    def start(self) -> float:
        return self.at(0, DAY_STARTS)

    @property
    def end(self) -> float:
        return self.at(self.days, DAY_STARTS)
