"""A carer's first page and an alert's page, for simulated people."""

import re

import pytest
from browsing import DESKTOP, HOSTILE, PHONE, assert_sound
from live import Household
from playwright.sync_api import expect
from support import HOUR, at, collapse, routine, walk, without
from walker import leap, stream, walker

from hearthwatch.model.context import MarkKind
from hearthwatch.service.messages import answers, links
from hearthwatch.service.rights.access import Role
from hearthwatch.service.views.today import day_beside_usual
from hearthwatch.store import marks, schema
from hearthwatch.web.day_picture import picture_of

UPDATE = {"X-Update": "1"}


def begin(home):
    home.clock.now = at(0, 9)
    home.learn(walk(at(0, 9), "Kitchen", "Lounge"))


def smoke(home, name="Smoke Alarm"):
    home.send([(home.clock.now, name, 1)])
    return home.alerts("home")[-1]


def stillness(home):
    home.learn(collapse(routine(9), at(8, 15), "Kitchen")[0])
    while not home.alerts():
        home.wait_until(home.rows(schema.monitors)[0].due_at)
    return home.alerts()[0]


def update(page):
    """Without waiting for the timer."""
    page.wait_for_load_state()
    with page.expect_response(lambda reply: "x-update" in reply.request.headers):
        page.evaluate("dispatchEvent(new Event('online'))")


def withdraw(home):
    with home.db.write() as connection:
        connection.execute(schema.grants.delete())


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_a_reading_becomes_an_alert_on_an_open_page_and_is_acknowledged(serve, db, size):
    home = Household(db, HOSTILE)
    site, cal, dee = serve(home.hub), home.carer("Cal", level="home"), home.carer("Dee")
    begin(home)
    page, other = site.open(cal, "/people/1", size), site.open(dee, "/people/1", size)
    expect(page.locator("#standing")).to_contain_text("Still learning")
    page.get_by_text("Has visitors").click()
    page.get_by_role("button", name="For 3 hours").focus()
    alert = smoke(home, "Smoke Alarm " + HOSTILE)
    expect(page.locator("#standing")).to_contain_text("Act now", timeout=30_000)  # by itself
    expect(page.get_by_role("button", name="For 3 hours")).to_be_focused()
    assert_sound(page, [size])
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.locator("#answer")).to_contain_text("Cal acknowledged this")
    assert page.get_by_text("Snooze").count() == 0
    page.get_by_label("Add a note").fill(HOSTILE)
    home.live([(home.clock.now + 60, "Bathroom", None)])
    home.act(answers.add_note, alert.id, "On my way", home.clock.now, by=dee)
    update(page)
    expect(page.locator("#history")).to_contain_text("On my way")
    expect(page.get_by_label("Add a note")).to_be_focused()
    expect(page.locator("#evidence .plot svg").first).to_contain_text("Bathroom")
    page.get_by_role("button", name="Save note").click()
    expect(page.locator("#history")).to_contain_text(HOSTILE)
    page.wait_for_load_state()
    assert_sound(page, [size])
    update(other)
    expect(other.get_by_role("heading", level=1)).to_contain_text("Cal is dealing with")
    assert home.alerts()[0].repeat_at is None


def test_a_page_that_has_lost_its_connection_or_slept_cannot_tell(site, home):
    begin(home)
    page = site.open(home.carer("Cal"), "/people/1")
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("Cannot tell")
    expect(page.locator("#standing")).to_be_hidden()
    assert page.title().startswith("Cannot tell")
    assert_sound(page, [PHONE])
    page.context.set_offline(False)
    expect(page.locator("#standing")).to_be_visible()
    expect(page.locator("#lost")).to_be_hidden()
    on_waking = """() => {
        const now = Date.now;
        Date.now = () => now() + 3600e3;
        document.dispatchEvent(new Event('visibilitychange'));
        return [document.getElementById('lost').hidden, document.getElementById('standing').offsetHeight];
    }"""
    assert page.evaluate(on_waking) == [False, 0]
    expect(page.locator("#standing")).to_be_visible()
    page.route("**/people/1", lambda route: route.fulfill(body="A hotel's own log-in page"))
    update(page)
    expect(page.locator("#lost")).to_be_visible()
    site.trouble[:] = [one for one in site.trouble if "ERR_INTERNET_DISCONNECTED" not in one]


