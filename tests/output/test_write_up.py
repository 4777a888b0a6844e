"""The report and the paper give a whole and true account of what happened."""

import io
import math
import re
import shutil
from copy import deepcopy
from itertools import product

import docx
import pytest

from monitor.output.chart import chart_of
from monitor.output.paper.manuscript import paper
from monitor.output.paper.prose import past, typeset
from monitor.output.paper.word import word_file
from monitor.output.phrases import day
from monitor.output.view.write_up import write_up
from monitor.record.recovery import recover
from monitor.stats.labels import format_bf
from tests.support.lab import STUDY, Lab, rows
from tests.support.records import command
from tests.support.reports import DESIGNS, check_write_up, filled, report, text, view, viewer

ROSTER = {"roster": {"file": "log.tsv", "id": "id", "exclude": "why"}}
WEAK = 1, -1, 2, -0.5, 0.7


def list_on_roster(lab, count, **reasons):
    lines = (f"p{i}\t{reasons.get(f'p{i}', '')}\n" for i in range(1, count + 1))
    lab.write("log.tsv", "".join(lines), "id\twhy\n")
    lab.scan()


def test_a_correction_says_whose_score_changed_from_what_to_what_and_when(tmp_path):
    lab = Lab(tmp_path)
    lab.add(2, 2.2, 1.9, -3)
    lab.add(3, start=4)
    lab.accept("p4", "sign error")
    lab.add(2, start=5)
    assert lab.status()["stop"]["outcome"] == "h1"
    assert "Corrected the data of p4" in report(lab) and "score from −3.00 to 3.00" in report(lab)
    assert re.search(
        r"On \d+ \w+ \d{4}, after the look at n = 4, with four participants counted and when the "
        r"evidence could be seen, we corrected the data of one participant, changing a score from "
        r"−3.00 to 3.00 \(“sign error”\)",
        text(lab),
    )
    assert "p4" not in text(lab)
    check_write_up(lab)


def test_a_blind_history_says_that_a_score_changed_and_not_how(tmp_path):
    lab = Lab(tmp_path, blind=True)
    lab.add(1.37, -1, 2, -0.5)
    lab.add(2.59)
    lab.accept("p1", "second coder")
    for said in (report(lab), text(lab)):
        assert "was hidden" in said and "1.37" not in said and "2.59" not in said
    assert "score: changed" in report(lab)


def test_giving_a_reused_id_a_new_one_is_one_decision_in_the_paper(tmp_path):
    lab = Lab(tmp_path)
    lab.add(*WEAK)
    lab.write("another.csv", rows("p1", 0.3))
    lab.scan()
    lab.accept("p1", "id reused", "another.csv", new_id="p9")
    assert text(lab).count("id reused") == 1 and "we separated another person's" in text(lab)
    check_write_up(lab)


@pytest.mark.parametrize("verdict", ["not data", "data"])
def test_the_paper_says_which_way_a_ruling_went(tmp_path, verdict):
    lab = Lab(tmp_path)
    lab.write("p1.csv", rows("p1", 1) + rows("Mean", 1))
    lab.scan()
    lab.settle("Mean", f"Such rows are {verdict}")
    assert f"we made one ruling that doubtful rows were {verdict} (" in text(lab)


def test_the_small_chart_says_which_looks_predate_its_boundaries(tmp_path):
    lab = Lab(tmp_path)
    lab.add(*WEAK)
    assert chart_of(view(lab)).note is None
    lab.edit(stopping={"boundaries": {"h0": "1/30", "h1": 30}})
    lab.amend("stricter")
    lab.add(-0.4, start=6)
    assert "Looks up to n = 5 predate it" in chart_of(view(lab)).note


def test_rescoring_by_an_amendment_is_no_correction(tmp_path):
    lab = Lab(tmp_path)
    lab.add(*WEAK)
    lab.edit(data={"transform": "ln"})
    lab.amend("skewed")
    assert [entry.kind for entry in write_up(lab.desk).history] == ["plan_locked", "plan_amended"]


