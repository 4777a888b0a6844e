"""Whatever the ids, words and ragged rows, each row is used, dropped by a named rule, or held."""

import random
from collections import defaultdict

import pytest

from monitor.read import table as tables
from monitor.score.scoring import read_file
from monitor.text import fold
from tests.support.scoring import SINGLE, make_plan

IDS = ["p1", "p2", "p3", "007", "7", "Anna", "Max", "STD", "Ka Sum", "Mean", "M", "NA", "-", ""]
ITEMS = ["1", "2", "3", "M", "N", "count", "Suma", "Total", "", "# x", "(s)", "end"]
NOTES = ["", "", "", "ok", "mean", "cried, then ok", '"', '"so', '"a, b"']


def random_rows(rng):
    """(id, phase, value, line). Each value is a power of two, so a sum shows which rows made it."""
    ids, rows = rng.sample(IDS, rng.randint(2, 5)), []
    for power in range(rng.randint(3, 14)):
        id, phase = rng.choice(ids), rng.choice(["test", "test", "test", "practice"])
        cells = [id, rng.choice(ITEMS), phase, str(2**power), rng.choice(NOTES)]
        if rng.random() < 0.08:
            del cells[rng.choice([1, 2, 4])]
        elif rng.random() < 0.08:
            cells.insert(rng.randint(1, 5), rng.choice(["", "3"]))
        if len(cells) != 5 and cells[-1] == "cried, then ok":
            cells[-1] = "ok"  # a cell too few and a comma too many cannot be seen
        rows.append((id, phase, 2**power, ",".join(cells)))
    return rows


@pytest.mark.parametrize("large", [tables.LARGE, 0])
def test_no_row_is_dropped_shifted_or_merged_in_silence(monkeypatch, large):
    monkeypatch.setattr(tables, "LARGE", large)
    plan = make_plan(SINGLE, condition=None, drop={"phase": "practice"}, summary="sum")
    rng, scored, held = random.Random(13), 0, 0
    for _ in range(400):
        rows = random_rows(rng)
        text = "\n".join(["id,item,phase,x,note", "first,1,test,0.5,", *(r[3] for r in rows), ""])
        content = read_file(plan, "", "a.csv", text.encode())
        if content.problem:
            continue
        readings, sums = (
            {fold(reading.id): reading for reading in content.readings},
            defaultdict(int),
        )
        for id, phase, value, _ in rows:
            sums[fold(id)] += value if phase == "test" else 0
        sums["first"] = 0.5
        anyone_held = content.unowned or any(reading.problem for reading in content.readings)
        for id, total in sums.items():
            reading = readings.get(id)
            if reading is None:
                assert not total or (id in ("", "na", "-") and anyone_held), text
            elif reading.problem:
                held += 1
            elif total:
                # Rows with no id at all are the file's one participant's, as PsychoPy leaves them.
                blank = sums[""] if len(readings) == 1 and "" in sums else 0
                assert reading.scores[0].value == total + blank, text
                scored += 1
            else:
                assert reading.scores[0] is None, text
    assert scored > 200 and held > 200
