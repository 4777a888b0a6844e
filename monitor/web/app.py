"""The whole product in the browser: the read-only pages, and those that change things."""

from datetime import timedelta

from flask import Flask
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect

from monitor.daemon.supervisor import Daemon
from monitor.web import computer, decisions, documents, sign_in, study
from monitor.web.access import Address
from monitor.web.board import Board
from monitor.web.context import Lab, Workplace
from monitor.web.markup import notice
from monitor.web.server import application
from monitor.web.setup import pages as setup


def whole_application(daemon: Daemon, workplace: Workplace, address: Address) -> Flask:
    """Every page. Each form needs the token that Flask-WTF puts in the visitor's session."""
    board = Board(daemon.conditions, daemon.options.state)
    app = application(Lab(daemon, board, workplace=workplace), address)
    app.config.update(
        SECRET_KEY=workplace.owner.session_key,
        SESSION_COOKIE_NAME=f"seqmon-session-{address.port}",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),  # how long its signature is believed
        WTF_CSRF_TIME_LIMIT=None,  # a page may stay open for weeks
    )
    CSRFProtect(app)
    app.register_error_handler(CSRFError, _foreign_form)
    for module in (sign_in, study, decisions, documents, setup, computer):
        app.register_blueprint(module.pages)
    return app


def _foreign_form(error: CSRFError) -> ResponseReturnValue:
    advice = (
        "The form did not come from a page of this seqmon, or the browser has lost its cookie. "
        "Go back, reload the page and try again."
    )
    return notice("Nothing was changed", advice, 400)
