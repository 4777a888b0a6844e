"""The fields of the test and the stopping rule. No direction, prior or boundary is proposed."""

from collections.abc import Iterator
from itertools import combinations

from monitor.errors import UsageError
from monitor.planning.design import simulations
from monitor.stats.priors import FAMILIES, parameters
from monitor.web.setup import kinds
from monitor.web.setup.answers import Answers
from monitor.web.setup.fields import NUMBER, TICK, Field, Input, one_of, radio, suggesting
from monitor.web.setup.shapes import Flag, Many, Named, Pair
from monitor.web.setup.writing import for_preview

# Friendlier words than a parameter's own.
_PARAMETERS = {
    "scale": ("Scale", "The prior's width. JASP's default for a Cauchy is 0.707."),
    "location": ("Centre", "The effect that the prior centres on."),
    "df": ("Degrees of freedom", ""),
    "lower": ("Smallest effect", ""),
    "upper": ("Largest effect", ""),
    "mean": ("Mean log10 difference under H1", "Csibra et al. use 0.2."),
    "sd": ("SD of log10 differences", "Csibra et al. use 0.3."),
    "effect_sd": ("SD of true effects", ""),
    "sd_h1": ("SD of differences under H1", ""),
    "sd_h0": ("SD of differences under H0", ""),
    "a": ("First shape, a", ""),
    "b": ("Second shape, b", ""),
    "kappa": ("Width", ""),
    "fixed": ("Scale of fixed effects", "JASP's default is 0.5."),
    "random": ("Scale of random effects", "JASP's default is 1."),
    "covariate": ("Scale of covariates", "JASP's default is 0.354."),
}


def analysis_fields(answers: Answers) -> Iterator[Field]:
    """What is compared, in which direction, and under which prior."""
    if answers.test not in kinds.offered_tests():
        return
    if answers.test not in kinds.TAILORED:
        yield from kinds.plain_fields(answers.test)
    elif answers.test == "anova":
        yield from _anova_fields(answers)
    else:
        yield from _contrast_fields(answers)
    if kinds.has_key(answers.test, "prior"):
        yield from _prior_fields(answers)
    family = answers.text("analysis.prior.family")
    if kinds.has_key(answers.test, "alternative") and not kinds.gives_direction(family):
        yield Field("analysis.alternative", "Prediction", "", _directions(answers), required=True)
    advice = "For the report and the paper, such as “looking time”."
    yield Field("names.measure", "Name of the measure", advice, rare=True)
    yield Field("names.unit", "Its unit", "Such as “s”.", rare=True)


def _pair(path: str, label: str, boxes: tuple[Input, Input], required: bool = True) -> Field:
    return Field(path, label, "The effect is the first minus the second.", boxes, Pair(), required)


def _contrast_fields(answers: Answers) -> Iterator[Field]:
    test, cells = answers.test, answers.cells
    conditions = one_of(cells, "First"), one_of(cells, "Second")
    within = answers.wide or answers.has("data.condition") or answers.has("data.gaze")
    if test == "binomial":
        found = answers.labels(answers.text("data.value"))
        boxes = suggesting(found, "Success"), suggesting(found, "Failure")
        advice = "Leave both empty if the column holds 1 and 0."
        yield Field("analysis.contrast", "The two choices", advice, boxes, Pair())
    elif test == "correlation":
        yield Field("analysis.contrast", "The two measures", "", conditions, Pair(), True)
    elif test == "paired" or (test == "two-sample" and not answers.factors_between):
        yield _pair("analysis.contrast", "What to compare", conditions)
    else:
        if test == "two-sample":
            found = answers.labels(answers.factors_between[0])
            boxes = suggesting(found, "First"), suggesting(found, "Second")
            yield _pair("analysis.groups" if within else "analysis.contrast", "The groups", boxes)
        if within:
            yield _pair("analysis.contrast", "Each participant's difference", conditions, False)
            advice = "In place of a difference, such as the interaction `(a - b) - (c - d)`."
            named = f" The conditions are {', '.join(cells)}." if cells else ""
            yield Field("analysis.score", "Or a formula for their score", advice + named)
    if test in ("one-sample", "binomial"):
        advice = "Such as 0 for no difference, or 0.5 for chance."
        yield Field(
            "analysis.against", "Value if there is no effect", advice, NUMBER, required=True
        )


def _anova_fields(answers: Answers) -> Iterator[Field]:
    within, between = answers.texts("data.condition"), answers.factors_between
    if between:
        advice = "Such as the lab. Their levels need no listing."
        yield Field("analysis.random", "Groups that are random", advice, one_of(between), Many())
    fixed = [name for name in (*within, *between) if name not in answers.texts("analysis.random")]
    for name in fixed:
        found = answers.labels(name)
        key, label = ("analysis", "levels", name), f"Levels of {name}"
        advice = "Empty a box to leave that level out."
        yield Field(key, label, advice, suggesting(found), Many(), True, found or None)
    terms = {
        ":".join(parts): " × ".join(parts)
        for size in range(1, min(len(fixed), 4) + 1)
        for parts in combinations(fixed, size)
    } | {name: name for name in answers.texts("data.covariates")}
    by_models = answers.has("analysis.h1")
    advice = "H1 is the model with this effect, and H0 the same model without it."
    box = Input("select", options=terms)
    yield Field("analysis.effect", "The effect that decides", advice, box, required=not by_models)
    if within and not by_models:
        slopes = {
            "true": "Yes, with random slopes\nAs JASP does",
            "false": "No\nAs R's anovaBF does",
        }
        label = "May effects differ between participants?"
        yield Field("analysis.slopes", label, "", radio(slopes), required=True)
    advice = "In place of an effect, such as `match * load + participant`."
    yield Field("analysis.h1", "Your own model for H1", advice, rare=True)
    yield Field("analysis.h0", "Your own model for H0", rare=True)


