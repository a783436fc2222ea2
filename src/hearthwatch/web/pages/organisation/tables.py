"""Loading people or accounts from a table."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Depends, Response
from starlette.datastructures import UploadFile

from hearthwatch.model.dates import DateOrder
from hearthwatch.model.errors import InputError
from hearthwatch.model.zones import parse_zone
from hearthwatch.service.admission import managing
from hearthwatch.service.loading import accounts, people, sheet
from hearthwatch.web.limits import MB
from hearthwatch.web.pages.organisation import overview
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import PageRoute
from hearthwatch.web.pages.set_up.steps import address_for_links
from hearthwatch.web.shapes import Id


class _TableRoute(PageRoute):
    most_body = sheet.MOST_MB * MB + MB // 16  # with room for the form's other fields


router = APIRouter(route_class=_TableRoute)
PATH = overview.PATH + "/tables"
_ORDERS: dict[str, DateOrder] = {"dmy": "dmy", "mdy": "mdy"}


async def _table_of(page: ThisPage) -> bytes:
    sent = (await page.request.form()).get("table")
    return await sent.read() if isinstance(sent, UploadFile) else b""


Table = Annotated[bytes, Depends(_table_of)]


@router.get(PATH)
def show(page: ThisPage, number: Id) -> Response:
    return _show(page, number)


@router.post(PATH + "/people")
def load_people(page: ThisPage, number: Id, data: Table) -> Response:
    def load(is_dry_run: bool, _: str) -> sheet.Outcome:
        visit, zone = page.visit, parse_zone(page.form["zone"]) if page.form.get("zone") else None
        db, wants = visit.gate.hub.db, bool(page.form.get("tokens"))
        return people.load(
            db,
            visit.viewer,
            number,
            data,
            visit.now,
            zone=zone,
            date_order=_ORDERS.get(page.form.get("date_order", "")),
            is_dry_run=is_dry_run,
            with_tokens=wants,
        )

    return _load(page, number, load, "token")


@router.post(PATH + "/accounts")
def load_accounts(page: ThisPage, number: Id, data: Table) -> Response:
    def load(is_dry_run: bool, address: str) -> sheet.Outcome:
        return accounts.load(page.gate.hub.db, number, data, page.visit.now, is_dry_run=is_dry_run, address=address)

    return _load(page, number, load, "invitation")


def _load(page: Page, number: int, load: Callable[[bool, str], sheet.Outcome], secret: str) -> Response:
    with page.gate.hub.db.read() as connection:
        managing.organisation(connection, page.visit.viewer, number)
        address, is_dry_run = address_for_links(page, connection), page.form.get("do") != "load"
    try:
        outcome = load(is_dry_run, address)
    except InputError as error:
        page.problem, *faults = str(error).split("\n")
        return _show(page, number, faults=faults)
    if not outcome.secrets:
        return _show(page, number, outcome.words(is_dry_run))
    download = {"Content-Disposition": f'attachment; filename="{secret}s.csv"'}
    return Response(sheet.written(("name", secret), outcome.secrets), headers=download, media_type="text/csv")


def _show(page: Page, number: int, outcome: str = "", faults: list[str] | None = None) -> Response:
    with page.gate.hub.db.read() as connection:
        organisation = managing.organisation(connection, page.visit.viewer, number)
    return page.show("organisation/tables.html", organisation=organisation, outcome=outcome, faults=faults)
