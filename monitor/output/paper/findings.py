"""A study's results in sentences, which the report and the paper share."""

from contextlib import suppress

from monitor.output import phrases as words
from monitor.output.phrases import plural
from monitor.output.view.results import Result
from monitor.stats.drawings import Column
from monitor.stats.labels import format_number
from monitor.stats.priors import EvidenceError


def descriptives(result: Result) -> str:
    """Means and SDs, with the scale that they are on."""

    def listed(column: Column) -> str:
        mean, sd = (format_number(value, column.sd) for value in (column.mean, column.sd))
        if len(result.columns) == 1:
            return f"M = {mean}, SD = {sd}"
        n = f", n = {len(column.values)}" if result.analysis.between else ""
        return f"{column.name} (M = {mean}, SD = {sd}{n})"

    if not result.columns or result.analysed.ln_bf10 is None:
        return ""
    return f"The measure was {result.measure_name}: {'; '.join(map(listed, result.columns))}."


def inference(result: Result, scheme: str) -> str:
    """The test, the Bayes factor, the estimate and what goes with them."""
    found, analysis, people = result.analysed, result.analysis, result.people
    if found.ln_bf10 is None:
        return (found.error or "") if found.n else "No participant counts yet."
    corrected = ", after later corrections," if result.corrected else ""
    figures = filter(None, (analysis.statistics(people), words.evidence(found.ln_bf10, scheme)))
    sentences = [
        f"The {plural(found.n, 'participant')} analysed{corrected} gave {', '.join(figures)}.",
        analysis.observed(people),
        *(effect.sentence for effect in result.effects),
    ]
    with suppress(EvidenceError):
        sentences.append(analysis.opposite(people))
    return " ".join(filter(None, sentences))
