"""Who is left out, and the group and counterbalancing cell of everyone else."""

from monitor.globs import glob_matches
from monitor.numerals import label_key
from monitor.plan.schema import Plan
from monitor.score.participants import judged
from monitor.score.reading import Reading
from monitor.score.steps.min_trials import TOO_FEW
from monitor.study.causes import Cause
from monitor.study.state import Participant
from monitor.study.verdict import Verdict, held, waiting


def exclusion(plan: Plan, person: Participant) -> Verdict | None:
    """The verdict on someone whom a person, the roster or the plan leaves out by their id."""
    if person.exclusion:
        return Verdict("excluded", person.exclusion, "by_person")
    if person.roster and person.roster.exclude:
        return Verdict("excluded", f"Roster: {person.roster.exclude}", "by_roster")
    for pattern in plan.data.exclude:
        ids = person.id, person.id.partition("/")[2] or person.id  # with and without the site
        if any(glob_matches(id, pattern) for id in ids):
            return Verdict("excluded", f"The plan excludes ids like {pattern}", "by_plan")
    return None


def placed(plan: Plan, person: Participant, reading: Reading, verdict: Verdict) -> Verdict:
    """The verdict with a group and a cell, or what the roster has against it."""
    row, roster = person.roster, plan.data.roster
    if roster and row is None:
        if person.counts:
            return misplaced(person, f"No longer listed in {roster.file}.")
        return waiting("unlisted", f"Waits until listed in {roster.file}.")
    if roster and row and row.problem:
        return misplaced(person, row.problem)
    reading = judged(plan, reading, row)
    if roster and row and not row.ready:
        if person.counts:
            return misplaced(person, f"{roster.file} no longer marks them as ready.")
        return waiting("not_ready", f"Waits until {roster.file} marks them as ready.")
    if reading.problem:
        return misplaced(person, reading.problem)
    if reading.shortfall:
        excluded = fell_short(reading)
        excluded.group, excluded.cell = person.group, person.cell
        return excluded
    group, cell = (row and row.group) or reading.group, (row and row.cell) or reading.cell
    cells = plan.stopping.cells
    for what, found, labels in (
        ("group", group, plan.groups),
        ("counterbalancing cell", cell, cells),
    ):
        if labels and match(found, labels) is None:
            return misplaced(
                person,
                f"The {what} is {repr(found) if found else 'empty'}, which is not one of "
                f"{', '.join(labels)}. Correct it.",
            )
    verdict.group, verdict.cell = match(group, plan.groups) or group, match(cell, cells) or cell
    return verdict


def fell_short(reading: Reading) -> Verdict:
    """Exclude someone who fails a rule of `require`, or has too few usable trials."""
    cause: Cause = "too_few_trials" if reading.rule in (TOO_FEW, None) else "requirement"
    # A blank line or template is someone who is only booked.
    alert = not reading.uncoded
    return Verdict("excluded", reading.shortfall, cause, alert=alert, rule=reading.rule)


def misplaced(person: Participant, problem: str) -> Verdict:
    """Hold someone until their line on the roster, or their group or cell, is mended."""
    verdict = held("roster", problem)
    verdict.group, verdict.cell = person.group, person.cell
    if person.counts:
        verdict.counts, verdict.reason = True, f"{problem} They go on counting as before."
    return verdict


def match(found: str | None, labels: tuple[str, ...]) -> str | None:
    """The plan's spelling of a label."""
    return next((x for x in labels if found and label_key(x) == label_key(found)), None)
