"""A monitor's state as versioned JSON."""

import json
from typing import Any

from pydantic import TypeAdapter

from hearthwatch.alerts.policy import Policy
from hearthwatch.detectors import DETECTORS
from hearthwatch.model.errors import InputError
from hearthwatch.monitor import State
from hearthwatch.timeline.timeline import Timeline

VERSION = 1
_ADAPTERS: dict[type, TypeAdapter[Any]] = {}


def _adapter(kind: type) -> TypeAdapter[Any]:
    if kind not in _ADAPTERS:
        _ADAPTERS[kind] = TypeAdapter(kind)
    return _ADAPTERS[kind]


def _plain(part: object) -> Any:
    return _adapter(type(part)).dump_python(part)


def save(state: State) -> str:
    """Unknown and endless values are written as NaN and Infinity, which Python's `json` reads back."""
    parts = {
        "version": VERSION,
        "clock": state.clock,
        "timeline": _plain(state.timeline),
        "policy": _plain(state.policy),
    }
    detectors = {name: _plain(detector) for name, detector in state.detectors.items()}
    # A NumPy number that strays in from a loop that is not compiled must not stop the watch.
    return json.dumps(parts | {"detectors": detectors}, separators=(",", ":"), default=lambda number: number.item())


def restore(text: str) -> State:
    """A detector that the saved state lacks starts afresh."""
    saved = json.loads(text)
    if saved["version"] != VERSION:
        raise InputError(f"This state has format {saved['version']}, and we read {VERSION}. Upgrade Hearthwatch.")
    return State(
        clock=saved["clock"],
        timeline=_adapter(Timeline).validate_python(saved["timeline"]),
        detectors={
            name: _adapter(kind).validate_python(saved["detectors"].get(name, {})) for name, kind in DETECTORS.items()
        },
        policy=_adapter(Policy).validate_python(saved["policy"]),
    )
