"""A cell that gives the order of testing, as a sort key."""

import re
from datetime import date
from functools import lru_cache

from monitor.numerals import label_key
from monitor.read.missing import quoted

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = re.compile(r"(\d+|[a-z]{3,})[-/._, ]+(\d+|[a-z]{3,})[-/._, ]+(\d+)(?:[t_, ]+(.+))?")
# 14:05, 2:05:30 pm, 14:05:30.250+01:00, and PsychoPy's 14h05.30.250 and 1405
_TIME = re.compile(
    r"(\d{1,2})[:h.-]?(\d\d)(?:[:.-]?(\d\d(?:\.\d+)?))? ?([ap]m)? ?"
    r"(?:z|utc|gmt)?(?:([+-]\d\d):?(\d\d))?"
)
_DAY = 86400.0
_EPOCH = date(1899, 12, 30)  # of spreadsheets, which turn a date into a number if unformatted
# What may stand round a date, as in JavaScript's "Mon Jan 15 2024 10:00:00 GMT+0100 (CET)".
_TRIMMINGS = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(?:st|nd|rd|th)\b| \(.*")


@lru_cache(maxsize=1024)
def order_key(text: str, date_order: str | None) -> float:
    """A number as itself; a date or time in days. Raises ValueError with the fix."""
    key = label_key(text)
    if isinstance(key, float):
        return key
    key = _TRIMMINGS.sub("", key)
    found = _DATE.fullmatch(key)
    seconds = _seconds(key if found is None else found[4] or "0:00")
    days = _days(found.groups()[:3], date_order) if found else {0}
    if seconds is None or not days:
        how = f" in the order {date_order}" if date_order else ""
        raise ValueError(
            f"{quoted(text)} is not a number, a time or a date{how}. Write it like 2024-01-31."
        )
    if len(days) > 1:
        raise ValueError(
            f"{quoted(text)} could be more than one date. Write it as 2027-01-31, or set "
            "data.date_order to dmy, mdy or ymd."
        )
    return days.pop() + seconds / _DAY


def _days(parts: tuple[str, ...], date_order: str | None) -> set[int]:
    """Every day that the three parts can mean."""
    orders = [date_order] if date_order else ["dmy", "mdy", "ymd"]
    if len(parts[0]) == 4 and parts[0].isdecimal():
        orders = ["ymd"]
    elif parts[0].isalpha():
        orders = ["mdy"]
    elif parts[1].isalpha() and date_order != "ymd":
        orders = ["dmy"]
    days = set()
    for order in orders:
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        try:
            number = _MONTHS.index(month[:3]) + 1 if month.isalpha() else int(month)
            if len(year) in (2, 4):
                days.add(
                    (date(int(year) + 2000 * (len(year) == 2), number, int(day)) - _EPOCH).days
                )
        except (ValueError, OverflowError):
            continue
    return days


def _seconds(text: str) -> float | None:
    found = _TIME.fullmatch(text)
    if not found:
        return None
    hour, minute, second = int(found[1]), int(found[2]), float(found[3] or 0)
    if hour > 24 or minute > 59 or second >= 61:
        return None
    if found[4]:
        hour = hour % 12 + 12 * (found[4] == "pm")
    if found[5]:
        hour, minute = hour - int(found[5]), minute - int(found[5][0] + found[6])
    return hour * 3600 + minute * 60 + second
