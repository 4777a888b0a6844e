"""Decisions by people, for callers that do not use command objects yet."""

from typing import Any

from monitor.study.commands import accept as accepting
from monitor.study.commands import exclude as excluding
from monitor.study.commands.lookup import find as find
from monitor.study.commands.lookup import find_file as find_file
from monitor.study.events import Signature as Signed

Signature = dict[str, Any]


def _signing(decide: Any) -> Any:
    return lambda *arguments: decide(*arguments[:-1], Signed(**arguments[-1]))


exclude, include = _signing(excluding.exclude), _signing(excluding.include)
set_aside = _signing(excluding.set_aside)
accept, accept_file = _signing(accepting.accept), _signing(accepting.accept_file)
