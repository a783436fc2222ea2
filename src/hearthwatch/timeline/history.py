"""The recent days that baselines are learnt from."""

from dataclasses import dataclass, field

import numpy as np

from hearthwatch.methods.compiled import compiled
from hearthwatch.methods.shift_scan import Z, scan
from hearthwatch.model.alert import Topic
from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.timeline.measures import MEASURES, SPREADS, TOPIC_ROWS, to_scale, with_every_measure
from hearthwatch.timeline.timing import Timing

DAYS_KEPT = 84
WINDOWS = np.array([1, 2, 3, 4, 5, 7, 10, 14, 21, 28])
_NONE = np.full(len(MEASURES), -1)


@compiled
def _push(table: Floats, values: Floats, wanted: Flags) -> None:
    for row in range(len(table)):
        for column in range(table.shape[1] - 1):
            table[row, column] = table[row, column + 1]
        table[row, -1] = values[row] if wanted[row] else np.nan


@dataclass(slots=True)
class Episode:
    """A change that was told, and is neither over nor yet the new normal."""

    onset: int
    told: int
    lead: int  # the row of the measure that showed it best
    usual: float  # its levels, on the scale
    recent: float
    strong: bool  # far beyond the ups and downs of ordinary life
    days: int  # it is over when this many days look usual again
    moved: list[int]


@dataclass(slots=True)
class History:
    """A row for each measure and a column for each day. A day that was not ordinary is NaN."""

    scaled: Floats = field(default_factory=lambda: np.full((len(MEASURES), DAYS_KEPT), np.nan))
    restarted: Floats = field(default_factory=lambda: np.zeros(len(MEASURES)))  # the day of each one's last restart
    last_day: int = 0
    changing: dict[Topic, Episode] = field(default_factory=dict)  # their days are kept out of the baseline
    ended: dict[Topic, int] = field(default_factory=dict)  # the last day of the latest change that is over
    timing: Timing = field(default_factory=Timing)

    def __post_init__(self) -> None:
        self.scaled, self.restarted = with_every_measure(self.scaled), with_every_measure(self.restarted, 0.0)

    def add(self, day: int, values: Floats, ordinary: Flags) -> None:
        _push(self.scaled, to_scale(values), ordinary)
        self.last_day = day

    def column(self, day: int) -> int:
        return max(0, DAYS_KEPT - 1 - (self.last_day - day))

    def forget(self, measures: Flags, first_day: int, last_day: int) -> None:
        self.scaled[measures, self.column(first_day) : self.column(last_day) + 1] = np.nan

    def restart(self, measures: Flags, day: int) -> None:
        """Days before this one are no guide to these measures: their sensors changed, or there is a new normal."""
        self.scaled[measures, : self.column(day)] = np.nan
        self.restarted[measures] = np.maximum(self.restarted[measures], day)

    def compare(self, at_least: Floats | None = None) -> Floats:
        """Today's scan, with the days of each open episode kept out of its topic's baseline.

        A count that was only partly made can show that today's was high, and nothing else.
        """
        onsets, told = _NONE.copy(), _NONE.copy()
        for topic, day in self.ended.items():
            told[TOPIC_ROWS[topic]] = self.column(day)
        for topic, episode in self.changing.items():
            onsets[TOPIC_ROWS[topic]] = self.column(episode.onset)
            told[TOPIC_ROWS[topic]] = self.column(episode.told)
        found = scan(self.scaled, SPREADS, WINDOWS, onsets, told)
        if at_least is not None:
            scaled = np.column_stack((self.scaled[:, :-1], to_scale(at_least)))
            today = scan(scaled, SPREADS, WINDOWS[:1], onsets, told)
            is_high = today[:, 0, Z] > 0
            found[is_high, :1] = today[is_high]
        return found
