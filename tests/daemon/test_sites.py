"""`folder` may change at any time, and nobody must count twice or in the wrong unit for it."""

from monitor.record.audit.archive import export, verify_archive
from monitor.record.audit.verify import verify_record
from monitor.record.erasure import Erase
from monitor.study.commands.accept import Accept
from monitor.study.commands.plans import Amend
from monitor.study.looks import counted
from tests.support.daemons import Room
from tests.support.lab import HEADER, STUDY, rows

OSLO, LEEDS = {"site": "oslo", "path": "toy"}, {"site": "leeds", "path": "leeds"}


def room_with(root, **changes):
    room = Room(root, **changes)
    (root / "leeds").mkdir()
    sheet(room, 1, -2)
    assert room.once() == 0
    return room


def sheet(room, *differences):
    text = "".join(rows(f"p{n}", d) for n, d in enumerate(differences, 1))
    (room.folder / "all.csv").write_text(HEADER + text)


def scores(room):
    return room.ask(lambda desk: {p.id: p.accepted.scores[0].value for p in counted(desk.state)})


def test_a_study_that_gains_a_second_room_keeps_its_participants_and_erasures(tmp_path):
    room = room_with(tmp_path)
    room.decide(Erase(id="p2", reason="Withdrawn"))
    room.edit(folder=[LEEDS, OSLO])
    sheet(room, 1, -2, 3)
    (tmp_path / "leeds" / "p2.csv").write_text(HEADER + rows("p2", 5))
    assert room.once() == 1
    assert scores(room) == {"p1": 1}
    assert "If they belong to oslo" in room.faults["folder list"]
    room.decide(Amend(reason="A second room"))
    assert room.once() == 0
    assert scores(room) == {"oslo/p1": 1, "leeds/p2": 5, "oslo/p3": 3}
    assert not room.faults
    room.ask(lambda desk: verify_record(desk.ledger))
    for raw in (False, True):
        room.ask(lambda desk, raw=raw: export(desk.ledger, tmp_path / "a.zip", ids=raw, raw=raw))
        verify_archive(tmp_path / "a.zip")


def test_a_renamed_site_is_not_counted_again(tmp_path):
    room = room_with(tmp_path, folder=[OSLO, LEEDS])
    room.edit(folder=[OSLO | {"site": "norway"}, LEEDS])
    sheet(room, 1, -2, 3)
    (tmp_path / "leeds" / "p1.csv").write_text(HEADER + rows("p1", 5))
    assert [room.once(), room.once()] == [1, 1]
    assert scores(room) == {"oslo/p1": 1, "oslo/p2": -2, "leeds/p1": 5}
    room.edit(folder=[OSLO, LEEDS])
    assert room.once() == 0
    assert scores(room)["oslo/p3"] == 3


def test_a_new_site_is_not_read_before_its_unit_is_in_the_plan(tmp_path):
    room = room_with(tmp_path, folder=[OSLO])
    (tmp_path / "leeds" / "p1.csv").write_text(HEADER + rows("p1", 4000))
    room.edit(folder=[OSLO, LEEDS], data=STUDY["data"] | {"sites": {"leeds": {"factor": 0.001}}})
    assert room.once() == 1
    assert "leeds/p1" not in scores(room)
    room.decide(Amend(reason="Leeds joins"))
    assert room.once() == 0
    assert round(scores(room)["leeds/p1"], 9) == 4


def test_accept_as_keeps_a_participant_at_their_site(tmp_path):
    room = room_with(tmp_path, folder=[OSLO])
    for name, new_id, difference in (("a.csv", "p8", 8), ("b.csv", "oslo/p9", 9)):
        (room.folder / name).write_text(HEADER + rows("p1", difference))
        room.once()
        room.decide(Accept(ids=("oslo/p1",), reason="Reused", file=f"oslo/{name}", new_id=new_id))
    assert scores(room) == {"oslo/p1": 1, "oslo/p2": -2, "oslo/p8": 8, "oslo/p9": 9}
