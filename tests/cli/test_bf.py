"""`seqmon bf` and the Python API, as a user meets them."""

import csv
import doctest
import io
import json
import math
import sys
from pathlib import Path

import pytest
from pytest import approx
from scipy import stats

import monitor as m
from monitor.cli.main import main

DEFAULT = m.Cauchy(math.sqrt(2) / 2)
CONFIG = Path(__file__).parents[2] / "configs" / "csibra-fixed.yaml"


@pytest.fixture
def bf(monkeypatch, capsys):
    def run(line, *more):
        monkeypatch.setattr(sys, "argv", ["seqmon", "bf", *line.split(), *map(str, more)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def test_priors_stand_side_by_side(bf):
    status, out, _ = bf(
        "--t -0.43 --n1 60 --n2 60 --prior point:0.5 --prior uniform:0,1 --prior cauchy:medium "
        "--labels kass-raftery"
    )
    point, uniform, cauchy = out.splitlines()[3:]
    assert status == 0 and "138" in point and "strong for H0" in point
    assert "5.97" in uniform and "4.73" in cauchy


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--t 3.1 --n 21 --alternative greater", 16.261),
        ("--mean 0.81 --against 0.5 --se 0.1 --n 21", 8.164),
        ("--mean 5 --se 10 --prior uniform:0,20,units=raw,likelihood=normal", 0.887),
        ("--mean 0.1 --n 8 --prior csibra-fixed:0.2,0.3", 1),
        ("--successes 115 --n 200", 0.835),
        ("--r 0.6 --n 20", 10.634),
    ],
)
def test_every_form_of_data_gives_json(bf, line, expected):
    result = json.loads(bf(line, "--json", "--prior-odds", 2, "--robustness", 5)[1])["results"][0]
    assert result["bf10"] == approx(expected, abs=1e-3)
    assert result["ln_posterior_odds"] == approx(math.log(2 * expected), abs=1e-3)
    assert (result["robustness"]["outcome"] == "h1") == (2 * expected > 5)


def test_two_groups_are_pooled(bf):
    found = json.loads(bf("--mean 5 --sd 2 --n 10 --mean2 3 --sd2 3 --n2 14 --json")[1])
    assert found["t"] == approx(stats.ttest_ind_from_stats(5, 2, 10, 3, 3, 14).statistic)


def test_a_bayes_factor_beyond_floating_point_is_still_shown(bf):
    assert "1.24e+363" in bf("--t 1000 --n 100 --n2 100")[1]
    assert "Infinity" not in bf("--t 1000 --n 100 --n2 100 --robustness 5 --json")[1]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("", "Give one of"),
        ("--t 2", "--n"),
        ("--t nan --n 5", "--t must be a number"),
        ("--t 2 --n 1", "Too few"),
        ("--t 2 --n -4", "whole number"),
        ("--t 2 --n 9 --sd 1", "does not go with"),
        ("--mean 1 --sd 0 --n 9", "no variance"),
        ("--mean 1 --n 9", "needs the SD"),
        ("--successes 13 --n 12", "between 0 and n"),
        ("--r 1.2 --n 12", "between -1 and 1"),
        ("--t 2 --n 9 --prior couchy:1", "no prior family"),
        ("--t 2 --n 9 --prior cauchy:1,family=t", "Cannot read"),
        ("--t 2 --n 9 --prior uniform:0,1 --alternative less", "no mass"),
        ("--t 3 --n 20 --prior normal:0.5,0.2", "name the location"),
        ("--successes 5 --n 20 --prior beta:1e15,1e15", "too large"),
        ("--mean 1e50 --sd 1e49 --n 20 --prior normal:1,units=raw", "too far apart"),
        ("--mean 500 --n 20 --prior csibra-fixed:0.2,0.3", "log10"),
    ],
)
def test_bad_input_is_explained(bf, line, reason):
    status, out, err = bf(line)
    assert (status, out) == (2, "") and reason in err


def test_a_table_names_its_bad_rows_and_computes_the_rest(bf, tmp_path):
    good = [f"{t},21,,cauchy,,0.5,,,,less,old" for t in range(6)]
    good += ["-0.43,60,60,uniform,,,,0,1,two-sided,", "3.1,21,,,,,,,,,"]
    bad = ["x,21,,,,,,,,,", "2,1,,cauchy,,0.5,,,,less,old", "2,9,,t,,1,,,,,", "2,9", "1," * 12]
    header = "t,n1,n2,family,location,scale,df,lower,upper,alternative,ln_bf10"
    (tmp_path / "t.csv").write_text("\n".join([header, *bad, *good]), "utf-8-sig")
    status, out, err = bf("--table", tmp_path / "t.csv")
    found = [row["ln_bf10"] for row in csv.DictReader(io.StringIO(out))]
    assert status == 1 and found[:5] == [""] * 5
    assert all(f"row {number}:" in err for number in range(2, 7)) and "row 7" not in err
    expected = m.ln_bf10_t(range(6), 21, prior=m.Cauchy(0.5), alternative="less")
    assert [float(cell) for cell in found[5:11]] == approx(expected, abs=1e-7)
    assert [math.exp(float(cell)) for cell in found[11:]] == approx([1 / 5.97, 8.164], abs=1e-3)


def test_a_spreadsheets_export_keeps_its_other_columns(bf, tmp_path):
    (tmp_path / "t.txt").write_text("Lab\tT\tN\r\nGöttingen, DE\t3.1\t21\r\n", "utf-16", newline="")
    status, out, _ = bf("--table", tmp_path / "t.txt")
    assert status == 0 and out.startswith('Lab,T,N,ln_bf10\n"Göttingen, DE",3.1,21,2.0997')


@pytest.mark.parametrize(
    "data", [b"", b"a,b\n1,2\n", b"t,t,n\n", b't,n\n"1,2\n', bytes(range(256))]
)
def test_a_file_that_is_no_such_table_is_refused(bf, tmp_path, data):
    (tmp_path / "t.csv").write_bytes(data)
    status, out, err = bf("--table", tmp_path / "t.csv")
    assert (status, out) == (2, "") and "t.csv" in err


def test_the_api_is_complete():
    assert all(getattr(m, name) for name in m.__all__) and not hasattr(m, "nothing")


def test_the_documented_examples_run(monkeypatch):
    root = Path(__file__).parents[2]
    monkeypatch.chdir(root)
    text = (root / "docs/python.md").read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.attempted and not result.failed


def test_mistyped_arguments_of_the_api_are_refused_with_a_reason():
    model, plan = m.Model("paired", DEFAULT), m.load_study(CONFIG).plan
    result = m.simulate(plan, m.Truth([0.5], sd=0.3), runs=1e2)
    assert result.runs == 100 and m.label(math.nan) == "no Bayes factor"
    for call in (
        lambda: m.ln_bf10_t(10**400, 20, prior=DEFAULT),
        lambda: m.ln_bf10_mean(1, 2, 20, prior=DEFAULT, against="a"),
        lambda: m.posterior(model, m.Summary([20, 30], 1, 1)),
        lambda: m.robustness(model, m.Summary.from_t(3, 20), (2, -2)),
        lambda: m.Tally().add(1, group=2),
        lambda: m.Truth("large"),
        lambda: m.simulate(plan, 0.5),
        lambda: m.simulate("study.yaml", m.Truth(0.5)),
        lambda: result.share("H1"),
        lambda: result.n_quantile(80),
        lambda: m.fit_priors([(16, 0.1, 0.2)] * 3),
    ):
        with pytest.raises(m.SeqmonError):
            call()
