"""How full each group and counterbalancing cell is, and who is on the way to it."""

from collections import Counter
from itertools import product

from monitor.output.view.values import Shortage, Stratum
from monitor.study.looks import Cohort, counted
from monitor.study.placement import match
from monitor.study.state import Participant, StudyState


def strata(state: StudyState) -> tuple[Stratum, ...]:
    """Those who count, by each group and cell of the plan, whether or not looks balance them."""
    groups, cells = state.plan.groups, state.plan.stopping.cells
    if not (groups or cells):
        return ()
    sizes = Counter(
        (person.group if groups else None, person.cell if cells else None)
        for person in counted(state)
    )
    places = product(groups or (None,), cells or (None,))
    return tuple(Stratum(*place, sizes[place]) for place in places)


def shortages(cohort: Cohort, n: int) -> tuple[Shortage, ...]:
    """What the look at `n` lacks. Someone who waits is booked only where their place is known."""
    state = cohort.state
    people = state.participants.values()
    booked = Counter(_place(state, p) for p in people if p.status == "waiting" and not p.phantom)
    return tuple(
        Shortage(group, cell, missing, booked[group, cell])
        for group, cell, missing in cohort.shortage(n)
    )


def _place(state: StudyState, person: Participant) -> tuple[str | None, str | None]:
    plan = state.plan
    sources = [person, person.roster, *(rows.reading for rows in person.rows.values())]
    group = next((source.group for source in sources if source and source.group), None)
    cell = next((source.cell for source in sources if source and source.cell), None)
    groups = plan.groups if plan.stopping.unit == "per-group" else ()
    return match(group, groups), match(cell, plan.stopping.cells)
