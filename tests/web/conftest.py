"""What the tests of the pages share."""

from contextlib import ExitStack
from functools import partial

import pytest
from werkzeug.security import generate_password_hash

from monitor.daemon.worker import Worker
from monitor.web.access import TOKEN_VARIABLE
from tests.support.hurried import hurry
from tests.support.pages import running_app


@pytest.fixture(autouse=True)
def private_and_quick(monkeypatch, tmp_path):
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)
    monkeypatch.setenv("SEQMON_SECRETS", str(tmp_path / "private" / "secrets.env"))
    monkeypatch.setenv("SEQMON_STATE", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    hurry(monkeypatch)
    monkeypatch.setattr(Worker, "_write_report", lambda *arguments: None)
    monkeypatch.setattr("monitor.web.outlook._MOST_RUNS", 200)
    cheap = partial(generate_password_hash, method="pbkdf2:sha256:1")
    monkeypatch.setattr("monitor.web.owner.generate_password_hash", cheap)


@pytest.fixture
def start(tmp_path):
    """Runs the app on the test's folder of study files, until the test ends."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(running_app(tmp_path, **options))
