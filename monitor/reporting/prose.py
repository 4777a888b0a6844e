"""Markdown for a preregistration form, and APA-style paragraphs for a paper."""

import re
from collections.abc import Callable, Sequence
from importlib.metadata import version

from monitor.evidence.labels import format_bf
from monitor.evidence.priors import Cauchy, EffectPrior
from monitor.planning.simulate import Result as Simulated
from monitor.protocol.describe import describe
from monitor.protocol.load import StudyFile
from monitor.protocol.schema import Analysis, Plan
from monitor.reporting import flow, words
from monitor.reporting.references import REFERENCES
from monitor.reporting.results import Result, analysed, estimate, results, statistics
from monitor.reporting.view import View, build_view, original_view
from monitor.reporting.words import number, plural
from monitor.study.state import StudyState


def _literal(text: str) -> str:
    """`text` such that Markdown shows it as it is."""
    return re.sub(r"[\\`*_<>|$~@&]|\](?=[(\[])|^#", r"\\\g<0>", words.printable(text))


def _apa(text: str) -> str:
    """Literal text with its statistical symbols in italics."""
    text = re.sub(r"(?<![\w\\])(t(?=\(\d| test)|(?:n|d|r|M|SD)(?= = ))", r"*\1*", _literal(text))
    return text.replace("BF10", "BF₁₀").replace("BF01", "BF₀₁")


class _Citations:
    def __init__(self) -> None:
        self._used: set[str] = set()

    def __call__(self, *keys: str) -> str:
        self._used.update(keys)
        return f"({'; '.join(sorted({REFERENCES[key][0] for key in keys}))})"

    def section(self) -> list[str]:
        return ["### References", *sorted({REFERENCES[key][1] for key in self._used})]


def _source(analysis: Analysis) -> str:
    """The paper that defines this Bayes factor."""
    prior = analysis.model.prior
    if not isinstance(prior, EffectPrior):
        return analysis.test if analysis.test in ("binomial", "correlation") else "csibra"
    if prior.units == "raw":
        return "raw"
    return "default" if isinstance(prior, Cauchy) and not prior.location else "informed"


def _rule(plan: Plan) -> list[str]:
    return [_apa(line) for line in describe(plan).splitlines()]


def preregistration(title: str, plan: Plan, simulated: Sequence[Simulated], seed: int) -> str:
    """The rule, how it behaves in `simulated` studies, and the plan's hash."""
    cite = _Citations()
    sources = cite(*map(_source, plan.analyses))
    unit = " per group" if plan.stopping.unit == "per-group" else ""
    last = simulated[0].looks[-1]
    table = [
        f"| Truth | For H1 | For H0 | Undecided at {last} | Mean *n*{unit} | 80% end by |",
        "|---|---:|---:|---:|---:|---:|",
        *(
            f"| {row.truth.describe()} | {row.share('h1'):.1%} | {row.share('h0'):.1%} | "
            f"{row.share('max_n'):.1%} | {row.mean_n:.1f} | {row.n_quantile(0.8)} |"
            for row in simulated
        ),
    ]
    meanings = {
        "binomial": "the proportion minus its null value",
        "correlation": "the correlation",
    }
    effect = meanings.get(plan.analyses[plan.deciding[0]].test, "Cohen's *d* of normal scores")
    paragraphs = [
        f"## Preregistration: {_literal(title)}",
        "### Sampling and analysis plan",
        f"We will use a sequential Bayes factor design {cite('sequential')}, with Bayes factors as "
        f"defined in earlier work {sources}.",
        *_rule(plan),
        "Participants tested after the stop will be reported apart and will not change the "
        "decision. Later exclusions and amendments will be logged with their reasons, and the "
        "results reported both as monitored and as corrected.",
        "### Design analysis",
        f"We simulated {simulated[0].runs:,} studies under each truth, with seed {seed}, in a "
        f"Bayes factor design analysis {cite('design')}. The effect is {effect}. "
        "With no effect, a stop for H1 is a false positive.",
        "\n".join(table),
        "### Identity of the plan",
        f"The rule will be applied by seqmon {version('seqmon')}. The SHA-256 of the plan is "
        f"`{plan.sha256}`.",
        *cite.section(),
    ]
    return "\n\n".join(paragraphs) + "\n"


def paper(file: StudyFile, state: StudyState, original: Callable[[], StudyState]) -> str:
    """Method and results. A blind study has the method only."""
    cite, view, plan = _Citations(), build_view(file, state), state.plan
    hashes = ", then ".join(f"`{each.sha256}`" for each in state.plans)
    method = [
        f"We used a sequential Bayes factor design {cite('sequential')}, monitored with seqmon "
        f"{version('seqmon')} (plan SHA-256 {hashes}).",
        *_rule(plan),
        f"Bayes factors follow earlier definitions {cite(*map(_source, plan.analyses))} and are "
        f"described with conventional labels {cite(file.labels)}.",
    ]
    outcome = [words.decision(stop, view["unit"], file.labels) for stop in view["stops"]]
    if not view["in_force"]:
        outcome.append(
            "Results are withheld while the study is blind."
            if view["blind"]
            else "Data collection has not ended; these are interim results."
        )
    found = results(state)
    paragraphs = [
        f"## {_literal(view['title'])}",
        "### Method",
        " ".join(method),
        _apa(" ".join([_sample(state, view), *flow.deviations(state, view)])),
        "### Results",
        _apa(" ".join(outcome)),
        *(_apa(_findings(result, file.labels, named=len(found) > 1)) for result in found),
    ]
    if first := original_view(state, original):
        paragraphs.append(_apa(words.under_original(first, file.labels)))
    return "\n\n".join([*paragraphs, *cite.section()]) + "\n"


def _sample(state: StudyState, view: View) -> str:
    counts, found = view["counts"], plural(len(view["participants"]), "participant")
    text = f"Of {found}, {len(analysed(state))} entered the analysis."
    if counts["excluded"]:
        text += f" We excluded {counts['excluded']}."
    if open_ := len(view["participants"]) - view["current"]["n"] - counts["excluded"]:
        text += f" The data of {open_} remained incomplete or unresolved."
    return text


def _findings(result: Result, scheme: str, *, named: bool) -> str:
    found, lead = result.analysed, f"{result.analysis.name}: " if named else ""
    if found.ln_bf10 is None:
        return f"{lead}{found.error}"
    sentences = []
    if result.analysis.test != "binomial":
        listed = "; ".join(
            f"{column.name}, M = {number(column.mean)}, SD = {number(column.sd)}"
            for column in result.conditions + result.scores
        )
        sentences.append(f"The scores were as follows: {listed}.")
    sentences.append(
        f"The {plural(found.n, 'participant')} analysed gave "
        f"{statistics(result)}{words.evidence(found.ln_bf10, scheme)}."
    )
    sentences.append(estimate(result))
    if result.opposite is not None:
        sentences.append(f"In the opposite direction, BF10 = {format_bf(result.opposite)}.")
    if result.robustness and result.robustness.holds:
        sentences.append(result.robustness.describe())
    if result.everyone.n != found.n:
        everyone = words.evidence(result.everyone.ln_bf10, scheme)
        sentences.append(f"With the overrun ({result.everyone.n} in total), {everyone}.")
    return lead + " ".join(filter(None, sentences))
