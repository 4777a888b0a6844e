"""What an archive without ids shows in place of each event's detail."""

from monitor.record.free_text import Replacer
from monitor.study.events import Decision, Event
from monitor.study.events.base import Json
from monitor.study.events.files import FileRead, FileRenamed
from monitor.study.events.participants import ParticipantSeen, RowsRead, ScoresAccepted, Standing
from monitor.study.state import StudyState

# Of an accepted reading. Its `order` can be a date of testing, and `trials` are raw data.
_HARMLESS = {"rows", "scores", "group", "cell", "mark", "size"}


def stand_ins(state: StudyState, events: list[Event]) -> dict[int, Json]:
    """Details by seq, with no id, path or user name. Events that are left out show nothing."""
    width = len(str(len(state.participants)))
    aliases = {serial: f"anon-{serial:0{width}}" for serial in state.participants}
    names: dict[str, str] = {}
    users: dict[str, str] = {}
    for event in events:
        match event:
            case FileRead() | FileRenamed() if event.path:
                names[event.path.rpartition("/")[2]] = names[event.path] = f"file-{event.file}"
            case RowsRead():
                names[event.source] = aliases[event.participant]
            case Decision(by=str(by)):
                users.setdefault(by, f"person-{len(users) + 1}")
    names.update((p.id, aliases[p.serial]) for p in state.participants.values() if not p.erased)
    replace = Replacer(names)
    latest = {event.participant: event for event in events if isinstance(event, Standing)}
    shown: dict[int, Json] = {}
    for event in events:
        match event:
            case Decision(by=str(by), reason=str(reason)):
                shown[event.seq] = {"by": users[by], "reason": replace(reason)}
            case ParticipantSeen(id=str()):
                shown[event.seq] = dict.fromkeys(("id", "key"), aliases[event.participant])
            case ScoresAccepted(reading=dict(reading)):
                harmless = {key: value for key, value in reading.items() if key in _HARMLESS}
                shown[event.seq] = {"reading": harmless}
            case Standing(reason=str(reason)) if latest[event.participant] is event:
                shown[event.seq] = {"reason": replace(reason)}
    return shown
