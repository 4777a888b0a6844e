"""Small plans, and files scored by them."""

from monitor.plan.schema import Plan
from monitor.score.scoring import read_file

PAIRED = {"test": "paired", "contrast": ["a", "b"]}
SINGLE = {"test": "one-sample", "against": 0}
GROUPS = {"test": "two-sample", "contrast": ["a", "b"]}


def make_plan(*tests, **data):
    data = {"files": "*", "participant": "id", "value": "x", "condition": "c", **data}
    common = {"alternative": "two-sided", "prior": {"family": "cauchy", "scale": 1}}
    analyses = [{"name": f"t{i}", **common, **t} for i, t in enumerate(tests or [PAIRED])]
    stopping = {"boundaries": {"h0": 0.2, "h1": 5}, "min_n": 5, "step": 1, "max_n": 50}
    data = {key: value for key, value in data.items() if value is not None}
    return Plan.model_validate(
        {"data": data, "analysis": analyses, "stopping": {**stopping, "unit": "total"}}
    )


def read(text, *tests, path="f.csv", site="", **data):
    """`text` has a space where the file has a line end."""
    return read_file(
        make_plan(*tests, **data), site, path, text.replace(" ", "\n").encode() + b"\n"
    )


def outcomes(content):
    assert content.problem is None
    return {
        r.id: "held" if r.problem else r.scores[0] and r.scores[0].value for r in content.readings
    }
