import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from hearthwatch.formats import Recording, read

Load = Callable[..., Recording]
DATA = Path(__file__).parents[3] / "shared" / "data"


@pytest.mark.parametrize(("gap", "separator"), [(",", ","), (" ", "\t")])
def test_casas_on_and_off_mean_motion(load: Load, gap: str, separator: str) -> None:
    events = ["KitchenAStove ON Cook", "OutsideDoor ON", "OutsideDoor OPEN", "BedroomBDoor OFF", "T001 21.5", "L001 ON"]
    recording = load("\n".join(separator.join([f"2020-01-15{gap}08:00:00.5", *event.split()]) for event in events))
    assert [(s.name, s.kind, s.room, s.guessed) for s in recording.sensors["resident"].values()] == [
        ("KitchenAStove", "motion", "kitchen", True),
        ("OutsideDoor motion", "motion", "entrance", True),
        ("OutsideDoor", "door", "", True),
        ("BedroomBDoor", "motion", "bedroom b", True),
        ("T001", "temperature", "", True),
        ("L001", "light", "", True),
    ]
    assert recording.readings.row(0)[1:] == (datetime(2020, 1, 15, 8, 0, 0, 500_000, UTC), "KitchenAStove", 1, "Cook")


@pytest.mark.skipif(not DATA.is_dir() and not os.environ.get("CI"), reason="the public data sets are absent")
@pytest.mark.parametrize(
    ("file", "zone", "expected"),
    [
        ("tihm/Activity.csv.xz", "Europe/London", ("TIHM", 504_375, 28, {"motion", "door", "fridge"})),
        ("casas/aruba-2011-03-15.csv", "America/Los_Angeles", ("CASAS", 10_648, 1, {"motion", "door"})),
        ("casas/tm000-week.txt", "America/Los_Angeles", ("CASAS", 21_968, 1, {"motion"})),
    ],
)
def test_real_files_are_read_whole(file: str, zone: str, expected: tuple[object, ...]) -> None:
    recording = read([DATA / file], ZoneInfo(zone))
    sensors = [sensor for own in recording.sensors.values() for sensor in own.values()]
    [summary] = recording.files
    assert (summary.format, summary.rows, len(recording.sensors), {sensor.kind for sensor in sensors}) == expected
    assert summary.skipped == {}
    assert all(sensor.shows_life for sensor in sensors)
