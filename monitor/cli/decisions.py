"""Decisions by people. Each is recorded with who, when and why, and works beside the daemon."""

from collections.abc import Callable
from dataclasses import MISSING, Field, fields
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any, get_origin

import typer

from monitor.cli.common import StateOpt, StudyArg, open_desk
from monitor.output.messages import log_lines
from monitor.output.phrases import printable
from monitor.record.desk import Desk
from monitor.record.erasure import Erase
from monitor.study.commands.base import Command, Outcome
from monitor.study.commands.registry import COMMANDS
from monitor.study.events.participants import ScoresAccepted
from monitor.study.looks import counted

_KEYWORD = Parameter.KEYWORD_ONLY


def terminal_command(kind: type[Command]) -> Callable[..., None]:
    """The function that typer runs for a kind of decision. Its fields become the parameters."""

    def decide(study: Path, state: Path | None, **given: Any) -> None:
        values: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in given.items()
            if value is not None
        }
        with open_desk(study, state) as desk:
            _tell(desk, desk.execute(kind(**values)))

    parameters = [
        Parameter("study", _KEYWORD, annotation=StudyArg),
        *map(_parameter, fields(kind)),
        Parameter("state", _KEYWORD, annotation=StateOpt, default=None),
    ]
    vars(decide)["__signature__"] = Signature(parameters)
    decide.__annotations__ = {each.name: each.annotation for each in parameters}
    decide.__doc__ = kind.__doc__
    return decide


def _parameter(field: Field[Any]) -> Parameter:
    flag, metavar, help = field.metadata["parameter"]
    typed = (
        typer.Option(flag, metavar=metavar, help=help, show_default=False)
        if flag
        else typer.Argument(metavar=metavar, help=help, show_default=False)
    )
    holds = field.type
    default = Parameter.empty if field.default is MISSING else field.default
    if get_origin(holds) is tuple:  # typer takes any number of words only as a list
        holds, default = list[str] | None, None
    return Parameter(field.name, _KEYWORD, annotation=Annotated[holds, typed], default=default)


def _tell(desk: Desk, outcome: Outcome) -> None:
    """Say what changed."""
    state, events = outcome.state, outcome.events
    # An amendment can rescore everyone.
    rescored = {
        event.seq
        for event in events
        if isinstance(event, ScoresAccepted)
        and state.participants[event.participant].first_seq != event.seq
    }
    many = len(rescored) > 3
    logged = [event for event in events if not (many and event.seq in rescored)]
    lines = [
        *map(printable, outcome.lines),
        *log_lines(desk.file, state, logged, state_dir=desk.state_option),
    ]
    if many:
        lines.append(f"{len(rescored)} participants were rescored.")
    past = " Looks already taken stand." if state.looks else ""
    lines.append(f"Participants who count now: {len(counted(state))}.{past}")
    if events and any(letter.event >= events[0].seq for letter in desk.ledger.outbox.pending()):
        lines.append("Messages are queued; `seqmon run` delivers them.")
    print(*lines, sep="\n")


DECISIONS = {name: terminal_command(kind) for name, kind in (COMMANDS | {"erase": Erase}).items()}
