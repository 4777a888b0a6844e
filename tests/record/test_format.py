"""A study can outlast a version of seqmon: a record in any format stays readable and verifiable."""

from contextlib import closing
from pathlib import Path

import pytest

from monitor.record.audit.archive import verify_archive
from monitor.record.audit.looks import LookCounts
from monitor.record.audit.verify import verify_record
from monitor.record.ledger.store import Ledger
from tests.support.lab import Lab, rows
from tests.support.records import load_fixture, verified

HEAD = "8b8f73d15e5c3ab2eeb70bd6c48ca1bf002198ff8058d606e82f3873ff2e926e"
HEAD_2 = "3f48868716ff189646917abb463f8d5921f78e0358b99fd639d81586b06abad7"
HEAD_3 = "f38e8d8d1eb4146bd1866bdaef8584321ec1ae2c0e0b6a809ab2a7d33d7b215e"


def test_a_format_1_record_is_read_verified_and_continued(tmp_path):
    load_fixture(Path(__file__).with_name("record_format_1.sql"), tmp_path)
    lab = Lab(tmp_path, data={"transform": "log10"}, stopping={"max_n": 6})
    assert HEAD in [event.hash for event in lab.desk.ledger.events()]
    assert lab.desk.state.pending_edit is None, "the same plan must keep its SHA-256"
    stop = lab.status()["stop"]
    assert (stop["outcome"], stop["n"], lab.looks, lab.n) == ("max_n", 6, [4, 5, 6], 7)
    assert stop["ln_bf10"] == pytest.approx(0.9135035876646949)
    assert (verified(lab).looks.recomputed, verified(lab).looks.erased) == (1, [4, 5])
    lab.write("all.csv", rows("a1", 1.5) + rows("a2", -1.25) + rows("a3", 2))
    lab.write("p1.csv", rows("p1", 2.75))
    lab.add(1, start=7)
    assert lab.n == 8 and lab.status()["stop"] == stop
    verified(lab)


def test_a_format_2_record_and_its_archive_are_read_and_verified(tmp_path):
    """It has an erasure, a recovery, outliers, a wait, a ruling, a script and a deadline."""
    load_fixture(Path(__file__).with_name("record_format_2.sql"), tmp_path)
    with closing(Ledger(tmp_path / "state" / "toy")) as ledger:
        audit = verify_record(ledger, HEAD_2)
        assert list(ledger.outbox.reached().values()) == [{"5d41402a"}]
    state = audit.state
    assert [(look.n, look.outliers) for look in state.looks] == [
        (4, [[5]]),
        (5, []),
        (6, []),
        (7, []),
    ]
    assert (state.stops[-1].outcome, state.looks[-1].ln_bf10) == ("deadline", [1.25])
    assert (len(state.late), list(state.rulings.values()), state.recovering) == (1, [False], False)
    assert (audit.looks, audit.scores) == (LookCounts(3, [], [7]), 16)
    archive = verify_archive(Path(__file__).with_name("archive_format_2.zip"), HEAD_2)
    assert archive.looks == audit.looks


def test_a_format_3_record_is_read_and_verified(tmp_path):
    """It has cells from the roster, a label that no file has, and an analysis's own rule."""
    load_fixture(Path(__file__).with_name("record_format_3.sql"), tmp_path)
    with closing(Ledger(tmp_path / "state" / "toy")) as ledger:
        audit = verify_record(ledger, HEAD_3)
    state = audit.state
    assert (audit.looks.recomputed, audit.scores, audit.read_differently) == (1, 4, [])
    assert state.looks[0].ln_bf10 == pytest.approx([-0.479591525085, 0.406272264372])
    assert state.rulings == {"absence of 'practise' in type": True}
    second = state.order[1]
    assert (second.cell, second.accepted.left_out_for(1)) == ("F_a", "not meeting “slow”")
