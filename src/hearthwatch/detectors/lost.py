"""Risk outdoors: one alert for each time that they may be lost. `methods.risk` does the scoring."""

import math
from dataclasses import dataclass, field

from hearthwatch.detectors.base import Closing, Detector, Event, Passage, View
from hearthwatch.detectors.bearings import Bearing, Bearings
from hearthwatch.detectors.familiar import Familiar
from hearthwatch.detectors.outing import Outing
from hearthwatch.detectors.surroundings import Surroundings
from hearthwatch.methods.risk import LONG_WALK, Spell
from hearthwatch.methods.risk_bars import LEARNT_DAYS
from hearthwatch.methods.risk_terms import Concern, Setting
from hearthwatch.methods.strides import FASTEST_WALK, Manner, Stride
from hearthwatch.methods.travel import DIRECT
from hearthwatch.model.alert import DETOUR, Ending, Finding, Level, Outcome, Topic
from hearthwatch.model.clock import DAY, HOUR, MINUTE
from hearthwatch.model.context import MarkKind
from hearthwatch.model.whereabouts import Trip

RESET_AFTER, CLOSES_AFTER = 3 * MINUTE, 6 * MINUTE  # on known ground; merely crossing it is no sign of the way
NEW_GROUND = 5.0  # weighted minutes
LONG_REST, MAYBE_AT_HOME = 4 * HOUR, HOUR
OVERNIGHT = 200.0  # minutes of the night
SILENT_AFTER, SILENT_INTERVALS = 15 * MINUTE, 2.5
STILL_EVERY, STILL_FOR = 5 * MINUTE, DAY  # a phone that pauses is taken to be where it was
DETOUR_STAYS_OPEN = 12 * HOUR  # since an alert that has closed is not sent
DETOURS_APART = 14 * DAY  # a road may be closed, and the new way should then be learnt


