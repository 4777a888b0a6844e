"""What a new record would make of a folder once its files had settled. Takes no look."""

from hashlib import sha256

from monitor.plan.schema import Plan
from monitor.score.reading import FileReading
from monitor.study import arrivals, files, plans
from monitor.study.draft import Draft
from monitor.study.events.folders import Fault
from monitor.study.misspelt import Unseen
from monitor.study.questions import Question, open_questions
from monitor.study.review import Reviewer
from monitor.study.state import StudyState
from monitor.study.verdict import Verdict
from monitor.text import fold


class Rehearsal:
    """Give it each file with `take`, then call `finish`."""

    def __init__(self, plan: Plan, settle: float = 0.0) -> None:
        self._settle = settle
        self.state = StudyState()
        self.contents: dict[int, FileReading] = {}  # by file
        self.verdicts: dict[int, Verdict] = {}  # by participant
        self.faults: list[str] = []
        self.remarks: list[str] = []
        self._draft = Draft(self.state, 0.0)
        plans.notice(self._draft, plan, "", lambda _: None)

    def take(self, arrival: arrivals.Arrival) -> None:
        """Read one file."""
        site, path, data, _, error = arrival
        roster = self.state.plan.data.roster
        if roster and fold(path) == fold(roster.file):
            arrivals.ingest(self._draft, [arrival._replace(since=0.0)], (), {}, lambda _: None)
            return
        content, digest = FileReading(problem=error), None
        if data is not None:
            content, digest = (
                arrivals.read(self.state, site, path, data)[0],
                sha256(data).hexdigest(),
            )
        file = files.take(self._draft, files.Version(site, path, digest, 0.0, content, None))
        self.contents[file.serial] = content

    def finish(self) -> None:
        """Settle the standing of every file and participant."""
        reviewer = Reviewer(self.state)
        self.verdicts, _ = reviewer.settle_standings(self._draft, self._settle, self._settle)
        self.remarks = Unseen(reviewer.census).remarks()
        self.faults += [e.reason for e in self._draft.events if isinstance(e, Fault) and e.reason]

    def questions(self) -> list[Question]:
        """What would be held or waiting."""
        return open_questions(self.state)

    @property
    def holds_anything(self) -> bool:
        """Whether someone would have to mend or decide something."""
        statuses: list[str] = [
            "held" if file.unowned else file.status for file in self.state.files.values()
        ]
        statuses += [verdict.status for verdict in self.verdicts.values()]
        return bool(self.faults) or "held" in statuses
