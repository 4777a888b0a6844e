"""A small study file, and edits of it."""

from pathlib import Path

import pytest

from monitor.errors import UsageError
from monitor.plan.load import parse_study

STUDY = """\
study: demo
folder: incoming
data:
  files: "*.csv"
  participant: id
  value: time
  condition: kind
analysis:
  test: paired
  contrast: [A, B]
  alternative: two-sided
  prior: {family: cauchy, scale: medium}
stopping:
  boundaries: {h0: 1/5, h1: 5}
  min_n: 20
  step: 8
  max_n: 40
"""


def study(*edits):
    text = STUDY
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return parse_study(text, Path("s.yaml"))


def faults(*edits):
    with pytest.raises(UsageError) as caught:
        study(*edits)
    return str(caught.value)


ANOVA = (
    ("condition: kind", "condition: [match, load]\n  group: age"),
    (
        STUDY[STUDY.index("  test: paired") : STUDY.index("stopping:")],
        "  test: anova\n"
        "  levels: {match: [con, inc], load: [low, high], age: [young, old]}\n"
        "  effect: match:load\n"
        "  slopes: true\n"
        "  prior: {family: jzs}\n",
    ),
    ("step: 8", "step: 8\n  unit: total"),
)
