import math
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from hearthwatch.model.context import Limits, Mark, MarkKind, Reminder
from hearthwatch.model.errors import InputError
from hearthwatch.model.guess import guess_sensor
from hearthwatch.model.sensor import Kind, RoomType, Sensor
from hearthwatch.model.settings import Correction, Scheduled, Settings, load_settings

LONDON = ZoneInfo("Europe/London")


def load(folder: Path, text: str) -> Settings:
    path = folder / "home.toml"
    path.write_text(text, encoding="utf-8")
    return load_settings(path)


def utc(text: str) -> float:
    return datetime.fromisoformat(text + "Z").timestamp()


def test_an_empty_file_changes_nothing(tmp_path: Path) -> None:
    settings = load(tmp_path, "\ufeff")
    assert (settings.zone, settings.limits_for("mum"), settings.marks_for("mum", LONDON)) == (None, Limits(), ())


def test_a_person_overrides_everyone(tmp_path: Path) -> None:
    settings = load(
        tmp_path,
        """
        alerts_per_month = 2
        coldest_c = 14
        sensors.x17 = { kind = "motion", room = "Bedroom" }
        [people.mum]
        coldest_c = 16
        sensors.X17 = { kind = "presence" }
        """,
    )
    assert settings.limits_for("dad") == replace(Limits(), alerts_per_month=2, coldest_c=14)
    assert settings.limits_for("mum") == replace(Limits(), alerts_per_month=2, coldest_c=16)
    guessed = {name: guess_sensor(name) for name in ("X17", "Hall")}
    assert settings.sensors_for("dad", guessed)["X17"].kind is Kind.MOTION
    assert settings.sensors_for("mum", guessed) == {
        "X17": Sensor("X17", Kind.PRESENCE, "bedroom", RoomType.BEDROOM, guessed=False),
        "Hall": guessed["Hall"],
    }


def test_dates_are_whole_local_days_and_times_are_exact(tmp_path: Path) -> None:
    settings = load(
        tmp_path,
        """
        visitors = [2025-10-26]
        [people.mum]
        away = [{ from = 2025-06-14, to = "2025-06-15" }]
        ignore = [{ from = 2025-07-01T09:00:00, to = 2025-07-01T12:00:00Z }]
        link_down = { from = 2025-12-01 }
        """,
    )
    long_day = Mark(MarkKind.VISITORS, utc("2025-10-25T23:00"), utc("2025-10-27T00:00"))
    assert settings.marks_for("dad", LONDON) == (long_day,)
    assert settings.marks_for("mum", LONDON) == (
        Mark(MarkKind.AWAY, utc("2025-06-13T23:00"), utc("2025-06-15T23:00")),
        Mark(MarkKind.IGNORE, utc("2025-07-01T08:00"), utc("2025-07-01T12:00")),
        long_day,
        Mark(MarkKind.LINK_DOWN, utc("2025-12-01T00:00"), math.inf),
    )


def test_it_lists_names_that_are_not_in_the_data(tmp_path: Path) -> None:
    settings = load(
        tmp_path,
        'sensors = { hall.room = "a", Hal.room = "a" }\npeople.mum.sensors.Loo.room = "a"\npeople.dda = {}',
    )
    missing = settings.unmatched({"mum": ["Hall"], "dad": ["Loo"]})
    assert missing == ["sensor 'Hal'", "sensor 'Loo' of 'mum'", "person 'dda'"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alert_per_month = 1", "unknown key 'alert_per_month'; the valid keys are alerts_per_month, "),
        ("alerts_per_month = 0", "alerts_per_month: should be greater than or equal to 0.1, not 0"),
        ("coldest_c = 60", "coldest_c: should be less than or equal to 50"),
        ("people.mum.coldest_c = 40", r"people.mum.coldest_c \(40\) should be below hottest_c"),
        ('people.mum.sensors.Hall.kind = "pir"', "people.mum.sensors.Hall.kind: should be 'motion', .*not 'pir'"),
        ('sensors.Hall = "motion"', "sensors.Hall: should be a table"),
        ("away = [{ from = 2025-06-14, to = 2025-06-13 }]", r"away\[1\]: 'to' .* should come after"),
        ('away = ["14/06/2025"]', r"away\[1\].from: should be a date such as"),
        ("away = [{ to = 2025-06-13 }]", r"away\[1\].from: is missing"),
        ("zone = Europe/London", "not valid TOML: .*line 1"),
    ],
)
def test_an_error_names_the_file_the_key_and_the_remedy(tmp_path: Path, text: str, message: str) -> None:
    with pytest.raises(InputError, match=f"home.toml: {message}"):
        load(tmp_path, text)


def test_a_missing_file_is_an_input_error(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="No such file"):
        load_settings(tmp_path / "absent.toml")


def test_the_documented_example_loads(tmp_path: Path) -> None:
    page = (Path(__file__).parents[2] / "docs/reference/settings.md").read_text(encoding="utf-8")
    example = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)[0]
    assert load(tmp_path, example).zone == "Europe/London"


def test_a_schedule_gives_reminders_spelt_as_the_home_spells_its_sensors() -> None:
    step = {"name": "pills", "sensor": "pill BOX", "at": "8:30", "days": ["thu", "mon"], "prompt": True}
    settings = Settings.model_validate({"people": {"mum": {"schedule": [step]}}})
    assert settings.reminders_for("mum", ["Pill box"]) == (Reminder("pills", "Pill box", 8.5, (0, 3), True, True),)
    assert settings.reminders_for("dad") == ()
    assert settings.unmatched({"mum": ["Hall"]}) == ["sensor 'pill BOX' of 'mum'"]


@pytest.mark.parametrize("wrong", [{"at": "24:00"}, {"at": 8}, {"days": []}, {"days": ["Monday"]}, {"name": "a\nb"}])
def test_a_bad_step_is_refused_by_its_key(wrong: dict[str, object]) -> None:
    with pytest.raises(ValueError, match=next(iter(wrong))):
        Scheduled.model_validate({"name": "pills", "sensor": "Pillbox", "at": "08:00"} | wrong)


def test_criticality_follows_the_kind_unless_it_is_given() -> None:
    light = Sensor("x", Kind.LIGHT)
    assert light.criticality < Correction(kind=Kind.PILLBOX).apply(light).criticality
    assert Correction(criticality=0).apply(light).criticality == 0
