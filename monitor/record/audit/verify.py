"""Recompute a study from what is stored, and name the first thing that comes out differently."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from monitor.errors import SeqmonError, UsageError
from monitor.plan.stopping import next_look
from monitor.record.audit.rescoring import Claim, Rescorer, Store, agree, claim_of
from monitor.record.ledger.store import Ledger
from monitor.study.events import Event
from monitor.study.events.looks import LookTaken, Stopped
from monitor.study.events.participants import ScoresAccepted
from monitor.study.events.plans import PlanAdopted
from monitor.study.looks import Cohort
from monitor.study.looks.taking import ending_of
from monitor.study.state import StudyState

Progress = Callable[[Sequence[Any], str], Iterable[Any]]


def quietly(items: Sequence[Any], title: str) -> Iterable[Any]:
    """No progress bar."""
    return items


class Difference(SeqmonError):
    """Something is not as recorded. The text holds no evidence, as the study may be blind."""

    def __init__(self, seq: int, what: str) -> None:
        super().__init__(f"Verification failed at event {seq}: {what}.")
        self.seq = seq


@dataclass
class Audit:
    """What was found to be in order."""

    state: StudyState
    looks: int = 0
    erased_looks: list[int] = field(default_factory=list)  # n of those that cannot be recomputed
    versions: int | None = None  # None if there were no files to check
    scores: int = 0
    erased_scores: int = 0  # accepted from versions of a shared sheet that an erasure took
    needed: set[int] = field(default_factory=set)  # the versions that rescoring takes
    witnessed: int | None = None  # the event whose hash was given


def verify_record(ledger: Ledger, head: str | None = None, progress: Progress = quietly) -> Audit:
    """Verify one state of a record that may be in use."""
    frozen = ledger.snapshot()
    try:
        frozen.check()
        return verify(frozen.events(), frozen.versions, head, progress)
    finally:
        frozen.close()


def verify(
    events: list[Event],
    store: Store | None,
    head: str | None = None,
    progress: Progress = quietly,
    *,
    complete: bool = True,
) -> Audit:
    """Verify events whose chain holds. Unless `complete`, `store` may lack unneeded versions."""
    audit, claims = Audit(StudyState()), list[Claim]()
    audit.witnessed = None if head is None else _witness(events, head)
    differences = []
    try:
        _replay(audit, events, claims, progress)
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


def _replay(audit: Audit, events: list[Event], claims: list[Claim], progress: Progress) -> None:
    state = audit.state
    cohort, due = Cohort(state), None
    for event in progress(events, "Recomputing looks"):
        ending = event.outcome if isinstance(event, Stopped) else None
        if due != (None if ending == "closed" else ending):
            raise Difference(event.seq, "the stop does not follow from the last look and the plan")
        due = _check_look(audit, cohort, event) if isinstance(event, LookTaken) else None
        event.apply(state)
        if isinstance(event, PlanAdopted) and _digest(event.canonical) != event.sha256:
            raise Difference(event.seq, "the plan does not have its recorded SHA-256")
        if isinstance(event, ScoresAccepted) and (claim := claim_of(state, event)):
            claims.append(claim)
    if due:
        raise Difference(state.seq, "the last look ends the study, but no stop is recorded")


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def _check_look(audit: Audit, cohort: Cohort, event: LookTaken) -> str | None:
    """Check a look that is about to be applied. Returns the stop that must follow it."""
    state, n = audit.state, event.n
    cohort.update()
    if state.stopped or n != next_look(state.plan.stopping, state.examined) or n > cohort.reached:
        raise Difference(event.seq, f"no look was due at n = {n}")
    joined, left, samples = cohort.advance(n)
    ln_bf10, t, _ = samples.findings()
    if (joined, left) != (event.joined, event.left):
        raise Difference(event.seq, f"the look at n = {n} does not hold the first {n} in order")
    if agree([ln_bf10, t], [event.ln_bf10, event.t]):
        audit.looks += 1
    elif _has_erased(state, joined, left):
        audit.erased_looks.append(n)
    else:
        raise Difference(event.seq, f"the scores do not give the Bayes factor recorded at n = {n}")
    return ending_of(state, n, event.ln_bf10, at_deadline=False)


def _has_erased(state: StudyState, joined: list[int], left: list[int]) -> bool:
    members = state.members.union(joined).difference(left) if left else (*joined, *state.members)
    return any(state.participants[serial].accepted is None for serial in members)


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
    claims.sort(key=lambda claim: (id(claim.plan), [part.file for part in claim.parts]))
    for claim in progress(claims, "Rescoring"):
        holds = rescorer.holds(claim)
        audit.scores += holds is True
        audit.erased_scores += holds is None
        if holds is False:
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
