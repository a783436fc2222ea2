import email
from datetime import date
from email import policy
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from apprise import Apprise
from live import Household, eventually, free_port
from support import at, collapse, routine, without

from hearthwatch.model.errors import ConflictError
from hearthwatch.service.courier.notifying import notify, with_defaults
from hearthwatch.service.hub import Hub
from hearthwatch.service.messages import answers
from hearthwatch.service.messages.outbox import Purpose
from hearthwatch.service.rights import consents
from hearthwatch.store import schema

MINUTE = 60
URGENT, AGAIN = "URGENT: Ada (simulated)", "URGENT, not yet acknowledged: Ada (simulated)"


def alarm(home):
    """Runs until a stillness alarm has just been raised."""
    rows, _ = collapse(routine(21), at(20, 15), "Kitchen")
    home.learn(rows)
    home.wait_until(home.rows(schema.monitors)[0].due_at)
    (alert,) = home.alerts()
    return alert


def wait(home, minutes):
    home.wait_until(home.clock.now + minutes * MINUTE)


@pytest.mark.parametrize(
    ("query", "purpose", "urgent", "priority"),
    [
        ("", Purpose.ALERT, True, "max"),
        ("?mode=private", Purpose.REPEAT, True, "max"),
        ("", Purpose.TEST, False, "max"),
        ("?Priority=low", Purpose.ALERT, True, "low"),
        ("", Purpose.ALERT, False, None),
        ("", Purpose.CLOSING, True, None),
        ("", Purpose.DIGEST, False, None),
    ],
)
def test_only_what_is_urgent_rings_at_the_highest_priority(hook, query, purpose, urgent, priority):
    message = SimpleNamespace(kind=purpose, urgent=urgent)
    assert notify(f"ntfy://{hook.address}/ours{query}", message, "Title", "Words") is None
    assert [headers["X-Priority"] for headers in hook.headers] == [priority]


def test_apprise_splits_what_is_too_long_for_pushover_unless_told_otherwise():
    url = f"pover://{'u' * 30}@{'a' * 30}"
    usual, chosen = (Apprise.instantiate(with_defaults(one, is_loud=True)) for one in (url, f"{url}?overflow=truncate"))
    assert (usual.overflow_mode, usual.priority, chosen.overflow_mode, chosen.priority) == ("split", 1, "truncate", 1)


def smoke(home, value=1):
    home.send([(home.clock.now, "Smoke Alarm", value)])
    return home.alerts("home")[-1]


def test_an_urgent_alert_repeats_and_passes_on_until_acknowledged(home, hook):
    home.carer("Ben", hook.url("ben"))
    cat = home.carer("Cat", hook.url("cat"), turn=2)
    home.carer("Dan", hook.url("dan"), turn=7)
    alert = alarm(home)
    assert [one["to"] for one in hook.received] == ["ben"]
    assert alert.lines[0]["message"] in hook.received[0]["message"]
    wait(home, 10)
    assert (hook.titles("ben"), hook.titles("cat")) == ([URGENT, AGAIN], [AGAIN])
    home.act(answers.acknowledge, alert.id, home.clock.now, by=cat)
    wait(home, 120)
    assert hook.titles("ben")[2:] == ["Ada (simulated): acknowledged"]
    assert (hook.titles("cat"), hook.titles("dan")) == ([AGAIN], [])
    home.live([(home.clock.now + 9, "Kitchen", None), (home.clock.now + 60, "Lounge", None)])
    assert {one["to"] for one in hook.received if one["title"].endswith("it is over")} == {"ben", "cat"}


def test_a_help_button_reaches_everyone_and_its_release_ends_nothing(home, hook):
    home.carer("Ben", hook.url("ben"))
    home.carer("Cat", hook.url("cat"), turn=2)
    home.send([(home.clock.now - 1, "Help Button", 1), (home.clock.now, "Help Button", 0)])
    wait(home, 25)
    assert hook.titles("ben") == hook.titles("cat") == [URGENT, AGAIN, AGAIN]
    assert home.status().standing == "act now"


