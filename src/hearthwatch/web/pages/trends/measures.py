"""Each daily measure against its usual range. It reads only stored days, so it needs no study."""

from collections import Counter

from fastapi import Response

from hearthwatch.model.alert import Topic
from hearthwatch.model.clock import date_of
from hearthwatch.model.timeline import Status
from hearthwatch.service.rights.access import Act
from hearthwatch.service.views import trends
from hearthwatch.timeline import roaming
from hearthwatch.timeline.extras import DESCRIBED
from hearthwatch.timeline.measures import MEASURES
from hearthwatch.web.pages.page import ThisPage
from hearthwatch.web.pages.routing import page_router
from hearthwatch.web.pages.trends.frame import TRENDS, events_in, recorded_period, show
from hearthwatch.web.pages.trends.panels import panel_of
from hearthwatch.web.shapes import Id

MAIN = "main"
_TITLES = {
    Topic.NIGHT: "Nights",
    Topic.SLEEP: "Sleep",
    Topic.BATHROOM: "Bathroom",
    Topic.KITCHEN: "Kitchen",
    Topic.ACTIVITY: "Moving about",
    Topic.OUTINGS: "Going out",
    Topic.SOCIAL: "Company",
}
_GROUPS = {
    MAIN: (
        "Main",
        [name for name in (*(m.name for m in MEASURES), *roaming.COLUMNS) if DESCRIBED[name].headline],
    ),
    **{topic.value: (title, [m.name for m in MEASURES if m.topic is topic]) for topic, title in _TITLES.items()},
    "outdoors": ("Outdoors", list(roaming.COLUMNS)),
}
_LEFT_OUT = {
    Status.PARTIAL: "only partly covered",
    Status.VISITORS: "with visitors",
    Status.AWAY: "away",
    Status.OUTAGE: "with no word from the home",
    Status.IGNORED: "marked to be ignored",
}

router = page_router()


@router.get(TRENDS)
def show_measures(page: ThisPage, person_id: Id, about: str = MAIN) -> Response:
    with page.visit.looking(person_id, Act.SEE_DAYS, "trends") as (connection, access):
        period = recorded_period(page, connection, access, 91)
        days = trends.closed_days(connection, access, *period.numbers)
        first = days[0].number if days else period.numbers[0]  # so that a short record fills its figures
        cited = trends.cited_in(connection, access, first, period.numbers[1])
        events = events_in(connection, access, date_of(first), period.last)
    known = trends.known_in(days)
    groups = {key: title for key, (title, names) in _GROUPS.items() if known.intersection(names)}
    about = about if about in groups else next(iter(groups), MAIN)
    names = [name for name in _GROUPS[about][1] if name in known]
    panels = [
        panel_of(DESCRIBED[name].label, points, DESCRIBED[name].unit, events, cited.get(name, ()))
        for name, points in trends.points_of(days, names, first, period.numbers[1]).items()
    ]
    statuses = Counter(day.status for day in days)
    return show(
        page,
        access,
        "",
        period,
        charts=bool(panels),
        panels=sorted(panels, key=lambda panel: not panel.has_alert),
        events=events,
        groups=[(period.link(about=key), title, key == about) for key, title in groups.items()],
        ordinary=statuses[Status.ORDINARY],
        left_out=[f"{statuses[status]:,} {why}" for status, why in _LEFT_OUT.items() if statuses[status]],
        is_learning=bool(days) and not any(day.detail.baselines for day in days) and about != "outdoors",
    )
