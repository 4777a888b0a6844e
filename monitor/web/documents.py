"""The owner's pages of a study: its plan, its evidence, and what is written from them."""

import re
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, request, send_file
from flask.typing import ResponseReturnValue
from markdown_it import MarkdownIt
from markupsafe import Markup

from monitor.daemon import service
from monitor.errors import UsageError
from monitor.output.paper.manuscript import paper as manuscript
from monitor.output.paper.preregistration import preregistration as registration_text
from monitor.output.paper.prose import plan_in_words
from monitor.output.paper.word import word_file
from monitor.plan.changes import changes
from monitor.planning.simulate import Result
from monitor.record.audit import archive
from monitor.web.context import lab, own_desk, record_of, saved_file
from monitor.web.outlook import Assumptions, outlook
from monitor.web.sign_in import ask_for_passphrase
from monitor.web.study import study_page

pages = Blueprint("documents", __name__, url_prefix="/studies/<study>")
pages.before_request(ask_for_passphrase)
_METHODS = ["GET", "POST"]  # the passphrase is sent by POST
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


@pages.route("/plan", methods=_METHODS)
def plan(study: str) -> str:
    """The plan in force in words, and the ways to change or end the study."""
    card = lab().board.card(study, blind=False)
    if not card.view:
        return study_page("plan", card)
    in_force, file = record_of(study).ask(lambda desk: desk.state.plan), saved_file(study)
    edits = changes(in_force, file.plan) if card.view.plan.locked else []
    rule = plan_in_words(in_force, file.names)
    return study_page("plan", card, rule=rule, edits=edits, file=file)


@pages.route("/results", methods=_METHODS)
def results(study: str) -> str:
    """The evidence, unless the study is blind, and the ways to write it up."""
    return study_page("results", lab().board.card(study, blind=False))


@pages.route("/preregistration", methods=_METHODS)
def preregistration(study: str) -> ResponseReturnValue:
    """The text for a preregistration form. It gives the plan as first locked."""
    record = record_of(study)
    first = record.ask(lambda desk: desk.state.plans[0].plan)
    simulated: list[Result] | str
    try:
        simulated = outlook(first, Assumptions.from_query(request.args)).results
    except UsageError as error:
        simulated = str(error)
    return _text(study, "preregistration", registration_text(record.file, first, simulated))


@pages.route("/paper", methods=_METHODS)
def paper(study: str) -> ResponseReturnValue:
    """A paper's Method and Results. No script is run for them."""
    with own_desk(record_of(study).file) as desk:
        return _text(study, "paper", manuscript(desk))


def _text(study: str, part: str, markdown: str) -> ResponseReturnValue:
    if (kind := request.args.get("save")) in ("docx", "md"):
        data = word_file(markdown) if kind == "docx" else markdown.encode()
        return _download(data, f"{study}-{part}.{kind}")
    html = MarkdownIt("commonmark", {"html": False}).enable("table").render(markdown)
    # The pages' policy allows no inline style.
    html = re.sub(r'(<t[hd]) style="text-align:(\w+)"', r'\1 align="\2"', html)
    remind = part == "preregistration" and not service.is_installed()
    return study_page("text", lab().board.card(study), html=Markup(html), offer_service=remind)


def _download(data: bytes, name: str) -> ResponseReturnValue:
    return send_file(BytesIO(data), as_attachment=True, download_name=name)


@pages.route("/report", methods=_METHODS)
def report(study: str) -> ResponseReturnValue:
    """The report, to read or to save. No script is run for it."""
    # Matplotlib would double the memory of a daemon that draws once in months.
    from monitor.output.report import report_html

    with own_desk(record_of(study).file) as desk:
        html = report_html(desk)
    if "save" in request.args:
        return _download(html.encode(), f"{study}-report.html")
    return html, {"Content-Security-Policy": _REPORT_POLICY}


@pages.post("/export")
def export(study: str) -> ResponseReturnValue:
    """The archive that `seqmon export` writes."""
    ids, raw, reasons = (name in request.form for name in ("ids", "raw", "reasons"))
    with own_desk(record_of(study).file) as desk, TemporaryDirectory() as scratch:
        path = Path(scratch, "archive.zip")
        archive.export(desk.ledger, path, ids=ids, raw=raw, reasons=reasons)
        return _download(path.read_bytes(), f"{study}-archive.zip")
