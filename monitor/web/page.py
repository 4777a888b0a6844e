"""The read-only page that a lab leaves open in the testing room."""

import hmac
import ipaddress
import json
import logging
import os
import re
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from flask import Flask, Response, request
from waitress import create_server, wasyncore  # type: ignore[attr-defined]

from monitor.errors import SeqmonError, UsageError
from monitor.plan.load import StudyFile
from monitor.web.board import Board
from monitor.web.markup import render

TOKEN_VARIABLE = "SEQMON_HTTP_TOKEN"
_ADDRESS = re.compile(r"(?:(?:\[(?P<v6>[^\]]+)\]|(?P<host>[^:\[\]]+)):)?(?P<port>[0-9]{1,5})")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def serve(
    files: Callable[[], list[StudyFile]],
    state_dir: Path | None,
    address: str,
    *,
    show_evidence: bool = False,
) -> "Page":
    """Serve the studies that `files` returns at [HOST:]PORT, from threads of its own."""
    host, port = parse_address(address)
    token = os.environ.get(TOKEN_VARIABLE) or None
    if token is None and not _is_loopback(host):
        raise UsageError(
            f"--http {address} would show the page to the network, so it needs a token. Set "
            f"{TOKEN_VARIABLE} to a long random word, and open the page with ?token=THAT_WORD."
        )
    if token and not re.fullmatch(r"[A-Za-z0-9._~-]{16,}", token):
        raise UsageError(f"{TOKEN_VARIABLE} needs 16 or more letters, digits, - or _.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError, UnicodeError) as error:
        number = getattr(error, "errno", None)
        why = os.strerror(number) if number and number > 0 else "there is no such address"
        raise SeqmonError(f"--http {address}: {why}. Choose another.") from None
    return Page(listener, Board(files, state_dir, show_evidence), token)


def parse_address(address: str) -> tuple[str, int]:
    """Host and port of [HOST:]PORT. Port 0 asks for any free one."""
    found = _ADDRESS.fullmatch(address)
    if not found or int(found["port"]) > 65535:
        raise UsageError(f"--http: {address!r} is not a PORT or HOST:PORT, such as 8080.")
    return found["v6"] or found["host"] or "127.0.0.1", int(found["port"])


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    return host.lower() == "localhost"


class Page:
    """A running page at `url`. Closing it frees the port."""

    def __init__(self, listener: socket.socket, board: Board, token: str | None) -> None:
        host, port = listener.getsockname()[:2]
        host = socket.gethostname() if ipaddress.ip_address(host).is_unspecified else host
        self.url = f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"
        logging.getLogger("waitress").setLevel(logging.ERROR)
        self._board, self._channels = board, dict[int, Any]()
        self._server: Any = create_server(
            _application(board, token, f"seqmon-{port}"),
            map=self._channels,
            sockets=[listener],
            ident="seqmon",
            max_request_body_size=1024,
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


def _plain(text: str, status: int) -> Response:
    return Response(f"{text}\n", status, mimetype="text/plain")


def _json(value: Any, status: int = 200) -> Response:
    return Response(json.dumps(value), status, mimetype="application/json")


def _refusal(token: str | None, cookie: str) -> Response | None:
    """What to answer instead of the page, if anything."""
    if token is None:
        # Otherwise a web site could read the page by pointing its own name at this computer.
        if _is_loopback(re.sub(r":\d+$", "", request.headers.get("Host", ""))):
            return None
        return _plain("Open this page as localhost or 127.0.0.1.", 403)
    bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
    offered = request.args.get("token") or bearer or request.cookies.get(cookie, "")
    if not hmac.compare_digest(offered.encode(errors="replace"), token.encode()):
        refused = _plain("Add ?token= and the lab's token to the address.", 401)
        refused.headers["WWW-Authenticate"] = "Bearer"
        return refused
    if request.path == "/" and "token" in request.args:  # keep it off the testing room's screen
        moved = Response(status=303, headers={"Location": "./"})
        moved.set_cookie(cookie, token, max_age=400 * 86400, httponly=True, samesite="Lax")
        return moved
    return None


def _application(board: Board, token: str | None, cookie: str) -> Flask:
    app = Flask(__name__, static_folder="page_assets", static_url_path="/assets")
    app.before_request(lambda: _refusal(token, cookie))
    app.register_error_handler(TimeoutError, lambda _: _plain("The records do not answer.", 503))

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.get("/")
    def page() -> str:
        return render("page.html", board.cards())

    @app.get("/cards")
    def cards() -> str:
        return render("cards.html", board.cards())

    @app.get("/status.json")
    def status() -> Response:
        return _json({"studies": [card.as_json() for card in board.cards()]})

    @app.get("/health")
    def health() -> Response:
        well = {card.study: card.healthy for card in board.cards()}
        healthy = all(well.values())
        return _json({"healthy": healthy, "studies": well}, 200 if healthy else 503)

    return app
