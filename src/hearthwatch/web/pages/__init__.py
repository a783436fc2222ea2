"""The pages. Each module or package has a `router`, and its templates are in `templates/pages`."""

from hearthwatch.web.pages import (
    alerts,
    assets,
    desk,
    entrance,
    organisation,
    people,
    person,
    set_up,
    settings,
    today,
    trends,
    views,
    work_log_in,
)
from hearthwatch.web.pages.routing import joined

router = joined(
    assets, entrance, work_log_in, people, desk, today, alerts, person, trends, views, settings, set_up, organisation
)
