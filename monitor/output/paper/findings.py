"""A study's results in sentences, which the report and the paper share."""

import math
import re

from monitor.output import phrases as words
from monitor.output.phrases import number, plural
from monitor.output.view import StudyView
from monitor.output.view.results import Column, Result
from monitor.stats.labels import format_bf


def decisions(view: StudyView, scheme: str) -> list[str]:
    """Each stop in words."""
    return [words.decision(stop, view.unit, scheme) for stop in view.stops]


def descriptives(result: Result) -> str:
    """Means and SDs, with the scale that they are on."""
    analysis = result.analysis
    if analysis.test == "binomial":
        return ""

    def listed(column: Column) -> str:
        mean, sd = (number(value, column.sd) for value in (column.mean, column.sd))
        if len(columns) == 1:
            return f"M = {mean}, SD = {sd}"
        n = f", n = {len(column.values)}" if analysis.between else ""
        return f"{column.name} (M = {mean}, SD = {sd}{n})"

    columns = result.conditions + result.scores
    return f"The measure was {result.measure_name}: {'; '.join(map(listed, columns))}."


def inference(result: Result, scheme: str) -> str:
    """The test, the Bayes factor, the estimate and what goes with them."""
    found, model = result.analysed, result.analysis.model
    if found.ln_bf10 is None:
        return (found.error or "") if found.n else "No participant counts yet."
    who = f"The {plural(found.n, 'participant')} analysed"
    sentences = [
        f"{who}{', after later corrections,' * result.corrected} gave "
        f"{_statistics(result)}{words.evidence(found.ln_bf10, scheme)}.",
        _direction(result),
        _estimate(result),
    ]
    if result.opposite is not None:
        located = result.analysis.prior.location
        cut = model.test == "binomial" or not (model.prior.direction or located)
        which = "the opposite direction" if cut else "the same prior in the opposite direction"
        sentences.append(
            f"For {which}, which was not predicted, BF10 = {format_bf(result.opposite)}."
        )
    return " ".join(filter(None, sentences))


def _statistics(result: Result) -> str:
    """The classical statistics as APA has them, each followed by a comma."""
    found, analysis = result.analysed, result.analysis
    if analysis.test == "binomial":
        count = round(found.summary.mean * found.n)
        what = f"{count} successes" if count != 1 else "1 success"
        if analysis.contrast:
            what = f"{plural(count, 'choice')} of {analysis.contrast[0]}"
        return f"{what} ({found.summary.mean:.0%}), "
    if analysis.test == "correlation":
        return f"r({found.n - 2}) = {_bare(number(found.summary.r, 1))}, "
    if found.t is None:
        return ""
    # Within participants, d is in SDs of the differences, which a meta-analyst must know.
    name = "dz" if analysis.within and not analysis.between else "d"
    d = found.t / math.sqrt(found.summary.size)
    return f"t({found.summary.df}) = {number(found.t, 1)}, {name} = {number(d, 1)}, "


def _bare(text: str) -> str:
    return re.sub(r"\b0\.", ".", text)


def _direction(result: Result) -> str:
    analysis, t = result.analysis, result.analysed.t
    if not t or analysis.test == "correlation":
        return ""
    pair, null = analysis.between or analysis.within, analysis.model.null
    what = f"mean of {' − '.join(analysis.within)}" if analysis.within else "mean"
    if null or not pair:
        return f"In the sample, the {what} was {'above' if t > 0 else 'below'} {null:.4g}."
    first, second = pair if t > 0 else reversed(pair)
    what = what if analysis.between else "mean"
    return f"In the sample, the {what} was higher for {first} than for {second}."


def _estimate(result: Result) -> str:
    found, model = result.posterior, result.analysis.model
    if found is None or model.prior.point is not None:
        return ""
    what = found.parameter
    if what == "difference" and model.test == "one-sample":
        what += f" from {model.null:.4g}"
    mean, low, high = (result.estimated(value) for value in (found.mean, *found.hdi))
    values = f"{mean}, 95% HDI [{low}, {high}]"
    values = _bare(values) if model.test == "correlation" else values
    # A reader would take an interval that cannot cross the null for evidence against it.
    cut = ", which allows only the predicted direction" if model.side else ""
    return f"Under H1{cut}, the posterior mean of the {what} was {values}."
