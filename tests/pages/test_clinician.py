"""The pages under Trends, on a simulated person."""

import csv
import io
import json
import re
import shutil
import zipfile
from html import unescape

import psutil
import pytest
from browsing import DESKTOP, HOSTILE, PHONE, assert_sound
from live import Household, eventually
from support import at, routine
from vital_lives import STEPS, SYSTOLIC, daily

from hearthwatch.model.clock import date_of, day_of
from hearthwatch.model.errors import BusyError
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import VITALS
from hearthwatch.reports import words
from hearthwatch.reports.figures.measure import Point
from hearthwatch.service.hub import Hub
from hearthwatch.service.rights.access import Role
from hearthwatch.service.studying import studies, study_child
from hearthwatch.service.studying.studies import Question, Studies
from hearthwatch.service.views import trends
from hearthwatch.store import schema
from hearthwatch.store.database import Database
from hearthwatch.web.pages.trends.panels import panel_of

T, DAYS = "/people/1/trends", 62
SECTIONS = ("", "/activities", "/vitals", "/months", "/drifts", "/scores", "/report")


@pytest.fixture(scope="module")
def _lived(_empty_database, tmp_path_factory):
    with Database(shutil.copy(_empty_database, tmp_path_factory.mktemp("lived"))) as db:
        home = Household(db, HOSTILE)
        rows = routine(DAYS) + daily(SYSTOLIC, DAYS, shifts={DAYS - 5: 70}) + daily(STEPS, DAYS)
        home.learn(rows + [(at(day, 12.5), HOSTILE + " lounge motion", None) for day in range(0, DAYS, 2)])
        home.doctor = home.carer("Doc", level="home", role=Role.CLINICIAN)
    return home


@pytest.fixture
def lived(_lived, tmp_path):
    with Database(shutil.copy(_lived.db.path, tmp_path / "lived.db")) as db:
        home = Household.__new__(Household)
        vars(home).update(vars(_lived), db=db, hub=Hub(db, _lived.clock))
        yield home


@pytest.fixture
def asked(monkeypatch):
    """The questions that reached the child, whose work is done in this process."""
    questions = []

    def ask(self, question):
        questions.append(question)
        return json.loads(study_child.reply(self._address, question))

    monkeypatch.setattr(Studies, "_ask_child", ask)
    return questions


@pytest.fixture
def doctor(serve, lived, asked):
    return serve(lived.hub).client(lived.doctor)


def figures(reply):
    found = re.findall(r'<h2>([^<]+)<(?:(?!<h2>).)*?<script type="application/json">(.*?)</script>', reply.text, re.S)
    return {title.strip(): json.loads(text) for title, text in found}


def dated(home, day):
    return date_of(day_of(at(day, 12), home.person.zone))


def test_every_page_is_sound_and_a_study_fills_itself_in(serve, lived, asked):
    page = serve(lived.hub).open(lived.doctor, T + "/scores")
    page.get_by_label("What happened").fill(HOSTILE)
    page.get_by_role("button", name="Add event").click()
    page.get_by_label("Score", exact=True).fill("27")
    page.get_by_role("button", name="Add score").press("Enter")
    page.get_by_text("The score has been added.").wait_for()
    for section in SECTIONS:
        page.goto(T + section + "?level=3" * (section == "/drifts"))
        page.locator("[data-working]").wait_for(state="detached", timeout=120_000)
        assert page.locator(".problem, .empty").count() == 0
        assert bool(page.locator(".plot").count()) == (section not in ("/drifts", "/report"))
        assert page.locator(".plot").count() == page.locator("figcaption", has_text=re.compile(r"\d")).count()
        if section not in ("/months", "/report"):
            assert HOSTILE in page.locator("main").inner_text()
        assert_sound(page, [PHONE if section else DESKTOP])


def test_a_figure_has_the_stored_days_and_their_band_and_needs_no_study(doctor, lived, asked):
    first, last = dated(lived, 40), dated(lived, 46)
    reply = doctor.get(T, params={"from": first, "to": last})
    band, usual, _, points = figures(reply)["Time in the kitchen"]["data"]
    stored = [day.detail.values["kitchen_minutes"] for day in lived.days() if first <= date_of(day.number) <= last]
    assert (points["x0"], points["y"]) == (str(first), stored)
    assert min(band["y"][:-1]) < min(usual["y"]) <= max(usual["y"]) < max(band["y"][:-1])
    assert f"Over 7 days the median was {words.amount(sorted(stored)[3], 'minutes')}" in reply.text
    assert asked == []


