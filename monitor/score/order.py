"""A cell that gives a date, a time or the order of testing, as a number that sorts."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache, partial

from dateutil import parser

from monitor.numerals import label_key
from monitor.read.missing import quoted

_EPOCH = datetime(1899, 12, 30)  # of spreadsheets, which turn a date into a number if unformatted
_OTHER_DAY = datetime(1904, 1, 1)
# Times as they stand in file names: 2024-01-31_14h05.30.250, 2024_Jan_31_1405, 2024-01-31-14-05
_STAMP = re.compile(r"^(\d{4})[-_](\w+)[-_](\d\d)[-_ T](\d\d)[H.-]?(\d\d)(?:[.-]?(\d\d))?(?![:\d])")
# dateutil reads GMT+0100 as POSIX does, an hour behind. Browsers mean an hour ahead.
_ZONE_NAMES = re.compile(r"(?:GMT|UTC)(?=[+-])| \(.*")
# Google Forms writes these in its owner's language.
_MORNING = re.compile(r"\bA\. ?M\b\.?|VORM\.|午前|上午|오전")
_AFTERNOON = re.compile(r"\bP\. ?M\b\.?|NACHM\.|午後|下午|오후")
_YEAR_FIRST = re.compile(r"\d{4}\D|\d{8}")
_THREE_NUMBERS = re.compile(r"(?<![\d:])(\d\d?)[-/., ]+(\d\d?)[-/., ]+(\d{4}|\d\d)(?![\d:])")
_MONTH_OR_TIME = re.compile(r"[A-Z]{3}|^\d\d?[:H]\d\d")


@lru_cache(maxsize=1024)
def order_key(text: str, date_order: str | None) -> float:
    """A number as itself; a date or time in days. Raises ValueError with the fix."""
    key = label_key(text)
    if isinstance(key, float):
        return key
    plain = _STAMP.sub(lambda found: "{}-{}-{} {}:{}:{}".format(*found.groups("00")), key.upper())
    plain = _AFTERNOON.sub(" PM ", _MORNING.sub(" AM ", plain))
    moments = _moments(_ZONE_NAMES.sub(" ", plain.replace("_", " ")), date_order)
    if not moments:
        how = f" in the order {date_order}" if date_order else ""
        raise ValueError(
            f"{quoted(text)} is not a number, a time or a date{how}. Write it like 2024-01-31."
        )
    if len(moments) > 1:
        raise ValueError(
            f"{quoted(text)} could be more than one date. Write it as 2027-01-31, or set "
            "data.date_order to dmy, mdy or ymd."
        )
    moment = moments.pop()
    since = moment.replace(tzinfo=None) - _EPOCH - (moment.utcoffset() or timedelta())
    return since.days + (since.seconds + since.microseconds / 1e6) / 86400


def _moments(text: str, date_order: str | None) -> set[datetime]:
    """Everything that the text can mean."""
    numbers = None
    if _YEAR_FIRST.match(text):
        orders = ["ymd"]
    elif numbers := _THREE_NUMBERS.search(text):
        orders = [date_order] if date_order else ["dmy", "mdy", "ymd"]
    else:
        orders = [date_order or "dmy"] if _MONTH_OR_TIME.search(text) else []
    moments = set()
    for order in orders:
        with suppress(ValueError, ArithmeticError):
            moment = _parse(text, order)
            # dateutil changes the order of its own accord if the one asked for does not fit.
            asked = numbers and [int(numbers[order.index(part) + 1]) for part in "md"]
            if not asked or asked == [moment.month, moment.day]:
                moments.add(moment)
    return moments


def _parse(text: str, order: str) -> datetime:
    """A whole date, or a time alone. Raises ValueError where dateutil would fill in a part."""
    parse = partial(
        parser.parse,
        dayfirst=order == "dmy",
        yearfirst=order == "ymd",
        tzinfos=lambda name, offset: offset or 0,
    )
    moment: datetime = parse(text, default=_EPOCH)
    again = parse(text, default=_OTHER_DAY)
    time_alone = (moment.date(), again.date()) == (_EPOCH.date(), _OTHER_DAY.date())
    if moment != again and not time_alone:
        raise ValueError("the date is incomplete")
    moment.utcoffset()  # raises ValueError for an impossible zone
    return moment
