"""The dossier as HTML, which prints to a page of summary and further pages of evidence."""

from itertools import groupby

from hearthwatch.insights.living.change_scores import GROUPS
from hearthwatch.model.alert import Level
from hearthwatch.model.clinical import Assessment
from hearthwatch.model.clock import date_of
from hearthwatch.model.vitals import VITALS
from hearthwatch.reports.clinician import figures as draw
from hearthwatch.reports.clinician import phrases
from hearthwatch.reports.clinician.dossier import Dossier
from hearthwatch.reports.figures import clinical
from hearthwatch.reports.figures.style import Figure, Picture
from hearthwatch.reports.frame import fill_in

MOST_ALERTS = 60
_PLAIN_UNITS = ("count", "clock", "minutes", "percent", "index", "ratio", "times")


def html_of(dossier: Dossier) -> str:
    figures: list[Figure] = []

    def placed(caption: str, figure: Figure) -> Picture:
        figures.append(figure)
        return Picture(caption, len(figures) - 1, clinical.HEIGHT)

    by_test = {test: own for test in Assessment if (own := [one for one in dossier.scores if one.test is test])}
    changed = {change.measure: change for change in reversed(dossier.changes)}
    pictures = {
        "Clinical scores": [
            placed(test, clinical.scores(own, dossier.first, dossier.last, dossier.events))
            for test, own in by_test.items()
        ]
    }
    for one in sorted(dossier.trends.values(), key=lambda one: one.name not in changed):
        if one.is_shown or one.name in changed:
            figure = draw.trend(one, dossier.first, dossier.events, changed.get(one.name), dossier.scores)
            unit = "" if one.unit in _PLAIN_UNITS else f" ({one.unit})"
            heading = "Measures that changed" if one.name in changed else one.heading
            pictures.setdefault(heading, []).append(placed(one.label + unit, figure))
    sent = [told.alert for told in dossier.told if told.alert.level is not Level.INFO]
    return fill_in(
        "clinician.html",
        dossier=dossier,
        phrases=phrases,
        by_test=by_test,
        pictures={heading: some for heading, some in pictures.items() if some},
        figures=figures,
        runs=[(status, len(list(run))) for status, run in groupby(day.status for day in dossier.days)],
        alerts=sent[-MOST_ALERTS:],
        alerts_left_out=max(0, len(sent) - MOST_ALERTS),
        groups=GROUPS,
        vitals=VITALS,
        date_of=date_of,
        simulated=dossier.simulated,
        zone=str(dossier.zone),
    )
