"""Fold events into a state. Nothing is decided here, so an old record means what it meant."""

from collections.abc import Callable, Iterable
from typing import Any

from monitor.plan.schema import Plan
from monitor.score.reading import Reading, RosterRow
from monitor.study.events import Event
from monitor.study.state import File, Look, Participant, PlanVersion, Rows, Stop, StudyState
from monitor.text import fold as key_of

_Json = dict[str, Any]
_Handler = Callable[[StudyState, Event, _Json, _Json], None]
_HANDLERS: dict[str, _Handler] = {}


def fold(events: Iterable[Event]) -> StudyState:
    """The state that `events` add up to."""
    state = StudyState()
    for event in events:
        apply(state, event)
    return state


def apply(state: StudyState, event: Event) -> None:
    """Change `state` by one event. Any detail may have been erased."""
    detail = event.detail or {}
    _HANDLERS[event.kind](state, event, event.body, detail)
    if "by" in detail:
        state.decisions.append(event)
    state.seq, state.head = event.seq, event.hash


def _on(*kinds: str) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        _HANDLERS.update(dict.fromkeys(kinds, handler))
        return handler

    return register


def _touch(state: StudyState, body: _Json) -> Participant:
    state.to_review.add(body["p"])
    return state.participants[body["p"]]


def _touch_file(state: StudyState, body: _Json) -> File:
    file = state.files[body["f"]]
    state.files_to_review.add(file.serial)
    return file


def _correct(state: StudyState, person: Participant) -> None:
    state.corrections += 1
    if state.stopped and person.serial in state.members:
        state.stop_corrected = True


def _orphan(state: StudyState, person: Participant) -> None:
    if person.accepted:
        state.orphans[person.accepted.mark] = person.serial


