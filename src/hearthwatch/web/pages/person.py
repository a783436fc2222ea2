"""The person's own page: their day, what is known of them and by whom, and a pause."""

from concurrent.futures import wait
from contextlib import suppress
from datetime import datetime
from typing import Any

from fastapi import Response
from sqlalchemy import Connection

from hearthwatch.model.clock import DAY, HOUR, MINUTE
from hearthwatch.model.errors import InputError
from hearthwatch.model.settings import Scheduled
from hearthwatch.model.typed import WEEKDAYS
from hearthwatch.service.editing import marking, outdoors
from hearthwatch.service.messages import prompts
from hearthwatch.service.rights import consents, grants, looks
from hearthwatch.service.rights.access import Access, Act, Role, log_look, require
from hearthwatch.service.status import is_running
from hearthwatch.service.studying.studies import Question, question_of
from hearthwatch.service.views import sensor_health
from hearthwatch.store import marks, monitors, organisations, schedule, sensors
from hearthwatch.store.marks import Marked
from hearthwatch.timeline.schedule import EARLY_DOSE
from hearthwatch.web.pages import entrance, live
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.settings import forms
from hearthwatch.web.pages.studied import PATIENCE
from hearthwatch.web.pages.wording import COLLECTED, SEEN_BY_THEM
from hearthwatch.web.shapes import Id

router = page_router()
PARTS_OF_DAY = ["night"] * 5 + ["morning"] * 7 + ["afternoon"] * 5 + ["evening"] * 5 + ["night"] * 2
NEXT_STEP_LASTS = 10 * MINUTE
_UNKNOWN = "Hearthwatch cannot tell just now."
_LEARNING = "Hearthwatch is still learning your usual day."


@router.get("/people/{person}/me")
def show_their_page(page: ThisPage, person: Id) -> Response:
    now = page.visit.now
    with page.gate.hub.db.read() as connection:
        require(connection, page.visit.viewer, person, Act.GOVERN)
    access = live.look(page, person, "the person's own page")
    with page.gate.hub.db.read() as connection:
        local = datetime.fromtimestamp(now, access.person.zone)
        pause = next((mark for mark in marks.load(connection, person, Marked.PAUSE) if mark.covers(now)), None)
        shown: dict[str, Any] = {
            "prompts": [prompts.words_of(row) for row in prompts.due(connection, person, now, prompts.TITLES)],
            "authority": consents.authority_now(connection, person),
            "reminders": _later_today(connection, person, local),
            "collected": _collected(connection, access),
            "holders": [one for one in grants.holdings(connection, access.person) if not _is_them(page, one.account)],
            "organisation": (number := access.person.organisation_id) and organisations.get(connection, number),
            "lookers": [
                one for one in looks.by_whom(connection, person, now - 7 * DAY, now + 1) if not _is_them(page, one.who)
            ],
        }
        question = None if pause else _question(connection, person, now)
    reply = page.show(
        "person.html",
        access,
        local=local,
        parts_of_day=PARTS_OF_DAY,
        pause=pause,
        next_step=_next_step(page, question) if question else _UNKNOWN,
        levels=SEEN_BY_THEM,
        **live.time_words(access.person, now),
        **shown,
    )
    if page.visit.viewer.role is Role.PERSON:
        entrance.prolong(page, reply)  # a tablet on the wall has nobody to log it in again
    return reply


@router.post("/people/{person}/me/pause")
def pause(page: ThisPage, person: Id) -> Response:
    def change(connection: Connection, access: Access) -> str:
        hours = forms.number(page, "hours", "The length of the pause, in hours,", 0.25, marking.LONGEST_PAUSE / HOUR)
        marking.pause(connection, access, hours, page.visit.now)
        log_look(connection, access, "paused the watching", page.visit.now)
        return ""  # the page says so for as long as it is true

    return page.save_for(person, (Act.GOVERN,), change, f"/people/{person}/me", lambda: show_their_page(page, person))


@router.post("/people/{person}/me/resume")
def resume(page: ThisPage, person: Id) -> Response:
    with page.visit.acting(person, Act.GOVERN) as (connection, access):
        marking.resume(connection, access, page.visit.now)
        log_look(connection, access, "ended any pause", page.visit.now)
    return page.go_to(f"/people/{person}/me", "The pause has ended.")


def _is_them(page: Page, name: str) -> bool:
    return page.visit.viewer.person_id is not None and name == page.visit.viewer.name


def _later_today(connection: Connection, person: int, local: datetime) -> list[Scheduled]:
    """Only steps that a carer said may be mentioned, and none that may be done: that could lead to a second dose."""
    heard = {entry.clues.name: entry.last_at for entry in sensors.load(connection, person).values()}

    def is_to_come(stored: schedule.StoredStep) -> bool:
        hour, minute = map(int, stored.step.at.split(":"))
        due = local.replace(hour=hour, minute=minute, second=0, microsecond=0).timestamp()
        is_today = WEEKDAYS[local.weekday()] in stored.step.days
        is_waiting = local.timestamp() < due and heard.get(stored.step.sensor, 0) < due - EARLY_DOSE
        return is_today and is_waiting and stored.start <= due < stored.span[1]

    steps = [stored.step for stored in schedule.load(connection, person) if stored.step.prompt and is_to_come(stored)]
    return sorted(steps, key=lambda step: step.at)


def _collected(connection: Connection, access: Access) -> list[str]:
    """A sensor that was marked as removed may still send, so it counts."""
    kinds = {entry.sensor.kind for entry in sensor_health.visible(connection, access)}
    said = [words for words, among in COLLECTED.items() if kinds & among]
    if monitors.get(connection, access.person.id).newest_fix is not None:
        said.append("Where your phone is")
    if outdoors.choices(connection, access.person.id).weather:
        said.append("The weather where you are. A weather service is told roughly where that is.")
    return said


def _question(connection: Connection, person: int, now: float) -> Question | None:
    """None unless the home is being watched now, since the answer would be about some other time."""
    monitor = monitors.get(connection, person)
    if monitor.watched_from is None or monitor.last_sign_at is None or not is_running(connection, now):
        return None
    with suppress(InputError):
        return question_of(connection, person, "next_step", {}, (None, None), now)._replace(with_location=False)
    return None


def _next_step(page: Page, question: Question) -> str:
    try:
        work = page.gate.studies.soon(question, page.visit.now // NEXT_STEP_LASTS)
    except InputError:
        return _UNKNOWN
    if not wait([work], PATIENCE if "wait" in page.request.query_params else 0).done:
        return "One moment…"
    if work.exception():
        return _UNKNOWN
    return str(work.result()["summary"][0]) if work.result()["enough"] else _LEARNING
