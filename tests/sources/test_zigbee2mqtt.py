from itertools import count

import pytest
from live import eventually
from servers import iso
from support import DAY, HOUR, at, routine, without

from hearthwatch.service.sources.settings import MqttSettings

FIELDS = {
    "battery": {"type": "numeric", "unit": "%", "category": "diagnostic"},
    "temperature": {"type": "numeric", "unit": "°C"},
    "linkquality": {"type": "numeric", "unit": "lqi"},
    "contact": {"type": "binary", "value_on": False, "value_off": True},
    "action": {"type": "enum", "values": ["single", "double", "emergency"]},
    "fall_down_status": {"type": "enum"},
}
DEVICES = {
    "Hall/PIR": ("occupancy", "battery", "battery_low", "linkquality"),
    "Front door": ("contact", "battery"),
    "Kitchen alarm": ("smoke", "battery"),
    "Pendant": ("sos", "battery"),
    "Remote": ("action",),
    "Bathroom radar": ("fall_down_status",),
    "Bedroom climate": ("temperature", "battery"),
    "Freezer": ("temperature", "battery"),
    "Doorbell": ("occupancy", "battery_low"),
}
HALL, DOOR, SMOKE = "Hall/PIR occupancy", "Front door contact", "Kitchen alarm smoke"


class Bridge:
    def __init__(self, broker, sources):
        self.broker, self.sources, self._marks = broker, sources, count(1)

    def list_devices(self, renamed=None):
        listed = [{"ieee_address": "0x0", "friendly_name": "Coordinator", "definition": None}, {"odd": True}]
        for number, (name, fields) in enumerate(DEVICES.items(), 1):
            exposes = [{"name": one, "property": one} | FIELDS.get(one, {"type": "binary"}) for one in fields]
            name = (renamed or {}).get(name, name)
            listed.append({"ieee_address": f"0x{number}", "friendly_name": name, "definition": {"exposes": exposes}})
        self.broker.publish("zigbee2mqtt/bridge/devices", listed, retain=True, qos=1)

    def announce(self, state="online"):
        self.broker.publish("zigbee2mqtt/bridge/state", {"state": state}, retain=True, qos=1)

    def connect(self):
        self.sources.add(MqttSettings(url=self.broker.url, zigbee2mqtt="zigbee2mqtt", tables=("marks",)))
        self.sources.until_up()

    def send(self, device, after=5, **state):
        self.sources.home.clock.now += after
        self.broker.publish(f"zigbee2mqtt/{device}", state)
        self.flush()

    def flush(self):
        """Returns once all that was published is stored."""
        number = next(self._marks)
        self.broker.publish("marks", {"time": self.sources.home.clock.now, "sensor": "count", "value": number})
        eventually(lambda: number in self.sources.values("count"))


@pytest.fixture
def bridge(broker, sources):
    bridge = Bridge(broker, sources)
    bridge.announce()
    bridge.list_devices()
    return bridge


def learn(home, rows):
    names = {"Hallway": HALL, "Front Door": DOOR}
    home.learn([(time, names.get(name, name), value) for time, name, value in rows])


def test_an_alarm_reaches_a_carer_before_and_after_the_broker_restarts(home, hook, broker, sources, bridge):
    home.carer("Ben", hook.url("ben"))
    home.hub.start()
    bridge.connect()
    bridge.send("Hall/PIR", occupancy=True)
    bridge.send("Kitchen alarm", smoke=True)
    eventually(lambda: any("smoke" in one["message"].lower() for one in hook.received))
    broker.stop()
    sources.until_down("no connection to the broker")
    broker.start()
    sources.until_down("no word from Zigbee2MQTT")
    bridge.announce()
    bridge.list_devices()
    sources.until_up()
    bridge.send("Pendant", sos=True)
    eventually(lambda: any("help button" in one["message"] for one in hook.received))
    assert sorted(alert.cause for alert in home.alerts()) == ["help", "smoke"]


def test_routine_reports_do_not_hold_off_a_stillness_alert(home, sources, bridge):
    """zigbee2mqtt 2297"""
    learn(home, without(routine(15), at(14, 15)))
    bridge.connect()
    bridge.send("Hall/PIR", occupancy=True, battery=100)
    moved_at = home.clock.now
    for battery in range(99, 92, -1):
        home.wait_until(home.clock.now + 55 * 60)
        bridge.send("Hall/PIR", after=0, occupancy=True, battery=battery)
    assert [one for one in sources.readings(HALL) if one[0] >= moved_at] == [(moved_at, 1)]
    assert [(alert.level, alert.since) for alert in home.alerts("stillness")] == [("urgent", moved_at)]


