"""Dates and times are read however programs write them, and never guessed."""

import pytest

from monitor.score.order import order_key


@pytest.mark.parametrize(
    ("text", "order"),
    [
        ("45306.5", None),
        ("Mon Jan 15 2024 13:00:00 GMT+0100 (CET)", None),
        ("Monday, January 15th, 2024 12:00", None),
        ("2024-01-15_12h00.00.000", "dmy"),
        ("2024_Jan_15_1200", None),
        ("2024-01-15T07:00:00-05:00", None),
        ("2024-01-15T12:00:00.000Z", "dmy"),
        ("2024-01-15-12-00", None),
        ("2024/01/15 1:00:00 PM GMT+1", None),
        ("2024/01/15 12:00:00 p.m. MEZ", None),
        ("2024/01/15 5:30:00 PM GMT+5:30", None),
        ("2024/01/15 9:00:00 午後 GMT+9", None),
        ("15.01.2024, 12:00", None),
        ("1/15/2024 12:00 pm", None),
        ("15-Jan-24 12:00", None),
        ("24/01/15 12:00", "ymd"),
    ],
)
def test_dates_agree_however_they_are_written(text, order):
    assert order_key(text, order) == 45306.5


def test_a_time_alone_is_a_fraction_of_a_day():
    assert order_key("6:00 pm", None) == order_key("18:00", None) == 0.75


@pytest.mark.parametrize("text", ["01/02/2024", "15/01/24", "1.2.24 14:05"])
def test_a_date_with_two_meanings_is_refused(text):
    with pytest.raises(ValueError, match="more than one date"):
        order_key(text, None)


@pytest.mark.parametrize(
    "text", ["15/01/2024", "March", "Monday", "Jan 2024", "2024-01", "3a", "1.2.3", "2024-15-01"]
)
def test_nothing_is_filled_in_or_swapped(text):
    with pytest.raises(ValueError, match="not a number, a time or a date"):
        order_key(text, "mdy")
