"""Refuse a decision that was made on a view of the study which is no longer true."""

from monitor.errors import SeqmonError
from monitor.study.events import Decision, Event
from monitor.study.events.plans import PlanAdopted, PlanEditSeen


class StaleView(SeqmonError):
    """Something that the decision rests on has changed since the person looked."""


def refuse_if_stale(decided: list[Event], unseen: list[Event]) -> None:
    """`decided` are a command's own events; `unseen` were recorded after its author looked.

    A decision about some participants or files is stale only if something happened to them or to
    the plan, so that a busy study can be worked on. One about the whole study is stale after any
    other decision or a stop, and an amendment also after a further edit.
    """
    decisions = [event for event in decided if isinstance(event, Decision) and event.by]
    subjects = {subject for event in decisions for subject in _subjects(event)}
    adopted = {event.sha256 for event in decisions if isinstance(event, PlanAdopted)}
    for event in unseen:
        if subjects:
            stale = isinstance(event, PlanAdopted) or not subjects.isdisjoint(_subjects(event))
        elif isinstance(event, PlanEditSeen):
            stale = bool(adopted) and event.sha256 not in adopted
        else:
            stale = isinstance(event, Decision)
        if stale:
            raise StaleView(
                "Nothing was recorded: what you decided on has changed since it was shown to you. "
                "Look at it again, and then decide."
            )


def _subjects(event: Event) -> set[tuple[str, int]]:
    named = ((what, getattr(event, what, None)) for what in ("participant", "file"))
    return {(what, serial) for what, serial in named if serial is not None}
