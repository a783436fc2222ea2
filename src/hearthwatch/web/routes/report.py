"""The clinician's report."""

from base64 import b64decode
from typing import Annotated, Any

from fastapi import Query, Response

from hearthwatch.model.clinical import Form
from hearthwatch.service.rights.access import Act
from hearthwatch.service.studying import reporting
from hearthwatch.web.paging import During, Period
from hearthwatch.web.shapes import Id
from hearthwatch.web.visit import Visit, Visiting, routers

_FILES = {
    Form.HTML: ("text/html", "report.html"),
    Form.FHIR: ("application/fhir+json", "report.json"),
    Form.TABLES: ("application/zip", "report.zip"),
}
_REPLIES: dict[int | str, dict[str, Any]] = {200: {"content": {kind: {} for kind, _ in _FILES.values()}}}

router, _ = routers("Report")


@router.get("/people/{person_id}/report", response_class=Response, responses=_REPLIES)
def read_report(
    visit: Visiting, person_id: Id, period: During, form: Annotated[Form, Query(alias="format")] = Form.HTML
) -> Response:
    """A file to download. It takes a few seconds, and shares the one turn at a time with insights."""
    return report_file(visit, person_id, period, form)


def report_file(visit: Visit, person_id: int, period: Period, form: Form, patience: float = 0) -> Response:
    with visit.looking(person_id, Act.SEE_HOME, reporting.LOOK) as (connection, access):
        start, end = period.seconds(access.person.zone)
        question = reporting.question_for(connection, access, (start or None, end), visit.now, form)
    content = b64decode(visit.gate.studies.answer(question, patience)["content"])
    kind, name = _FILES[form]
    return Response(content, media_type=kind, headers={"Content-Disposition": f'attachment; filename="{name}"'})
