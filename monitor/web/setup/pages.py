"""The pages of set-up. All are the owner's."""

import threading
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from monitor.errors import SeqmonError, UsageError
from monitor.plan.document import Document
from monitor.plan.load import PLAN_KEYS, parse_study
from monitor.plan.syntax import NotYaml
from monitor.setup.writer import write_study
from monitor.web.context import lab, workplace
from monitor.web.markup import render
from monitor.web.setup import checks, finish, recipients, steps, writing
from monitor.web.setup.answers import Answers
from monitor.web.setup.drafts import Draft
from monitor.web.setup.panels import Panels, assumptions
from monitor.web.setup.steps import STEPS
from monitor.web.setup.tree import put
from monitor.web.sign_in import ask_for_passphrase

pages = Blueprint("setup", __name__)
pages.before_request(ask_for_passphrase)
_METHODS = ["GET", "POST"]
_finishing = threading.Lock()


@dataclass
class _Feedback:
    """What a step says back. Faults are shown only once the user has tried to go on."""

    news: str | None = None
    error: str | None = None
    faults: dict[str, str] = field(default_factory=dict)


def _answers(id: str) -> Answers:
    draft = workplace().drafts.get(id) or abort(404)
    return Answers(draft, workplace().folder)


def _go(draft: Draft, step: str) -> ResponseReturnValue:
    workplace().drafts.save(draft)
    return redirect(url_for(".step", id=draft.id, name=step), 303)


@pages.route("/new", methods=_METHODS)
def new() -> ResponseReturnValue:
    """Begin a study, or offer to go on with one that was begun."""
    drafts = [draft for draft in workplace().drafts.all() if not draft.path]
    if (begun := [draft for draft in drafts if draft.study_values]) and "fresh" not in request.form:
        return render("setup/begun.html", drafts=begun)
    return _go(next((draft for draft in drafts if not draft.study_values), Draft()), "folder")


@pages.route("/studies/<study>/change", methods=_METHODS)
def change(study: str) -> ResponseReturnValue:
    """Begin to change a study, or go on with the changes that were begun."""
    path = lab().board.card(study).condition.path.absolute()
    text, drafts = finish.read_text(path), workplace().drafts
    first = request.args.get("step", "folder")
    for draft in drafts.all():
        if Path(draft.path) == path:
            if draft.original == text:
                return _go(draft, first)
            drafts.discard(draft)
    parse_study(text, path)  # a file that was broken by hand must first be mended by hand
    draft = Draft(values=Document(text).values, path=str(path), original=text)
    answers = Answers(draft, workplace().folder)
    put(draft.values, ("form", "sample"), answers.likely_sample)
    steps.keep_as_written(answers)
    return _go(draft, first)


@pages.route("/new/<id>/<name>", methods=_METHODS)
def step(id: str, name: str) -> ResponseReturnValue:
    """Show a step, or take its form and do what its button says."""
    answers, feedback = _answers(id), _Feedback()
    current = STEPS.get(name) or abort(404)
    if request.method == "POST":
        steps.take(current, answers, request.form)
        try:
            if moved := _act(name, answers, feedback):
                return moved
        except SeqmonError as error:
            feedback.error = str(error)
    fields = steps.propose(current, answers)
    workplace().drafts.save(answers.draft)
    page = render(
        f"setup/{name}.html",
        steps=STEPS,
        name=name,
        fields=fields,
        answers=answers,
        draft=answers.draft,
        feedback=feedback,
        panels=Panels(answers),
        services=recipients.SERVICES,
        recipients=recipients.listed(answers.draft),
        sent=request.form if not feedback.news else {},
    )
    return page, 400 if feedback.error or feedback.faults else 200


