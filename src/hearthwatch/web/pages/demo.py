"""The demo's welcome page, and its change of role, which asks for no password. No other hub has them."""

from fastapi import Depends, Response

from hearthwatch.model.errors import NotFoundError
from hearthwatch.service.admission import log_ins
from hearthwatch.service.demo.cast import CHARACTERS, PARTS, YEAR, marked
from hearthwatch.service.rights import access, accounts
from hearthwatch.store import people
from hearthwatch.web.pages import navigation
from hearthwatch.web.pages.entrance import keep
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router


async def _only_in_the_demo(page: ThisPage) -> None:
    """Another host's name for this machine would let that host's scripts in."""
    if not page.gate.hub.is_sealed or page.request.url.hostname not in ("127.0.0.1", "localhost"):
        raise NotFoundError("There is no such page.")


router = page_router(needs_log_in=False)
router.dependencies.append(Depends(_only_in_the_demo))


@router.get("/demo")
def welcome(page: ThisPage) -> Response:
    with page.gate.hub.db.read() as connection:
        found = [(character, people.find(connection, marked(character.name))) for character in CHARACTERS]
    return page.show("demo.html", parts=PARTS, stories=[pair for pair in found if pair[1]])


@router.post("/demo/{role}")
def take_role(page: ThisPage, role: str) -> Response:
    if role not in PARTS:
        raise NotFoundError("There is no such role.")
    with page.gate.hub.db.write() as connection:
        viewer, then = accounts.named(connection, marked(PARTS[role].account)), "/"
        if name := page.form.get("person"):
            then = navigation.start_of(access.require(connection, viewer, name, access.Act.SEE_ALERTS))
            then += f"?days={YEAR}" if role == "clinician" else ""  # a slow change needs it
        session = log_ins.open_session(connection, viewer, page.gate.hub.clock())
    return keep(page, page.go_to(then), session)
