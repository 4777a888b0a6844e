"""Slips of the pen: a label that is nearly a contrast's, and an id that is nearly another."""

import re
from os.path import commonprefix

from monitor.intake.reading import FileReading
from monitor.protocol.schema import Plan, Rule
from monitor.text import fold

_LOOK_ALIKES = str.maketrans("oil", "011")
_SHORTEST = 5  # shorter labels are codes, such as IDS and CDS, that differ on purpose


def alike(id: str, other: str) -> bool:
    """Whether two ids differ only in leading zeros, separators, O for 0, or I or l for 1."""
    return skeleton(id) == skeleton(other)


def skeleton(id: str) -> tuple[str, ...]:
    """What ids that are `alike` have in common."""
    runs = re.findall(r"\d+|[^\W\d_]", fold(id).translate(_LOOK_ALIKES))
    return tuple(run.lstrip("0") or "0" for run in runs)


def misspelt(label: str, labels: tuple[str, ...]) -> str | None:
    """The one of `labels` from which `label` is a keystroke away.

    Conditions are often told apart by a digit or by a letter at either end (test3, atypical,
    novelB), so such a difference is no slip.
    """
    near = [known for known in labels if _one_slip(_letters(label), _letters(known))]
    return near[0] if len(near) == 1 else None


def _letters(label: str) -> str:
    return re.sub(r"[\W_]", "", fold(label)) if label[:1].isalpha() else ""


def _one_slip(typed: str, meant: str) -> bool:
    if len(meant) < _SHORTEST:
        return False
    start = len(commonprefix([typed, meant]))
    end = len(commonprefix([typed[start:][::-1], meant[start:][::-1]]))
    wrote, lacks = typed[start : len(typed) - end], meant[start : len(meant) - end]
    if any(map(str.isdigit, wrote + lacks)):
        return False
    if wrote == lacks[::-1] and len(wrote) <= 2:  # two letters swapped, or only a space
        return True
    doubled = not lacks and wrote == meant[start - 1 : start]
    inside = start > 0 and (end > 0 or doubled or not wrote)
    return inside and len(wrote) <= 1 and len(lacks) <= 1


def hold_misspelt(plan: Plan, site: str, path: str, data: bytes, content: FileReading) -> None:
    """Hold whoever has a trial with a misspelt label, which would be left out of their score."""
    for index, analysis in enumerate(plan.analyses):
        source = plan.measure(index).condition
        if not source or not source.column or source.pattern or source.labels:
            continue
        for name in content.ignored_labels:
            label = name.removeprefix(f"{analysis.name}: ")
            if not (meant := misspelt(label, analysis.within or analysis.between)):
                continue
            owners = _owners(_only(plan, index, source.column, label), site, path, data)
            for reading in content.readings:
                if reading.id in owners and not reading.problem:
                    reading.scores, reading.shortfall = (None,) * len(plan.analyses), None
                    reading.problem = (
                        f"{path}, column {source.column!r}: {label!r} looks like a slip for "
                        f"{meant!r}. Correct it or, if it is another condition, add it to "
                        "data.drop."
                    )


def _only(plan: Plan, index: int, column: str, label: str) -> Plan:
    """A plan under which only those who have a trial with this label get a score."""
    measure = plan.measure(index)
    keep = measure.keep | {column: Rule(values=(label,))}
    data = {"keep": keep, "condition": None, "min_trials": 1, "parts": 1}
    analysis = {"test": "one-sample", "contrast": (), "groups": (), "data": None}
    return plan.model_copy(
        update={
            "data": measure.model_copy(update=data),
            "analyses": (plan.analyses[index].model_copy(update=analysis),),
            "stopping": plan.stopping.model_copy(update={"decide": None}),
        }
    )


def _owners(plan: Plan, site: str, path: str, data: bytes) -> set[str]:
    from monitor.intake.score import read_file

    return {r.id for r in read_file(plan, site, path, data).readings if not r.shortfall}
