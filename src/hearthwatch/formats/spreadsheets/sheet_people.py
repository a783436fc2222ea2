"""Whose a sheet's cells are. Two people must never be read as one."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations

from hearthwatch.formats.spreadsheets.sheet_headings import MEASURES, Column, Role, column_of, minute_in
from hearthwatch.formats.table import Table
from hearthwatch.model.guess import words_of
from hearthwatch.model.languages.english import folded
from hearthwatch.model.meanings.vital_values import knows_unit
from hearthwatch.model.words.vital_names import any_of

REMEDY = "Give each person a file of their own, or add a 'Person' column"
_LEAST_NUMBERED = 10  # rows
_TIME_OF_DAY = re.compile(r"[\sT]+\d\d?:.*")
_KIN = any_of(
    "m[uoa]m|m[uoa]mm?[ay]|mother|dad|daddy|father|gran|granny|grand?(?:ma|pa|dad|mother|father)|nana?|wife|husband|mrs?",
    "mutter|mutti|vater|papa|maman|mamie|papi|oma|opa|madre|padre|abuel[oa]|mae|pai|moeder|vader",
)
_NAMED = re.compile(
    r"\W*(?:(?:patient|resident|participant|client|subject)(?: name| id)?|name)\s*[:,;\t][\s,;\"]*(\w[\w .]*)"
)
_HOW_MEASURED = any_of(
    "left|right|arm|wrist|ear|oral|forehead|sitting|seated|standing|lying|supine|before|after|pre|post|home|clinic|gp",
    "first|second|third|nd|rd|th|repeat|reading|average|avg|mean|manual|cuff|monitor|oximeter|watch|phone|fitbit|rate",
    "blood|pressure|body|mm|hg|deg|link|recht|vor|nach|gauche|droite?|bra|avant|apre|debout|couche|assi|izquierdo|derecho",
    "brazo|ante|despue|arterial|arterielle|in|at|on|of|de|[a-z]|\\d+",
)


def require_one_person(table: Table, titles: Iterable[str]) -> None:
    """Of titles such as "Mum's chart" and "Patient: Ada", over tables that have no column of names."""
    plain = (folded(title).strip(' "') for title in titles)
    named = {found[found.lastindex or 0].strip() for one in plain if (found := _NAMED.match(one) or _kin_first(one))}
    if len(named) > 1:
        raise table.error(f"its titles name several people. {REMEDY}.")


def require_one_life(table: Table, sheets: Sequence[tuple[str, Table]]) -> None:
    """Of a workbook's hand-kept sheets, with their titles. Those for months or for measures share few entries."""
    entries = {
        title: {
            (_TIME_OF_DAY.sub("", time), sensor): value
            for time, sensor, value in own.rows["time", "sensor", "value"].rows()
        }
        for title, own in sheets
        if _owner(Column(title, Role.UNUSED))  # and not "Mornings", or "Left arm"
    }
    for (title, one), (other_title, other) in combinations(entries.items(), 2):
        shared = one.keys() & other.keys()
        if 2 * len(shared) > min(len(one), len(other)) and 2 * sum(one[key] != other[key] for key in shared) > len(
            shared
        ):
            raise table.error(
                f"the sheets {title!r} and {other_title!r} have different values for the same measures and dates, so "
                f"they may be two people's. {REMEDY}."
            )


def _kin_first(title: str) -> re.Match[str] | None:
    return re.match(rf"(mrs?\.? \w+|p\d+$|{_KIN.pattern}(?='s|\W*$| bp| chart))", title)


def require_one_owner(table: Table, columns: Sequence[Column]) -> None:
    """ "Ada BP" and "Bob BP" may be two people's, but "BP sitting" and "BP standing" are not."""
    owners = {column: _owner(column) for column in columns if column.role in MEASURES}
    for (one, first), (other, second) in combinations(owners.items(), 2):
        kin = [set(_KIN.findall(owner)) for owner in (first, second)]
        is_alike = one.kind is not None and one.kind is other.kind
        if (all(kin) and kin[0] != kin[1]) or (is_alike and first != second and (any(kin) or (first and second))):
            raise table.error(
                f"{one.heading[:40]!r} and {other.heading[:40]!r} may be two people's. {REMEDY}. "
                "If they are one person's, give both the same heading."
            )


def _owner(column: Column) -> str:
    """The words of its heading that say neither what was measured, nor how or when."""
    words = _HOW_MEASURED.sub("", words_of(folded(column.heading).replace("spo2", ""))).split()
    rest = (word for word in words if minute_in(word) is None and column_of(word).role not in MEASURES)
    return " ".join(word for word in rest if not (column.kind and knows_unit(column.kind, word)))


def naming(table: Table, columns: Sequence[Column], rows: Sequence[list[str]], dated: int) -> list[int]:
    """The columns that together say whose each row is."""
    keys = {n: folded(column.heading) for n, column in enumerate(columns) if column.role is Role.PERSON}
    parts = [
        n for n, key in keys.items() if re.search("first|last|sur|fore|vor|nach|prenom|apellido|^nom$|^nombre$", key)
    ]
    if keys:  # a bare "Name" beside "Patient" may be the carer's
        whole = sorted((n for n in keys if n not in parts), key=lambda n: keys[n] == "name")
        return whole[:1] if whole and (keys[whole[0]] != "name" or not parts) else sorted([*whole[:1], *parts])
    when = [n for n, column in enumerate(columns) if n == dated or column.role is Role.TIME]
    for n, column in enumerate(columns):
        given = [row[n] for row in rows if row[n]]
        is_bed = re.fullmatch(r"(?i)(room|bed|flat|zimmer|chambre)\W*(no|number)?\W*", column.heading)
        if is_bed and len({cell for cell in given if re.search(r"\d", cell)}) > 1:
            raise table.error(f"{column.heading!r} suggests several people. Head it 'Person' if so, or else remove it.")
        if column.role is not Role.ID or not given:
            continue
        if len(set(given)) < len(given) or len(given) < len(rows):
            return [n]
        if len({tuple(row[at] for at in when) for row in rows}) < len(rows) or 1 < len(rows) < _LEAST_NUMBERED:
            raise table.error(f"{column.heading!r} could number people or rows. Head it 'Person' or 'Row'.")
        if len(rows) == 1:
            return [n]
        table.guess(f"{column.heading!r} was taken to number the rows. If it numbers people, head it 'Person'.")
    return []
