"""The fields of the test and the stopping rule. No direction, prior or boundary is proposed."""

from collections.abc import Iterator
from dataclasses import MISSING

from monitor.errors import UsageError
from monitor.planning.design import simulations
from monitor.stats.priors import FAMILIES, Prior
from monitor.web.setup import kinds
from monitor.web.setup.answers import Answers
from monitor.web.setup.fields import NUMBER, TICK, Field, Input, one_of, radio, suggesting
from monitor.web.setup.shapes import Flag, Many, Named
from monitor.web.setup.writing import for_preview

# Friendlier words than a family's own, and than a parameter's.
_PRIORS = {
    "cauchy": "Cauchy\nThe usual default of JASP and R, for an effect of unknown size",
    "normal": "Normal\nAlso Dienes's half-normal, with a direction and raw units",
    "t": "t\nFor an informed prior, such as one from earlier studies",
    "uniform": "Uniform\nEvery effect between two limits",
    "point": "One exact effect",
    "csibra-fixed": "Fixed effect for looking times\nCsibra et al. (2016); one-sided, needs log10",
    "csibra-variable": "Variable effect for looking times\nCsibra et al. (2016); needs log10",
    "beta": "Beta\nWith 1 and 1, every proportion is equally likely",
    "stretched-beta": "Stretched beta\nWith 1, every correlation is equally likely",
    "jzs": "Default prior of Rouder et al. (2012)\nAs in JASP and R's BayesFactor",
}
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
    yield from kinds.form_of(answers.test).fields(answers)
    if kinds.has_key(answers.test, "prior"):
        yield from _prior_fields(answers)
    prior = FAMILIES.get(answers.text("analysis.prior.family"), Prior)
    gives_direction = prior.direction is not Prior.direction
    if kinds.has_key(answers.test, "alternative") and not gives_direction:
        yield Field("analysis.alternative", "Prediction", "", _directions(answers), required=True)
    advice = "For the report and the paper, such as “looking time”."
    yield Field("names.measure", "Name of the measure", advice, rare=True)
    yield Field("names.unit", "Its unit", "Such as “s”.", rare=True)


def _prior_fields(answers: Answers) -> Iterator[Field]:
    family, statistic = answers.text("analysis.prior.family"), kinds.form_of(answers.test).statistic
    offered = {
        name: _PRIORS.get(name) or kinds.own_words(name, prior)
        for name, prior in FAMILIES.items()
        if statistic is None or statistic in prior.fits
    }
    advice = "The prior says how large an effect you expect, if there is one."
    yield Field("analysis.prior.family", "Prior", advice, radio(offered), required=True)
    if family not in offered:
        return
    # A linear model's scales have defaults, but those that it uses are to be chosen knowingly.
    scales = ["fixed", "random", *(["covariate"] if answers.has("data.covariates") else [])]
    for parameter in FAMILIES[family].parameters():
        name, text = parameter.name, parameter.metadata.get("text", "")
        needed = parameter.default is MISSING or name in scales
        if needed or name in _PARAMETERS:
            label, advice = _PARAMETERS.get(name, (name.capitalize(), text))
            path = f"analysis.prior.{name}"
            yield Field(path, label, advice, NUMBER, required=needed, rare=not needed)
        elif name == "units":
            units = {"": "Standardised (Cohen's d)", "raw": "The scores' own, such as ms"}
            yield Field("analysis.prior.units", "Units", "", Input("select", options=units))


def _directions(answers: Answers) -> Input:
    pair = answers.texts("analysis.groups") or answers.texts("analysis.contrast")
    first, second = pair if len(pair) == 2 and all(pair) else ("The first", "the second")
    form = kinds.form_of(answers.test)
    return radio(
        {
            "two-sided": "Either direction\nTwo-sided",
            "greater": f"{form.higher.format(first=first, second=second)}\nOne-sided",
            "less": f"{form.lower.format(first=first, second=second)}\nOne-sided",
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
    needed = kinds.form_of(answers.test).groups == "two"
    if needed or answers.factors_between:
        units = {"per-group": "In each group\nLooks use equal groups", "total": "In total"}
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
