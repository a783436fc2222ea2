"""The clinician's report and the exports, for someone who has logged in with a browser."""

from fastapi import Response

from hearthwatch.model.clinical import Form
from hearthwatch.model.entries import Identity, record_of
from hearthwatch.service.rights.access import Act
from hearthwatch.service.views.exports import ACTS, Export
from hearthwatch.store import entries
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.trends import typed
from hearthwatch.web.pages.trends.frame import TRENDS, recorded_period, show
from hearthwatch.web.paging import During
from hearthwatch.web.routes.history import export
from hearthwatch.web.routes.report import report_file
from hearthwatch.web.shapes import Id

PATIENCE = 60.0  # seconds, for a page's study to finish first

router = page_router()


@router.get(TRENDS + "/report")
def show_downloads(page: ThisPage, person_id: Id) -> Response:
    with page.visit.looking(person_id, Act.SEE_DAYS, "the list of reports and exports") as (connection, access):
        period = recorded_period(page, connection, access, 91)
        identity = entries.load(connection, person_id, Identity) if access.allows(Act.SEE_HOME) else []
    record, allowed = record_of(one.entry for one in identity), [what for what in Export if access.allows(ACTS[what])]
    return show(page, access, "/report", period, record=record, exports=allowed)


@router.post(TRENDS + "/report")
def set_identity(page: ThisPage, person_id: Id) -> Response:
    def fields() -> dict[str, object]:
        born = typed.day(page.form.get("birth_date"), "The date of birth")
        return {name: page.form.get(name) or None for name in ("full_name", "record_number")} | {"birth_date": born}

    return page.attempt(
        lambda: typed.enter(page, person_id, Identity, fields, "/report", "The report's heading has been saved."),
        lambda: show_downloads(page, person_id),
    )


@router.get(TRENDS + "/report/{form}")
def download_report(page: ThisPage, person_id: Id, form: Form, period: During) -> Response:
    return report_file(page.visit, person_id, period, form, PATIENCE)


@router.get(TRENDS + "/export/{what}")
def download_export(page: ThisPage, person_id: Id, what: Export, period: During) -> Response:
    return export(page.visit, person_id, what, period)
