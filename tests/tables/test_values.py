from datetime import date

import pytest

from puc_lib.tables._values import date_readings, fold, number_readings


@pytest.mark.parametrize(
    "text, expected",
    [
        ("12.5", {".": 12.5}),
        ("12,5", {",": 12.5}),
        ("0,125", {",": 0.125}),
        ("1,234", {".": 1234, ",": 1.234}),
        ("1.234,5", {",": 1234.5}),
        ("1\u00a0234,5", {",": 1234.5}),
        ("1'234.5", {".": 1234.5}),
        ("12,34,567.5", {".": 1234567.5}),
        ("−3.5", {".": -3.5}),
        ("($3.50)", {".": -3.5}),
        ("3.5-", {".": -3.5}),
        ("12,5 %", {",": 0.125}),
        ("1.5E-3", {".": 0.0015}),
        ("１２", {".": 12, ",": 12}),
        ("14:30", {".": 14.5, ",": 14.5}),
        *[(text, {}) for text in ["", "e5", ".e5", "1-2", "1.2.3", "inf", "1,2,3", "$", "1_000"]],
    ],
)
def test_numbers(text, expected):
    assert number_readings(fold(text)) == pytest.approx(expected)


SERIAL = (date(2024, 1, 31) - date(1899, 12, 30)).days


@pytest.mark.parametrize(
    "text, days",
    [
        *[(text, 0) for text in ["2024-01-31", "2024/1/31", "31.01.2024", "1/31/24", "31-Jan-24"]],
        ("January 31, 2024", 0),
        ("2024-01-31T13:00:00+01:00", 0.5),
        ("31/01/2024 6:00 PM", 0.75),
    ],
)
def test_dates(text, days):
    assert set(date_readings(fold(text)).values()) == {SERIAL + days}


def test_a_date_can_have_two_readings_or_none():
    assert date_readings("01/02/2024") == {"dmy": SERIAL + 1, "mdy": SERIAL - 29}
    assert date_readings("2024-02-30") == date_readings("may") == date_readings("12") == {}
