"""What every decision has in common."""

from collections.abc import Callable, Iterator
from dataclasses import MISSING, dataclass, field, fields
from typing import Any, ClassVar, NamedTuple

from monitor.plan.schema import Plan
from monitor.study.draft import Draft
from monitor.study.events import Event, Signature
from monitor.study.state import File, StudyState


class Context(NamedTuple):
    """What a command may need besides the state. The desk supplies it."""

    signature: Signature
    study: str  # these five are as the study file has them now
    study_file: str
    plan: Plan
    plan_text: str
    folders: dict[str, str]  # by site
    stored: Callable[[int], bytes | None]  # the version of a file that is stored under a seq
    in_folder: Callable[[File], bytes | None]  # a file as the lab has it now


class Outcome(NamedTuple):
    """The events that a command led to, its own account of what it did, and the study after it."""

    events: list[Event]
    lines: list[str]
    state: StudyState


class Parameter(NamedTuple):
    """How a field of a command is typed: as an option such as `--file`, or as an argument."""

    flag: str | None
    metavar: str | None
    help: str


def parameter(flag: str | None, metavar: str | None, help: str, default: Any = MISSING) -> Any:
    """A field of a command that people fill in."""
    return field(default=default, metadata={"parameter": Parameter(flag, metavar, help)})


@dataclass(frozen=True, kw_only=True)
class Command:
    """A decision. A subclass's docstring is its help, and `name` is its word in the terminal."""

    name: ClassVar[str]

    reason: str = parameter("--reason", "TEXT", "Why. Required; it is recorded.", "")

    def run(self, draft: Draft, context: Context) -> None:
        """Add the decision's events, or refuse it with a `SeqmonError`: then nothing is kept."""
        raise NotImplementedError

    def report(self, state: StudyState, events: list[Event]) -> list[str]:
        """What to tell the person who decided, once all the consequences are recorded."""
        return []

    def words(self) -> Iterator[str]:
        """The arguments and options that give this command in a terminal, without the reason."""
        for each in fields(self):
            value = getattr(self, each.name)
            if each.name == "reason" or not value:
                continue
            if flag := each.metadata["parameter"].flag:
                yield flag
            if value is not True:
                yield from value if isinstance(value, tuple) else [value]
