"""The commented study files that `init` writes."""

import json
import re
from dataclasses import dataclass, field
from enum import StrEnum


class Template(StrEnum):
    """The designs that `init` knows."""

    T_TEST = "t-test"
    LOOKING_TIME = "looking-time"
    TWO_GROUPS = "two-groups"
    CHOICES = "choices"


@dataclass
class Answers:
    """What a template leaves open. `participant` is a column, or `filename` or `row`."""

    study: str
    folder: str = "incoming"
    suffix: str = ".csv"
    participant: str = "participant"
    value: str = "score"
    condition: str = "condition"
    contrast: tuple[str, ...] = ("A", "B")
    trials: int | None = None
    notes: list[str] = field(default_factory=list)


_DEFAULT_PRIOR = """\
  alternative: two-sided  # or greater, less
  prior: {family: cauchy, scale: medium}  # on the standardised effect; medium is 0.707"""

# The test, its prior, the boundaries, and min_n, step and max_n.
_DESIGNS = {
    Template.T_TEST: ("paired", _DEFAULT_PRIOR, "{h0: 1/5, h1: 5}  # BF10", (20, 1, 60)),
    Template.TWO_GROUPS: ("two-sample", _DEFAULT_PRIOR, "{h0: 1/5, h1: 5}  # BF10", (20, 5, 80)),
    Template.LOOKING_TIME: (
        "paired",
        "  # Csibra et al. (2016): one-sided, expecting longer looks at the first condition.\n"
        "  prior: {family: csibra-fixed, mean: 0.2, sd: 0.3}",
        "{h0: -1, h1: 1, scale: lbf}  # log10 BF10",
        (8, 8, 40),
    ),
    Template.CHOICES: (
        "binomial",
        "  against: 0.5  # chance\n"
        "  alternative: two-sided  # or greater, less\n"
        "  prior: {family: beta, a: 1, b: 1}  # every proportion equally likely",
        "{h0: 1/5, h1: 5}  # BF10",
        (16, 1, 64),
    ),
}


def _quoted(text: str) -> str:
    """`text` as one YAML value, whatever it holds."""
    plain = re.fullmatch(r"\w[\w./-]*", text)
    return text if plain else json.dumps(text, ensure_ascii=not text.isprintable())


def _data(template: Template, answers: Answers) -> list[str]:
    by_name = f"{{filename: {_quoted('{id}' + answers.suffix)}}}"
    special = {"filename": by_name, "row": "{row: true}"}
    lines = [
        f"  files: {_quoted('*' + answers.suffix)}  # ** for subfolders; `ignore:` leaves some out",
        f"  participant: {special.get(answers.participant) or _quoted(answers.participant)}",
        '  # exclude: ["pilot*"]  # ids that never count',
        "  # missing: [NC]  # your own marks for a missing value",
        "  # keep: {phase: test}  # rows to use; `drop:` likewise",
        "  # roster: {file: roster.xlsx, id: child, exclude: why}  # a sheet of participants",
        f"  value: {_quoted(answers.value)}",
    ]
    if template is Template.LOOKING_TIME:
        lines += [
            f"  drop: {{{_quoted(answers.value)}: {{max: 0}}}}  # no look has no logarithm",
            "  transform: log10  # looking times are log-normal",
        ]
    if template is not Template.CHOICES:
        lines += [
            f"  condition: {_quoted(answers.condition)}",
            "  summary: mean  # of each participant's trials; or median, sum",
        ]
    return [
        *lines,
        "  # With the number of rows of a finished participant, they count at once. Without it,",
        "  # they count when their file has been still for ten minutes.",
        f"  # trials: {answers.trials or 16}",
    ]


def render(template: Template, answers: Answers) -> str:
    """The text of the study file."""
    test, prior, boundaries, (min_n, step, max_n) = _DESIGNS[template]
    order = "success, failure" if template is Template.CHOICES else "first minus second"
    contrast = f"  contrast: [{', '.join(map(_quoted, answers.contrast))}]  # {order}"
    lines = [
        "# A seqmon study. `data`, `analysis`, `stopping` and `blind` are the preregistered plan,",
        "# which locks when the first participant counts. The numbers are examples: choose yours.",
        f"study: {_quoted(answers.study)}",
        f"folder: {_quoted(answers.folder)}  # where the files arrive, relative to this file",
        "blind: false  # true: no evidence is shown anywhere until the stop",
        "",
        "data:",
        *_data(template, answers),
        "",
        "analysis:",
        f"  test: {test}",
        *([contrast] if answers.contrast else []),
        prior,
        "",
        "stopping:  # `seqmon plan` shows how often this rule ends each way",
        f"  boundaries: {boundaries}",
        f"  min_n: {min_n}  # the first look",
        f"  step: {step}  # participants between looks",
        f"  max_n: {max_n}  # or none",
        *(["  unit: per-group  # or total"] if template is Template.TWO_GROUPS else []),
        "",
        "# Who is told. Any apprise URL; ${...} is taken from the environment.",
        "# notify:",
        '#   - {name: pi, url: "${PI_MAIL}"}',
        '#   - {name: testers, url: "${LAB_CHAT}", blind: true}  # hears only stop or continue',
    ]
    return "\n".join(lines) + "\n"
