"""A gateway's request for many people stores what a request for each would."""

import json
import random
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from live import Clock, eventually
from sqlalchemy import select
from support import HOUR, ZONE, at

from hearthwatch.service import gateway
from hearthwatch.service.hub import Hub
from hearthwatch.service.receiving import intake
from hearthwatch.service.rights import tokens
from hearthwatch.service.rows import Row
from hearthwatch.store import marks, monitors, organisations, people, schema, sensors
from hearthwatch.store.chunks import readings
from hearthwatch.store.marks import Marked
from hearthwatch.web import create_app

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # it would prefer httpx2
    from fastapi.testclient import TestClient

NOW = at(3, 15)
NAMES = [f"{name} (simulated)" for name in ("Ada", "Bea", "Cy", "Dot", "Eve", "Flo")]
USUAL = [
    {"sensor": "Kitchen"},
    {"sensor": " kitchen"},
    {"sensor": "Front Door", "value": "open"},
    {"sensor": "Front Door", "value": False},
    {"sensor": "Box 7", "kind": "motion", "room": "Lounge", "value": -0.0},
    {"sensor": "Lounge Temperature", "value": 19.25, "unit": "°C"},
    {"sensor": "Smoke Alarm", "value": 0},
]
ODD = [
    {"sensor": "Lounge Temperature", "value": 68, "unit": "°F"},
    {"sensor": "Box 7", "room": "Hall"},
    {"sensor": "Kitchen", "value": 37.5},
    {"sensor": "Kitchen", "value": "unavailable"},
    {"sensor": "Kitchen", "label": "Cooking"},
    {"sensor": "Thermometer", "value": 36.8},
    {"sensor": "Pulse", "value": 70},
    {"lat": 51.5, "lon": -0.1},
]


def provider(db, name="Oak (simulated)"):
    with db.write() as connection:
        organisation = organisations.add(connection, name, NOW)
        return organisation, [people.add(connection, one, ZONE, NOW, organisation.id) for one in NAMES]


def receive(hub, organisation, body):
    return gateway.Request(hub, organisation, body).store_alarms().store_rest().outcome


def stored(db, person):
    with db.read() as connection:
        block, monitor = readings.between(connection, person.id), monitors.get(connection, person.id)._asdict()
        rows = zip(block.micros.tolist(), block.sensor.tolist(), map(repr, block.value.tolist()), strict=True)
        heard = [(micros, block.names[sensor], value) for micros, sensor, value in rows]
        return heard, sensors.load(connection, person.id), monitor | {"person_id": 0, "version": 0}


def test_any_rows_are_stored_as_they_would_be_for_each_person_alone(db, monkeypatch):
    (oak, together), (_, alone), rng = provider(db), provider(db, "Elm (simulated)"), random.Random(1)
    hub, slow, store = Hub(db, clock := Clock(NOW)), [], intake.store
    monkeypatch.setattr(intake, "store", lambda *given: slow.append(given[1]) or store(*given))
    with db.write() as connection:
        for person in (together[0], alone[0]):
            marks.add(connection, person.id, Marked.PAUSE, NOW + 10 * 60, NOW + 14 * 60, NOW)
    for turn in range(24):
        clock.now += 60
        count = {name: rng.choice([1, 1, 3]) for name in NAMES}
        rows = [
            {"person": name, "time": clock.now - rng.choice([0, 0, 0, 0.5, 20, 90, 30 * HOUR] if turn else [0]), **row}
            for name in NAMES
            for row in (rng.choices(USUAL * 10 + ODD, k=count[name]) if turn else USUAL)
        ]
        rng.shuffle(rows)
        outcome, accepted = receive(hub, oak, json.dumps(rows).encode()), 0
        for person in alone:
            accepted += hub.receive(person, [Row(**row) for row in rows if row["person"] == person.name]).accepted
        assert (outcome.accepted, outcome.refused) == (accepted, [])
        assert [stored(db, person) for person in together] == [stored(db, person) for person in alone]
        if turn % 8 == 0:
            hub.settle()
    assert sum(slow.count(person.id) for person in together) < 24 * len(NAMES) / 2


