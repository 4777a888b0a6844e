"""Commands as they travel in links and forms. They are the same objects that the terminal runs."""

import json
from collections.abc import Iterable
from dataclasses import MISSING, fields, replace
from typing import Any

from flask import request, session
from pydantic import TypeAdapter

from monitor.errors import UsageError
from monitor.record.erasure import Erase
from monitor.study.commands.base import Command
from monitor.study.commands.lookup import Naming
from monitor.study.commands.plans import Register
from monitor.study.commands.registry import COMMANDS
from monitor.study.events import Signature

_KINDS: dict[str, type[Command]] = COMMANDS | {Erase.name: Erase, Register.name: Register}
DAMAGED = "This link is damaged. Go back to the study, and try again."
_LONGEST_NAME, _LONGEST_REASON = 100, 2000


def encode(command: Command) -> str:
    """A command without its reason, as text."""
    given = {
        field.name: getattr(command, field.name)
        for field in fields(command)
        if field.default is MISSING or getattr(command, field.name) != field.default
    }
    return json.dumps([command.name, given], separators=(",", ":"))


def decode(text: str) -> Command:
    """The inverse of `encode`."""
    try:
        name, given = json.loads(text)
        command: Command = TypeAdapter(_KINDS[name]).validate_python(given)
    except (ValueError, TypeError, KeyError, RecursionError):
        raise UsageError(DAMAGED) from None
    return command


def ticked(questions: Iterable[str], label: str) -> list[Command]:
    """The command with this label for each question. A question is its commands by label."""
    try:
        offers: list[Any] = [json.loads(question).get(label) for question in questions]
    except (ValueError, AttributeError, RecursionError):
        raise UsageError(DAMAGED) from None
    return merged(decode(offer) for offer in offers if offer)


def merged(commands: Iterable[Command]) -> list[Command]:
    """Commands that differ only in whom they name become one, which is recorded whole or not."""
    people: dict[Command, list[str]] = {}
    for command in commands:
        if isinstance(command, Naming) and command.ids:
            people.setdefault(replace(command, ids=("",)), []).extend(command.ids)
        else:
            people.setdefault(command, [])
    return [
        replace(command, ids=tuple(dict.fromkeys(ids))) if isinstance(command, Naming) else command
        for command, ids in people.items()
    ]


def is_for_owner(command: Command) -> bool:
    """Assistants decide about participants, files and rows. All else needs the passphrase."""
    return command.name not in ("accept", "refuse", "exclude", "include", "ruling")


def signature(usual_reason: str = "") -> Signature:
    """The name and the reason that were sent. The name is offered again on the next form."""
    by = request.form.get("by", "").strip()
    reason = request.form.get("reason", "").strip() or usual_reason
    if not (by and reason):
        wanted = "your name" if usual_reason else "your name and a reason"
        raise UsageError(f"Give {wanted}, for the study's record.")
    if len(by) > _LONGEST_NAME or len(reason) > _LONGEST_REASON:
        raise UsageError(
            f"A name can have {_LONGEST_NAME} characters, and a reason {_LONGEST_REASON:,}."
        )
    session["name"] = by
    return Signature(by, reason)
