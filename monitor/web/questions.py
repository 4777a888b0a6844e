"""A study's open questions in groups, so that those of one kind can be settled at once."""

import json
from collections import Counter
from dataclasses import dataclass

from monitor.output.view.values import Concern, StudyView
from monitor.web import forms

_SHOWN = 30  # questions in a group, until all are asked for
_HEADINGS = {
    "sign_off": "To sign off",
    "changed": "Data that have changed",
    "read_differently": "Data that this version reads differently",
    "rows_gone": "Rows that have disappeared",
    "unreadable": "Rows that cannot be read",
    "label": "Unexpected words",
    "too_short": "Sessions that ended early",
    "too_long": "More trials than planned",
    "clash": "One id in several files",
    "same_content": "Identical files",
    "like_excluded": "Ids like one that the plan excludes",
    "roster": "Faults in the participant log",
    "never_listed": "Not in the participant log",
    "file_held": "Files that cannot be read",
    "file_missing": "Files that have gone",
    "common_cause": "The plan does not fit most files",
    "in_common": "Held for that same cause",
    "after_deadline": "First seen after the deadline",
    "unowned_rows": "Rows with no id",
    "booked": "Booked, with no data yet",
    "unfinished": "Still being tested",
    "not_coded": "Not coded yet",
    "unlisted": "Not in the participant log yet",
    "not_ready": "Not signed off in the participant log yet",
    "roster_word": "Waiting for a word in the participant log",
}


@dataclass(frozen=True)
class Group:
    """The questions with one cause. `pressing` ones will not end unless someone acts."""

    cause: str
    pressing: bool
    shown: list[Concern]
    total: int

    @property
    def heading(self) -> str:
        """What they have in common."""
        return _HEADINGS.get(self.cause, "To look at" if self.pressing else "Waiting")

    @property
    def mendable(self) -> bool:
        """Whether the usual way out is not a button, but a correction of the lab's file."""
        return self.cause in ("unreadable", "label", "roster", "never_listed", "file_held")

    @property
    def shared_ways(self) -> list[str]:
        """The labels of the ways that several have, and that need nothing typed for each."""
        labels = Counter(way.label for each in self.shown for way in each.ways if not way.asks)
        return [label for label, count in labels.items() if count > 1]

    @staticmethod
    def ticket(concern: Concern) -> str:
        """What a question's tick box sends: its commands by label."""
        return json.dumps({w.label: forms.encode(w.command) for w in concern.ways if not w.asks})


def grouped(view: StudyView, in_full: str | None = None) -> list[Group]:
    """The pressing groups first, and those who are only booked last."""
    about_study = [c for c in view.wait.concerns if not c.cause] if view.wait else []
    members: dict[tuple[str, bool], list[Concern]] = {}
    for pressing, concerns in ((True, [*about_study, *view.attention]), (False, view.routine)):
        for concern in concerns:
            own = concern.cause or "other", pressing
            kind = ("in_common", False) if concern.in_common else own
            members.setdefault(kind, []).append(concern)
    groups = [
        Group(cause, pressing, found if cause == in_full else found[:_SHOWN], len(found))
        for (cause, pressing), found in members.items()
    ]
    return sorted(groups, key=lambda group: group.cause == "booked")
