"""Activity.csv of the TIHM study (Palermo et al., Scientific Data 2023): activations, with no OFF."""

from hearthwatch.formats.delimited import find_header, read_csv
from hearthwatch.formats.table import Format, heading_key


def _recognises(data: bytes) -> bool:
    return {"patientid", "locationname", "date"} <= {heading_key(heading) for heading in find_header(data).headings}


# Its headings are among those that our own table answers to.
TIHM = Format("TIHM", _recognises, read_csv)
