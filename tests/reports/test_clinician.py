"""The clinician's report on simulated people: what it says, and its three forms."""

import csv
import io
import json
import math
import re
import zipfile
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from xml.etree import ElementTree

import polars as pl
import pytest
from fhir.resources.R4B.bundle import Bundle
from support import SHARED, at, needs_shared, routine, walk, without

from hearthwatch.analysis import analyse
from hearthwatch.model.errors import InputError
from hearthwatch.model.settings import Settings
from hearthwatch.reports.clinician import bundle_of, dossier_of, html_of, phrases, tables_of
from hearthwatch.reports.clinician.signs import Seen
from hearthwatch.simulate import Home, Story, simulate

START = date(2025, 3, 3)
NASTY = "=cmd<img src=x onerror=alert(1)>&"
RECORD = {
    "identity": {"full_name": NASTY, "birth_date": "1941-06-14", "record_number": "SIM 123"},
    "scores": [{"test": "moca", "value": 26, "on": "2025-03-10"}, {"test": "TUG", "value": 11.5, "on": "2025-03-10"}],
    "events": [{"name": NASTY, "from": str(START + timedelta(120))}, {"name": "Too early", "from": "2025-03-05"}],
}


@cache
def life(*stories, days=160, **home):
    readings = simulate(stories, days=days, seed=5, start=START, home=Home(**home)).readings
    return analyse(readings, "Europe/London", settings=Settings.model_validate(RECORD)).life()


@pytest.fixture(scope="module")
def wandering():
    return dossier_of(life(Story("night wandering", day=120), vitals=True))


def seen(dossier):
    return {sign.name: sign.seen for sign in dossier.signs}


def test_a_steady_life_has_no_change_and_no_sign():
    dossier = dossier_of(life(sensors=13, daily_care=True))
    assert (dossier.changes, dossier.too_little) == ([], None)
    assert set(seen(dossier).values()) == {Seen.NO, Seen.UNKNOWN}
    assert [name for name, verdict in seen(dossier).items() if verdict is Seen.UNKNOWN] == ["Disorientation"]


def test_night_wandering_is_dated_sized_and_grouped(wandering):
    change = next(change for change in wandering.changes if change.measure == "night_minutes_up")
    assert abs((change.since - START).days - 120) <= 21
    assert 0 < change.low < change.now - change.before < change.high
    assert seen(wandering)["Night wandering"] is Seen.YES
    assert seen(wandering)["Withdrawal"] is Seen.NO
    assert seen(wandering)["Forgetfulness"] is Seen.UNKNOWN


def test_a_decline_over_a_year_is_withdrawal_and_allows_for_the_season():
    dossier = dossier_of(life(Story("slow decline", day=380), days=680))
    change = next(change for change in dossier.changes if change.measure == "movements")
    assert change.now < change.before and change.allows_for_season
    assert abs((change.since - START).days - 380) < 100
    assert seen(dossier)["Withdrawal"] is Seen.YES


def test_an_illness_that_passed_is_an_alert_and_no_lasting_change():
    dossier = dossier_of(life(Story("infection", day=70)))
    assert dossier.changes == []
    assert any("bathroom" in told.alert.message for told in dossier.told)


def test_the_first_page_quotes_an_alert_that_is_still_open():
    dossier = dossier_of(life(Story("infection", day=55), days=60))
    last = [told.alert for told in dossier.told if told.alert.closed_at is None and told.alert.level == "notice"][-1]
    first_page = html_of(dossier).partition("How complete the data was")[0]
    assert "Still open" in first_page and last.message in first_page


def test_each_event_is_compared_if_there_are_days_on_both_sides(wandering):
    assert {one.event.name for one in wandering.comparisons} == {NASTY}
    assert [event.name for event in wandering.events] == ["Too early", NASTY]
    found = {one.trend.name: one for one in wandering.comparisons}
    assert found["night_minutes_up"].found.difference > 0 and not found["weight"].is_clear


def test_a_period_holds_only_its_own_days_alerts_and_readings():
    whole = life(Story("infection", day=70), vitals=True)
    dossier = dossier_of(whole, at(100, 0))
    assert (dossier.first, dossier.events) == (START + timedelta(100), [whole.clinical.events[1]])
    assert all(told.alert.raised_at >= at(100, 0) for told in dossier.told)
    assert min(one.time for one in dossier.vital_readings) >= at(100, 0)
    assert {len(trend.values) for trend in dossier.trends.values()} == {len(dossier.days)}
    with pytest.raises(InputError, match="before the period begins"):
        dossier_of(whole, at(400, 0))


