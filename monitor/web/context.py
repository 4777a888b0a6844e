"""What every page needs: the running studies, and who is asking."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from flask import current_app, request, session

from monitor.daemon.supervisor import Daemon
from monitor.errors import SeqmonError
from monitor.plan.load import StudyFile
from monitor.record.desk import Desk
from monitor.web.board import Board, Record
from monitor.web.owner import Owner
from monitor.web.setup.drafts import Drafts

# Requests that an open page makes by itself, and that therefore keep nobody signed in.
_UNATTENDED = ("overview.cards", "overview.page", "study.banner", "static")


@dataclass(frozen=True)
class Workplace:
    """What `seqmon app` has beyond the read-only page. `arguments` would start it again."""

    folder: Path
    owner: Owner
    drafts: Drafts
    arguments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Lab:
    """One server's studies. Without a `workplace`, nothing can be changed."""

    daemon: Daemon
    board: Board
    show_evidence: bool = False
    workplace: Workplace | None = None

    @property
    def state_dir(self) -> Path | None:
        """The daemon's --state."""
        return self.daemon.options.state


def lab() -> Lab:
    """The studies that this request is about."""
    found: Lab = current_app.extensions["lab"]
    return found


def workplace() -> Workplace:
    """For the pages that only `seqmon app` has."""
    found = lab().workplace
    assert found
    return found


def is_owner() -> bool:
    """Whether the visitor has given the owner's passphrase."""
    ticket = lab().workplace and session.get("ticket")
    active = request.endpoint not in _UNATTENDED
    return bool(ticket and workplace().owner.signed_in(ticket, active=active))


def record_of(study: str) -> Record:
    """The pages' copy of a study's record."""
    return lab().board.record(study)


def saved_file(study: str) -> StudyFile:
    """The study file as it is on disk: the daemon's reading may be from before the last save."""
    running = record_of(study).file
    with suppress(SeqmonError):
        saved = lab().daemon.options.load(running.path)
        return saved if saved.study == study else running
    return running


@contextmanager
def own_desk(file: StudyFile) -> Iterator[Desk]:
    """A desk for a decision or for slow work, which would hold up the study's other pages."""
    desk = Desk(file, lab().state_dir)
    with closing(desk.ledger):
        yield desk
