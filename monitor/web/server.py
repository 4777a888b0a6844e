"""The web server: read-only for `run --http`, and with every page for `app`."""

import errno
import ipaddress
import logging
import socket
import threading
from dataclasses import replace
from typing import Any, Self

from flask import Flask, request
from flask.typing import ResponseReturnValue
from waitress import create_server, wasyncore  # type: ignore[attr-defined]
from werkzeug.exceptions import HTTPException, SecurityError

from monitor.daemon.log import explain, log
from monitor.daemon.supervisor import Daemon
from monitor.errors import SeqmonError
from monitor.web import overview
from monitor.web.access import Address, guard, parse_address
from monitor.web.board import Board, NoSuchStudy
from monitor.web.context import Lab
from monitor.web.markup import load_templates, notice

_MOST_BYTES = 4_000_000  # in a form, which may name thousands of participants


class PortInUse(SeqmonError):
    """Another program has the port."""


def application(lab: Lab, address: Address) -> Flask:
    """The read-only pages. It has no route that changes anything."""
    app = Flask(__name__, static_folder="assets")
    app.extensions["lab"] = lab
    app.config.update(MAX_CONTENT_LENGTH=_MOST_BYTES, MAX_FORM_MEMORY_SIZE=_MOST_BYTES)
    guard(app, address)
    app.register_blueprint(overview.pages)
    app.register_error_handler(Exception, _failure)
    return app


def _failure(error: Exception) -> ResponseReturnValue:
    """An error as a page. Flask's own handler would log a traceback, which may hold secrets."""
    if isinstance(error, SecurityError):
        return "Open this page as localhost or 127.0.0.1.\n", 403, {"Content-Type": "text/plain"}
    if isinstance(error, HTTPException):
        text = "It may have been finished or removed." if error.code == 404 else error.description
        heading = "There is no such page" if error.code == 404 else error.name
        return notice(heading, text or "", error.code or 400)
    if isinstance(error, SeqmonError):
        status = 404 if isinstance(error, NoSuchStudy) else 409
        return notice("That cannot be done just now", str(error), status)
    log("seqmon", f"the page {request.endpoint} failed: {explain(error)}", error=True)
    return notice("Something went wrong", explain(error), 500)


def listen(address: Address) -> tuple[socket.socket, Address]:
    """A listening socket, and its address with the port that it got."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    start = f"--http: {address.host}, port {address.port}"
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except (socket.gaierror, TypeError, UnicodeError):
        raise SeqmonError(f"{start}: there is no such address. Choose another.") from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PortInUse(f"{start} is in use by another program. Choose another.") from None
        why = (error.strerror or "it cannot be used").partition(" (while")[0].rstrip(".")
        raise SeqmonError(f"{start}: {why}. Choose another.") from None
    return listener, replace(address, port=listener.getsockname()[1])


def url_of(listener: socket.socket) -> str:
    """The address at which a browser reaches this socket."""
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if ipaddress.ip_address(host).is_unspecified else host
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


class Server:
    """Serves `app` at `url` from threads of its own. Closing it frees the port."""

    def __init__(self, listener: socket.socket, app: Flask) -> None:
        self.url = url_of(listener)
        logging.getLogger("waitress").setLevel(logging.ERROR)
        threading.Thread(target=load_templates, name="page", daemon=True).start()
        lab: Lab = app.extensions["lab"]
        self._board, self._channels = lab.board, dict[int, Any]()
        self._board.keep_up(with_history=lab.workplace is not None)
        self._server: Any = create_server(
            app,
            map=self._channels,
            sockets=[listener],
            ident="seqmon",
            threads=12,  # a slow mail server or report must not hold up the verdict
            max_request_body_size=_MOST_BYTES,
            asyncore_use_poll=True,
        )
        self._thread = threading.Thread(target=self._server.run, name="page", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Stop serving."""
        if self._thread.is_alive():
            self._server.task_dispatcher.shutdown(timeout=1)
            self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
            self._thread.join(2)
            self._board.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()


def serve(daemon: Daemon, address: str, *, show_evidence: bool = False) -> Server:
    """Serve the read-only page of a daemon's studies at [HOST:]PORT."""
    listener, bound = listen(parse_address(address))
    lab = Lab(daemon, Board(daemon.conditions, daemon.options.state), show_evidence)
    return Server(listener, application(lab, bound))
