"""The set-up pages without a browser: one-time links, who may use them, and what each form stores."""

import html
import json
import re
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import pytest
from fastapi import FastAPI
from live import eventually

from hearthwatch.model.clock import DAY
from hearthwatch.service.audience import channel_urls, channels
from hearthwatch.service.hub import Hub
from hearthwatch.service.rights import accounts
from hearthwatch.service.rights.access import Role
from hearthwatch.service.set_up import phone_set_up
from hearthwatch.store import schema
from hearthwatch.web.pages.set_up import imports, router
from hearthwatch.web.pages.set_up.steps import STEPS

GUIDE, SOURCES = "/set-up/people/1", "/people/1/settings/sources"
CHOSEN = {"password": "three plain words", "password_again": "three plain words"}


@pytest.fixture
def owner(site, home):
    return site.client(home.carer("Olive", role=Role.OWNER))


def link_in(reply):
    return re.search(r"/join/\w+", reply.text)[0]


def race(site, path, *names):
    clients = [site.client() for _ in names]
    with ThreadPoolExecutor(len(names)) as threads:
        replies = threads.map(lambda client, name: client.send_form(path, name=name, **CHOSEN), clients, names)
        return sorted(reply.status_code for reply in replies)


def upload(client, content, name="readings.csv", **fields):
    token = re.search(r'name="csrf" value="(\w+)"', client.get(SOURCES).text)[1]
    return client.post(f"{SOURCES}/upload", data={"csrf": token} | fields, files={"file": (name, content)})


def test_of_those_who_race_for_the_first_link_one_becomes_the_owner(site, home):
    home.carer("Joy")
    assert site.client().get("/set-up/start/None").status_code == 404
    site.gate.first_code = "printed"
    assert race(site, "/set-up/start/printed-é", "Eve") == [404]
    assert race(site, "/set-up/start/printed", "Ann", "Ben", "Cat", "Dan") == [200, 404, 404, 404]
    assert (len(home.rows(schema.accounts)), site.gate.first_code) == (2, None)


def test_the_first_link_outlives_a_slip_and_dies_once_an_owner_can_log_in(site, home):
    site.gate.first_code, olive = "printed", home.carer("Olive", role=Role.OWNER)
    reply = site.client().send_form("/set-up/start/printed", name="Ben", password="a" * 10, password_again="b")
    assert (reply.status_code, "differ" in reply.text, 'value="Ben"' in reply.text) == (422, True, True)
    assert site.client().get("/set-up/start/printed").status_code == 200
    with home.db.write() as connection:
        accounts.set_password(connection, olive, "hashed")
    assert race(site, "/set-up/start/printed", "Ben") == [404]


def test_an_invitation_gives_its_role_and_level_once(site, home, owner):
    link = link_in(owner.send_form(f"{GUIDE}/carers/invite", name="Dr Rao", role="clinician", level="home"))
    assert link.removeprefix("/join/") not in str(home.rows(schema.accounts))
    assert [status == 404 for status in race(site, link, "", "", "")] == [False, True, True]
    account, _ = accounts.verified(home.db, "Dr Rao", CHOSEN["password"])
    assert (account.role, home.rows(schema.grants)[-1].level) == ("clinician", "home")


def test_an_invitation_expires_and_a_new_one_ends_the_old(site, home, owner):
    first = link_in(owner.send_form(f"{GUIDE}/carers/person", name="Ada"))
    ada = home.rows(schema.accounts)[-1]
    assert (ada.role, ada.person_id) == ("person", 1)
    second = link_in(owner.send_form(f"{GUIDE}/carers/again", account=ada.id))
    assert [site.client().get(link).status_code for link in (first, second)] == [404, 200]
    home.clock.now += 7 * DAY
    assert race(site, second, "") == [404]


def test_nobody_is_invited_as_an_owner_or_half_added(home, owner):
    for role, level in (("owner", "location"), ("carer", "all")):
        assert owner.send_form(f"{GUIDE}/carers/invite", name="Eve", role=role, level=level).status_code == 422
    assert owner.send_form(f"{GUIDE}/carers/again", account=1).status_code == 422
    assert [(row.name, row.invitation) for row in home.rows(schema.accounts)] == [("Olive", None)]


