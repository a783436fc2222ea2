"""Files that could be misread without a word. Everyone is simulated."""

import sqlite3
from contextlib import closing
from datetime import date
from zoneinfo import ZoneInfo

import polars as pl
import pytest
from writers_tables import workbook

from hearthwatch.analysis import analyse
from hearthwatch.formats import read, shares, stages
from hearthwatch.formats.files.unpack import files_at
from hearthwatch.model.errors import InputError

UTC = ZoneInfo("UTC")


def told(recording, *columns):
    rows = recording.readings.with_columns(pl.col("time").dt.strftime("%d %H:%M"), pl.col("value").round(1))
    return rows.select(columns).rows() if len(columns) > 1 else rows[columns[0]].to_list()


def apple(me, *records):
    return f'<HealthData><ExportDate value="2025-06-01 12:00:00 +0000"/>{me}{"".join(records)}</HealthData>'


def weighed(day):
    when = f'startDate="2025-05-{day} 08:00:00 +0000"'
    return f'<Record type="HKQuantityTypeIdentifierBodyMass" sourceName="S" unit="kg" value="60" {when}/>'


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Date,Steps,Pulse\n2025-05-20,900,60\n\nJune\nDate,Pulse,Steps\n2025-05-21,61,800", [900, 60, 800, 61]),
        ("Date,Steps,Pulse\n2025-05-20,900,60\nJune,Pulse,Steps\n2025-05-21,61,800", [900, 60, 800, 61]),
        ("Date,Weight (lb)\n2025-05-20,132\nDate,Weight (kg),Pulse\n2025-05-21,60,66", [59.9, 60, 66]),
        ("Date,Pulse\n2025-05-20,60\nDate,Glucose\n2025-05-21,190", [60]),
        ("Date,Pulse,Notes\n2025-05-20,60,\n,,day\n2025-05-21,61,", [60, 61]),
        ("Date,Pulse,Oxygen (L/min),Oxygen,Usual BP,Sleep (1-5),Sleep time\n2025-05-20,60,2,3,120/80,3,22:30", [60]),
        ("Date,Pulse,Pills refused,Meds due,Max,Min\n2025-05-20,60,yes,08:00,24,11", [60]),
        ("Fecha,Alta,Baja\n2025-05-20,128,77", [128, 77]),
        ("Date,Pulse sitting,Pulse standing\n2025-05-20,60,75", [60, 75]),
        ("Date,Medication,Dose,Status\n2025-05-20,Ramipril,5 mg,Missed", [0]),
    ],
)
def test_each_cell_is_read_under_its_own_heading(load, content, expected):
    assert sorted(told(load(content), "value")) == sorted(expected)


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("Weight", ["64kg5", "64kg500", "64 kg 050", "64 kg 500 g", "64 kg 141 lb"], [64.5, 64.5, 64, 64.5]),
        ("Weight", ["10st2", "142 lb 8", "10 st 30 lb"], [64.4, 64.6]),
        ("Temp", ["36°9", "37°C2"], [36.9, 37.2]),
        ("Sleep", ["6h20", "6 h 75"], [380]),
        ("Sleep", ["6.30", "7.45"], [390, 465]),
        ("Sleep", ["6.30", "7.75"], [378, 465]),
        ("Pills", ["tomou", "não tomou", "yes no problems", "no idea"], [None, 0]),
    ],
)
def test_amounts_in_two_parts_and_words_for_doses(load, heading, cells, expected):
    content = f"Date,{heading}\n" + "".join(f"2025-05-2{n},{cell}\n" for n, cell in enumerate(cells))
    assert told(load(content), "value") == pytest.approx(expected, abs=0.11)


@pytest.mark.parametrize(
    ("content", "second"),
    [
        ("Date,Pulse,,Date,Steps\n2025-05-20 07:00,60,,2025-05-23 09:00,900", "23 09:00"),
        ("Pulse,Date,Steps,Date\n60,2025-05-20 07:00,900,2025-05-23 09:00", "23 09:00"),
        ("Date,Pulse,Time,Pulse,Time\n2025-05-20,60,7:00,61,19:00", "20 19:00"),
        ("Date,Time,AM/PM,Pulse\n2025-05-20,7:00,AM,60\n,12:20,PM,61", "20 12:20"),
        ("Date,AM or PM,Pulse\n2025-05-20 7:00,AM,60\n2025-05-20 9:20,PM,61", "20 21:20"),
        ("Date,Period,Time,Pulse\n2025-05-20,morning,7:00,60\n,evening,6:20,61", "20 18:20"),
    ],
)
def test_each_cell_has_its_own_date_and_time(load, content, second):
    assert told(load(content, zone=UTC), "time") == ["20 07:00", second]


@pytest.mark.parametrize("heading", ["Participant ID", "ID", "Client", "record_id", "Subject no."])
def test_a_study_s_people_are_kept_apart(load, heading):
    recording = load(f"{heading},Date,Pulse\n7,2025-05-20,60\n8,2025-05-20,90\n7,2025-05-21,61\n")
    assert told(recording, "person", "value") == [("7", 60), ("8", 90), ("7", 61)]


