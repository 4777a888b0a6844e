"""Any bytes give scores or a reason, and any formula a tree or a reason."""

import io
import json
import random
import zipfile
from contextlib import suppress

from monitor.read import table as tables
from monitor.score.formula import parse_formula
from monitor.score.scoring import read_file
from tests.support.scoring import GROUPS, SINGLE, make_plan
from tests.support.tables import frame, xlsx

HEAD = ["id", "trial", "c", "x", "y"]
ROWS = [[id, i // 2, "ab"[i // 2 % 2], i + 0.5, 1] for id in ("p", "Max") for i in range(6)]
OBJECTS = [dict(zip(HEAD, row, strict=True)) for row in ROWS]
CSV = "".join(",".join(map(str, row)) + "\n" for row in (HEAD, *ROWS))
BOOK = xlsx(one=[HEAD, *ROWS[:6], [None, None, None, "=SUM(D2:D7)"]], two=[HEAD, *ROWS])
TEXTS = [
    CSV,
    CSV.replace(",", ";").replace(".", ","),
    CSV.replace(",", " "),
    CSV.replace("y\n", "y,ResponseId\n"),
    CSV.replace("y\n", "y,SubjectID,TotalLook,Looks\n").replace("1\n", "1,s,1,1,L,0,1,1\n"),
    json.dumps(OBJECTS),
    json.dumps({"y": 2, "run": {"trials": OBJECTS}}),
    "*** Header Start ***\n*** Header End ***\n"
    + "".join(frame(3 - i % 2, **row) for i, row in enumerate(OBJECTS)),
]
PIECES = [
    *'",;\t \n\r\0[]{}:-.9e#<>é\ud800',
    *("", "\n\n", "Mean", "SD", "NA", "1e308", "1,234", "[]", "null", "id", "\n,,,,\n", "A9:A1"),
]
GAZE = {"trial": "trial", "time": "x", "areas": {"a": "y", "b": {"column": "c", "labels": "b"}}}
PLANS = [
    make_plan(transform="ln", order="y", keep={"y": {"min": 0}}),
    make_plan(GROUPS, value={"formula": "x / y"}, participant={"filename": "{id}.csv"}),
    make_plan(SINGLE, value=["x*", "y"], participant={"row": True}),
    make_plan(value=None, gaze=GAZE | {"onset": "first", "window": [0, 2], "bin": 1}),
    make_plan(SINGLE, value=None, gaze=GAZE | {"measure": "total", "min_look": 1}),
]
TOKENS = [*"xy10()+-*/%<`',é٣\\", ".5", "1e999", "**", "==", "!=", "not", "or", "abs", "''", "'a'"]


def damaged(rng, text):
    for _ in range(rng.randint(1, 6)):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(PIECES) + text[at + rng.choice([0, 0, 1, 1, 3, 20, 9999]) :]
    return text.encode(errors="surrogatepass")


def damaged_book(rng):
    with zipfile.ZipFile(io.BytesIO(BOOK)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for name in old.namelist():
            part = old.read(name)
            if "sheets/" in name:
                digits = str(rng.randrange(9)).encode(), str(rng.randrange(99)).encode()
                start = part.find(b"<sheetData")
                part = part[:start] + part[start:].replace(*digits, rng.randrange(4))
            new.writestr(name, part)
    return out.getvalue()


def check(plan, data):
    content = read_file(plan, "", "f.csv", data)
    json.dumps([content.problem, content.notes], ensure_ascii=False).encode()
    for reading in content.readings:
        json.dumps([reading.id, reading.to_json()], allow_nan=False, ensure_ascii=False).encode()
        assert reading.scores[0] or reading.problem or reading.shortfall


def test_any_file_gives_scores_or_a_reason(monkeypatch, seed=1):
    rng, large = random.Random(seed), tables.LARGE
    for _ in range(600):
        monkeypatch.setattr(tables, "LARGE", rng.choice([large, large, 0]))
        data = damaged_book(rng) if rng.random() < 0.03 else damaged(rng, rng.choice(TEXTS))
        check(rng.choice(PLANS), data)


def test_any_formula_is_computed_or_refused(seed=1):
    rng = random.Random(seed)
    for _ in range(2000):
        text, parsed = rng.choice([" ", ""]).join(rng.choices(TOKENS, k=rng.randint(1, 6))), None
        with suppress(ValueError):
            parsed = parse_formula(text)
        if parsed:
            check(make_plan(SINGLE, value={"formula": text}), CSV.encode())
