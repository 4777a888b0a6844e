"""Whatever a lab does, in whatever order: history stands, nobody counts twice, `verify` passes."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from monitor.errors import SeqmonError
from monitor.record.audit.archive import export, verify_archive
from monitor.study.events import replay
from monitor.study.events.looks import LookTaken
from monitor.study.looks import counted
from monitor.study.questions import open_questions, question_of
from monitor.study.rows import live_rows
from monitor.study.state import StudyState
from tests.support.lab import Lab, rows
from tests.support.records import everything_kept, verified
from tests.support.reports import check_write_up

picks = st.integers(0, 30)
differences = st.integers(-8, 24).map(lambda quarters: quarters / 4)
has_files = precondition(lambda self: any(self.lab.folder.iterdir()))


def scores_on_disk(state, person):
    """What each file in the folder gives for them, unless a decision passed it over."""
    return {rows.reading.scores for rows in live_rows(state, person).values()}


class Study(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.lab = Lab(Path(tempfile.mkdtemp()), stopping={"min_n": 3, "max_n": 9})
        self.ids, self.erased, self.looks, self.stops, self.names = [], set(), [], [], 0
        self.looks_checked = 0

    def teardown(self):
        self.lab.desk.ledger.close()
        shutil.rmtree(self.lab.root)

    def new_rows(self, difference):
        self.ids.append(f"child{len(self.ids):02}x")
        return rows(self.ids[-1], difference)

    def new_name(self):
        self.names += 1
        return f"file{self.names}.csv"

    def file(self, pick):
        files = sorted(self.lab.folder.iterdir())
        return files[pick % len(files)]

    def id(self, pick):
        return self.ids[pick % len(self.ids)]

    def attempt(self, decide, *arguments):
        """A decision either happens or is refused with nothing changed."""
        head = self.lab.desk.ledger.head
        with suppress(SeqmonError):
            return decide(*arguments)
        assert self.lab.desk.ledger.head == head
        return None

    @initialize(first=st.lists(differences, min_size=2, max_size=4))
    def begin(self, first):
        for difference in first:
            self.arrive([difference])

    @rule(batch=st.lists(differences, min_size=1, max_size=3))
    def arrive(self, batch):
        self.lab.write(self.new_name(), "".join(map(self.new_rows, batch)))
        self.lab.scan()

    @rule(pick=picks, difference=differences)
    def reuse_an_id(self, pick, difference):
        self.lab.write(self.new_name(), rows(self.id(pick), difference))
        self.lab.scan()

    @has_files
    @rule(pick=picks, how=st.sampled_from([shutil.copy, shutil.move, None]))
    def copy_rename_or_delete(self, pick, how):
        file = self.file(pick)
        how(file, self.lab.folder / self.new_name()) if how else file.unlink()
        self.lab.scan()

    @has_files
    @rule(
        pick=picks, how=st.sampled_from(["join", "grow", "change", "cut", "break", "slip", "mend"])
    )
    def edit(self, pick, how):
        file = self.file(pick)
        text = file.read_text(encoding="utf-8")
        lines = text.splitlines(keepends=True)
        if how == "join":
            text += self.new_rows(pick / 8)
        edits = {
            "grow": text + "".join(lines[1:3]).replace(",10\n", ",9\n"),
            "change": text.replace(",10\n", ",8\n", 1),
            "cut": "".join(lines[:1] + lines[3:]),
            "break": text.replace("time", "tmie"),
            "slip": text + "".join(lines[2:3]).replace(",old,", f",odl{pick % 2},"),
            "mend": text.replace("tmie", "time").replace("odl0", "old"),
        }
        self.lab.write(file.name, edits.get(how, text), header="")
        self.lab.scan()

    @rule(pick=picks, name=st.sampled_from(["exclude", "include", "accept"]))
    def decide(self, pick, name):
        self.attempt(getattr(self.lab, name), self.id(pick), "because")

    @has_files
    @rule(pick=picks, rename=st.booleans())
    def settle_a_clash(self, pick, rename):
        state = self.lab.desk.state
        if doubtful := [p for p in state.participants.values() if p.reason and p.rows]:
            person = doubtful[pick % len(doubtful)]
            file = state.files[max(person.rows)].name
            new_id = f"renamed{state.seq}" if rename else None
            self.attempt(self.lab.accept, person.id, "because", file, new_id)

    @precondition(lambda self: any(q.ways for q in open_questions(self.lab.desk.state)))
    @rule(pick=picks)
    def take_a_way_out(self, pick):
        """No way that is offered is refused."""
        state = self.lab.desk.state
        ways = [way for question in open_questions(state) for way in question.ways]
        way = ways[pick % len(ways)]
        answers = dict.fromkeys(way.asks, f"renamed{state.seq}")
        self.lab.desk.execute(replace(way.command, reason="because", **answers))

    @rule(pick=picks)
    def withdraw(self, pick):
        done = self.attempt(self.lab.erase, self.id(pick), "withdrawn")
        if done and not any("The id remains" in line for line in done.lines):
            self.erased.add(self.id(pick))

    @rule(more=st.integers(1, 3), summary=st.sampled_from(["mean", "median", "sum"]))
    def amend_or_resume(self, more, summary):
        lab = self.lab
        stopping = {"max_n": lab.study["stopping"]["max_n"] + more, "step": more}
        lab.edit(stopping=stopping, data={"summary": summary})
        self.attempt(lab.resume if lab.desk.state.stopped else lab.amend, "because")
        lab.scan()

    @rule()
    def restart(self):
        self.lab.scan()
        before = self.lab.status()
        self.lab.restart()
        assert self.lab.scan() == before

    @rule()
    def write_up(self):
        check_write_up(self.lab)

    @rule(raw=st.booleans())
    def archive(self, raw):
        export(self.lab.desk.ledger, self.lab.root / "out.zip", ids=False, raw=raw)
        verify_archive(self.lab.root / "out.zip")

    @invariant()
    def no_look_contains_someone_with_an_open_question(self):
        if len(self.lab.desk.state.looks) == self.looks_checked:
            return
        state = StudyState()
        for event in self.lab.desk.ledger.events():
            event.apply(state)
            if isinstance(event, LookTaken) and len(state.looks) > self.looks_checked:
                for person in map(state.participants.get, state.members):
                    assert question_of(state, person) is None
                    assert person.refused or scores_on_disk(state, person) <= {
                        person.accepted.scores
                    }
        self.looks_checked = len(state.looks)

    @invariant()
    def history_stands(self):
        state = self.lab.desk.state
        stops = [stop._replace(reason=None) for stop in state.stops]
        assert state.looks[: len(self.looks)] == self.looks
        assert stops[: len(self.stops)] == self.stops
        self.looks, self.stops = list(state.looks), stops
        sizes = [look.n for look in state.looks]
        assert sizes == sorted(set(sizes))

    @invariant()
    def nobody_counts_twice(self):
        state = self.lab.desk.state
        ids = [person.id for person in counted(state)]
        assert len(ids) == len(set(ids)) and self.erased.isdisjoint(ids)
        assert len(state.members) == (state.looks[-1].n if state.looks else 0)
        assert ids == [person.id for person in counted(replay(self.lab.desk.ledger.events()))]

    @invariant()
    def the_record_verifies_and_has_forgotten_the_erased(self):
        verified(self.lab)
        kept = everything_kept(self.lab) if self.erased else b""
        assert not [id for id in self.erased if id.encode() in kept]


TestStudy = Study.TestCase
TestStudy.settings = settings(
    max_examples=20,
    stateful_step_count=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
