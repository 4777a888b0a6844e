"""What the daemon's tests share."""

from contextlib import ExitStack

import pytest

from monitor.daemon.worker import Worker
from tests.support.daemons import running
from tests.support.hurried import hurry
from tests.support.receivers import Webhook


@pytest.fixture(autouse=True)
def hurried(monkeypatch, tmp_path):
    monkeypatch.setenv("SEQMON_SECRETS", str(tmp_path / "private" / "secrets.env"))
    hurry(monkeypatch)
    # Drawing a report takes longer than all else; the demo's test reads a real one.
    monkeypatch.setattr(Worker, "_write_report", lambda *arguments: None)


@pytest.fixture
def hook():
    with Webhook() as receiver:
        yield receiver


@pytest.fixture
def start(tmp_path, hook):
    """Runs the daemon on the test's folder of study files, until the test ends."""
    with ExitStack() as stack:
        yield lambda: stack.enter_context(running(tmp_path))