@pytest.mark.parametrize("is_closed", [True, False], ids=["as last sent", "from a stale cache"])
def test_states_resent_at_a_restart_are_not_activity(home, sources, bridge, is_closed):
    """zigbee2mqtt 12450"""
    rows = without(routine(45), at(20, 14), sensors={"Front Door"})
    learn(home, without(rows, at(20, 14)))
    bridge.connect()
    bridge.send("Front door", contact=False, battery=80)
    bridge.send("Front door", contact=True, battery=80)
    closed_at = home.clock.now
    learn(home, [row for row in rows if closed_at < row[0] < at(23, 3)])
    home.wait_until(at(23, 3))
    sources.stop()
    sources.start()
    eventually(lambda: sources.row().up and sources.row().changed_at == home.clock.now)
    bridge.announce("offline")
    sources.until_down("Zigbee2MQTT is offline")
    bridge.announce()
    sources.until_up()
    bridge.send("Front door", contact=is_closed, battery=80)
    learn(home, [row for row in rows if row[0] > home.clock.now])
    assert sources.readings(DOOR)[-1] == (closed_at, 0)
    assert home.alerts("night") == []
    assert any(alert.lines[0]["sensor"] == DOOR and alert.closed_at is None for alert in home.alerts("sensor"))


def test_only_usable_sensors_are_taken_with_their_kinds_and_rooms(sources, bridge):
    bridge.connect()
    bridge.send("Hall/PIR", occupancy=True, battery=80, battery_low=True, linkquality=40)
    bridge.send("Front door", contact=False)
    bridge.send("Bedroom climate", temperature=19.5, battery=None)
    bridge.send("Freezer", temperature=-18, battery=50)
    bridge.send("Doorbell", occupancy=True, battery_low=True)
    bridge.send("Hall/PIR/set", occupancy=False)
    assert sources.sensors() == {
        HALL: ("motion", "hall"),
        "Hall/PIR battery": ("battery", "hall"),
        "Hall/PIR battery_low": ("low_battery", "hall"),
        DOOR: ("door", ""),
        "Bedroom climate temperature": ("temperature", "bedroom"),
        "count": ("other", ""),
    }
    assert sources.values(DOOR) == sources.values(HALL) == [1]


def test_a_retained_state_is_no_event_unless_it_is_an_alarm(home, broker, sources, bridge):
    for device, state in {"Hall/PIR": {"occupancy": True}, "Kitchen alarm": {"smoke": True}}.items():
        broker.publish(f"zigbee2mqtt/{device}", state, retain=True, qos=1)
    broker.publish("zigbee2mqtt/Remote", {"action": "emergency"}, retain=True, qos=1)
    bridge.connect()
    bridge.flush()
    home.hub.settle()
    assert set(sources.sensors()) == {SMOKE, "count"}
    assert [alert.cause for alert in home.alerts()] == ["smoke"]


def test_a_bad_value_costs_no_other(sources, bridge, broker):
    bridge.connect()
    for junk in (b"\xff", "[1]", "{" * 5000):
        broker.publish("zigbee2mqtt/Kitchen alarm", junk)
    bridge.send("Kitchen alarm", battery={"odd": 1}, smoke=True, last_seen=[])
    assert sources.values(SMOKE) == [1]
    eventually(lambda: "Dropped since the service started: 5." in sources.row().detail)  # with the odd device


def test_buttons_and_falls(home, sources, bridge):
    bridge.connect()
    for action in ("single", "", "single", "emergency"):
        bridge.send("Remote", action=action)
    for posture in ("none", "maybe_fall", "fall"):
        bridge.send("Bathroom radar", fall_down_status=posture)
    home.hub.settle()
    assert len(sources.values("Remote action")) == 2
    assert sorted(alert.cause for alert in home.alerts()) == ["fall", "help"]


def test_a_help_button_that_never_says_off_can_be_pressed_again(home, sources, bridge):
    bridge.connect()
    bridge.send("Pendant", sos=True, battery=90)
    bridge.send("Pendant", after=HOUR, sos=True, battery=89)
    bridge.announce()
    bridge.send("Pendant", after=0, sos=True, battery=89)
    assert len(sources.values("Pendant sos")) == 1
    bridge.send("Pendant", after=DAY, sos=True, battery=89)
    home.hub.settle()
    assert [alert.cause for alert in home.alerts("home")] == ["help", "help"]


