"""Studies of every design, and what the outputs say of them."""

import html
import json
import random
import re
from collections import Counter
from itertools import pairwise
from unittest.mock import patch

from monitor.output.paper.manuscript import paper
from monitor.output.phrases import count
from monitor.output.report import report_html
from monitor.output.view import Viewer
from monitor.output.view.write_up import write_up
from monitor.study.events import Decision
from monitor.study.events.participants import ScoresAccepted
from tests.support.lab import Lab

LONG = {"boundaries": {"h0": "none", "h1": "none"}, "min_n": 6, "step": 2, "max_n": 12}


def report(lab):
    return report_html(lab.desk)


def viewer(lab):
    return Viewer(lab.desk.file, lab.desk.state)


def view(lab):
    return viewer(lab).study(now=lab.now)


def text(lab):
    """The paper, without its italics."""
    return paper(lab.desk).replace("*", "")


NUMBERS = {count(n): n for n in range(1, 10)}
# How the paper counts each kind of entry in the history.
COUNTED_AS = {
    "excluded": r"(?<!these), we excluded",
    "included": "we undid the exclusion of",
    "accepted": "we accepted the data of",
    "corrected": "we corrected the data of",
    "change_refused": "we kept the earlier data of",
    "rows_renamed": "data from those of",
    "erased": "we erased the data of",
    "file_set_aside": "we set aside",
    "roster_excluded": "we marked",
}


def times_told(paper_text, deed):
    found = re.findall(rf"{deed} (\w+) [^(.]*?(?:, (\w+) times in all|[(.]|, changing)", paper_text)
    return sum(NUMBERS.get(times or people) or int(times or people) for people, times in found)


def check_write_up(lab):
    """The flow adds up, and each decision and correction is in the report and in the paper."""
    study, events = write_up(lab.desk), lab.desk.events()
    people = study.flow.steps(stopped=lab.desk.state.stopped)
    for steps in (people, study.file_steps):
        for step, following in pairwise(steps):
            assert step.total - sum(loss.n for loss in step.losses) == following.total
    assert people[0].total == len(study.view.participants)
    assert study.file_steps[0].total == len(study.view.files)
    assert people[-2].total == study.view.current.n
    assert not study.results or people[-1].total == study.results[0].analysed.n

    with patch("monitor.output.report.html.panels", return_value=[]):  # drawing takes long
        page, said = report(lab), text(lab)
    for event in events:
        if isinstance(event, Decision) and event.by:
            row = page.partition(f'id="event-{event.seq}"')[2].partition("</tr>")[0]
            assert event.by in row and event.reason in html.unescape(row)
    assert corrections(events) <= {e.at for e in study.history if e.kind == "corrected"}
    kinds = Counter(entry.kind for entry in study.history)
    new_ids = {(event.at, event.to) for event in events if event.kind == "rows_renamed"}
    kinds["accepted"] -= sum(
        (event.at, event.participant) in new_ids for event in events if event.kind == "accepted"
    )
    assert {kind: times_told(said, deed) for kind, deed in COUNTED_AS.items()} == {
        kind: kinds[kind] for kind in COUNTED_AS
    }
    assert said.count("we amended the plan") == kinds["plan_amended"]
    assert said.count("we resumed testing") == kinds["study_resumed"]
    assert not re.search(r"\b(1|one) participants|(^|\. )\d|\de[+-]\d", said.partition("## Ref")[0])


def corrections(events):
    """When a person accepted scores other than those that counted."""
    accepted = {(e.at, e.participant) for e in events if e.kind == "accepted"}
    scores, times = {}, set()
    for event in events:
        if isinstance(event, ScoresAccepted) and event.reading:
            new = json.dumps(event.reading["scores"])
            if (
                scores.get(event.participant, new) != new
                and (event.at, event.participant) in accepted
            ):
                times.add(event.at)
            scores[event.participant] = new
    return times


def filled(root, **changes):
    lab, chance = (
        Lab(root, stopping=LONG | changes.pop("stopping", {}), **changes),
        random.Random(1),
    )
    lines = [
        f"p{i},{kind},{chance.lognormvariate(mean, 0.5):.3f},{'ab'[i % 2]},{int(i % 4 > 0)}\n"
        for i in range(14)
        for kind, mean in (("new", 2.3), ("old", 2))
        if kind == "new" or lab.desk.file.plan.analyses[0].within
    ]
    lab.write("all.csv", "".join(lines), "id,type,time,group,chose\n")
    lab.scan()
    return lab


def prior(family, **parameters):
    return {"prior": {"family": family, **parameters}, "alternative": None}


ONE = {"contrast": None, "alternative": "greater"}
DESIGNS = {
    "point": {"analysis": prior("point", location=0.5)},
    "uniform, raw": {"analysis": prior("uniform", lower=0, upper=5, units="raw")},
    "csibra-variable": {
        "data": {"transform": "log10"},
        "analysis": prior("csibra-variable", effect_sd=0.2, sd_h1=0.3, sd_h0=0.2),
    },
    "one-sample": {
        "data": {"condition": None},
        "analysis": ONE | {"test": "one-sample", "against": 8},
    },
    "two-sample": {
        "data": {"group": "group"},
        "analysis": {"test": "two-sample", "groups": ["a", "b"]},
        "stopping": {"unit": "per-group", "min_n": 4, "max_n": 6},
    },
    "binomial": {
        "data": {"condition": None, "value": "chose"},
        "analysis": prior("beta", a=1, b=1) | ONE | {"test": "binomial"},
    },
    "correlation": {
        "analysis": prior("stretched-beta", kappa=1)
        | {"test": "correlation", "alternative": "less"}
    },
}
