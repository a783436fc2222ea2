"""What every insight is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import wraps
from typing import Any, Literal, TypeVar, cast

from hearthwatch.model.alert import Alert, Finding
from hearthwatch.model.arrays import Floats
from hearthwatch.model.clinical import ClinicalRecord
from hearthwatch.model.context import Context
from hearthwatch.model.readings import Labels, Readings
from hearthwatch.model.timeline import Day
from hearthwatch.timeline.home import Home

Cell = str | int | float | bool | date | datetime | None  # never NaN; a datetime is in the person's zone
Result = TypeVar("Result")


@dataclass(frozen=True)
class Life:
    """One person over a period, as their monitor saw it."""

    context: Context
    home: Home  # its sensors are numbered as in `readings` and `signs`
    readings: Readings
    signs: Floats  # of life; `timeline.columns` names the columns and the roles
    days: Sequence[Day]  # one for each date, in order; the last one or two are still open
    start: float
    end: float  # "now"
    fixes: Floats  # as they came, before cleaning
    findings: Sequence[Finding]
    alerts: Sequence[Alert]  # each as it stood when it opened, rose in level or closed
    labels: Labels | None = None
    learnt: Mapping[str, bytes] = field(default_factory=dict)  # the models that were trained for them, by name
    clinical: ClinicalRecord = field(default_factory=ClinicalRecord)
    _worked_out: dict[str, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def local(self, time: float) -> datetime:
        """In the person's zone, to the second."""
        return datetime.fromtimestamp(round(time), self.context.zone)


def once_a_life(work: Callable[[Life], Result]) -> Callable[[Life], Result]:
    """For what several insights share. The result is kept with the life, so nobody may change it."""

    @wraps(work)
    def remembered(life: Life) -> Result:
        if work.__name__ not in life._worked_out:
            life._worked_out[work.__name__] = work(life)
        return cast(Result, life._worked_out[work.__name__])

    return remembered


@dataclass(frozen=True)
class Table:
    name: str  # for programs: lower case, with underscores, as are the columns
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Chart:
    table: str
    kind: Literal["line", "bar"]
    x: str
    ys: Sequence[str]
    unit: str = ""


@dataclass(frozen=True)
class Insight:
    """With no tables, the summary says why there is not enough to say."""

    summary: Sequence[str]  # plain sentences for a carer or clinician
    tables: Sequence[Table] = field(default_factory=tuple)
    charts: Sequence[Chart] = field(default_factory=tuple)