def test_an_alarm_cannot_be_snoozed_and_a_new_one_ignores_old_answers(home, hook):
    home.carer("Ben", hook.url("ben"))
    alert = smoke(home)
    with pytest.raises(ConflictError, match="cannot be snoozed"):
        home.act(answers.snooze, alert.id, 30, home.clock.now)
    home.act(answers.give_feedback, alert.id, False, home.clock.now)
    home.act(answers.acknowledge, alert.id, home.clock.now)
    wait(home, 1)
    smoke(home, 0)
    wait(home, 1)
    smoke(home)
    assert hook.titles() == [URGENT, "Ada (simulated): acknowledged", "Ada (simulated): the alarm has stopped", URGENT]


def test_a_snooze_ends_by_itself(home, hook):
    home.carer("Ben", hook.url("ben"))
    home.act(answers.snooze, alarm(home).id, 45, home.clock.now)
    wait(home, 44)
    assert hook.titles() == [URGENT]
    wait(home, 2)
    assert hook.titles() == [URGENT, AGAIN]


def test_a_notice_waits_out_the_quiet_hours_and_its_rise_to_urgent_does_not(home, hook):
    home.carer("Ben", hook.url("ben"))
    home.carer("Cat", hook.url("cat"), quiet=None)
    home.send([(home.clock.now, "Hall Battery", 5), (home.clock.now, "Lounge Temperature", 11)])
    wait(home, 90)
    assert (len(hook.titles("ben")), len(hook.titles("cat"))) == (0, 2)
    home.act(answers.acknowledge, home.alerts("home")[0].id, home.clock.now)
    home.send([(home.clock.now, "Lounge Temperature", 7)])
    wait(home, 10)
    assert hook.titles("ben") == [URGENT, AGAIN]
    home.wait_until(at(0, 7) - 1)
    assert "Look today: Ada (simulated)" not in hook.titles("ben")
    wait(home, 1)
    assert hook.titles("ben").count("Look today: Ada (simulated)") == 1


def test_topics_and_levels_choose_the_carer_but_never_leave_an_urgent_alert_unheard(home, hook):
    home.carer("Ben", hook.url("ben"), topics=["sensor"], quiet=None)
    home.carer("Cat", hook.url("cat"), topics=["sensor"], level="alerts", quiet=None)
    with home.db.write() as connection:
        wants = {"topics": ["sensor"], "level": "urgent"}
        connection.execute(schema.channels.update().where(schema.channels.c.id == 2).values(preferences=wants))
    home.send([(home.clock.now, "Hall Battery", 5)])
    smoke(home)
    assert (hook.titles("ben"), hook.titles("cat")) == (["Look today: Ada (simulated)", URGENT], [URGENT])


def test_a_failed_message_is_shown_retried_in_order_and_hastens_the_next_carer(home, hook, caplog):
    home.carer("Ben", f"json://user:hunter2@127.0.0.1:{free_port()}/secret")
    home.carer("Cat", hook.url("cat"), turn=2)
    hook.status = 500
    alarm(home)
    wait(home, 1.5)
    errors = {row.channel_id: row.error for row in home.rows(schema.outbox)}
    assert "could not be reached" in errors[1] and errors[2] == "The service answered with status 500."
    home.live([(home.clock.now + 1, "Kitchen", None), (home.clock.now + 2, "Lounge", None)])
    hook.status = 200
    wait(home, 2)
    assert hook.titles() == [AGAIN, "Ada (simulated): it is over"]
    assert "hunter2" not in caplog.text and "secret" not in caplog.text


def test_a_grant_withdrawn_while_a_message_waits_stops_it(home, hook):
    home.carer("Ben", hook.url("ben"))
    home.send([(home.clock.now, "Hall Battery", 5)])
    with home.db.write() as connection:
        connection.execute(schema.grants.delete())
    home.wait_until(at(0, 13))
    assert hook.received == []


def test_the_daily_message_says_what_each_reader_may_know(home, hook):
    home.learn(without(routine(21), at(20, 11.9)))
    home.carer("Ben", hook.url("ben"))
    home.carer("Cat", hook.url("cat"), level="alerts")
    home.carer("Dan", hook.url("dan"), digest=None)
    home.wait_until(at(20, 12))
    home.wait_until(at(20, 12.3))
    said = {one["to"]: one for one in hook.received}
    assert sorted(said) == ["ben", "cat"]
    assert said["cat"]["title"] == "Daily summary: Ada (simulated), no open alerts"
    assert "last sign of life" in said["ben"]["message"] and "Yesterday was well covered" in said["ben"]["message"]
    assert "last sign" not in said["cat"]["message"] and "Yesterday" not in said["cat"]["message"]
    assert {row.who for row in home.rows(schema.looks)} == {"Ben", "Cat"}


