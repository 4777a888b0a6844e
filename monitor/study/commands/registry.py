"""The decisions that the terminal and the browser offer, by name."""

from monitor.study.commands.accept import Accept
from monitor.study.commands.base import Command
from monitor.study.commands.exclude import Exclude, Include
from monitor.study.commands.plans import Amend, Resume
from monitor.study.commands.refuse import Refuse
from monitor.study.commands.ruling import Ruling
from monitor.study.commands.stops import Close, Unblind

_KINDS: list[type[Command]] = [
    Exclude,
    Include,
    Accept,
    Refuse,
    Ruling,
    Amend,
    Resume,
    Close,
    Unblind,
]
COMMANDS = {kind.name: kind for kind in _KINDS}
