"""A channel is one way to reach an account: an Apprise URL, and what its holder wants to be sent."""

import logging
import re
from datetime import datetime, time, timedelta
from typing import TYPE_CHECKING, Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator
from sqlalchemy import ColumnElement, Connection, delete, insert, select, true, update

from hearthwatch.model.alert import Level, Topic
from hearthwatch.model.errors import InputError, NotFoundError
from hearthwatch.model.zones import parse_zone
from hearthwatch.service.rights.access import Access, Act, Role, Viewer, managed_by, viewers_of
from hearthwatch.store.database import Record
from hearthwatch.store.people import Person
from hearthwatch.store.schema import accounts as accounts_table
from hearthwatch.store.schema import channels, outbox

if TYPE_CHECKING:
    from apprise import Apprise

MOST_URL_LENGTH = 2_000
_CLOCK = r"([01]\d|2[0-3]):[0-5]\d"


class Preferences(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    topics: tuple[Topic, ...] = Field(default=(), max_length=len(Topic), description="None means all.")
    level: Literal["notice", "urgent"] = Field(default="notice", description="The lowest that is sent.")
    quiet: str | None = Field(default="22:00-07:00", max_length=20, description="Such as 22:00-07:00. Notices wait.")
    digest: str | None = Field(default="12:15", max_length=20, description="The daily message's time.")
    zone: str | None = Field(default=None, max_length=100, description="Of those times. None means the person's.")

    @field_validator("quiet", "digest")
    @classmethod
    def _is_by_the_clock(cls, text: str | None, info: ValidationInfo) -> str | None:
        form, example = (f"{_CLOCK}-{_CLOCK}", "22:00-07:00") if info.field_name == "quiet" else (_CLOCK, "09:30")
        if text is not None and not re.fullmatch(form, text, re.ASCII):
            raise ValueError(f"should be written as in {example}")
        return text

    @field_validator("zone")
    @classmethod
    def _is_a_zone(cls, name: str | None) -> str | None:
        return None if name is None else parse_zone(name).key

    def wants(self, topics: list[str], level: str) -> bool:
        return Level(level).rank >= Level(self.level).rank and (not self.topics or bool({*topics} & {*self.topics}))

    def after_quiet(self, now: float, zone: ZoneInfo) -> float:
        """`now`, or the end of the quiet hours that it is in."""
        if self.quiet is None:
            return now
        start, end = (self.next_at(clock, now, zone) for clock in self.quiet.split("-"))
        return end if end < start else now

    def next_at(self, clock: str, now: float, zone: ZoneInfo) -> float:
        zone = ZoneInfo(self.zone) if self.zone else zone
        today = datetime.fromtimestamp(now, zone).date()
        moments = (datetime.combine(today + timedelta(days), time.fromisoformat(clock), zone) for days in range(3))
        return next(moment.timestamp() for moment in moments if moment.timestamp() > now)


class Channel(NamedTuple):
    id: int
    account_id: int
    url: str
    preferences: Preferences

    def is_for_carers(self, role: str) -> bool:
        """Words meant for a carer could confuse the person, so their own channel gets them only by choosing topics."""
        return role != Role.PERSON or bool(self.preferences.topics)

    @property
    def service(self) -> str:
        """All of the URL that is safe to show."""
        return self.url.partition("://")[0]


def sender_for(url: str) -> "Apprise":
    from apprise import Apprise, AppriseAsset  # some 20 MB, so not until it is needed

    logger = logging.getLogger("apprise")
    logger.propagate = False  # its lines quote URLs, and those hold secrets
    # Phones would fetch Apprise's logo from the internet.
    no_links: dict[str, Any] = dict.fromkeys(("app_url", "image_url_mask", "image_url_logo"), "")
    sender = Apprise(asset=AppriseAsset(app_id="Hearthwatch", app_desc="Hearthwatch", **no_links))
    if len(url) > MOST_URL_LENGTH or not url.isprintable() or not sender.add(url) or len(sender) != 1:
        remedy = "Try one such as ntfys://ntfy.example/topic."
        if url.lower().startswith(("http://", "https://")):
            remedy = "For a webhook, write json:// in place of http://, or jsons:// in place of https://."
        raise InputError(f"That is not one URL that Apprise can send to. {remedy}")
    return sender


def add(connection: Connection, account: int, url: str, preferences: Preferences) -> Channel:
    url = url.strip()
    sender_for(url)
    row = {"account_id": account, "url": url, "preferences": preferences.model_dump(mode="json")}
    return Channel(
        connection.execute(insert(channels).returning(channels.c.id), row).scalar_one(), account, url, preferences
    )


def change(connection: Connection, number: int, preferences: Preferences) -> None:
    values = {"preferences": preferences.model_dump(mode="json"), "digest_at": None}
    connection.execute(update(channels).where(channels.c.id == number).values(values))


def remove(connection: Connection, number: int) -> None:
    connection.execute(delete(channels).where(channels.c.id == get(connection, number).id))


def get(connection: Connection, number: int) -> Channel:
    for channel in where(connection, channels.c.id == number) if 0 < number < 2**31 else ():
        return channel
    raise NotFoundError("There is no such channel.")


def held_by(viewer: Viewer) -> ColumnElement[bool]:
    """An owner looks after everyone's, and an admin their organisation's."""
    if viewer.role is Role.ADMIN:
        return channels.c.account_id.in_(select(accounts_table.c.id).where(managed_by(viewer, accounts_table)))
    return true() if viewer.role is Role.OWNER else channels.c.account_id == viewer.id


def held(connection: Connection, viewer: Viewer, number: int) -> Channel:
    for channel in where(connection, channels.c.id == number, held_by(viewer)):
        return channel
    raise NotFoundError("There is no such channel.")


def last_test(connection: Connection, channel: Channel) -> Record | None:
    about_nobody = (outbox.c.person_id.is_(None), outbox.c.alert_id.is_(None))
    tests = select(outbox).where(*about_nobody, outbox.c.kind == "test", outbox.c.channel_id == channel.id)
    return connection.execute(tests.order_by(outbox.c.id.desc()).limit(1)).first()


def of_accounts(connection: Connection, accounts: list[int | None]) -> list[Channel]:
    return where(connection, channels.c.account_id.in_(accounts))


def audience(connection: Connection, person: Person) -> list[tuple[Access, Channel]]:
    """Those who may be told of the person's alerts."""
    viewers = {one.viewer.id: one for one in viewers_of(connection, person) if one.allows(Act.SEE_ALERTS)}
    pairs = [(viewers[channel.account_id], channel) for channel in of_accounts(connection, list(viewers))]
    return [(access, channel) for access, channel in pairs if channel.is_for_carers(access.viewer.role)]


def where(connection: Connection, *conditions: ColumnElement[bool]) -> list[Channel]:
    rows = connection.execute(select(channels).where(*conditions).order_by(channels.c.id))
    return [Channel(row.id, row.account_id, row.url, Preferences.model_validate(row.preferences)) for row in rows]