def test_reasons_on_the_roster_are_dated_decisions_counted_whatever_their_case(tmp_path):
    lab = Lab(tmp_path, data=ROSTER)
    list_on_roster(lab, 12)
    lab.add(*WEAK)
    list_on_roster(lab, 12, p1="fussy", p2="Fussy.", p3="fussy", p12="no show")
    said = text(lab)
    assert "We collected data from five participants." in said and "seven were listed" in said
    assert "Of these, we excluded three (“fussy”, n = 3)" in said
    assert "after the look at n = 5, with five participants counted" in said
    assert "we marked four participants for exclusion" in said
    assert [step.total for step in write_up(lab.desk).flow.steps(stopped=False)] == [12, 5, 2, 2]
    check_write_up(lab)


def test_the_files_add_up_with_held_duplicate_and_set_aside_ones(tmp_path):
    lab = Lab(tmp_path)
    lab.add(*WEAK)
    lab.write("copy.csv", (lab.folder / "p1.csv").read_text(encoding="utf-8"), header="")
    lab.write("notes.csv", "what,is\nthis,file\n", header="")
    lab.write("trial run.csv", "just,a\ntrial,run\n", header="")
    lab.scan()
    lab.exclude(None, "a trial run", "trial run.csv")
    seen, read = write_up(lab.desk).file_steps
    assert (seen.total, read.total) == (8, 5)
    assert {loss.reason for loss in seen.losses} == {"duplicate", "held", "set aside"}
    check_write_up(lab)


def test_a_full_groups_surplus_from_before_the_stop_is_not_called_overrun(tmp_path):
    design = DESIGNS["two-sample"]
    rule = {"unit": "per-group", "min_n": 2, "max_n": 2}
    lab = Lab(tmp_path, data=design["data"], analysis=design["analysis"], stopping=rule)
    for number, group in enumerate("aaabbb"):
        lines = f"p{number},new,{10 + number**2},{group}\np{number},old,10,{group}\n"
        lab.write(f"p{number}.csv", lines, "id,type,time,group\n")
        lab.scan()
    flow = write_up(lab.desk).flow
    assert [[p.id for p in people] for people in (flow.surplus, flow.overrun)] == [["p2"], ["p5"]]
    assert "one participant tested before the stop was surplus" in text(lab)
    assert "six with usable data, one was overrun: their data counted only after" in text(lab)
    check_write_up(lab)


def test_an_amendment_before_the_first_look_owns_up_to_the_evidence_in_sight(tmp_path):
    lab = Lab(tmp_path, stopping={"min_n": 8})
    lab.add(*WEAK)
    lab.edit(analysis={"alternative": "greater"})
    lab.amend("as predicted")
    known = "before the first look, with five participants counted and when the evidence could be"
    assert known in text(lab)


def test_the_headline_has_the_stops_date_and_what_exclusions_made_of_it(tmp_path):
    lab = Lab(tmp_path, stopping={"min_n": 6})
    lab.add(2, 2.5, 1.5, 2.2, 0.2, 3)
    for id in ("p1", "p2", "p4"):
        lab.exclude(id, "fussy")
    headline = re.search(r'<p class="decision.*?</p>', report(lab))[0]
    now = format_bf(lab.status()["current"]["ln_bf10"])
    assert f"On {day(lab.status()['stop']['at'])}, the study stopped" in headline
    assert f"three participants gave BF₁₀ = {now}" in headline and "does not meet" in headline
    assert report(lab).count('<tr class="stop">') == 1


def test_a_correction_past_the_boundary_after_the_maximum_is_called_that(tmp_path):
    lab = Lab(tmp_path, stopping={"max_n": 4})
    lab.add(3, 3.2, 2.9, -3)
    lab.add(3, start=4)
    lab.accept("p4", "sign error")
    assert "which is beyond the boundary for H₁" in text(lab)
    assert "which is beyond the boundary for H1" in lab.letters[-1].body


def test_an_extension_keeps_the_statistics_of_the_registered_stop(tmp_path):
    lab = Lab(tmp_path)
    lab.add(2, 2.5, 1.5, 2.2)
    registered = re.search(r"t\(3\) = .*?HDI \[.*?\]", text(lab))[0]
    lab.edit(stopping={"min_n": 8})
    lab.resume("a reviewer asked")
    lab.add(-1, 0, 1, -2, start=5)
    assert text(lab).index(registered) < text(lab).index("t(7) = ")
    assert "Results at the registered stop" in report(lab)
    check_write_up(lab)


