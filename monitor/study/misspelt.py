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
    several = [each for each in found if len(each.owners) >= FEWEST]  # fewer stand out themselves
    return [x for x in (*several, *_on_roster(census)) if x.name not in census.state.rulings]


def remarks_on_unseen(census: Census) -> Iterator[str]:
    """For whoever tries a plan out: each word of it that no row has, unless it is in doubt."""
    doubted = {each.absent for each in misspelt_labels(census)}
    unseen, by_column = census.unseen(), dict[str, list[str]]()
    for absent in unseen:
        if absent not in doubted and isinstance(label_key(absent.label), str):
            near = _in_other_words(census, absent, unseen).words
            hint = f" (the files have {quoted(near[0])})" if near else ""
            by_column.setdefault(absent.column, []).append(quoted(absent.label) + hint)
    for column, labels in by_column.items():
        yield f"No row so far has {first_few(labels, 5)} under {column}. Check the spelling."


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


def _in_other_words(census: Census, absent: Absent, unseen: Sequence[Absent]) -> Misspelt:
    column, owners = fold(absent.column), census.mattering.of
    recipe = recipe_for(census.state.plan, "")
    seen = recipe.labels.sought(column) - {x.label for x in unseen if fold(x.column) == column}
    if any(may_mean(absent.label, label) for label in seen):  # it is a spare spelling of that one
        return Misspelt(absent, [], set())
    words = {name: census.words[name] for name in owners if name not in census.state.rulings}
    unnamed = {name: x.word for name, x in words.items() if x.word and x.key[0] == column}
    if alike := [name for name, word in unnamed.items() if may_mean(absent.label, word)]:
        having = {serial for name in alike for serial in owners[name]}
        return Misspelt(absent, sorted(unnamed[name] for name in alike), having)
    # The answers vary, but whatever is measured by comparing them with the plan's words cannot.
    if column in recipe.measured and not seen:
        counts = Counter(serial for name in unnamed for serial in owners[name])
        varying = {serial for serial, count in counts.items() if count > 1}
        return Misspelt(absent, sorted(unnamed.values()), varying)
    return Misspelt(absent, [], set())


def hold_for(misspelt: Iterable[Misspelt], person: Participant) -> Verdict | None:
    """Hold someone whose rows one of these would misread. A notice has told of it already."""
    theirs = [each for each in misspelt if person.serial in each.owners]
    if not theirs:
        return None
    return Verdict("held", theirs[0].text, "label", labels=[each.name for each in theirs])


def announce_misspelt(draft: Draft, misspelt: Iterable[Misspelt]) -> None:
    """Say once that a label is in doubt, and note when that is over."""
    now = {each.name: each for each in misspelt}
    for name in [x for x in draft.state.notices if x.startswith(_KIND) and x not in now]:
        draft.add(Notice(name=name))
    for name, each in now.items():
        if name not in draft.state.notices:
            draft.add(Notice(name=name, reason=f"{each.text} Whoever has such rows is held."))