@pytest.mark.parametrize(
    ("stories", "days", "reason"),
    [((), 12, "has 12 days"), ((Story("outage", day=10, days=100),), 120, "of its 120 days are well covered")],
)
def test_too_little_is_said_with_its_reason(stories, days, reason):
    dossier = dossier_of(life(*stories, days=days))
    assert dossier.changes == [] and Seen.YES not in seen(dossier).values()
    assert re.match(f"Not enough to say.*{reason}", phrases.no_change(dossier))
    assert "Not enough to say" in html_of(dossier)
    Bundle.model_validate_json(bundle_of(dossier))


def report_on(rows, **settings):
    table = pl.DataFrame(
        [(float(time), *rest) for time, *rest in rows], {"time": float, "sensor": str, "value": float}, orient="row"
    )
    return dossier_of(analyse(table, "Europe/London", settings=Settings.model_validate(settings)).life())


def each_day(days, hour, *path, step=40):
    return [row for day in days for row in walk(at(day, hour + day * 0.618 % 0.2), *path, step=step)]


def test_a_sensor_that_died_or_was_added_is_no_change_and_is_named():
    rows = without(routine(150), at(90, 0), sensors={"Kitchen"})
    dossier = report_on(rows + each_day(range(110, 150), 13.7, *["Dining Room", "Lounge"] * 30, step=90))
    assert dossier.changes == []
    assert "Kitchen" in {fault.sensor for fault in dossier.completeness.faults}
    assert list(dossier.completeness.added) == ["Dining Room"] and "Time in the kitchen" in dossier.unjudged


def test_care_that_begins_is_left_out_of_both_sides_of_every_comparison():
    rows = routine(150) + each_day(range(90, 150), 17.05, *["Kitchen", "Hallway", "Lounge", "Hallway"] * 20, step=30)
    began = str(START + timedelta(90))
    entered = {"care_visits": [{"at": "17:00", "until": "18:00", "from": began}]}
    assert report_on(rows).changes
    dossier = report_on(rows, **entered, events=[{"name": "Home care", "from": began}])
    assert dossier.changes == [] and Seen.YES not in seen(dossier).values()
    assert dossier.comparisons and not any(one.is_clear for one in dossier.comparisons)


def test_roaming_at_night_is_seen_even_as_a_habit_and_trips_to_the_bathroom_are_not():
    roaming = routine(60) + each_day(range(0, 60, 2), 25, *["Hallway", "Kitchen", "Lounge"] * 8, "Bedroom", step=70)
    trips = [
        each_day(range(60, 110), hour, "Bedroom", "Hallway", "Bathroom", "Hallway", "Bedroom")
        for hour in (24.3, 25.2, 28.3)
    ]
    assert seen(report_on(roaming))["Night wandering"] is Seen.YES
    dossier = report_on(routine(110) + [row for some in trips for row in some])
    assert "night_bathroom_visits" in {change.measure for change in dossier.changes}
    assert seen(dossier)["Night wandering"] is Seen.NO


def test_a_weekly_blood_pressure_is_judged_and_old_data_does_not_reassure():
    cuff = [(at(day, 9), "Systolic blood pressure", 132 + day % 5 + 30 * (day > 180)) for day in range(0, 360, 7)]
    dossier = report_on([*routine(120), *cuff, (at(20, 9), "Body weight", 70)])
    (change,) = dossier.changes
    assert (change.measure, round(change.now - change.before), change.allows_for_season) == ("systolic", 30, False)
    assert set(seen(dossier).values()) == {Seen.UNKNOWN}
    assert "The last was 29 Jun 2025." in dossier.completeness.sentences
    assert phrases.vital(dossier.vitals[-1], dossier) == "Weight: latest 70.0 kg on 23 Mar 2025"


@needs_shared
def test_a_fall_that_later_turned_is_not_given_as_the_level_now():
    dossier = dossier_of(analyse(SHARED / "data/casas/hh102-hourly.csv.xz", "America/Los_Angeles").life())
    fall = next(change for change in dossier.changes if change.measure == "movements" and not change.rose)
    assert (fall.since.year, fall.until.year) == (2013, 2013) and "until" in phrases.change_in_full(fall)


def values_in(node):
    yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from values_in(child)