def test_the_daily_message_never_calls_an_unwatched_home_quiet(home, hook):
    home.carer("Ben", hook.url("ben"))
    wait(home, 1)
    home.wait_until(at(2, 0))
    assert [one["title"] for one in hook.received] == ["Daily summary: Ada (simulated), cannot tell"] * 2


def test_names_stay_text_in_real_mail(db):
    class Mailbox(list):
        async def handle_DATA(self, server, session, envelope):
            self.append(email.message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    mailbox = Mailbox()
    server = Controller(mailbox, "127.0.0.1", free_port(), server_hostname="localhost")
    server.start()
    try:
        home = Household(db, "Zoë\r\nBcc: x@example.org (simulated)", public_url="https://hub.example/")
        home.carer("Ben", f"mailto://127.0.0.1:{server.port}?from=hub@example.org&to=ben@example.org&mode=insecure")
        home.send([(home.clock.now, "<b>Smoke</b> Alarm", 1)])
    finally:
        server.stop()
    (mail,) = mailbox
    assert (mail["Subject"], mail["Bcc"]) == ("URGENT: Zoë Bcc: x@example.org (simulated)", None)
    assert mail.get_content_type() == "text/plain" and "<b>Smoke</b>" in mail.get_content()
    assert "https://hub.example/acknowledge/" in mail.get_body(("plain",)).get_content()


def test_the_heartbeat_goes_out_only_while_all_is_well(home, hook):
    for failures, beats in ((1, 0), (0, 1)):
        with home.db.write() as connection:
            connection.execute(schema.monitors.update().values(failures=failures))
        hub = Hub(home.db, home.clock, heartbeat_url=f"http://{hook.address}/beat")
        hub.start()
        eventually(lambda: hub.pulse.has_caught_up and len(hook.received) == beats)  # noqa: B023
        hub.stop()
        assert len(hook.received) == beats


@pytest.mark.parametrize("value", [None, 1])
def test_a_call_for_help_after_an_acknowledgement_is_sent_again_and_mashing_is_not(home, hook, value):
    home.carer("Ben", hook.url("ben"))
    home.live([(home.clock.now + second, "Help Button", value) for second in (1, 2, 3)])
    home.act(answers.acknowledge, home.alerts()[0].id, home.clock.now + 1)
    home.live([(home.clock.now + second, "Help Button", value) for second in (17, 18)])
    assert hook.titles() == [URGENT, "Ada (simulated): acknowledged", URGENT]
    assert "went off again at 00:00" in hook.received[-1]["message"]
    home.act(answers.acknowledge, home.alerts()[0].id, home.clock.now + 1)
    wait(home, 20)
    assert home.status().standing != "act now"


def test_an_alarm_that_keeps_sounding_is_never_said_to_have_stopped(home, hook):
    home.carer("Ben", hook.url("ben"))
    home.live([(home.clock.now + minutes * MINUTE, "Smoke Alarm", 1) for minutes in (1, 17)])
    wait(home, 9)
    assert hook.titles() == [URGENT, AGAIN, URGENT]


def test_repeats_own_up_to_later_signs_of_life(home, hook):
    home.carer("Ben", hook.url("ben"))
    alarm(home)
    home.live([(home.clock.now + 60, "Kitchen", None)])
    wait(home, 10)
    assert ["since been a sign of life" in one["message"] for one in hook.received] == [False, True]


def test_watching_without_a_record_of_consent_is_shown_and_stops_no_alarm(home, hook):
    home.carer("Ben", hook.url("ben"))
    assert "consent" not in home.status().summary  # nothing has been collected
    alarm(home)
    assert (len(hook.titles()), "No consent to being watched" in home.status().summary) == (1, True)
    with home.db.write() as connection:
        consents.record(connection, home.person.id, "Ada", "self", date(2020, 1, 1), "", "Ben", home.clock.now)
    assert "consent" not in home.status().summary


def test_the_status_says_when_nobody_can_be_told(home, hook):
    assert "Nobody can be sent" in home.status().summary
    home.carer("Ben", hook.url("ben"))
    assert "Nobody can be sent" not in home.status().summary
