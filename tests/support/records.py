"""Helpers for the tests of the record."""

import sqlite3
import sys
from contextlib import closing, suppress

from monitor.cli.main import main
from monitor.record.audit.verify import verify_record

DIFFERENCES = [1.5, -1.25, 2.5, 0.5, 3.5, 2.25, 2.0, 2.75]


def command(lab, capsys, name, *arguments, target=None):
    """Run a command as the user does. Returns the exit status and all that it printed."""
    argv, status = sys.argv, None
    where = [target] if target else [lab.path, "--state", lab.root / "state"]
    sys.argv = ["seqmon", name, *map(str, (*where, *arguments))]
    try:
        main()
    except SystemExit as end:
        status = end.code
    finally:
        sys.argv = argv
    lab.desk.refresh()
    return status, "".join(capsys.readouterr())


def verified(lab):
    return verify_record(lab.desk.ledger)


def everything_kept(lab):
    """The state folder's bytes, with the compressed files unpacked."""
    ledger, kept = lab.desk.ledger, []
    for path in lab.desk.directory.iterdir():
        with suppress(OSError):
            kept.append(path.read_bytes())
    return b"\n".join(kept + [ledger.versions.get(seq) for seq in ledger.versions.seqs()])


def load_fixture(script, root):
    """Make `root`/state/toy hold the record that an SQL script describes."""
    (directory := root / "state" / "toy").mkdir(parents=True)
    with closing(sqlite3.connect(directory / "record.sqlite")) as connection:
        connection.executescript(script.read_text(encoding="utf-8"))


def kinds(lab, kind):
    """The record's events of one kind."""
    return [event for event in lab.desk.events() if event.kind == kind]
