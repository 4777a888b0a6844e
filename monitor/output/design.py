"""A design analysis as text and as JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from monitor.output.table import text_table
from monitor.plan.schema import Plan
from monitor.planning.advice import reach_warnings
from monitor.planning.design import OUTCOMES, Design
from monitor.planning.overview import DesignAnalysis, Scenario
from monitor.planning.search import Finding
from monitor.planning.simulate import percent
from monitor.planning.truth import Truth

_QUANTILES = {"median_n": 0.5, "n_80": 0.8, "n_95": 0.95}


def design_json(
    study: str, analysis: DesignAnalysis, findings: Sequence[tuple[Truth, Finding]]
) -> str:
    """What `seqmon plan --json` prints."""
    design = analysis.design
    answer = {
        "study": study,
        "runs": analysis.results[0].runs,
        "seed": analysis.seed,
        "unit": design.plan.stopping.unit or "total",
        "cap": design.looks[-1] if design.capped else None,
        "results": [_figures(scenario) for scenario in analysis.scenarios],
        "search": [asdict(truth) | asdict(finding) for truth, finding in findings],
        "warnings": reach_warnings(design.plan),
    }
    return json.dumps(answer)


def _figures(scenario: Scenario) -> dict[str, object]:
    result, truth, fixed = scenario.result, scenario.result.truth, scenario.fixed
    return {
        "effect": truth.effect,
        "effect_sd": truth.effect_sd,
        "sd": truth.sd,
        "means": dict(truth.means) or None,
        "false_positives": scenario.false_positives,
        **{outcome: result.share(outcome) for outcome in OUTCOMES},
        "misleading": result.misleading,
        "mean_n": result.mean_n,
        **{key: result.n_quantile(share) for key, share in _QUANTILES.items()},
        "mc_error": {key: result.error(key) for key in OUTCOMES} | {"mean_n": result.mean_n_error},
        "fixed_n": fixed and fixed.n,
        "saving": fixed and fixed.saving,
        "fixed_power": fixed and fixed.power,
        "fixed_alpha": fixed and fixed.alpha,
        "recruit": dict(zip(("mean", "n_80", "n_95"), scenario.recruit, strict=True)),
    }


def _truth_cells(truth: Truth) -> list[str]:
    if not truth.sd:
        return [truth.label]
    if truth.means:
        return [truth.label, f"{truth.sd:g}", "as given" if truth.effect == 1 else "scaled"]
    means = (f"{effect * truth.sd:.4g}" for effect in truth.effects(1))
    return [truth.label, f"{truth.sd:g}", ",".join(means)]


def _ending_cells(scenario: Scenario) -> list[str]:
    result, fixed = scenario.result, scenario.fixed
    cells = [
        percent(result.share(outcome)).rjust(6) + ("*" if outcome == result.wrong else " ")
        for outcome in OUTCOMES
    ]
    cells += [f"{result.mean_n:.1f}", *(str(result.n_quantile(q)) for q in _QUANTILES.values())]
    if not fixed:
        return [*cells, "-", "-"]
    more = "+" if fixed.power < result.share("h1") else ""
    return [*cells, f"{fixed.n}{more}", f"{round(100 * fixed.saving)}%{more}"]


def render(analysis: DesignAnalysis) -> str:
    """The analysis as tables, with what is needed to read them."""
    design, results = analysis.design, analysis.results
    head = ["Effect", "SD", "Mean"] if results[0].truth.sd else ["Effect"]
    endings = [name.rjust(6) for name in ("H1", "H0", "At cap" if design.capped else "Max n")]
    header = [*head, *endings, "Mean n", "Median", "80%", "95%", "Fixed n", "Saving"]
    rows = [_truth_cells(each.result.truth) + _ending_cells(each) for each in analysis.scenarios]
    # The shares come padded, so that their digits line up with a star or without.
    right = [column for column, name in enumerate(header) if name not in endings]
    lines = [*text_table(header, rows, right=right), "", *_notes(analysis)]
    if analysis.dropout:
        header = [*head, "On average", "80% of studies", "95% of studies"]
        rows = [[*_truth_cells(s.result.truth), *map(str, s.recruit)] for s in analysis.scenarios]
        lines += ["", f"Participants to recruit in all, if {analysis.dropout * 100:g}% drop out:"]
        lines += text_table(header, rows, right=range(len(header)))
    return "\n".join(lines)


def _notes(analysis: DesignAnalysis) -> list[str]:
    design, results, alpha = analysis.design, analysis.results, analysis.alpha
    first, truth = design.simulations[0], results[0].truth
    meaning = f"{first.meaning}{'; Mean is effect × SD' if truth.sd else ''}"
    if truth.means:
        meaning = "the multiple of the tested effect in your means"
    lines = [
        "* Misleading evidence: a stop for the wrong hypothesis.",
        f"Effect is {meaning}. n is {'per group' if design.per_group else 'in total'}.",
        "80%, 95%: the n by which that share of studies has ended.",
    ]
    if truth.means:
        rate = percent(analysis.scenarios[0].false_positives)
        lines.append(f"With the tested effect taken out of your means, {rate} stop for H1.")
    if first.mean_names:
        lines.append(f"{first.assumption} Cells for --means: {', '.join(first.mean_names)}.")
    if first.mean_names and first.shape:
        lines.append(f"A participant's cells correlate at {truth.correlation:g} (--correlation).")
    if first.classical_test:
        lines += [
            f"Fixed n: what a {first.classical_test} needs for the same power (+: at least), "
            f"at alpha {alpha:g}",
            "  or at this design's false-positive rate, whichever is higher.",
        ]
    else:
        lines.append("Fixed n: none, as no classical test is matched to this one.")
    # A share of 0 or 1 among a few runs is not exact.
    error = max(1 / results[0].runs, *(each.error(key) for each in results for key in OUTCOMES))
    lines.append(
        f"{results[0].runs:,} studies a row; Monte Carlo SE at most "
        f"{100 * error:.2f} points, "
        f"and {max(result.mean_n_error for result in results):.2f} in mean n."
    )
    lines += omissions(design.plan)
    if design.capped:
        last = design.looks[-1]
        lines.append(
            f"Studies still undecided at the cap, n = {last}, count as ending there (--cap)."
        )
    if len(names := [each.name for each in design.analyses]) > 1:
        lines.append(
            f"Scores of {' and '.join(names)} correlate at {truth.correlation:g} "
            f"(--correlation). Fixed n is for {names[0]} alone."
        )
    return lines


def omissions(plan: Plan) -> Iterator[str]:
    """The parts of a plan that its simulated studies do without."""
    if any(plan.analyses[index].outliers for index in plan.deciding):
        yield "No outliers were left out of the simulated studies."
    if plan.stopping.deadline:
        yield "The simulated studies were not cut short by the deadline."


def render_finding(
    design: Design, truth: Truth, finding: Finding, power: float, alpha: float
) -> str:
    """What a search found, in a sentence."""
    rates = f"power {percent(finding.power)}, false positives {percent(finding.false_positives)}"
    unit = " per group" if design.per_group and finding.setting == "max_n" else ""
    setting = f"{finding.setting}: {finding.value:g}{unit}"
    if finding.found:
        return f"For {truth.describe()}, use {setting} ({rates})."
    if finding.setting == "h1":
        what, hint = "H1 boundary", "Raise max_n or min_n"
    elif finding.power >= power:
        what, hint = "max_n", "Raise the H1 boundary, or look less often"
    else:
        what = f"max_n up to {finding.value:g}"
        hint = "Raise min_n or --cap, or lower the H0 boundary"
    return (
        f"For {truth.describe()}, no {what} gives power {power * 100:g}% with false positives of "
        f"at most {alpha * 100:g}%. Nearest is {setting} ({rates}). {hint}."
    )
