"""Markdown for a preregistration form, and APA-style paragraphs for a paper."""

import re
from collections.abc import Callable, Sequence
from importlib.metadata import version

from monitor.output import phrases as words
from monitor.output.paper import findings
from monitor.output.paper.references import DESIGN_ANALYSIS, LABELS, SEQUENTIAL
from monitor.output.phrases import plural
from monitor.output.view import StudyView, Viewer, flow
from monitor.output.view.results import Result, analysed, results
from monitor.plan.describe import describe
from monitor.plan.load import StudyFile
from monitor.plan.schema import Plan
from monitor.planning.advice import reach_warnings
from monitor.planning.design import OUTCOMES, simulations
from monitor.planning.simulate import Result as Simulated
from monitor.planning.simulate import percent
from monitor.stats.reference import Reference
from monitor.study.state import StudyState

_SYMBOLS = r"(?<![\w\\])([tr](?=\(\d)|t(?= test)|(?:n|dz?|M|SD)(?= = )|d(?=, the))"


def _literal(text: str) -> str:
    """`text` such that Markdown shows it as it is."""
    return re.sub(r"[\\`*_<>|$~@&]|\](?=[(\[])|^#", r"\\\g<0>", words.printable(text))


def _apa(text: str) -> str:
    """Literal text with its statistical symbols in italics."""
    text = re.sub(_SYMBOLS, r"*\1*", _literal(text))
    return words.subscripts(text)


class _Citations:
    def __init__(self) -> None:
        self._used: set[Reference] = set()

    def __call__(self, *works: Reference) -> str:
        self._used.update(works)
        return f"({'; '.join(sorted({work.in_text for work in works}))})"

    def section(self) -> list[str]:
        return ["### References", *sorted(work.entry for work in self._used)]


def _sources(plan: Plan, cite: _Citations, lead: str) -> str:
    """`lead` and the papers that define the plan's Bayes factors, if their kinds name any."""
    works = [analysis.reference for analysis in plan.analyses if analysis.reference]
    return f"{lead} {cite(*works)}" if works else ""


def _rule(plan: Plan) -> list[str]:
    return [_apa(line) for line in describe(plan).splitlines()]


