"""The person's own page."""

import pytest
from browsing import HOSTILE, assert_sound
from playwright.sync_api import expect
from support import at, routine, without

from hearthwatch.model.clock import DAY
from hearthwatch.model.settings import Scheduled
from hearthwatch.service.editing import scheduling
from hearthwatch.service.rights import accounts
from hearthwatch.service.rights.access import Role
from hearthwatch.store import schema

ME = "/people/1/me"


@pytest.fixture
def ada(home):
    with home.db.write() as connection:
        return accounts.add(connection, "Ada", Role.PERSON, home.clock.now, home.person)


@pytest.fixture
def asked(site, monkeypatch):
    """Answers for the child process, which takes seconds to start."""
    questions = []

    def answer(question, *_):
        questions.append(question)
        return {"enough": True, "summary": ["You usually open the fridge next.", "The basis."]}

    monkeypatch.setattr(site.gate.studies, "answer", answer)
    return questions


def schedule(home, name, time, sensor="Pillbox", **options):
    home.act(scheduling.add, Scheduled(name=name, sensor=sensor, at=time, **options), None, None, home.clock.now)


def look_again(page):
    page.evaluate("dispatchEvent(new Event('online'))")


def test_before_any_reading_it_claims_nothing(site, ada):
    text = site.client(ada).get("/").text
    assert "Monday night" in text and "12:00 am" in text and "3 March 2025" in text
    assert "Nothing has been collected yet" in text and "cannot tell just now" in text
    assert "Nobody else has looked" in text and "Say whether you agree" in text


def test_only_the_person_and_the_owner_may_see_or_pause(site, home, ada):
    carer = site.client(home.carer("Ben", level="location"))
    refused = [carer.get(ME), carer.send_form(f"{ME}/pause", hours=1), carer.send_form(f"{ME}/resume")]
    assert [reply.status_code for reply in refused] == [403] * 3
    assert home.rows(schema.looks) == home.rows(schema.marks) == []
    assert site.client(home.carer("Olive", role=Role.OWNER)).get(ME).status_code == 200
    assert site.client(ada).send_form(f"{ME}/pause", hours=1000).status_code == 422


def test_a_tablet_that_shows_their_page_stays_logged_in_and_nobody_elses_does(site, home, ada):
    tablet, owner = site.client(), site.client()
    for client, viewer in ((tablet, ada), (owner, home.carer("Olive", role=Role.OWNER))):
        with home.db.write() as connection:
            accounts.set_password(connection, viewer, accounts.hash_password("three plain words"))
        client.send_form("/log-in", name=viewer.name, password="three plain words")
    home.clock.now += 10 * DAY
    assert "Max-Age=1209600" in tablet.get(ME).headers["set-cookie"]
    assert "set-cookie" not in tablet.get(ME).headers and owner.get(ME).url.path == ME
    home.clock.now += 10 * DAY
    assert [client.get(ME).url.path for client in (tablet, owner)] == [ME, "/log-in"]
    home.clock.now += 15 * DAY
    assert tablet.get(ME).url.path == "/log-in"


def test_looks_are_gathered_by_who_looked_and_updates_do_not_bury_them(site, home, ada):
    ben, hers = site.client(home.carer("Ben", level="home")), site.client(ada)
    for part in ("sensors", "sensors", "medication", "sensors"):
        ben.get(f"/people/1/settings/{part}")
    texts = [hers.get(ME, headers={"X-Update": "1"}).text for _ in range(3)]
    assert texts[-1].count("Looked at") == 1 and "Looked at: sensors; the medication schedule." in texts[-1]
    assert [row.who for row in home.rows(schema.looks)].count("Ada") == 1


def test_it_lists_only_approved_reminders_that_cannot_have_been_done(site, home, ada, asked):
    home.learn([(at(0, 8), "Pillbox", None), (at(0, 11), "Pillbox", None)])
    schedule(home, "the morning pills", "08:00", prompt=True)
    schedule(home, "the noon pills", "12:00", prompt=True)
    schedule(home, "the unapproved pills", "18:00")
    schedule(home, "the Tuesday pills", "18:30", prompt=True, days=("tue",))
    schedule(home, "the evening pills", "19:00", prompt=True)
    text = site.client(ada).get(ME).text.partition("Later today")[2].partition("</section>")[0]
    assert "<strong>7:00 pm</strong>: the evening pills" in text and text.count(" pills") == 1


def test_an_open_page_follows_the_day_and_can_pause(site, home, ada, asked):
    home.carer(HOSTILE)
    home.learn(without(routine(3), at(2, 7.5)) + [(at(day, 8), "Pillbox", None) for day in (0, 1)])
    schedule(home, "your tablets", "08:00", prompt=True)
    page = site.open(ada, ME + "?wait=1")
    expect(page.locator("#next")).to_contain_text("You usually open the fridge next.")
    assert [(one.name, one.with_location) for one in asked] == [("next_step", False)]

    home.live([(at(2, step / 12) + 7, ("Kitchen", "Lounge")[step % 2], None) for step in range(90, 103)])
    look_again(page)
    expect(page.locator(".prompt")).to_contain_text("your tablets")
    expect(page.locator("#clock")).to_contain_text("8:30 am")
    for summary in page.locator("main summary").all():
        summary.click()
    expect(page.locator("#collected")).to_contain_text("When the pillbox opens")
    expect(page.locator("#holders")).to_contain_text(f"{HOSTILE} can see alerts, and a summary")
    assert_sound(page)

    page.get_by_role("button", name="For 4 hours").click()
    expect(page.locator("#paused")).to_contain_text("Paused until 12:30")
    assert home.status().paused_until == home.clock.now + 4 * 3600 and page.locator(".prompt").count() == 0
    page.get_by_role("button", name="Start again now").click()
    expect(page.locator("#pause")).to_be_visible()
    assert home.status().paused_until is None


def test_without_the_hub_the_clock_runs_on_and_reminders_are_hidden(site, home, ada):
    home.clock.now = at(0, 11.5)
    page = site.open(ada, "/account")
    page.clock.install()
    page.goto(ME)
    page.clock.run_for(1100)
    page.evaluate("() => { window.fetch = () => Promise.reject(new TypeError()); }")
    page.clock.fast_forward("01:00:00")
    page.clock.run_for(2000)
    expect(page.locator("#clock")).to_contain_text("Monday afternoon 12:30 pm 3 March 2025")
    assert page.locator("#lost").is_visible() and page.locator("#later").is_hidden()
