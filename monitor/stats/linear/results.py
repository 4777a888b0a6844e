"""A comparison of linear models in words, tables and figures."""

from monitor.keys import listed, quoted
from monitor.stats.drawings import SCORES, Column, Drawing, Effect, Interaction, Scatter, Strips
from monitor.stats.labels import format_interval
from monitor.stats.linear.comparison import Comparison
from monitor.stats.linear.estimates import Estimate
from monitor.stats.linear.terms import PARTICIPANT, Design, Term, Terms
from monitor.stats.observations import Factor, People, by_group

ROLES = ("fixed", "covariate", "random")


def describe(comparison: Comparison) -> str:
    """The design, the two models and the prior, in sentences."""
    design = comparison.design
    name = "linear regression"
    if design.within or design.between:
        name = "analysis of covariance" if design.covariates else "analysis of variance"
    parts = [
        f"{listed(map(_factor, factors))} {where} participants"
        for where, factors in (("within", design.within), ("between", design.between))
        if factors
    ]
    sentences = [
        f"The test is a Bayesian {name}{', with ' if parts else ''}{', and '.join(parts)}."
    ]
    null = _terms(design, comparison.h0) if comparison.h0 else "only an intercept"
    sentences.append(f"The model under H0 has {null}.")
    if set(comparison.h0) <= set(comparison.h1):
        sentences.append(f"The model under H1 also has {_terms(design, comparison.tested)}.")
    else:
        sentences.append(f"The model under H1 has {_terms(design, comparison.h1)}.")
    roles = tuple(map(design.role, comparison.terms))
    return " ".join([*sentences, f"The prior is {comparison.prior.describe(roles)}."])


def _factor(factor: Factor) -> str:
    if not factor.levels:
        return f"the random factor “{factor.name}”"
    return f"the factor “{factor.name}” ({quoted(factor.levels)})"


def _terms(design: Design, terms: Terms) -> str:
    return listed(_term(design, term) for term in terms)


def _term(design: Design, term: Term) -> str:
    crossed = " × ".join(f"“{name}”" for name in term if name != PARTICIPANT)
    if PARTICIPANT in term:
        what = f"slopes of {crossed}" if crossed else "intercepts"
        return f"random {what} for participants"
    if design.role(term) == "covariate":
        return f"the covariate {crossed}"
    random = "random " if design.role(term) == "random" else ""
    return f"the {random}{'interaction' if len(term) > 1 else 'effect of'} {crossed}"


def cell_columns(design: Design, people: People) -> dict[tuple[str, ...], Column]:
    """The summaries at each combination of levels, which are in the order of `design.fixed`."""
    return {
        (*cell, *group): Column(
            ", ".join((*group, *cell)) or "Score",
            [person.cells[index] for person in members],
            [person.raw[index] for person in members if person.raw],
        )
        for group, members in by_group(design.between, people).items()
        for index, cell in enumerate(design.cells)
    }


def drawing(comparison: Comparison, people: People, measure: str) -> Drawing | None:
    """The scores against a tested covariate, or else the cells along a tested factor."""
    design, first = comparison.design, comparison.tested[0][0]
    if first in design.covariates:
        place = design.covariates.index(first)
        x = Column(first, [person.covariates[place] for person in people], [])
        y = Column(measure, [person.value for person in people], [])
        return Scatter("Each participant's score against the covariate.", x, y)
    names, columns = list(design.fixed), cell_columns(design, people)
    if len(names) < 2:
        return Strips(SCORES, measure, list(columns.values()), joined=bool(design.within))
    across = names.index(first) if first in names else 0
    lines: dict[str, list[Column]] = {}
    for levels, column in columns.items():
        lines.setdefault(", ".join(levels[:across] + levels[across + 1 :]), []).append(column)
    x_name = names[across]
    caption = "Cell means ± 1 SE between participants."
    return Interaction(caption, measure, x_name, design.fixed[x_name], lines)


def effect(design: Design, estimate: Estimate, measure: str) -> Effect:
    """One estimate, with its label and its sentence."""
    term, found = estimate.term, estimate.posterior
    if design.role(term) == "covariate":
        label, what = f"Slope of {term[0]}", f"the slope for one unit of “{term[0]}”"
    elif estimate.levels:
        label = f"Effect of {', '.join(estimate.levels)}"
        rest = "the mean of all levels" if len(term) == 1 else "what lower-order terms predict"
        what = f"the deviation of {quoted(estimate.levels, 'with')} from {rest}"
    else:
        pairs = [design.fixed[name] for name in term]
        label = " × ".join(f"({first} − {second})" for first, second in pairs)
        label = label[1:-1] if len(pairs) == 1 else label
        what = (
            "the difference "
            + ", in ".join(f"“{a}” minus “{b}”" for a, b in pairs)
            + ("," if pairs[1:] else "")
        )
    values = format_interval(found.mean, found.hdi)
    sentence = f"For {measure} under H1, the posterior mean of {what} was {values}."
    return Effect(label, sentence, found, (found.grid, found.prior_density))
