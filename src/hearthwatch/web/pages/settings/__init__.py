"""A person's settings, and each user's own account."""

from hearthwatch.web.pages.routing import joined
from hearthwatch.web.pages.settings import account, contents, medication, places, sensitivity, sensors, sharing, ways_in

router = joined(account, contents, medication, places, sensitivity, sensors, sharing, ways_in)