def test_an_id_that_never_repeats_in_a_long_diary_numbers_its_rows(load):
    recording = load("ID,Date,Pulse\n" + "".join(f"{n},2025-05-{n},60\n" for n in range(10, 25)))
    assert list(recording.sensors) == ["resident"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ID,Date,Pulse\n1,2025-05-20,60\n2,2025-05-21,90", "people or rows"),
        ("Date,Mum pulse,Dad weight (kg)\n2025-05-20,60,90", "two people's"),
        ("Date,Ines BP,Omar BP\n2025-05-20,120/70,160/90", "two people's"),
        ("Name: Ines\nDate,Pulse\n2025-05-20,60\nName: Omar\nDate,Pulse\n2025-05-20,90", "several people"),
        ("Room,Date,Pulse\n3,2025-05-20,60\n4,2025-05-20,90", "several people"),
        (workbook(**{who: [["Date", "Pulse"], ["2025-05-20", 60]] for who in ("Mum", "Dad")}), "several people"),
        ("Date,Sleep\n2025-05-20,7.42", "line 2.*decimal hours, or hours and minutes"),
        ("Date,Weight\n2025-05-20,60 kg\n2025-05-21,133", "line 3.*Add kg or lb"),
        ("+15550100123,Ines,see you\n", "line 1: no time column. Name"),
        ("%PDF-1.7\nInes,see you\n", "dat: not a kind of file that we read. We read"),
        ('{"a":' + "[" * 50_000, "limit of about"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_a_name_in_any_case_is_one_person_and_the_rows_of_others_are_counted(tmp_path):
    (tmp_path / "a.csv").write_text("Date,Name,Weight\n2025-05-20,Ines,130 lb\n2025-05-21,ines ,131 lb\n,Omar,80 kg\n")
    (tmp_path / "b.csv").write_text("time,person,sensor,value\n2025-05-22 08:00,INES,Weight,132\n")
    assert told(read([tmp_path], UTC), "person") == ["Ines", "Ines", "Omar", "Ines"]
    chosen = read([tmp_path], UTC, "iNES")
    assert (told(chosen, "value"), chosen.files[0].skipped) == ([59, 59.4, 59.9], {"about another person": 1})
    how, units = stages.asked(UTC, None, None), {("ines", "weight"): {"lb"}}
    tables = [shares.share_out(file, how, 99, units).tables[0] for file in files_at(tmp_path)]
    own = [shares.Share("", "line", table.rows[shares.group_of("Ines", 99)]) for table in tables]
    assert shares.settle(own, units)[0]["person"].to_list() == ["Ines"] * 3


@pytest.mark.parametrize(
    ("born", "day", "is_one"),
    [(("1940", "1940"), 21, True), (("1940", "1938"), 20, False), (("", ""), 20, True), (("", ""), 21, False)],
)
def test_two_people_s_apple_exports_are_not_joined(tmp_path, born, day, is_one):
    for name, year, first in zip("ab", born, (20, day), strict=True):
        me = f'<Me HKCharacteristicTypeIdentifierDateOfBirth="{year and year + "-01-02"}"/>'
        (tmp_path / name).write_text(apple(me, weighed(first)))
    if is_one:
        assert "1940" not in repr(read([tmp_path], UTC))
    else:
        with pytest.raises(InputError, match="two people's"):
            read([tmp_path], UTC)


def test_a_night_is_on_one_day_whatever_tells_of_it_and_the_first_is_kept(tmp_path):
    (sheet := tmp_path / "a.csv").write_text("Date,Time,Sleep\n2025-05-20,08:00,5\n2025-05-21,,6\n2025-05-22,13:00,7\n")
    nights = (
        '<Record type="HKCategoryTypeIdentifierSleepAnalysis" sourceName="W" value="HKCategoryValueSleepAnalysisAsleep"'
        f' startDate="2025-05-2{n} 00:00:00 +0000" endDate="2025-05-2{n} 0{5 + n}:00:00 +0000"/>'
        for n in range(3)
    )
    (export := tmp_path / "export.xml").write_text(apple("", *nights))
    for files in ([sheet], [export], [sheet, export]):
        days = analyse(files, "UTC").days.select("date", "minutes_asleep").drop_nulls()
        assert days.rows() == [(date(2025, 5, 19 + n), 300 + 60 * n) for n in range(3)]


@pytest.mark.parametrize("lost", [2, 9, 27, 35])
def test_a_history_download_that_was_cut_short_says_so(load, lost):
    whole = "entity_id,state,last_changed\n" + "".join(
        f"binary_sensor.{room}_motion,{state},2025-05-20T0{hour}:00:00.000Z\n"
        for room in ("hall", "kitchen")
        for hour, state in enumerate(("off", "on", "off"))
    )
    assert load(whole[:-1]).readings.equals(load(whole).readings)
    (cut,) = load(whole[:-lost]).files
    assert cut.rows >= 3 and any("cut short" in note for note in cut.guessed)


def test_another_program_s_database_does_not_hide_the_tables_beside_it(tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "pulse.csv").write_text("Date,Pulse\n2025-05-20,60\n")
    with closing(sqlite3.connect(folder / "recipes.db")) as connection:
        connection.execute("CREATE TABLE recipes (name)")
    assert told(read([tmp_path], UTC), "value") == [60]


@pytest.mark.parametrize(
    ("titles", "later", "is_one"),
    [(("Ada", "Bob"), 0, False), (("Mornings", "Evenings"), 0, True), (("First half", "Second half"), 2, True)],
)
def test_a_sheet_for_each_person_is_not_read_as_one_life(load, titles, later, is_one):
    sheets = {
        title: [["Date", "Weight (kg)"], *([f"2025-05-{20 + n + start}", weight] for n in range(3))]
        for title, weight, start in zip(titles, (55, 92), (0, later), strict=True)
    }
    if is_one:
        assert len(load(workbook(**sheets)).readings) == 6
    else:
        with pytest.raises(InputError, match=r"'Ada' and 'Bob'.*two people's"):
            load(workbook(**sheets))
