"""Puts the routes together."""

import time
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from hearthwatch.service.hub import Hub
from hearthwatch.web import errors, pages
from hearthwatch.web.gate import Gate
from hearthwatch.web.limits import Timer
from hearthwatch.web.pages import demo
from hearthwatch.web.routes import (
    accounts,
    alerts,
    centre,
    channels,
    contacts,
    desk,
    entries,
    gateway,
    health,
    history,
    imports,
    insights,
    link,
    marks,
    organisations,
    outdoors,
    people,
    report,
    schedule,
    sending,
    sessions,
    sharing,
    teams,
)

_SUBJECTS = (
    sending,
    gateway,
    health,
    sessions,
    people,
    history,
    imports,
    insights,
    report,
    alerts,
    marks,
    schedule,
    entries,
    outdoors,
    sharing,
    accounts,
    organisations,
    channels,
    desk,
    contacts,
    teams,
    centre,
    link,
)
_SECURITY_SCHEMES = {
    "account": {"type": "http", "scheme": "bearer", "description": "From logging in, or `token add --account`."},
    "centre": {"type": "http", "scheme": "bearer", "description": "From `centre add`."},
    "sender": {"type": "http", "scheme": "bearer", "description": "From `token add --person`."},
    "gateway": {"type": "http", "scheme": "bearer", "description": "From `token add --organisation`."},
    "sender_basic": {"type": "http", "scheme": "basic", "description": "Any name, and a sending token as password."},
    "sender_query": {"type": "apiKey", "in": "query", "name": "token"},
    "sender_id": {"type": "apiKey", "in": "query", "name": "id"},
}


class _Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds what FastAPI cannot see, since tokens and rows are read without it."""
        schema = super().openapi()
        schema["security"] = [{"account": []}]
        schema["components"]["securitySchemes"] = _SECURITY_SCHEMES
        schema["components"]["schemas"] |= sending.SCHEMAS
        return schema


def create_app(hub: Hub, timer: Timer = time.monotonic) -> FastAPI:
    """It neither starts nor stops the hub. `timer` measures time for the rate limits.

    Serve it without an access log: phones put tokens and positions in the URL.
    """
    app = _Api(
        title="Hearthwatch",
        version=version("hearthwatch"),
        docs_url=None,  # both pages load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        strict_content_type=False,  # the API takes no cookie, so another site's form can do nothing
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers=dict.fromkeys(errors.EXPECTED, errors.reply_to),
    )
    app.state.gate = Gate(hub, timer)
    app.add_middleware(errors.Discretion)
    for subject in _SUBJECTS:
        app.include_router(subject.router)
    app.include_router(pages.router, include_in_schema=False)
    if hub.is_sealed:
        app.include_router(demo.router, include_in_schema=False)
    return app
