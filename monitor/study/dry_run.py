"""What a new record would make of a folder once its files had settled. Takes no look."""

from hashlib import sha256

from monitor.plan.schema import Plan
from monitor.score.reading import FileReading
from monitor.study import arrivals, files, plans
from monitor.study.census import Census
from monitor.study.draft import Draft
from monitor.study.events.folders import Fault
from monitor.study.moment import Moment
from monitor.study.standing import assess
from monitor.study.state import StudyState
from monitor.study.verdict import Verdict
from monitor.text import fold


class Rehearsal:
    """Give it each file with `take`, then call `finish`."""

    def __init__(self, plan: Plan) -> None:
        self.state = StudyState()
        self.contents: dict[int, FileReading] = {}  # by file
        self.verdicts: dict[int, Verdict] = {}  # by participant
        self.faults: list[str] = []
        self._draft = Draft(self.state, 0.0)
        plans.notice(self._draft, plan, "", lambda _: None)

    def take(self, arrival: arrivals.Arrival) -> None:
        """Read one file."""
        site, path, data, _, error = arrival
        roster = self.state.plan.data.roster
        if roster and fold(path) == fold(roster.file):
            arrivals.ingest(self._draft, [arrival], (), {}, lambda _: None)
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
        for file in self.state.files.values():
            files.review(self._draft, file, 0.0, 0.0)
        census = Census(self.state)
        census.update(self.state.participants)
        moment = Moment(self.state, census, 0.0, 0.0)
        self.verdicts = {n: assess(moment, p) for n, p in self.state.participants.items()}
        self.faults += [e.reason for e in self._draft.events if isinstance(e, Fault) and e.reason]

    @property
    def holds_anything(self) -> bool:
        """Whether someone would have to mend or decide something."""
        statuses: list[str] = [file.status for file in self.state.files.values()]
        statuses += [verdict.status for verdict in self.verdicts.values()]
        return bool(self.faults) or "held" in statuses