def test_a_day_that_was_hardly_covered_is_a_gap_and_the_start_is_learning(doctor, lived):
    reply = doctor.get(T, params={"from": dated(lived, -3), "to": dated(lived, 3)})
    before, first, *_ = figures(reply)["Time in the kitchen"]["data"][-1]["y"]
    assert lived.days()[0].coverage < 0.1 and before is None and first > 0
    assert "still learning" in reply.text


def test_over_a_long_period_the_line_averages_four_weeks_and_breaks_at_a_long_gap():
    values = [10.0] * 100 + [290.0] + [10.0] * 50 + [None] * 40 + [20.0] * 50
    points = [Point(date_of(20_000 + n), value, None, None, None, "ordinary") for n, value in enumerate(values)]
    *_, line, days = panel_of("Outings", points, "count").figure["data"]
    assert ([line["y"][n] for n in (100, 170, 220)], days["y"]) == ([20, None, 20], values)


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("from=soon", "in full"),
        ("from=2025-04-02&to=2025-04-01", "no later than 1 Apr 2025"),
        ("days=0", "whole number"),
        ("days=9999", "up to 6 years"),
        ("to=0001-01-01", "in full"),
    ],
)
def test_a_bad_period_says_what_to_fix_and_shows_the_default(doctor, query, said):
    reply = doctor.get(f"{T}?{query}")
    assert said in reply.text and "Time in the kitchen" in figures(reply)


def test_a_person_with_no_readings_has_empty_pages(site, home, asked):
    client = site.client(home.carer("Doc", level="home", role=Role.CLINICIAN))
    for section in SECTIONS[:-1]:
        reply = client.get(f"{T}{section}?wait=1")
        assert (reply.status_code, 'class="empty"' in reply.text) == (200, True), section
    reply = client.get(T + "/report/html")
    assert (reply.status_code, "nothing to report" in reply.text) == (422, True)


def test_a_grant_decides_what_is_shown_and_done(serve, lived, asked):
    site = serve(lived.hub)
    site.client(lived.doctor).send_form(T + "/events", name="Hospital", **{"from": dated(lived, 58)})
    alerts, days, home = (site.client(lived.carer(level, level=level)) for level in ("alerts", "daily", "home"))
    paths = [T + one for one in (*SECTIONS, "/report/fhir", "/export/days", "/export/readings")]
    assert {alerts.get(path).status_code for path in paths} == {403}
    shown = {path.removeprefix(T): reply.text for path in paths if (reply := days.get(path)).status_code == 200}
    assert list(shown) == ["", "/vitals", "/report", "/export/days"]
    assert not re.search("Hospital|Limits|trends/drifts|report/html|export/readings", "".join(shown.values()))
    assert asked == []
    assert days.send_form(T + "/scores", test="MMSE", value="x").status_code == 403
    assert "Set limits" not in home.get(T + "/vitals?wait=1").text
    assert home.send_form(T + "/vitals", vital="pulse", high="100").status_code == 403
    assert site.client().get(T + "/export/days").url.path == "/log-in"
    assert len(lived.rows(schema.entries)) == 1


def test_a_score_that_cannot_be_comes_back_as_typed_and_a_good_one_can_be_removed(doctor, lived):
    for value, said in (("31", "MMSE lies between 0 and 30"), ("nan", "must be a number")):
        reply = doctor.send_form(T + "/scores", test="MMSE", value=value, on="2025-04-01")
        assert (reply.status_code, said in reply.text, f'value="{value}"' in reply.text) == (422, True, True)
    reply = doctor.send_form(T + "/scores", test="MMSE", value="26", on="2025-04-01")
    assert "Latest 26, on 1 Apr 2025" in reply.text
    (entry,) = lived.rows(schema.entries)
    assert "No scores have been entered" in doctor.send_form(T + "/scores/remove", id=entry.id).text


def test_a_new_limit_is_drawn_from_its_day_and_old_readings_keep_the_old_one(doctor, lived):
    assert "should be below the high one" in doctor.send_form(T + "/vitals", vital="systolic", low="190").text
    doctor.send_form(T + "/vitals", vital="systolic", high="150")
    reply = doctor.get(T + "/vitals?wait=1")
    high, low, *_ = figures(reply)["Systolic blood pressure"]["data"]
    assert (set(high["y"][:-1]), high["y"][-1], set(low["y"])) == ({180}, 150, {100})
    assert re.findall(r">(high|low)[^<]*</td>", reply.text) == ["high"]
    assert figures(reply)["Steps"]["data"][-1]["y"][-1] is None  # the day is not over


