import os
import shutil
import socket
import subprocess
import sys
from datetime import datetime
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import pytest
from browsing import Client, Server, Site, assert_sound
from live import Clock
from sqlalchemy import select

from hearthwatch.model.clock import DAY, HOUR, MINUTE
from hearthwatch.model.entries_outdoors import OutdoorChoices
from hearthwatch.service.audience import channels
from hearthwatch.service.demo import lives, making
from hearthwatch.service.demo.cast import CHARACTERS, LIVES_ON, PARTS, marked
from hearthwatch.service.demo.hub import NOT_SENT, DemoHub
from hearthwatch.service.messages import outbox
from hearthwatch.service.rights import accounts
from hearthwatch.service.status import status_of
from hearthwatch.simulate.present import life_around
from hearthwatch.store import entries, monitors, people, schema
from hearthwatch.store.database import Database

ZONE = ZoneInfo("Europe/London")
NOW = datetime(2025, 6, 12, 15, tzinfo=ZONE).timestamp()


@pytest.fixture(scope="module")
def _made(tmp_path_factory, _empty_database):
    """With seven weeks in place of the year, apart from the one to whom nothing should happen."""
    with Database(shutil.copy(_empty_database, tmp_path_factory.mktemp("demo"))) as db:
        with db.write() as connection:
            making.enrol(connection, CHARACTERS, NOW, ZONE)
        days = {one.name: one.days if one.name == "Cora" else min(one.days, 49) for one in CHARACTERS}
        made = {marked(name): life_around(name, NOW, ZONE, days[name], LIVES_ON) for name in days}
        future = {name: lives.live(db, life, NOW) for name, life in made.items()}
    return db.path, future


@pytest.fixture
def hub(_made, tmp_path):
    path, future = _made
    with Database(shutil.copy(path, tmp_path / "demo.db")) as db:
        ended = []
        hub = DemoHub(db, {name: list(rows) for name, rows in future.items()}, Clock(NOW), lambda: ended.append(True))
        hub.ended = ended
        hub.settle()
        yield hub


def standings(hub):
    with hub.db.read() as connection:
        found = {one.name.split()[0]: status_of(connection, one, hub.clock()) for one in people.everyone(connection)}
    return {name: (one.standing, {alert.topic for alert in one.open_alerts}) for name, one in found.items()}


def test_each_story_shows_and_nobody_turns_to_cannot_tell(hub):
    found = standings(hub)
    assert found["Cora"] == ("no open alerts", set())
    assert found["Femi"] == ("still learning", set())
    assert found["Bert"][0] == found["Gwen"][0] == "act now"
    for name, topic in {"Bert": "stillness", "Gwen": "outdoors", "Edith": "sensor"}.items():
        assert topic in found[name][1]
    assert found["Ada"][1] & {"bathroom", "vitals", "night"}
    for _ in range(4):
        hub.clock.now += HOUR
        hub.live_on()
        hub.settle()
        assert "cannot tell" not in {standing for standing, _ in standings(hub).values()}
    with hub.db.read() as connection:
        assert monitors.get(connection, people.named(connection, marked("Cora")).id).last_sign_at > NOW
    assert not hub.ended
    hub.clock.now += 2 * LIVES_ON * DAY
    hub.live_on()
    assert hub.ended


@pytest.mark.parametrize("hour", [0, 3, 4, 7, 10, 13, 16, 22])
def test_the_urgent_stories_are_under_way_at_any_hour(hour):
    now = NOW + (hour - 15) * HOUR
    for name, what, least in (("Bert", "fall", 3 * HOUR), ("Gwen", "getting lost", HOUR)):
        [story] = life_around(name, now, ZONE, 3, 1).truth.filter(what=what).to_dicts()
        assert story["start"].timestamp() + least < now < story["end"].timestamp() - HOUR


def test_nothing_is_sent_or_fetched(hub, hook):
    with hub.db.write() as connection:
        carer = accounts.named(connection, marked(PARTS["carer"].account))
        channel = channels.add(connection, carer.id, hook.url("sam"), channels.Preferences())
        test = outbox.queue_test(connection, channel, NOW)
        entries.add(connection, people.named(connection, marked("Gwen")), OutdoorChoices(weather=True), NOW, "Sam")
    hub.weather.url = f"http://{hook.address}/weather"
    hub.clock.now += 11 * MINUTE  # the urgent alerts repeat
    hub.live_on()
    hub.settle()
    with hub.db.read() as connection:
        theirs = select(schema.outbox).where(schema.outbox.c.channel_id == channel.id)
        messages = {row.id: row for row in connection.execute(theirs)}
    assert hook.received == []
    assert messages.pop(test).error == NOT_SENT
    assert {row.state for row in messages.values()} == {"cancelled"}


def test_a_sealed_process_cannot_connect():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        program = "from hearthwatch.service.demo.hub import seal_process; import socket; seal_process(); "
        program += f"socket.socket().connect({listener.getsockname()})"
        tried = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "The demo connects to nothing" in tried.stderr


def test_a_visitor_tries_every_role(hub, browser):
    server = Server(hub)
    site = Site(server, hub, lambda: browser)
    try:
        assert urlsplit(site.open(None, "/").url).path == "/demo"
        page = site.open(None, "/demo")
        assert_sound(page)
        for key, part in PARTS.items():
            page.locator(f"form[action='/demo/{key}'] button").first.click()
            assert page.locator(".menu summary").inner_text() == marked(part.account)
            assert "Everyone is simulated" in page.locator("header").first.inner_text()
            page.get_by_role("link", name="Try another role").click()
        page.get_by_role("button", name="See Dev as the clinician").click()
        assert urlsplit(page.url).path == "/people/5/trends"
        assert site.client().get("/demo", headers={"Host": "rebound.example"}).status_code == 404
        assert site.trouble == []
    finally:
        site.close()
        server.close()


def test_a_real_service_has_no_change_of_role(site):
    with site.hub.db.write() as connection:
        making.enrol(connection, [], NOW, ZONE)
    client = site.client()
    assert client.get("/demo").status_code == client.send_form("/demo/owner").status_code == 404
    assert "simulated" not in client.get("/log-in").text


def test_the_command_serves_and_leaves_nothing_behind(tmp_path):
    program = "from hearthwatch.service.demo import cast; cast.CHARACTERS = cast.CHARACTERS[-1:]; "
    program += "from hearthwatch.cli import main; main()"
    environment = os.environ | {"TMPDIR": str(tmp_path), "HEARTHWATCH_DB": str(tmp_path / "real.db")}
    command = [sys.executable, "-c", program, "demo"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as demo:
        try:
            address = next(line.split()[-1] for line in demo.stdout if "http://127.0.0.1:" in line)
            with Client(base_url=address.removesuffix("/demo"), follow_redirects=True, timeout=60) as client:
                assert marked("Femi") in client.send_form("/demo/provider").text
            assert len(list(tmp_path.glob("*/demo.db"))) == 1
        finally:
            demo.terminate()
    assert list(tmp_path.iterdir()) == []
