"""A label that the plan looks for, and that no file has, may be misspelt in the plan.

Then every file is misread alike, and nobody stands out. But such a label is usually just rare, like
a reason to drop a trial, so it is doubted only where the files seem to have it in other words.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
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


def _ruling_on(absent: Absent) -> str:
    return f"{_KIND}'{fold(absent.label)}' in {fold(absent.column)}"


class Misspelt(NamedTuple):
    """A label of the plan, the words that files have in its place, and who has those."""

    absent: Absent
    words: list[str]
    owners: set[int]

    @property
    def name(self) -> str:
        """What a ruling on it is called."""
        return _ruling_on(self.absent)

    @property
    def text(self) -> str:
        """What was found, and what to do."""
        column, label = self.absent
        found = first_few([quoted(word) for word in self.words], 3)
        return (
            f"The plan looks for {quoted(label)} under {column}, but no row has that; the files "
            f"have {found}. If that is what was meant, correct the study file."
        )


class _Column(NamedTuple):
    """A column in which the plan looks for labels that no file has."""

    unseen: list[Absent]
    seen: set[str]  # the plan's labels that some file has
    unnamed: dict[str, str]  # by name: words on which trials depend, and which nobody has allowed
    measured: bool  # whether the values are made from it


class Unseen:
    """The plan's labels that no file has, as the census is now. `misspelt` are those in doubt."""

    def __init__(self, census: Census) -> None:
        self._census, self._columns = census, _columns(census)
        found = (self._in_other_words(x, own) for own in self._columns.values() for x in own.unseen)
        several = [x for x in found if x and len(x.owners) > 1]  # one alone stands out anyway
        rulings = census.state.rulings
        self.misspelt = [x for x in (*several, *_on_roster(census)) if x.name not in rulings]

    def _in_other_words(self, absent: Absent, column: _Column) -> Misspelt | None:
        owners, unnamed = self._census.mattering.of, column.unnamed
        if any(may_mean(absent.label, label) for label in column.seen):
            return None  # it is a spare spelling of that one
        if alike := [name for name, word in unnamed.items() if may_mean(absent.label, word)]:
            having = {serial for name in alike for serial in owners[name]}
            return Misspelt(absent, sorted(unnamed[name] for name in alike), having)
        # The answers vary, but what is measured by comparing them with the plan's words cannot.
        if column.measured and not column.seen:
            counts = Counter(serial for name in unnamed for serial in owners[name])
            varying = {serial for serial, count in counts.items() if count > 1}
            if len(varying) >= FEWEST:
                return Misspelt(absent, sorted(unnamed.values()), varying)
        return None

    def remarks(self) -> list[str]:
        """A sentence on each column's unseen labels, unless they are in doubt."""
        return [remark for column in self._columns.values() if (remark := self._remark(column))]

    def _remark(self, column: _Column) -> str | None:
        if column.measured and self._census.one_trial_each:
            return None  # to name an answer that nobody has given would tell the result
        doubted = {each.absent for each in self.misspelt}
        # A number, such as that of a trial to drop, is named only where the files have words.
        worded = any(map(_is_word, column.unnamed.values()))
        named = [x for x in column.unseen if x not in doubted and (worded or _is_word(x.label))]
        if not named:
            return None
        labels = first_few([quoted(each.label) for each in named], 5)
        words = sorted(map(quoted, column.unnamed.values()))
        others = f", where the files have {first_few(words, 3)}" if words else ""
        return (
            f"No row so far has {labels} under {named[0].column}{others}. That is fine if it is "
            "rare; if not, correct the study file."
        )

    def announce(self, draft: Draft) -> None:
        """Say once that a label is in doubt or is still unseen, and note when that is over."""
        now = {each.name: f"{each.text} Whoever has such rows is held." for each in self.misspelt}
        now.update(self._overdue())
        for name in [x for x in draft.state.notices if x.startswith(_KIND) and x not in now]:
            draft.add(Notice(name=name))
        for name, reason in now.items():
            if name not in draft.state.notices:
                draft.add(Notice(name=name, reason=reason))

    def _overdue(self) -> Iterator[tuple[str, str]]:
        """Halfway to the first look: the remarks on columns that have other words than the plan's,
        if those decide the value or none of the plan's has turned up."""
        state = self._census.state
        if state.stopped or len(self._census.read) < max(FEWEST, state.plan.stopping.min_n / 2):
            return
        for name, column in self._columns.items():
            ruled = any(_ruling_on(absent) in state.rulings for absent in column.unseen)
            due = column.unnamed and not ruled and (column.measured or not column.seen)
            if due and (remark := self._remark(column)):
                yield f"{_KIND}labels in {name}", remark


def _is_word(text: str) -> bool:
    return isinstance(label_key(text), str)


def _columns(census: Census) -> dict[str, _Column]:
    """By folded name."""
    columns: dict[str, _Column] = {}
    for absent in census.unseen():
        if (name := fold(absent.column)) not in columns:
            recipe = recipe_for(census.state.plan, "")
            columns[name] = _Column([], recipe.labels.sought(name), {}, name in recipe.measured)
        columns[name].unseen.append(absent)
        columns[name].seen.discard(absent.label)
    for name in census.mattering.of if columns else ():
        word = census.words[name]
        if word.word and word.key[0] in columns and name not in census.state.rulings:
            columns[word.key[0]].unnamed[name] = word.word
    return columns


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


def hold_for(misspelt: Iterable[Misspelt], person: Participant) -> Verdict | None:
    """Hold someone whose rows one of these would misread. A notice has told of it already."""
    theirs = [each for each in misspelt if person.serial in each.owners]
    if not theirs:
        return None
    return Verdict("held", theirs[0].text, "label", labels=[each.name for each in theirs])
