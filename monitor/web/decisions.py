"""One page for every decision: it says what will happen, and asks for a name and a reason."""

from dataclasses import replace
from typing import NamedTuple

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from monitor.errors import SeqmonError, UsageError
from monitor.output import phrases
from monitor.plan.changes import changes
from monitor.plan.load import StudyFile
from monitor.record.desk import Desk, StaleView
from monitor.record.erasure import Erase
from monitor.study.commands.base import Command, Outcome
from monitor.study.commands.plans import Amend, Register
from monitor.web import forms
from monitor.web.context import lab, own_desk, record_of, saved_file
from monitor.web.markup import notice, render
from monitor.web.scripts import refuse_new_script
from monitor.web.sign_in import ask_for_passphrase

pages = Blueprint("decisions", __name__)


class _Wording(NamedTuple):
    heading: str
    effect: str
    grave: bool = False  # it cannot be undone, so it is confirmed with a tick


_WORDINGS = {
    "exclude": _Wording(
        "Exclude", "Left out of all looks to come. Looks already taken stand. This can be undone."
    ),
    "include": _Wording("Undo the exclusion", "This takes effect from the next look."),
    "accept": _Wording(
        "Accept", "The data count as they are now. If that makes a look due, it is taken at once."
    ),
    "refuse": _Wording("Keep the earlier scores", "The change in the file is not used."),
    "ruling": _Wording("Decide on these rows", "This covers every row of the same kind."),
    "register": _Wording("Register the plan", "From now on, every change is an amendment."),
    "amend": _Wording("Amend the plan", "This applies from the next look, and is in the report."),
    "resume": _Wording("Resume the study", "Testing goes on. A stop stands, and is in the report."),
    "close": _Wording(
        "Close the study",
        "Testing ends before the rule is met, and everyone is told. The report will say so.",
        grave=True,
    ),
    "unblind": _Wording(
        "Unblind the study",
        "The evidence can be seen from now on, and the report will say so. There is no way back.",
        grave=True,
    ),
    "erase": _Wording(
        "Erase from the record",
        "Their id, rows and scores are removed from seqmon's record for good, as when consent is "
        "withdrawn. Looks already taken stand. Delete the lab's own files yourself.",
        grave=True,
    ),
}


@pages.route("/studies/<study>/decide", methods=["GET", "POST"])
def decide(study: str) -> ResponseReturnValue:
    """Show the form for some commands or, once it is signed, record them."""
    given, error, stale = request.values, None, False
    commands = [forms.decode(text) for text in given.getlist("do")]
    commands += forms.ticked(given.getlist("question"), given.get("label", ""))
    if not commands:
        flash("Tick those to whom it applies first.")
        return redirect(url_for("study.to_do", study=study), 303)
    if len({command.name for command in commands}) > 1:  # the page could describe only one kind
        raise UsageError(forms.DAMAGED)
    if forms.is_for_owner(commands[0]) and (asking := ask_for_passphrase()):
        return asking
    record = record_of(study)
    file = saved_file(study) if isinstance(commands[0], Amend | Register) else record.file
    seen, differences = record.ask(lambda desk: _plan_edits(desk, file, commands))
    seen = given.get("seen", seen, type=int)
    commands = [_pinned(command, file.plan.sha256) for command in commands]
    wording = _WORDINGS.get(commands[0].name) or _Wording("Decide", commands[0].__doc__ or "")
    if "by" in request.form:
        try:
            return _record(file, commands, seen, wording)
        except SeqmonError as refusal:
            error, stale = str(refusal), isinstance(refusal, StaleView)
    page = render(
        "study/decide.html",
        study=study,
        title=record.file.title,
        wording=wording,
        label=given.get("label", ""),
        subjects=phrases.some([name for each in commands for name in _subjects(each)], most=40),
        commands=[forms.encode(command) for command in commands],
        asks_id=_asks_id(commands[0]),
        differences=differences,
        seen=seen,
        error=error,
        stale=stale,
    )
    return page, 409 if error else 200


def _plan_edits(desk: Desk, file: StudyFile, commands: list[Command]) -> tuple[int, list[str]]:
    """Where the record stands, and the edits of the study file that these would put in force."""
    if not any(isinstance(command, Amend | Register) for command in commands):
        return desk.state.seq, []
    refuse_new_script(desk.state.plan, file.plan)
    return desk.state.seq, changes(desk.state.plan, file.plan)


def _pinned(command: Command, sha256: str) -> Command:
    """An amendment is tied to the edit that was shown."""
    if isinstance(command, Amend) and not command.sha256:
        return replace(command, sha256=sha256)
    return command


def _subjects(command: Command) -> list[str]:
    named = [*getattr(command, "ids", ()), getattr(command, "id", None)]
    return list(filter(None, named)) or list(filter(None, [getattr(command, "file", None)]))


def _asks_id(command: Command) -> bool:
    return getattr(command, "new_id", None) is not None


def _record(
    file: StudyFile, commands: list[Command], seen: int, wording: _Wording
) -> ResponseReturnValue:
    by, reason = forms.signature()
    if wording.grave and "sure" not in request.form:
        raise UsageError("Tick the box to confirm.")
    done: list[Outcome] = []
    try:
        with own_desk(file) as desk:
            _plan_edits(desk, file, commands)
            for command in commands:
                typed = {"new_id": request.form.get("new_id", "")} if _asks_id(command) else {}
                done.append(desk.execute(replace(command, reason=reason, **typed), by, seen))
    except SeqmonError as refusal:
        if not done:
            raise
        flash(f"Only {len(done)} of {len(commands)} decisions were made. At the next: {refusal}")
    lab().daemon.wake()
    lines = [line for outcome in done for line in outcome.lines]
    if isinstance(commands[0], Erase):  # it says what is left for the lab to do
        return notice("The erasure is recorded", "\n".join(lines), 200)
    flash(_summary(lines))
    return redirect(url_for("study.to_do", study=file.study), 303)


def _summary(lines: list[str]) -> str:
    """Short, since it travels in a cookie."""
    if len(lines) > 5:
        lines = [*lines[:3], f"And {len(lines) - 3} more: see the history."]
    return phrases.clip(" ".join(lines), 700) or "The decision is recorded."
