"""The last day of testing."""

from datetime import datetime, timedelta, timezone
from types import SimpleNamespace

import pytest

from monitor.errors import SeqmonError
from monitor.study.looks import wait_of
from tests.support.lab import Lab, rows
from tests.support.records import kinds, verified

MIDNIGHT, DAY = datetime(2031, 7, 1).timestamp(), 86400
FLAT = 1, -1, 2, -2


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts a lab, a month before its deadline, whose `now` is the record's clock too."""
    labs = []
    clock = SimpleNamespace(time=lambda: labs[0].now if labs else MIDNIGHT - 30 * DAY)
    monkeypatch.setattr("monitor.record.desk.time", clock)

    def started(stopping=(), **changes):
        stopping = {"deadline": "2031-06-30", "step": 3, **dict(stopping)}
        labs.append(lab := Lab(tmp_path, stopping=stopping, **changes))
        lab.now = MIDNIGHT - 30 * DAY
        return lab

    return started


def pass_midnight(lab):
    """With the daemon running."""
    lab.now = MIDNIGHT - 2
    lab.scan()
    return lab.scan(wait=5)


def stop_of(lab):
    verified(lab)
    stop = lab.desk.state.stops[-1]
    return stop.outcome, stop.n, lab.looks


def test_a_reminder_comes_once_a_week_before(start):
    lab = start()
    lab.add(1)
    assert lab.desk.next_due() == MIDNIGHT - 7 * DAY and not lab.letters
    lab.scan(wait=24 * DAY)
    lab.restart()
    lab.scan(wait=DAY)
    assert len(lab.letters) == 1 and lab.desk.next_due() == MIDNIGHT


@pytest.mark.parametrize(
    ("scores", "stop"),
    [
        ((1, 2, 3), ("deadline", 3, [])),
        (FLAT, ("deadline", 4, [4])),
        ((*FLAT, 1), ("deadline", 5, [4, 5])),
        ((5, 6, 1, 2, 4, 4), ("h1", 6, [4, 6])),
    ],
    ids=["too few", "just looked", "last look", "beyond a boundary"],
)
def test_the_study_ends_with_those_seen_by_midnight(start, scores, stop):
    lab = start()
    lab.add(*scores)
    pass_midnight(lab)
    assert stop_of(lab) == stop and lab.desk.state.stops[0].at_deadline
    assert sum(letter.title.startswith("STOP") for letter in lab.letters) >= 1
    lab.add(1, start=20)
    assert lab.person("p20")["status"] == "overrun"


def test_the_last_look_waits_for_those_in_time_and_leaves_out_the_late(start):
    lab = start(settle_seconds=600)
    lab.add(*FLAT)
    lab.now = MIDNIGHT - 60
    lab.add(1, start=5)
    pass_midnight(lab)
    lab.add(9, 9, start=6)
    lab.accept("p6", "finished")
    assert not lab.desk.state.stopped and "p5 is settled" in wait_of(lab.desk.state).text
    lab.scan(wait=560)
    assert stop_of(lab) == ("deadline", 5, [4, 5])
    assert lab.person("p6")["status"] == "overrun"


def test_the_last_look_is_balanced(start):
    lab = start({"unit": "per-group", "min_n": 2}, analysis={"test": "two-sample"})
    lab.write("all.csv", "a,new,1\nb,new,3\nc,new,2\nd,new,9\ne,old,0\nf,old,4\ng,old,1\n")
    pass_midnight(lab)
    assert stop_of(lab) == ("deadline", 3, [2, 3]) and lab.person("d")["status"] == "overrun"


def test_if_the_daemon_was_off_people_decide_who_was_in_time(start):
    lab = start()
    lab.add(*FLAT)
    lab.now = MIDNIGHT + 3 * DAY
    lab.restart()
    lab.add(1, 9, start=5)
    assert [lab.person(id)["status"] for id in ("p5", "p6")] == ["held", "held"]
    assert len(kinds(lab, "deadline_passed")) == 1 and not lab.desk.state.stopped
    lab.accept("p5", "tested on the last day")
    lab.exclude("p6", "tested in July")
    assert stop_of(lab) == ("deadline", 5, [4, 5])


@pytest.mark.parametrize(
    "days",
    [("2031-06-30 09:00", "2031-07-01"), (MIDNIGHT - 60, MIDNIGHT + 60)],
    ids=["dates", "timestamps"],
)
def test_the_order_column_dates_those_who_are_seen_late(start, days):
    lab = start({"min_n": 2}, data={"order": "day"})
    lab.now = MIDNIGHT + 3 * DAY
    for number, day in enumerate([days[0]] * 3 + [days[1]]):
        text = rows(f"p{number}", FLAT[number]).replace("\n", f",{day}\n")
        lab.write(f"p{number}.csv", text, "id,type,time,day\n")
    lab.scan()
    assert stop_of(lab) == ("deadline", 3, [2, 3]) and lab.person("p3")["status"] == "overrun"


@pytest.mark.parametrize(
    ("zone", "tested", "status"),
    [
        (2, "2031-07-01T00:30+02:00", "held"),
        (-7, "2031-06-30T18:00-07:00", "held"),
        (-7, "2031-06-30T09:00-07:00", "included"),
        (2, "2031-07-01T09:00+02:00", "overrun"),
    ],
)
def test_a_time_whose_zone_decides_is_held(start, monkeypatch, zone, tested, status):
    midnight = datetime(2031, 7, 1, tzinfo=timezone(timedelta(hours=zone))).timestamp()
    monkeypatch.setattr("monitor.study.looks.deadline.testing_ends", lambda _: midnight)
    lab = start(data={"order": "day"})
    lab.now = midnight - 2
    lab.scan()
    lab.write("a.csv", rows("a", 1).replace("\n", f",{tested}\n"), "id,type,time,day\n")
    lab.scan(wait=5)
    assert lab.person("a")["status"] == status
    if status == "held":
        lab.accept("a", "tested in time")
        assert lab.person("a")["status"] == "included"


def test_the_last_look_waits_for_files_that_are_not_read_yet(start):
    lab = start()
    lab.add(*FLAT)
    lab.desk.review(lab.now)
    lab.now = MIDNIGHT + DAY
    lab.desk.review(lab.now, [("", "new.csv")])
    assert not lab.desk.state.stopped
    lab.desk.review(lab.now)
    assert lab.desk.state.stopped


def test_a_mistyped_year_in_a_draft_stops_nothing(start):
    lab = start({"deadline": "2013-06-30"})
    lab.add(1)
    assert (lab.desk.state.stopped, lab.desk.state.locked) == (False, None)
    lab.edit(stopping={"deadline": "2031-06-30"})
    assert lab.scan()["current"]["n"] == 1


def test_going_on_needs_a_later_deadline_and_the_original_plan_keeps_its_own(start):
    lab = start()
    lab.add(*FLAT)
    pass_midnight(lab)
    lab.add(1, -1, 1, start=5)
    lab.edit(stopping={"max_n": 20})
    with pytest.raises(SeqmonError, match="has passed"):
        lab.resume("more time")
    lab.edit(stopping={"deadline": "2031-09-30"})
    lab.resume("more time")
    assert (lab.looks, lab.desk.state.stopped) == ([4, 7], False)
    assert [(stop.outcome, stop.n) for stop in lab.desk.original().stops] == [("deadline", 4)]
    verified(lab)
