"""What became of every file and participant, in steps that add up."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from monitor.output.phrases import plural
from monitor.output.view.exclusions import latest_reading, own_exclusion
from monitor.output.view.history import exclusion_reason
from monitor.output.view.viewer import Viewer
from monitor.study.looks import outliers_among
from monitor.study.state import Participant, StudyState
from monitor.text import fold

_FILES = {"waiting": "unfinished", "missing": "no longer in the folder"}


class Loss(NamedTuple):
    """So many went no further, for one reason."""

    n: int
    reason: str


class Step(NamedTuple):
    """A box of the flow. Its total less its losses is the next box's total."""

    total: int
    name: str
    losses: list[Loss]


@dataclass(frozen=True)
class Flow:
    """Every participant is in exactly one of these lists."""

    no_data: list[Participant]  # on the roster only
    excluded: list[Participant]
    unsettled: list[Participant]  # held or waiting, and not counted
    surplus: list[Participant]  # came before the stop, to a group or cell that was full
    overrun: list[Participant]
    outliers: list[Participant]  # of the first deciding analysis; none is known while blind
    analysed: list[Participant]
    elsewhere: int  # ids in the files that belong to other experiments, and to none of the lists

    @property
    def usable(self) -> int:
        """How many count."""
        return sum(map(len, (self.surplus, self.overrun, self.outliers, self.analysed)))

    @property
    def with_data(self) -> int:
        """How many gave data."""
        return self.usable + len(self.excluded) + len(self.unsettled)

    def steps(self, *, stopped: bool) -> list[Step]:
        """From those who were listed to those who were analysed."""
        excluded = (f"excluded: {exclusion_reason(person)}" for person in self.excluded)
        left_out = [
            Loss(len(self.surplus), "surplus in a full group or cell"),
            Loss(len(self.overrun), "overrun"),
            Loss(len(self.outliers), "left out as outlying"),
        ]
        unsettled = tally(person.status for person in self.unsettled)
        steps = [
            Step(self.with_data, "with data", [*tally(excluded), *unsettled]),
            Step(self.usable, "with usable data", [loss for loss in left_out if loss.n]),
            Step(len(self.analysed), "analysed" if stopped else "analysed so far", []),
        ]
        if not self.no_data:
            return steps
        absent = tally(
            f"without data: {exclusion_reason(p)}" if p.status == "excluded" else "without data"
            for p in self.no_data
        )
        return [Step(self.with_data + len(self.no_data), "listed", absent), *steps]


def tally(reasons: Iterable[str]) -> list[Loss]:
    """The commonest first. Reasons that differ in case, spacing or a full stop are one."""
    spellings: dict[str, Counter[str]] = {}
    for reason in reasons:
        spelling = " ".join(reason.split()).rstrip(".")
        spellings.setdefault(fold(spelling), Counter())[spelling] += 1
    losses = [Loss(seen.total(), seen.most_common(1)[0][0]) for seen in spellings.values()]
    return sorted(losses, key=lambda loss: -loss.n)


def flow(viewer: Viewer) -> Flow:
    """Sort the study's participants by how far they came."""
    state = viewer.state
    people = state.participants.values()
    elsewhere = sum(person.phantom and person.cause == "other_experiment" for person in people)
    found = Flow([], [], [], [], [], [], [], elsewhere)
    outlying, surplus = viewer.outlying(), _surplus(state)
    others = (person for person in people if person.rank is None and not person.phantom)
    for person in [*state.order, *others]:
        if not person.counts:
            tested = person.rank is not None or person.rows or person.lost_from or person.erased
            with_data = found.excluded if person.status == "excluded" else found.unsettled
            (with_data if tested else found.no_data).append(person)
        elif person.overrun:
            (found.surplus if person.serial in surplus else found.overrun).append(person)
        else:
            (found.outliers if person.serial in outlying else found.analysed).append(person)
    return found


