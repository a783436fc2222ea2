"""When this person is usually asleep."""

from dataclasses import dataclass, field

from hearthwatch.model.clock import DAY_STARTS
from hearthwatch.timeline.grid import SLOTS_AN_HOUR

NIGHTS_KEPT = 28
MIDNIGHT = 20 * SLOTS_AN_HOUR
DEEP_NIGHT_SLOTS = 5 * SLOTS_AN_HOUR
PRIOR_BED, PRIOR_RISE = 19 * SLOTS_AN_HOUR, 27 * SLOTS_AN_HOUR  # 23:00 and 07:00


@dataclass(slots=True)
class Rhythm:
    """Times are slots of the day's grid."""

    beds: list[int] = field(default_factory=list)
    rises: list[int] = field(default_factory=list)
    bed: int = PRIOR_BED  # on most nights they are asleep from then...
    rise: int = PRIOR_RISE  # ...until then
    early_bed: int = PRIOR_BED  # on most nights they are still up then
    late_rise: int = PRIOR_RISE  # on most mornings they are up by then
    deep_night: int = MIDNIGHT  # its start, fixed for as long as that suits them

    def learn_night(self, bed: int, rise: int) -> None:
        self.beds = [*self.beds[1 - NIGHTS_KEPT :], bed]
        self.rises = [*self.rises[1 - NIGHTS_KEPT :], rise]
        if len(self.beds) < 3:
            return
        quarter, beds, rises = len(self.beds) // 4, sorted(self.beds), sorted(self.rises)
        self.early_bed, self.bed = beds[quarter], beds[-1 - quarter]
        self.rise, self.late_rise = rises[quarter], rises[-1 - quarter]
        if self.rise - self.bed < 4 * SLOTS_AN_HOUR:  # irregular sleep: keep the four hours around its middle
            middle = sorted(map(sum, zip(self.beds, self.rises, strict=True)))[len(self.beds) // 2] // 2
            self.bed = min(max(0, middle - 2 * SLOTS_AN_HOUR), 28 * SLOTS_AN_HOUR)
            self.rise = self.bed + 4 * SLOTS_AN_HOUR
            self.early_bed, self.late_rise = min(self.early_bed, self.bed), max(self.late_rise, self.rise)
        if len(beds) >= 5 and self._overlap(self.deep_night) < DEEP_NIGHT_SLOTS / 2:
            centred = min(max(0, (self.bed + self.rise - DEEP_NIGHT_SLOTS) // 2), 27 * SLOTS_AN_HOUR)
            self.deep_night = MIDNIGHT if self._overlap(MIDNIGHT) >= DEEP_NIGHT_SLOTS / 2 else centred

    def _overlap(self, start: int) -> int:
        return min(self.late_rise, start + DEEP_NIGHT_SLOTS) - max(self.early_bed, start)

    def is_night(self, hour: float, margin_hours: float = 0.0) -> bool:
        """Whether this hour of the clock is in the usual night, less a margin at each end."""
        bed, rise = self.bed / SLOTS_AN_HOUR + margin_hours, self.rise / SLOTS_AN_HOUR - margin_hours
        return (hour - DAY_STARTS - bed) % 24 < rise - bed

    def may_be_asleep(self, hour: float, early_hours: float) -> bool:
        """Whether a lull that starts at this hour may be the night's sleep, on a night this much earlier than most."""
        doubt = 2.0 if len(self.beds) < 5 else 0.0
        first = self.early_bed / SLOTS_AN_HOUR - early_hours - doubt
        return (hour - DAY_STARTS - first) % 24 < self.rise / SLOTS_AN_HOUR + 1 - first

    def hours_until_up(self, hour: float) -> float:
        """From an hour in or near the usual night; negative once they are usually up."""
        return (DAY_STARTS + self.late_rise / SLOTS_AN_HOUR - hour + 5) % 24 - 5

    def hours_until_bed(self, hour: float) -> float:
        return 0.0 if self.is_night(hour) else (DAY_STARTS + self.bed / SLOTS_AN_HOUR - hour) % 24
