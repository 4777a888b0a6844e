"""The event vocabulary of record format 1.

A `body` is in the hash chain for good, so it holds serial numbers and never an id, a path or a
score. Those go in the `detail`, which can be erased. `p` is a participant's serial number and `f`
a file's. Every decision by a person has `by` and `reason` in its detail.
"""

from dataclasses import dataclass
from typing import Any

# kind: "keys of the body | keys of the detail"
VOCABULARY = {
    "study_placed": "study, confirmed | file, folders, sites, heir (see sites.heir)",
    "plan_drafted": "text, canonical, sha256 |",
    "plan_locked": "sha256 | by, reason (when registered)",
    "plan_amended": "text, canonical, sha256, floor (lowest n of the next look) | by, reason",
    "study_resumed": "text, canonical, sha256, floor | by, reason",
    "plan_edit_seen": "sha256 (null once the edit is undone) |",
    "folder_doubted": "doubted |",
    "file_read": "f, stored | site, path, sha256, since, label, problem, unfinished, notes",
    "file_renamed": "f | path, was",
    "file_standing": "f, status, of (a duplicate's original), alert | reason",
    "file_set_aside": "f, aside | by, reason",
    "participant_seen": "p | id, key",
    "rows_read": "p, f, version (seq of the file_read) | source, since, extends, reading",
    "rows_gone": "p, f, lost (they had a score) |",
    "rows_dismissed": "p, f | mark",
    "rows_renamed": "p, f, to | by, reason",
    "roster_row": "p | row (null once removed)",
    "scores_accepted": "p, sources ([f, version] pairs), group, cell | reading",
    "standing": "p, status, counts, group, cell, alert, clashes (files), void | reason",
    "accepted": "p | by, reason",
    "excluded": "p | by, reason",
    "included": "p | by, reason",
    "erased": "p, files, shared, dropped (versions), rewritten (seals), salt, id_digest, "
    "path_digests, content_digests | by, reason",
    "file_redacted": "f | sha256",
    "look": "n, joined, left (against the look before), ln_bf10, t, error, backlog |",
    "stopped": "outcome, n, backlog | by, reason (when closed)",
    "overrun": "p |",
    "stop_undercut": "n, ln_bf10 |",
    "stop_upheld": "n, ln_bf10 (an undercut stop holds again) |",
    "unblinded": "| by, reason",
    "fault": "name, ended | reason",
}


@dataclass(slots=True)
class Event:
    """One entry of a study's history. `detail` is None if there is none or it was erased."""

    seq: int
    at: float
    kind: str
    body: dict[str, Any]
    detail: dict[str, Any] | None = None
    hash: str = ""
