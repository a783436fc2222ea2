"""Hands one message to Apprise."""

import re
from urllib.parse import parse_qs, urlencode

from hearthwatch.model.errors import InputError
from hearthwatch.service.audience import channels
from hearthwatch.service.messages.outbox import Purpose
from hearthwatch.store.database import Record

TIMEOUT = 30.0  # seconds
# Apprise gives these services one priority for every kind of message, so an alarm would sound like the daily message.
_LOUD_PRIORITY = {"ntfy": "max", "ntfys": "max", "pover": "high", "gotify": "high", "gotifys": "high"}
_LIMITED_IN_LENGTH = ("pover", "discord", "tgram")  # Apprise would pass on a longer message, to be cut or refused


def notify(url: str, message: Record, title: str, body: str) -> str | None:
    """Gives the cause of a failure, in words that hold no part of the URL."""
    from apprise import NotifyFormat, NotifyType

    kind = NotifyType.INFO
    if message.kind in (Purpose.ALERT, Purpose.REPEAT, Purpose.TROUBLE, Purpose.INCIDENT):
        kind = NotifyType.FAILURE if message.urgent else NotifyType.WARNING
    url = with_defaults(url, kind is NotifyType.FAILURE or message.kind == Purpose.TEST)  # a test sounds like an alarm
    try:
        result = channels.sender_for(url).notify(body, title, kind, NotifyFormat.TEXT, timeout=TIMEOUT)
    except InputError as error:
        return str(error)
    return None if result else _cause(" ".join(str(entry) for entry in result.logs()) + f" {result.status.name}")


def with_defaults(url: str, is_loud: bool) -> str:
    """What the URL says itself stands."""
    service, given = url.partition("://")[0].lower(), parse_qs(url.partition("?")[2].lower())
    defaults = {
        "priority": _LOUD_PRIORITY.get(service) if is_loud else None,
        "overflow": "split" if service in _LIMITED_IN_LENGTH else None,
    }
    added = urlencode({name: value for name, value in defaults.items() if value and name not in given})
    return f"{url}{'&' if '?' in url else '?'}{added}" if added else url


def _cause(report: str) -> str:
    if status := re.search(r"\berror=([1-5]\d\d)\b", report):
        return f"The service answered with status {status[1]}."
    if re.search(r"(?i)timeout|timed out", report):
        return "The service did not answer in time."
    if re.search(r"(?i)connection|socket", report):
        return "The service could not be reached, or refused the connection or the log-in."
    return "The service did not take the message. Check the channel's URL."
