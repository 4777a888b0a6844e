"""The last step: write the study file, and register or amend its plan."""

import os
import re
import shutil
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from monitor.errors import UsageError
from monitor.plan.changes import changes
from monitor.plan.load import StudyFile, parse_study
from monitor.record.desk import Desk, record_dir
from monitor.record.marker import Markers
from monitor.study.commands.plans import Amend, Register, Resume
from monitor.text import encoding_of
from monitor.web.context import lab, own_desk, record_of
from monitor.web.forms import signature
from monitor.web.scripts import refuse_new_script
from monitor.web.setup.answers import Answers
from monitor.web.setup.writing import study_file, text_of

_ORDER = ("study", "title", "folder", "blind", "names", "data", "analysis", "stopping")


@dataclass(frozen=True)
class Change:
    """How a draft differs from the plan in force, and the decision that this needs, if any."""

    differences: list[str]
    command: type[Amend] | None
    in_force: str  # the hash of that plan


def read_text(path: Path) -> str:
    """A study file's text, with plain line ends."""
    data = path.read_bytes()
    return data.decode(encoding_of(data) or "utf-8").replace("\r\n", "\n")


def new_study(answers: Answers) -> tuple[StudyFile, str]:
    """The study and its text, under an id that no study file or record here has."""
    values, folder = answers.draft.study_values, answers.study_path.parent
    stem = re.sub(r"[\W_]+", "-", answers.text("title").lower())[:40].strip("-") or "study"
    taken = {condition.name.casefold() for condition in lab().daemon.conditions()}
    for number in count(1):
        id = stem if number == 1 else f"{stem}-{number}"
        ordered = {name: values.get(name, id) for name in _ORDER if name in (*values, "study")}
        text = text_of("", ordered | values)
        file = parse_study(text, folder / f"{id}.yaml")
        record = record_dir(file, lab().state_dir)
        paths = file.path, record, Markers(file, record, None).beside_study
        if id not in taken and not any(map(os.path.exists, paths)):
            break
    return file, text


def register(answers: Answers) -> StudyFile:
    """Lock the plan, then save the file: the other way round, the daemon might lock it first."""
    by, note = signature(Register.reason)
    file, text = new_study(answers)
    ready = _beside(file.path, text)
    try:
        desk = Desk(file, lab().state_dir, create=True)
        with closing(desk.ledger):
            desk.execute(Register(reason=note), by)
        ready.replace(file.path)
    finally:
        ready.unlink(missing_ok=True)
    return file


def change_of(file: StudyFile) -> Change:
    """What it would take to put this study file in force."""
    with own_desk(file) as desk:
        state = desk.state
    refuse_new_script(state.plan, file.plan)
    differences, command = changes(state.plan, file.plan), Resume if state.stopped else Amend
    needed = differences and state.locked is not None
    return Change(differences, command if needed else None, state.plans[-1].sha256)


def save(answers: Answers, in_force: str) -> StudyFile:
    """Save a changed study file with its amendment, or leave both as they were."""
    draft, file = answers.draft, study_file(answers)
    change, before = change_of(file), file.path.read_bytes()
    if read_text(file.path) != draft.original or change.in_force != in_force:
        raise UsageError(
            "Nothing was changed: the study has been edited since you began. Discard these "
            "changes, and start again from the study's plan."
        )
    by, reason = signature() if change.command else ("", "")
    page = record_of(file.study).file.page  # for the messages that follow
    with own_desk(replace(file, page=page)) as desk:
        kind = change.command
        command = kind(reason=reason, sha256=file.plan.sha256) if kind else None
        if command:
            desk.rehearse(command)
        ready = _beside(file.path, text_of(draft.original, draft.study_values))
        shutil.copymode(file.path, ready)
        ready.replace(file.path.resolve())
        try:
            if command:
                desk.execute(command, by)
        except BaseException:
            file.path.write_bytes(before)
            raise
    return file


def _beside(path: Path, text: str) -> Path:
    """A hidden file that can take a study file's place in one step."""
    ready = path.resolve().with_name(f".{path.name}.new")
    ready.write_bytes(text.encode())
    return ready