def _act(name: str, answers: Answers, feedback: _Feedback) -> ResponseReturnValue | None:
    """Returns where to go, or None to stay on the step."""
    draft, form = answers.draft, request.form
    action, _, target = form.get("do", "").partition(":")
    if action == "discard":
        recipients.forget_added(draft)
        workplace().drafts.discard(draft)
        return redirect(url_for("overview.page"), 303)
    if name == "messages" and action in ("next", "go") and recipients.was_begun(form):
        recipients.add(draft, form)
    if action == "go" and target in (*STEPS, "text"):
        return _go(draft, target)
    if action == "next" and name != "finish":
        following = dict(pairwise(STEPS))[name]
        return _go(draft, following) if _is_done(name, answers, feedback) else None
    if action == "browse":
        put(draft.values, ("form", "browse"), target)
    elif action == "choose":
        draft.values["folder"] = Path(target).as_posix()
    elif action == "add":
        feedback.news = f"{recipients.add(draft, form)} was added."
        feedback.news = recipients.test(draft, form["name"].strip())
    elif action == "test":
        feedback.news = recipients.test(draft, target)
    elif action == "remove":
        recipients.remove(draft, target)
    elif action == "finish":
        with _finishing:
            return _finish(_answers(draft.id))  # it is gone if this was sent twice
    elif action == "update" and "tried" in form:
        feedback.faults = _own_faults(name, answers)
    return None


def _own_faults(name: str, answers: Answers) -> dict[str, str]:
    own = {field.name for field in STEPS[name].fields(answers)}
    return {key: text for key, text in checks.faults(answers).items() if key in own}


def _is_done(name: str, answers: Answers, feedback: _Feedback) -> bool:
    """A step is not left with faults, nor with a needed field that the user has not yet seen."""
    shown = request.form.getlist("shown")
    fields = steps.propose(STEPS[name], answers)
    feedback.faults = _own_faults(name, answers)
    return not feedback.faults and all(field.name in shown for field in fields if field.required)


def _finish(answers: Answers) -> ResponseReturnValue:
    draft, form = answers.draft, request.form
    if checks.faults(answers):
        raise UsageError("Nothing was saved, as the plan is not complete.")
    if form.get("sha256") != writing.study_file(answers).plan.sha256:
        raise UsageError("The plan has changed since this page was shown. Read it again.")
    if draft.path:
        file = finish.save(answers, form.get("in_force", ""))
        others = [each.file for each in lab().daemon.conditions() if each.file]
        recipients.forget_removed(draft, (each for each in others if each.study != file.study))
        flash("The changes are in force.")
    else:
        file = finish.register(answers)
        flash("The plan is registered, and seqmon is watching the folder.")
    workplace().drafts.discard(draft)
    lab().daemon.discover()
    lab().daemon.wake()
    if draft.path:
        return redirect(url_for("documents.plan", study=file.study), 303)
    assumed = assumptions(answers).as_query()
    return redirect(url_for("documents.preregistration", study=file.study, **assumed), 303)


@pages.route("/new/<id>/text", methods=_METHODS)
def text(id: str) -> ResponseReturnValue:
    """The plan as text, for what the forms do not offer: gaze data, sites, several analyses."""
    draft, error = _answers(id).draft, None
    plan = {name: value for name, value in draft.values.items() if name in PLAN_KEYS}
    typed = request.form.get("text", write_study(plan))
    if "text" in request.form:
        try:
            _take_text(draft, typed)
        except UsageError as refusal:
            error = str(refusal)
        else:
            return _go(draft, "finish")
    return render("setup/text.html", draft=draft, text=typed, error=error), 400 if error else 200


def _take_text(draft: Draft, typed: str) -> None:
    try:
        document = Document(typed.replace("\r\n", "\n"))
    except NotYaml as error:
        raise UsageError(f"Line {error.line}: {error}") from None
    if document.problems:
        where, text = document.problems[0]
        raise UsageError(f"{'.'.join(map(str, where))} {text}")
    if others := document.values.keys() - set(PLAN_KEYS):
        raise UsageError(f"{min(others)} cannot be set here. The plan is {', '.join(PLAN_KEYS)}.")
    kept = {name: value for name, value in draft.values.items() if name not in PLAN_KEYS}
    writing.text_of(draft.original, kept | document.values)  # which refuses a script
    draft.values = kept | document.values
    steps.keep_as_written(Answers(draft, workplace().folder))
