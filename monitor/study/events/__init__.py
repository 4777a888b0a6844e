"""A study's history is a list of events: one frozen class for each kind, in a file by subject.

Importing this package registers every kind, so that `decode` can read any record.
"""

from monitor.study.events import files, folders, looks, participants, plans, rulings
from monitor.study.events.base import KINDS, Decision, Event, Signature, decode, replay

__all__ = [
    "KINDS",
    "Decision",
    "Event",
    "Signature",
    "decode",
    "replay",
    "files",
    "folders",
    "looks",
    "participants",
    "plans",
    "rulings",
]
