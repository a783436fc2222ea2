"""What every page's route does first: find the log-in, check the form's token, and turn a refusal into a page."""

import hashlib
import hmac
import secrets
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException

from hearthwatch.model.errors import ForbiddenError
from hearthwatch.web.errors import EXPECTED, explained
from hearthwatch.web.gate import gate_of
from hearthwatch.web.limits import MOST_BODY, limited
from hearthwatch.web.pages import cookies
from hearthwatch.web.pages.page import Page
from hearthwatch.web.visit import Handler, Visit


class PageRoute(APIRoute):
    needs_log_in = True
    most_body = MOST_BODY
    admit: Callable[[Visit, Request], None] | None = None  # it may refuse a form before its body is read

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def as_page(request: Request) -> Response:
            page = Page(limited(request, self.most_body), gate_of(request))
            browser = cookies.get(request, "browser") or secrets.token_hex()
            try:
                reply = await self._answer(page, browser, handle)
            except EXPECTED as error:
                problem = explained(error)
                reply = page.show("refused.html", status=problem.status_code, detail=problem.detail)
                reply.status_code = problem.status_code
                reply.headers.update(problem.headers or {})
            finally:
                await page.request.close()
            if page.logged_in is None:
                cookies.put(reply, request, "browser", browser, None)
            return reply

        return as_page

    async def _answer(self, page: Page, browser: str, handle: Handler) -> Response:
        request = page.request
        session = cookies.get(request, "session")
        page.logged_in = await run_in_threadpool(_visit, page, session)
        page.csrf = hmac.new((session if page.logged_in else browser).encode(), b"form", hashlib.sha256).hexdigest()
        if page.logged_in and request.method == "POST":
            if self.admit:
                await run_in_threadpool(self.admit, page.logged_in, request)
            await request.form()  # it may be held back until after the log-in has ended
            page.logged_in = await run_in_threadpool(_visit, page, session)
        if self.needs_log_in and page.logged_in is None:
            wanted = request.url.path + "?" * bool(request.url.query) + request.url.query
            return page.go_to("/log-in?" + urlencode({"next": wanted if request.method == "GET" else "/"}))
        if request.method == "POST":
            page.form = {
                name: value if "password" in name else value.strip().replace("\r\n", "\n")
                for name, value in (await request.form()).items()
                if isinstance(value, str)
            }
            if not hmac.compare_digest(page.form.get("csrf", "").encode(errors="replace"), page.csrf.encode()):
                raise ForbiddenError("This form is out of date, so nothing was changed. Reload its page and try again.")
        request.state.page = page
        return await handle(request)


class _OpenPageRoute(PageRoute):
    needs_log_in = False


def _visit(page: Page, session: str) -> Visit | None:
    with suppress(HTTPException):
        number, viewer = page.gate.viewer(session)
        return Visit(page.gate, viewer, page.gate.hub.clock(), number)
    return None


def joined(*modules: ModuleType) -> APIRouter:
    """The `router` of each, in one."""
    router = APIRouter()
    for module in modules:
        router.include_router(module.router)
    return router


def page_router(needs_log_in: bool = True) -> APIRouter:
    return APIRouter(route_class=PageRoute if needs_log_in else _OpenPageRoute, default_response_class=HTMLResponse)
