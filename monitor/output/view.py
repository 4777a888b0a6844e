"""The description of a study that every output is rendered from: the only place that blinds.

Views are plain JSON values. Top-level evidence belongs to the first deciding analysis; lists
named `analyses` have an entry for each analysis of the plan concerned.
"""

import math
import re
import shlex
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from monitor.plan.load import StudyFile
from monitor.plan.schema import Plan
from monitor.plan.stopping import ln_bounds, next_look
from monitor.study.looks import Cohort, counted, evaluate, tallies
from monitor.study.state import Look, Participant, Stop, StudyState

View = dict[str, Any]
STATUSES = ("included", "overrun", "waiting", "held", "excluded")
_NO_RESULT = "The Bayes factor could not be computed."


def is_hidden(state: StudyState, blind: bool = False) -> bool:
    """Whether evidence is withheld: from everyone by the plan, or from a `blind` reader."""
    return blind or state.blind


def build_view(
    file: StudyFile,
    state: StudyState,
    undelivered: int = 0,
    now: float | None = None,
    *,
    blind: bool = False,
) -> View:
    """The `status --json` object. `blind` withholds evidence even if the plan does not."""
    plan, hidden = state.plan, is_hidden(state, blind)
    cohort = Cohort(state)
    cohort.update()
    coming = None if state.stopped else next_look(plan.stopping, state.examined)
    people = [_participant(file, plan, person, hidden) for person in _in_order(state)]
    counts = Counter(person["status"] for person in people)
    stops = [stop_view(state, stop, blind) for stop in state.stops]
    found = None if hidden else evaluate(plan, cohort.everyone)
    return {
        "study": file.study,
        "title": file.title or file.study,
        "state": "stopped" if state.stopped else "collecting",
        "blind": hidden,
        "stop": stops[0] if stops else None,
        "in_force": stops[-1] if state.stopped else None,
        "stops": stops,
        "looks": [look_view(state, look, blind) for look in state.looks],
        "current": {"n": cohort.size, **_evidence(plan, found)},
        "unit": unit_of(plan),
        "reached": cohort.reached,
        "next_look": coming,
        "to_book": [
            {"group": group, "cell": cell, "missing": missing}
            for group, cell, missing in (cohort.shortage(coming) if coming else ())
        ],
        "plan": plan_view(state, -1) | {"locked": state.locked, "edited": bool(state.pending_edit)},
        "counts": {status: counts[status] for status in STATUSES},
        "participants": people,
        "files": _files(file, state),
        "faults": [{"name": name, "reason": text} for name, text in state.faults.items()],
        "folder_doubted": state.doubted,
        "undercut": bool(state.undercut and not hidden),
        "undelivered": undelivered,
        "head": state.head,
        "at": time.time() if now is None else now,
    }


def unit_of(plan: Plan) -> str:
    """What n counts: "per-group" or "total"."""
    return plan.stopping.unit or "total"


def plan_view(state: StudyState, index: int) -> View:
    """One version of the plan. The boundaries are on ln BF10, with prior odds applied."""
    version = state.plans[index]
    rule = version.plan.stopping
    low, high = (bound if math.isfinite(bound) else None for bound in ln_bounds(rule))
    return {
        "sha256": version.sha256,
        "version": index % len(state.plans) + 1,
        "min_n": rule.min_n,
        "step": rule.step,
        "max_n": rule.max_n,
        "ln_h0": low,
        "ln_h1": high,
        "ln_prior_odds": math.log(rule.prior_odds),
    }


def _evidence(plan: Plan, found: Any) -> View:
    """`found` is ln BF10 and t for each analysis and an error, or None to withhold them."""
    nothing = [None] * len(plan.analyses)
    ln_bf10, t, error = found or (nothing, nothing, None)
    first = plan.deciding[0]
    analyses = [
        {"name": analysis_name(plan, i), "ln_bf10": ln_bf10[i], "t": t[i]}
        for i in range(len(nothing))
    ]
    return {"t": t[first], "ln_bf10": ln_bf10[first], "error": error, "analyses": analyses}


def analysis_name(plan: Plan, index: int) -> str:
    """What an analysis is called, whether or not the plan names it."""
    return plan.analyses[index].name or f"analysis {index + 1}"


