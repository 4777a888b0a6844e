"""Random pipelines on random data give what a plain pandas script gives."""

import random

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from monitor.score.participants import combine
from monitor.score.samples import outliers
from monitor.score.scoring import read_file
from tests.support.scoring import SINGLE, make_plan

CELLS = ["a_x", "b_x", "a_y", "b_y"]


def random_rows(rng):
    """Participants' rows, interleaved, with errors, missing values and slow trials."""
    rows = [
        {
            "id": f"p{person}", "n": trial // 4,
            "m": rng.choices(["ab"[trial % 2], "f"], [12, 1])[0],
            "l": "xy"[trial // 2 % 2], "phase": "warm" if trial < 4 else "test",
            "ok": int(rng.random() < skill), "said": rng.randint(0, 1),
            "rt": rng.choices([rng.lognormvariate(6, 0.6), np.nan], [15, 1])[0],
            "again": rng.choice([rng.uniform(200, 900), np.nan]), "at": trial + rng.random(),
        }
        for person in range(7)
        for skill in [rng.uniform(0.7, 1)]
        for trial in range(rng.choice([24, 48, 48]))
    ]  # fmt: skip
    return pd.DataFrame(rows).sort_values("at", ignore_index=True).round(3)


def random_fences(rng):
    size = {rng.choice(["sd", "mad", "iqr"]): rng.choice([1.1, 1.7, 2.5])}
    return size | {"side": rng.choice(["both", "above", "below"])}


def random_keys(rng):
    some = {
        "require": {"accurate": "mean(ok, where=phase == 'test') > 0.8"},
        "keep": rng.choice([{"phase": "test"}, {"ok": 1, "rt": {"above": 150}}]),
        "drop": {"after": "true"},
        "trim": random_fences(rng) | {"within": rng.choice(["condition", "participant"])},
        "pair": "n",
        "min_trials": 3,
    }
    scales = [
        {"value": rng.choice(["rt", "capped"]), "summary": rng.choice(["mean", "median", "sum"])}
        | rng.choice([{}, {"transform": "ln"}, {"summary_transform": "log10"}]),
        {"value": "said", "summary_transform": "probit"},
    ]
    keys = {name: value for name, value in some.items() if rng.random() < 0.55}
    derive = {"after": "lag(ok, where=m != 'f') == 0", "capped": "min(coalesce(again, rt), 800)"}
    return keys | rng.choices(scales, [4, 1])[0] | {"derive": derive, "condition": ["m", "l"]}


def stays(values, rule):
    if "sd" in rule:
        low = high = values.mean()
        reach = rule["sd"] * values.std()
    elif "mad" in rule:
        low = high = values.median()
        reach = rule["mad"] * 1.4826 * (values - low).abs().median()
    else:
        low, high = values.quantile([0.25, 0.75])
        reach = rule["iqr"] * (high - low)
    below = (values < low - reach) & (rule["side"] != "above")
    above = (values > high + reach) & (rule["side"] != "below")
    return ~((below | above) & (reach > 1e-9))


def pandas_score(rows, keys, cells):
    """One participant's score, or None."""
    rows = rows.assign(
        after=rows.ok.where(rows.m != "f").ffill().shift() == 0,
        capped=rows.again.fillna(rows.rt).clip(upper=800),
        cell=rows.m + "_" + rows.l,
    )
    if "require" in keys and not rows.ok[rows.phase == "test"].mean() > 0.8:
        return None
    if "keep" in keys:
        rows = rows.query("phase == 'test'" if "phase" in keys["keep"] else "ok == 1 and rt > 150")
    if "drop" in keys:
        rows = rows[~rows.after]
    rows = rows[rows.cell.isin(cells)].dropna(subset=keys["value"])
    rows = rows.assign(
        y=np.log(rows[keys["value"]]) if "transform" in keys else rows[keys["value"]]
    )
    if (trim := keys.get("trim")) and len(rows):
        by = rows.cell if trim["within"] == "condition" else rows.id
        rows = rows[rows.groupby(by).y.transform(stays, trim).astype(bool)]
    if "pair" in keys:
        rows = rows[rows.groupby("n").cell.transform("nunique") == len(cells)]
    by_cell = rows.groupby("cell").y
    if by_cell.size().reindex(cells, fill_value=0).min() < keys.get("min_trials", 1):
        return None
    summary = by_cell.agg(keys.get("summary", "mean"))
    if keys.get("summary_transform") == "probit":
        summary = ((by_cell.sum() + 0.5) / (by_cell.size() + 1)).map(norm.ppf)
    elif "summary_transform" in keys:
        summary = np.log10(summary)
    first = summary["a_x"] - summary["b_x"]
    return first if len(cells) == 2 else first - (summary["a_y"] - summary["b_y"])


def readings(plan, rows):
    return read_file(plan, "", "f.csv", rows.to_csv(index=False).encode()).readings


@pytest.mark.parametrize("seed", range(60))
def test_a_random_pipeline_agrees_with_pandas(seed):
    rng = random.Random(seed)
    rows, keys, fences = random_rows(rng), random_keys(rng), random_fences(rng)
    test, cells = rng.choice(
        [
            ({"test": "paired", "contrast": CELLS[:2]}, CELLS[:2]),
            (SINGLE | {"score": "(a_x - b_x) - (a_y - b_y)"}, CELLS),
        ]
    )
    test = test | {"outliers": fences | {"of": "median(rt, where=ok == 1)"}}
    expected = {id: pandas_score(own, keys, cells) for id, own in rows.groupby("id")}
    plan = make_plan(test, **keys)
    found = readings(plan, rows)
    assert not any(reading.problem for reading in found)
    assert {x.id: x.scores[0] and x.scores[0].value for x in found} == pytest.approx(expected)

    members = [(reading, None) for reading in found if reading.scores[0]]
    speeds = rows[rows.ok == 1].groupby("id").rt.median()[[x.id for x, _ in members]]
    assert outliers(plan, 0, members) == np.flatnonzero(~stays(speeds, fences)).tolist()

    if "drop" not in keys:  # lag stays within a file; all else is as if the parts were one
        plan = make_plan(test, parts=2, **keys)
        parts = [x for half in (rows.n < 3, rows.n >= 3) for x in readings(plan, rows[half])]
        for reading in found:
            whole = combine(plan, [part for part in parts if part.id == reading.id])
            assert whole.same_result(reading) and whole.rule == reading.rule
