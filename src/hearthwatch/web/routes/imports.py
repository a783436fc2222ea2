"""Files of history: importing them, a dry run, the list of imports, and undoing one."""

from typing import Annotated, Literal

from fastapi import File, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from pydantic import Field

from hearthwatch.model.errors import InputError, NotFoundError
from hearthwatch.model.names import MAX_NAME_LENGTH
from hearthwatch.service.imports.uploads import Job, Task
from hearthwatch.service.rights.access import Act, log_look
from hearthwatch.store import imports
from hearthwatch.web import uploading
from hearthwatch.web.gate import credentials, gate_of
from hearthwatch.web.limits import limited
from hearthwatch.web.paging import Cursor, Page, Paging
from hearthwatch.web.shapes import Id, Shown, Time
from hearthwatch.web.visit import Handler, Visit, Visiting, routers, within

Wait = Annotated[float, Query(ge=0, le=60, description="Seconds to wait for the work to end.")]
PATIENCE = 20.0  # seconds, which is less than a proxy waits


class _UploadRoute(APIRoute):
    """The body goes to the disk and not into memory, and only once the caller is known to be allowed."""

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()

        async def admitted(request: Request) -> Response:
            gate = gate_of(request)
            number, viewer = await run_in_threadpool(gate.viewer, credentials(request))
            visit = request.state.visit = Visit(gate, viewer, gate.hub.clock(), number)
            request = limited(request, uploading.MOST_BODY)
            await run_in_threadpool(uploading.admit, visit, request)
            return await handle(request)

        return admitted


router, _ = routers("Imports")
_uploads = within(router, _UploadRoute)


class Import(Shown):
    id: int
    state: imports.State
    made_at: Time
    made_by: str
    files: list[str]
    first_at: Time | None = Field(serialization_alias="from")
    last_at: Time | None = Field(serialization_alias="to")
    added: int = Field(description="The readings and fixes that the store lacked.")
    report: list[str]


class Work(Shown):
    id: str
    task: Task
    state: Literal["working", "done", "failed"]
    progress: str | None
    problem: str | None
    number: int | None = Field(serialization_alias="import", description="None for a dry run.")
    added: int | None = Field(description="Or that would be.")
    report: list[str]


_LATER: dict[int | str, dict[str, object]] = {202: {"model": Work, "description": "It is still being worked on."}}


@_uploads.post("/people/{person_id}/imports", responses=_LATER)
def import_files(
    visit: Visiting,
    person_id: Id,
    response: Response,
    file: Annotated[list[UploadFile], File(description="One or more, in any format that `import` reads.")],
    dry_run: bool = False,
    name_in_file: Annotated[str, Query(max_length=MAX_NAME_LENGTH, description="If it names several people.")] = "",
    date_order: uploading.DateOrder = "",
    wait: Wait = PATIENCE,
) -> Work:
    """They are history, and send no old message. After a 202, follow `/imports/work`."""
    visit.confirm()  # the body may have been held back until after the token was revoked
    return _awaited(uploading.upload(visit, person_id, file, name_in_file, date_order, dry_run), wait, response)


@router.get("/people/{person_id}/imports")
def list_imports(visit: Visiting, person_id: Id, pager: Paging) -> Page[Import]:
    with visit.looking(person_id, Act.ADMINISTER, "imports") as (connection, access):
        theirs, zone = imports.load(connection, person_id), access.person.zone
    return pager.page_of_all(theirs, lambda one: Cursor(number=one.id), lambda one: Import.of(one, zone))


@router.get("/people/{person_id}/imports/work")
def show_work(visit: Visiting, person_id: Id, wait: Wait = 0) -> Work:
    """Their latest import, dry run or undoing, until half an hour after it ended."""
    with visit.acting(person_id, Act.ADMINISTER) as (connection, access):
        if (job := visit.gate.imports.job_of(person_id)) is None:
            raise NotFoundError("Nothing has lately been uploaded or undone for them.")
        log_look(connection, access, "imports", visit.now)
    job.ended.wait(wait)
    return _shown(job)


@router.delete("/people/{person_id}/imports/{number}", responses=_LATER)
def undo_import(visit: Visiting, person_id: Id, number: Id, response: Response, wait: Wait = PATIENCE) -> Work:
    """Takes away what only this import brought. After a 202, follow `/imports/work`."""
    return _awaited(uploading.undo(visit, person_id, number), wait, response)


def _awaited(job: Job, wait: float, response: Response) -> Work:
    job.ended.wait(wait)
    if (work := _shown(job)).problem:
        raise InputError(work.problem)
    response.status_code = 202 if work.state == "working" else 200
    return work


def _shown(job: Job) -> Work:
    state = job.state
    answer: dict[str, object] = {"number": None, "added": None, "report": []}
    answer |= job.answer if state == "done" else {}
    told = {"progress": job.progress if state == "working" else None, "problem": job.problem or None}
    return Work.of(job, task=job.order.task, state=state, **told, **answer)