def test_the_studys_own_names_and_raw_means_are_used(tmp_path):
    names = {"measure": "looking time", "unit": "s", "conditions": {"new": "Novel"}}
    lab = filled(tmp_path, data={"transform": "log10"}, names=names)
    raw = write_up(lab.desk).results[0].columns[0].raw_mean
    said = text(lab)
    assert "“Novel” minus “old”" in said and "“time”" not in said and "“new”" not in said
    assert re.search(rf"Novel \(M = [\d.]+, SD = [\d.]+, untransformed M = {raw:.2f} s\)", said)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_method_is_in_the_past_tense_and_has_no_keys(tmp_path, design):
    method = text(filled(tmp_path, **DESIGNS[design])).partition("## Results")[0]
    assert not re.search(r"\b(is|are|has|must|stops|needs|gives|uses|kappa)\b|\w_\w", method)


def test_a_score_formula_is_reported_beside_the_means_of_its_conditions(tmp_path):
    analysis = {"test": "one-sample", "contrast": None, "score": "new / old", "against": 1}
    lab = Lab(tmp_path, analysis=analysis)
    lab.add(1, 2, 3, 6)
    assert "new (M = 13.00, SD = 2.16); old (M = 10.00, SD = 0.00); score (M = 1.30," in text(lab)


def test_an_anova_with_many_cells_gets_tables_and_an_interaction_plot(tmp_path):
    levels = {"type": ["new", "old"], "side": ["left", "mid", "right"]}
    analysis = {"test": "anova", "levels": levels, "effect": "type:side", "slopes": False}
    analysis |= {"contrast": None, "alternative": None, "prior": {"family": "jzs"}}
    lab = Lab(
        tmp_path,
        data={"condition": list(levels)},
        analysis=analysis,
        names={"conditions": {"new": "Novel"}},
    )
    cells = list(enumerate(product(*levels.values())))
    lines = (f"p{p},{a},{b},{p + k * p % 5}\n" for p in range(1, 5) for k, (a, b) in cells)
    lab.write("all.csv", "".join(lines), "id,type,side,time\n")
    lab.scan()
    assert "are in Table 1. Posterior estimates under H₁ are in Table 2." in text(lab)
    assert "| Novel, left | 4 | 2.50 | 1.29 |" in text(lab)
    assert "Posterior estimates" in report(lab) and "Novel, left" in report(lab)


def test_after_a_restore_the_paper_owns_up_to_the_lost_stop(tmp_path, capsys):
    lab = Lab(tmp_path)
    lab.add(2, 2.5, 1.5)
    command(lab, capsys, "backup", "-o", tmp_path / "old.sqlite")
    lab.add(2.2, start=4)
    lab.desk.ledger.close()
    shutil.copy(tmp_path / "old.sqlite", lab.desk.directory / "record.sqlite")
    recover(lab.desk.file, tmp_path / "state", "the disk failed")
    lab.restart()
    assert "included a stop." in text(lab) and "before the first look" not in text(lab)


def test_the_rule_reads_as_a_rule_and_what_analyses_share_is_said_once(tmp_path):
    wide = {"name": "wide", "prior": {"family": "cauchy", "scale": 1}}
    lab = Lab(
        tmp_path,
        analysis=[deepcopy(STUDY["analysis"]) | {"name": "usual"}, STUDY["analysis"] | wide],
    )
    lab.add(*WEAK)
    said = text(lab)
    assert "was to be stopped for H₁ if BF₁₀ was above 5 and for H₀ if BF₁₀ was below" in said
    assert [said.count(part) for part in ("paired t test", "t(4) =", "Descriptive")] == [1, 1, 1]
    assert "“wide” was reported only. The same data gave BF₁₀ =" in said


def test_an_id_in_a_typed_reason_stays_out_of_the_paper(tmp_path):
    lab = Lab(tmp_path)
    lab.write("a.csv", rows("emma_k", 1))
    lab.scan()
    lab.exclude("emma_k", "Emma_K cried")
    assert "“[id] cried”" in text(lab) and "emma" not in text(lab).lower()


