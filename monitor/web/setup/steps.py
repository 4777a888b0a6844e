"""The steps of set-up, and how their fields follow a draft as it changes."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass

from werkzeug.datastructures import MultiDict

from monitor.web.setup import data_steps, rule_steps
from monitor.web.setup.answers import Answers
from monitor.web.setup.fields import Field
from monitor.web.setup.tree import TooIntricate, get, put

_NO_PROPOSALS = "(the study file's own)"


@dataclass(frozen=True)
class Step:
    """A page of set-up. Its template has the same name as its key in STEPS."""

    name: str
    heading: str
    fields: Callable[[Answers], Iterable[Field]] = lambda answers: ()


STEPS = {
    "folder": Step("Folder", "Where do the data arrive?", data_steps.folder_fields),
    "log": Step("Log", "Do you keep a log of participants?", data_steps.log_fields),
    "columns": Step("Columns", "Which column is what?", data_steps.column_fields),
    "test": Step("Test", "What is the hypothesis?", rule_steps.analysis_fields),
    "cleaning": Step("Cleaning", "Which trials and people count?", data_steps.cleaning_fields),
    "rule": Step("Rule", "When does the study stop?", rule_steps.stopping_fields),
    "messages": Step("Messages", "Who should be told?"),
    "finish": Step("Finish", "Is this the plan?"),
}


def all_fields(answers: Answers) -> dict[str, Field]:
    """Every field that applies to the draft as it is, by name."""
    return {field.name: field for step in STEPS.values() for field in step.fields(answers)}


def keep_as_written(answers: Answers) -> None:
    """Make no proposals for the keys of a study that exists: what is absent is meant to be."""
    answers.draft.proposed = dict.fromkeys(all_fields(answers), _NO_PROPOSALS)


def take(step: Step, answers: Answers, form: "MultiDict[str, str]") -> None:
    """Put a step's form into the draft, and remove the answers that no longer apply."""
    draft, before, shown = answers.draft, all_fields(answers), form.getlist("shown")
    # One at a time, since an answer decides which fields come after it.
    for field in step.fields(answers):
        if field.name in shown:
            field.take(form, draft.values)
    while gone := before.keys() - (current := all_fields(answers).keys()):
        for name in gone:
            key = before.pop(name).key
            draft.proposed.pop(name, None)
            if not any(other.startswith(f"{name}.") for other in current):
                with suppress(TooIntricate):
                    put(draft.values, key, None)


def propose(step: Step, answers: Answers) -> list[Field]:
    """The step's fields, with proposals put in wherever the user has not chosen otherwise."""
    draft, fields = answers.draft, []
    for field in step.fields(answers):
        fields.append(field)
        earlier = draft.proposed.get(field.name)
        with suppress(TooIntricate):
            untouched = (get(draft.values, field.key) or None) == earlier
            if untouched and field.proposal != earlier:
                put(draft.values, field.key, deepcopy(field.proposal))
                draft.proposed[field.name] = field.proposal
    return fields
