"""The kinds of recipient that set-up offers. Their addresses go into the private file only."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from monitor.daemon.delivery import urls
from monitor.daemon.delivery.channel import channels, send_test
from monitor.daemon.secrets import forget_secret, keep_secret
from monitor.errors import UsageError
from monitor.plan.document import Document
from monitor.plan.load import Recipient, StudyFile
from monitor.text import fold
from monitor.web.setup.drafts import Draft
from monitor.web.setup.tree import Tree

Form = Mapping[str, str]


class Box(NamedTuple):
    """One thing to type."""

    name: str
    label: str
    help: str = ""
    usual: str = ""
    secret: bool = False


@dataclass(frozen=True)
class Service:
    """A way to reach someone: what to ask, and the apprise URL that the answers make."""

    title: str
    boxes: tuple[Box, ...]
    url: Callable[[Form], str]


def _mail(typed: Form) -> str:
    port = int(typed["port"]) if typed["port"].isdecimal() and len(typed["port"]) < 6 else 0
    login = {"user": typed["user"], "password": typed["password"]}
    to = typed["to"].replace(",", " ").replace(";", " ").split()
    return urls.mail_url(server=typed["server"], sender=typed["sender"], to=to, port=port, **login)


def _any_url(typed: Form) -> str:
    channels(Recipient("new recipient", typed["url"].strip()))
    return typed["url"].strip()


SERVICES = {
    "mail": Service(
        "Mail",
        (
            Box("to", "Send to", "One address, or several with commas."),
            Box("sender", "Send from", "An address that the mail server lets you use."),
            Box("server", "Mail server", "Such as smtp.gmail.com, or ask your IT service."),
            Box("port", "Port", usual="587"),
            Box("user", "User name", "Leave this and the password empty if no login is needed."),
            Box("password", "Password", "For Gmail, an app password.", secret=True),
        ),
        _mail,
    ),
    "slack": Service(
        "Slack",
        (Box("webhook", "Webhook address", "From Slack's Incoming Webhooks.", secret=True),),
        lambda typed: urls.slack_url(typed["webhook"]),
    ),
    "teams": Service(
        "Teams",
        (Box("workflow", "Workflow address", "From the channel's Workflows.", secret=True),),
        lambda typed: urls.teams_url(typed["workflow"]),
    ),
    "ntfy": Service(
        "ntfy, for a phone",
        (
            Box("topic", "Topic", "On ntfy.sh anyone who knows it can read along: make it long."),
            Box("host", "Server", usual="https://ntfy.sh"),
            Box("token", "Access token", "If the server needs one.", secret=True),
        ),
        lambda typed: urls.ntfy_url(typed["topic"], typed["host"], typed["token"]),
    ),
    "other": Service(
        "Another service",
        (Box("url", "Apprise URL", "Discord, Mattermost, a webhook and more.", secret=True),),
        _any_url,
    ),
}
SECRET_BOXES = {box.name for service in SERVICES.values() for box in service.boxes if box.secret}


def listed(draft: Draft) -> list[dict[str, Any]]:
    """The draft's entries under `notify`."""
    return _entries(draft.values)


def _entries(values: Tree) -> list[dict[str, Any]]:
    entries = values.get("notify") or []
    return entries if isinstance(entries, list) else [entries]


def _saved(draft: Draft) -> list[str]:
    """The addresses that the study file had when the draft was begun."""
    return [entry["url"] for entry in _entries(Document(draft.original or "{}").values)]


def forget_added(draft: Draft, name: str | None = None) -> None:
    """Delete the secrets that only this draft has: all of them, or one recipient's."""
    for entry in listed(draft):
        if name in (None, entry["name"]) and entry["url"] not in _saved(draft):
            forget_secret(entry["url"])


def forget_removed(draft: Draft, others: Iterable[StudyFile]) -> None:
    """Once a draft is saved, delete the secrets that it dropped and no other study uses."""
    used = {entry["url"] for entry in listed(draft)}
    used.update(recipient.url for file in others for recipient in file.notify)
    for url in set(_saved(draft)) - used:
        forget_secret(url)


def was_begun(form: Form) -> bool:
    """Whether something has been typed for a new recipient."""
    service = SERVICES.get(form.get("service", ""))
    return bool(service and any(form.get(b.name, b.usual) != b.usual for b in service.boxes))


def add(draft: Draft, form: Form) -> str:
    """Add the recipient that the form describes, and return their name."""
    service, name = SERVICES.get(form.get("service", "")), form.get("name", "").strip()
    if not service:
        raise UsageError("Choose how the messages are sent.")
    if not name or "://" in name or fold(name) in (fold(entry["name"]) for entry in listed(draft)):
        raise UsageError("Give this recipient a name of their own, such as “PI” or “testers”.")
    url = service.url({box.name: form.get(box.name, "") for box in service.boxes})
    # With the draft's id, a running study's address is not replaced before the draft is saved.
    entry = {"name": name, "url": keep_secret(draft.id[:6], name, url)}
    blind = {"blind": "true"} if form.get("blind") else {}
    draft.values["notify"] = [*listed(draft), entry | blind]
    return name


def remove(draft: Draft, name: str) -> None:
    """Take a recipient off the list."""
    forget_added(draft, name)
    draft.values["notify"] = [entry for entry in listed(draft) if entry["name"] != name]
    if not draft.values["notify"]:
        del draft.values["notify"]


def test(draft: Draft, name: str) -> str:
    """Send a recipient a test message. Returns what to tell the user, or raises the cause."""
    for entry in listed(draft):
        if entry["name"] == name:
            study = draft.values.get("title") or draft.values.get("study") or "a new study"
            send_test(Recipient(name, entry["url"]), study)
    return f"A test message was sent to {name}. Check that it arrived."
