"""The dossier in sentences, which the page and the FHIR narrative share."""

import math
from collections import Counter

from hearthwatch.insights.compare_and_count import Block
from hearthwatch.insights.vitals import VitalSummary
from hearthwatch.model.alert import Level
from hearthwatch.model.clinical import Assessment, Event, Score
from hearthwatch.model.vitals import VITALS, Range
from hearthwatch.reports import words
from hearthwatch.reports.clinician.changes import Change
from hearthwatch.reports.clinician.dossier import Dossier
from hearthwatch.reports.clinician.signs import Sign
from hearthwatch.reports.clinician.trends import LIVING


def size(change: Change) -> str:
    return _difference(change.now - change.before, change)


def size_interval(change: Change) -> str:
    return "" if math.isnan(change.low) else f"{_difference(change.low, change)} to {_difference(change.high, change)}"


def _difference(amount: float, change: Change) -> str:
    """As a percentage where that is easier to picture."""
    if change.unit in ("clock", "°C", "mmHg", "bpm", "kg", "percent") or not 0 <= change.now < 2 * change.before:
        return words.difference(amount, change.unit)
    return words.difference(max(-100, 100 * amount / change.before), "percent")


def interval(low: float, high: float, unit: str) -> str:
    return f"{words.difference(low, unit)} to {words.difference(high, unit)}"


def since(change: Change) -> str:
    if change.until:
        return f"{words.month(change.since)}, until {words.month(change.until)}"
    part = "early" if change.since.day <= 10 else "mid" if change.since.day <= 20 else "late"
    return f"{part} {words.month(change.since)}"


def change_in_full(change: Change) -> str:
    before, now = (words.amount(level, change.unit) for level in (change.before, change.now))
    within = size_interval(change)
    return (
        f"{change.label}: from {before} to {now} ({size(change)}{f'; 95% interval {within}' if within else ''}), since "
        f"about {since(change)}. It is {change.sureness} to be real ({change.method})."
        + ("" if change.allows_for_season else " The season is not allowed for.")
    )


def no_change(dossier: Dossier) -> str:
    if dossier.too_little:
        return f"Not enough to say. {dossier.too_little}"
    return f"No clear, lasting change in the {words.count(len(dossier.judged), 'measure')} that could be judged."


def unjudged(dossier: Dossier, most: int = 100) -> str:
    labels = [] if dossier.too_little else dossier.unjudged
    more = f"; and {len(labels) - most} more" if labels[most:] else ""
    return f"Too few comparable days to judge: {'; '.join(labels[:most])}{more}." if labels else ""


def sign(one: Sign) -> str:
    return " ".join(f"{line.rstrip('.')}." for line in (f"{one.name}: {one.seen}", *one.evidence))


def score(one: Score) -> str:
    return f"{one.value:g}{' s' * (one.test is Assessment.TUG)} ({words.day(one.day)})"


def event(one: Event) -> str:
    return f"{one.name} ({words.period(one.first, one.last)})"


def limits(given: Range) -> str:
    return ", ".join(f"{sign} {limit:g}" for sign, limit in zip("≤≥", given, strict=True) if math.isfinite(limit))


def vital(one: VitalSummary, dossier: Dossier) -> str:
    described = VITALS[one.kind]
    levels = [
        f"{what} {described.amount(level)}"
        for what, level in (("usually", one.usual), ("latest", one.latest))
        if level == level
    ]
    if one.count and (dossier.last - (taken := dossier.local(one.latest_at).date())).days > 7:
        levels[-1] += f" on {words.day(taken)}"
    counts = ((one.above, "high"), (one.below, "low"), (one.impossible, "impossible"))
    return f"{described.label}: {', '.join([*levels, *(f'{count} {what}' for count, what in counts if count)])}"


def alerts(dossier: Dossier) -> str:
    said = []
    for level, name in ((Level.URGENT, "urgent alert"), (Level.NOTICE, "notice")):
        if topics := Counter(told.alert.topic for told in dossier.told if told.alert.level is level):
            each = ", ".join(f"{topic} {count}" for topic, count in topics.most_common())
            said.append(f"{words.count(topics.total(), name)} ({each})")
    return f"{'; '.join(said)}." if said else "No alert was raised in the time covered."


def still_open(dossier: Dossier) -> list[str]:
    """The gravest and latest first. An illness of a few days is no lasting change, but may be why it is read."""
    sent = [alert for alert, _ in dossier.told if alert.closed_at is None and alert.level is not Level.INFO]
    return [
        f"Still open, from {words.moment(dossier.local(alert.raised_at))}: {alert.message}"
        for alert in sorted(sent, key=lambda alert: (-alert.level.rank, -alert.raised_at))
    ]


def block_changes(dossier: Dossier, block: Block) -> list[str]:
    lines = []
    for name, (found, is_clear) in block.changes.items():
        if is_clear and (trend := dossier.trends.get(LIVING + name)) and trend.is_shown:
            change = words.difference(found.difference, trend.unit)
            lines.append(f"{trend.label}: {change} ({interval(found.low, found.high, trend.unit)})")
    return lines
