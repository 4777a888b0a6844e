"""`seqmon bf`: Bayes factors from summary statistics, with no study file."""

import json
import math
from pathlib import Path
from typing import Annotated, Any

import typer

from monitor.cli.bf_table import print_table
from monitor.errors import UsageError
from monitor.output.table import text_table
from monitor.stats.api import require_standardised
from monitor.stats.labels import DEFAULT_SCHEME, SCHEMES, format_bf, label
from monitor.stats.model import Model, Summary
from monitor.stats.posterior import posterior
from monitor.stats.priors import EvidenceError, parse_prior
from monitor.stats.robustness import robustness

_DEFAULT_PRIORS = {"binomial": "beta:1,1", "correlation": "stretched-beta:1"}
# The option that names each form of data -> the others that may go with it.
_FORMS = {
    "t": {"n", "n2"},
    "mean": {"n", "n2", "sd", "se", "mean2", "sd2", "against"},
    "successes": {"n", "against"},
    "r": {"n"},
    "table": set(),
}


def _data(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Data", show_default=False)


def bf(
    t: Annotated[float | None, _data("The t statistic.", "--t")] = None,
    n: Annotated[int | None, _data("Participants, or the first group's.", "--n", "--n1")] = None,
    n2: Annotated[int | None, _data("Participants in the second group.", "--n2")] = None,
    mean: Annotated[float | None, _data("The mean, or mean difference.", "--mean")] = None,
    sd: Annotated[float | None, _data("Its SD; pooled, unless --sd2 is given.", "--sd")] = None,
    se: Annotated[float | None, _data("Its standard error, in place of --sd.", "--se")] = None,
    mean2: Annotated[float | None, _data("The second group's mean.", "--mean2")] = None,
    sd2: Annotated[float | None, _data("The second group's SD.", "--sd2")] = None,
    successes: Annotated[int | None, _data("Successes among --n.", "--successes")] = None,
    r: Annotated[float | None, _data("Pearson's correlation.", "--r")] = None,
    against: Annotated[float | None, _data("H0's mean (0) or proportion (0.5).")] = None,
    table: Annotated[
        Path | None, _data("A CSV file (- for standard input) with columns t, n1 and more.")
    ] = None,
    prior: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FAMILY:VALUES",
            help="Repeat to compare. Such as cauchy:0.707 (the default), normal:1, uniform:0,1, "
            "point:0.5, t:0.102,3,location=0.35, normal:500,units=raw, csibra-fixed:0.2,0.3, "
            "beta:1,1, stretched-beta:1.",
        ),
    ] = None,
    alternative: Annotated[str, typer.Option(help="two-sided, greater or less.")] = "two-sided",
    labels: Annotated[str, typer.Option(help=f"{', '.join(SCHEMES)}.")] = DEFAULT_SCHEME,
    prior_odds: Annotated[
        float | None, typer.Option(help="Odds of H1 to H0 before the data; gives those after.")
    ] = None,
    boundary: Annotated[
        float | None,
        typer.Option(
            "--robustness",
            metavar="BOUNDARY",
            help="Vary the prior's scale, and say where BF10 is beyond BOUNDARY or its inverse.",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Bayes factors from summary statistics.

    For example: seqmon bf --t 3.1 --n 21 --prior cauchy:medium --prior normal:1
    """
    options: dict[str, Any] = {
        **{"t": t, "n": n, "n2": n2, "mean": mean, "sd": sd, "se": se, "mean2": mean2},
        **{"sd2": sd2, "successes": successes, "r": r, "against": against, "table": table},
    }
    given = {name: value for name, value in options.items() if value is not None}
    test = _test_of(given)
    if prior_odds is not None and not 0 < prior_odds < math.inf:
        raise UsageError("--prior-odds must be a number above 0.")
    if boundary is not None and not 1 <= boundary < math.inf:
        raise UsageError("--robustness takes a boundary of 1 or more, such as 5.")
    try:
        label(0, labels)
        priors = [parse_prior(p) for p in prior or [_DEFAULT_PRIORS.get(test, "cauchy:medium")]]
        models = [Model(test, each, alternative, against) for each in priors]
        if table is not None:
            if len(priors) > 1 or as_json or prior_odds or boundary:
                raise UsageError(
                    "--table prints CSV, and takes only one --prior and --alternative."
                )
            return print_table(table, priors[0], alternative)
        summary = _summary(given, models)
        results = [_result(model, summary, labels, prior_odds, boundary) for model in models]
    except EvidenceError as error:
        raise UsageError(str(error)) from None
    found = {"test": test, "n": n, "n2": n2, "t": models[0].t(summary) if t is None else t}
    if as_json:
        typer.echo(json.dumps({**found, "results": results}))
    else:
        _print_results(found, results)


def _test_of(given: dict[str, Any]) -> str:
    """The test that these options ask for."""
    forms = [name for name in _FORMS if name in given]
    if len(forms) != 1:
        raise UsageError(
            "Give one of --t, --mean, --successes, --r or --table. "
            "For example: seqmon bf --t 3.1 --n 21"
        )
    if extra := sorted(given.keys() - _FORMS[forms[0]] - {forms[0]}):
        raise UsageError(f"--{extra[0]} does not go with --{forms[0]}.")
    if "se" in given and given.keys() & {"sd", "sd2"}:
        raise UsageError("Give the SD or the standard error, not both.")
    for name, needed in [("mean2", "n2"), ("sd2", "n2"), ("sd2", "sd"), ("n2", "n")]:
        if name in given and needed not in given:
            raise UsageError(f"--{name} needs --{needed}.")
    for name, value in given.items():
        if name != "table" and not abs(value) < 1e100:
            raise UsageError(f"--{name} must be a number of ordinary size.")
        if name in ("sd", "sd2", "se") and value < 0:
            raise UsageError(f"--{name} cannot be negative.")
    tests = {"successes": "binomial", "r": "correlation"}
    return tests.get(forms[0], "two-sample" if "n2" in given else "one-sample")


def _summary(given: dict[str, Any], models: list[Model]) -> Summary:
    n, n2 = given.get("n"), given.get("n2")
    if n is None:
        if "se" not in given or any(getattr(m.prior, "likelihood", "") != "normal" for m in models):
            raise UsageError("Give the number of participants with --n.")
        n = 2  # a normal likelihood depends on the standard error alone
    if "t" in given:
        for model in models:
            require_standardised(model)
        return Summary.from_t(given["t"], n, n2)
    if "successes" in given:
        return Summary.from_counts(given["successes"], n)
    if "r" in given:
        return Summary(n, r=given["r"])
    sizes, sd = Summary.from_t(0, n, n2), given.get("sd", math.nan)
    if "se" in given:
        sd = given["se"] * math.sqrt(sizes.size)
    elif "sd2" in given and sizes.df > 0:
        sd = math.sqrt(((n - 1) * sd**2 + (sizes.n2 - 1) * given["sd2"] ** 2) / sizes.df)
    mean = given["mean"] - given.get("mean2", 0)
    if any(m.prior.log10_times and abs(mean - m.null) > 3 for m in models):
        raise UsageError(
            f"A mean of {mean:g} is not a difference of log10 looking times, which the csibra "
            "models need. Take log10 of each time before you subtract."
        )
    return Summary(n, mean, sd, n2)


def _result(
    model: Model, summary: Summary, labels: str, odds: float | None, boundary: float | None
) -> dict[str, Any]:
    ln_bf10, after = model.ln_bf10(summary), posterior(model, summary)
    result: dict[str, Any] = {
        "prior": model.prior.describe(),
        "alternative": model.direction,
        "ln_bf10": ln_bf10,
        "log10_bf10": ln_bf10 / math.log(10),
        "bf10": math.exp(ln_bf10) if abs(ln_bf10) < 700 else None,
        "label": label(ln_bf10, labels),
        "posterior": {key: getattr(after, key) for key in ("parameter", "mean", "median", "hdi")},
    }
    ln_odds = math.log(odds or 1)
    if odds:
        result["ln_posterior_odds"] = ln_bf10 + ln_odds
    if boundary:
        bound = math.log(boundary)
        varied = robustness(model, summary, (-bound - ln_odds, bound - ln_odds))
        result["robustness"] = {
            "parameter": varied.parameter,
            "scales": varied.scales.tolist(),
            "ln_bf10": varied.ln_bf10.tolist(),
            "outcome": varied.outcome,
            "holds": varied.holds and [end if end < math.inf else None for end in varied.holds],
            "text": varied.describe(),
        }
    return result


def _print_results(found: dict[str, Any], results: list[dict[str, Any]]) -> None:
    test = {"one-sample": "one-sample or paired"}.get(found["test"], found["test"])
    heading = f"{test.capitalize()} test"
    if found["n"]:
        heading += f", n = {found['n']}" + (f" + {found['n2']}" if found["n2"] else "")
    typer.echo(heading + ("" if found["t"] is None else f", t = {found['t']:.4g}") + "\n")
    rows = []
    for result in results:
        after, ln_bf10 = result["posterior"], result["ln_bf10"]
        row = {"Prior": result["prior"], "H1": result["alternative"]}
        row |= {"BF10": format_bf(ln_bf10), "BF01": format_bf(-ln_bf10)}
        if "ln_posterior_odds" in result:
            row["Posterior odds"] = format_bf(result["ln_posterior_odds"])
        row["Evidence"] = result["label"].replace(" evidence for", " for")
        mean, low, high = _alike(after["mean"], *after["hdi"])
        interval = "(fixed by the prior)" if len(set(after["hdi"])) == 1 else f"[{low}, {high}]"
        row["Posterior mean [95% HDI]"] = f"{after['parameter']} {mean} {interval}"
        rows.append(row)
    typer.echo("\n".join(text_table(list(rows[0]), [list(row.values()) for row in rows])))
    for result in results:
        if varied := result.get("robustness"):
            typer.echo(f"\n{result['prior']}: {varied['text']}")
            for scale, value in list(zip(varied["scales"], varied["ln_bf10"], strict=True))[::5]:
                typer.echo(f"  {varied['parameter']} {scale:<8.3g} BF10 {format_bf(value)}")


def _alike(mean: float, low: float, high: float) -> list[str]:
    """An estimate and its interval, to the decimals that the interval's width calls for."""
    decimals = max(0, 2 - math.floor(math.log10(high - low or abs(mean) or 1)))
    return [f"{value:.{decimals}f}" for value in (mean, low, high)]
