"""Messages about vital signs. They give the numbers, and name no disease."""

from hearthwatch.model.alert import Finding, Level
from hearthwatch.model.sensor import Kind
from hearthwatch.model.vitals import KIND_OF_COLUMN, VITALS

CHANGE, TOGETHER = "vital_change", "together"

_ONCE = "{label} was {value} {when}, {beyond} the limit of {against}."
_AGAIN = "{label} is {value}, and has been {beyond} the limit of {against} more than once since {since}."
_QUICK = "{label} is {value}, {way} {change} from {against} within days"
_ACT = "That can be dangerous. Call them and seek medical advice now; call the emergency services if they seem unwell."
_BORNE_OUT = f"{_ONCE} Also at or past a limit: {{beside}}. {_ACT}"
LIVE = {
    "vital_repeat": f"{_ONCE} One reading can mislead: please repeat it after a few minutes' rest, and tell the doctor "
    "if it is the same.",
    "vital_repeat_now": f"{_ONCE} One reading can mislead: please repeat it now. If it is the same, if it cannot be "
    "repeated, or if they seem unwell, seek medical advice at once.",
    "vital_limit": f"{_AGAIN} Ask how they feel, and tell the doctor today.",
    "vital_danger": "{label} is {value}, {beyond} the limit of {against}, and other readings since {since} agree. "
    + _ACT,
    "vital_unless_exercise": "{label} is {value}, and has been {beyond} the limit of {against} since {since}. No steps "
    "are being counted, so it may be exercise. Ask now. If they are at rest or seem unwell, seek medical advice at "
    "once.",
    "vital_repeat_quick": f"{_QUICK}. One reading can mislead: please repeat it tomorrow, in their usual clothes.",
    "vital_limit_quick": f"{_QUICK}, and was so on another day too. Tell the doctor today.",
    "vital_impossible": "The sensor {sensor} gave {value} {when}, which cannot be right, so it was left out. "
    "Check the device and its unit, and measure again. If they seem unwell, do not wait for that.",
}
_ADVICE = {
    Kind.STEPS: "Ask how they feel and whether they wear the watch as before, and tell the doctor if it goes on.",
    Kind.SLEEP: "Ask how they are sleeping, and tell the doctor if it goes on.",
}


def live(finding: Finding, when: str, since: str) -> str:
    """`when` and `since` are one moment, as in "at 09:00" and "09:00"."""
    beside = [(VITALS[Kind(kind)], amount) for kind, amount in finding.beside]
    vital, value, against = VITALS[Kind(finding.subject)], finding.amount or 0.0, finding.against or 0.0
    return (_BORNE_OUT if beside else LIVE[finding.cause]).format(
        label=vital.label,
        value=vital.amount(value),
        against=vital.amount(against),
        change=vital.amount(abs(value - against)),
        beyond="at" if value == against else "above" if value > against else "below",
        way="up" if value > against else "down",
        when=when,
        since=since,
        beside=", ".join(f"{other.label.lower()} {other.amount(amount)}" for other, amount in beside),
        sensor=finding.sensor,
    )


def advice(finding: Finding) -> str:
    if finding.cause == TOGETHER:
        when = "now" if finding.level is Level.URGENT else "today"
        return f"Several things point the same way, and they may be unwell: seek medical advice {when}."
    kind = KIND_OF_COLUMN[finding.shifts[0].measure]
    return _ADVICE.get(kind, "Ask how they feel, and tell the doctor if it goes on.")
