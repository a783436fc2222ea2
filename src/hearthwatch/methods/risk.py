"""Contextual risk outdoors, after Williams, Ware and Müller (2018), section 3.4.

As in the paper, risk builds up off known ground, faster in a worse context; it falls on the way home, and is reset on
a known route. The paper gives no formula. Here each concern gathers weighted minutes, and is measured against a bar
that is low for someone who keeps to their routes and higher for someone who often roams. A risk of 1 is urgent.
"""

import math
from dataclasses import dataclass, field

from hearthwatch.methods.exposure import ramp
from hearthwatch.methods.risk_terms import ANYWHERE, ON_FOOT, Concern, Setting
from hearthwatch.methods.strides import Manner, Stride
from hearthwatch.methods.travel import DIRECT, RANDOM
from hearthwatch.model.clock import HOUR, MINUTE

OTHERS_COUNT = 0.5  # beside the greatest concern
DOORSTEP_M, NEAR_HOME_M, FAR_FROM_HOME_M, WALK_HOME_M = 150.0, 550.0, 1200.0, 3000.0
HOMEWARD = 0.6  # the cosine of about 50 degrees
CARRIED_AFTER, UNSEEN_RIDE_M = 2 * MINUTE, 2000.0
SHORT_RIDE = (4 * MINUTE, 10 * MINUTE)  # such as past their usual stop, and too short for a notice
WALKING_PACE = (0.5, 1.5)  # metres a second, across a gap
LONG_WALK = HOUR
Rates = dict[int, float]  # the weighted minutes that each concern gains in a minute


