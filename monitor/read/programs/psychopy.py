"""PsychoPy: a run in pilot mode says so in its first row only."""

from monitor.read.problems import Problem
from monitor.read.verdicts import Body

_PILOT = Problem(
    "pilot-run",
    "is from PsychoPy's pilot mode. Remove the file, or decide whether such runs are data.",
    column="piloting",
    ruling="runs in PsychoPy's pilot mode",
)


def wrote(body: Body) -> bool:
    """Whether the file says in which mode it was run."""
    return "piloting" in body.keys


def review(body: Body) -> None:
    """Suspect the rows from a `piloting` that is true to the next that is not."""
    column, piloting = body.column("piloting"), False
    for position in range(len(body)):
        if text := column.text(position):
            piloting = text.lower() in ("true", "1")
        if piloting:
            body.suspect(position, _PILOT)
