"""What all events have in common: how they are stored, read back and folded into a state.

An event's *body* is in the hash chain for good, so it holds serial numbers and never an id, a path
or a score. Those go in its *detail*, which can be erased. A plain field of an event class belongs
to the body; a field declared with `erasable` belongs to the detail.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeVar, dataclass_transform

from monitor.study.state import StudyState

Json = dict[str, Any]
T = TypeVar("T")
E = TypeVar("E", bound="Event")

KINDS: dict[str, type["Event"]] = {}  # every class of event, by the name that the record stores
# The fields that are stored under another name.
_KEYS = {"participant": "p", "file": "f", "study_file": "file", "first_site": "heir"}


class Signature(NamedTuple):
    """Who made a decision, and why."""

    by: str
    reason: str


def erasable(default: T, *, always: bool = False) -> T:
    """A field of the detail. It reads as `default` once erased, and is stored only if it differs
    from that, or `always`."""
    return field(default=default, metadata={"detail": True, "always": always})


@dataclass_transform(frozen_default=True, kw_only_default=True)
def event_class(cls: type[T]) -> type[T]:
    """A dataclass that is frozen for the type checker: only `stamp` may change an event."""
    return dataclass(kw_only=True)(cls)


@event_class
class Event:
    """One entry of a study's history. It gets its `seq`, time and hash when it is recorded."""

    kind: ClassVar[str]
    _in_body: ClassVar[list[tuple[str, str]]]  # stored key, field
    _in_detail: ClassVar[list[tuple[str, str, object]]]  # and the value that is not stored
    _renamed: ClassVar[list[tuple[str, str]]]

    seq: int = 0
    at: float = 0.0
    hash: str = ""

    def fold(self, state: StudyState) -> None:
        """Change `state` by this event. Nothing is decided or checked here, so that an old record
        means what it meant."""
        raise NotImplementedError

    def apply(self, state: StudyState) -> None:
        """Make this the latest event of `state`."""
        self.fold(state)
        if isinstance(self, Decision) and self.by is not None:
            state.decisions.append(self)
        state.seq, state.head = self.seq, self.hash

    def stamp(self, **values: float | str) -> None:
        """Fill in what is known only as the event is recorded: seq, time, signature and hash."""
        vars(self).update(values)

    @cached_property
    def body(self) -> Json:
        """The chained fields, as the ledger stores them."""
        return {key: getattr(self, name) for key, name in self._in_body}

    @cached_property
    def detail(self) -> Json | None:
        """The erasable fields, as the ledger stores them."""
        return {
            key: value
            for key, name, unstored in self._in_detail
            if (value := getattr(self, name)) != unstored
        } or None


@event_class
class Decision(Event):
    """An event that a person can bring about. `by` is None when seqmon did."""

    by: str | None = erasable(None)
    reason: str | None = erasable(None)


@dataclass_transform(frozen_default=True, kw_only_default=True)
def recorded(cls: type[E]) -> type[E]:
    """Make a class an event that records can hold under its `kind`.

    A field that is added to an existing kind needs a default, which older records then give.
    """
    event_class(cls)
    cls._in_body, cls._in_detail = [], []
    for each in fields(cls)[len(fields(Event)) :]:
        key = _KEYS.get(each.name, each.name)
        if each.metadata.get("detail"):
            unstored = object() if each.metadata["always"] else each.default
            cls._in_detail.append((key, each.name, unstored))
        else:
            cls._in_body.append((key, each.name))
    cls._renamed = [(_KEYS[each.name], each.name) for each in fields(cls) if each.name in _KEYS]
    KINDS[cls.kind] = cls
    return cls


def decode(
    seq: int, at: float, kind: str, body: Json, detail: Json | None = None, hash: str = ""
) -> Event:
    """A stored event. It is taken as it is, since the hash chain vouches for it."""
    event = object.__new__(KINDS[kind])
    values = vars(event)
    if detail:
        values.update(detail)
    values.update(body, seq=seq, at=at, hash=hash, body=body, detail=detail)
    for key, name in event._renamed:
        if key in values:
            values[name] = values.pop(key)
    return event


def replay(events: Iterable[Event]) -> StudyState:
    """The state that `events` add up to."""
    state = StudyState()
    for event in events:
        event.apply(state)
    return state
