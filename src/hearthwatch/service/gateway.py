"""Takes many people's readings in one request, as a provider's gateway sends them. One person's fault is theirs."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import msgspec

from hearthwatch.model.errors import BusyError, InputError
from hearthwatch.model.meanings.values import STATES
from hearthwatch.model.names import MAX_NAME_LENGTH, tidy_name
from hearthwatch.service.hub import Hub
from hearthwatch.service.receiving import batches, quick_intake, triage
from hearthwatch.service.rows import Row
from hearthwatch.store import people
from hearthwatch.store.organisations import Organisation
from hearthwatch.store.people import Person

MOST_ROWS = 10_000
TOGETHER = 500  # people in one transaction, for which their steps must wait
ATTEMPTS, PAUSE = 8, 0.02  # and seconds, for those whom a step has locked; then each is waited for alone
_OF_A_ROW = re.compile(r"^Row (\d+)")


class Refusal(NamedTuple):
    rows: list[int]  # counted from 1; none of them was stored
    problem: str
    wait: float | None = None  # seconds, if sending them again will do


@dataclass
class Outcome:
    accepted: int = 0
    unavailable: int = 0
    paused: int = 0
    refused: list[Refusal] = field(default_factory=list)


class Request:
    """Stored in two parts, so that its alarms need not queue with everything else, or be refused with it.

    Each part returns once all but the refused rows are on the disk.
    """

    def __init__(self, hub: Hub, organisation: Organisation, body: bytes) -> None:
        self.hub, self.organisation, self.outcome = hub, organisation, Outcome()
        self._unstored = _decoded(body, self.outcome)

    @property
    def is_done(self) -> bool:
        return not self._unstored

    def store_alarms(self) -> Self:
        """With the other rows of the same people, which would otherwise be late."""
        names = {row.person for row in self._unstored.values() if _may_raise_an_alarm(row)}
        self._store([number for number, row in self._unstored.items() if row.person in names])
        return self

    def store_rest(self) -> Self:
        self._store(list(self._unstored))
        return self

    def refuse_rest(self, wait: float) -> None:
        self.outcome.refused.append(Refusal(list(self._unstored), "Too much is being sent at once.", wait))
        self.outcome.refused.sort()

    def _store(self, numbers: list[int]) -> None:
        if numbers:
            _store(
                self.hub, self.organisation, {number: self._unstored.pop(number) for number in numbers}, self.outcome
            )


def _store(hub: Hub, organisation: Organisation, sent: dict[int, Row], outcome: Outcome) -> None:
    now = hub.clock()
    persons, numbers = _by_person(hub, organisation, sent, outcome)
    theirs = {person: [sent[number] for number in own] for person, own in numbers.items()}
    plain = {n: found for n, own in sorted(theirs.items()) if (found := quick_intake.plain(own, persons[n], now))}
    for attempt in range(ATTEMPTS):
        stored, busy = _store_together(hub, plain, now)
        count = sum(len(theirs.pop(person)) for person in stored)
        outcome.accepted += count
        hub.readings_received += count
        plain = {person: plain[person] for person in sorted(busy)}
        alone = theirs.keys() - busy if attempt < ATTEMPTS - 1 else theirs.keys()
        for person in sorted(alone, key=lambda person: person in busy):
            _receive_alone(hub, persons[person], theirs.pop(person), numbers[person], outcome)
        if not theirs:
            break
        time.sleep(PAUSE)
    outcome.refused.sort()


def _store_together(hub: Hub, plain: dict[int, quick_intake.Plain], now: float) -> tuple[set[int], set[int]]:
    """Gives those whose readings were stored, and those whom another process had locked."""
    stored: set[int] = set()
    busy: set[int] = set()
    everyone = list(plain.items())
    for first in range(0, len(everyone), TOGETHER):
        with hub.db.write() as connection:
            done, locked = quick_intake.store(connection, dict(everyone[first : first + TOGETHER]), now)
        stored, busy = stored | done, busy | locked
        hub.wake_analysis()
    return stored, busy


def _decoded(body: bytes, outcome: Outcome) -> dict[int, Row]:
    """By their numbers."""
    try:
        found = dict(enumerate(batches.decode(body), 1))
        count = len(found)
    except InputError as error:
        try:
            each = msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf"), type=list[msgspec.Raw])
        except (msgspec.MsgspecError, RecursionError):
            raise error from None
        found, count = {}, len(each)
        for number, raw in enumerate(each if count <= MOST_ROWS else (), 1):
            try:
                (found[number],) = batches.decode(b"[%b]" % bytes(raw))
            except InputError as fault:
                outcome.refused.append(Refusal([number], _renumbered(fault, [number])))
    if count > MOST_ROWS:
        raise InputError(f"A gateway's request may hold {MOST_ROWS:,} rows, and this has {count:,}. Send it in pieces.")
    return found


def _by_person(
    hub: Hub, organisation: Organisation, sent: dict[int, Row], outcome: Outcome
) -> tuple[dict[int, Person], dict[int, list[int]]]:
    """The people, and the numbers of each one's rows. Another organisation's person reads as nobody."""
    named: dict[str, list[int]] = {}
    for number, row in sent.items():
        name = tidy_name(row.person) if row.person and len(row.person) <= MAX_NAME_LENGTH else None
        named.setdefault(name or "", []).append(number)
    with hub.db.read() as connection:
        found = people.find_all_in(connection, organisation.id, named)
    numbers: dict[int, list[int]] = {}
    for name, own in named.items():
        if person := found.get(name):
            numbers[person.id] = sorted(numbers.get(person.id, []) + own)
        else:
            problem = "the organisation has no such person" if name else "it needs the name of a person"
            outcome.refused.append(Refusal(own, f"Row {own[0]}: {problem}."))
    return {person.id: person for person in found.values()}, numbers


def _receive_alone(hub: Hub, person: Person, own: list[Row], numbers: list[int], outcome: Outcome) -> None:
    try:
        receipt = hub.receive(person, own)
    except InputError as error:
        if (half := len(own) // 2) and _OF_A_ROW.match(str(error)):  # which must not keep out an alarm beside it
            for part in (slice(half), slice(half, None)):
                _receive_alone(hub, person, own[part], numbers[part], outcome)
            return
        wait = error.wait if isinstance(error, BusyError) else None
        outcome.refused.append(Refusal(numbers, _renumbered(error, numbers), wait))
    else:
        outcome.accepted += receipt.accepted
        outcome.unavailable += receipt.unavailable
        outcome.paused += receipt.paused


def _may_raise_an_alarm(row: Row) -> bool:
    """Most of what alarms send says only that they are off."""
    if not triage.is_from_an_alarm(row):
        return False
    return (STATES.get(row.value.lower()) if isinstance(row.value, str) else row.value) != 0


def _renumbered(error: InputError, numbers: Sequence[int]) -> str:
    """The error counts one person's rows, and the sender counts the request's."""
    return _OF_A_ROW.sub(lambda match: f"Row {numbers[int(match[1]) - 1]}", str(error))
