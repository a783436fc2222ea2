"""Units of power, current and flow, and the level above which a thing is in use."""

import numpy as np

from hearthwatch.model.arrays import Flags, Floats
from hearthwatch.model.clock import MINUTE
from hearthwatch.model.sensor import Kind, Sensor

WATTS = {"w": 1.0, "kw": 1000.0}
LITRES_A_MINUTE = {"l/min": 1.0, "lpm": 1.0, "l/s": 60.0, "l/h": 1 / 60, "ml/s": 0.06, "gal/min": 3.785, "gpm": 3.785}
LITRES_A_MINUTE |= dict.fromkeys(("m³/h", "m3/h"), 1000 / 60)
STANDBY_WATTS, _HOB_IDLE_WATTS = 5.0, 100.0
# For a hob alone. An amp counts for few watts, since an idle one's filters draw current that does no work.
_HOB_IDLE_AMPS = 1.5
AMPS = dict.fromkeys(("a", "amp", "amps"), _HOB_IDLE_WATTS / _HOB_IDLE_AMPS)
AMPS["ma"] = AMPS["a"] / 1000
# Above a hob's clock, lamp and electronics, and a tap's drip. A light's level is its brightness.
_IDLE = {Kind.HOB: _HOB_IDLE_WATTS, Kind.TAP: 0.5, Kind.PLUG: STANDBY_WATTS, Kind.APPLIANCE: STANDBY_WATTS}
_PAUSES = {Kind.HOB: 15 * MINUTE, Kind.TAP: MINUTE, Kind.PLUG: 5 * MINUTE, Kind.APPLIANCE: MINUTE}


def is_on(sensor: Sensor, values: Floats) -> Flags:
    """For values that are not NaN. An amount without a unit is in watts, or litres a minute."""
    in_use = values * (sensor.per_unit or 1.0) > _IDLE.get(sensor.kind, 0.0)
    return np.asarray(in_use if sensor.is_metered else in_use | (values == 1))


def pause_of(sensor: Sensor) -> float:
    """The longest break within one use, as when a thermostat cycles."""
    return _PAUSES.get(sensor.kind, 0.0)
