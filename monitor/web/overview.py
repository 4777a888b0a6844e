"""Every study at a glance: the page that a lab leaves open, and the same for programs."""

import json

from flask import Blueprint, Response

from monitor.web.card import Card
from monitor.web.context import lab
from monitor.web.markup import render

pages = Blueprint("overview", __name__)


def _cards() -> list[Card]:
    """Not even the owner gets evidence here: this is the page on the testing room's wall."""
    return lab().board.cards(blind=not lab().show_evidence)


def _json(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value), status, mimetype="application/json")


@pages.get("/")
def page() -> str:
    """A card for each study, under a summary of those that need attention."""
    return render("overview.html", cards=_cards())


@pages.get("/cards")
def cards() -> str:
    """The part of that page that its script fetches again."""
    return render("cards.html", cards=_cards())


@pages.get("/status.json")
def status() -> Response:
    """What `status --json` gives for each study, and whether it is being monitored."""
    return _json({"studies": [card.as_json() for card in _cards()]})


@pages.get("/health")
def health() -> Response:
    """503 unless every study file is being monitored with no fault."""
    well: dict[str, bool] = {}
    for card in _cards():
        well[card.name] = card.healthy and well.get(card.name, True)
    healthy = all(well.values())
    return _json({"healthy": healthy, "studies": well}, 200 if healthy else 503)