def look_view(state: StudyState, look: Look, blind: bool = False) -> View:
    """A look as it was taken."""
    plan, hidden = state.plans[look.plan].plan, is_hidden(state, blind)
    evidence = _evidence(plan, None if hidden else (look.ln_bf10, look.t, look.error))
    if hidden and look.error:
        evidence["error"] = _NO_RESULT
    placing = {"at": look.at, "plan": look.plan + 1, "extension": look.extension}
    return {"n": look.n, **evidence, **placing}


def stop_view(state: StudyState, stop: Stop, blind: bool = False) -> View:
    """A declared stop, with the evidence of the analysis that brought it about."""
    hidden = is_hidden(state, blind)
    view = {
        "outcome": None if hidden else stop.outcome,
        "n": stop.n,
        "ln_bf10": None,
        "ln_prior_odds": 0.0,
        "analysis": None,
        "direction": None,
        "at": stop.at,
        "extension": state.stops.index(stop),
        "backlog": stop.backlog,
        "reason": None if hidden else stop.reason,
    }
    if hidden or not stop.look:
        return view
    plan, found = state.plans[stop.look.plan].plan, stop.look.ln_bf10
    low, high = ln_bounds(plan.stopping)
    crossed = (i for i in plan.deciding if (x := found[i]) is not None and not low <= x <= high)
    index = plan.deciding[0] if stop.outcome == "max_n" else next(crossed, plan.deciding[0])
    return view | {
        "ln_bf10": found[index],
        "ln_prior_odds": math.log(plan.stopping.prior_odds),
        "analysis": analysis_name(plan, index) if len(plan.analyses) > 1 else None,
        "direction": plan.analyses[index].model.direction,
    }


def _in_order(state: StudyState) -> list[Participant]:
    rest = (p for p in state.participants.values() if p.rank is None and not p.phantom)
    return [*state.order, *rest]


def _participant(file: StudyFile, plan: Plan, person: Participant, hidden: bool) -> View:
    scores = person.accepted.scores if person.accepted and person.counts and not hidden else ()
    score = scores[plan.deciding[0]] if len(scores) > plan.deciding[0] else None
    return {
        "id": person.id,
        "status": "overrun" if person.overrun and person.status == "included" else person.status,
        "score": score.value if score else None,
        "reason": person.reason and advice(file, person.reason),
        "counts": person.counts,
        "group": person.group,
        "cell": person.cell,
    }


def _files(file: StudyFile, state: StudyState) -> list[View]:
    listed = []
    for entry in state.files.values():
        if not entry.erased:
            status, reason = state.file_standing(entry)
            listed.append(
                {
                    "path": entry.name,
                    "status": status,
                    "reason": reason and advice(file, reason),
                    # It calls for attention, and is not a participant's, repeated.
                    "own_reason": entry.status != "read" and not entry.aside,
                }
            )
    return listed


def advice(file: StudyFile, text: str) -> str:
    """`text` with the study file's name in the commands that it suggests."""
    if " STUDY" not in text:
        return text
    return re.sub(r"(`seqmon \w+) STUDY", lambda m: f"{m[1]} {shlex.quote(file.path.name)}", text)


def attention(view: View) -> list[View]:
    """Whatever is held, missing or waiting, each said once, the most pressing first."""
    items = [
        {"name": f["path"], "status": f["status"], "reason": f["reason"]}
        for f in view["files"]
        if f["own_reason"] and f["status"] != "duplicate"
    ]
    items += [
        {"name": p["id"], "status": status, "reason": p["reason"]}
        for p in view["participants"]
        if p["status"] != "excluded"
        and (
            status := p["status"] if p["status"] in ("held", "waiting") else p["reason"] and "check"
        )
    ]
    return sorted(items, key=lambda i: ("held", "check", "missing", "waiting").index(i["status"]))


def forecast_view(state: StudyState) -> View | None:
    """How the study is likely to end. A forecast gives the evidence away, so None while blind."""
    if is_hidden(state) or state.stopped or not state.order:
        return None
    from monitor.planning.forecast import forecast

    plan = state.plan
    pairs = zip(plan.analyses, tallies(plan, counted(state)), strict=True)
    return forecast(plan, [tally.summary(a.test) for a, tally in pairs], state.examined)


def original_view(state: StudyState, replay: Callable[[], StudyState]) -> View | None:
    """What the plan as first locked makes of the current data; None unless it was amended."""
    if is_hidden(state) or not any(version.kind == "plan_amended" for version in state.plans):
        return None
    first = replay()
    return {
        "unit": unit_of(first.plan),
        "stop": stop_view(first, first.stops[0]) if first.stops else None,
        "look": look_view(first, first.looks[-1]) if first.looks else None,
    }