def test_the_guide_serves_again_for_a_further_person(home, owner):
    home.carer("Ben")
    assert owner.send_form("/set-up/person", name="Bert", zone="UTC", authority="attorney").status_code == 422
    reply = owner.send_form("/set-up/person", name="Bert", zone="UTC", authority="attorney", given_by="Ben")
    assert reply.url.path == "/set-up/people/2/household"
    assert "can now see Bert" in owner.send_form("/set-up/people/2/carers/known", name="ben", level="alerts").text
    progress = owner.get("/set-up/people/2").text
    assert progress.count("✓ Done") == 2 and "Nobody would be told" in progress
    assert "nothing is being watched" in progress
    assert '/set-up/people/2/household">Carry on' in progress


@pytest.mark.filterwarnings("ignore:Duplicate Operation")
def test_only_the_owner_may_use_the_guide_or_change_sources(site, home):
    app = FastAPI()
    app.include_router(router)
    every = app.openapi()["paths"].items()
    paths = {path.format(person_id=1, number=1): ways for path, ways in every if "{code}" not in path}
    assert {f"{GUIDE}/{step}" for step in STEPS} < set(paths)
    carer = site.client(home.carer("Ben", level="location"))
    for path, ways in paths.items():
        if "get" in ways and path != SOURCES:
            assert carer.get(path).status_code == 403, path
        if "post" in ways:
            assert carer.send_form(path).status_code == 403, path
    seen = carer.get(SOURCES)
    assert (seen.status_code, f"{SOURCES}/" in seen.text) == (200, False)
    assert site.client(home.carer("Cat", level="daily")).get(SOURCES).status_code == 403


def test_a_source_is_added_shown_without_its_secret_and_removed(home, owner):
    refused = owner.send_form(f"{SOURCES}/mqtt", url="broker", password="s3cret")
    assert (refused.status_code, 'value="broker"' in refused.text) == (422, True)
    added = owner.send_form(f"{SOURCES}/home-assistant", url="http://127.0.0.1:8123", password="s3cret")
    assert "Connecting" in added.text and "s3cret" not in added.text + refused.text
    assert home.rows(schema.sources)[0].settings["token"] == "s3cret"
    home.stay_up()
    with home.db.write() as connection:
        connection.execute(schema.sources.update().values(up=False, detail="The token was refused."))
    assert re.search("Not connected.*The token was refused", owner.get(SOURCES).text, re.S)
    owner.send_form(f"{SOURCES}/remove", name="Home Assistant")
    assert home.rows(schema.sources) == []


def test_a_file_about_someone_else_is_stored_only_once_they_are_named(home, owner):
    content = b"person,time,sensor\nP7,2024-03-01 08:00,Hall motion\nP8,2024-03-01 08:00,Bath motion\n"
    refused = upload(owner, content, "../up.csv")
    assert (refused.status_code, "these names: P7, P8" in refused.text, "/tmp" in refused.text) == (422, True, False)
    assert "1 reading added" in upload(owner, content, name_in_file="P7").text
    assert [(row.person_id, row.name) for row in home.rows(schema.sensors)] == [(1, "Hall motion")]
    assert len(home.rows(schema.people)) == 1


def test_an_upload_has_a_limit_of_its_own(owner, monkeypatch):
    assert "Up to 4 GB" in owner.get(SOURCES).text
    assert "Choose a file" in owner.send_form(f"{SOURCES}/upload").text
    monkeypatch.setattr(imports._UploadRoute, "most_body", 1000)
    assert upload(owner, b"x" * 2000).status_code == 413


