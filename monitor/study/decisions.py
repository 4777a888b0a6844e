"""Decisions by people, for callers that do not use command objects yet."""

from typing import Any

from monitor.errors import SeqmonError
from monitor.study.commands import accept as accepting
from monitor.study.commands import exclude as excluding
from monitor.study.commands.lookup import find as find
from monitor.study.commands.lookup import find_file as find_file
from monitor.study.draft import Draft
from monitor.study.events import Signature as Signed
from monitor.study.looks import reached

Signature = dict[str, Any]


def _signing(decide: Any) -> Any:
    return lambda *arguments: decide(*arguments[:-1], Signed(**arguments[-1]))


exclude, include = _signing(excluding.exclude), _signing(excluding.include)
set_aside = _signing(excluding.set_aside)
accept, accept_file = _signing(accepting.accept), _signing(accepting.accept_file)


def register(draft: Draft, signature: Signature) -> None:
    """Lock the plan before any participant does."""
    if draft.state.locked is not None:
        raise SeqmonError("The plan is already locked. To change it, use `seqmon amend`.")
    draft.emit("plan_locked", {"sha256": draft.state.plans[-1].sha256}, signature)


def close(draft: Draft, signature: Signature) -> None:
    """End the study short of its rule."""
    if draft.state.stopped:
        raise SeqmonError("The study has already stopped.")
    if draft.state.locked is None:
        register(draft, signature)
    body = {"outcome": "closed", "n": reached(draft.state), "backlog": False}
    draft.emit("stopped", body, signature)


def unblind(draft: Draft, signature: Signature) -> None:
    """Show the evidence before the stop."""
    if not draft.state.blind:
        raise SeqmonError("The study is not blind, so there is nothing to unblind.")
    draft.emit("unblinded", {}, signature)
