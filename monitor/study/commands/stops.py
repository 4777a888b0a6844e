"""Decisions that end a study, or its blinding, ahead of the rule."""

from dataclasses import dataclass

from monitor.errors import SeqmonError
from monitor.study.commands.base import Command, Context
from monitor.study.draft import Draft
from monitor.study.events.looks import Stopped
from monitor.study.events.plans import Unblinded
from monitor.study.looks import reached
from monitor.study.plans import lock


@dataclass(frozen=True, kw_only=True)
class Close(Command):
    """End the study short of its stopping rule."""

    name = "close"

    def run(self, draft: Draft, context: Context) -> None:
        if draft.state.stopped:
            raise SeqmonError("The study has already stopped.")
        if draft.state.locked is None:
            lock(draft, context.signature)
        stop = Stopped(outcome="closed", n=reached(draft.state), backlog=False)
        draft.add(stop, context.signature)


@dataclass(frozen=True, kw_only=True)
class Unblind(Command):
    """Show a blind study's evidence before its stop."""

    name = "unblind"

    def run(self, draft: Draft, context: Context) -> None:
        if not draft.state.blind:
            raise SeqmonError("The study is not blind, so there is nothing to unblind.")
        draft.add(Unblinded(), context.signature)
