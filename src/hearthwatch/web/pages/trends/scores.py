"""Clinical scores and dated events, shown and entered."""

from collections.abc import Sequence
from datetime import timedelta

from fastapi import Response

from hearthwatch.model.clinical import SCORE_RANGES, Assessment, Score
from hearthwatch.model.entries import EventEntry, ScoreEntry, record_of
from hearthwatch.model.errors import InputError
from hearthwatch.reports import words
from hearthwatch.reports.figures import clinical
from hearthwatch.service.rights.access import Act
from hearthwatch.store import entries
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.trends import typed
from hearthwatch.web.pages.trends.frame import TRENDS, events_in, show, today_of
from hearthwatch.web.pages.trends.panels import HEIGHT, Panel
from hearthwatch.web.shapes import Id

_NAMES = {
    Assessment.MMSE: "Mini-Mental State Examination (MMSE)",
    Assessment.MOCA: "Montreal Cognitive Assessment (MoCA)",
    Assessment.RBANS: "RBANS total scale score",
    Assessment.TUG: "Timed Up and Go (TUG), in seconds",
}
_MARGIN = timedelta(14)

router = page_router()


@router.get(TRENDS + "/scores")
def show_scores(page: ThisPage, person_id: Id) -> Response:
    with page.visit.looking(person_id, Act.SEE_HOME, "scores and events") as (connection, access):
        scores, events = (entries.load(connection, person_id, kind) for kind in (ScoreEntry, EventEntry))
        taken, today = record_of(stored.entry for stored in scores).scores, today_of(page, access)
        first, last = (taken[0].day if taken else today) - _MARGIN, today + _MARGIN
        marked = events_in(connection, access, first, last)
    panels = []
    for test, name in _NAMES.items():
        if own := [score for score in taken if score.test is test]:
            figure = clinical.scores(own, first, last, marked)
            figure["layout"]["height"] = HEIGHT
            panels.append(Panel(name, figure, _summary(own)))
    shown = {"panels": panels, "scores": scores, "entered": events, "events": marked, "tests": _NAMES.items()}
    return show(page, access, "/scores", None, bool(panels), **shown)


@router.post(TRENDS + "/scores")
def add_score(page: ThisPage, person_id: Id) -> Response:
    def fields() -> dict[str, object]:
        value = typed.number(page.form.get("value"), "The score", is_needed=True)
        on = typed.day(page.form.get("on"), "The date of the test", is_needed=True)
        return {"test": page.form.get("test"), "value": value, "on": on}

    return page.attempt(
        lambda: typed.enter(page, person_id, ScoreEntry, fields, "/scores", "The score has been added."),
        lambda: show_scores(page, person_id),
    )


@router.post(TRENDS + "/events")
def add_event(page: ThisPage, person_id: Id) -> Response:
    def fields() -> dict[str, object]:
        first = typed.day(page.form.get("from"), "The event's date", is_needed=True)
        last = typed.day(page.form.get("to"), "The last day")
        if not page.form.get("name"):
            raise InputError("Say what happened, such as “Started donepezil”.")
        if first and last and last < first:
            raise InputError("The last day cannot come before the event's date.")
        return {"name": page.form["name"], "from": first, "to": last}

    return page.attempt(
        lambda: typed.enter(page, person_id, EventEntry, fields, "/scores", "The event has been added."),
        lambda: show_scores(page, person_id),
    )


@router.post(TRENDS + "/scores/remove")
def remove_score(page: ThisPage, person_id: Id) -> Response:
    return typed.remove(page, person_id, ScoreEntry, "/scores", "The score has been removed.")


@router.post(TRENDS + "/events/remove")
def remove_event(page: ThisPage, person_id: Id) -> Response:
    return typed.remove(page, person_id, EventEntry, "/scores", "The event has been removed.")


def _summary(own: Sequence[Score]) -> str:
    first, last = own[0], own[-1]
    said = f"Latest {last.value:g}, on {words.day(last.day)}."
    if len(own) > 1:
        said += f" The first of {len(own)} was {first.value:g}, on {words.day(first.day)}."
    if last.test is Assessment.TUG:
        return f"{said} A longer time is slower."
    return "{} The scale runs from {} to {}, and higher is better.".format(said, *SCORE_RANGES[last.test])