def test_the_bundle_is_a_valid_document(wandering):
    text = bundle_of(wandering)
    Bundle.model_validate_json(text)
    bundle = json.loads(text)
    composition, patient, *_ = (entry["resource"] for entry in bundle["entry"])
    urls, nodes = [entry["fullUrl"] for entry in bundle["entry"]], list(values_in(bundle))
    assert (bundle["type"], composition["resourceType"]) == ("document", "Composition")
    assert len(set(urls)) == len(urls)
    assert {node["reference"] for node in nodes if isinstance(node, dict) and "reference" in node} == set(urls[1:])
    assert not [node for node in nodes if node in (None, "", [], {})]
    assert (patient["name"], patient["birthDate"]) == ([{"text": NASTY}], "1941-06-14")
    for section in composition["section"]:
        assert {child.tag[-2:] for child in ElementTree.fromstring(section["text"]["div"])} == {"}p"}


def test_the_bundle_codes_vital_signs_and_scores(wandering):
    coded = {}
    for entry in json.loads(bundle_of(wandering))["entry"][3:]:
        coded.setdefault(entry["resource"]["code"]["coding"][0]["code"], []).append(entry["resource"])
    assert coded["72172-0"][0]["valueQuantity"]["value"] == 26
    assert coded["89423-8"][0]["valueQuantity"]["code"] == "s"
    pressures = [one.value for one in wandering.vital_readings if one.kind == "systolic"]
    assert [panel["component"][0]["valueQuantity"]["value"] for panel in coded["85354-9"]] == pressures
    assert all(panel["component"][1]["valueQuantity"]["code"] == "mm[Hg]" for panel in coded["85354-9"])
    assert "8480-6" not in coded and coded["sign-night-wandering"][0]["valueString"] == "seen"


def test_the_dictionary_explains_every_column_and_measure(wandering):
    with zipfile.ZipFile(io.BytesIO(tables_of(wandering))) as archive:
        tables = {name: list(csv.reader(io.StringIO(archive.read(name).decode()))) for name in archive.namelist()}
    explained = {(table, column) for table, column, meaning in tables.pop("dictionary.csv")[1:] if meaning}
    assert explained == {(name, column) for name, rows in tables.items() for column in rows[0]}
    assert all(len(row) == len(rows[0]) for rows in tables.values() for row in rows)
    assert {row[2] for row in tables["daily.csv"][1:]} == {row[1] for row in tables["measures.csv"][1:]}
    assert tables["person.csv"][1][1] == f"'{NASTY}"
    assert all(math.isfinite(float(row[3])) for row in tables["daily.csv"][1:])


def crowded(dossier):
    """With as much as every part of the summary can hold."""
    long = "A very long name that somebody typed " * 5
    record = replace(dossier.record, full_name=long, record_number=long)
    scores = [score._replace(test=test) for score in record.scores for test in type(score.test)]
    return replace(
        dossier,
        record=record.with_scores(scores + [score._replace(day=date(2025, 8, 1)) for score in scores]),
        changes=[
            dossier.changes[0]._replace(label=trend.label, allows_for_season=False) for trend in dossier.trends.values()
        ],
        signs=[sign._replace(seen=Seen.YES, evidence=[long] * 5) for sign in dossier.signs],
        vitals=[dossier.vitals[0]._replace(above=10, below=10)] * 9,
        events=[dossier.events[0]._replace(name=long)] * 9,
        caveats=[long],
        judged=[],
    )


@pytest.mark.parametrize("change", [lambda dossier: dossier, crowded])
def test_the_summary_prints_on_one_page_and_every_trend_marks_the_events(visit, tmp_path, wandering, change):
    dossier = change(wandering)
    (tmp_path / "report.html").write_text(html_of(dossier), encoding="utf-8")
    page = visit(tmp_path / "report.html")
    assert page.inner_text(".whose strong") == dossier.name.strip()
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    letter_less_margins = (279.4 - 24) / 25.4 * 96
    assert (
        page.evaluate("document.querySelector('#summary').getBoundingClientRect().bottom + scrollY")
        < letter_less_margins
    )
    assert page.evaluate("getComputedStyle(document.querySelector('.evidence')).breakBefore") == "page"
    plots = page.locator(".plot").all()
    assert len(plots) > 25
    assert all({"1", "2"} <= set(plot.locator(".annotation-text").all_text_contents()) for plot in plots)
