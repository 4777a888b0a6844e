"""Gaze samples to scores. A trial is written as a letter for each 20 ms sample."""

import random

import pytest

from monitor.score.scoring import read_file
from tests.support.scoring import SINGLE, make_plan

X = {"L": 100, "R": 500, "e": 230, "o": 330, "_": ""}  # e: just beside L; o: elsewhere; _: lost
AREAS = {"left": {"x": [0, 200], "y": [0, 200]}, "right": {"x": [400, 600], "y": [0, 200]}}


def rows(trials, id="p", side="left"):
    return [
        f"{id},{number},{5000 + 20 * i},{X[letter]},100,{side},{letter}"
        for number, trial in enumerate(trials)
        for i, letter in enumerate(trial)
    ]


def read(lines, test=SINGLE, **options):
    gaze = {"trial": "n", "time": "t", "onset": "first", "x": "x", "y": "y", "areas": AREAS}
    plan = make_plan(test, value=None, condition=None, gaze=gaze | options)
    text = "\n".join(["id,n,t,x,y,side,aoi", *lines, ""])
    return read_file(plan, "", "g.csv", text.encode()).readings


@pytest.mark.parametrize(
    ("trials", "options", "expected"),
    [
        (["LLLRoo__", "RR"], {}, (0.75 + 0) / 2),
        (["LeeR"], {"margin": 50}, 0.75),
        (["RRLLLRRR"], {"window": [40, 120]}, 0.75),
        (["RRLLLRRR"], {"window": [80, "none"]}, 0.25),
        (["LLLRRRR"], {"min_look": 60}, 0),
        (["LLLLRRRR"], {"min_look": 60, "window": [60, 160]}, 0.2),
        (["LL_LLRRRR"], {"min_look": 60}, 0),
        (["L____", "R_____"], {"max_track_loss": 0.8}, 1),
        (["L_RR"], {"bin": 40}, 0.5),
        (["LLLR"], {"bin": 40, "measure": "total", "window": [0, 60]}, 60),
        (["LLLR", "oo", "__"], {"measure": "total"}, 30),
        (["LLLR", "oo"], {}, 0.75),
        (["LeeR"], {"areas": {n: {"column": "aoi", "labels": n} for n in "eR"}}, 2 / 3),
        (["LLLR"], {"track_loss": "aoi == 'R'"}, 1),
    ],
)
def test_each_step(trials, options, expected):
    assert read(rows(trials), **options)[0].scores[0].value == pytest.approx(expected)


def test_the_target_may_change_sides_and_areas_can_be_contrasted():
    test = {"test": "paired", "contrast": ["target", "distractor"]}
    (reading,) = read(rows(["LRRR"], side="right"), test, target="side", measure="total")
    assert reading.scores[0].cells == (60, 20)
    assert "one target" in read(rows(["LR"], side="up"), target="side")[0].problem


def test_a_trial_run_twice_is_held():
    assert "time runs backwards" in read(rows(["LR", "LR"]) + rows(["LR"]))[0].problem


def test_a_last_trial_counts_as_filled_once_its_window_is_over():
    short, whole = (read(rows(["LLRR", last]), window=[0, 80])[0] for last in ("LL", "LLRR"))
    assert (short.rows, whole.rows, whole.extends(short)) == (1, 2, True)


@pytest.mark.parametrize("options", [{}, {"window": [0, "none"]}, {"time": None, "onset": None}])
def test_with_no_end_to_go_by_a_last_trial_must_be_as_long_as_the_others(options):
    files = ["LLRR LLRR LLR", "LLRR LLRR LLRR", "LR LLRR LLRRL", "LLRR"]
    assert [read(rows(trials.split()), **options)[0].rows for trials in files] == [2, 3, 2, 0]


def test_a_last_trial_whose_kept_samples_are_still_to_come_is_not_filled():
    gaze = {"trial": "n", "time": "t", "onset": "first", "x": "x", "y": "y", "areas": AREAS}
    gaze["window"] = [0, 40]
    plan = make_plan(SINGLE, value=None, condition=None, gaze=gaze, drop={"aoi": "o"})
    for last, filled in (("oo", 1), ("ooLR", 2), ("oooo", 2)):
        text = "\n".join(["id,n,t,x,y,side,aoi", *rows(["ooLR", last])])
        assert read_file(plan, "", "g.csv", text.encode()).readings[0].rows == filled


def test_a_trial_shown_again_later_on_the_clock_is_held():
    lines = [f"p,{n},{20 * i},100,100,left,L" for i, n in enumerate("aaabbbaaa")]
    assert "shown before" in read(lines, window=[0, 60])[0].problem
    by_time = [
        line
        for pair in zip(*(rows(["LLLR", "LR__"])[i : i + 4] for i in (0, 4)), strict=True)
        for line in pair
    ]
    assert read(by_time)[0].scores[0].value == (0.75 + 0.5) / 2


def test_scores_do_not_depend_on_who_shares_the_file_nor_on_its_size():
    rng = random.Random(2)
    trials = [
        ["".join(c * 3 for c in rng.choices("LRo_", k=100)) for _ in range(30)] for _ in "123456"
    ]
    people = [rows(own, f"p{i}") for i, own in enumerate(trials)]
    options = {"window": [360, 2000], "bin": 40, "min_look": 60, "max_track_loss": 0.3}
    alone = [read(lines, **options)[0] for lines in people]
    assert read([line for lines in people for line in lines], **options) == alone
    assert read([line for lines in zip(*people, strict=True) for line in lines], **options) == alone
