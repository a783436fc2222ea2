"""Risk along each trip, as in figure 12 of Williams 2018. It is what the live detector worked out, fix by fix."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import numpy as np

from hearthwatch.detectors.bearings import Bearing
from hearthwatch.detectors.lost import Lookout, Lost
from hearthwatch.insights.base import Cell, Chart, Insight, Life, Table, once_a_life
from hearthwatch.insights.options import check_ranges
from hearthwatch.insights.rerun import rerun
from hearthwatch.insights.telling import MOST_ROWS, cell
from hearthwatch.methods.geo import distance_m
from hearthwatch.methods.risk_bars import LEARNT_DAYS
from hearthwatch.methods.risk_terms import Concern
from hearthwatch.methods.travel import PATTERNS
from hearthwatch.model.alert import OUTDOOR_PROMPT, Finding
from hearthwatch.model.clock import HOUR, MINUTE
from hearthwatch.model.errors import InputError, NotEnoughError

SHORTEST_M = 100.0
APART = HOUR  # a longer silence ends a trip
_NO_TRIP = "No trip has been tracked by a phone or tracker."
_BARS = {
    Concern.ASTRAY: "Walking off known ground",
    Concern.AFAR: "The same, far from home",
    Concern.STOPPED: "Stopped off known ground",
    Concern.CIRCLING: "Pacing or lapping off known ground",
    Concern.NIGHT: "Off known ground at night",
    Concern.SET_DOWN: "Walking after an unusual ride",
    Concern.CIRCLING_ANYWHERE: "Pacing or lapping anywhere",
    Concern.NIGHT_ANYWHERE: "Walking anywhere at night",
    Concern.TIRELESS: "Walking on after an hour without rest",
    Concern.LATE: "Away from home at night",
    Concern.RIDE: "Riding off known ground (a notice)",
    Concern.HALT: "Stopped on a usual route (a notice)",
}


@dataclass(frozen=True)
class Options:
    trip: int = 0  # the number of the trip to show; 0 for the riskiest
    coordinates: bool = False

    def __post_init__(self) -> None:
        check_ranges(self, trip=(0, 1_000_000))


class Moment(NamedTuple):
    at: float
    lat: float
    lon: float
    risk: float  # 1 is urgent
    is_known: bool  # the ground
    from_home_m: float  # NaN while home is unknown
    manner: str  # "unseen", "still", "walking" or "riding"
    pattern: str
    celsius: float  # NaN if unknown


class RiskyTrip(NamedTuple):
    """From home or a long silence to the next, so it may take in stops."""

    number: int  # from 1, in order of time
    moments: list[Moment]
    findings: list[Finding]  # that were told to carers on the way

    @property
    def peak(self) -> float:
        return max(moment.risk for moment in self.moments)


class Risks(NamedTuple):
    trips: list[RiskyTrip]
    tracked_days: int
    bars: list[float]  # for each `Concern`, as they stood at the end

    @property
    def riskiest(self) -> RiskyTrip:
        """The latest, among equals."""
        return max(reversed(self.trips), key=lambda trip: (bool(trip.findings), min(trip.peak, 1.0)))


@dataclass(slots=True)
class _RecordingLookout(Lookout):
    trips: list[list[Moment]] = field(default_factory=list)

    def note(self, bearing: Bearing) -> None:
        if bearing.is_home and not self.outing:
            if self.trips and self.trips[-1]:
                self.trips += [[]]
            return
        if not self.trips or (self.trips[-1] and bearing.at - self.trips[-1][-1].at > APART):
            self.trips.append([])
        outing, stride = self.outing, bearing.stride
        risk = outing.spell.risk(outing.bars_at(bearing.at, self.familiar.bars_for(outing.spell))) if outing else 0.0
        from_home = bearing.from_home_m if bearing.from_home_m < math.inf else math.nan
        how = stride.manner.name.lower(), PATTERNS[stride.pattern], self.surroundings.celsius(bearing.known_at)
        self.trips[-1].append(Moment(*bearing[1:4], risk, bearing.is_known, from_home, *how))


@once_a_life
def risks_of(life: Life) -> Risks:
    """Raises `NotEnoughError` if there is no trip. Ground is learnt from the start of the period that `life` covers."""
    if not len(life.fixes):
        raise NotEnoughError(_NO_TRIP)
    step = rerun(life, lost=Lost(lookout=_RecordingLookout()))
    lookout = cast(_RecordingLookout, cast(Lost, step.state.detectors["lost"]).lookout)
    walks = [moments for moments in lookout.trips if moments and _reach_m(moments) > SHORTEST_M]
    if not walks:
        raise NotEnoughError(_NO_TRIP)
    told = [finding for finding in step.findings if finding.cause != OUTDOOR_PROMPT]
    ends = [*(moments[0].at for moments in walks[1:]), math.inf]
    trips = [
        RiskyTrip(number, moments, [one for one in told if moments[0].at <= one.at < end])
        for number, (moments, end) in enumerate(zip(walks, ends, strict=True), 1)
    ]
    return Risks(trips, lookout.familiar.habit.days, lookout.familiar.bars)


def _reach_m(moments: list[Moment]) -> float:
    lat, lon = np.array([(one.lat, one.lon) for one in moments]).T
    return float(distance_m(lat[0], lon[0], lat, lon).max())


def study(life: Life, options: Options) -> Insight:
    risks = risks_of(life)
    if options.trip > len(risks.trips):
        raise InputError(f"There is no trip {options.trip}. They are numbered from 1 to {len(risks.trips)}.")
    shown = risks.trips[options.trip - 1] if options.trip else risks.riskiest
    began, alerted = life.local(shown.moments[0].at), sum(bool(trip.findings) for trip in risks.trips)
    summary = [
        f"Trips that raised an alert: {alerted or 'none'} of {len(risks.trips):,}.",
        f"Trip {shown.number}, on {began.day} {began:%B %Y} from {began:%H:%M}, reached a risk of {shown.peak:.2f}. "
        "A risk of 1 is urgent.",
    ]
    if risks.tracked_days < LEARNT_DAYS:
        summary.append(
            f"Still learning, with {risks.tracked_days} of {LEARNT_DAYS} tracked days, so risk builds slowly."
        )
    trips = [_trip_row(trip, life) for trip in reversed(risks.trips[-MOST_ROWS:])]
    columns = ("time", "risk", "known_ground", "from_home_m", "manner", "pattern", "celsius")
    columns_shown = (*columns, "lat", "lon") if options.coordinates else columns
    moments = shown.moments[:: math.ceil(len(shown.moments) / MOST_ROWS)]
    along = [_moment_row(moment, life)[: len(columns_shown)] for moment in moments]
    bars = [(name, cell(risks.bars[n]) if risks.bars[n] < math.inf else None) for n, name in _BARS.items()]
    return Insight(
        summary,
        [
            Table("along", f"Along trip {shown.number}", columns_shown, along),
            Table("trips", "The latest trips", ("trip", "start", "minutes", "peak_risk", "alerts"), trips),
            Table("bars", "Weighted minutes before an alert", ("concern", "minutes"), bars),
        ],
        [Chart("along", "line", "time", ("risk",)), Chart("along", "line", "time", ("from_home_m",), "metres")],
    )


def _trip_row(trip: RiskyTrip, life: Life) -> list[Cell]:
    start, end = trip.moments[0].at, trip.moments[-1].at
    told = ", ".join(f"{finding.cause} ({finding.level})" for finding in trip.findings)
    return [trip.number, life.local(start), cell((end - start) / MINUTE, 0), cell(trip.peak, 2), told]


def _moment_row(one: Moment, life: Life) -> list[Cell]:
    how = one.manner, one.pattern, cell(one.celsius)
    where = cell(one.lat, 5), cell(one.lon, 5)
    return [life.local(one.at), cell(one.risk, 2), one.is_known, cell(one.from_home_m, 0), *how, *where]