@dataclass(slots=True)
class Spell:
    """A time of concern, from leaving known ground until they are safely back on it."""

    since: float
    is_afar: bool = False  # beyond a walk from home
    is_usual_district: bool = True
    is_all_by_night: bool = False
    left_by_night: bool = False  # from home
    minutes: list[float] = field(default_factory=lambda: [0.0] * len(Concern))
    peaks: list[float] = field(default_factory=lambda: [0.0] * len(Concern))
    off_since: float = math.inf
    halted_at: float = 0.0
    last_at: float = 0.0  # of the latest fix that was not safe
    fixes: float = 0  # that gave concern; one that only repeats the last counts half
    fixes_off: int = 0  # in a row
    safe_for: float = 0.0
    rested_for: float = 0.0
    ridden_for: float = 0.0  # off known ground
    has_walked: bool = False
    is_vague: bool = False  # a coarse position that nothing led to, as a mast or a wireless network gives
    pattern: int = DIRECT  # the latest other than direct

    @classmethod
    def begin(cls, at: float, setting: Setting) -> "Spell":
        is_afar, at_night = WALK_HOME_M < setting.from_home_m < math.inf, setting.night == 1
        return cls(at, is_afar, setting.is_usual_district, at_night, at_night and setting.from_home_m < NEAR_HOME_M)

    def after_rest(self, at: float, setting: Setting) -> "Spell":
        """The next one, for someone who has slept or stayed where they are."""
        spell = Spell.begin(at, setting)
        spell.ridden_for = math.inf if self.is_carried else 0.0
        spell.minutes[Concern.LATE], spell.is_vague = self.minutes[Concern.LATE], self.is_vague
        return spell

    @property
    def is_confirmed(self) -> bool:
        """Whether it rests on more than one fix."""
        return self.fixes >= 2 and self.fixes_off != 1

    @property
    def is_carried(self) -> bool:
        return self.ridden_for >= CARRIED_AFTER

    @property
    def shortness(self) -> float:
        """Of the ride, from 0 to 1."""
        return 1 - ramp(self.ridden_for, *SHORT_RIDE)

    @property
    def strayed(self) -> float:
        return self.peaks[Concern.ASTRAY] + self.peaks[Concern.AFAR]

    def shares(self, bars: list[float]) -> list[float]:
        """Of their bars, for the concerns that make up the risk."""
        return [minutes / bar for minutes, bar in zip(self.minutes[: Concern.RIDE], bars, strict=False)]

    def risk(self, bars: list[float]) -> float:
        shares = self.shares(bars)
        worst = max(shares[ON_FOOT])
        return max(*shares, worst + OTHERS_COUNT * (sum(shares[ON_FOOT]) - worst))

    def take(self, at: float, stride: Stride, setting: Setting) -> None:
        if stride.manner is Manner.WALKING and stride.reach_m < _drift_m(setting):
            stride = stride._replace(manner=Manner.STILL, pattern=DIRECT, has_walked=False)
        if stride.unseen:
            self._resume(stride, setting)
        self._describe(at, stride, setting)
        rates = self.rates(stride, setting)
        is_safe = setting.is_known and not rates
        self.safe_for = self.safe_for + stride.seconds + stride.unseen if is_safe else 0.0
        self.last_at = self.last_at if is_safe else at
        self.fixes += bool(rates) / (1 + stride.is_repeat)
        minutes = stride.seconds / MINUTE / (2 if self.fixes_off == 1 else 1)  # they left somewhere in between
        for concern in range(Concern.SILENCE):
            if rate := rates.get(concern, _fading(concern, stride, setting) if self.minutes[concern] else 0.0):
                self.minutes[concern] = max(0.0, self.minutes[concern] + rate * minutes)
                self.peaks[concern] = max(self.peaks[concern], self.minutes[concern])

    def rates(self, stride: Stride, setting: Setting) -> Rates:
        """Empty when there is no concern."""
        is_tireless = stride.manner is Manner.WALKING and stride.afoot_for > LONG_WALK
        return self._on_this_ground(stride, setting) | ({Concern.TIRELESS: 1.0} if is_tireless else {})

    def _on_this_ground(self, stride: Stride, setting: Setting) -> Rates:
        is_homeward = stride.homeward > HOMEWARD
        if stride.manner is Manner.UNSEEN or (stride.manner is Manner.RIDING and not setting.off_m):
            return {}
        if stride.manner is Manner.RIDING:
            return {Concern.RIDE: 0.0 if is_homeward else ramp(setting.off_m, 0, 1000) * (1 + 3 * setting.night)}
        circling = 0.0 if stride.pattern == DIRECT else setting.pressure * (0.5 if stride.pattern == RANDOM else 1.0)
        is_walking = stride.manner is Manner.WALKING or circling > 0
        is_off = setting.off_m > 0 or (setting.is_ridden and (is_walking or self.strayed > 1))
        rates: Rates = {}
        if circling and not self.is_carried and (is_off or setting.from_home_m > DOORSTEP_M):
            rates[Concern.CIRCLING_ANYWHERE] = circling
            rates[Concern.CIRCLING] = circling if setting.off_m else 0.0  # a lap may take in some known ground
        elif self.is_carried and stride.pattern > RANDOM:  # sightseeing is random too, but goes over no ground twice
            rates[Concern.CIRCLING_ANYWHERE] = circling
        if is_walking and setting.night == 1 and not (is_homeward or self.is_carried):
            rates[Concern.NIGHT_ANYWHERE] = 1.0
        if not is_walking and setting.from_home_m > DOORSTEP_M:
            rates = self._resting(setting)
        if not is_off:
            return rates if is_walking or setting.is_usual_place else rates | {Concern.HALT: setting.pressure}
        if is_homeward and not circling and setting.from_home_m < WALK_HOME_M:
            return dict.fromkeys(range(Concern.SET_DOWN), -1.0)
        return rates | (self._walking(stride, setting, circling) if is_walking else self._stopped(setting))

    def _walking(self, stride: Stride, setting: Setting, circling: float) -> Rates:
        strange = 0.4 + 0.4 * ramp(setting.off_m, 0, 150) + 0.6 * ramp(setting.off_m, 150, 600)
        night = setting.night * (1.0 if setting.off_m else 0.5)
        if self.is_carried:
            pace = setting.pressure * min(strange, 1) * (1 + 1.5 * self.shortness)
            return {Concern.SET_DOWN: pace + circling, Concern.NIGHT: 0.4 * night}
        far = 0.15 + 0.85 * ramp(setting.from_home_m, NEAR_HOME_M, FAR_FROM_HOME_M)
        far *= 1 - 0.4 * ramp(stride.homeward, 0, HOMEWARD)
        far *= 0.7 if self.is_afar and self.is_usual_district else 1
        concern = Concern.AFAR if self.is_afar and not self.is_usual_district else Concern.ASTRAY
        return {concern: setting.pressure * strange * far, Concern.NIGHT: night}

    def _resting(self, setting: Setting) -> Rates:
        """On any ground. Arriving somewhere does not end a walk that left home in the night."""
        rates: Rates = {Concern.LATE: 1.0} if setting.is_late and not self.is_vague else {}
        if self.left_by_night and setting.night == 1 and self.minutes[Concern.NIGHT_ANYWHERE] > 3:
            rates[Concern.NIGHT_ANYWHERE] = 0.5
        return rates

    def _stopped(self, setting: Setting) -> Rates:
        """A position that jumps and then lies still may be a wrong one, so a stop counts for less without a walk."""
        is_out_late = self.minutes[Concern.NIGHT] > 1 and setting.from_home_m < math.inf
        if setting.from_home_m <= DOORSTEP_M or (setting.is_usual_place and not is_out_late):
            return {Concern.STOPPED: 0.0}
        strange = 0.2 + 0.8 * ramp(setting.off_m, 0, 150)
        far = 0.4 + 0.6 * ramp(setting.from_home_m, 2 * DOORSTEP_M, 700)
        if self.is_vague:
            return {Concern.HALT: 0.5}
        if self.is_carried or not self.has_walked:
            return {Concern.STOPPED: strange * far / 3 * self.shortness}
        return {Concern.STOPPED: setting.pressure * strange * far, Concern.NIGHT: setting.night * is_out_late}

    def _describe(self, at: float, stride: Stride, setting: Setting) -> None:
        has_gone = stride.manner is Manner.RIDING or stride.reach_m > DOORSTEP_M
        self.rested_for = 0.0 if has_gone else self.rested_for + stride.seconds + stride.unseen
        self.is_all_by_night = self.is_all_by_night and setting.night > 0
        self.fixes_off = self.fixes_off + 1 if setting.off_m else 0
        is_long_step = stride.manner is Manner.WALKING and stride.seconds >= 4 * MINUTE
        is_long_step = is_long_step and not (setting.night or stride.is_coarse)
        self.has_walked = self.has_walked or stride.has_walked or is_long_step
        is_unexplained = not (self.has_walked or self.ridden_for > 3 * MINUTE or setting.is_usual_place)
        self.is_vague = stride.is_coarse and is_unexplained
        if not setting.is_known:
            self.off_since = min(self.off_since, at)
            self.ridden_for += stride.seconds * (stride.manner is Manner.RIDING)
        if not self.minutes[Concern.HALT]:
            self.halted_at = at
        if stride.pattern != DIRECT:
            self.pattern = stride.pattern

    def _resume(self, stride: Stride, setting: Setting) -> None:
        """Nothing gathers in a gap. Someone who comes out of one far away was driven, unless the pace was a walk's."""
        self.minutes = [minutes * 0.5 ** min(stride.unseen / HOUR, 60) for minutes in self.minutes]
        if stride.unseen < 1.5 * HOUR and WALKING_PACE[0] < stride.unseen_m / stride.unseen < WALKING_PACE[1]:
            self.has_walked = self.has_walked or not stride.is_coarse
        elif stride.unseen_m > UNSEEN_RIDE_M and setting.off_m > NEAR_HOME_M and self.strayed < 3:
            self.ridden_for = math.inf


def _drift_m(setting: Setting) -> float:
    """Fixes drift indoors. Where they may well be in bed, a walk must have covered this much ground to count."""
    return 200.0 if setting.from_home_m == math.inf else 100.0 if setting.night == 1 else 0.0


def _fading(concern: int, stride: Stride, setting: Setting) -> float:
    """The rate for a concern that this stride does not add to."""
    if concern == Concern.HALT:
        return -5.0 if stride.manner > Manner.STILL else -0.5
    if concern not in ANYWHERE and (
        setting.is_known or (concern < Concern.SET_DOWN and stride.manner is Manner.RIDING)
    ):
        return -2.0
    return 0.0 if concern in (Concern.ASTRAY, Concern.RIDE) else -0.5
