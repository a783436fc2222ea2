"""Running an organisation: its people, accounts, tokens and ways to log in."""

from hearthwatch.web.pages.organisation import members, overview, tables
from hearthwatch.web.pages.routing import joined

router = joined(overview, members, tables)
