"""A label that the plan looks for, and that no file has, may be misspelt in the plan.

Then every file is misread alike, and nobody stands out. But such a label is usually just rare, like
a reason to drop a trial, so it is doubted only where the files seem to have it in other words.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from monitor.numerals import label_key
from monitor.read.missing import quoted
from monitor.score.near_misses import may_mean
from monitor.score.reading import Absent
from monitor.score.recipe import recipe_for
from monitor.study.census import FEWEST, Census
from monitor.study.draft import Draft
from monitor.study.events.rulings import Notice
from monitor.study.state import Participant
from monitor.study.verdict import Verdict
from monitor.text import first_few, fold

_KIND = "absence of "


class Misspelt(NamedTuple):
    """A label of the plan, the words that files have in its place, and who has those."""

    absent: Absent
    words: list[str]
    owners: set[int]

    @property
    def name(self) -> str:
        """What a ruling on it is called."""
        return f"{_KIND}'{fold(self.absent.label)}' in {fold(self.absent.column)}"

    @property
    def text(self) -> str:
        """What was found, and what to do."""
        column, label = self.absent
        found = first_few([quoted(word) for word in self.words], 3)
        return (
            f"The plan looks for {quoted(label)} under {column}, but no row has that; the files "
            f"have {found}. If that is what was meant, correct the study file."
        )


def misspelt_labels(census: Census) -> list[Misspelt]:
    """The labels that are in doubt, and have not been ruled on."""
    unseen = census.unseen()
    found = (_in_other_words(census, absent, unseen) for absent in unseen)
    several = [each for each in found if len(each.owners) > 1]  # one alone stands out anyway
    return [x for x in (*several, *_on_roster(census)) if x.name not in census.state.rulings]


def remarks_on_unseen(census: Census, misspelt: Iterable[Misspelt]) -> dict[str, str]:
    """By folded column: a sentence on the plan's labels that no row has, unless they are in doubt.

    A number, such as that of a trial to drop, is named only where the files have words. An answer
    that nobody has given is not named if that would tell the result.
    """
    doubted = {each.absent for each in misspelt}
    by_column: dict[str, list[str]] = {}
    telling = recipe_for(census.state.plan, "").measured if census.one_trial_each else frozenset()
    for absent in (
        x for x in census.unseen() if x not in doubted and fold(x.column) not in telling
    ):
        keys = map(label_key, [absent.label, *_unnamed(census, fold(absent.column)).values()])
        if any(isinstance(key, str) for key in keys):
            by_column.setdefault(absent.column, []).append(quoted(absent.label))
    remarks = {}
    for column, labels in by_column.items():
        words = sorted(map(quoted, _unnamed(census, fold(column)).values()))
        others = f", where the files have {first_few(words, 3)}" if words else ""
        remarks[fold(column)] = (
            f"No row so far has {first_few(labels, 5)} under {column}{others}. That is fine if it "
            "is rare; if not, correct the study file."
        )
    return remarks


def _on_roster(census: Census) -> Iterator[Misspelt]:
    owners = census.listed.of
    for column in sorted({column for column, _ in owners}):
        cells = sorted(cell for where, cell in owners if where == column)
        sought = recipe_for(census.state.plan, "").labels.sought(column)
        unnamed = [cell for cell in cells if label_key(cell) not in map(label_key, sought)]
        for label in sorted(x for x in sought if label_key(x) not in map(label_key, cells)):
            if alike := [cell for cell in unnamed if may_mean(label, cell)]:
                having = {serial for cell in alike for serial in owners[column, cell]}
                yield Misspelt(Absent(column, label), alike, having)


def _unnamed(census: Census, column: str) -> dict[str, str]:
    """By name: the words in a column on which trials depend, and which nobody has allowed."""
    names = (name for name in census.mattering.of if name not in census.state.rulings)
    words = {name: census.words[name] for name in names}
    return {name: each.word for name, each in words.items() if each.word and each.key[0] == column}


def _seen(census: Census, column: str, unseen: Iterable[Absent]) -> set[str]:
    """The labels that the plan looks for in a column, and that some file has."""
    sought = recipe_for(census.state.plan, "").labels.sought(column)
    return sought - {each.label for each in unseen if fold(each.column) == column}


def _in_other_words(census: Census, absent: Absent, unseen: Sequence[Absent]) -> Misspelt:
    column, owners = fold(absent.column), census.mattering.of
    seen, unnamed = _seen(census, column, unseen), _unnamed(census, column)
    if any(may_mean(absent.label, label) for label in seen):  # it is a spare spelling of that one
        return Misspelt(absent, [], set())
    if alike := [name for name, word in unnamed.items() if may_mean(absent.label, word)]:
        having = {serial for name in alike for serial in owners[name]}
        return Misspelt(absent, sorted(unnamed[name] for name in alike), having)
    # The answers vary, but whatever is measured by comparing them with the plan's words cannot.
    if column in recipe_for(census.state.plan, "").measured and not seen:
        counts = Counter(serial for name in unnamed for serial in owners[name])
        varying = {serial for serial, count in counts.items() if count > 1}
        if len(varying) >= FEWEST:
            return Misspelt(absent, sorted(unnamed.values()), varying)
    return Misspelt(absent, [], set())


def hold_for(misspelt: Iterable[Misspelt], person: Participant) -> Verdict | None:
    """Hold someone whose rows one of these would misread. A notice has told of it already."""
    theirs = [each for each in misspelt if person.serial in each.owners]
    if not theirs:
        return None
    return Verdict("held", theirs[0].text, "label", labels=[each.name for each in theirs])


def announce_misspelt(draft: Draft, census: Census, misspelt: Sequence[Misspelt]) -> None:
    """Say once that a label is in doubt or is still unseen, and note when that is over."""
    now = {each.name: f"{each.text} Whoever has such rows is held." for each in misspelt}
    now |= _overdue(census, misspelt)
    for name in [x for x in draft.state.notices if x.startswith(_KIND) and x not in now]:
        draft.add(Notice(name=name))
    for name, reason in now.items():
        if name not in draft.state.notices:
            draft.add(Notice(name=name, reason=reason))


def _overdue(census: Census, misspelt: Sequence[Misspelt]) -> dict[str, str]:
    """Halfway to the first look: the remarks on columns that have other words than the plan's,
    if those decide the value or none of the plan's has turned up."""
    plan, unseen = census.state.plan, census.unseen()
    if census.state.stopped or len(census.read) < max(FEWEST, plan.stopping.min_n / 2):
        return {}
    measured, rulings = recipe_for(plan, "").measured, census.state.rulings
    ruled = {x.column for x in unseen if Misspelt(x, [], set()).name in rulings}
    return {
        f"{_KIND}labels in {column}": remark
        for column, remark in remarks_on_unseen(census, misspelt).items()
        if _unnamed(census, column) and column not in map(fold, ruled)
        if column in measured or not _seen(census, column, unseen)
    }