def preregistration(title: str, plan: Plan, simulated: Sequence[Simulated] | str, seed: int) -> str:
    """The rule, how it behaves in `simulated` studies or why there are none, and its hash."""
    cite = _Citations()
    sources = _sources(plan, cite, ", with Bayes factors as defined in earlier work")
    if isinstance(simulated, str):
        design = [_literal(simulated)]
    else:
        design = _design_analysis(plan, simulated, seed, cite)
    paragraphs = [
        f"## Preregistration: {_literal(title)}",
        "### Sampling and analysis plan",
        f"We will use a sequential Bayes factor design {cite(SEQUENTIAL)}{sources}.",
        *_rule(plan),
        "Participants tested after the stop will be reported apart and will not change the "
        "decision. Later exclusions and amendments will be logged with their reasons, and the "
        "results reported both as monitored and as corrected.",
        "### Design analysis",
        *design,
        "### Identity of the plan",
        f"The rule will be applied by seqmon {version('seqmon')}. The SHA-256 of the plan is "
        f"`{plan.sha256}`.",
        *cite.section(),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _design_analysis(
    plan: Plan, simulated: Sequence[Simulated], seed: int, cite: _Citations
) -> list[str]:
    unit = " per group" if plan.stopping.unit == "per-group" else ""
    last = simulated[0].looks[-1]
    table = [
        f"| Truth | For H1 | For H0 | Undecided at {last} | Mean *n*{unit} | 80% end by |",
        "|---|---:|---:|---:|---:|---:|",
        *(
            f"| {row.truth.describe()} | {' | '.join(percent(row.share(x)) for x in OUTCOMES)} | "
            f"{row.mean_n:.1f} | {row.n_quantile(0.8)} |"
            for row in simulated
        ),
    ]
    return [
        f"We simulated {simulated[0].runs:,} studies under each truth, with seed {seed}, in a "
        f"Bayes factor design analysis {cite(DESIGN_ANALYSIS)}. "
        f"{_apa(_assumptions(plan, simulated))}",
        "\n".join(table),
        *map(_apa, reach_warnings(plan)),
    ]


def _assumptions(plan: Plan, simulated: Sequence[Simulated]) -> str:
    models = simulations(plan)
    sentences = [
        f"The effect is {' or '.join(dict.fromkeys(model.meaning for model in models))}.",
        "With no effect, a stop for H1 is a false positive.",
    ]
    sentences += dict.fromkeys(model.assumption for model in models if model.assumption)
    if any(row.truth.effect_sd for row in simulated):
        sentences.append("With ±, each study drew its effect from a normal with that SD.")
    if len(models) > 1:
        correlation = simulated[0].truth.correlation
        sentences.append(f"Scores of the deciding analyses correlated at {correlation:g}.")
    if (last := simulated[0].looks[-1]) != plan.stopping.max_n:
        sentences.append(f"Studies were followed to n = {last} only, and count as ending there.")
    return " ".join(sentences)


def paper(file: StudyFile, state: StudyState, original: Callable[[], StudyState]) -> str:
    """Method and results. A blind study has the method only."""
    viewer = Viewer(file, state)
    cite, view, plan = _Citations(), viewer.study(), state.plan
    hashes = ", then ".join(f"`{each.sha256}`" for each in state.plans)
    amended = " The plan is described as last changed." if len(state.plans) > 1 else ""
    method = [
        f"We used a sequential Bayes factor design {cite(SEQUENTIAL)}, monitored with seqmon "
        f"{version('seqmon')} (plan SHA-256 {hashes}). Bayes factors follow "
        f"{_sources(plan, cite, 'earlier definitions') or 'the plan'}, and their verbal labels are "
        f"adapted from an earlier scheme {cite(LABELS[file.labels])}.{amended}",
        *(_rule(plan) if len(plan.analyses) > 1 else [" ".join(_rule(plan))]),
    ]
    outcome = [words.decision(stop, view.unit, file.labels) for stop in view.stops]
    if not view.in_force:
        outcome.append(
            "Results are withheld while the study is blind."
            if view.blind
            else "Data collection has not ended; these are interim results."
        )
    found = results(viewer)
    paragraphs = [
        f"## {_literal(view.title)}",
        "### Method",
        *method,
        _apa(" ".join([_sample(state, view), *flow.deviations(state, view)])),
        "### Results",
        _apa(" ".join(outcome)),
        *(_apa(_findings(result, file.labels, named=len(found) > 1)) for result in found),
    ]
    if first := viewer.original(original):
        paragraphs.append(_apa(words.under_original(first, file.labels)))
    return "\n\n".join([*paragraphs, *cite.section()]) + "\n"


def _sample(state: StudyState, view: StudyView) -> str:
    counts, found = view.counts, plural(len(view.participants), "participant")
    text = f"Of {found}, {len(analysed(state))} entered the analysis."
    excluded = [p for p in state.participants.values() if p.status == "excluded" and not p.phantom]
    decided = sum(bool(person.exclusion or person.erased) for person in excluded)
    kinds = (len(excluded) - decided, "under the plan's rules"), (decided, "by a logged decision")
    if excluded:
        text += f" We excluded {' and '.join(f'{n} {how}' for n, how in kinds if n)}."
    if open_ := len(view.participants) - view.current.n - counts["excluded"]:
        text += f" The data of {open_} remained incomplete or unresolved."
    return text


def _findings(result: Result, scheme: str, *, named: bool) -> str:
    found, role = result.analysed, "" if result.deciding else " (reported only)"
    sentences = [
        f"Analysis {result.analysis.name}{role}." if named else "",
        findings.descriptives(result),
        findings.inference(result, scheme),
    ]
    if result.robustness and result.robustness.holds:
        sentences.append(result.robustness.describe())
    if result.everyone.n != found.n:
        everyone = words.evidence(result.everyone.ln_bf10, scheme)
        sentences.append(f"With the overrun ({result.everyone.n} in total), {everyone}.")
    return " ".join(filter(None, sentences))
