"""A paper's Method and Results in APA style, as Markdown."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from monitor.keys import listed
from monitor.output import phrases as words
from monitor.output.naming import QUOTED, named
from monitor.output.paper import findings
from monitor.output.paper.changes import departures
from monitor.output.paper.prose import (
    literal,
    markdown,
    markdown_table,
    past,
    plan_in_past,
    quote,
    were,
)
from monitor.output.paper.references import LABELS, SEQUENTIAL, Citations
from monitor.output.phrases import count
from monitor.output.view.flow import Loss, tally
from monitor.output.view.history import exclusion_reason
from monitor.output.view.results import Result
from monitor.output.view.write_up import Record, WriteUp, write_up
from monitor.stats.script_run import Runner
from monitor.study.state import Participant
from monitor.text import fold

_WORD = re.compile(r"[\w\\-]+")  # in Markdown, where an underscore has a backslash


def paper(record: Record, runner: Runner | None = None) -> str:
    """Method and Results. A blind study's results are withheld."""
    study, cite = write_up(record, runner), Citations()
    tables: list[findings.Table] = []
    changes = list(departures(study)) or [
        "The record showed no amendment, correction or other decision."
    ]
    paragraphs = [
        f"# {literal(study.view.title)}",
        "## Method",
        "### Participants",
        markdown(" ".join(_participants(study))),
        "### Design and Analysis",
        *_design(study, cite),
        "### Amendments, Corrections and Decisions",
        *map(markdown, changes),
        "## Results",
        *map(markdown, _results(study, tables)),
        *_tables(tables),
        *cite.section(),
    ]
    return _without_ids("\n\n".join(paragraphs), study) + "\n"


def _without_ids(text: str, study: WriteUp) -> str:
    """Typed reasons often name the participant. A very short id could as well be a word."""
    own = (person.id.rpartition("/")[2] for person in study.view.participants)
    ids = {fold(literal(id)) for id in own if len(id) > 2}

    def hide(quoted: re.Match[str]) -> str:
        return _WORD.sub(lambda word: "[id]" if fold(word[0]) in ids else word[0], quoted[0])

    return QUOTED.sub(hide, text)


def _tables(tables: list[findings.Table]) -> Iterator[str]:
    for number, table in enumerate(tables, 1):
        yield f"### Table {number}. {markdown(table.title)}"
        yield markdown_table(table.rows)


def _design(study: WriteUp, cite: Citations) -> Iterator[str]:
    first, locked = study.plans[0], study.view.plan.locked
    fixed = f"was locked on {words.day(locked)}" if locked else "had not been locked yet"
    later = " We describe it as it was then, and its changes below." if study.plans[1:] else ""
    yield (
        f"We used a sequential Bayes factor design {cite(SEQUENTIAL)}, monitored with seqmon "
        f"{version('seqmon')}. The plan {fixed} (SHA-256 `{first.sha256}`).{later}"
    )
    yield from map(markdown, plan_in_past(first.plan, study.file.names))
    sources = cite.methods([each.plan for each in study.plans])
    labels = cite.authors(LABELS[study.view.labels])
    yield f"{past(sources)} Verbal labels for the evidence were adapted from {labels}.".strip()


def _participants(study: WriteUp) -> Iterator[str]:
    flow = study.flow
    yield f"We collected data from {count(flow.with_data, 'participant')}."
    if flow.excluded:
        yield f"Of these, we excluded {count(len(flow.excluded))}{_reasons(flow.excluded)}."
    if flow.unsettled:
        unsettled = count(len(flow.unsettled))
        yield f"The data of {unsettled} of them remained unfinished or unresolved."
    if n := len(flow.surplus):
        yield (
            f"Because looks were balanced, {count(n, 'participant')} tested before the stop "
            f"{were(n)} surplus in a group or cell that was already full."
        )
    if n := len(flow.overrun):
        yield (
            f"Of the {count(flow.usable)} with usable data, {count(n)} {were(n)} overrun: their "
            "data counted only after the sample for the decision was complete, so we report them "
            "apart."
        )
    if n := len(flow.outliers):
        yield f"The plan's rule for outliers left out {count(n, 'participant')}."
    groups = Counter(person.group for person in flow.analysed)
    sizes = [
        f"{count(groups[group]) if groups[group] else 'none'} in {quote(group)}"
        for group in study.plans[-1].plan.groups
    ]
    among = f" ({named(listed(sizes), study.file.names)})" if sizes and flow.analysed else ""
    yield f"The analysed sample comprised {count(len(flow.analysed), 'participant')}{among}."
    if study.trials.dropped:
        parts = [f"{count(n, 'row')} where {past(why)}" for n, why in study.trials.dropped]
        left_out = named(listed(parts), study.file.names)
        yield f"Their data gave {count(study.trials.used, 'usable trial')}; we left out {left_out}."
    for own in study.own_flows:
        if n := sum(loss.n for loss in own.excluded):
            reasons = _in_brackets(own.excluded)
            start = f"the {count(own.sample, 'participant')} who counted"
            yield f"The analysis {quote(own.name)} excluded {count(n)} of {start}{reasons}."
    if n := len(flow.no_data):
        reasons = _reasons([p for p in flow.no_data if p.status == "excluded"], "among them ")
        yield f"Besides all these, {count(n)} {were(n)} listed but gave no data{reasons}."


def _reasons(people: Sequence[Participant], lead: str = "") -> str:
    """Only what people typed is quoted, and a rule's name says what was not met."""
    return _in_brackets(tally(exclusion_reason(person, quote) for person in people), lead)


def _in_brackets(losses: Sequence[Loss], lead: str = "") -> str:
    parts = [f"{why}, n = {n}" for n, why in losses]
    return f" ({lead}{'; '.join(parts)})" if parts else ""


def _results(study: WriteUp, tables: list[findings.Table]) -> Iterator[str]:
    """The paragraphs. The tables that they refer to are added to `tables`."""
    view, outcomes = study.view, findings.outcomes(study)
    for outcome, (_, results) in zip(outcomes, study.earlier, strict=False):
        yield outcome
        yield from _analyses(results, view.labels, tables)
    yield from outcomes[len(study.earlier) :]
    if view.blind:
        yield "Results are withheld while the study is blind."
    elif not view.in_force:
        yield "Data collection has not ended; these are interim results."
    yield from _analyses(study.results, view.labels, tables)
    if study.original:
        yield words.under_original(study.original, view.labels)


def _analyses(results: list[Result], scheme: str, tables: list[findings.Table]) -> Iterator[str]:
    several = sum(result.deciding for result in results) > 1
    deciding = "was among the deciding ones" if several else "was the deciding one"
    for previous, result in zip([None, *results], results, strict=False):
        sentences = [findings.inference(result, scheme, previous)]
        if not (previous and findings.same_data(result, previous)):
            sentences.insert(0, findings.descriptives(result))
        if len(results) > 1:
            role = deciding if result.deciding else "was reported only"
            sentences.insert(0, f"The analysis {quote(result.analysis.name)} {role}.")
        for table in (findings.descriptives_table(result), findings.effects_table(result)):
            if table and table not in tables:  # analyses may differ only in their priors
                tables.append(table)
                sentences.append(f"{table.title} are in Table {len(tables)}.")
        if result.robustness and result.robustness.holds:
            sentences.append(past(result.robustness.describe()))
        if everyone := result.everyone:
            sentences.append(
                f"Including everyone with usable data, {count(everyone.n, 'participant')} gave "
                f"{words.evidence(everyone.ln_bf10, scheme)}."
            )
        yield " ".join(filter(None, sentences))
