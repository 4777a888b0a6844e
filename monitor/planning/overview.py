"""A design analysis as a JSON object and as text."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from monitor.planning.design import OUTCOMES, Design
from monitor.planning.fixed import fixed_n, to_recruit
from monitor.planning.search import Finding
from monitor.planning.simulate import Result, percent, simulate
from monitor.planning.truth import Truth, effect_meaning, usual_effects, usual_sds

Row = dict[str, Any]
_CLASSICAL = {"binomial": "binomial test, roughly,", "correlation": "correlation test, roughly,"}
_NULL_RUNS = 20_000


def scenarios(
    design: Design,
    effects: Sequence[float | tuple[float, ...]] = (),
    sds: Sequence[float] = (),
    *,
    effect_sd: float = 0.0,
    correlation: float = 0.0,
) -> list[Truth]:
    """Each effect at each SD, with usual values for what is not given.

    `effect_sd` spreads the non-zero effects, so that 0 beside them stays the null; an effect
    of 0 alone is spread too.
    """
    effects = effects or usual_effects(design.models)
    spreads = [effect_sd * (len(effects) == 1 or not Truth(e).null) for e in effects]
    assumed: Sequence[float | None] = sds or next(filter(None, map(usual_sds, design.models)), [])
    truths = [
        Truth(effect, spread, sd, correlation)
        for sd in assumed or [None]
        for effect, spread in zip(effects, spreads, strict=True)
    ]
    for truth in truths:
        truth.check(design.models)
    return truths


def summarise(
    design: Design, results: Sequence[Result], *, alpha: float, dropout: float, seed: int
) -> list[Row]:
    """The figures of each result. `recruit` counts people; every other n is in the plan's unit.

    The fixed design may err as often as this one does: else false positives would pass for savings.
    """
    known = {result.truth: result for result in results}
    rows = []
    for result in results:
        null = replace(result.truth, effect=0.0, effect_sd=0.0)
        if null not in known:
            known[null] = simulate(design, null, runs=min(result.runs, _NULL_RUNS), seed=seed)
        rows.append(_row(design, result, max(alpha, round(known[null].share("h1"), 3)), dropout))
    return rows


def _row(design: Design, result: Result, alpha: float, dropout: float) -> Row:
    truth = result.truth
    row: Row = {"effect": truth.effect, "effect_sd": truth.effect_sd, "sd": truth.sd}
    row |= {outcome: result.share(outcome) for outcome in OUTCOMES}
    row |= {"misleading": result.misleading, "mean_n": result.mean_n}
    row |= {
        key: result.n_quantile(q) for key, q in (("median_n", 0.5), ("n_80", 0.8), ("n_95", 0.95))
    }
    row["mc_error"] = {key: result.error(key) for key in OUTCOMES} | {"mean_n": result.mean_n_error}
    # A power nearer to 1 than ten runs can show is too uncertain to be matched.
    power = min(row["h1"], 0.999, 1 - 10 / result.runs)
    fixed = fixed_n(design, truth, power, alpha=alpha) if alpha < 0.5 else None
    if fixed and power < row["h1"] and fixed < result.mean_n:
        fixed = None  # a lower bound that says nothing
    row |= {"fixed_n": fixed, "saving": fixed and 1 - result.mean_n / fixed}
    row |= {"fixed_power": fixed and power, "fixed_alpha": fixed and alpha}
    sizes = {"mean": result.mean_n, "n_80": row["n_80"], "n_95": row["n_95"]}
    row["recruit"] = {key: to_recruit(n * design.per_n, dropout) for key, n in sizes.items()}
    return row


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.rjust, row, widths)) for row in rows]


def render(
    design: Design, results: Sequence[Result], rows: Sequence[Row], alpha: float, dropout: float
) -> str:
    """The rows of `summarise` as tables, with what is needed to read them."""
    model, last = design.models[0], design.looks[-1]
    has_sd, capped = any(row["sd"] for row in rows), last != design.plan.stopping.max_n
    head = ["Effect", *["SD", "Mean"] * has_sd]
    sizes = ["Mean n", "Median", "80%", "95%", "Fixed n", "Saving"]
    ends = [[*head, "H1 ", "H0 ", "At cap " if capped else "Max n ", *sizes]]
    recruit = [[*head, "On average", "80% of studies", "95% of studies"]]
    for result, row in zip(results, rows, strict=True):
        names = [result.truth.label]
        if has_sd:
            means = (f"{effect * row['sd']:.4g}" for effect in result.truth.effects(1))
            names += [f"{row['sd']:g}", ",".join(means)]
        shares = [percent(row[key]) + ("*" if key == result.wrong else " ") for key in OUTCOMES]
        sizes = [f"{row['mean_n']:.1f}", *(str(row[key]) for key in ("median_n", "n_80", "n_95"))]
        fixed = ["-", "-"]
        if row["fixed_n"]:
            more = "+" * (row["fixed_power"] < row["h1"])
            fixed = [f"{row['fixed_n']}{more}", f"{round(100 * row['saving'])}%{more}"]
        ends.append([*names, *shares, *sizes, *fixed])
        recruit.append([*names, *map(str, row["recruit"].values())])
    errors = [row["mc_error"] for row in rows]
    classical = _CLASSICAL.get(model.test, "t test")
    lines = [
        *_table(ends),
        "",
        "* Misleading evidence: a stop for the wrong hypothesis.",
        f"Effect is {effect_meaning(model)}{'; Mean is effect × SD' * has_sd}. "
        f"n is {'per group' if design.per_n == 2 else 'in total'}.",
        "80%, 95%: the n by which that share of studies has ended.",
        f"Fixed n: what a {classical} needs for the same power (+: at least), at alpha {alpha:g}",
        "  or at this design's false-positive rate, whichever is higher.",
        f"{results[0].runs:,} studies a row; Monte Carlo SE at most "
        f"{100 * max(e[key] for e in errors for key in OUTCOMES):.2f} points, and "
        f"{max(e['mean_n'] for e in errors):.2f} in mean n.",
    ]
    if capped:
        lines.append(
            f"Studies still undecided at the cap, n = {last}, count as ending there (--cap)."
        )
    if len(design.models) > 1:
        names = [analysis.name for analysis in design.analyses]
        lines.append(
            f"Scores of {' and '.join(names)} correlate at {results[0].truth.correlation:g} "
            f"(--correlation). Fixed n is for {names[0]} alone."
        )
    if dropout:
        lines += [
            "",
            f"Participants to recruit in all, if {dropout * 100:g}% drop out:",
            *_table(recruit),
        ]
    return "\n".join(lines)


def render_finding(
    design: Design, truth: Truth, finding: Finding, power: float, alpha: float
) -> str:
    """What a search found, in a sentence."""
    rates = f"power {percent(finding.power)}, false positives {percent(finding.false_positives)}"
    unit = " per group" if design.per_n == 2 and finding.setting == "max_n" else ""
    setting = f"{finding.setting}: {finding.value:g}{unit}"
    if finding.found:
        return f"For {truth.describe()}, use {setting} ({rates})."
    if finding.setting == "h1":
        what, hint = "H1 boundary", "Raise max_n or min_n"
    elif finding.power >= power:
        what, hint = "max_n", "Raise the H1 boundary, or look less often"
    else:
        what, hint = (
            f"max_n up to {finding.value:g}",
            "Raise min_n or --cap, or lower the H0 boundary",
        )
    return (
        f"For {truth.describe()}, no {what} gives power {power * 100:g}% with false positives of "
        f"at most {alpha * 100:g}%. Nearest is {setting} ({rates}). {hint}."
    )
