"""The last day of testing."""

from datetime import date, datetime

import pytest

from monitor.plan import stopping
from monitor.plan.describe import describe
from monitor.plan.schema import Plan
from tests.support.study_files import faults, study


def test_testing_ends_at_local_midnight_after_the_deadline():
    plan = study(("max_n: 40", "max_n: none\n  deadline: 2027-06-30")).plan
    locked = Plan.from_canonical(plan.canonical())
    assert locked.stopping.deadline == date(2027, 6, 30)
    assert datetime.fromtimestamp(stopping.testing_ends(locked.stopping)) == datetime(2027, 7, 1)
    assert "The last day of testing is 30 June 2027" in describe(plan)


@pytest.mark.parametrize("typed", ["06/07/2027", "2027-02-30", "20270630", "9999-12-31", "soon"])
def test_only_an_unambiguous_date_is_taken(typed):
    assert "Write year-month-day" in faults(("max_n: 40", f"max_n: 40\n  deadline: {typed}"))
