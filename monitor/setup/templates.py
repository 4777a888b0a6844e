"""The commented study files that a new study starts from."""

import json
import re
from dataclasses import dataclass, field
from typing import Literal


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


@dataclass(frozen=True)
class Template:
    """A design that a new study can start from."""

    test: str
    compares: Literal["conditions", "groups", "choices"]
    sizes: tuple[int, int, int]  # min_n, step and max_n
    prior: str = (
        "  alternative: two-sided  # or greater, less\n"
        "  prior: {family: cauchy, scale: medium}  # on the standardised effect; medium is 0.707"
    )
    boundaries: str = "{h0: 1/5, h1: 5}  # BF10"
    logged: bool = False
    prediction: str | None = None  # of a one-sided test: what the first condition should do


TEMPLATES = {
    "t-test": Template("paired", "conditions", (20, 1, 60)),
    "looking-time": Template(
        "paired",
        "conditions",
        (8, 8, 40),
        "  # Csibra et al. (2016): one-sided, expecting longer looks at the first condition.\n"
        "  prior: {family: csibra-fixed, mean: 0.2, sd: 0.3}",
        "{h0: -1, h1: 1, scale: lbf}  # log10 BF10",
        logged=True,
        prediction="draw longer looks",
    ),
    "two-groups": Template("two-sample", "groups", (20, 5, 80)),
    "choices": Template(
        "binomial",
        "choices",
        (16, 1, 64),
        "  against: 0.5  # chance\n"
        "  alternative: two-sided  # or greater, less\n"
        "  prior: {family: beta, a: 1, b: 1}  # every proportion equally likely",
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
    if template.logged:
        lines += [
            f"  drop: {{{_quoted(answers.value)}: {{max: 0}}}}  # no look has no logarithm",
            "  transform: log10  # looking times are log-normal",
        ]
    if template.compares != "choices":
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
    min_n, step, max_n = template.sizes
    order = "success, failure" if template.compares == "choices" else "first minus second"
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
        f"  test: {template.test}",
        *([contrast] if answers.contrast else []),
        template.prior,
        "",
        "stopping:  # `seqmon plan` shows how often this rule ends each way",
        f"  boundaries: {template.boundaries}",
        f"  min_n: {min_n}  # the first look",
        f"  step: {step}  # participants between looks",
        f"  max_n: {max_n}  # or none",
        *(["  unit: per-group  # or total"] if template.compares == "groups" else []),
        "",
        "# Who is told. Any apprise URL; ${...} is taken from the environment.",
        "# notify:",
        '#   - {name: pi, url: "${PI_MAIL}"}',
        '#   - {name: testers, url: "${LAB_CHAT}", blind: true}  # hears only stop or continue',
    ]
    return "\n".join(lines) + "\n"