def test_the_settings_in_each_qr_code_send_a_position(site, home, owner):
    page = owner.send_form("/people/1/settings/phone", app="OwnTracks").text
    link = urlsplit(html.unescape(re.search(r'href="(owntracks:///config\?inline=[^"]+)', page)[1]))
    told = json.loads(b64decode(parse_qs(link.query)["inline"][0], validate=True))
    assert (told["_type"], told["mode"]) == ("configuration", 3)
    assert told["locatorInterval"] == told["moveModeLocatorInterval"] == 60
    fix = {"_type": "location", "lat": 51.5, "lon": 0.1, "tst": home.clock.now - 60}
    site.client().post(told["url"], json=fix, auth=(told["username"], told["password"]))

    token = re.search(r"hw_\w+", owner.send_form("/people/1/settings/phone", app="Traccar Client").text)[0]
    server, _, query = phone_set_up.traccar(site.url, token).partition("?")
    assert {"accuracy=highest", "interval=60", "stop_detection=false"} <= set(query.split("&"))
    fix = {"id": parse_qs(query)["id"][0], "lat": 51.5, "lon": 0.1, "timestamp": home.clock.now}
    site.client().post(server, data=fix)
    home.hub.settle()
    assert len(home.fixes()) == 2
    assert "last heard at" in (later := owner.get("/people/1/settings/phone").text) and token not in later
    owner.send_form(f"{SOURCES}/revoke", token=home.rows(schema.tokens)[-1].id)
    assert site.client().post(server, data=fix).status_code == 401


def test_a_stored_address_needs_no_restart_and_the_option_wins(home, hook, owner):
    home.carer("Ben", hook.url("ben"))
    assert owner.send_form(f"{GUIDE}/address", url="hub.example").status_code == 422
    owner.send_form(f"{GUIDE}/address", url="https://stored.example/")
    home.send([(home.clock.now, "Smoke Alarm", 1)])
    assert "Acknowledge: https://stored.example/acknowledge/" in hook.received[-1]["message"]
    home.hub = Hub(home.db, home.clock, public_url="https://given.example")
    home.send([(home.clock.now, "Gas Alarm", 1)])
    assert "Acknowledge: https://given.example/acknowledge/" in hook.received[-1]["message"]


def test_a_stored_heartbeat_starts_at_once(home, hook, owner):
    home.hub.start()
    try:
        owner.send_form(f"{GUIDE}/heartbeat", url=f"http://{hook.address}/beat")
        eventually(lambda: home.hub.has_beaten)
    finally:
        home.hub.stop()
    assert hook.received[0]["to"] == "beat" and "heartbeat arrived" in owner.get(f"{GUIDE}/heartbeat").text


def test_a_test_alert_says_why_it_failed_and_its_link_expires(site, home, hook, owner):
    owner.send_form(f"{GUIDE}/messages/ntfy", account=1, server=f"http://{hook.address}", topic="ours")
    for status, shown in ((500, "answered with status 500"), (200, "Waiting for somebody")):
        hook.status = status
        owner.send_form(f"{GUIDE}/test", channel=1)
        home.hub.settle()
        assert shown in owner.get(f"{GUIDE}/test").text
    (message,) = hook.received
    link = message["message"].split("Acknowledge: ")[1]
    assert (message["topic"], site.client().get(link).status_code) == ("ours", 200)
    assert site.client().send_form(link + "0").status_code == 404
    home.clock.now += DAY + 1
    assert site.client().send_form(link).status_code == 404
    assert "Never acknowledged" in owner.get(f"{GUIDE}/test").text


@pytest.mark.parametrize(
    ("server", "port", "mode"), [("smtp.example", 587, "starttls"), ("smtp.example:465", 465, "ssl")]
)
def test_apprise_reads_the_email_form_as_it_was_meant(server, port, mode):
    password = "p@ss &w+rd/%41#"
    (mail,) = channels.sender_for(channel_urls.email("ben+hub@example.org", server, "hub@example.net", password))
    assert (mail.smtp_host, mail.port, mail.secure_mode) == ("smtp.example", port, mode)
    assert (mail.user, mail.password, mail.targets[0][1]) == ("hub@example.net", password, "ben+hub@example.org")


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("http://127.0.0.1:8123/profile/security", "http://127.0.0.1:8123"),
        ("http://127.0.0.1:8123/lovelace/0", "http://127.0.0.1:8123"),
        ("http://127.0.0.1/core", "http://127.0.0.1/core"),
    ],
)
def test_the_page_that_was_open_in_home_assistant_is_no_part_of_its_address(owner, home, typed, kept):
    owner.send_form(f"{SOURCES}/home-assistant", url=typed, password="token")
    assert home.rows(schema.sources)[0].settings["url"] == kept
