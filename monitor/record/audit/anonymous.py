"""What an archive without ids shows in place of each event's detail."""

from typing import Any

from monitor.record.free_text import Replacer
from monitor.study.events import Event
from monitor.study.state import StudyState

# Of an accepted reading. Its `order` can be a date of testing, and `trials` are raw data.
_HARMLESS = {"rows", "scores", "group", "cell", "mark", "size"}


def stand_ins(state: StudyState, events: list[Event]) -> dict[int, dict[str, Any]]:
    """Details by seq, with no id, path or user name. Events that are left out show nothing."""
    width = len(str(len(state.participants)))
    aliases = {serial: f"anon-{serial:0{width}}" for serial in state.participants}
    names: dict[str, str] = {}
    users: dict[str, str] = {}
    for event in events:
        detail = event.detail or {}
        if "path" in detail:
            name = f"file-{event.body['f']}"
            names[detail["path"].rpartition("/")[2]] = names[detail["path"]] = name
        elif event.kind == "rows_read" and detail:
            names[detail["source"]] = aliases[event.body["p"]]
        elif "by" in detail:
            users.setdefault(detail["by"], f"person-{len(users) + 1}")
    names.update((p.id, aliases[p.serial]) for p in state.participants.values() if not p.erased)
    replace = Replacer(names)
    latest = {event.body["p"]: event.seq for event in events if event.kind == "standing"}
    shown: dict[int, dict[str, Any]] = {}
    for event in events:
        if not (detail := event.detail or {}):
            continue
        if "by" in detail:
            shown[event.seq] = {"by": users[detail["by"]], "reason": replace(detail["reason"])}
        elif event.kind == "participant_seen":
            shown[event.seq] = dict.fromkeys(("id", "key"), aliases[event.body["p"]])
        elif event.kind == "scores_accepted":
            reading = {key: value for key, value in detail["reading"].items() if key in _HARMLESS}
            shown[event.seq] = {"reading": reading}
        elif event.kind == "standing" and latest[event.body["p"]] == event.seq:
            shown[event.seq] = {"reason": replace(detail["reason"])}
    return shown
