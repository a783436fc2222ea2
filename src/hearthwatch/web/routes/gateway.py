"""Many people's readings in one request."""

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from hearthwatch.model.errors import BusyError, ForbiddenError
from hearthwatch.service import gateway
from hearthwatch.store.organisations import Organisation
from hearthwatch.web.errors import documented, retry_after
from hearthwatch.web.gate import credentials, gate_of
from hearthwatch.web.limits import MB, limited
from hearthwatch.web.routes.sending import RECEIPT, ROWS_BODY

MOST_BODY = 4 * MB

router = APIRouter(prefix="/api/v1", tags=["Sending"], responses=documented(401, 403, 413, 422, 429, 503))


@router.post("/gateway/readings", responses=RECEIPT, openapi_extra={"security": [{"gateway": []}]} | ROWS_BODY)
async def send_for_many(request: Request) -> JSONResponse:
    """Each row names its `person`. Rows that are not listed as `refused` are stored, even when the status is 422."""
    gate, token = gate_of(request), credentials(request)

    def organisation() -> Organisation:
        if not isinstance(holder := gate.sender_or_gateway(token), Organisation):
            raise ForbiddenError("This needs a gateway's token, from `hearthwatch token add --organisation`.")
        return holder

    sender = await gate.small_sends.run(token, organisation)  # a stranger's body is never read
    body = await limited(request, MOST_BODY).body()
    sent = await gate.small_sends.run(token, lambda: gateway.Request(gate.hub, sender, body).store_alarms())
    try:
        if not sent.is_done:
            await gate.gateways.run(token, sent.store_rest)
    except BusyError as error:
        sent.refuse_rest(error.wait)
    refused = sent.outcome.refused
    reply = vars(sent.outcome) | {"refused": [{"rows": one.rows, "problem": one.problem} for one in refused]}
    if not refused:
        return JSONResponse(reply)
    reply["detail"] = f"{refused[0].problem} The rows under `refused` were not stored, and the rest were."
    waits = [one.wait for one in refused if one.wait is not None]
    return JSONResponse(reply, 429, retry_after(max(waits))) if waits else JSONResponse(reply, 422)
