"""Apprise URLs for the usual kinds of recipient, from what people can look up or paste."""

import re
from collections.abc import Sequence
from urllib.parse import quote, urlencode, urlsplit

from monitor.daemon.delivery.channel import channels
from monitor.errors import UsageError
from monitor.plan.load import Recipient

_HOST = re.compile(r"[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?")
_MAIL_ADDRESS = re.compile(r"[^@\s,;<>]+@[^@\s,;<>]+\.[^@\s,;<>]+")


def _checked(url: str, advice: str) -> str:
    try:
        channels(Recipient("new recipient", url))
    except UsageError:
        raise UsageError(advice) from None
    return url


def mail_url(
    *,
    server: str,
    sender: str,
    to: Sequence[str],
    port: int = 587,
    user: str = "",
    password: str = "",
) -> str:
    """Mail by SMTP: with TLS, except to a relay on port 25 that needs no login."""
    server, sender, user = server.strip(), sender.strip(), user.strip()
    to = [address.strip() for address in to if address.strip()]
    if not _HOST.fullmatch(server) or not 0 < port < 65536:
        raise UsageError("Give the mail server's name and port, such as smtp.example.org and 587.")
    if not to:
        raise UsageError("Give at least one address to send to.")
    for address in (sender, *to):
        if not _MAIL_ADDRESS.fullmatch(address):
            raise UsageError(f"{address!r} is not a mail address such as lab@example.org.")
    if bool(user) != bool(password):
        raise UsageError("Give both the user name and the password for mail, or neither.")
    settings = {"smtp": server, "from": sender, "to": ",".join(to)}
    if user:
        settings |= {"user": user, "pass": password}
    if port == 465:
        settings["mode"] = "ssl"
    scheme = "mailto" if port == 25 and not user else "mailtos"
    url = f"{scheme}://{server}:{port}?{urlencode(settings, quote_via=quote)}"
    return _checked(url, "These mail settings cannot be used. Check the server and the addresses.")


def _webhook(address: str, host: str, advice: str) -> str:
    """Apprise takes these services' own addresses as they are."""
    address = address.strip()
    if not re.match(rf"https://{host}(:443)?/", address, re.IGNORECASE):
        raise UsageError(advice)
    return _checked(address, advice)


def slack_url(webhook: str) -> str:
    """A Slack channel, from the address of its incoming webhook."""
    advice = "Paste the whole address of a Slack incoming webhook: https://hooks.slack.com/..."
    return _webhook(webhook, r"hooks\.slack(-gov)?\.com", advice)


def teams_url(webhook: str) -> str:
    """A Teams channel, from the address of its workflow."""
    advice = (
        "Paste the whole address of a Teams workflow, which has powerplatform in it. Microsoft "
        "has retired the older ones (logic.azure.com, webhook.office.com)."
    )
    return _webhook(webhook, r"[\w.-]+\.(power|apps)platform\.[\w.-]+", advice)


def ntfy_url(topic: str, server: str = "https://ntfy.sh", token: str = "") -> str:
    """A topic on an ntfy server. On the public one, whoever knows the topic can read it."""
    topic, server, token = topic.strip(), server.strip().rstrip("/"), token.strip()
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", topic):
        raise UsageError("An ntfy topic is up to 64 letters, digits, - and _.")
    advice = "Give the ntfy server's address, such as https://ntfy.sh."
    if not re.fullmatch(rf"(https?://)?{_HOST.pattern}(:\d+)?", server):
        raise UsageError(advice)
    place = urlsplit(server if "://" in server else f"https://{server}")
    settings = {"mode": "private", "image": "no"} | ({"token": token} if token else {})
    scheme = "ntfys" if place.scheme == "https" else "ntfy"
    return _checked(f"{scheme}://{place.netloc}/{topic}?{urlencode(settings)}", advice)
