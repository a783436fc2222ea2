"""The set-up guide, invitations, and the pages that connect sources and a phone."""

from hearthwatch.web.pages.routing import joined
from hearthwatch.web.pages.set_up import carers, home, hub, imports, joining, messages, phone, rooms, sources

router = joined(joining, home, sources, imports, rooms, phone, hub, carers, messages)
