"""A plan in plain sentences, for `check`, reports and preregistrations."""

from monitor.plan.schema import Analysis, Data, Plan, Rule, Stopping


def describe(plan: Plan) -> str:
    """The scoring, each analysis and the stopping rule: one paragraph a line."""
    choices = all(analysis.needs.choice is not None for analysis in plan.analyses)
    lines = [describe_scoring(plan.data, choices)] if plan.data.value or plan.data.gaze else []
    for index, analysis in enumerate(plan.analyses):
        text = analysis.describe()
        if analysis.data:
            own = describe_scoring(plan.measure(index), analysis.needs.choice is not None)
            text += f" For this analysis: {own}"
        if len(plan.analyses) > 1:
            role = "deciding" if index in plan.deciding else "reported only"
            text = f"{analysis.name} ({role}): {text}"
        lines.append(text)
    lines.append(describe_stopping(plan))
    if plan.blind:
        lines.append("No evidence is shown until the study stops.")
    return "\n".join(lines)


def describe_rule(column: str, rule: Rule) -> str:
    """A row rule, such as "rt is above 200 and below 1500"."""
    limits = {"above": rule.above, "at least": rule.min, "below": rule.below, "at most": rule.max}
    parts = [f"{word} {limit:.10g}" for word, limit in limits.items() if limit is not None]
    return f"{column} is " + (" or ".join(v or "empty" for v in rule.values) or " and ".join(parts))


def _measured(data: Data) -> str:
    if data.value:
        columns = data.value.columns or [c for cs in data.value.conditions.values() for c in cs]
        return data.value.column or data.value.formula or f"the columns {', '.join(columns)}"
    if not data.gaze:
        return "the value"
    gaze = data.gaze
    target = "the target" if gaze.target else next(iter(gaze.areas))
    text = f"the {'proportion of' if gaze.measure == 'proportion' else 'total'} looking at {target}"
    if gaze.window:
        end = "the end" if gaze.window[1] is None else f"{gaze.window[1]:g}"
        text += f" (time {gaze.window[0]:g} to {end})"
    return text


def describe_scoring(data: Data, choice: bool) -> str:
    """How rows become a score, and who is excluded by rule."""
    what = _measured(data)
    if data.transform != "none":
        what = f"{data.transform}({what})"
    then = (
        "" if data.summary_transform == "none" else f", then {data.summary_transform}-transformed"
    )
    summary = f"Each participant's trials are summarised by the {data.summary} of {what}{then}."
    sentences = [f"Each participant gives one choice, read from {what}." if choice else summary]
    for verb, rules, joint in (("kept", data.keep, " and "), ("dropped", data.drop, ", or ")):
        if rules:
            tests = joint.join(describe_rule(*item) for item in rules.items())
            sentences.append(f"Rows are {verb} if {tests}.")
    if data.gaze and data.gaze.max_track_loss is not None:
        sentences.append(f"Trials with over {data.gaze.max_track_loss:.0%} track loss are dropped.")
    if data.min_trials > 1:
        sentences.append(f"A participant needs {data.min_trials} usable trials in each condition.")
    if data.exclude:
        sentences.append(f"Ids like {' or '.join(data.exclude)} never count.")
    return " ".join(sentences)


def describe_analysis(analysis: Analysis) -> str:
    """The test, its direction and its prior."""
    return analysis.describe()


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
        each = unit * (stopping.unit == "per-group")
        sentences = [f"{first}, then after every {every}{each}."]
    if stopping.cells:
        sentences.append(f"Each look uses equal numbers from {', '.join(stopping.cells)}.")
    if crossings := _crossings(stopping):
        sentences.append(f"The study stops {' and '.join(crossings)}.")
    if crossings and len(plan.deciding) > 1:
        names = [plan.analyses[index].name for index in plan.deciding]
        sentences.append(
            f"It is enough that one of {', '.join(names)} is beyond a boundary."
            if stopping.decide and stopping.decide.any
            else f"Each of {', '.join(names)} must be beyond a boundary at the same look; "
            f"{names[0]} gives the outcome."
        )
    if stopping.max_n is None:
        sentences.append("There is no maximum sample size.")
    else:
        sentences.append(f"Testing ends at n = {stopping.max_n}{unit} at the latest.")
    return " ".join(sentences)