def _prior_fields(answers: Answers) -> Iterator[Field]:
    family, offered = answers.text("analysis.prior.family"), kinds.offered_priors(answers.test)
    advice = "The prior says how large an effect you expect, if there is one."
    yield Field("analysis.prior.family", "Prior", advice, radio(offered), required=True)
    if family not in offered:
        return
    known = parameters(family)
    texts = {each.name: each.metadata.get("text", "") for each in FAMILIES[family].parameters()}
    if family == "jzs":  # it has defaults, but they are to be chosen knowingly
        known |= {"fixed": True, "random": True, "covariate": answers.has("data.covariates")}
    for name, needed in known.items():
        if needed or name in _PARAMETERS:
            label, advice = _PARAMETERS.get(name, (name.capitalize(), texts[name]))
            path = f"analysis.prior.{name}"
            yield Field(path, label, advice, NUMBER, required=needed, rare=not needed)
        elif name == "units":
            units = {"": "Standardised (Cohen's d)", "raw": "The scores' own, such as ms"}
            yield Field("analysis.prior.units", "Units", "", Input("select", options=units))


def _directions(answers: Answers) -> Input:
    pair = answers.texts("analysis.groups") or answers.texts("analysis.contrast")
    higher, lower = "Above the value for no effect", "Below the value for no effect"
    if answers.test == "correlation":
        higher, lower = "A positive correlation", "A negative correlation"
    elif answers.test in ("paired", "two-sample"):
        first, second = pair if len(pair) == 2 and all(pair) else ("The first", "the second")
        higher, lower = f"{first} is higher than {second}", f"{first} is lower than {second}"
    return radio(
        {
            "two-sided": "Either direction\nTwo-sided",
            "greater": f"{higher}\nOne-sided",
            "less": f"{lower}\nOne-sided",
        }
    )


def stopping_fields(answers: Answers) -> Iterator[Field]:
    """When the evidence is looked at, and when the study ends."""
    logged = answers.text("stopping.boundaries.scale") == "lbf"
    factor = "log10 of the Bayes factor" if logged else "the Bayes factor"
    high, low = ("1", "-1") if logged else ("6 or 10", "1/6 or 1/10")
    for path, label, advice in (
        ("boundaries.h1", f"Stop for an effect when {factor} is above", f"Such as {high}."),
        ("boundaries.h0", f"Stop for no effect when {factor} is below", f"Such as {low}, or none."),
        ("min_n", "Participants at the first look", "Early looks mislead most. 20 is common."),
        ("step", "Participants between looks", "1 looks after everyone."),
        ("max_n", "Participants at most", "As many as you can afford, or none."),
    ):
        yield Field(f"stopping.{path}", label, advice, NUMBER, required=True)
    if answers.test == "two-sample" or answers.factors_between:
        units = {"per-group": "In each group\nLooks use equal groups", "total": "In total"}
        needed = answers.test == "two-sample"
        yield Field("stopping.unit", "These numbers are", "", radio(units), required=needed)
    if column := answers.text("data.cell") or answers.text("data.roster.cell"):
        yield Field(
            "stopping.cells",
            "Counterbalancing cells",
            "Each look uses the same number from each, so the numbers above must be multiples.",
            suggesting(answers.labels(column)),
            Many(),
            proposal=answers.labels(column) or None,
        )
    yield Field("stopping.deadline", "Last day of testing", "", Input("date", size="short"))
    advice = "Nobody sees a score or a Bayes factor before then, not even you."
    yield Field("blind", "Keep everyone blind until the stop", advice, TICK, Flag())
    advice = "H1 to H0. If not 1, the boundaries are posterior odds."
    yield Field("stopping.prior_odds", "Prior odds", advice, NUMBER, rare=True)
    scales = Input("select", options={"": "Bayes factors", "lbf": "log10 Bayes factors"})
    yield Field("stopping.boundaries.scale", "The boundaries are", "", scales, rare=True)
    yield from _assumption_fields(answers)


def _assumption_fields(answers: Answers) -> Iterator[Field]:
    """What the simulated studies assume. None of it is part of the plan."""
    try:
        simulation = simulations(for_preview(answers).plan)[0]
    except UsageError:
        return
    if simulation.mean_names:
        row = one_of(simulation.mean_names, "Cell"), Input(label="Mean")
        yield Field("form.assume.means", "Means that you expect", "Others are 0.", row, Named())
    if not answers.has("form.assume.means"):
        advice = f"With spaces between. Each is {simulation.meaning}."
        yield Field("form.assume.effects", "Effects to try", advice)
    if answers.has("form.assume.means") or answers.text("analysis.prior.units") == "raw":
        yield Field("form.assume.sd", "SD of the scores", "", NUMBER)
    if simulation.mean_names and answers.has("data.condition"):
        advice = "If empty, 0. Reaction times often have 0.7 or more, which changes these rates."
        yield Field("form.assume.correlation", "Correlation between conditions", advice, NUMBER)
