"""Everyone whom an account looks after, in order of who needs attention."""

from functools import partial
from urllib.parse import urlencode

from fastapi import Response

from hearthwatch.service.rights import glances
from hearthwatch.service.views.caseload import Showing, caseload
from hearthwatch.web.pages import live, navigation
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router

LOOK = "how things stand, in a list of people"

router = page_router()


@router.get("/people")
def list_people(page: ThisPage, search: str = "", show: Showing = Showing.EVERYONE, number: int = 1) -> Response:
    visit, search = page.visit, search.strip()[:200]
    with page.gate.hub.db.read() as connection:
        found = caseload(connection, visit.viewer, search, show, number, visit.now, page.gate.rosters)
    glances.keep(page.gate.hub.db, [case.access for case in found.cases], LOOK, visit.now)
    return page.show(
        "people.html",
        found=found,
        search=search,
        show=show,
        path=partial(_path, search),
        start_of=navigation.start_of,
        ago=partial(live.ago, now=visit.now),
    )


def _path(search: str, show: str, number: int = 1) -> str:
    return "/people?" + urlencode({"show": show, "number": number} | ({"search": search} if search else {}))
