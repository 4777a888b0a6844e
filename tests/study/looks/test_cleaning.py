"""Outliers, rules on the roster and linear models, through looks, amendments, erasure and audit."""

import csv
import io
import random
import zipfile

import pytest

from monitor.record.audit.archive import export, verify_archive
from monitor.record.audit.verify import Difference, verify
from tests.support.lab import Lab, rows
from tests.support.records import everything_kept, verified

ENDLESS = {"boundaries": {"h0": "none", "h1": 1e30}, "max_n": 60}
ANOVA = {"test": "anova", "contrast": None, "alternative": None, "prior": {"family": "jzs"}}


def table(lab, name, **options):
    """One table of an archive that verifies."""
    path = lab.root / "out.zip"
    export(lab.desk.ledger, path, **{"ids": False, "raw": False} | options)
    assert verify_archive(path).looks == verified(lab).looks
    with zipfile.ZipFile(path) as archive:
        assert b"2026-0" not in archive.read("events.jsonl") or options
        return list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))


def test_outliers_are_judged_afresh_at_each_look_which_keeps_its_n(tmp_path):
    (tmp_path / "plain").mkdir()
    lab = Lab(tmp_path, analysis={"outliers": {"mad": 2.5}}, stopping=ENDLESS)
    plain = Lab(tmp_path / "plain", stopping=ENDLESS | {"min_n": 3})
    lab.add(1, 2, 3, 9, 8, 6)
    plain.add(1, 2, 3, 9, 8, 6)
    looks, without = lab.desk.state.looks, plain.desk.state.looks
    assert [(look.n, look.outliers) for look in looks] == [(4, [[4]]), (5, []), (6, [])]
    assert [x.ln_bf10[0] for x in looks] == pytest.approx(
        [without[i].ln_bf10[0] for i in (0, 2, 3)]
    )
    assert table(lab, "outliers.csv") == [
        {"look": "1", "analysis": "main", "participant": "anon-4"}
    ]
    events = lab.desk.events()
    events[looks[0].seq - 1].stamp(outliers=[[1]])
    with pytest.raises(Difference, match="outliers"):
        verify(events, None)


def test_nothing_names_an_outlier_while_the_study_is_blind(tmp_path):
    notify = [{"name": "pi", "url": "json://127.0.0.1:9/x", "events": ["look"]}]
    analysis = {"outliers": {"mad": 2.5}}
    lab = Lab(tmp_path, analysis=analysis, stopping=ENDLESS, blind=True, notify=notify)
    status = lab.add(1, 2, 3, 9)
    assert lab.desk.state.looks[0].outliers and "p4" not in str([status["looks"], lab.letters])
    assert lab.person("p4") | {"id": "p3"} == lab.person("p3") | {
        key: lab.person("p4")[key] for key in ("order", "files") if key in lab.person("p4")
    }


def test_an_amendment_can_add_a_rule_on_the_roster_and_the_original_plan_keeps_everyone(tmp_path):
    lab = Lab(tmp_path, data={"roster": {"file": "log.tsv", "id": "id"}}, stopping=ENDLESS)
    lab.write(
        "log.tsv",
        "".join(f"p{n}\t{30 if n in (2, 6) else 40}\n" for n in range(1, 8)),
        "id\tweeks\n",
    )
    lab.add(1, 2, 3, 4)
    lab.edit(data={"require": {"full term": "weeks >= 37"}})
    lab.amend("a reviewer asked")
    assert (lab.n, lab.person("p2")["status"]) == (3, "excluded")
    lab.add(2, 5, 1, start=5)
    assert lab.looks == [4, 5] and "full term" in table(lab, "scores.csv")[1]["reason"]
    assert [person.id for person in lab.desk.original().order] == [f"p{n}" for n in range(1, 8)]
    assert [look.n for look in lab.desk.original().looks] == [4, 5, 6, 7]


def test_an_amended_score_formula_rescores_everyone(tmp_path):
    analysis = {"test": "one-sample", "against": 0, "contrast": None, "score": "new - old"}
    lab = Lab(tmp_path, analysis=analysis, stopping=ENDLESS)
    lab.add(1, 5)
    lab.edit(analysis={"score": "(new - old) / old"})
    lab.amend("relative")
    assert [lab.person(id)["score"] for id in ("p1", "p2")] == pytest.approx([0.1, 0.5])
    assert [row["name"] for row in table(lab, "values.csv")] == ["new", "old"] * 2


def test_every_step_still_scores_a_sheet_from_which_someone_was_erased(tmp_path):
    data = {
        "derive": {"after_error": "lag(correct) == 0"},
        "require": {"attentive": "mean(check) > 0.5"},
        "drop": {"after_error": True},
        "trim": {"sd": 2, "within": "condition"},
        "pair": "pair",
    }
    lab, chance = Lab(tmp_path, data=data, stopping=ENDLESS), random.Random(1)
    text = "".join(
        f"{id},{kind},{chance.lognormvariate(2, 1):.2f},{pair},{int(chance.random() < 0.9)},1\n"
        for id in ("a1", "Zelda77", "a3", "a4", "a5")
        for pair in range(12)
        for kind in ("new", "old")
    )
    lab.write("all.csv", text, "id,type,time,pair,correct,check\n")
    lab.scan()
    lab.erase("Zelda77", "withdrew")
    assert b"Zelda77" not in everything_kept(lab) and verified(lab).scores == 4
    before = lab.person("a1")["score"]
    lab.edit(data={"trim": {"sd": 1, "within": "condition"}})
    lab.amend("stricter")
    assert lab.person("a1")["score"] != before and verified(lab).scores == 8
    assert len(table(lab, "scores.csv", raw=True)) == 5


def test_a_linear_model_s_looks_balance_every_group_and_take_covariates_from_the_roster(tmp_path):
    data = {
        "group": ["age", "sex"],
        "covariates": ["words"],
        "require": {"young enough": "days(born, tested) < 400"},
        "roster": {"file": "log.tsv", "id": "id"},
    }
    levels = {"type": ["new", "old"], "age": ["young", "old"], "sex": ["f", "m"]}
    analysis = ANOVA | {"levels": levels, "effect": "type", "slopes": False}
    stopping = ENDLESS | {"unit": "per-group", "min_n": 3}
    lab, chance = Lab(tmp_path, data=data, analysis=analysis, stopping=stopping), random.Random(2)
    groups = [("young", "f")] * 2 + [(a, s) for a in levels["age"] for s in levels["sex"]] * 4
    log = [f"p{n}\t{n * 7 % 11}\t2026-01-05\t2026-09-01\n" for n in range(len(groups))]

    def save(count):
        lab.write("log.tsv", "".join(log), "id\twords\tborn\ttested\n")
        for n, (age, sex) in list(enumerate(groups))[len(lab.desk.state.order) : count]:
            text = rows(f"p{n}", round(chance.gauss(1, 2), 2)).replace("\n", f",{age},{sex}\n")
            lab.write(f"p{n}.csv", text, "id,type,time,age,sex\n")
        lab.scan()

    save(13)
    assert lab.looks == [] and lab.status()["to_book"][0]["group"] == "old_m"
    save(14)
    assert (lab.looks, len(lab.desk.state.members)) == ([3], 12)
    log[0] = log[0].replace("\t0\t", "\t55\t")
    save(18)
    if lab.desk.state.blocking:
        lab.accept("p0", "recounted")
    assert lab.looks == [3, 4] and verified(lab).looks.recomputed == 2
    first = {row["name"]: row["value"] for row in table(lab, "values.csv")[:5]}
    assert (first["age"], first["sex"], first["words"]) == ("young", "f", "55.0")
