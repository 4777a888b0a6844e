"""A plan in words, in which a further analysis says only how it differs."""

import re
from collections.abc import Iterator

from monitor.plan.describe import describe
from monitor.plan.schema import Plan
from monitor.score.step import Task
from monitor.score.steps import STEPS

# What is said of an analysis that goes without a step. Any other lapsed sentence is quoted.
_WITHOUT = {
    "trim": "Trials are not trimmed",
    "pair": "Trials are not paired",
    "outliers": "No outliers are left out",
}


def sentences(paragraph: str) -> list[str]:
    """The sentences of a description, without their full stops."""
    return re.split(r"\. (?=[A-Z“])", paragraph.removesuffix("."))


def described(plan: Plan) -> list[str]:
    """The paragraphs of `describe`, less what an earlier one says."""
    paragraphs = describe(plan).splitlines()
    shared = bool(plan.data.value or plan.data.gaze)  # the first paragraph has the cleaning
    for index, analysis in enumerate(plan.analyses):
        if text := _differences(plan, index, shared=shared):
            role = "deciding" if index in plan.deciding else "reported only"
            heading = f"“{analysis.name}” ({role}): " if len(plan.analyses) > 1 else ""
            paragraphs[shared + index] = heading + text
    return paragraphs


def _differences(plan: Plan, index: int, *, shared: bool) -> str | None:
    """One analysis's paragraph; None if it repeats nothing."""
    first, own, data = plan.analyses[0], plan.analyses[index], plan.measure(index)
    test = f"{data.describe_score(own)} {own.describe()}".strip()
    if index and sentences(own.describe())[0] == sentences(first.describe())[0]:
        base = plan.measure(0)
        old = [base.describe(first), base.describe_score(first), first.describe()]
        lead, tasks = (
            f"The analysis is the same as “{first.name}”",
            (base.task(first), data.task(own)),
        )
        found = list(_changed(" ".join(filter(None, old)), f"{data.describe(own)} {test}", *tasks))
    elif own.data and shared:
        lead, tasks = (
            f"{test} The data are prepared as above",
            (plan.data.task(own), data.task(own)),
        )
        found = list(_changed(plan.data.describe(own), data.describe(own), *tasks))
    else:
        return None
    if any(plan.measure(i).require not in ({}, data.require) for i in plan.deciding):
        found.append("Whoever is excluded from a deciding analysis is excluded here too")
    return f"{lead}, except as follows. {'. '.join(found)}." if found else f"{lead}."


def _changed(before: str, after: str, old_task: Task, new_task: Task) -> Iterator[str]:
    """The sentences that are new, then what lapses without another taking its place."""
    old, new = sentences(before), sentences(after)
    added = [text for text in new if text not in old]
    yield from added
    lapsed = [
        text for text in old if text not in new and _subject(text) not in map(_subject, added)
    ]
    for name, without in _WITHOUT.items():
        if (step := old_task.step(STEPS[name])) in old_task.steps:
            lapsed = [text for text in lapsed if text not in step.sentence(old_task)]
            if new_task.step(STEPS[name]) not in new_task.steps:
                yield without
    yield from (f"This does not apply: {text[0].lower()}{text[1:]}" for text in lapsed)


def _subject(sentence: str) -> list[str]:
    """What a sentence is about: "Rows are kept", say, or "The variable “ms”"."""
    return [word for word in sentence.split() if not word.isdecimal()][:3]
