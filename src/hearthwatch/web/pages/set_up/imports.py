"""Uploading files, previewing them, and undoing an import. It is reached from the guide and from the settings."""

import time
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse
from starlette.datastructures import UploadFile

from hearthwatch.model.errors import InputError
from hearthwatch.service.imports import uploads
from hearthwatch.service.imports.uploads import Job
from hearthwatch.service.rights.access import Act
from hearthwatch.service.status import moment
from hearthwatch.store import imports
from hearthwatch.web import uploading
from hearthwatch.web.pages.page import Page, ThisPage
from hearthwatch.web.pages.routing import PageRoute, page_router
from hearthwatch.web.pages.set_up.steps import GUIDE, is_in_guide, owning, sources_path
from hearthwatch.web.shapes import Id

PATIENCE = 8.0  # seconds for which a form waits, so that a small file is answered at once


class _UploadRoute(PageRoute):
    most_body = uploading.MOST_BODY
    admit = staticmethod(uploading.admit)


_pages, _uploads = page_router(), APIRouter(route_class=_UploadRoute, default_response_class=HTMLResponse)


async def _files_of(request: Request) -> list[UploadFile]:
    return [file for file in (await request.form()).getlist("file") if isinstance(file, UploadFile)]


@_pages.get("/sources/imports")
def show_imports(page: ThisPage, person_id: Id) -> Response:
    return _show(page, person_id)


@_uploads.post("/sources/upload")
def upload(page: ThisPage, person_id: Id, files: Annotated[list[UploadFile], Depends(_files_of)]) -> Response:
    asked = (page.form.get("name_in_file", ""), page.form.get("date_order", ""), "preview" in page.form)
    return _begin(page, person_id, lambda: uploading.upload(page.visit, person_id, files, *asked))


@_pages.post("/sources/imports/confirm")
def confirm(page: ThisPage, person_id: Id) -> Response:
    return _begin(page, person_id, lambda: uploading.confirm(page.visit, person_id, page.form.get("job", "")))


@_pages.post("/sources/imports/discard")
def discard(page: ThisPage, person_id: Id) -> Response:
    owning(page, person_id)
    page.gate.imports.discard(person_id)
    return page.go_to(f"{sources_path(page, person_id)}/imports", "The files have been deleted from the hub.")


@_pages.post("/sources/imports/{number}/undo")
def undo(page: ThisPage, person_id: Id, number: Id) -> Response:
    return _begin(page, person_id, lambda: uploading.undo(page.visit, person_id, number))


def _begin(page: Page, person_id: int, start: Callable[[], Job]) -> Response:
    def act() -> Response:
        if (job := start()).ended.wait(PATIENCE) and job.problem:
            page.gate.imports.discard(person_id, job)
            raise InputError(job.problem)
        return page.go_to(f"{sources_path(page, person_id)}/imports")

    return page.attempt(act, lambda: _show(page, person_id))


def _show(page: Page, person_id: int) -> Response:
    job = page.gate.imports.job_of(person_id)
    state = job.state if job else None
    if state == "working":  # it shows nothing of the person, so asking again and again fills no access log
        access, listed = owning(page, person_id), []
    else:
        with page.visit.looking(person_id, Act.ADMINISTER, "imports") as (connection, access):
            listed = imports.load(connection, person_id)[::-1]
    values: dict[str, Any] = {
        "person": access.person,
        "here": sources_path(page, person_id),
        "job": job,
        "state": state,
        "minutes": int((time.monotonic() - job.began) // 60) if job else 0,
        "imports": listed,
        "most_gb": uploads.MOST_GB,
        "when": partial(moment, person=access.person, now=page.visit.now),
        "date_at": lambda time: datetime.fromtimestamp(time, access.person.zone).date(),
    }
    return page.show("set_up/imports.html", None if is_in_guide(page) else access, **values)


router = APIRouter()
for _prefix in (GUIDE, "/people/{person_id}/settings"):
    router.include_router(_pages, prefix=_prefix)
    router.include_router(_uploads, prefix=_prefix)
