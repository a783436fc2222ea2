"""The dossier as tidy tables: a zip of CSV files, with a dictionary of every column and measure."""

import csv
import io
import zipfile
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from hearthwatch.insights.living.change_scores import GROUPS
from hearthwatch.model.clock import date_of
from hearthwatch.model.names import inert
from hearthwatch.model.vitals import VITALS
from hearthwatch.reports.clinician.dossier import Dossier

_MEASURE, _IN_UNIT = "Its name in measures.csv", "in the measure's unit"
_INTERVAL = {"low": "The low end of the difference's 95% interval", "high": "The high end"}


class _Table(NamedTuple):
    name: str
    columns: dict[str, str]  # each with its meaning
    rows: Iterable[Sequence[object]]


def tables_of(dossier: Dossier) -> bytes:
    tables, archive = [*_of_the_record(dossier), *_of_the_days(dossier), *_of_the_findings(dossier)], io.BytesIO()
    whose = {"person": "The person's name in Hearthwatch"}
    meanings = [(f"{one.name}.csv", *column) for one in tables for column in (whose | one.columns).items()]
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        zipped.writestr("dictionary.csv", _csv(("table", "column", "meaning"), meanings))
        for name, columns, rows in tables:
            zipped.writestr(f"{name}.csv", _csv((*whose, *columns), ((dossier.person, *row) for row in rows)))
    return archive.getvalue()


def _csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *(inert(map(_cell, row)) for row in rows)])
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float):
        return None if value != value else round(float(value), 3)
    return value.isoformat() if isinstance(value, date) else str(value).lower() if isinstance(value, bool) else value


def _of_the_record(dossier: Dossier) -> list[_Table]:
    record = dossier.record
    about = dict.fromkeys(("full_name", "birth_date", "record_number"), "As entered; empty if it was not")
    about |= {"from": "The period's first day", "to": "Its last", "zone": "The time zone"}
    about |= {"simulated": "True if the person is simulated", "too_little": "Why change could not be judged, if so"}
    period = (dossier.first, dossier.last, dossier.zone.key, dossier.simulated, dossier.too_little)
    scores = {"date": "Of the assessment", "test": "TUG, RBANS, MMSE or MoCA", "value": "Seconds, or the total score"}
    return [
        _Table("person", about, [(record.full_name, record.birth_date, record.record_number, *period)]),
        _Table("scores", scores, dossier.scores),
        _Table("events", {"from": "Its first day", "to": "Its last", "event": "As entered"}, dossier.events),
    ]


def _of_the_days(dossier: Dossier) -> list[_Table]:
    dates, trends = [date_of(day.number) for day in dossier.days], dossier.trends.values()
    day = {"date": "A day, from 04:00. A night belongs to the day before it."}
    days = day | {"status": "ordinary, partial, outage, away, visitors or ignored"}
    days |= {"coverage": "The share of the day in which the home's sensors were known to work"}
    measures = {"measure": "Its name in the other tables", "label": "In words", "group": "The report's heading for it"}
    measures |= {"unit": "clock is hours after the day's midnight, so 25 is 01:00", "meaning": "How it is measured"}
    vitals = {"time": "With its offset from UTC", "measure": _MEASURE, "value": "As converted", "unit": "Of the value"}
    vitals |= {"impossible": "True if it is a sensor's fault", "unconfirmed": "True if it was odd and not repeated"}
    return [
        _Table("days", days, ((on, one.status, one.coverage) for on, one in zip(dates, dossier.days, strict=True))),
        _Table("measures", measures, ((one.name, one.label, one.heading, one.unit, one.meaning) for one in trends)),
        _Table(
            "daily",
            day | {"measure": _MEASURE, "value": f"The day's value, {_IN_UNIT}. An unknown day has no row."},
            (
                (on, one.name, value)
                for one in trends
                for on, value in zip(dates, one.values.tolist(), strict=True)
                if value == value
            ),
        ),
        _Table(
            "vitals",
            vitals,
            (
                (dossier.local(one.time), VITALS[one.kind].column, one.value, VITALS[one.kind].unit, *one[-2:])
                for one in dossier.vital_readings
            ),
        ),
    ]


def _of_the_findings(dossier: Dossier) -> list[_Table]:
    changes = {"measure": _MEASURE, "before": f"The earlier level, {_IN_UNIT}", "now": "The latest level", **_INTERVAL}
    changes |= {"since": "About when it began", "sureness": "likely or very likely", "method": "How it was found"}
    changes |= {"allows_for_season": "False if the season could be its cause"}
    changes |= {"until": "If it later turned or could not be measured, when; 'now' is then the level at that date"}
    signs = {"sign": "Its name", "seen": "seen, not seen or not measurable here", "evidence": "In words"}
    signs |= {"other_causes": "What else can look like it"}
    around = {"event": "Its name", "from": "Its first day", "measure": _MEASURE}
    around |= {"before": "The mean over the four weeks before", "after": "And after", **_INTERVAL}
    around |= {"clear": "True if unlikely to be chance, allowing for the number of measures"}
    blocks = {"from": "The block's first day", "to": "Its last", "group": "Of Dawadi's measures"}
    blocks |= {
        "pairs": "Of months",
        "differ": "Those that differ",
        "summed_t2": "Hotelling's statistic, over all pairs",
    }
    alerts = {"raised_at": "When it reached its highest level", "level": "urgent, notice or info", "topic": "Its topic"}
    alerts |= {"message": "What carers were told", "outcome": "How it ended; empty while it is open"}
    return [
        _Table("changes", changes, ((change.measure, *change[3:]) for change in dossier.changes)),
        _Table(
            "signs", signs, ((one.name, one.seen, ". ".join(one.evidence), one.other_causes) for one in dossier.signs)
        ),
        _Table(
            "before_and_after",
            around,
            (
                (event.name, event.first, trend.name, found.before, found.after, found.low, found.high, is_clear)
                for event, trend, found, is_clear in dossier.comparisons
            ),
        ),
        _Table(
            "compare_and_count",
            blocks,
            (
                (
                    date_of(block.month_starts[0]),
                    date_of(block.last_day),
                    GROUPS[group],
                    len(one.pairs),
                    one.allowing,
                    one.summed_t2,
                )
                for block in dossier.blocks
                for group, one in block.counts.items()
            ),
        ),
        _Table(
            "alerts",
            alerts,
            ((dossier.local(one.raised_at), one.level, one.topic, one.message, one.outcome) for one, _ in dossier.told),
        ),
    ]
