"""Activity.csv (activations, with no OFF) and Physiology.csv of TIHM (Palermo et al., Scientific Data 2023)."""

from dataclasses import replace

from hearthwatch.formats.table import heading_key
from hearthwatch.formats.tabular.delimited import CSV, find_header

_ACTIVITY, _PHYSIOLOGY = {"patientid", "locationname", "date"}, {"patientid", "devicetype", "date", "value"}


def _recognises(data: bytes) -> bool:
    headings = {heading_key(heading) for heading in find_header(data).headings}
    return headings >= _ACTIVITY or headings >= _PHYSIOLOGY


# Their headings are among those that our own table answers to.
TIHM = replace(CSV, name="TIHM", recognises=_recognises)