def test_numbers_and_tense_change_and_a_users_own_words_do_not():
    assert typeset(f"BF10 = {format_bf(math.log(2.46e8))}") == "BF₁₀ = 2.46 × 10⁸"
    assert typeset("1e-6 or 125000, “H1 is 1e5”") == "10⁻⁶ or 125,000, “H1 is 1e5”"
    assert past("A child must have “is awake” and is kept") == (
        "A child had to have “is awake” and was kept"
    )


def test_a_word_file_has_the_papers_words_italics_and_subscripts(tmp_path):
    lab = Lab(tmp_path, title="a_b *c* <d>")
    lab.add(2, 2.5, 1.5, 2.2)
    paragraphs = docx.Document(io.BytesIO(word_file(paper(lab.desk)))).paragraphs
    runs = [run for paragraph in paragraphs for run in paragraph.runs]
    assert (paragraphs[0].text, paragraphs[0].style.name) == ("a_b *c* <d>", "Heading 1")
    assert "t" in [run.text for run in runs if run.italic]
    assert "10" in [run.text for run in runs if run.font.subscript]
    assert any(lab.desk.file.plan.sha256 in paragraph.text for paragraph in paragraphs)
    assert paragraphs[-1].paragraph_format.first_line_indent < 0


def test_text_is_saved_as_utf8_or_word_and_under_no_other_name(tmp_path, capsys):
    lab = Lab(tmp_path)
    lab.add(2, 2.5, 1.5, 2.2)
    command(lab, capsys, "text", "--part", "paper", "-o", tmp_path / "paper.md")
    assert (tmp_path / "paper.md").read_bytes() == paper(lab.desk).encode("utf-8")
    command(lab, capsys, "text", "--runs", 50, "--effect", 0, "-o", tmp_path / "both.docx")
    assert docx.Document(str(tmp_path / "both.docx")).tables[0].cell(1, 0).text == "effect 0"
    assert command(lab, capsys, "text", "-o", lab.path)[0] == 2


def test_outliers_and_broken_rules_are_counted_and_outliers_hidden_while_blind(tmp_path):
    lab = Lab(
        tmp_path,
        blind=True,
        data={"require": {"looked long enough": "mean(time) > 8"}},
        analysis={"outliers": {"mad": 3}},
        stopping={"min_n": 6},
    )
    lab.add(1, -1, 0.5, -0.5, 0.2, 40, -9)
    assert lab.looks == [6] and not write_up(lab.desk).flow.outliers
    assert not any(person["outlier"] for person in lab.status()["participants"])
    assert lab.status()["looks"][0]["outliers"] == []
    lab.unblind("interim review")
    assert viewer(lab).study().looks[0].outliers == ("p6",)
    assert "(not meeting “looked long enough”, n = 1)" in text(lab)
    assert "five participants analysed, once one outlier was left out" in text(lab)
    check_write_up(lab)


SAME = "The analysis was the same as “usual”, except as follows. "
TOO = " Whoever was excluded from a deciding analysis was excluded here too."


@pytest.mark.parametrize(
    ("own", "said"),
    [
        ({}, "The analysis was the same as “usual”."),
        (
            {"data": {"trim": "none", "transform": "ln"}, "outliers": None},
            f"{SAME}Instead, each participant's trials were summarised by the mean of the natural "
            f"logarithm of “time”. Trials were not trimmed. No outliers were left out.{TOO}",
        ),
        (
            {"data": {"drop": {}, "min_trials": 3}},
            f"{SAME}Instead, at least 3 usable trials were required in each condition. This did "
            f"not apply: rows were dropped if “time” was above 50.{TOO}",
        ),
        (
            {"alternative": "greater", "outliers": None, "data": {"trim": "none"}},
            "effect size. The data were prepared as above, except as follows. Trials were not "
            f"trimmed.{TOO}",
        ),
    ],
)
def test_a_further_analysis_says_only_how_it_differs(tmp_path, own, said):
    usual = STUDY["analysis"] | {"name": "usual", "outliers": {"sd": 3}}
    other = {k: v for k, v in (deepcopy(usual) | {"name": "other"} | own).items() if v}
    data = {"trim": {"sd": 2}, "drop": {"time": {"above": 50}}, "min_trials": 2}
    lines = text(Lab(tmp_path, data=data, analysis=[usual, other])).splitlines()
    (paragraph,) = (line for line in lines if line.startswith("“other” (reported only): "))
    assert paragraph.endswith(said) and "Rows were" not in paragraph
