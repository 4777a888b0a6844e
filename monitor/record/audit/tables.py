"""The readable part of an archive. It follows from the events, so `verify` can write it again."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import PurePath

from monitor.output.view.exclusions import own_exclusion
from monitor.output.view.history import AFTER_EXCLUSION, history
from monitor.study.events import Event
from monitor.study.events.looks import LookTaken
from monitor.study.events.plans import PlanAdopted
from monitor.study.looks import observations
from monitor.study.state import StudyState

Row = Sequence[object]


def tables(state: StudyState, events: list[Event], format: int) -> dict[str, bytes]:
    """The tables and plan versions that an archive of this format has, by their names in it."""
    made = {
        "looks.csv": _csv(_looks(state)),
        "members.csv": _csv(_members(state, events)),
        "scores.csv": _csv(row if format >= 3 else row[:-1] for row in _scores(state)),
        "decisions.csv": _csv(_decisions(state)),
    }
    if format >= 2:
        made["history.csv"] = _csv(_history(events, format))
        made["values.csv"] = _csv(_values(state))
        made["outliers.csv"] = _csv(_outliers(state))
    for number, version in enumerate(state.plans, 1):
        adopted = events[version.seq - 1]
        assert isinstance(adopted, PlanAdopted)
        made[f"plans/plan-{number}.yaml"] = version.text.encode(errors="backslashreplace")
        made[f"plans/plan-{number}.json"] = adopted.canonical.encode()
        for place, analysis in enumerate(version.plan.analyses, 1):
            if script := analysis.job([]):
                made[f"plans/plan-{number}-script-{place}{PurePath(script.name).suffix}"] = (
                    script.source
                )
    return made


def _csv(rows: Iterable[Row]) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows([_inert(cell) for cell in row] for row in rows)
    # Excel needs the byte order mark to read UTF-8.
    return out.getvalue().encode("utf-8-sig", "backslashreplace")


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠")):
        return f"'{cell}"
    return cell


def _time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")


def _looks(state: StudyState) -> Iterator[Row]:
    yield "look", "time", "n", "plan", "extension", "analysis", "t", "ln_bf10", "stop"
    stops = {stop.look.seq: stop.outcome for stop in state.stops if stop.look}
    for number, look in enumerate(state.looks, 1):
        analyses, when = state.plans[look.plan].plan.analyses, _time(look.at)
        for analysis, t, ln_bf10 in zip(analyses, look.t, look.ln_bf10, strict=True):
            result = analysis.name, t, ln_bf10, stops.get(look.seq)
            yield number, when, look.n, look.plan + 1, look.extension, *result


def _members(state: StudyState, events: list[Event]) -> Iterator[Row]:
    yield "look", "participant", "change"
    for number, look in enumerate((e for e in events if isinstance(e, LookTaken)), 1):
        for change, serials in (("left", look.left), ("joined", look.joined)):
            yield from ((number, state.participants[serial].id, change) for serial in serials)


def _scores(state: StudyState) -> Iterator[Row]:
    yield (
        *("participant", "order", "status", "counts", "reason", "group", "cell"),
        *("analysis", "score", "first", "second", "excluded_for"),
    )
    unranked = [person for person in state.participants.values() if person.rank is None]
    for person in state.order + unranked:
        status = "overrun" if person.overrun and person.status == "included" else person.status
        order = None if person.rank is None else person.rank + 1
        who = person.id, order, status, int(person.counts), person.reason, person.group, person.cell
        scores = person.accepted.scores if person.accepted else ()
        for index, analysis in enumerate(state.plan.analyses):
            score = scores[index] if index < len(scores) else None
            first, second, *_ = *(score.cells if score else ()), None, None
            why = own_exclusion(state.plan, index, person)
            yield *who, analysis.name, score.value if score else None, first, second, why


def _values(state: StudyState) -> Iterator[Row]:
    yield "participant", "analysis", "role", "name", "value"
    for index, analysis in enumerate(state.plan.analyses):
        needs = state.plan.data.task(analysis).needs
        factors = [factor.name for factor in needs.between]
        for person in state.order:
            scores = person.accepted.scores if person.accepted else ()
            for found in observations(state.plan, index, [person]):
                cells = score.cells if (score := scores[index]) else ()
                for role, names, values in (
                    ("condition", needs.cells, cells),
                    ("factor", factors, found.levels),
                    ("covariate", needs.covariates, found.covariates),
                ):
                    for name, value in zip(names, values, strict=False):
                        yield person.id, analysis.name, role, name, value


def _outliers(state: StudyState) -> Iterator[Row]:
    yield "look", "analysis", "participant"
    for number, look in enumerate(state.looks, 1):
        analyses = state.plans[look.plan].plan.analyses
        for analysis, serials in zip(analyses, look.outliers, strict=False):
            yield from ((number, analysis.name, state.participants[p].id) for p in serials)


def _history(events: list[Event], format: int) -> Iterator[Row]:
    yield (
        *("event", "time", "kind", "participant", "file", "by", "reason", "counted"),
        *("after_look", "after_stop", "evidence_seen", "plan", "changed", "before", "after"),
    )
    for entry in history(events):
        if format < 3 and entry.kind in AFTER_EXCLUSION:
            continue
        what = entry.seq, _time(entry.at), entry.kind, entry.participant, entry.file
        when = (
            entry.counted,
            entry.look,
            int(entry.after_stop),
            int(entry.evidence_seen),
            entry.plan,
        )
        changes: list[Row] = [(each.what, each.before, each.after) for each in entry.changes]
        changes += [(edit, None, None) for edit in entry.edits]
        for change in changes or [(None, None, None)]:
            yield *what, entry.by, entry.reason, *when, *change


def _decisions(state: StudyState) -> Iterator[Row]:
    yield "event", "time", "decision", "participant", "by", "reason"
    for event in state.decisions:
        person = state.participants.get(getattr(event, "participant", 0))
        who = person.id if person else None
        yield event.seq, _time(event.at), event.kind, who, event.by, event.reason
