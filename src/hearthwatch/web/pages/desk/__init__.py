"""The desk's pages."""

from hearthwatch.web.pages.desk import contacts, queue, teams
from hearthwatch.web.pages.routing import joined

router = joined(queue, contacts, teams)
