"""Recompute a study from what is stored, and name the first thing that comes out differently."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from monitor.errors import SeqmonError, UsageError
from monitor.record.audit.looks import Difference, LookChecker, LookCounts
from monitor.record.audit.rescoring import Claim, Rescorer, Store, claim_of
from monitor.record.ledger.store import Ledger
from monitor.stats.script_run import Runner
from monitor.study.events import Event
from monitor.study.events.participants import ScoresAccepted
from monitor.study.events.plans import PlanAdopted
from monitor.study.state import READER, StudyState

Progress = Callable[[Sequence[Any], str], Iterable[Any]]


def quietly(items: Sequence[Any], title: str) -> Iterable[Any]:
    """No progress bar."""
    return items


@dataclass
class Audit:
    """What was found to be in order."""

    state: StudyState
    looks: LookCounts = field(default_factory=LookCounts)
    versions: int | None = None  # None if there were no files to check
    scores: int = 0
    erased_scores: int = 0  # accepted from versions of a shared sheet that an erasure took
    read_differently: list[str] = field(default_factory=list)  # ids, scored by an earlier release
    needed: set[int] = field(default_factory=set)  # the versions that rescoring takes
    witnessed: int | None = None  # the event whose hash was given


def verify_record(
    ledger: Ledger, head: str | None = None, progress: Progress = quietly, run: Runner | None = None
) -> Audit:
    """Verify one state of a record that may be in use."""
    with closing(ledger.snapshot()) as frozen:
        frozen.check()
        return verify(frozen.events(), frozen.versions, head, progress, run)


def verify(
    events: list[Event],
    store: Store | None,
    head: str | None = None,
    progress: Progress = quietly,
    run: Runner | None = None,
    *,
    complete: bool = True,
) -> Audit:
    """Verify events whose chain holds. Scripts are rerun only by `run`. Unless `complete`, `store`
    may lack unneeded versions."""
    audit, claims = Audit(StudyState()), list[Claim]()
    audit.witnessed = None if head is None else _witness(events, head)
    differences = []
    try:
        _replay(audit, progress(events, "Recomputing looks"), claims, run)
    except Difference as difference:
        differences.append(difference)
    if store is not None:
        differences += _rescore(audit, Rescorer(events, store), claims, progress, complete)
    if differences:
        raise min(differences, key=lambda difference: difference.seq)
    return audit


def _witness(events: list[Event], head: str) -> int:
    wanted = head.strip().rstrip(".…").lower()
    if not re.fullmatch("[0-9a-f]{8,64}", wanted):
        raise UsageError("--head takes the record's hash from a message: 8 to 64 of 0-9 and a-f.")
    for event in events:
        if event.hash.startswith(wanted):
            return event.seq
    raise SeqmonError(
        f"Verification failed: no event has the hash {wanted}. If it is copied correctly from a "
        "message about this study, the history was since rewritten, or restored from before then."
    )


def _replay(audit: Audit, events: Iterable[Event], claims: list[Claim], run: Runner | None) -> None:
    state, reader = audit.state, 1
    checker = LookChecker(state, run)
    audit.looks = checker.counts
    for event in events:
        checker.check(event)
        event.apply(state)
        if getattr(event, "reader", reader) < reader:
            raise Difference(event.seq, "it claims an earlier release than the events before it")
        reader = getattr(event, "reader", reader)
        match event:
            case PlanAdopted() if sha256(event.canonical.encode()).hexdigest() != event.sha256:
                raise Difference(event.seq, "the plan does not have its recorded SHA-256")
            case ScoresAccepted() if claim := claim_of(state, event):
                claims.append(claim)
    checker.finish()


def _rescore(
    audit: Audit, rescorer: Rescorer, claims: list[Claim], progress: Progress, complete: bool
) -> list[Difference]:
    differences = []
    audit.versions = sum(map(len, rescorer.digests.values()))
    for file in progress(list(rescorer.digests), "Checking files"):
        for seq, data in rescorer.altered(file):
            audit.versions -= 1
            if data is not None or complete:
                name = known.name if (known := audit.state.files.get(file)) else "a file"
                how = "missing" if data is None else "not the one that was read"
                differences.append(Difference(seq, f"the stored copy of {name} is {how}"))
    claims.sort(key=lambda claim: (claim.rules.plan.sha256, [part.file for part in claim.parts]))
    for claim in progress(claims, "Rescoring"):
        holds = rescorer.holds(claim)
        if holds:
            audit.scores += 1
        elif holds is None:
            audit.erased_scores += 1
        elif claim.reader != READER and rescorer.has_rows_of(claim):
            audit.read_differently.append(claim.who)
        else:
            what = f"the stored rows of {claim.who} do not give their recorded scores"
            differences.append(Difference(claim.seq, what))
    audit.needed = rescorer.used | {rescorer.newest(file) for file in rescorer.digests}
    return differences


def spans(numbers: list[int]) -> str:
    """Numbers in words, with evenly spaced runs shortened: 2, 4, ..., 20."""
    steps = {b - a for a, b in zip(numbers, numbers[1:], strict=False)}
    if len(numbers) > 5 and len(steps) == 1:
        return f"{numbers[0]}, {numbers[1]}, ..., {numbers[-1]}"
    return ", ".join(map(str, numbers))
