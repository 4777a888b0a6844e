"""Rulings on kinds of doubt, and things that are announced once."""

from monitor.study.events.base import Decision, Event, erasable, recorded
from monitor.study.state import StudyState


@recorded
class Ruled(Decision):
    """A person ruled that rows of some kind are data or are not, or withdrew such a ruling."""

    kind = "ruled"
    data: bool | None  # None withdraws it
    is_label: bool = False  # it allows a label that the plan does not name
    participant: int | None = None  # set if `ruling` quotes them, so that it is erased with them
    ruling: str = erasable("")  # the kind of rows, such as "summary 'mean' in id"

    @property
    def sentence(self) -> str:
        """The ruling in words."""
        kind = self.ruling or "[erased]"
        if self.data is None:
            return f"The ruling is withdrawn: {kind}."
        if self.is_label:
            return f"Allowed for everyone: the {kind}."
        return f"Ruled {'to be' if self.data else 'not to be'} data, in every file: {kind}."

    def fold(self, state: StudyState) -> None:
        # A new mapping, so that whoever keeps the old one knows the rulings of that time.
        state.rulings = {kind: data for kind, data in state.rulings.items() if kind != self.ruling}
        if self.ruling and self.data is not None:
            state.rulings[self.ruling] = self.data
        state.to_review.update(state.participants)


@recorded
class Notice(Event):
    """Something that people are told once, and that holds nobody. With no `reason`, it is over."""

    kind = "notice"
    name: str = erasable("")  # what it is about
    cause: str = erasable("")  # of the problem that it tells of
    size: int = erasable(0)  # how much of it there was
    reason: str | None = erasable(None)

    def fold(self, state: StudyState) -> None:
        if self.reason:
            state.notices[self.name] = self
        else:
            state.notices.pop(self.name, None)
