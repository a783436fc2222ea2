"""Finds out who is calling, and holds them to their limits."""

from fastapi import Request

from hearthwatch.model.clock import MINUTE
from hearthwatch.model.errors import ForbiddenError
from hearthwatch.service.hub import Hub
from hearthwatch.service.imports.uploads import Uploads
from hearthwatch.service.rights import tokens
from hearthwatch.service.rights.access import Viewer
from hearthwatch.service.studying.studies import Studies
from hearthwatch.service.views.roster import Rosters
from hearthwatch.store.organisations import Organisation
from hearthwatch.store.people import Person
from hearthwatch.web.errors import unauthorised
from hearthwatch.web.guesses import Guesses
from hearthwatch.web.lanes import Lane
from hearthwatch.web.limits import BURST, REQUESTS_A_SECOND, Buckets, Timer


class Gate:
    """What one app's routes share. Its methods use the database, so call them in a worker thread."""

    def __init__(self, hub: Hub, timer: Timer) -> None:
        self.hub = hub
        self.requests = Buckets("requests", REQUESTS_A_SECOND, BURST, timer)
        self.tests = Buckets("test messages", 1 / MINUTE, 5, timer)
        self.rosters = Rosters(hub.db)
        self.guesses = Guesses(hub)
        self.studies, self.imports = Studies(hub.db), Uploads(hub.db)
        self.unused_phone_messages = 0
        self.first_code: str | None = None  # in the link that makes the first owner
        # Uploads wait only for each other, and so delay neither an alarm nor a carer.
        self.small_sends = Lane(hub.db, "send", threads=4, most_each=256, patience=10)
        self.uploads = Lane(hub.db, "upload", threads=2, most_each=32, patience=MINUTE)
        self.gateways = Lane(hub.db, "gateway", threads=4, most_each=16, patience=10)

    def sender(self, token: str, scheme: str = "Bearer") -> Person:
        holder = self.sender_or_gateway(token, scheme)
        if isinstance(holder, Organisation):
            raise ForbiddenError("An organisation's token cannot send here, since this route takes no person's name.")
        return holder

    def sender_or_gateway(self, token: str, scheme: str = "Bearer") -> Person | Organisation:
        _, holder = self._holder(token, scheme)
        if isinstance(holder, Viewer):
            raise ForbiddenError("An account's token cannot send. Make one with `hearthwatch token add --person`.")
        return holder

    def viewer(self, token: str) -> tuple[int, Viewer]:
        """With the token's number."""
        number, holder = self._holder(token, "Bearer")
        if not isinstance(holder, Viewer):
            raise ForbiddenError("This token can only send readings.")
        return number, holder

    def _holder(self, token: str, scheme: str) -> tuple[int, tokens.Holder]:
        if not token:
            raise unauthorised("This needs a token, as in `Authorization: Bearer TOKEN`.", scheme)
        with self.hub.db.read() as connection:
            found = tokens.holder_of(connection, token, self.hub.clock())
        if found is None:
            raise unauthorised("The token is unknown, expired or revoked.", scheme)
        self.requests.spend(found[0])
        return found


def gate_of(request: Request) -> Gate:
    gate: Gate = request.app.state.gate
    return gate


def credentials(request: Request, scheme: str = "bearer") -> str:
    """Empty unless the Authorization header has this scheme."""
    given, _, value = request.headers.get("authorization", "").partition(" ")
    return value.strip() if given.lower() == scheme else ""
