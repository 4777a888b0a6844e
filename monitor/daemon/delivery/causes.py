"""Why a message was not delivered, in words that quote neither the URL nor the server."""

import re
import smtplib
import socket
import ssl
from collections.abc import Iterator

import requests

from monitor.daemon.delivery.channel import Kind, Undelivered

_TRY_LATER = (408, 425, 429)


def timed_out() -> Undelivered:
    """The server took too long."""
    return Undelivered("the server did not answer in time, so it may have arrived", "time-out")


def cause_of(errors: list[BaseException], warnings: str) -> Undelivered:
    """From the errors that apprise caught while it sent, and the warnings that it logged."""
    chain = [link for error in errors for link in _chain(error)]

    def any_is(*types: type[BaseException]) -> bool:
        return any(isinstance(error, types) for error in chain)

    if any_is(ssl.SSLCertVerificationError):
        return Undelivered("the server's certificate is not trusted, or is for another name")
    if any_is(socket.gaierror):
        return Undelivered("the server's name was not found; check it, and the network")
    if any_is(requests.ConnectTimeout):
        return Undelivered("the server could not be reached before the time-out")
    if any_is(TimeoutError, requests.Timeout):
        return timed_out()
    if any_is(ssl.SSLError):
        return Undelivered("no secure (TLS) connection could be made; check the port")
    for error in chain:
        if refusal := _mail_refusal(error):
            return refusal
    if status := re.search(r"error=(\d{3})\b", warnings):
        return _web_refusal(int(status[1]))
    if any_is(OSError):
        return Undelivered("the server could not be reached, or broke off the connection")
    return Undelivered("the server did not accept the message")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def _mail_refusal(error: BaseException) -> Undelivered | None:
    kind: Kind = "refused"
    if isinstance(error, smtplib.SMTPNotSupportedError):
        return Undelivered("the mail server offers no TLS or no login on this port", "login")
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        what, code = "the address", next(iter(error.recipients.values()))[0]
    elif isinstance(error, smtplib.SMTPAuthenticationError):
        what, code, kind = "the user name or password", error.smtp_code, "login"
    elif isinstance(error, smtplib.SMTPSenderRefused):
        what, code = "the sender (`from`), or wants a login", error.smtp_code
    elif isinstance(error, smtplib.SMTPResponseException):
        what, code = "the message", error.smtp_code
    else:
        return None
    return Undelivered(
        f"the mail server refused {what} ({code})", kind if code >= 500 else "passing"
    )


def _web_refusal(status: int) -> Undelivered:
    text = f"the server answered with HTTP status {status}"
    if status == 401:
        return Undelivered(f"{text}: it refused the password or token", "login")
    if 400 <= status < 500 and status not in _TRY_LATER:
        return Undelivered(f"{text}: it refused the address", "refused")
    return Undelivered(text)
