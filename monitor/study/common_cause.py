"""When most files are held for one cause, or everyone is excluded, the study file is more likely
wrong than they are."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from monitor.read.problems import Problem
from monitor.study.census import FEWEST
from monitor.study.draft import Draft
from monitor.study.events.rulings import Notice
from monitor.study.placement import exclusion
from monitor.study.rows import present_readings, trouble_of
from monitor.study.state import File, Participant, StudyState

NOTICE = "common cause"
_ALL_EXCLUDED = "all excluded"
_BY_THE_PLAN = ("requirement", "too_few_trials", "other_experiment", "by_roster")


class Troubles:
    """Who and what cannot be read, kept up to date from those that change."""

    def __init__(self, state: StudyState) -> None:
        self.state = state
        self._files: dict[int, Problem] = {}
        self._people: dict[int, Problem] = {}

    def update(self, files: Iterable[int], people: Iterable[int]) -> None:
        """Take in these files and participants as they are now."""
        for file in (self.state.files[serial] for serial in files):
            trouble = file.trouble if _in_use(file) else None
            _enter(self._files, file.serial, trouble, unfinished=file.unfinished)
        for person in (self.state.participants[serial] for serial in people):
            trouble, unfinished = trouble_of(self.state, person)
            if trouble and exclusion(self.state.plan, person):
                trouble = None
            _enter(self._people, person.serial, trouble, unfinished=unfinished)

    def commonest(self) -> tuple[File, Problem] | None:
        """An example of the problem that holds most files, if there is one."""
        problems = [*self._files.values(), *self._people.values()]
        if len(problems) < FEWEST:
            return None
        ((cause, count),) = Counter(problem.cause for problem in problems).most_common(1)
        held = {f: problem for f, problem in self._files.items() if problem.cause == cause}
        within: dict[int, list[Problem]] = defaultdict(list)
        for serial, problem in self._people.items():
            for file in self.state.participants[serial].rows if problem.cause == cause else ():
                within[file].append(problem)
        for file, found in within.items():
            if 2 * len(found) > len(self.state.files[file].members):
                held[file] = found[0]
        if count < FEWEST or 2 * len(held) <= sum(map(_in_use, self.state.files.values())):
            return None
        return self.state.files[min(held)], held[min(held)]


def _in_use(file: File) -> bool:
    return not (file.erased or file.aside or file.status in ("missing", "duplicate"))


def _enter(
    problems: dict[int, Problem], serial: int, problem: Problem | None, *, unfinished: bool
) -> None:
    """A doubt that one ruling settles says nothing about the plan, and nor does a file that may
    just be half written."""
    if (
        problem
        and not problem.ruling
        and problem.cause != "other"
        and (problem.key or not unfinished)
    ):
        problems[serial] = problem
    else:
        problems.pop(serial, None)


def announce_common_cause(draft: Draft, example: tuple[File, Problem] | None) -> None:
    """Say once that most files share a problem, and note when that is over."""
    told = draft.state.notices.get(NOTICE)
    if example is None:
        if told:
            draft.add(Notice(name=NOTICE))
        return
    file, problem = example
    if not told or told.cause != problem.cause:
        blame = f", so `{problem.key}` in the study file is probably wrong" if problem.key else ""
        reason = f"Most files are held for one cause{blame}. {file.name}, for example: {problem}"
        draft.add(Notice(name=NOTICE, cause=problem.cause, reason=reason))


def is_common(state: StudyState, problem: Problem | None) -> bool:
    """Whether this is the problem that has been announced for most files at once."""
    told = state.notices.get(NOTICE)
    return told is not None and problem is not None and told.cause == problem.cause


def announce_all_excluded(draft: Draft) -> None:
    """Say once that the plan's rules exclude several while nobody has ever counted."""
    state = draft.state
    people = () if state.order else state.participants.values()
    excluded = [p for p in people if p.cause in _BY_THE_PLAN and not _is_booked(state, p)]
    if len(excluded) < FEWEST:
        if _ALL_EXCLUDED in state.notices:
            draft.add(Notice(name=_ALL_EXCLUDED))
    elif _ALL_EXCLUDED not in state.notices:
        reason = (
            f"Nobody counts yet, and the plan's rules exclude {len(excluded)} participants, so see "
            f"that the study file's labels, limits and units are the files'. {excluded[0].id}, for "
            f"example: {excluded[0].reason}"
        )
        draft.add(Notice(name=_ALL_EXCLUDED, reason=reason))


def _is_booked(state: StudyState, person: Participant) -> bool:
    return all(
        reading.uncoded and not reading.outside for reading in present_readings(state, person)
    )
