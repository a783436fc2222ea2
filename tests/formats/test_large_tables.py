"""A large CSV file is read where it lies, which must change nothing."""

import pytest

from hearthwatch.formats import sources
from hearthwatch.model.errors import InputError

HEADER, ROWS = b"time,sensor,value\n", b"2025-10-26 00:30:00,Hall,on\n2025-10-26 01:30:00,Hall,off\n" * 30
FILES = {
    "plain": HEADER + ROWS,
    "in UTC": HEADER + ROWS.replace(b":00,", b":00.250Z,"),
    "with offsets": HEADER + ROWS.replace(b":00,", b":00-05:00,"),
    "from Windows": b"\xef\xbb\xbfA title\r\n" + (HEADER + ROWS + b"\n \n").replace(b"\n", b"\r\n").replace(b",", b";"),
    "odd times": HEADER + ROWS + b"soon,Hall,on\n26/10/2025 09:00,Hall,on\n,Hall,on\n",
    "an early time": HEADER + ROWS + b"1971-01-01 00:00:00,Hall,on\n",
    "ragged": HEADER + ROWS + b"2025-10-26 09:00:00,Hall,on,more\n2025-10-26 09:00:00,Hall\n",
    "quotes": HEADER + ROWS + b'2025-10-26 09:00:00,"Hall,on\n' + ROWS,
    "a bad byte": HEADER + ROWS + b"2025-10-26 09:00:00,H\xffll,on\n",
    "Windows-1252": HEADER + ROWS.replace(b"Hall", b"K\xfcche"),
    "a score": HEADER + ROWS + b"2025-10-26 23:30:00,MMSE,24\n",
    "date and time": b"date," + HEADER + ROWS.replace(b" ", b","),
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_it_gives_what_a_small_one_does(load, monkeypatch, content):
    def outcome():
        try:
            found = load(content)
        except InputError as error:
            return str(error)
        return found.readings.rows(), found.files, found.scores

    expected = outcome()
    monkeypatch.setattr(sources, "_WORTH_A_LOOK", 0)
    assert outcome() == expected
