"""A plan in plain sentences, for `check`, reports and preregistrations."""

from monitor.keys import quoted
from monitor.plan.differences import describe_analysis
from monitor.plan.schema import Plan, Stopping


def describe(plan: Plan) -> str:
    """The scoring, each analysis and the stopping rule: one paragraph a line."""
    sharing = [analysis for analysis in plan.analyses if not analysis.data]
    # A choice is described in other words, which would not fit the other analyses.
    first = min(sharing, key=lambda analysis: analysis.needs.choice is not None, default=None)
    shared = bool(plan.data.value or plan.data.gaze)
    lines = [plan.data.describe(first)] if shared else []
    for index, analysis in enumerate(plan.analyses):
        text = describe_analysis(plan, index, shared=shared)
        if len(plan.analyses) > 1:
            role = "deciding" if index in plan.deciding else "reported only"
            text = f"“{analysis.name}” ({role}): {text}"
        lines.append(text)
    lines.append(describe_stopping(plan))
    if plan.blind:
        lines.append("No evidence is shown until the study is stopped.")
    return "\n".join(lines)


def _bound(value: float) -> str:
    inverse = 1 / value
    return f"1/{inverse:g}" if value < 1 and abs(inverse - round(inverse)) < 1e-9 else f"{value:g}"


def _crossings(stopping: Stopping) -> list[str]:
    bounds, quantity = stopping.boundaries, "BF10"
    if stopping.prior_odds != 1:
        quantity = f"(BF10 times prior odds of {_bound(stopping.prior_odds)})"
    if bounds.scale == "lbf":
        quantity = f"log10 {quantity}"
    return [
        f"for {name} if {quantity} is {side} {f'{x:g}' if bounds.scale == 'lbf' else _bound(x)}"
        for name, side, x in (("H1", "above", bounds.h1), ("H0", "below", bounds.h0))
        if x is not None
    ]


def describe_stopping(plan: Plan) -> str:
    """The looks, the boundaries and the maximum."""
    stopping = plan.stopping
    unit = {"per-group": " per group", "total": " in total"}.get(stopping.unit or "", "")
    if stopping.max_n == stopping.min_n:
        sentences = [f"There is one look, at n = {stopping.min_n}{unit}."]
    else:
        every = "participant" if stopping.step == 1 else f"{stopping.step} participants"
        first = f"The first look is at n = {stopping.min_n}{unit}"
        each = unit if stopping.unit == "per-group" else ""
        sentences = [f"{first}, and further looks are after every {every}{each}."]
    if stopping.cells:
        sentences.append(f"Each look has equal numbers from {quoted(stopping.cells)}.")
    if crossings := _crossings(stopping):
        sentences.append(f"The study is stopped {' and '.join(crossings)}.")
    if crossings and len(plan.deciding) > 1:
        names = [plan.analyses[index].name for index in plan.deciding]
        sentences.append(
            f"It is enough that one of {quoted(names)} is beyond a boundary."
            if stopping.decide and stopping.decide.any
            else f"Each of {quoted(names)} must be beyond a boundary at the same look; "
            f"the outcome is that of “{names[0]}”."
        )
    if stopping.max_n is None:
        sentences.append("There is no maximum sample size.")
    else:
        sentences.append(f"Testing is ended at n = {stopping.max_n}{unit} at the latest.")
    if day := stopping.deadline:
        sentences.append(
            f"The last day of testing is {day.day} {day:%B %Y}: if the study is still running "
            f"then, a last look is taken at those tested so far, provided that n is at least "
            f"{stopping.min_n}{unit}."
        )
    return " ".join(sentences)
