"""A request by an account. Routes reach a person only through `Visit`, which asks `access`."""

from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from sqlalchemy import Connection

from hearthwatch.model.errors import ForbiddenError, NotFoundError
from hearthwatch.service.rights import access, tokens
from hearthwatch.service.rights.access import Access, Act, Viewer
from hearthwatch.store import alerts
from hearthwatch.web.errors import documented, unauthorised
from hearthwatch.web.gate import Gate, credentials, gate_of
from hearthwatch.web.limits import MOST_BODY, limited

Handler = Callable[[Request], Coroutine[Any, Any, Response]]
Subject = int | str  # a person's number, or the id of one of their alerts


@dataclass(frozen=True)
class Visit:
    gate: Gate
    viewer: Viewer
    now: float
    token_id: int = 0

    @contextmanager
    def looking(self, subject: Subject, act: Act, what: str) -> Iterator[tuple[Connection, Access]]:
        """The look is on the disk before anything is read, and the reading holds up no writer."""
        allowed = self.look(subject, act, what)
        with self.gate.hub.db.read() as connection:
            yield connection, allowed

    def look(self, subject: Subject, act: Act, what: str) -> Access:
        with self.gate.hub.db.write() as connection, _alike_if_missing(subject):
            return access.look(connection, self.viewer, _person(connection, subject), act, what, self.now)

    def require_unsealed(self) -> None:
        if self.gate.hub.is_sealed:
            raise ForbiddenError("The demo connects to nothing outside it.")

    def confirm(self) -> None:
        """For a reply that takes long: it is broken off if the account has been logged out or disabled meanwhile."""
        with self.gate.hub.db.read() as connection:
            if not tokens.works(connection, self.token_id, self.gate.hub.clock()):
                raise unauthorised("The token is unknown, expired or revoked.")

    @contextmanager
    def acting(self, subject: Subject, *acts: Act) -> Iterator[tuple[Connection, Access]]:
        with self.changing() as connection:
            with _alike_if_missing(subject):
                for act in acts:
                    allowed = access.require(connection, self.viewer, _person(connection, subject), act)
            yield connection, allowed

    @contextmanager
    def changing(self) -> Iterator[Connection]:
        with self.gate.hub.db.write() as connection:
            yield connection
        self.gate.hub.wake()


class AccountRoute(APIRoute):
    """FastAPI reads a body before it runs dependencies, so the caller is checked here instead."""

    identify = staticmethod(Gate.viewer)
    require: Callable[[Viewer], None] = staticmethod(lambda _: None)
    most_body = MOST_BODY

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def checked(request: Request) -> Response:
            gate = gate_of(request)
            number, viewer = await run_in_threadpool(self.identify, gate, credentials(request))
            self.require(viewer)
            request = limited(request, self.most_body)
            if await request.body():  # it may have been held back until after the token was revoked
                await run_in_threadpool(self.identify, gate, credentials(request))
            request.state.visit = Visit(gate, viewer, gate.hub.clock(), number)
            return await handle(request)

        return checked


class _OwnerRoute(AccountRoute):
    require = staticmethod(access.require_owner)


class ManagerRoute(AccountRoute):
    """For the owner or an admin. Its handler must keep an admin to their own organisation."""

    require = staticmethod(access.require_manager)


class OpenRoute(APIRoute):
    """For a route that takes a body and no token."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def with_limit(request: Request) -> Response:
            return await handle(limited(request))

        return with_limit


def routers(subject: str) -> tuple[APIRouter, APIRouter]:
    """One for any account, and one within it for owners."""
    anyone = APIRouter(prefix="/api/v1", tags=[subject], responses=documented(), route_class=AccountRoute)
    owners = APIRouter(route_class=_OwnerRoute)
    anyone.include_router(owners)
    return anyone, owners


def within(router: APIRouter, route_class: type[APIRoute] = ManagerRoute) -> APIRouter:
    """A router within that one, by default for the owner and admins."""
    inner = APIRouter(route_class=route_class)
    router.include_router(inner)
    return inner


async def _visit_of(request: Request) -> Visit:
    visit: Visit = request.state.visit
    return visit


Visiting = Annotated[Visit, Depends(_visit_of)]


def _person(connection: Connection, subject: Subject) -> int:
    return subject if isinstance(subject, int) else alerts.owner_of(connection, subject)


@contextmanager
def _alike_if_missing(subject: Subject) -> Iterator[None]:
    """What is hidden from the viewer reads the same as what is not there."""
    try:
        yield
    except NotFoundError:
        raise NotFoundError(f"There is no such {'person' if isinstance(subject, int) else 'alert'}.") from None
