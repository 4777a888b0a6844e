"""A study as the pages show it: whether it is being monitored, and its view if there is one."""

from dataclasses import dataclass
from hashlib import sha256

from monitor.daemon.condition import Condition
from monitor.output import phrases
from monitor.output.view import StudyView, as_json
from monitor.output.view.values import Concern


@dataclass(frozen=True)
class Card:
    """`error` says why the record gives no view. `at` is when the card was made."""

    condition: Condition
    at: float
    view: StudyView | None = None
    error: str | None = None

    @property
    def name(self) -> str:
        """The study's id, or failing that its file's name."""
        return self.condition.name

    @property
    def title(self) -> str:
        """What the study is called. A refused copy is told from the original by its file."""
        file = self.condition.file
        return (
            file.title if file and self.condition.state != "refused" else self.condition.path.name
        )

    @property
    def stale(self) -> bool:
        """Whether no scan has seen every folder for a while."""
        file, scanned = self.condition.file, self.condition.last_scan
        return not (file and scanned) or self.at - scanned > 60 + 3 * file.scan_seconds

    @property
    def outage(self) -> str | None:
        """Why the study is not being monitored. None if it is, or is about to be."""
        condition = self.condition
        if condition.state == "starting" or (condition.healthy and self.stopped):
            return None
        if condition.state != "monitored" or self.error:
            return condition.reason or self.error
        return "The folder has not been scanned lately." if self.stale else None

    @property
    def stopped(self) -> bool:
        """Whether nobody is to be tested any more."""
        return bool(self.view and (self.view.in_force or self.view.testing_over))

    @property
    def healthy(self) -> bool:
        """Whether the study is being monitored, with no fault."""
        return self.condition.healthy and self.view is not None and not self.outage

    @property
    def style(self) -> str:
        """Which colour the verdict has."""
        if self.stopped:
            return "stopped"
        return "unknown" if self.outage or not self.view or self.view.wait else "collecting"

    @property
    def verdict(self) -> str:
        """What to do, in a word or two. A stop is shown whatever else is amiss."""
        if self.outage and not self.stopped:
            return "NOT MONITORED"
        return phrases.verdict(self.view)[0] if self.view else "STARTING"

    @property
    def detail(self) -> str:
        """The line under the verdict."""
        if self.outage and not self.stopped:
            return "New files may go unseen. Ask before testing."
        if not self.view:
            return "The folder is being read."
        if self.view.wait and not self.stopped:
            return f"Keep testing meanwhile. The look at n = {self.view.wait.n} needs a decision."
        rest = phrases.verdict(self.view)[1].removeprefix(":").strip()
        return f"With {rest}" if rest.startswith("n =") else rest

    @property
    def warnings(self) -> list[str]:
        """What is amiss with the study as a whole, the gravest first."""
        view, outage = self.view, self.outage
        found = [f"This study is not being monitored. {outage}"] if outage else []
        if view:
            found += [view.wait.text] if view.wait else []
            found += [text for text in phrases.warnings(view) if text not in (outage or "")]
        return found

    @property
    def questions(self) -> list[Concern]:
        """What needs a person. Those held for one common cause count as one question."""
        return [each for each in self.view.attention if not each.in_common] if self.view else []

    @property
    def urgency(self) -> int:
        """From 3 for a study that is not monitored down to 0 for one that needs nobody."""
        if self.outage:
            return 3
        if self.view and (self.view.wait or self.view.faults):
            return 2
        return int(bool(self.questions or self.warnings))

    @property
    def trouble(self) -> str:
        """What needs attention, in a few words."""
        if self.outage or not self.view:
            return "not being monitored"
        if self.view.wait:
            return "a look is waiting"
        if self.questions:
            return f"{phrases.plural(len(self.questions), 'question')} to settle"
        return "a warning"

    @property
    def version(self) -> str:
        """Changes when a study's pages are worth loading again: not with each row that arrives."""
        news: list[object] = [self.verdict, self.outage]
        if view := self.view:
            news += [view.counts, view.plan, len(view.looks), view.faults]
            news += [(concern.name, concern.reason) for concern in view.attention]
        return sha256(ascii(news).encode()).hexdigest()[:12]

    def as_json(self) -> object:
        """The study's entry in /status.json."""
        known = {"study": self.name, "title": self.title, "state": "unknown"}
        return (as_json(self.view) if self.view else known) | {
            "monitored": self.view is not None and not self.outage,
            "error": self.outage,
            "last_scan": self.condition.last_scan,
            "stale": self.stale,
        }
