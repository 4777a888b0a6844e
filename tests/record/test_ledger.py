"""The ledger keeps what it was given, all or nothing, and refuses what it cannot trust."""

import os
import random
import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath

import pytest

from monitor.output.letter import Letter
from monitor.record.ledger import database
from monitor.record.ledger.edits import rebuild, recipe
from monitor.record.ledger.store import Ledger, LedgerError
from monitor.study.events import decode


def event(seq):
    return decode(
        seq, 0.1 * seq, "fault", {"name": "x", "ended": False}, {"reason": f"ü\udcff{seq}"}
    )


@pytest.fixture
def ledger(tmp_path):
    with closing(Ledger(tmp_path / "a #%41 study", create=True)) as made:
        made.append([event(seq) for seq in range(1, 6)])
        yield made


def tamper(ledger, script):
    with closing(sqlite3.connect(ledger.path)) as connection:
        connection.executescript(script)


def test_another_connection_sees_the_same_events(ledger):
    with closing(Ledger(ledger.directory)) as other:
        assert not other.changed()
        ledger.append([new := event(6)])
        assert other.changed() and not other.changed()
        assert other.events(after=5) == [new] and other.head == new.hash


def test_a_failed_transaction_leaves_nothing(ledger):
    with pytest.raises(LedgerError), ledger.transaction():
        ledger.append([event(6)])
        ledger.versions.put(6, b"rows")
        ledger.outbox.add(Letter(6, "pi", "stop", "STOP", "now"))
        ledger.append([event(6)])
    assert (len(ledger.events()), ledger.versions.get(6), ledger.outbox.pending()) == (5, None, [])


def test_only_create_makes_a_record_and_it_is_private(ledger, tmp_path):
    with pytest.raises(LedgerError, match="no record in .*elsewhere"):
        Ledger(tmp_path / "elsewhere")
    assert not (tmp_path / "elsewhere").exists()
    if os.name == "posix":
        assert (ledger.directory.stat().st_mode | ledger.path.stat().st_mode) & 0o077 == 0


@pytest.mark.parametrize(
    ("script", "finding"),
    [
        ("DROP TRIGGER events_no_update; UPDATE events SET at = 9 WHERE seq = 3", "event 3 does"),
        ("DROP TRIGGER events_no_delete; DELETE FROM events WHERE seq = 2", "event 2 is missing"),
        ("UPDATE details SET detail = '{}' WHERE seq = 4", "event 4 was changed"),
        ("DELETE FROM details WHERE seq = 4", "event 4 was removed"),
    ],
)
def test_an_edited_history_is_refused(ledger, script, finding):
    tamper(ledger, script)
    with pytest.raises(LedgerError, match=finding):
        ledger.events()


@pytest.mark.parametrize("damage", ["empty", "noise", "cut", "newer"])
def test_a_damaged_or_newer_record_is_refused_and_left_untouched(ledger, damage):
    if damage == "newer":
        tamper(ledger, "PRAGMA user_version = 99")
    ledger.close()
    whole = ledger.path.read_bytes()
    data = {"empty": b"", "noise": b"x" * 9000, "cut": whole[:9000], "newer": whole}[damage]
    ledger.path.write_bytes(data)
    with pytest.raises(LedgerError, match="newer version" if damage == "newer" else "damaged"):
        Ledger(ledger.directory, create=True)
    assert ledger.path.read_bytes() == data


def test_a_full_disk_is_named_and_loses_nothing(ledger):
    ledger._db.run("PRAGMA max_page_count = 20")
    with pytest.raises(LedgerError, match="disk is full"), ledger.transaction():
        ledger.append([event(6)])
        ledger.versions.put(6, random.Random(1).randbytes(200_000))
    assert len(ledger.events()) == 5


def test_every_version_comes_back_whatever_was_edited_or_dropped(ledger):
    chance, data, kept = random.Random(2), b"", {}
    for seq in range(1, 80):
        start = chance.randint(0, len(data))
        end = chance.choice([start, min(start + 9, len(data))])
        kept[seq] = data = data[:start] + bytes(chance.choices(b"ab", k=seq % 20)) + data[end:]
        ledger.versions.put(seq, data, seq - 1)
    ledger.versions.drop(dropped := [5, 6, 40, 79])
    kept |= dict.fromkeys(dropped)
    assert {seq: ledger.versions.get(seq) for seq in kept} == kept
    assert dict(ledger.versions.newest_first(kept)) == kept