@_on("study_placed")
def _placed(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    state.study = body["study"]
    state.study_file, state.folders = detail.get("file", ""), detail.get("folders", [])
    if "heir" in detail:
        _bequeath(state, detail["heir"])
    elif not (state.files or state.participants):
        state.sites.clear()
    state.sites.update(zip(detail.get("sites", ()), state.folders, strict=False))
    if body["confirmed"]:
        state.doubted = False
        state.anchors.clear()


def _bequeath(state: StudyState, site: str) -> None:
    """Every file and id so far becomes this site's."""
    state.heir, state.sites, label = site, {}, f"{site}/"
    for file in state.files.values():
        file.site, file.label = site, label + file.label
    for person in state.participants.values():
        person.id = person.id if person.erased else label + person.id
    state.by_path = {(site, path): serial for (_, path), serial in state.by_path.items()}
    state.by_key = {key_of(label + key): serial for key, serial in state.by_key.items()}
    state.to_review.update(state.participants)


@_on("plan_drafted", "plan_amended", "study_resumed")
def _plan(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    if event.kind == "plan_drafted":
        state.plans.clear()
    plan = Plan.from_canonical(body["canonical"])
    state.plans.append(
        PlanVersion(event.seq, event.at, event.kind, plan, body["text"], body["sha256"])
    )
    state.pending_edit, state.floor = None, body.get("floor", 0)
    state.corrections += 1
    state.to_review.update(state.participants)
    if event.kind == "study_resumed":
        state.stopped = state.stop_corrected = False
        for person in state.order:
            person.overrun = False


@_on("plan_locked")
def _locked(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    state.locked = event.at


@_on("plan_edit_seen")
def _edit_seen(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    state.pending_edit = body["sha256"]


@_on("folder_doubted")
def _doubted(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    state.doubted = body["doubted"]


@_on("file_read")
def _file_read(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    if body["f"] not in state.files:
        state.files[body["f"]] = File(body["f"])
    file = _touch_file(state, body)
    if body["stored"]:
        file.versions.append(event.seq)
    if not detail:
        return
    file.site, file.path, file.sha256 = detail["site"], detail["path"], detail["sha256"]
    file.since, file.label = detail["since"], detail.get("label", "")
    file.problem, file.unfinished = detail.get("problem"), detail.get("unfinished", False)
    file.notes = detail.get("notes", [])
    state.by_path[file.site, file.path] = file.serial
    if body["stored"]:
        state.stored_as[detail["sha256"]] = event.seq
    if state.doubted:
        state.unread.add(file.serial)
    elif file.sha256:
        state.unread.discard(file.serial)
        state.by_digest.setdefault(file.sha256, []).append(file.serial)


@_on("file_renamed")
def _file_renamed(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    file = _touch_file(state, body)
    if not detail:
        return
    state.by_path.pop((file.site, file.path), None)
    file.path = detail["path"]
    stand_in = state.by_path.get((file.site, file.path))
    if stand_in is not None:  # the new name was first seen as a copy
        state.files[stand_in].erased = True
    state.by_path[file.site, file.path] = file.serial


@_on("file_standing")
def _file_standing(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    file = state.files[body["f"]]
    file.status, file.of, file.reason = body["status"], body["of"], detail.get("reason")
    state.to_review.update(file.members.values())
    if file.status == "missing":
        for serial in file.members.values():
            _orphan(state, state.participants[serial])


@_on("file_set_aside")
def _file_aside(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    file = _touch_file(state, body)
    file.aside = detail.get("reason", "[erased]") if body["aside"] else None
    state.to_review.update(file.members.values())


@_on("file_redacted")
def _file_redacted(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    state.files[body["f"]].redacted = event.seq


@_on("participant_seen")
def _seen(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    state.participants[body["p"]] = Participant(
        body["p"], detail.get("id", f"[erased {body['p']}]")
    )
    if detail:
        state.by_key[detail["key"]] = body["p"]


@_on("rows_read")
def _rows_read(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    person, serial = _touch(state, body), body["f"]
    if detail:
        reading = Reading.from_json(detail["source"], detail["reading"])
        person.rows[serial] = Rows(
            reading, body["version"], detail["since"], detail.get("extends"), event.seq
        )
        state.files[serial].members[key_of(reading.id)] = person.serial


@_on("rows_gone", "rows_renamed")
def _rows_left(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    person, file = _touch(state, body), state.files[body["f"]]
    rows = person.rows.pop(file.serial, None)
    if rows is None:
        return
    source = key_of(rows.reading.id)
    file.members.pop(source, None)
    person.lost_from = file.serial if body.get("lost") else None
    _orphan(state, person)
    if event.kind == "rows_renamed":
        state.aliases[file.serial, source] = file.members[source] = body["to"]
        _touch(state, {"p": body["to"]}).rows[file.serial] = rows
        rows.dismissed = False
        _set_sources(person, person.sources + person.ceded, file.serial)


def _set_sources(person: Participant, sources: list[list[int]], *ceded: int) -> None:
    """A file that went to someone else is no longer theirs, but its old version has their rows."""
    gone = {*ceded, *(serial for serial, _ in person.ceded)} - person.rows.keys()
    person.sources = [pair for pair in sources if pair[0] not in gone]
    person.ceded = [pair for pair in sources if pair[0] in gone]


@_on("rows_dismissed")
def _rows_dismissed(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    if rows := _touch(state, body).rows.get(body["f"]):
        rows.dismissed = True


@_on("roster_row")
def _roster_row(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    row = detail.get("row")
    _touch(state, body).roster = RosterRow(*row) if row else None


@_on("scores_accepted")
def _scores_accepted(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    person = state.participants[body["p"]]
    if person.rank is None:
        person.rank, person.first_seq = len(state.order), event.seq
        state.order.append(person)
    else:
        _correct(state, person)
    _set_sources(person, body["sources"])
    person.group, person.cell = body["group"], body["cell"]
    person.accepted = Reading.from_json(person.id, detail["reading"]) if detail else None
    person.status, person.reason, person.counts, person.clashes = "included", None, True, []
    for serial, version in person.sources:
        state.anchors.add(serial)
        if rows := person.rows.get(serial):
            rows.dismissed = False
            if rows.version <= version or serial not in person.borne:
                person.borne[serial] = rows.reading.id


@_on("standing")
def _standing(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    person = state.participants[body["p"]]
    if person.erased:
        state.passed_over[person.serial] = event.at
        return
    placing = body["counts"], body["group"], body["cell"]
    if person.rank is not None and placing != (person.counts, person.group, person.cell):
        _correct(state, person)
    person.counts, person.group, person.cell = placing
    person.status, person.reason = body["status"], detail.get("reason")
    person.clashes = body["clashes"]
    if body.get("void"):
        person.accepted, person.sources, person.ceded, person.lost_from = None, [], [], None


@_on("accepted", "excluded", "included")
def _decided(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    person = _touch(state, body)
    if event.kind != "accepted":
        person.exclusion = detail.get("reason", "[erased]") if event.kind == "excluded" else None


@_on("erased")
def _erased(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    """`files` were theirs alone and go whole; `shared` ones lose their stored versions."""
    person = state.participants[body["p"]]
    _correct(state, person)
    state.erasures.append(event)
    state.by_key.pop(key_of(person.id), None)
    for serial, rows in person.rows.items():
        state.files[serial].members.pop(key_of(rows.reading.id), None)
    person.id, person.status, person.reason = f"[erased {person.serial}]", "excluded", "erased"
    person.erased, person.counts, person.accepted, person.roster = True, False, None, None
    person.rows, person.sources, person.clashes, person.exclusion = {}, [], [], None
    person.ceded, person.borne = [], {}
    for serial in [*body["files"], *body["shared"]]:
        state.files[serial].versions, state.files[serial].redacted = [], None
    for serial in body["files"]:
        file = state.files[serial]
        state.by_path.pop((file.site, file.path), None)
        state.anchors.discard(serial)
        state.files[serial] = File(serial, erased=True)


@_on("look")
def _look(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    state.members.difference_update(body["left"])
    state.members.update(body["joined"])
    for serial in body["joined"]:
        state.participants[serial].looked = True
    state.looks.append(
        Look(
            *(event.seq, event.at, body["n"], len(state.plans) - 1),
            *(body["ln_bf10"], body["t"], body["error"], len(state.stops)),
        )
    )


@_on("stopped")
def _stopped(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    look = None if body["outcome"] == "closed" else state.looks[-1]
    outcome, n, reason = body["outcome"], body["n"], detail.get("reason")
    state.stops.append(Stop(event.seq, event.at, outcome, n, look, body["backlog"], reason))
    state.stopped, state.undercut = True, None


@_on("overrun")
def _overrun(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    state.participants[body["p"]].overrun = True


@_on("stop_undercut", "stop_upheld")
def _undercut(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    state.undercut = event if event.kind == "stop_undercut" else None
    state.stop_corrected = False


@_on("unblinded")
def _unblinded(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    state.unblinded = True


@_on("fault")
def _fault(state: StudyState, event: Event, body: _Json, detail: _Json) -> None:
    if body["ended"]:
        state.faults.pop(body["name"], None)
    else:
        state.faults[body["name"]] = detail.get("reason", "")
