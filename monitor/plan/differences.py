"""An analysis in words. A further one says only how it differs from what was said before."""

import re
from collections.abc import Iterator

from monitor.plan.schema import Plan
from monitor.score.step import Task


def sentences(paragraph: str) -> list[str]:
    """The sentences of a description, without their full stops."""
    return re.split(r"\. (?=[A-Z“])", paragraph.removesuffix("."))


def describe_analysis(plan: Plan, index: int, *, shared: bool) -> str:
    """One analysis's paragraph. `shared`: an earlier paragraph has the plan's own cleaning."""
    first, own, data = plan.analyses[0], plan.analyses[index], plan.measure(index)
    test = f"{data.describe_score(own)} {own.describe()}".strip()
    if index and sentences(own.describe())[0] == sentences(first.describe())[0]:
        base = plan.measure(0)
        old = [base.describe(first), base.describe_score(first), first.describe()]
        lead = f"The analysis is the same as “{first.name}”"
        tasks = base.task(first), data.task(own)
        found = list(_changed(" ".join(filter(None, old)), f"{data.describe(own)} {test}", *tasks))
    elif own.data and shared:
        lead = f"{test} The data are prepared as above"
        tasks = plan.data.task(own), data.task(own)
        found = list(_changed(plan.data.describe(own), data.describe(own), *tasks))
    else:
        return f"{test} For this analysis: {data.describe(own)}" if own.data else test
    if any(plan.measure(i) != data for i in plan.deciding):
        found.append("Whoever is excluded from a deciding analysis is excluded here too")
    return f"{lead}, except as follows. {'. '.join(found)}." if found else f"{lead}."


def _changed(before: str, after: str, old_task: Task, new_task: Task) -> Iterator[str]:
    """The sentences that are new, then what lapses without another taking its place."""
    old, new = sentences(before), sentences(after)
    added = [text for text in new if text not in old]
    gone = [text for text in old if text not in new]
    for text in added:
        yield f"Instead, {_uncapitalised(text)}" if _subject(text) in map(_subject, gone) else text
    lapsed = [text for text in gone if _subject(text) not in map(_subject, added)]
    for step in (step for step in old_task.steps if step.without):
        lapsed = [text for text in lapsed if text not in step.sentence(old_task)]
        if new_task.step(type(step)) not in new_task.steps:
            yield step.without
    yield from (f"This does not apply: {_uncapitalised(text)}" for text in lapsed)


def _uncapitalised(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _subject(sentence: str) -> list[str]:
    """What a sentence is about: "Rows are kept", say, or "The variable “ms”"."""
    return [word for word in sentence.split() if not word.isdecimal()][:3]
