"""The published methods, applied to a person's stored readings."""

from typing import Annotated, Literal

from fastapi import Path, Request
from pydantic import Field

from hearthwatch.insights import INSIGHTS
from hearthwatch.insights.options import options_of
from hearthwatch.model.errors import NotFoundError
from hearthwatch.service.rights import veil
from hearthwatch.service.rights.access import Act
from hearthwatch.service.studying.studies import question_of
from hearthwatch.web.paging import Cursor, During, Page, Paging
from hearthwatch.web.shapes import Id, Shown, Time
from hearthwatch.web.visit import Visiting, routers

_OPTIONS = {
    "name": "options",
    "in": "query",
    "description": "Each is a parameter of its own, as in `weeks=4`. `GET /insights` lists them.",
    "style": "form",
    "explode": True,
    "schema": {"type": "object", "additionalProperties": {"type": "string"}},
}

router, _ = routers("Insights")


class Option(Shown):
    name: str
    type: Literal["int", "float", "bool", "date", "str"]
    default: bool | int | float | str | None


class Offered(Shown):
    name: str
    title: str
    source: str
    weeks: int = Field(description="How far back it looks when `from` is not given.")
    options: list[Option]


class Table(Shown):
    name: str
    title: str
    columns: list[str]
    rows: list[list[bool | int | float | str | None]] = Field(description="Dates and times are ISO 8601.")


class Chart(Shown):
    table: str
    kind: Literal["line", "bar"]
    x: str
    ys: list[str]
    unit: str


class Insight(Shown):
    name: str
    title: str
    source: str
    person: str
    start: Time = Field(alias="from")
    end: Time = Field(alias="to")
    enough: bool = Field(description="If not, there are no tables, and the summary says why.")
    summary: list[str]
    tables: list[Table]
    charts: list[Chart]


@router.get("/insights")
def list_insights(pager: Paging) -> Page[Offered]:
    def show(name: str) -> Offered:
        return Offered.of(INSIGHTS[name], name=name, options=options_of(name))

    return pager.page_of_all(INSIGHTS, lambda name: Cursor(number=list(INSIGHTS).index(name) + 1), show)


@router.get("/people/{person_id}/insights/{name}", openapi_extra={"parameters": [_OPTIONS]})
def read_insight(
    visit: Visiting,
    person_id: Id,
    name: Annotated[str, Path(json_schema_extra={"enum": list(INSIGHTS)})],
    period: During,
    request: Request,
) -> Insight:
    """It takes a few seconds. One is worked out at a time, and others get 429 meanwhile."""
    if name not in INSIGHTS:
        raise NotFoundError(f"There is no such insight. There are: {', '.join(INSIGHTS)}.")
    options = {key: text for key, text in request.query_params.items() if key not in ("from", "to")}
    act = Act.SEE_LOCATION if INSIGHTS[name].needs_location else Act.SEE_HOME
    with visit.looking(person_id, act, f"the insight {name}") as (connection, access):
        start, end = period.seconds(access.person.zone)
        asked = (None if period.start is None else start, end)
        question = question_of(connection, person_id, name, options, asked, visit.now)
        question = question._replace(with_location=veil.is_lifted(access))
    return Insight.model_validate(visit.gate.studies.answer(question))
