from collections.abc import Callable
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hearthwatch.formats import Recording, parse_zone, read
from hearthwatch.model.errors import InputError

Load = Callable[..., Recording]


def table(*times: str) -> str:
    return "time;sensor\n" + "".join(f"{time};Hall\n" for time in times)


def utc(recording: Recording, layout: str = "%F %T%.f") -> list[str]:
    return recording.readings["time"].dt.to_string(layout).to_list()


SPELLINGS = [
    "2025-06-14 21:30:00",
    "2025-06-14T21:30",
    "2025-06-14T20:30:00.000Z",
    "2025-06-14T22:30:00+02:00",
    "2025-06-14 15:00:00 -0530",
    "2025-06-14 21:30:00+01",
    "2025-06-14 20:30:00 UTC",
    "2025/6/14 21:30",
    "20250614T203000Z",
    "20250614213000",
    "14/06/2025 21:30",
    "14.06.25 21.30.00",
    "14 Jun 2025 21:30",
    "14-JUN-25 21:30",
    "Saturday, June 14th, 2025 at 9:30 p.m.",
    "Sat, 14 Jun 2025 20:30:00 GMT",
    "1749933000",
    "1749933000000",
    "1749933000000000000",
    "45822,895833333",
]


@pytest.mark.parametrize("spelling", [*SPELLINGS, "6/14/2025 9:30:00 PM"])
def test_it_reads_each_spelling(load: Load, spelling: str) -> None:
    assert utc(load(table(spelling))) == ["2025-06-14 20:30:00"]


@pytest.mark.parametrize("first", range(4))
def test_spellings_and_offsets_may_be_mixed(load: Load, first: int) -> None:
    assert utc(load(table(SPELLINGS[first], *SPELLINGS))) == ["2025-06-14 20:30:00"] * (len(SPELLINGS) + 1)


def test_it_keeps_fractions_and_knows_midnight_from_noon(load: Load) -> None:
    recording = load(table("2025-01-14 12:05:00.25 am", "2025-01-14 12:05 pm"))
    assert utc(recording, "%T%.f") == ["00:05:00.250", "12:05:00"]


def test_typed_date_and_time_columns_join() -> None:
    frame = pl.DataFrame({"date": [date(2025, 6, 14)], "time": [time(21, 30)], "sensor": ["Hall"]})
    assert utc(read([frame], ZoneInfo("Europe/London"))) == ["2025-06-14 20:30:00"]


def test_day_and_month_are_never_guessed(load: Load) -> None:
    either = table("01/01/2025 10:00", "01/02/2025 10:00")
    with pytest.raises(InputError, match=r"line 3: the date '01/02/2025'.*--date-order dmy"):
        load(either)
    assert utc(load(either, date_order="dmy"), "%F")[1] == "2025-02-01"
    assert utc(load(either, date_order="mdy"), "%F")[1] == "2025-01-02"
    assert utc(load(either + "01/13/2025 10:00;Hall"), "%F")[1] == "2025-01-02"
    with pytest.raises(InputError, match="does not fit --date-order dmy"):
        load(either + "01/13/2025 10:00;Hall", date_order="dmy")
    with pytest.raises(InputError, match="has the month first"):
        load(table("13/01/2025 10:00", "01/13/2025 10:00"))
    with pytest.raises(InputError, match="begin or end with the year"):
        load(table("25-06-14 10:00:00"))


def test_only_times_without_an_offset_need_a_zone(load: Load) -> None:
    assert utc(load(table("2025-06-14T20:30:00Z"), zone=None)) == ["2025-06-14 20:30:00"]
    with pytest.raises(InputError, match=r"line 3.*--tz"):
        load(table("2025-06-14T20:30:00Z", "2025-06-14 21:30:00"), zone=None)