def test_a_withdrawn_grant_clears_an_open_page(site, home):
    begin(home)
    cal, alert = home.carer("Cal"), smoke(home)
    pages = [site.open(cal, path) for path in ("/people/1", f"/alerts/{alert.id}", "/people")]
    withdraw(home)
    assert site.client(cal).send_form(f"/alerts/{alert.id}/acknowledge").status_code == 404
    for page in pages:
        update(page)
        expect(page.locator("main")).to_contain_text(re.compile("no longer be shared|Nobody is shared"))
        assert "Ada" not in page.content() and "moke" not in page.content()


def test_updates_are_logged_now_and_then_and_each_opening_is(site, home):
    begin(home)
    client = site.client(home.carer("Cal"))
    for headers, wait, lines in ((UPDATE, 0, 1), (UPDATE, 1700, 1), (UPDATE, 200, 2), ({}, 1, 3)):
        home.clock.now += wait
        client.get("/people/1", headers=headers)
        assert len(home.rows(schema.looks)) == lines


def test_each_grant_sees_no_more_than_its_own(site, home):
    alert = stillness(home)
    seen = {}
    for level in ("alerts", "daily", "home"):
        client = site.client(home.carer(level, level=level))
        first, own = client.get("/people/1").text, client.get(f"/alerts/{alert.id}").text
        seen[level] = ["Last sign of life" in first, "A usual day" in first, "A usual day" in own, "Fridge Door" in own]
        files = re.findall(r'"(/static/[^"]+)"', first)
        assert len(first) + sum(len(client.get(one).content) for one in files) < 100_000
    assert seen == {"alerts": [False] * 4, "daily": [True, True, True, False], "home": [True, True, False, True]}
    clinician = site.client(home.carer("Doc", role=Role.CLINICIAN))
    assert "Has visitors" not in clinician.get("/people/1").text
    assert clinician.send_form("/people/1/mark", kind="away", length="open").status_code == 403


def test_a_change_of_habit_and_a_cold_room_have_their_own_pictures(site, home):
    rows = routine(40)
    for night in range(34, 39):
        for hour in (24.2, 24.9, 25.5, 27.8, 28.6):
            rows += walk(at(night, hour), "Bedroom", "Hallway", "Bathroom", "Hallway", "Bedroom")
    rows += [(at(39, 12 + n / 4), "Lounge Temperature", 19 if n < 8 else 9.5) for n in range(40)]
    home.learn(without(rows, at(39, 22)))
    habit, cold = next(row for row in home.alerts() if row.lines[-1]["measures"]), home.alerts("home")[0]
    clients = [site.client(home.carer(level, level=level)) for level in ("alerts", "daily", "home")]
    for alert, words, first in ((habit, "The green band is what is usual", 1), (cold, "by then was 9.5", 2)):
        assert [words in client.get(f"/alerts/{alert.id}").text for client in clients] == [n >= first for n in range(3)]


def test_an_alert_is_snoozed_noted_and_judged_with_who_did_what(site, home):
    path, client = f"/alerts/{stillness(home).id}", site.client(home.carer("Cal"))
    assert "Write the note first" in client.send_form(path + "/note", note=" ").text
    assert "x" * 5000 + "</textarea>" in client.send_form(path + "/note", note="x" * 5000).text
    client.send_form(path + "/note", note="Ringing her")
    assert home.alerts()[0].acknowledged_at is None and home.alerts()[0].repeat_at
    assert client.send_form(path + "/snooze", minutes="1440").status_code == 422
    assert "Snoozed until" in client.send_form(path + "/snooze", minutes="15").text
    client.send_form(path + "/feedback", useful="no")
    text = site.client(home.carer("Dee")).get(path).text
    done = set(re.findall(r"<strong>Cal</strong> ([^<]+)", text))
    assert done == {"added a note", "snoozed for 15 minutes", "found it not useful"} and "Ringing her" in text
    assert path in client.get("/people/1/alerts").text


def test_away_takes_two_taps_and_can_be_undone_or_ended(site, home):
    begin(home)
    page = site.open(cal := home.carer("Cal"), "/people/1")
    page.get_by_text("Away from home").click()
    page.get_by_role("button", name="Until they are back").click()
    expect(page.locator("main")).to_contain_text("Cal marked this")
    assert [(row.kind, row.end) for row in home.rows(schema.marks)] == [("away", None)]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Away from home")).to_be_visible()
    assert home.rows(schema.marks) == []
    client = site.client(cal)
    for _ in range(2):
        client.send_form("/people/1/mark", kind="visitors", length="today")
    (mark,) = home.rows(schema.marks)
    assert mark.end == at(1, 4)
    home.clock.now += 60
    client.send_form("/people/1/end-mark", mark=mark.id)
    assert home.rows(schema.marks)[0].end == home.clock.now
    assert client.send_form("/people/1/mark", kind=MarkKind.IGNORE, length="today").status_code == 422


