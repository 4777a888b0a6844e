"""Who is left out, and the group and counterbalancing cell of everyone else."""

from monitor.globs import glob_matches
from monitor.numerals import label_key
from monitor.plan.schema import Plan
from monitor.score.reading import Reading
from monitor.study.files import command
from monitor.study.state import Participant
from monitor.study.verdict import Verdict


def exclusion(plan: Plan, person: Participant) -> str | None:
    """Why a person, the roster or the plan leaves this participant out."""
    if person.exclusion:
        return person.exclusion
    if person.roster and person.roster.exclude:
        return f"Roster: {person.roster.exclude}"
    for pattern in plan.data.exclude:
        ids = person.id, person.id.partition("/")[2] or person.id  # with and without the site
        if any(glob_matches(id, pattern) for id in ids):
            return f"The plan excludes ids like {pattern}"
    return None


def placed(plan: Plan, person: Participant, reading: Reading, verdict: Verdict) -> Verdict:
    """The verdict with a group and a cell, or the reason why there are none."""
    row, problem = person.roster, None
    if plan.data.roster and not person.counts and (row is None or row.problem):
        if row is None:
            return Verdict("waiting", f"Waits until listed in {plan.data.roster.file}.")
        return Verdict("held", row.problem, alert=True)
    if plan.data.roster and (row is None or row.problem):
        problem = row.problem if row else f"No longer listed in {plan.data.roster.file}."
    group, cell = (row and row.group) or reading.group, (row and row.cell) or reading.cell
    verdict.group, verdict.cell = group, cell
    for what, found, labels in (("group", group, plan.groups), ("cell", cell, plan.stopping.cells)):
        if labels:
            label = match(found, labels)
            setattr(verdict, what, label)
            if label is None and not problem:
                name = "counterbalancing cell" if what == "cell" else what
                problem = (
                    f"The {name} is {repr(found) if found else 'empty'}, which is not one of "
                    f"{', '.join(labels)}. Correct it, or run {command('exclude', person.id)}."
                )
    if not problem:
        return verdict
    reason = problem + (" They go on counting as before." if person.counts else "")
    return Verdict("held", reason, person.counts, True, group=person.group, cell=person.cell)


def match(found: str | None, labels: tuple[str, ...]) -> str | None:
    """The plan's spelling of a label."""
    return next((x for x in labels if found and label_key(x) == label_key(found)), None)
