"""The page behind the link in a message. Previews fetch it, so only its buttons change anything."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import parse_qsl

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, RedirectResponse
from sqlalchemy import Connection

from hearthwatch.model.clock import DAY
from hearthwatch.model.errors import InputError
from hearthwatch.service.messages import answers, links
from hearthwatch.service.rights import veil
from hearthwatch.service.rights.access import Access, Act, log_look
from hearthwatch.service.views import whereabouts
from hearthwatch.store.database import Record
from hearthwatch.web.errors import EXPECTED, explained
from hearthwatch.web.gate import Gate, gate_of
from hearthwatch.web.pages.alert_facts import facts_of
from hearthwatch.web.pages.templating import template
from hearthwatch.web.visit import Handler, OpenRoute, Visit

WORKS_FOR = 7 * DAY  # after the alert has ended
_ANSWERS = ("acknowledge", "useful", "not_useful", "fine")
_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
_FORM = {"type": "object", "properties": {"answer": {"enum": list(_ANSWERS), "default": _ANSWERS[0]}}}


class _LinkRoute(OpenRoute):
    """Its reader is a carer with a browser, so a refusal is a page too."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def with_errors_as_pages(request: Request) -> Response:
            try:
                return await handle(request)
            except EXPECTED as error:
                problem = explained(error)
                page = _page(problem.status_code, problem=problem.detail)
                page.headers.update(problem.headers or {})
                return page

        return with_errors_as_pages


router = APIRouter(
    tags=["Links in messages"],
    route_class=_LinkRoute,
    default_response_class=HTMLResponse,
    responses={status: {"description": "A page that says what is wrong."} for status in ("4XX", 503)},
)


@router.get(links.PREFIX + "{code}", openapi_extra={"security": []})
def show_link(code: str, request: Request) -> HTMLResponse:
    gate = gate_of(request)
    with _opened(gate, code) as (connection, access, alert, now):
        log_look(connection, access, "an alert, through the link in a message", now)
        facts = facts_of(connection, access, alert, whereabouts.How.LINK, now)
    return _page(200, person=access.person, viewer=access.viewer.name, **facts)


@router.post(
    links.PREFIX + "{code}",
    status_code=303,
    openapi_extra={
        "security": [],
        "requestBody": {"content": {"application/x-www-form-urlencoded": {"schema": _FORM}}},
    },
)
async def answer_link(code: str, request: Request) -> RedirectResponse:
    answer = dict(parse_qsl((await request.body()).decode(errors="replace"))).get("answer", _ANSWERS[0])
    await run_in_threadpool(_answer, gate_of(request), code, answer)
    return RedirectResponse(code, 303)  # relative, so that it works under a proxy's prefix


def _answer(gate: Gate, code: str, answer: str) -> None:
    with _opened(gate, code) as (connection, access, alert, now):
        if answer not in _ANSWERS:
            raise InputError(f"The answer is one of: {', '.join(_ANSWERS)}.")
        if answer == "acknowledge":
            answers.acknowledge(connection, access, alert.id, now)
        elif answer == "fine":
            answers.call_trip_fine(connection, access, alert.id, now)
        else:
            answers.give_feedback(connection, access, alert.id, answer == "useful", now)


@contextmanager
def _opened(gate: Gate, code: str) -> Iterator[tuple[Connection, Access, Record, float]]:
    with gate.hub.db.read() as connection:  # a stranger's guess takes no lock
        viewer, alert_id = links.open_link(connection, code)
    gate.requests.spend(code)
    visit = Visit(gate, viewer, gate.hub.clock())
    with visit.acting(alert_id, Act.RESPOND) as (connection, access):
        alert = veil.visible_alert(connection, access, alert_id)
        if alert.closed_at is not None and visit.now > alert.closed_at + WORKS_FOR:
            raise HTTPException(410, "This link has expired, as the alert ended more than a week ago.")
        yield connection, access, alert, visit.now


def _page(status: int, **values: object) -> HTMLResponse:
    headers = {"Content-Security-Policy": _POLICY, "Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex"}
    return HTMLResponse(template("link.html").render(**values), status, headers)