def test_an_alarm_whose_end_was_missed_can_go_off_again(home, sources, bridge):
    bridge.connect()
    bridge.send("Kitchen alarm", smoke=True)
    sources.stop()
    home.clock.now += DAY
    sources.start()
    eventually(lambda: sources.row().up and sources.row().changed_at == home.clock.now)
    bridge.send("Kitchen alarm", smoke=True)
    home.hub.settle()
    assert [alert.cause for alert in home.alerts("home")] == ["smoke", "smoke"]


@pytest.mark.parametrize(
    ("own", "general", "counted"),
    [
        ({"occupancy_timeout": 0}, {}, 3),
        ({}, {"occupancy_timeout": 0}, 3),
        ({"occupancy_timeout": 90}, {"occupancy_timeout": 0}, 1),
    ],
)
def test_a_motion_sensor_that_never_says_off_counts_runs_and_not_routine_reports(
    broker, sources, bridge, own, general, counted
):
    info = {"config": {"devices": {"0x1": own}, "device_options": general}}
    broker.publish("zigbee2mqtt/bridge/info", info, retain=True, qos=1)
    bridge.connect()
    for after in (5, 70, 200, 3300, 1, 3300):
        bridge.send("Hall/PIR", after=after, occupancy=True, battery=90)
    assert len(sources.values(HALL)) == counted


def test_last_seen_tells_a_new_event_from_a_resent_one(home, sources, bridge):
    bridge.connect()
    seen = iso(home.clock.now)
    bridge.send("Bedroom climate", temperature=19, last_seen=seen)
    bridge.send("Bedroom climate", after=2 * HOUR, temperature=19, last_seen=seen)
    assert len(sources.values("Bedroom climate temperature")) == 1
    bridge.announce()
    bridge.send("Bedroom climate", temperature=19, last_seen=home.clock.now * 1000)
    bridge.send("Front door", contact=False, last_seen=iso(home.clock.now))
    assert len(sources.values("Bedroom climate temperature")) == 2
    assert sources.values(DOOR) == [1]


def test_a_rename_keeps_the_sensor_unless_it_has_moved(sources, bridge):
    bridge.connect()
    bridge.send("Hall/PIR", occupancy=True)
    bridge.list_devices({"Hall/PIR": "Hall sensor"})
    bridge.send("Hall sensor", occupancy=True)
    bridge.send("Hall sensor", occupancy=False)
    bridge.list_devices({"Hall/PIR": "Lounge sensor"})
    bridge.send("Lounge sensor", occupancy=True)
    assert sources.values(HALL) == [1, 0]
    assert sources.sensors()["Lounge sensor occupancy"] == ("motion", "lounge")


def test_a_bridge_that_stays_offline_is_a_sensor_alert_and_not_stillness(home, sources, bridge):
    learn(home, without(routine(15), at(14, 15)))
    bridge.connect()
    bridge.send("Hall/PIR", occupancy=True)
    bridge.announce("offline")
    sources.until_down("Zigbee2MQTT is offline")
    home.wait_until(at(14, 22))
    assert [(alert.topic, alert.cause) for alert in home.alerts()] == [("sensor", "source_down")]
    assert home.status().summary.startswith("A source is down: hub.")
    sources.remove()
    home.wait_until(at(14, 22.1))
    assert home.alerts()[0].closed_at == at(14, 22)


def test_it_is_down_while_every_sign_of_life_is_offline(broker, sources, bridge):
    bridge.connect()
    for device in ("Hall/PIR", "Front door", "Remote"):
        broker.publish(f"zigbee2mqtt/{device}/availability", {"state": "offline"})
    sources.until_down("offline in Zigbee2MQTT")
    broker.publish("zigbee2mqtt/Front door/availability", "online")
    sources.until_up()


def test_of_what_the_broker_queued_only_alarms_are_events(broker, sources, bridge):
    bridge.connect()
    sources.stop()
    broker.publish("zigbee2mqtt/Front door", {"contact": False}, qos=1)
    broker.publish("zigbee2mqtt/Remote", {"action": "emergency"}, qos=1)
    sources.start()
    eventually(lambda: sources.values("Remote action (help)"))
    assert sources.values(DOOR) == []
