"""A study's pages: what there is to do, its participants, and its history."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from flask import Blueprint, abort, request, url_for

from monitor.output.view.history import Entry
from monitor.record.erasure import Erase
from monitor.study.commands.base import Command
from monitor.study.commands.exclude import Exclude, Include
from monitor.study.commands.plans import Amend, Register, Resume
from monitor.study.commands.stops import Close, Unblind
from monitor.text import fold
from monitor.web import forms
from monitor.web.card import Card
from monitor.web.context import is_owner, lab, record_of
from monitor.web.excerpts import excerpts_for, excerpts_of
from monitor.web.markup import render
from monitor.web.questions import grouped

pages = Blueprint("study", __name__, url_prefix="/studies/<study>")
T = TypeVar("T")
_PAGE = 200  # rows of a table
_COMMANDS = (Exclude, Include, Erase, Amend, Register, Resume, Close, Unblind)


@dataclass(frozen=True)
class Paged(Generic[T]):
    """One page of a long list. Pages are numbered from 1."""

    items: list[T]
    number: int
    pages: int


def _paged(items: list[T]) -> Paged[T]:
    pages = max(1, math.ceil(len(items) / _PAGE))
    number = min(max(request.args.get("page", 1, type=int), 1), pages)
    return Paged(items[(number - 1) * _PAGE : number * _PAGE], number, pages)


def study_page(template: str, card: Card, **values: Any) -> str:
    """A page under the study's verdict and tabs. Its links to decisions name the view shown."""
    view = card.view
    if view and not view.blind:  # the verdict above the tabs never tells the result
        card = lab().board.card(card.name)

    def decision(command: Command, label: str | None = None) -> str:
        seen = view and view.seq
        do = forms.encode(command)
        return url_for("decisions.decide", study=card.name, do=do, label=label, seen=seen)

    kinds = {kind.__name__: kind for kind in _COMMANDS}
    name = f"study/{template if view else 'layout'}.html"
    return render(name, card=card, view=view, decision=decision, **kinds, **values)


@pages.get("/banner")
def banner(study: str) -> str:
    """The verdict, which is all of a study's page that changes by itself."""
    return render("study/banner.html", card=lab().board.card(study))


@pages.get("/")
def to_do(study: str) -> str:
    """The open questions, each with its rows and a button for each way to settle it."""
    card = lab().board.card(study)
    if not card.view:
        return study_page("to_do", card)
    groups = grouped(card.view, in_full=request.args.get("all"))
    shown = [concern for group in groups if group.pressing for concern in group.shown]
    rows = record_of(study).ask(partial(excerpts_for, concerns=shown, blind=not is_owner()))
    return study_page("to_do", card, groups=groups, excerpts=rows)


@pages.get("/participants")
def participants(study: str) -> str:
    """Everyone with their standing, or those of one status or with some text in their id."""
    card = lab().board.card(study)
    status, sought = request.args.get("status", ""), request.args.get("find", "")
    people = list(card.view.participants) if card.view else []
    counts = Counter(person.standing for person in people)
    people = [person for person in people if status in ("", person.standing)]
    people = [person for person in people if not sought or fold(sought) in fold(person.id)]
    chosen = {"people": _paged(people), "status": status, "sought": sought}
    return study_page("participants", card, counts=counts, **chosen)


@pages.get("/participant")
def participant(study: str) -> str:
    """One participant's standing, rows and history, and what can be decided about them."""
    card, id = lab().board.card(study), request.args.get("id", "")
    if not (view := card.view):
        return study_page("participant", card)
    person = next((each for each in view.participants if each.id == id), None) or abort(404)
    concerns = [c for c in (*view.attention, *view.routine) if c.participant and c.name == id]
    rows = record_of(study).ask(partial(excerpts_of, id=id, blind=not is_owner()))
    own = [entry for entry in _entries(study) if entry.participant == id]
    return study_page("participant", card, person=person, concerns=concerns, rows=rows, entries=own)


@pages.get("/history")
def history(study: str) -> str:
    """Who decided what and why, the latest first."""
    card = lab().board.card(study)
    return study_page("history", card, entries=_paged(_entries(study)[::-1] if card.view else []))


def _entries(study: str) -> list[Entry]:
    record = record_of(study)
    return record.ask(partial(record.history, blind=not is_owner()))
