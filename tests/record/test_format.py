"""A study can outlast a version of seqmon: a record in format 1 stays readable and verifiable."""

from pathlib import Path

import pytest

from tests.support.lab import Lab, rows
from tests.support.records import load_fixture, verified

HEAD = "8b8f73d15e5c3ab2eeb70bd6c48ca1bf002198ff8058d606e82f3873ff2e926e"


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