def test_no_readings_or_a_stopped_service_is_never_all_well(site, home):
    client = site.client(home.carer("Cal"))
    assert "No live readings have come yet" in client.get("/people/1").text
    assert "No live readings have come yet" in client.get("/people/1/alerts").text
    begin(home)
    assert "cannot tell how" not in client.get("/people/1").text
    home.clock.now += 2 * HOUR
    text = client.get("/people/1").text
    assert "cannot tell how" in text and "The service is not running" in text and "Stripes: not watched" in text


def test_time_that_was_not_watched_is_left_out_of_both_days(home):
    home.learn(without(routine(9), at(8, 6)) + walk(at(8, 9), "Kitchen", "Lounge", "Kitchen", step=240))
    with home.db.write() as connection:
        whole = day_beside_usual(connection, home.person, at(8, 9.2), at(8, 9.2))
        marks.add(connection, home.person.id, marks.Marked.PAUSE, at(8, 4), at(8, 9), at(8, 4))
        paused = day_beside_usual(connection, home.person, at(8, 9.2), at(8, 9.2))
    assert re.match(r"Moving about for 10 min .* most days it is 1 h", picture_of(whole, "09:12").summary)
    said = picture_of(paused, "09:12").summary
    assert said.startswith("The home was watched for only 15 min between 04:00 and 09:12. Moving about for 10 min in")
    assert re.search(r"it is (\d+ min to )?1\d min.$", said)
    assert [hour.clock for hour in picture_of(paused, "").hours if hour.is_unwatched] == [4, 5, 6, 7, 8]


def test_the_map_follows_someone_who_is_lost_and_goes_when_the_trip_is_called_fine(site, home):
    life, cal = walker(), home.carer("Cal", level="alerts")
    soon = life.lost[0] + HOUR
    leap(home, life.between(end=soon, readings=False))
    (alert,) = home.alerts("outdoors")
    with home.db.read() as connection:
        link = site.open(None, links.path_for(connection, alert.id, cal))
    expect(link.locator("svg.track")).to_be_visible()
    assert_sound(link, [PHONE])
    link.get_by_role("link", name="Open the full page").click()
    expect(link).to_have_url(re.compile(f"/log-in.*alerts%2F{alert.id}"))
    page = site.open(cal, "/people/1")
    page.get_by_role("link", name="See where they are").click()
    page.wait_for_url(f"**/alerts/{alert.id}")
    assert_sound(page, [PHONE])
    stream(home, life.between(soon, soon + 180, readings=False))
    update(page)
    expect(page.locator("#where")).to_contain_text(f"{home.fixes()[-1].lat:.5f}")
    assert sum(row.how == "page" for row in home.rows(schema.shares)) >= 2
    assert sum("track (page)" in row.what for row in home.rows(schema.looks)) == 1
    page.get_by_role("button", name="The trip was fine").click()
    expect(page.locator("#history")).to_contain_text("said that the trip was fine")
    home.wait_until(home.clock.now + 60)
    update(page)
    expect(page.locator("#where")).to_have_count(0)
    assert "geo:" not in page.content()


def test_an_answered_fall_is_not_all_well_at_once_and_the_note_typed_with_it_is_kept(site, home):
    begin(home)
    cal, fall = home.carer("Cal"), smoke(home, "Fall Detector")
    home.send([(home.clock.now + 1, "Fall Detector", 0)])
    home.wait_until(home.clock.now + 1800)
    client = site.client(cal)
    assert "On my way" in client.send_form(f"/alerts/{fall.id}/acknowledge", note="On my way").text
    assert "and Cal has answered it" in client.get("/people/1").text
    assert "Look today" in client.get("/people").text
    home.learn(walk(home.clock.now + 3 * HOUR, "Kitchen"))
    assert "has answered it" not in client.get("/people/1").text


def test_time_away_and_a_carer_whom_no_message_reaches_are_said_plainly(site, home, hook):
    begin(home)
    home.carer("Dee", hook.url("dee"))
    client = site.client(home.carer("Cal"))
    text = client.send_form("/people/1/mark", kind="away", length="open").text
    assert "is marked as away, so little can be noticed" in text
    assert "No message can reach you yet" in text
    assert "Little can be noticed at home" in client.get("/people").text