class OwnFlow(NamedTuple):
    """What a further analysis makes of the `sample` from which the first one starts too."""

    name: str
    sample: int
    excluded: list[Loss]
    outliers: int  # none is known while blind

    def steps(self) -> list[Step]:
        """From the sample to those who were analysed."""
        losses = [Loss(n, f"excluded: {reason}") for n, reason in self.excluded]
        losses += [Loss(self.outliers, "left out as outlying")] if self.outliers else []
        left = self.sample - sum(loss.n for loss in losses)
        return [Step(self.sample, "in the sample", losses), Step(left, "in this analysis", [])]


def own_flows(viewer: Viewer) -> list[OwnFlow]:
    """Each analysis that leaves someone out, but for the one that `flow` follows."""
    plan, sample, found = viewer.state.plan, viewer.sample(), []
    for index, analysis in enumerate(plan.analyses):
        if index != plan.deciding[0]:
            excluded = tally(filter(None, (own_exclusion(plan, index, p) for p in sample)))
            outliers = [] if viewer.hidden else outliers_among(plan, index, sample)
            found.append(OwnFlow(analysis.name, len(sample), excluded, len(outliers)))
    return [each for each in found if each.excluded or each.outliers]


def _surplus(state: StudyState) -> set[int]:
    """Those whom a balanced stop passed over, though they came before its last member."""
    rule = state.plan.stopping
    if not (state.stopped and state.stops[-1].look and (rule.cells or rule.unit == "per-group")):
        return set()
    last = max((state.participants[serial].rank or 0 for serial in state.members), default=0)
    return {person.serial for person in state.order[:last]} - state.members - state.late


def file_steps(state: StudyState) -> list[Step]:
    """From the files that were seen to those that are read now."""
    files = [file for file in state.files.values() if not file.erased]
    fates = ("set aside" if file.aside else state.file_standing(file)[0] for file in files)
    unread = [_FILES.get(fate, fate) for fate in fates if fate != "read"]
    lost = tally(unread)
    return [Step(len(files), "seen", lost), Step(len(files) - len(unread), "read", [])]


class Trials(NamedTuple):
    """How many trials the first deciding analysis used, and the rows that each step left out."""

    used: int
    dropped: list[Loss]


def trials_of(state: StudyState, people: Sequence[Participant]) -> Trials:
    """The steps' counts, summed over these participants."""
    plan, index = state.plan, state.plan.deciding[0]
    data = plan.measure(index)
    reasons = data.reasons(plan.analyses[index])
    readings = [reading for person in people if (reading := latest_reading(plan, person))]
    dropped: Counter[str] = Counter()
    for reading in readings:
        dropped.update(reading.dropped)
    losses = [
        Loss(n, reasons.get(rule, f"the rule “{rule}” applied")) for rule, n in dropped.items()
    ]
    if data.value and not data.value.wide:  # only then is a row one trial
        losses.append(
            Loss(sum(x.uncompared for x in readings), "the condition is not in the analysis")
        )
        losses.append(Loss(sum(x.unused for x in readings), "there is no value to analyse"))
    return Trials(sum(reading.usable for reading in readings), [x for x in losses if x.n])


def checks(state: StudyState, people: Sequence[Participant]) -> list[str]:
    """Completeness and balance of these participants' data."""
    readings = [person.accepted for person in people if person.accepted]
    if not readings:
        return []
    rows, trials = [reading.rows for reading in readings], state.plan.data.trials
    found = [f"Rows per participant: median {median(rows):g}, range {min(rows)} to {max(rows)}."]
    if short := sum(count < (trials or 0) for count in rows):
        found.append(f"With fewer than the planned {trials}: {plural(short, 'participant')}.")
    for name, labels in (("group", [p.group for p in people]), ("cell", [p.cell for p in people])):
        if counts := Counter(filter(None, labels)):
            listed = ", ".join(f"{label} {count}" for label, count in sorted(counts.items()))
            found.append(f"Participants by {name}: {listed}.")
    if questioned := sum(person.blocks_looks for person in people):
        found.append(f"Counted with an open question: {plural(questioned, 'participant')}.")
    return found
