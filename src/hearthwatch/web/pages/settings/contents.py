"""The list of a person's settings pages, with only those that the viewer may use."""

from fastapi import Response

from hearthwatch.service.rights.access import Act
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.shapes import Id

router = page_router()
_PAGES = (
    ("settings/sensors", Act.SEE_HOME, "Sensors", "What each one senses, its room, its battery, and any fault."),
    ("settings/medication", Act.SEE_HOME, "Medication", "When doses are due, and which have a reminder."),
    ("settings/contacts", Act.SEE_HOME, "Contacts", "Whom to ring, and who holds a key."),
    ("settings/places", Act.SEE_LOCATION, "Places", "Home and other usual places, and choices about going out."),
    ("settings/sensitivity", Act.SEE_ALERTS, "Sensitivity", "How many alerts, and what counts as too cold or hot."),
    ("settings/sharing", Act.GOVERN, "Sharing and privacy", "Who can see what, who has looked, consent, and erasing."),
    ("me", Act.GOVERN, "My day, and pausing", "The day in large type, and a button to pause the watching."),
    ("settings/sources", Act.ADMINISTER, "Sources and uploads", "Where the readings come from."),
    ("settings/phone", Act.ADMINISTER, "Phone", "Set up a tracking app with a QR code."),
)


@router.get("/people/{person}/settings")
def show_contents(page: ThisPage, person: Id) -> Response:
    access = page.visit.look(person, Act.SEE_ALERTS, "settings")
    links = [(f"/people/{person}/{path}", title, about) for path, act, title, about in _PAGES if access.allows(act)]
    links.append(("/account", "My messages and password", "How alerts reach you, and when to keep quiet."))
    return page.show("settings/contents.html", access, links=links)