@dataclass(slots=True)
class Lookout:
    bearings: Bearings = field(default_factory=Bearings)
    familiar: Familiar = field(default_factory=Familiar)
    surroundings: Surroundings = field(default_factory=Surroundings)
    outing: Outing | None = None
    seen_at: float = 0.0
    silent_at: float = math.inf  # when the phone will count as silent
    is_home: bool = False
    home_at: float = 0.0  # when they last left it
    strayed: tuple[float, float] = (0.0, 0.0)  # when the latest walk off known ground began, and its peak
    detour_at: float = -math.inf
    is_detour_open: bool = False
    stopped: Bearing | None = None  # the latest, if they are out and the phone says nothing while it is still
    still_at: float = math.inf  # when that is next judged

    def watch(self, passage: Passage, view: View) -> list[Event]:
        self.surroundings.take(passage, view)
        events: list[Event] = []
        if len(passage.track.fixes):
            self.familiar.was_tracked = True
            moments: list[tuple[float, Bearing | Trip]] = [
                (one.known_at, one) for one in self.bearings.take(passage.track.fixes, self.familiar, view)
            ]
            moments += [(at, part) for at, _, part in passage.track.changes if isinstance(part, Trip)]
            for now, what in sorted(moments, key=lambda moment: moment[0]):
                events += self._wait(passage.since, now, view)
                events += self._follow(what, view) if isinstance(what, Bearing) else self._arrive(what, now, view)
        return events + self._wait(passage.since, passage.until, view)

    def deadline(self, view: View) -> float:
        return min(self.still_at if self.stopped else math.inf, self._outing_due(view))

    def close_day(self, closing: Closing, view: View) -> list[Event]:
        settled, outing = closing.now, self.outing
        if outing and outing.teaches:
            settled = outing.spell.since  # it may yet raise an alert
        elif outing:
            self.familiar.barred.append((outing.since, closing.now))
        self.familiar.close_day(settled, view.timeline.roaming.home(view.context), view.context.fine_trips)
        self.surroundings.close_day(closing)
        if not self.is_detour_open or closing.now < self.detour_at + DETOUR_STAYS_OPEN:
            return []
        self.is_detour_open = False
        return [Ending(DETOUR, closing.now)]

    def note(self, bearing: Bearing) -> None:
        """Called after each fix that was judged, for whoever wants to show the risk."""

    def _wait(self, since: float, until: float, view: View) -> list[Event]:
        events: list[Event] = []
        while (due := self.deadline(view)) <= until:
            outing, now = self.outing, max(due, since)
            if outing is None or due < self._outing_due(view):
                events += self._stay_put(now, view)
            elif due == self._fine_at(outing, view):
                outing.fine_at = due
                events += outing.end(now, Outcome.FINE)
            elif due == outing.due:
                events += outing.judge(now, self.familiar.bars_for(outing.spell), False)
            elif self.is_home:
                events += self._end_outing(now)
            else:
                self.silent_at = math.inf
                if not any(gap.start <= due and gap.end > self.seen_at for gap in view.context.phone_gaps):
                    events += outing.fall_silent(now, self.familiar.bars_for(outing.spell))
        return events

    def _outing_due(self, view: View) -> float:
        return min(self.silent_at, self.outing.due, self._fine_at(self.outing, view)) if self.outing else math.inf

    def _stay_put(self, now: float, view: View) -> list[Event]:
        """Judges a silence as the fixes that another phone would have sent from the same spot."""
        last, self.stopped = self.stopped, None
        if not last or any(gap.start <= now and gap.end > self.seen_at for gap in view.context.phone_gaps):
            return []
        stride = Stride(Manner.STILL, now - last.known_at, 0.0, 0.0, DIRECT, is_repeat=True)
        bearing = last._replace(known_at=now, at=now, stride=stride)
        if now < self.seen_at + STILL_FOR:
            self.stopped, self.still_at = bearing, now + STILL_EVERY
        return self._assess(bearing, view)

    def _fine_at(self, outing: Outing, view: View) -> float:
        """A moment after the time that was named, which is often that of the alert itself."""
        named = (at + 1 for at in view.context.fine_trips if at >= outing.since)
        return min((at for at in named if at > outing.fine_at), default=math.inf)

    def _follow(self, bearing: Bearing, view: View) -> list[Event]:
        now, stride = bearing.known_at, bearing.stride
        self.seen_at, self.silent_at = now, now + max(SILENT_AFTER, SILENT_INTERVALS * stride.seconds)
        self.home_at, self.is_home = now if self.is_home else self.home_at, bearing.is_home
        may_stop = stride.manner in (Manner.STILL, Manner.WALKING) and not (bearing.is_home or stride.is_coarse)
        self.stopped = bearing if may_stop and view.timeline.roaming.pauses_when_still else None
        self.still_at = self.silent_at
        is_back = bearing.is_home and stride.pattern == DIRECT and stride.afoot_for <= LONG_WALK
        events = self._end_outing(now) if is_back else self._assess(bearing, view)
        self.note(bearing)
        return events

    def _assess(self, bearing: Bearing, view: View) -> list[Event]:
        now, stride = bearing.known_at, bearing.stride
        pressure, night = self.surroundings.at(now, bearing.lat, bearing.lon, view)
        setting = Setting(
            *bearing[-5:], bearing.from_home_m, pressure, night, night == 1 and self._is_late(bearing, view)
        )
        if self.outing is None:
            spell = Spell.begin(bearing.at, setting)
            if not (bearing.off_m or spell.rates(stride, setting)):
                return []
            self.outing = Outing(bearing.at, spell)
        outing = self.outing
        outing.is_announced = view.marked_until(MarkKind.AWAY, now, self.home_at) > now
        outing.spell.take(bearing.at, stride, setting)
        if setting.is_late and outing.spell.minutes[Concern.LATE] >= OVERNIGHT:
            outing.slept_at = (bearing.lat, bearing.lon)
        if outing.spell.safe_for >= (CLOSES_AFTER if outing.told else RESET_AFTER):
            return self._end_outing(now)
        long_rest = LONG_REST if bearing.from_home_m < math.inf else MAYBE_AT_HOME
        if outing.spell.rested_for >= long_rest and not bearing.is_known:
            self._end_spell(outing)
            outing.spell = outing.spell.after_rest(bearing.at, setting)
        if peak := outing.spell.strayed:
            self.strayed = (outing.spell.since, peak)
        return outing.judge(now, self.familiar.bars_for(outing.spell), view.context.prompts_outdoors)

    def _is_late(self, bearing: Bearing, view: View) -> bool:
        """A door sensor tells "out and not back" itself, and can tell a phone that was left somewhere."""
        is_watched = bearing.from_home_m < math.inf and not view.timeline.has_working_door(view.home)
        return is_watched and not self.familiar.sleeps_at(bearing.lat, bearing.lon)

    def _end_spell(self, outing: Outing) -> None:
        spell = outing.spell
        explored = spell.peaks[Concern.RIDE] + spell.peaks[Concern.SET_DOWN] + spell.strayed * outing.teaches
        if explored >= NEW_GROUND and not outing.is_announced:
            self.familiar.habit.note_new_ground()
        for concern, peak in enumerate(outing.spell.peaks if outing.teaches else ()):
            if not (concern == Concern.LATE and outing.slept_at):  # that is learnt of the place alone
                self.familiar.habit.note(concern, peak)

    def _end_outing(self, now: float) -> list[Event]:
        outing, self.outing = self.outing, None
        if outing is None:
            return []
        self._end_spell(outing)
        if outing.slept_at:
            self.familiar.note_bed(outing.slept_at, outing.teaches)
        if not outing.teaches:
            self.familiar.barred.append((outing.since, outing.spell.last_at))
        return outing.end(now)

    def _arrive(self, trip: Trip, now: float, view: View) -> list[Event]:
        """Tells of a walk between two usual places that went a long way round, on new ground."""
        if trip.end == math.inf or trip.distance_m > FASTEST_WALK * (trip.end - trip.start):
            return []
        roaming, familiar = view.timeline.roaming, self.familiar
        start = roaming.place_at(trip.lat, trip.lon, view.context)
        end = roaming.place_at(trip.to_lat, trip.to_lon, view.context) if start else None
        if not (start and end) or start == end or familiar.is_barred(trip.start, trip.end):
            return []
        if self.outing and not self.outing.teaches:
            return []
        peak = self.strayed[1] if self.strayed[0] >= trip.start else 0.0
        if familiar.is_long_way((start, end), trip.distance_m):
            is_fine = any(trip.start <= at <= now for at in view.context.fine_trips)
            if peak >= familiar.bars[Concern.DETOUR] and now > self.detour_at + DETOURS_APART and not is_fine:
                self.detour_at, self.is_detour_open = now, True
                familiar.barred.append((trip.start, now))
                return [Finding(DETOUR, DETOUR, Topic.OUTDOORS, Level.NOTICE, now, trip.start)]
            familiar.habit.note(Concern.DETOUR, peak)
        familiar.learn_way((start, end), trip.distance_m)
        return []


@dataclass(slots=True)
class Lost(Detector):
    lookout: Lookout | None = None  # from the first fix

    @property
    def is_learning(self) -> bool:
        return self.lookout is None or self.lookout.familiar.habit.days < LEARNT_DAYS

    def watch(self, passage: Passage, view: View) -> list[Event]:
        if self.lookout is None:
            if not len(passage.track.heard):
                return []
            self.lookout = Lookout()
        events = self.lookout.watch(passage, view)
        self.deadline = self.lookout.deadline(view)
        return events

    def close_day(self, closing: Closing, view: View) -> list[Event]:
        return self.lookout.close_day(closing, view) if self.lookout else []

    def forget_positions(self, before: float) -> None:
        if self.lookout:
            self.lookout.familiar.forget(before)
            self.lookout.bearings.forget(before)
            if self.lookout.seen_at < before:
                self.lookout.stopped = None
