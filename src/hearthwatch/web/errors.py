"""Turns every failure into one shape of reply, which quotes no secret and no position."""

import logging
import math
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from sqlalchemy.exc import IntegrityError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hearthwatch.model.errors import (
    BusyError,
    ConflictError,
    ForbiddenError,
    InputError,
    NotFoundError,
    StoreError,
    fault_of,
)
from hearthwatch.model.names import checked_note
from hearthwatch.service.studying.studies import UnfinishedError

EXPECTED = (
    InputError,
    StoreError,
    UnfinishedError,
    HTTPException,
    RequestValidationError,
    IntegrityError,
    ClientDisconnect,
)
RETRY_SECONDS = 10
_STATUSES = {NotFoundError: 404, ForbiddenError: 403, ConflictError: 409, BusyError: 429}
_MEANINGS = {
    400: "The body could not be read.",
    401: "The token is missing, unknown, expired or revoked.",
    403: "The caller may not do this.",
    404: "It is not there, or not the caller's to know of.",
    409: "It does not fit how things stand.",
    413: "The body is too large.",
    422: "The request cannot be used. Nothing was changed.",
    429: "Too fast, or another insight is being worked out. See Retry-After.",
    503: "The database cannot be used just now, or an insight could not be finished. See Retry-After.",
}
_ON_EVERY_REPLY = [(b"cache-control", b"no-store"), (b"x-content-type-options", b"nosniff")]

log = logging.getLogger(__name__)


class Problem(BaseModel):
    detail: str


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """For OpenAPI. With no statuses, all of them."""
    return {status: {"model": Problem, "description": _MEANINGS[status]} for status in statuses or _MEANINGS}


def unauthorised(detail: str, scheme: str = "Bearer") -> HTTPException:
    return HTTPException(401, detail, {"WWW-Authenticate": f'{scheme} realm="Hearthwatch"'})


def retry_after(seconds: float) -> dict[str, str]:
    return {"Retry-After": str(math.ceil(seconds))}


def explained(error: Exception) -> HTTPException:
    """For one of `EXPECTED`."""
    match error:
        case HTTPException():
            return error
        case InputError():
            headers = retry_after(error.wait) if isinstance(error, BusyError) else None
            return HTTPException(_STATUSES.get(type(error), 422), str(error), headers)
        case StoreError():
            log.error("A request was refused. %s", error)  # its words may name the database's host
            cause = "Its disk is full." if "full" in str(error) else "The service's log says why."
            detail = f"The database cannot be used just now. {cause} Try again later."
            return HTTPException(503, detail, retry_after(RETRY_SECONDS))
        case UnfinishedError():
            return HTTPException(503, str(error), retry_after(RETRY_SECONDS))
        case RequestValidationError():
            first = error.errors()[0]  # its "input" may be a password
            where, what = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
            return HTTPException(422, checked_note(f"{where[:200]}: {what[:500].rstrip('.')}."))
        case IntegrityError():
            return HTTPException(409, "Someone else changed this at the same moment. Try again.")
    return HTTPException(400, _MEANINGS[400])


async def reply_to(_: Request, error: Exception) -> JSONResponse:
    problem = explained(error)
    return JSONResponse({"detail": problem.detail}, problem.status_code, problem.headers)


def _with_usual(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    given = {name for name, _ in headers}
    return [*headers, *(header for header in _ON_EVERY_REPLY if header[0] not in given)]


class Discretion:
    """Keeps replies out of caches, and the words of unexpected errors, which may quote data, out of the log."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        has_begun = False

        async def send_with_headers(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun, message["headers"] = True, _with_usual(message["headers"])
            await send(message)

        try:
            await self.app(scope, receive, send_with_headers)
        except Exception as error:
            log.error("A request failed: %s", fault_of(error))
            if not has_begun:  # otherwise the server cuts the connection, so that a part cannot pass for the whole
                reply = JSONResponse({"detail": "A fault in Hearthwatch. The service's log says where."}, 500)
                await reply(scope, receive, send_with_headers)