def test_a_sheet_saved_again_and_again_takes_linear_room(ledger):
    chance, sheet = random.Random(3), b""
    with ledger.transaction():
        for seq in range(1, 151):
            sheet += chance.randbytes(1000)
            ledger.versions.put(seq, sheet, seq - 1)
    assert ledger.path.stat().st_size < 6 * len(sheet)  # whole copies would take 75


@pytest.mark.parametrize("end", [b"\n", b"\r", b""])
def test_so_does_one_that_also_changes_at_the_top_and_in_the_middle(ledger, end):
    chance, lines, kept = random.Random(4), [], {}
    with ledger.transaction():
        for seq in range(1, 151):
            lines += [chance.randbytes(20).hex().encode() + end for _ in range(25)]
            lines[chance.randrange(len(lines))] = b"recoded" + end
            del lines[chance.randrange(len(lines))]
            kept[seq] = b"Saved %d times" % seq + end + b"".join(lines)
            ledger.versions.put(seq, kept[seq], seq - 1)
    assert ledger.path.stat().st_size < 3 * len(kept[150])  # whole copies would take 40
    assert dict(ledger.versions.newest_first(kept)) == kept and ledger.versions.get(1) == kept[1]


def test_a_recipe_gives_back_the_version_whatever_the_edits():
    chance = random.Random(5)
    for _ in range(200):
        other = bytes(chance.choices(chance.choice([b"a", b"ab", b"abcdefgh"]), k=3000))
        cuts = [sorted(chance.choices(range(3000), k=2)) for _ in range(chance.randrange(5))]
        wanted = b"".join(other[a:b] + chance.randbytes(chance.randrange(99)) for a, b in cuts)
        assert rebuild(recipe(wanted, other), bytearray(other)) == wanted


def test_a_server_s_name_is_part_of_the_path_that_sqlite_is_given():
    share, drive = PureWindowsPath(r"\\nas\lab 1\r#.sqlite"), PureWindowsPath(r"C:\lab\r.sqlite")
    assert database.file_uri(share) == "file:////nas/lab%201/r%23.sqlite"
    assert database.file_uri(drive) == "file:///C:/lab/r.sqlite"


def test_each_address_of_a_recipient_is_remembered_until_all_have_the_letter(ledger):
    for topic in ("stop", "held"):
        ledger.outbox.add(Letter(5, "lab", topic, "title", "body"))
    first, second = (letter.id for letter in ledger.outbox.pending())
    ledger.outbox.reach([first, second], "ann")
    ledger.outbox.reach([first], "bo")
    assert ledger.outbox.reached() == {first: {"ann", "bo"}, second: {"ann"}}
    ledger.outbox.delivered([first])
    assert ledger.outbox.reached() == {second: {"ann"}}


def test_a_letter_stays_until_it_is_delivered(ledger):
    outbox = ledger.outbox
    for name, topic in (("pi", "stop"), ("lab", "stop"), ("lab", "look")):
        outbox.add(Letter(5, name, topic, "title", "bad name \udcff"))
    first, second, _ = outbox.pending()
    outbox.delivered([first.id])
    outbox.failed([second.id], "refused")
    outbox.drop_pending(["look"])
    assert [(x.recipient, x.attempts, x.error) for x in outbox.pending()] == [("lab", 1, "refused")]
    assert outbox.has(5, "pi") and not outbox.has(4, "pi")


def test_a_large_file_packed_ahead_is_stored_whole(tmp_path):
    ledger, large = Ledger(tmp_path, create=True), bytes(range(256)) * 5000
    with ledger.versions.expecting([large, large[1:]]):
        ledger.versions.put(1, large)
        ledger.versions.put(2, large[2:])
    assert (ledger.versions.get(1), ledger.versions.get(2)) == (large, large[2:])
