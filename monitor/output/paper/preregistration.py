"""Text for a preregistration form, as Markdown."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

from monitor.output.design import omissions
from monitor.output.paper.prose import (
    literal,
    markdown,
    markdown_table,
    plan_in_words,
)
from monitor.output.paper.references import DESIGN_ANALYSIS, SEQUENTIAL, Citations
from monitor.plan.load import StudyFile
from monitor.plan.schema import Plan
from monitor.planning.advice import reach_warnings
from monitor.planning.design import OUTCOMES, simulations
from monitor.planning.simulate import Result, percent


def preregistration(
    file: StudyFile, plan: Plan, simulated: Sequence[Result] | str, seed: int = 1
) -> str:
    """The rule of `plan`, how it behaves in `simulated` studies or why there are none, and its
    hash. `file` gives the title and the names."""
    cite = Citations()
    if isinstance(simulated, str):
        design = [literal(simulated)]
    else:
        design = list(_design_analysis(plan, simulated, seed, cite))
    paragraphs = [
        f"# Preregistration: {literal(file.title or file.study)}",
        "## Sampling and Analysis Plan",
        f"We will use a sequential Bayes factor design {cite(SEQUENTIAL)}. {cite.methods([plan])}",
        *map(markdown, plan_in_words(plan, file.names)),
        "A look will wait while the data of anyone in it are in question. Participants whose data "
        "count only after the stop (the overrun) will be reported apart and will not change the "
        "decision. Later exclusions, corrections and amendments will be logged with their reasons, "
        "and the results reported both as monitored and as corrected.",
        "## Design Analysis",
        *design,
        "## Identity of the Plan",
        f"The rule will be applied by seqmon {version('seqmon')}. The SHA-256 of the plan is "
        f"`{plan.sha256}`.",
        *cite.section(),
    ]
    return "\n\n".join(map(str.strip, paragraphs)) + "\n"


def _design_analysis(
    plan: Plan, simulated: Sequence[Result], seed: int, cite: Citations
) -> Iterator[str]:
    yield (
        f"We simulated {simulated[0].runs:,} studies under each truth, with seed {seed}, in a "
        f"Bayes factor design analysis {cite(DESIGN_ANALYSIS)}. "
        f"{markdown(' '.join(_assumptions(plan, simulated)))}"
    )
    unit = " per group" if plan.stopping.unit == "per-group" else ""
    last = simulated[0].looks[-1]
    rows = [["Truth", "For H1", "For H0", f"Undecided at {last}", f"Mean n{unit}", "80% end by"]]
    for row in simulated:
        shares = (percent(row.share(outcome)) for outcome in OUTCOMES)
        rows.append([row.truth.describe(), *shares, f"{row.mean_n:.1f}", str(row.n_quantile(0.8))])
    yield markdown_table(rows)
    yield from map(markdown, reach_warnings(plan))


def _assumptions(plan: Plan, simulated: Sequence[Result]) -> Iterator[str]:
    models = simulations(plan)
    yield f"The effect is {' or '.join(dict.fromkeys(model.meaning for model in models))}."
    yield "With no effect, a stop for H1 is a false positive."
    yield from dict.fromkeys(model.assumption for model in models if model.assumption)
    if any(row.truth.effect_sd for row in simulated):
        yield "With ±, each study drew its effect from a normal distribution with that SD."
    if len(models) > 1:
        yield f"Scores of the deciding analyses correlated at {simulated[0].truth.correlation:g}."
    if (last := simulated[0].looks[-1]) != plan.stopping.max_n:
        yield f"Studies were followed to n = {last} only, and count as ending there."
    yield from omissions(plan)
