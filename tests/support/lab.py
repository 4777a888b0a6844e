"""A small lab for tests: a real folder, study file and record, with the clock in hand."""

from dataclasses import replace

import yaml

from monitor.output.view import Viewer, as_json
from monitor.plan.load import load_study
from monitor.record.desk import Desk
from monitor.record.erasure import Erase
from monitor.study.arrivals import Arrival
from monitor.study.commands.accept import Accept
from monitor.study.commands.exclude import Exclude, Include
from monitor.study.commands.plans import Amend, Register, Resume
from monitor.study.commands.stops import Close, Unblind
from monitor.study.questions import open_questions

STUDY = {
    "study": "toy",
    "folder": "in",
    "settle_seconds": 0,
    "data": {"files": "*.csv", "participant": "id", "value": "time", "condition": "type"},
    "analysis": {
        "test": "paired",
        "contrast": ["new", "old"],
        "alternative": "two-sided",
        "prior": {"family": "cauchy", "scale": "medium"},
    },
    "stopping": {"boundaries": {"h0": "1/5", "h1": 5}, "min_n": 4, "step": 1, "max_n": 10},
    "notify": [{"name": "pi", "url": "json://127.0.0.1:9/never-sent"}],
}
HEADER = "id,type,time\n"


def rows(id, difference, pairs=1):
    return f"{id},new,{10 + difference}\n{id},old,10\n" * pairs


class Lab:
    def __init__(self, root, **changes):
        self.root, self.folder, self.path = root, root / "in", root / "toy.yaml"
        self.folder.mkdir(exist_ok=True)
        self.study, self.now, self.desk = dict(STUDY), 1000.0, None
        self.edit(**changes)

    def edit(self, **changes):
        """Change the study file (None removes a key) and restart."""
        for key, value in changes.items():
            if isinstance(value, dict) and isinstance(self.study.get(key), dict):
                value = {k: v for k, v in (self.study[key] | value).items() if v is not None}
            self.study[key] = value
        self.study = {k: v for k, v in self.study.items() if v is not None}
        self.path.write_text(yaml.safe_dump(self.study), encoding="utf-8")
        self.restart()

    def restart(self):
        if self.desk:
            self.desk.ledger.close()
        self.desk = Desk(load_study(self.path), self.root / "state", create=True)
        self.desk.sync_plan()

    def write(self, name, text, header=HEADER):
        (self.folder / name).write_bytes((header + text).encode())

    def add(self, *differences, start=1):
        for number, difference in enumerate(differences, start):
            self.write(f"p{number}.csv", rows(f"p{number}", difference))
        return self.scan()

    def scan(self, wait=0, busy=()):
        """One pass after `wait` seconds. Returns the status."""
        self.now += wait
        found = {p.name: p.read_bytes() for p in sorted(self.folder.iterdir(), key=_short_first)}
        arrivals = [Arrival("", name, data, self.now) for name, data in found.items()]
        gone = [place for place in self.desk.state.by_path if place[1] not in found]
        self.desk.ingest(arrivals, gone, self.now)
        self.desk.review(self.now, busy)
        return self.status()

    def exclude(self, id, reason, file=None):
        return self.desk.execute(Exclude(ids=(id,) if id else (), file=file, reason=reason))

    def include(self, id, reason, file=None):
        return self.desk.execute(Include(ids=(id,) if id else (), file=file, reason=reason))

    def accept(self, id, reason, file=None, new_id=None):
        ids = (id,) if id else ()
        return self.desk.execute(Accept(ids=ids, file=file, new_id=new_id, reason=reason))

    def erase(self, id, reason):
        return self.desk.execute(Erase(id=id, reason=reason))

    def register(self, reason="Registered"):
        return self.desk.execute(Register(reason=reason))

    def amend(self, reason):
        return self.desk.execute(Amend(reason=reason))

    def resume(self, reason):
        return self.desk.execute(Resume(reason=reason))

    def close(self, reason):
        return self.desk.execute(Close(reason=reason))

    def unblind(self, reason):
        return self.desk.execute(Unblind(reason=reason))

    def question(self, subject):
        """The open question about this id or file, if any."""
        return next((q for q in open_questions(self.desk.state) if q.subject == subject), None)

    def settle(self, subject, label, **answers):
        """Take the way out of a question whose label has these words, as a button would."""
        (way,) = [way for way in self.question(subject).ways if label in way.label]
        return self.desk.execute(replace(way.command, reason="because", **answers))

    @property
    def counted(self):
        return [person.id for person in self.desk.state.order if person.counts]

    @property
    def told(self):
        """Everything that the queued messages say."""
        return "\n".join(letter.body for letter in self.letters)

    def status(self):
        return as_json(Viewer(self.desk.file, self.desk.state).study(now=self.now))

    def person(self, id):
        return next(p for p in self.status()["participants"] if p["id"] == id)

    def file(self, path):
        return next(f for f in self.status()["files"] if f["path"] == path)

    @property
    def n(self):
        return self.status()["current"]["n"]

    @property
    def looks(self):
        return [look["n"] for look in self.status()["looks"]]

    @property
    def letters(self):
        return self.desk.ledger.outbox.pending()


def _short_first(path):
    return len(path.name), path.name
