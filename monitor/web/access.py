"""Who may see the pages at all: this computer, or whoever has the lab's token."""

import hmac
import ipaddress
import re
from contextlib import suppress
from dataclasses import dataclass, field

from flask import Flask, Response, abort, request

from monitor.daemon.secrets import secret
from monitor.errors import UsageError

TOKEN_VARIABLE = "SEQMON_HTTP_TOKEN"
_ADDRESS = re.compile(r"(?:(?:\[(?P<v6>[^\]]+)\]|(?P<host>[^:\[\]]+)):)?(?P<port>[0-9]{1,5})")
_FOR_PROGRAMS = ("/health", "/status.json", "/cards")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src 'self' data:; form-action 'self'; frame-ancestors 'none'; "
    "base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Address:
    """Where the pages are served, and the token that they need. Port 0 is any free one."""

    host: str
    port: int
    token: str | None = field(default=None, repr=False)


def parse_address(text: str) -> Address:
    """[HOST:]PORT, with the lab's token if it has one. Beyond this computer there must be one."""
    found = _ADDRESS.fullmatch(text)
    if not found or int(found["port"]) > 65535:
        raise UsageError(f"--http: {text!r} is not a PORT or HOST:PORT, such as 8080.")
    host, token = found["v6"] or found["host"] or "127.0.0.1", secret(TOKEN_VARIABLE)
    if not token and not _is_loopback(host):
        raise UsageError(
            f"--http {text} would show the page to the network, so it needs a token. Set "
            f"{TOKEN_VARIABLE} to a long random word, and open the page with ?token=THAT_WORD."
        )
    if token and not re.fullmatch(r"[A-Za-z0-9._~-]{16,}", token):
        raise UsageError(f"{TOKEN_VARIABLE} needs 16 or more letters, digits, - or _.")
    return Address(host, int(found["port"]), token or None)


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower() == "localhost"


def guard(app: Flask, address: Address) -> None:
    """Make `app` refuse strangers, and tell browsers to run nothing but its own files.

    Without a token only this computer's own names are answered. Otherwise a web site could read
    the pages by pointing its name at this computer.
    """
    if token := address.token:
        app.before_request(lambda: _ask_for_token(token, f"seqmon-{address.port}"))
    elif ":" in address.host:  # TRUSTED_HOSTS cannot hold an IPv6 address
        own = {f"{name}:{address.port}" for name in ("localhost", f"[{address.host}]")}
        app.before_request(lambda: None if request.host in own else abort(400))
    else:
        app.config["TRUSTED_HOSTS"] = ["localhost", "127.0.0.1", address.host]

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers["Cache-Control"] = "no-store"
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response


def _ask_for_token(token: str, cookie: str) -> Response | None:
    bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
    offered = request.args.get("token") or bearer or request.cookies.get(cookie, "")
    if not hmac.compare_digest(offered.encode(errors="replace"), token.encode()):
        advice = "Add ?token= and the lab's token to the address.\n"
        return Response(advice, 401, {"WWW-Authenticate": "Bearer"}, mimetype="text/plain")
    if "token" in request.args and request.path not in _FOR_PROGRAMS:
        # This keeps the token off the testing room's screen.
        moved = Response(status=303, headers={"Location": "./" + request.path.rpartition("/")[2]})
        moved.set_cookie(cookie, token, max_age=400 * 86400, httponly=True, samesite="Lax")
        return moved
    return None
