"""`seqmon register`, which also says what to expect of the design."""

from typing import Annotated

import typer

from monitor.cli.common import StateOpt, StudyArg, open_desk
from monitor.planning.advice import advise
from monitor.study.commands.plans import Register


def register(
    study: StudyArg,
    reason: Annotated[
        str, typer.Option(metavar="TEXT", help="A note, such as the registration's address.")
    ] = Register.reason,
    state: StateOpt = None,
) -> None:
    """Lock the plan now, before the first participant does."""
    with open_desk(study, state, create=True) as desk:
        lines = desk.execute(Register(reason=reason.strip() or Register.reason)).lines
    print(*lines, f"The record is in {desk.directory}", *advise(desk.state.plan), sep="\n")
