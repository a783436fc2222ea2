import json
import shutil
import subprocess
from copy import copy

import pytest
from live import eventually, free_port
from servers import Sources

from hearthwatch.model.errors import StoreError
from hearthwatch.service.hub import Hub
from hearthwatch.service.sources.settings import MqttSettings
from hearthwatch.service.status import CONSENT_UNRECORDED


def test_a_bad_row_costs_no_other(home, broker, sources):
    sources.add(MqttSettings(url=broker.url, tables=("home/+",)))
    sources.until_up()
    now = home.clock.now
    rows = [
        {"time": now + 1e6, "sensor": "Hall"},
        {"time": now, "sensor": "Hall", "colour": "red"},
        {"time": now, "sensor": "Hall", "value": "purple"},
        {"time": now, "sensor": "Hall", "person": "Someone else"},
        {"time": now, "sensor": "Smoke alarm", "value": "on"},
    ]
    broker.publish("home/a", "not JSON")
    broker.publish("home/a", rows)
    eventually(lambda: "Dropped since the service started: 5." in sources.row().detail)
    assert list(sources.sensors()) == ["Smoke alarm"]


def test_rows_sent_while_the_service_was_stopped_arrive(home, broker, sources):
    sources.add(MqttSettings(url=broker.url, tables=("home",)))
    sources.until_up()
    sources.stop()
    broker.publish("home", {"time": home.clock.now, "sensor": "Hall"}, qos=1)
    sources.start()
    assert eventually(lambda: sources.readings("Hall")) == [(home.clock.now, None)]


def test_of_two_services_one_connects_and_the_other_takes_over(home, broker, sources):
    sources.add(MqttSettings(url=broker.url, tables=("home",)))
    sources.until_up()
    other = Sources(copy(home))
    other.home.hub = Hub(home.db, home.clock)
    other.start()
    try:
        broker.publish("home", {"time": home.clock.now, "sensor": "Hall"}, qos=1)
        eventually(lambda: home.hub.readings_received)
        assert not other.home.hub.chores.is_ours()
        sources.stop()
        home.hub.stop()
        broker.publish("home", {"time": home.clock.now + 1, "sensor": "Hall"}, qos=1)
        eventually(lambda: other.home.hub.readings_received)
    finally:
        other.stop()
        other.home.hub.stop()
    assert [time - home.clock.now for time, _ in sources.readings("Hall")] == [0, 1]


def test_a_full_disk_delays_readings_and_loses_none(home, broker, sources, monkeypatch):
    sources.add(MqttSettings(url=broker.url, tables=("home",)))
    sources.until_up()
    tries = []

    def full():
        tries.append(1)
        raise StoreError("The database cannot be used: database or disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(home.db, "write", full)
        for sensor in ("Help button", "Hall"):
            broker.publish("home", {"time": home.clock.now, "sensor": sensor})
        eventually(lambda: len(tries) > 3)
    eventually(lambda: set(sources.sensors()) == {"Help button", "Hall"})


def test_only_the_named_phone_gives_fixes(home, broker, sources):
    sources.add(MqttSettings(url=broker.url, owntracks=("owntracks/ada/phone",)))
    sources.until_up()
    fix = {"_type": "location", "lon": -0.1, "tst": home.clock.now}
    broker.publish("owntracks/ben/phone", fix | {"lat": 52.0})
    broker.publish("owntracks/ada/phone", {"_type": "lwt"})
    broker.publish("owntracks/ada/phone", fix | {"lat": 51.5})
    assert [row.lat for row in eventually(home.fixes)] == [51.5]


def test_the_status_is_published_and_withdrawn(home, hook, broker, sources):
    sources.add(MqttSettings(url=broker.url, tables=("#",), publishes_status=True))
    config = json.loads(eventually(lambda: broker.last("/config")))
    assert config["expire_after"] and config["default_entity_id"] == "sensor.hearthwatch_ada_simulated_status"
    home.carer("Ben", hook.url("ben"))
    home.send([(home.clock.now, "Smoke alarm", 1)])
    alarmed = {"standing": "act now", "summary": f"An urgent alert is open. {CONSENT_UNRECORDED}"}
    eventually(lambda: json.loads(broker.last(config["state_topic"]) or "{}") == alarmed)
    assert broker.last(config["availability_topic"]) == b"online"
    sources.stop()
    assert sources.row().detail == ""  # its own messages were not taken for rows
    eventually(lambda: broker.last("/availability") == b"offline")
    sources.start()
    eventually(lambda: broker.last("/availability") == b"online")
    sources.remove()
    eventually(lambda: broker.last("/config") == broker.last("/availability") == b"")


@pytest.mark.skipif(not shutil.which("openssl") or not shutil.which("mosquitto_passwd"), reason="needs their tools")
def test_tls_and_a_password(broker, sources, tmp_path, caplog):
    key, certificate, passwords, port = tmp_path / "key.pem", tmp_path / "cert.pem", tmp_path / "users", free_port()
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, "ada", "right-secret"], check=True, capture_output=True)
    broker.stop()
    broker.start(
        f"listener {port} 127.0.0.1", f"certfile {certificate}", f"keyfile {key}", f"password_file {passwords}"
    )
    caplog.set_level("DEBUG")
    common = {"url": f"mqtts://127.0.0.1:{port}", "tables": ("home",), "username": "ada"}
    sources.add(MqttSettings(**common, password="right-secret"))
    sources.until_down("is not trusted")
    sources.remove()
    sources.add(MqttSettings(**common, password="wrong-secret", ca_file=str(certificate)))
    sources.until_down("Check the user name and password")
    sources.remove()
    sources.add(MqttSettings(**common, password="right-secret", ca_file=str(certificate)))
    sources.until_up()
    assert "-secret" not in caplog.text
