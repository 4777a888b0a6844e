"""A study's results in sentences, which the report and the paper share."""

from contextlib import suppress
from typing import NamedTuple

from monitor.output import phrases as words
from monitor.output.naming import named
from monitor.output.paper.prose import quote, were
from monitor.output.phrases import count
from monitor.output.view.results import Result, estimate_of
from monitor.output.view.write_up import WriteUp
from monitor.stats.drawings import Column
from monitor.stats.labels import format_number
from monitor.stats.priors import EvidenceError

_MOST_COLUMNS, _MOST_EFFECTS = 4, 2  # that a sentence lists; more go in a table


class Table(NamedTuple):
    """Figures that are too many for a sentence. The first row is the header."""

    title: str
    rows: list[list[str]]


def outcomes(write_up: WriteUp) -> list[str]:
    """Each stop with its date, and what has become of the one in force."""
    view, passages = write_up.view, []
    for stop in view.stops:
        decision = words.decision(stop, view.unit, view.labels)
        passages.append(f"On {words.day(stop.at)}, {decision[0].lower()}{decision[1:]}")
        if stop.backlog:
            passages[-1] += (
                " That look fell within a backlog of files, which were taken in order of name "
                "and row; another order might have given another stop."
            )
    if view.recheck:
        passages[-1] += f" {words.recheck(view.recheck, view.labels)}"
    elif view.in_force and (corrected := [r for r in write_up.results if r.corrected]):
        found = corrected[0].analysed
        of = f" in {quote(corrected[0].analysis.name)}" if len(write_up.results) > 1 else ""
        passages[-1] += (
            f" After later corrections or exclusions, {count(found.n, 'participant')} gave "
            f"{words.evidence(found.ln_bf10, view.labels)}{of}."
        )
    return passages


def descriptives(result: Result) -> str:
    """Means and SDs on the scale of the scores, with the means before any transform."""
    measure, columns = result.measure, result.columns

    def listed(column: Column) -> str:
        mean, sd = (format_number(value, column.sd) for value in (column.mean, column.sd))
        figures = f"M = {mean}, SD = {sd}"
        if result.analysis.between:
            figures += f", n = {len(column.values)}"
        if measure.transforms and column.raw:
            unit = f" {measure.unit}" if measure.unit else ""
            figures += f", untransformed M = {format_number(column.raw_mean)}{unit}"
        return figures if len(columns) == 1 else f"{measure.rename(column.name)} ({figures})"

    if not 0 < len(columns) <= _MOST_COLUMNS or result.analysed.ln_bf10 is None:
        return ""
    return f"Descriptive statistics for {measure.in_prose} were: {'; '.join(map(listed, columns))}."


def descriptives_table(result: Result) -> Table | None:
    """What `descriptives` would say, if there are too many conditions for it."""
    if len(result.columns) <= _MOST_COLUMNS:
        return None
    measure, rows = result.measure, [["Condition", "n", "M", "SD", "Untransformed M"]]
    for column in result.columns:
        mean, sd = (format_number(value, column.sd) for value in (column.mean, column.sd))
        raw = format_number(column.raw_mean)
        rows.append([measure.rename(column.name), str(len(column.values)), mean, sd, raw])
    shown = rows if measure.transforms else [row[:-1] for row in rows]
    return Table(f"Descriptive statistics for {measure.in_prose}", shown)


def effects_table(result: Result) -> Table | None:
    """The posterior estimates, if there are too many for `inference`."""
    rows = [["Effect", "Posterior mean", "95% HDI"]]
    for effect in result.effects:
        if effect.posterior:
            rows.append([result.measure.rename(effect.label), *estimate_of(effect.posterior)])
    many = len(result.effects) > _MOST_EFFECTS and rows[1:]
    return Table("Posterior estimates under H1", rows) if many else None


def same_data(result: Result, other: Result) -> bool:
    """Whether two analyses have the same descriptive and classical statistics."""
    if result.analysed.ln_bf10 is None or other.analysed.ln_bf10 is None:
        return False
    first, second = (
        (each.people, each.columns, each.analysis.statistics(each.people))
        for each in (result, other)
    )
    return first == second


def inference(result: Result, scheme: str, previous: Result | None = None) -> str:
    """The test, the Bayes factor, the estimate and what goes with them, less what was just said
    of the `previous` analysis."""
    found, analysis, people = result.analysed, result.analysis, result.people
    if found.ln_bf10 is None:
        return (found.error or "") if found.n else "No participant counted yet."
    notes = ["after later corrections or exclusions"] if result.corrected else []
    if n := result.excluded:
        notes.append(f"after {count(n, 'exclusion')} from this analysis")
    if n := len(result.outliers):
        notes.append(f"once {count(n, 'outlier')} {were(n)} left out")
    aside = f", {' and '.join(notes)}," if notes else ""
    evidence = words.evidence(found.ln_bf10, scheme)
    figures = ", ".join(filter(None, (analysis.statistics(people), evidence)))
    sentences = [
        f"The {count(found.n, 'participant')} analysed{aside} gave {figures}.",
        analysis.observed(people),
    ]
    if previous and same_data(result, previous):
        sentences = [f"The same data gave {evidence}."]
    if len(result.effects) <= _MOST_EFFECTS:
        sentences += [effect.sentence for effect in result.effects]
    with suppress(EvidenceError):
        sentences.append(analysis.opposite(people))
    return named(" ".join(filter(None, sentences)), result.measure.names)
