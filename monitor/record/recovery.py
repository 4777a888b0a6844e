"""Go on with a record that has lost part of its history, or with none."""

import os
from contextlib import closing
from pathlib import Path

from monitor.errors import SeqmonError
from monitor.output.view import advice
from monitor.plan.load import StudyFile
from monitor.record.desk import Desk, sign
from monitor.record.ledger.store import RECORD
from monitor.record.marker import Markers, Milestone, WrongRecord, lost, lost_looks, when
from monitor.record.place import Place, record_dir
from monitor.study.commands.base import Outcome
from monitor.study.commands.plans import Recover
from monitor.study.state import StudyState

_WORDS = {
    "stopped": "the study stopped",
    "plan_locked": "the plan was registered",
    "plan_amended": "the plan was amended",
    "study_resumed": "the study was resumed",
    "unblinded": "the study was unblinded",
    "file_set_aside": "a file was set aside or taken up again",
    "excluded": "{} was excluded",
    "included": "{} was included again",
    "accepted": "{} was accepted",
    "change_refused": "a change in the data of {} was refused",
    "rows_renamed": "rows of {} were given a new id",
    "ruled": "a ruling was made on doubtful rows",
    "erased": "{} was erased",
}


def recover(file: StudyFile, state_dir: Path | None, reason: str, by: str | None = None) -> Outcome:
    """Make the record that is there, or a new one, the study's own, and record what it lacks."""
    sign(by, reason)  # refused before anything is created
    markers = Markers(file, record_dir(file, state_dir), state_dir)
    found = markers.read()
    try:
        Place(file, state_dir, create=bool(found)).ledger.close()
    except WrongRecord:
        marker = found.get(markers.beside_study)
        place = marker and markers.other_place(marker)
        if not found or (place and os.path.isfile(place / RECORD)):
            raise
    else:
        raise SeqmonError("Nothing is missing from the record, so there is nothing to recover.")
    if markers.beside_study in found and not os.access(markers.beside_study.parent, os.W_OK):
        raise SeqmonError(f"{markers.beside_study} must be rewritten. Run this as a user who may.")
    desk = Desk(file, state_dir, create=True, recovering=True)
    with closing(desk.ledger):
        missing = sorted({each for marker in found.values() for each in lost(marker, desk.ledger)})
        sentences = tuple(_sentence(milestone, desk.state) for milestone in missing)
        command = Recover(
            reason=reason,
            lost=(*sentences, *lost_looks(found.values(), desk.ledger)),
            left_out=tuple(sorted({each for marker in found.values() for each in marker.left_out})),
            afresh=not desk.state.seq,
        )
        outcome = desk.execute(command, by)
        return outcome._replace(lines=[advice(file, line, state_dir) for line in outcome.lines])


def _sentence(milestone: Milestone, state: StudyState) -> str:
    person = state.participants.get(milestone.participant or 0)
    who = person.id if person else "a participant whom this record does not have yet"
    usual = "a decision was made about {}" if milestone.participant else "a decision was made"
    return f"On {when(milestone.at)} {_WORDS.get(milestone.kind, usual).format(who)}."
