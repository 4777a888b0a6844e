"""Decisions about the plan: locking it, amending it, and going on after a stop."""

from dataclasses import dataclass

from monitor.errors import SeqmonError
from monitor.study import arrivals, plans, sites
from monitor.study.commands.base import Command, Context, parameter
from monitor.study.draft import Draft
from monitor.study.events import Event
from monitor.study.events.folders import StudyPlaced
from monitor.study.events.plans import PlanAmended, RecordRecovered, RecoveryEnded, StudyResumed
from monitor.study.state import StudyState, salted
from monitor.text import fold


@dataclass(frozen=True, kw_only=True)
class Register(Command):
    """Lock the plan now, before the first participant does."""

    name = "register"

    reason: str = parameter(
        "--reason", "TEXT", "A note, such as the registration's address.", "Registered"
    )

    def run(self, draft: Draft, context: Context) -> None:
        if draft.state.locked is not None:
            raise SeqmonError("The plan is already locked. To change it, use `seqmon amend`.")
        follow_study_file(draft, context)
        plans.lock(draft, context.signature)

    def report(self, state: StudyState, events: list[Event]) -> list[str]:
        return [f"Plan locked, SHA-256 {state.plans[-1].sha256}"]


@dataclass(frozen=True, kw_only=True)
class Amend(Command):
    """Put the study file's edited plan in force from the next look."""

    name = "amend"

    sha256: str | None = parameter(
        "--sha256",
        "HASH",
        "Refuse unless the edited plan has this hash, as `check` shows it.",
        None,
    )

    def _refuse_other_edit(self, context: Context) -> None:
        if self.sha256 and not context.plan.sha256.startswith(self.sha256):
            raise SeqmonError(
                "Nothing was changed: the study file has been edited since you saw it. Look at the "
                "differences again."
            )

    def run(self, draft: Draft, context: Context) -> None:
        state = draft.state
        self._refuse_other_edit(context)
        confirmed = _confirm_folders(draft, context)
        edited = context.plan.sha256 != state.plans[-1].sha256
        if confirmed and not edited:
            return
        if state.locked is None:
            raise SeqmonError("The plan is not locked yet, so edits apply as they are saved.")
        if state.stopped:
            raise SeqmonError(
                "The study has stopped. To go on under a new rule, use `seqmon resume`."
            )
        if not edited:
            raise SeqmonError(_UNEDITED)
        plans.amend(draft, PlanAmended, context)

    def report(self, state: StudyState, events: list[Event]) -> list[str]:
        return [
            f"Recorded: the data so far are {site}'s. Ids now begin with {site}/."
            for event in events
            if isinstance(event, StudyPlaced) and (site := event.first_site)
        ]


@dataclass(frozen=True, kw_only=True)
class Resume(Amend):
    """Go on after a stop under the study file's rule, or after `recover`. The stop stands."""

    name = "resume"

    def run(self, draft: Draft, context: Context) -> None:
        state = draft.state
        self._refuse_other_edit(context)
        if state.recovering:
            _refuse_unfinished_recovery(state)
            draft.add(RecoveryEnded(), context.signature)
            return
        if not state.stopped:
            raise SeqmonError("The study has not stopped. To change its plan, use `seqmon amend`.")
        rule_is_met = state.stops[-1].outcome != "closed" and not state.undercut
        if rule_is_met and context.plan.sha256 == state.plans[-1].sha256:
            raise SeqmonError(_UNEDITED)
        _confirm_folders(draft, context)
        plans.amend(draft, StudyResumed, context)

    def report(self, state: StudyState, events: list[Event]) -> list[str]:
        if any(isinstance(event, RecoveryEnded) for event in events):
            return ["Recorded: the lost decisions have been made again, and looks go on."]
        return super().report(state, events)


@dataclass(frozen=True, kw_only=True)
class Recover(Command):
    """Record what a restored or a new record lacks."""

    name = "recover"

    lost: tuple[str, ...]
    left_out: tuple[tuple[str, str], ...]
    afresh: bool

    def run(self, draft: Draft, context: Context) -> None:
        follow_study_file(draft, context)
        event = RecordRecovered(
            afresh=self.afresh, count=len(self.lost), lost=self.lost, left_out=self.left_out
        )
        draft.add(event, context.signature)

    def report(self, state: StudyState, events: list[Event]) -> list[str]:
        done = "A new record was started." if self.afresh else "This is now the study's record."
        if not self.lost:
            return [f"{done} No decision or stop is known to be lost."]
        return [
            f"{done} It lacks these:",
            *(f"  {sentence}" for sentence in self.lost),
            "Let `seqmon run` read the folder, and make those decisions again. No look is taken "
            "until you then run `seqmon resume STUDY --reason TEXT`, which names anyone who had "
            "been excluded or erased and counts again.",
        ]


_UNEDITED = "The study file has the plan that is in force. Edit it first."


def _refuse_unfinished_recovery(state: StudyState) -> None:
    """Whoever the lost record had left out must not come to count without a decision."""
    recovered = next(e for e in reversed(state.decisions) if isinstance(e, RecordRecovered))
    decided = {getattr(e, "participant", None) for e in state.decisions if e.seq > recovered.seq}
    left_out = {(salt, digest) for salt, digest in recovered.left_out}
    salts = {salt for salt, _ in left_out}
    found = {
        entry: person
        for person in state.participants.values()
        for entry in ((salt, salted(salt, fold(person.id))) for salt in salts)
        if entry in left_out
    }
    known = found.keys() | {(e.salt, digest) for e in state.erasures for digest in e.id_digest}
    is_read = any(seq > recovered.seq for file in state.files.values() for seq in file.versions)
    if not (is_read or left_out <= known or any(e.seq > recovered.seq for e in state.erasures)):
        raise SeqmonError("The folder has not been read since. Let `seqmon run` read it first.")
    back = [p.id for p in found.values() if not (p.exclusion or p.serial in decided)]
    if back:
        raise SeqmonError(
            f"The lost record had excluded or erased {', '.join(back)}. Do that again first. To "
            "let one of them count after all, exclude and then include them."
        )


def follow_study_file(draft: Draft, context: Context) -> None:
    """Take note of where the study file is, and of the plan that it has now."""
    state = draft.state
    if state.study_file != context.study_file:
        placed = StudyPlaced(
            study=context.study,
            study_file=context.study_file,
            folders=state.folders or list(context.folders.values()),
            sites=() if state.folders else list(context.folders),
        )
        draft.add(placed)
    plans.notice(draft, context.plan, context.plan_text, context.stored)


def _confirm_folders(draft: Draft, context: Context) -> bool:
    """Accept a new list of sites, or a doubted folder. Returns whether there was either."""
    state, doubted = draft.state, draft.state.doubted

    def place(folders: sites.Folders, first_site: str | None = None) -> None:
        placed = StudyPlaced(
            study=context.study,
            study_file=context.study_file,
            folders=list(folders.values()),
            sites=list(folders),
            first_site=first_site,
            confirmed=first_site is None,
        )
        draft.add(placed, context.signature)

    if first := sites.first_site(state, context.folders):
        place({first: context.folders[first]}, first)
    if doubted:
        waiting = sites.waiting(state, context.folders, context.plan)
        place({site: path for site, path in context.folders.items() if site not in waiting})
        unread = [state.files[serial] for serial in sorted(state.unread)]
        arrivals.reread(draft, unread, context.stored)
    return doubted or first is not None
