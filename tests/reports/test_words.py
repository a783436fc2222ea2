import pytest

from hearthwatch.reports.words import amount


@pytest.mark.parametrize(
    ("value", "unit", "said"),
    [
        (23.5, "clock", "23:30"),
        (31, "clock", "07:00"),
        (23.999, "clock", "00:00"),
        (45, "minutes", "45 min"),
        (119.7, "minutes", "2 h"),
        (125, "minutes", "2 h 05"),
        (12.4, "percent", "12%"),
        (3.0, "count", "3"),
        (1234.5, "count", "1,234"),
    ],
)
def test_values_read_as_a_carer_would_say_them(value: float, unit: str, said: str) -> None:
    assert amount(value, unit) == said
