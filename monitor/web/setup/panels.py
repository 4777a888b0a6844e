"""What set-up shows beside its fields. Each part is worked out only if a template asks for it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from monitor.errors import SeqmonError, UsageError
from monitor.output.paper.prose import plan_in_words
from monitor.plan.load import FaultyStudyFile, StudyFile
from monitor.planning.advice import reach_warnings
from monitor.planning.overview import DesignAnalysis
from monitor.record.desk import Desk
from monitor.setup.preview import DryRun, Preview
from monitor.study.events.files import FileSetAside
from monitor.study.events.participants import ParticipantEvent
from monitor.web.context import lab, record_of
from monitor.web.outlook import Assumptions, outlook
from monitor.web.setup import checks, finish, writing
from monitor.web.setup.answers import Answers
from monitor.web.setup.folders import Listing, listing
from monitor.web.setup.steps import STEPS, all_fields


@dataclass(frozen=True)
class Lack:
    """Something that is wrong or missing, and the step at which to mend it."""

    step: str
    label: str
    text: str

    @property
    def is_unanswered(self) -> bool:
        """Whether nothing is wrong but that the field is still empty."""
        return self.text == checks.NEEDED


@dataclass(frozen=True)
class Ready:
    """A complete draft: its rule in words, its study file and, if it exists, what changes."""

    file: StudyFile
    text: str
    rule: list[str]
    change: finish.Change | None


def assumptions(answers: Answers) -> Assumptions:
    """What the draft's simulated studies assume."""
    typed = {name: answers.text(f"form.assume.{name}") for name in ("effects", "sd", "correlation")}
    return Assumptions(**typed, means=tuple((answers.get("form.assume.means") or {}).items()))


def _overlaps(one: Path, other: Path) -> bool:
    one, other = one.resolve(), other.resolve()
    return one.is_relative_to(other) or other.is_relative_to(one)


def _is_blind(file: StudyFile) -> bool:
    try:
        return record_of(file.study).ask(lambda desk: desk.state.blind)
    except SeqmonError:
        return file.plan.blind


def _has_decisions(desk: Desk) -> bool:
    state = desk.state
    about_data = (isinstance(each, ParticipantEvent | FileSetAside) for each in state.decisions)
    return bool(state.erasures or state.rulings) or any(about_data)


class Panels:
    """For one request. A part that cannot be shown is None, and `lacks` then says why."""

    def __init__(self, answers: Answers) -> None:
        self._answers = answers
        self.lacks: list[Lack] = []

    def _note(self, faults: dict[str, str]) -> None:
        places = {
            field.name: (name, field.label)
            for name, step in STEPS.items()
            for field in step.fields(self._answers)
        }
        for key, text in faults.items():
            step, label = places.get(key, ("text", key))
            self.lacks.append(Lack(step, label, text))

    @cached_property
    def folders(self) -> Listing:
        """Where the folder picker is."""
        answers = self._answers
        return listing(Path(answers.text("form.browse") or answers.folder or Path.home()))

    @cached_property
    def masked(self) -> bool:
        """Whether the draft's folder holds the data of a study that is blind."""
        folder = self._answers.folder
        return folder is not None and any(
            _overlaps(site.path, folder) and _is_blind(file)
            for file in lab().daemon.files()
            for site in file.folders
        )

    @cached_property
    def has_decisions(self) -> bool:
        """Whether people have decided on this study's data. A preview knows nothing of that."""
        if not self._answers.draft.path:
            return False
        try:
            return record_of(self._answers.text("study")).ask(_has_decisions)
        except SeqmonError:
            return True

    @cached_property
    def reading(self) -> Preview | None:
        """How every file would be read."""
        try:
            return DryRun(writing.for_preview(self._answers)).preview()
        except FaultyStudyFile as error:
            fields, unanswered = all_fields(self._answers), checks.faults(self._answers)
            named = {
                checks.field_of(key, fields): checks.sentence(text) for key, text in error.faults
            }
            self._note({key: unanswered.get(key, text) for key, text in named.items()})
        except SeqmonError as error:
            self._note({"": str(error)})
        return None

    @property
    def counted(self) -> list[str]:
        """The ids of those in the folder who would count."""
        people = self.reading.people if self.reading else ()
        return [person.id for person in people if person.status == "included"]

    @cached_property
    def complete(self) -> StudyFile | None:
        """The draft as a study, if nothing is wrong or missing."""
        self._note(faults := checks.faults(self._answers))
        return None if faults else writing.study_file(self._answers)

    @cached_property
    def outlook(self) -> DesignAnalysis | None:
        """The false-positive rate, power and expected n."""
        if not (file := self.complete):
            return None
        try:
            return outlook(file.plan, assumptions(self._answers))
        except UsageError as error:
            self.lacks.append(Lack("", "", str(error)))
            return None

    @cached_property
    def warnings(self) -> list[str]:
        """The boundaries that no data could reach."""
        return reach_warnings(self.complete.plan) if self.complete else []

    @cached_property
    def ready(self) -> Ready | None:
        """What the last step shows."""
        if not (file := self.complete):
            return None
        rule, draft = plan_in_words(file.plan, file.names), self._answers.draft
        try:
            if draft.path:  # only the plan, since the rest may hold an address with a password
                return Ready(file, file.plan_text, rule, finish.change_of(file))
            return Ready(*finish.new_study(self._answers), rule, None)
        except SeqmonError as error:
            self.lacks.append(Lack("", "", str(error)))
            return None
