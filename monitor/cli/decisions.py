"""Decisions by people. Each is recorded with who, when and why, and works beside the daemon."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from monitor.cli.common import StateOpt, StudyArg, open_desk

if TYPE_CHECKING:
    from monitor.record.desk import Desk
    from monitor.study.events import Event

_ID_HELP = "The participant, as `status` shows them."
IdArg = Annotated[str | None, typer.Argument(metavar="[ID]", help=_ID_HELP)]
ReasonOpt = Annotated[
    str, typer.Option(metavar="TEXT", show_default=False, help="Why. Required; it is recorded.")
]
FileOpt = Annotated[
    str | None, typer.Option(metavar="PATH", help="A data file, as `status` shows it.")
]


def _decide(study: Path, state: Path | None, decide: Callable[["Desk"], list["Event"]]) -> None:
    desk = open_desk(study, state)
    with closing(desk.ledger):
        _tell(desk, decide(desk))


def _tell(desk: "Desk", events: list["Event"]) -> None:
    """Say what changed."""
    from monitor.output.messages import log_lines
    from monitor.output.phrases import printable
    from monitor.study.looks import counted

    state, printed = desk.state, log_lines(desk.file, desk.state, events)
    for event in events:
        body = event.body
        if event.kind in ("excluded", "included", "accepted"):
            person = state.participants[body["p"]]
            now = "" if person.status == event.kind else f" They are now {person.status}."
            print(printable(f"Recorded: {person.id} {event.kind}.{now}"))
        elif event.kind == "file_set_aside":
            what = "is set aside" if body["aside"] else "is taken up again"
            print(printable(f"Recorded: {state.files[body['f']].name} {what}."))
        elif event.kind == "study_placed" and (site := (event.detail or {}).get("heir")):
            print(printable(f"Recorded: the data so far are {site}'s. Ids now begin with {site}/."))
        elif event.kind == "erased":
            print(f"Recorded: erased. They are shown as {state.participants[body['p']].id}.")
    # An amendment can rescore everyone.
    rescored = [line for line in printed if line.endswith(" updated")]
    if len(rescored) > 3:
        printed = [line for line in printed if not line.endswith(" updated")]
        printed.append(f"{len(rescored)} participants were rescored.")
    print(*printed, sep="\n", end="\n" * bool(printed))
    past = " Looks already taken stand." if state.looks else ""
    print(f"Participants who count now: {len(counted(state))}.{past}")
    if any(letter.event >= events[0].seq for letter in desk.ledger.outbox.pending() if events):
        print("Messages are queued; `seqmon run` delivers them.")


def exclude(
    study: StudyArg,
    id: IdArg = None,
    reason: ReasonOpt = "",
    file: FileOpt = None,
    state: StateOpt = None,
) -> None:
    """Leave a participant, or with --file a whole file, out of all looks to come."""
    _decide(study, state, lambda desk: desk.exclude(id, reason, file))


def include(
    study: StudyArg,
    id: IdArg = None,
    reason: ReasonOpt = "",
    file: FileOpt = None,
    state: StateOpt = None,
) -> None:
    """Undo an exclusion."""
    _decide(study, state, lambda desk: desk.include(id, reason, file))


def accept(
    study: StudyArg,
    id: IdArg = None,
    reason: ReasonOpt = "",
    file: FileOpt = None,
    new_id: Annotated[
        str | None, typer.Option("--as", metavar="NEW_ID", help="Count the rows as someone else.")
    ] = None,
    state: StateOpt = None,
) -> None:
    """Count a waiting or held participant as their rows are now."""
    _decide(study, state, lambda desk: desk.accept(id, reason, file, new_id))


def erase(
    study: StudyArg,
    id: Annotated[str, typer.Argument(metavar="ID", help=_ID_HELP)],
    reason: ReasonOpt = "",
    state: StateOpt = None,
) -> None:
    """Remove a participant's id, rows and scores from the record. This cannot be undone."""
    from monitor.record import erasure
    from monitor.record.audit.verify import spans

    desk = open_desk(study, state)
    with closing(desk.ledger):
        done = erasure.erase(desk, id, reason)
        _tell(desk, done.events)
    if done.looks:
        print(f"These looks stand, but can no longer be recomputed: n = {spans(done.looks)}.")
    for place in done.remains:
        print(f"The id remains in {place}.")
    print("Rows with this id will not be taken in again, so give it to nobody else.")
    print("seqmon does not touch these, so see to them:")
    for name in done.files:
        print(f"  the file {name} in the lab folder")
    for name in done.shared:
        print(f"  their rows in {name} in the lab folder")
    print("  any roster, backups, exports, reports, logs and messages already sent")


def register(
    study: StudyArg,
    reason: Annotated[
        str | None, typer.Option(metavar="TEXT", help="A note, such as the registration's address.")
    ] = None,
    state: StateOpt = None,
) -> None:
    """Lock the plan now, before the first participant does."""
    from monitor.planning.advice import advise

    desk = open_desk(study, state, create=True)
    with closing(desk.ledger):
        desk.register(reason)
    print(f"Plan locked, SHA-256 {desk.state.plans[-1].sha256}")
    print(f"The record is in {desk.directory}", *advise(desk.state.plan), sep="\n")


def amend(study: StudyArg, reason: ReasonOpt = "", state: StateOpt = None) -> None:
    """Put the study file's edited plan in force from the next look."""
    _decide(study, state, lambda desk: desk.amend(reason))


def resume(study: StudyArg, reason: ReasonOpt = "", state: StateOpt = None) -> None:
    """Go on after a stop under the study file's new rule. The first stop stands."""
    _decide(study, state, lambda desk: desk.resume(reason))


def close(study: StudyArg, reason: ReasonOpt = "", state: StateOpt = None) -> None:
    """End the study short of its stopping rule."""
    _decide(study, state, lambda desk: desk.close(reason))


def unblind(study: StudyArg, reason: ReasonOpt = "", state: StateOpt = None) -> None:
    """Show a blind study's evidence before its stop."""
    _decide(study, state, lambda desk: desk.unblind(reason))