@pytest.mark.parametrize(
    ("wall", "expected"),
    [
        ("00:50 01:10 01:50 01:05 01:40 02:10", "23:50 00:10 00:50 01:05 01:40 02:10"),
        ("02:10 01:40 01:05 01:50 01:10 00:50", "02:10 01:40 01:05 00:50 00:10 23:50"),
        ("00:50 01:10 01:50 02:10", "23:50 00:10 00:50 02:10"),
        ("01:10 01:09 01:50", "00:10 00:09 00:50"),
        ("01:50 02:10 00:50 01:40 01:10", "00:50 02:10 23:50 00:40 00:10"),
    ],
    ids=["in order", "newest first", "sorted", "jitter", "shuffled"],
)
def test_file_order_settles_the_repeated_hour(load: Load, wall: str, expected: str) -> None:
    assert utc(load(table(*(f"2025-10-26 {clock}" for clock in wall.split()))), "%R") == expected.split()


def test_one_persons_order_says_nothing_of_anothers(load: Load) -> None:
    rows = "person,time,sensor\na,2025-10-26 01:50,Hall\nb,2025-10-26 01:10,Hall\na,2025-10-26 01:20,Hall"
    assert utc(load(rows), "%R") == ["00:50", "00:10", "01:20"]


def test_a_time_that_the_clocks_skipped_is_kept(load: Load) -> None:
    assert utc(load(table("2025-03-30 00:59", "2025-03-30 01:30", "2025-03-30 02:00")), "%R") == [
        "00:59",
        "01:30",
        "01:00",
    ]


@settings(max_examples=40, deadline=None)
@given(
    st.sampled_from(["Europe/London", "America/Los_Angeles", "Australia/Lord_Howe", "Asia/Kolkata", "Africa/Cairo"]),
    st.lists(st.datetimes(datetime(2023, 1, 1), datetime(2024, 12, 1)), min_size=1, max_size=50),
)
def test_placing_agrees_with_the_standard_library(name: str, walls: list[datetime]) -> None:
    zone, walls = ZoneInfo(name), sorted(walls)
    recording = read([pl.DataFrame({"time": walls, "sensor": "Hall"})], zone)
    assert recording.readings["time"].to_list() == [w.replace(tzinfo=zone, fold=0).astimezone(UTC) for w in walls]


@pytest.mark.parametrize(
    "stray",
    [
        "1970-01-01 00:00:00",
        "0",
        "2000-01-01 00:00:07",
        "2052-06-14 10:00:00",
        "2099-01-01 00:00",
        "9999-12-31 23:59:59",
    ],
)
def test_a_stray_date_is_skipped_and_counted(load: Load, stray: str) -> None:
    recording = load(table("2025-06-14 10:00:00", stray, "2025-06-15 10:00:00"))
    assert utc(recording, "%F") == ["2025-06-14", "2025-06-15"]
    [(reason, count)] = recording.files[0].skipped.items()
    assert count == 1
    assert "line 3" in reason


def test_a_real_recording_years_earlier_is_kept(load: Load) -> None:
    days = [f"{year}-06-{day} 10:00" for year, last in ((2019, 17), (2025, 30)) for day in range(10, last)]
    assert load(table(*days)).files[0].rows == 27


def test_zone_names_take_any_case_and_get_suggestions() -> None:
    assert parse_zone(" europe/LONDON").key == "Europe/London"
    assert parse_zone("utc").key == "UTC"
    for name in ("Europe/Londn", "London"):
        with pytest.raises(InputError, match="Did you mean Europe/London"):
            parse_zone(name)
    for name in ("", "Europe", "../Etc"):
        with pytest.raises(InputError, match="Unknown time zone"):
            parse_zone(name)


def test_times_of_mixed_widths_and_offsets_are_all_read(load: Load) -> None:
    times = ("10:00:00.000+01:00", "04:00:00.000-05:00", "09:00:00+00:00", "14:30:00.000000+0530", "09:00:00.000Z")
    found = load("time,sensor\n" + "".join(f"2025-06-14T{time},Hall\n" for time in times)).readings["time"]
    assert found.dt.to_string("%T%.f").to_list() == ["09:00:00"] * len(times)