def test_a_vital_sign_has_a_usual_range_from_before_its_latest_week(doctor):
    assert re.search(r"the usual range was 1[0-3]\d mmHg to 1[3-6]\d mmHg", doctor.get(T + "/vitals").text)
    pulses = [59, 61] * 10 + [90] * 7
    points = [Point(date_of(n), pulse, None, None, None, "ordinary") for n, pulse in enumerate(pulses)]
    ranged = trends.with_usual_range(points, VITALS[Kind.PULSE])
    assert [point.usual is None for point in ranged] == [True] * 14 + [False] * 13
    assert ranged[-1][2:5] == pytest.approx((59.95, 57.9, 62.0), abs=0.01)  # of ten 59s and nine 61s


def test_each_level_of_the_drift_table_includes_those_before_it(doctor):
    def levels(level):
        return re.findall(
            r">(\d)</td></tr>", doctor.get(f"{T}/drifts?wait=1&level={level}").text.split("<details><s")[0]
        )

    everything = levels(3)
    assert set(everything) == {"1", "2", "3"}
    assert [levels(1), levels(2)] == [[one for one in everything if one <= most] for most in "12"]


def test_downloads_need_only_the_cookie_and_a_formula_stays_text(doctor, lived):
    doctor.send_form(T + "/events", name="=1+1", **{"from": dated(lived, 30)})
    doctor.send_form(T + "/report", full_name="=Ada <b>", birth_date="1941-02-03")
    links = map(unescape, re.findall(r'class="button[^"]*" href="([^"]+)"', doctor.get(T + "/report").text))
    html, fhir, tables, days, alerts, readings = replies = [doctor.get(link) for link in links]
    assert all(reply.headers["content-disposition"].startswith("attachment") for reply in replies)
    assert "=Ada &lt;b&gt;" in html.text and '<b id="injected">' not in html.text
    assert fhir.json()["resourceType"] == "Bundle"
    packed = zipfile.ZipFile(io.BytesIO(tables.content))
    texts = [packed.read(name).decode() for name in packed.namelist() if name.endswith(".csv")]
    texts += [days.text, alerts.text, readings.text]
    cells = {cell for text in texts for row in csv.reader(io.StringIO(text)) for cell in row}
    assert {"'=1+1", "'" + HOSTILE} <= cells and not any(cell.startswith("=") for cell in cells)
    assert "export of readings" in {row.what for row in lived.rows(schema.looks)}


def test_an_answer_is_kept_until_something_that_it_rests_on_changes(serve, lived, asked):
    site = serve(lived.hub)
    client, path = site.client(lived.doctor), T + "/activities?days=7&wait=1"
    client.get(path)
    lived.send([(lived.clock.now - 1, "Kitchen", None)])
    assert "On a usual day" in client.get(path).text and len(asked) == 1
    site.client(lived.carer("Cat", level="location")).get(path)
    client.send_form(T + "/vitals", vital="pulse", high="100")
    client.get(path)
    assert [question.with_location for question in asked if question.name == "activities"] == [False, True, False]


def test_a_study_that_fails_says_so_on_a_page_that_still_works(doctor, monkeypatch):
    monkeypatch.setattr(Studies, "_ask_child", lambda *_: {"fault": "KeyError"})
    reply = doctor.get(T + "/vitals?wait=1")
    assert "A fault kept this from being worked out" in reply.text and "Systolic blood pressure" in figures(reply)


def test_one_child_answers_several_pages_and_then_leaves(lived, monkeypatch):
    def children():
        return {one.pid for one in psutil.Process().children()} - others

    others, worker = {one.pid for one in psutil.Process().children()}, Studies(lived.db)
    question = Question(1, "vitals", {}, at(50, 0), at(55, 0))
    assert worker.soon(question, 1).result(120)["enough"]
    (child,) = children()
    assert worker.soon(question, 2).result(120)["enough"] and children() == {child}
    monkeypatch.setattr(studies, "WARM_FOR", 0.05)
    monkeypatch.setattr(studies, "MOST_WAITING", 1)
    psutil.Process(child).suspend()
    work = worker.soon(question, 3)
    with pytest.raises(BusyError):
        worker.soon(question, 4)
    psutil.Process(child).resume()
    assert work.result(120)["enough"]
    eventually(lambda: not children())


def test_no_title_means_one_thing_under_daily_and_another_under_activities(doctor):
    daily, activities = (set(figures(doctor.get(T + path))) for path in ("", "/activities?wait=1"))
    assert "Time in the kitchen, by whole stays" in activities
    assert not daily & activities