@pytest.fixture
def send(db):
    (oak, _), _ = provider(db), provider(db, "Elm (simulated)")
    with db.write() as connection:
        people.add(connection, "Gus (simulated)", ZONE, NOW)
        token = tokens.add(connection, oak, "", NOW).token
    client = TestClient(create_app(hub := Hub(db, Clock(NOW))), headers={"Authorization": f"Bearer {token}"})

    def send(rows):
        reply = client.post("/api/v1/gateway/readings", content=rows if isinstance(rows, bytes) else json.dumps(rows))
        hub.settle()
        return reply

    send.gate = client.app.state.gate
    return send


def test_a_fault_in_one_row_keeps_no_alarm_out(db, send):
    alarm = {"time": NOW, "sensor": "Smoke Alarm", "value": "on"}
    reply = send(
        [
            alarm | {"person": "Gus (simulated)"},  # who is not the organisation's
            alarm | {"person": NAMES[1]},
            alarm | {"person": NAMES[0].upper()},
            alarm | {"person": NAMES[1], "time": NOW + HOUR},
            alarm,
            alarm | {"person": NAMES[0], "colour": "red"},
        ]
    )
    assert (reply.status_code, reply.json()["accepted"]) == (422, 2)
    assert [(one["rows"], one["problem"][:36]) for one in reply.json()["refused"]] == [
        ([1], "Row 1: the organisation has no such "),
        ([4], "Row 4: its time is in the future. Ch"),
        ([5], "Row 5: it needs the name of a person"),
        ([6], "Row 6: Object contains unknown field"),
    ]
    with db.read() as connection:
        raised = connection.execute(select(schema.alerts.c.person_id, schema.alerts.c.cause)).all()
    assert sorted(raised) == [(1, "smoke"), (2, "smoke")]
    assert send([alarm | {"person": NAMES[1]}]).json() == {"accepted": 1, "unavailable": 0, "paused": 0, "refused": []}
    assert [send(body).status_code for body in (b"[]", b"[{", b"7", b"[7]")] == [200, 422, 422, 422]
    assert "10,000 rows" in send([alarm] * 10_001).json()["detail"]


def test_someone_with_too_much_waiting_gets_429_and_the_others_are_stored(db, send):
    rows = [{"person": name, "time": NOW - 1, "sensor": "Kitchen"} for name in NAMES[:2]]
    send(rows)
    with db.write() as connection:
        monitors.change(connection, 1, backlog=intake.MOST_BACKLOG + 1)
    reply = send([row | {"time": NOW} for row in rows])
    assert (reply.status_code, reply.headers["retry-after"], reply.json()["accepted"]) == (429, "5", 1)
    assert [one["rows"] for one in reply.json()["refused"]] == [[1]]


def test_an_overloaded_gateway_is_refused_all_but_the_rows_of_those_with_an_alarm(db, send):
    send.gate.gateways.most_each = 0
    sensed = [("Kitchen", None), ("Smoke Alarm", "OFF"), ("Kitchen", None), ("Help Button", None), ("Gas Alarm", 0)]
    names = [NAMES[number] for number in (0, 1, 2, 2, 3)]
    reply = send(
        [
            {"person": name, "time": NOW, "sensor": sensor, "value": value}
            for name, (sensor, value) in zip(names, sensed, strict=True)
        ]
    )
    assert (reply.status_code, reply.headers["retry-after"]) == (429, "2")
    assert (reply.json()["accepted"], [one["rows"] for one in reply.json()["refused"]]) == (2, [[1, 2, 5]])
    with db.read() as connection:
        assert connection.execute(select(schema.alerts.c.person_id, schema.alerts.c.cause)).all() == [(3, "help")]
    assert send([{"person": NAMES[0], "time": NOW, "sensor": "Smoke Alarm", "value": "on"}]).status_code == 200


def test_someone_locked_for_long_is_waited_for_after_the_others_are_stored(db):
    if db.path:
        pytest.skip("SQLite has one writer")
    (oak, (ada, bea, *_)), hub = provider(db), Hub(db, Clock(NOW))
    first, second = (
        json.dumps([{"person": name, "time": time, "sensor": "Kitchen"} for name in NAMES[:2]]).encode()
        for time in (NOW - 1, NOW)
    )
    receive(hub, oak, first)
    with ThreadPoolExecutor(1) as pool:
        with db.write() as connection:
            monitors.get(connection, ada.id, lock=True)
            reply = pool.submit(receive, hub, oak, second)
            eventually(lambda: len(stored(db, bea)[0]) == 2)
            with pytest.raises(TimeoutError):
                reply.result(0.4)
        assert (reply.result().accepted, len(stored(db, ada)[0])) == (2, 2)
