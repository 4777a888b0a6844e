"""What set-up asks about each kind of test. The steps ask its `Form`, and never which kind it is.

A new kind needs nothing here: it is named by its key and docstring, and gets a plain field for
each of its keys. The built-in ones have forms made for them.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal, get_args, get_origin

from monitor.setup.templates import in_formula
from monitor.stats.models.catalogue import KINDS
from monitor.stats.models.kind import Kind
from monitor.web.setup.answers import Answers
from monitor.web.setup.fields import NUMBER, TEXT, Field, Input, one_of, radio, suggesting
from monitor.web.setup.shapes import Many, Pair, Shape
from monitor.web.setup.tree import Tree


@dataclass(frozen=True)
class Form:
    """How one kind of test is set up."""

    words: str  # its option; the second line explains the first
    fields: Callable[[Answers], Iterator[Field]]  # for its own keys, but the prior and direction
    statistic: str | None = None  # what a prior must fit; if None, the plan's checks will say
    stand_ins: Tree = field(default_factory=dict)  # any valid values of keys that reading ignores
    measure: str = "Measure"
    measure_help: str = "If each condition has a column of its own, choose them all."
    choice: bool = False  # each participant gives one choice, and so has no trials or conditions
    conditions: Literal["optional", "likely", "two"] = "optional"
    groups: Literal["none", "optional", "two"] = "none"
    covariates: bool = False
    higher: str = "Above the value for no effect"  # with the {first} and {second} of the contrast
    lower: str = "Below the value for no effect"


def form_of(test: str) -> Form:
    """The form that was made for a kind, or else one that offers every sort of column."""
    if test in _FORMS:
        return _FORMS[test]
    words = own_words(test, KINDS.get(test, Kind))
    return Form(words, _plain_fields, conditions="likely", groups="optional", covariates=True)


def own_words(name: str, described: type) -> str:
    """The option for a kind or a prior that has no friendlier words."""
    summary = (inspect.getdoc(described) or "").partition("\n")[0]
    return f"{name.capitalize()}\n{summary}"


def offered_tests() -> dict[str, str]:
    """Each kind with its words. A slow kind runs a program, which the browser never sets."""
    return {test: form_of(test).words for test, kind in KINDS.items() if not kind.slow}


def has_key(test: str, name: str) -> bool:
    """Whether a kind of test takes this key."""
    return name in KINDS.get(test, Kind).model_fields


def _plain_fields(answers: Answers) -> Iterator[Field]:
    for name, key in KINDS[answers.test].model_fields.items():
        if name not in (*Kind.model_fields, "prior", "alternative"):
            origin = get_origin(key.annotation)
            words = get_args(key.annotation) if origin is Literal else ()
            yield Field(
                ("analysis", name),
                name.replace("_", " ").capitalize(),
                key.description or "",
                one_of(map(str, words)) if words else TEXT,
                Many() if origin is tuple else Shape(),
                required=key.is_required(),
            )


_FIRST_MINUS_SECOND = "The effect is the first minus the second."
_AGAINST = Field(
    "analysis.against",
    "Value if there is no effect",
    "Such as 0 for no difference, or 0.5 for chance.",
    NUMBER,
    required=True,
)


def _contrast(answers: Answers, label: str, advice: str, *, required: bool = True) -> Field:
    boxes = one_of(answers.cells, "First"), one_of(answers.cells, "Second")
    return Field("analysis.contrast", label, advice, boxes, Pair(), required)


def _score_fields(answers: Answers) -> Iterator[Field]:
    """How a participant's conditions, if there are any, become one score."""
    if answers.has_conditions:
        label = "Each participant's difference"
        yield _contrast(answers, label, _FIRST_MINUS_SECOND, required=False)
        advice = "In place of a difference, such as the interaction `(a - b) - (c - d)`."
        named = f" The conditions are {', '.join(answers.cells)}." if answers.cells else ""
        yield Field("analysis.score", "Or a formula for their score", advice + named)


def _paired_fields(answers: Answers) -> Iterator[Field]:
    yield _contrast(answers, "What to compare", _FIRST_MINUS_SECOND)


def _one_sample_fields(answers: Answers) -> Iterator[Field]:
    yield from _score_fields(answers)
    yield _AGAINST


def _two_sample_fields(answers: Answers) -> Iterator[Field]:
    if not answers.factors_between:  # then the conditions are the groups
        yield from _paired_fields(answers)
        return
    found = answers.labels(answers.factors_between[0])
    boxes = suggesting(found, "First"), suggesting(found, "Second")
    path = "analysis.groups" if answers.has_conditions else "analysis.contrast"
    yield Field(path, "The groups", _FIRST_MINUS_SECOND, boxes, Pair(), required=True)
    yield from _score_fields(answers)


def _binomial_fields(answers: Answers) -> Iterator[Field]:
    found = answers.labels(answers.text("data.value"))
    boxes = suggesting(found, "Success"), suggesting(found, "Failure")
    advice = "Leave both empty if the column holds 1 and 0."
    yield Field("analysis.contrast", "The two choices", advice, boxes, Pair())
    yield _AGAINST


def _correlation_fields(answers: Answers) -> Iterator[Field]:
    yield _contrast(answers, "The two measures", "")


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
        ":".join(map(in_formula, parts)): " × ".join(parts)
        for size in range(1, min(len(fixed), 4) + 1)
        for parts in combinations(fixed, size)
    } | {in_formula(name): name for name in answers.texts("data.covariates")}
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


_ANY_DIRECTION: Tree = {"alternative": "two-sided", "against": "0", "against_scale": "transformed"}
_ANY_T_TEST = _ANY_DIRECTION | {"prior": {"family": "cauchy", "scale": "1"}}
_HIGHER, _LOWER = "{first} is higher than {second}", "{first} is lower than {second}"
_FORMS = {
    "paired": Form(
        "Two conditions, in the same participants\nPaired t test",
        _paired_fields,
        statistic="mean",
        stand_ins=_ANY_T_TEST,
        conditions="two",
        higher=_HIGHER,
        lower=_LOWER,
    ),
    "one-sample": Form(
        "A score with chance, zero or another value\nOne-sample t test",
        _one_sample_fields,
        statistic="mean",
        stand_ins=_ANY_T_TEST,
    ),
    "two-sample": Form(
        "Two groups of participants\nTwo-sample t test",
        _two_sample_fields,
        statistic="difference of means",
        stand_ins=_ANY_T_TEST,
        groups="two",
        higher=_HIGHER,
        lower=_LOWER,
    ),
    "binomial": Form(
        "One two-way choice from each participant\nBinomial test",
        _binomial_fields,
        statistic="proportion",
        stand_ins=_ANY_DIRECTION | {"against": "0.5", "prior": {"family": "beta", "a": 1, "b": 1}},
        measure="Column of choices",
        measure_help="",
        choice=True,
    ),
    "correlation": Form(
        "Two measures of each participant\nCorrelation",
        _correlation_fields,
        statistic="correlation",
        stand_ins=_ANY_DIRECTION | {"prior": {"family": "stretched-beta", "kappa": "1"}},
        measure="The two measures",
        measure_help="Or one column, and the conditions.",
        conditions="two",
        higher="A positive correlation",
        lower="A negative correlation",
    ),
    "anova": Form(
        "Several factors, or more than two levels\nANOVA or regression",
        _anova_fields,
        statistic="linear model",
        stand_ins={"prior": {"family": "jzs"}},
        conditions="likely",
        groups="optional",
        covariates=True,
    ),
}
