"""One request for a page: who asks, what they typed, and the ways to reply."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, TypeVar
from urllib.parse import quote, unquote

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import ValidationError
from sqlalchemy import Connection

from hearthwatch.model.errors import ForbiddenError, InputError, NotFoundError
from hearthwatch.service.rights.access import Access, Act
from hearthwatch.web.gate import Gate
from hearthwatch.web.pages import cookies, navigation
from hearthwatch.web.pages.templating import policy, template
from hearthwatch.web.visit import Subject, Visit

Choice = TypeVar("Choice", bound=str)
Change = Callable[[Connection, Access], Response | str]


@dataclass
class Page:
    request: Request
    gate: Gate
    logged_in: Visit | None = None
    form: Mapping[str, str] = field(default_factory=dict)  # stripped, apart from passwords
    csrf: str = ""
    problem: str = ""  # with the form that was sent
    drawing: str = ""  # the action of the form that the template is in

    @property
    def visit(self) -> Visit:
        assert self.logged_in is not None
        return self.logged_in

    def show(
        self, name: str, access: Access | None = None, *, charts: bool = False, images_from: str = "", **values: object
    ) -> HTMLResponse:
        """With `access`, the page is about that person and has their tabs. `charts` loads Plotly."""
        said = unquote(cookies.get(self.request, "said"))
        tabs = navigation.tabs(access, self.request.url.path) if access else []
        text = template(name).render(page=self, access=access, tabs=tabs, said=said, charts=charts, **values)
        headers = {"Content-Security-Policy": policy(charts, images_from), "Referrer-Policy": "same-origin"}
        reply = HTMLResponse(text, 422 if self.problem else 200, headers | {"X-Robots-Tag": "noindex"})
        if said:
            cookies.put(reply, self.request, "said", "", 0)
        return reply

    def go_to(self, path: str, said: str = "") -> RedirectResponse:
        """`said` is shown once, at the top of the next page."""
        reply = RedirectResponse(path if navigation.is_ours(path) else "/", 303)
        if said:
            cookies.put(reply, self.request, "said", quote(said[:300]), 30)
        return reply

    def attempt(self, act: Callable[[], Response], show_again: Callable[[], Response]) -> Response:
        """If what was typed cannot be used, the form comes back as it was, with what to fix."""
        try:
            return act()
        except (ForbiddenError, NotFoundError):
            raise
        except InputError as error:
            self.problem = str(error)
        except ValidationError as error:
            first = error.errors()[0]
            where = " ".join(map(str, first["loc"])).replace("_", " ").capitalize()
            what = first["msg"].removeprefix("Value error, ").rstrip(".")
            self.problem = f"{where}: {what}." if where else f"{what}."
        return show_again()

    def save(
        self, change: Callable[[Connection], Response | str], then: str, show_again: Callable[[], Response]
    ) -> Response:
        """`change` runs in one transaction, and gives a reply or else the words that confirm it on the page `then`."""

        def act() -> Response:
            with self.visit.changing() as connection:
                return self._reply(change(connection), then)

        return self.attempt(act, show_again)

    def save_for(
        self, subject: Subject, acts: Iterable[Act], change: Change, then: str, show_again: Callable[[], Response]
    ) -> Response:
        """As `save`, for a change that needs these rights over a person."""

        def act() -> Response:
            with self.visit.acting(subject, *acts) as (connection, access):
                return self._reply(change(connection, access), then)

        return self.attempt(act, show_again)

    def _reply(self, done: Response | str, then: str) -> Response:
        return self.go_to(then, done) if isinstance(done, str) else done

    def chosen(self, name: str, among: Iterable[Choice], problem: str) -> Choice:
        for choice in among:
            if choice == self.form.get(name):
                return choice
        raise InputError(problem)

    def open_form(self, action: str) -> str:
        self.drawing = action
        return action

    @property
    def is_refused(self) -> bool:
        """Whether the form being drawn is the one that was sent back."""
        return bool(self.problem) and self.drawing == self.request.url.path

    def typed(self, name: str, otherwise: object = "") -> object:
        return self.form.get(name, "") if self.is_refused else "" if otherwise is None else otherwise


async def _page_of(request: Request) -> Page:
    page: Page = request.state.page
    return page


ThisPage = Annotated[Page, Depends(_page_of)]
