"""Studies of every design, and what the outputs say of them."""

import random

from monitor.output.paper.text import paper
from monitor.output.report import write_report
from monitor.output.view import Viewer
from tests.support.lab import Lab

LONG = {"boundaries": {"h0": "none", "h1": "none"}, "min_n": 6, "step": 2, "max_n": 12}


def report(lab):
    path = lab.root / "report.html"
    write_report(lab.desk.file, lab.desk.state, path, lab.desk.original)
    return path.read_text(encoding="utf-8")


def viewer(lab):
    return Viewer(lab.desk.file, lab.desk.state)


def view(lab):
    return viewer(lab).study(now=lab.now)


def text(lab):
    """The paper, without its italics."""
    return paper(lab.desk.file, lab.desk.state, lab.desk.original).replace("*", "")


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
