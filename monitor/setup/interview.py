"""The questions that fill in a template. Each is settled by an option, a person or the sample."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any, Protocol, TypeVar

from monitor.errors import UsageError
from monitor.numerals import label_key
from monitor.setup.sample import Sample

T = TypeVar("T")
Keys = dict[str, Any]  # part of a study file

_QUESTIONS = {
    "participant": "Column of participant ids (or `filename`, or `row`)",
    "value": "Column that is measured (in a wide sheet, one for each condition, with commas)",
    "condition": "Column of conditions or groups (several, with commas, give cells)",
    "group": "Columns of the factors between participants (or `none`)",
    "contrast": "Two labels to compare, the one expected to be higher first",
    "correct": "Column that is 1 for a correct response and 0 for an error (or `none`)",
    "answer": "The response that means yes",
    "levels": "Its levels, with commas",
}


class Asker(Protocol):
    """Someone who can be asked."""

    def __call__(self, question: str, default: str | None, accept: Callable[[str], T]) -> T:
        """Ask until `accept` does not raise UsageError, and return what it returns."""


def items(text: str) -> list[str]:
    """The parts of an answer that has commas between them."""
    return [item.strip() for item in text.split(",") if item.strip()]


@dataclass
class Interview:
    """Settles each answer from its option, else by asking, else from the sample."""

    options: Mapping[str, str | None]  # by the name of the question
    sample: Sample | None = None
    ask: Asker | None = None
    notes: list[str] = field(default_factory=list)  # for the user to check
    taken: list[str] = field(default_factory=list)  # the columns that have a job; first, the ids
    compared: list[str] = field(default_factory=list)  # the labels that the analysis uses

    def settle(
        self, name: str, proposal: str | None, accept: Callable[[str], T], hint: str = ""
    ) -> T:
        """The answer to one question. `hint` says what the sample has to offer."""
        option, _, subject = name.partition(" ")
        if (given := self.options.get(name)) is not None:
            return accept(given)
        if self.ask:
            question = f"{subject}: {_QUESTIONS[option]}" if subject else _QUESTIONS[option]
            lead = f"{hint}\n" if hint and proposal is None else ""
            return self.ask(lead + question, proposal, accept)
        if proposal is None:
            hint = hint or (self.sample.listing() if self.sample else "")
            raise UsageError(f"The sample does not show the {option}. Give --{option}. {hint}")
        self.notes.append(f"{'Proposed' if self.sample else 'Edit'} {name}: {proposal}")
        return accept(proposal)

    def column(self, name: str) -> str:
        """The column's name as the sample spells it."""
        return self.sample.column(name) if self.sample else name

    def columns(self, text: str) -> list[str]:
        """The columns in an answer, which may be `none`."""
        return [] if text.lower() == "none" else [self.column(name) for name in items(text)]

    def participant(self) -> str | Keys:
        """The source of the ids."""
        sample, proposal = self.sample, "participant"
        if sample:
            several = len(items(self.options.get("value") or "")) > 1 and len(sample.head(2)) > 1
            proposal = sample.participant() or ("row" if several else "filename")
        suffix = sample.path.suffix if sample else ".csv"
        special: dict[str, Keys] = {"filename": {"filename": "{id}" + suffix}, "row": {"row": True}}
        name = self.settle("participant", proposal, lambda x: x if x in special else self.column(x))
        self.taken.append(name)
        return special.get(name, name)

    def names_several(self, option: str) -> bool:
        """Whether an option lists columns, and is not one column with a comma in its name."""
        text = self.options.get(option) or ""
        return len(items(text)) > 1 and not (self.sample and text in self.sample.names)

    @property
    def is_wide(self) -> bool:
        """Whether the sample has one row for each participant."""
        return bool(self.sample and self.sample.is_wide(self.taken[0]))

    def values(self, *, wide: bool, times: bool = False, usual: str = "score") -> list[str]:
        """The measured column or, if the design can take a `wide` sheet, its columns."""
        sample, hint = self.sample, ""
        proposal = sample.value(self.taken, times=times) if sample else usual
        contrasted = items(self.options.get("contrast") or "")
        if sample and wide and contrasted and set(contrasted) <= set(sample.names):
            proposal = ",".join(contrasted)
        elif sample and wide and (self.is_wide or proposal is None):
            found = sample.wide_values(self.taken)
            crossed = len(found) > 2 and all(
                name.count("_") == found[0].count("_") > 0 for name in found
            )
            proposal = ",".join(found) if len(found) == 2 or crossed else None
            numbers = ", ".join(map(repr, sample.measures(self.taken)[:60])) or "none"
            hint = (
                "If each condition has its own column, name them, as in --value pre,post, or with "
                f"stars, as in --value 'old_*,new_*'. Its columns of numbers are {numbers}."
            )
        names = self.settle("value", proposal, lambda text: self._measures(text, wide), hint)
        self.taken += names
        return names

    def _measures(self, text: str, wide: bool) -> list[str]:
        sample = self.sample
        names = items(text) if wide and not (sample and text in sample.names) else [text]
        if not names:
            raise UsageError("Name the column that is measured.")
        if not sample:
            return names
        names = [name if "*" in name and len(names) > 1 else self.column(name) for name in names]
        for name in [column for pattern in names for column in sample.matching(pattern)]:
            words = sample.words(name)
            if words and len(words) >= len(sample.labels(name)):
                raise UsageError(
                    f"{name} holds words, and this test needs numbers. Choose another column, code "
                    "the words as 1 and 0, or use --template choices to test against chance."
                )
            if words:
                self.notes.append(
                    f"{name} also holds {', '.join(map(repr, words[:5]))}. List what means no "
                    "value under `missing`, or those participants will be held."
                )
        return names

    def choice(self, usual: str) -> str:
        """The column of a two-way response."""
        proposal = self.sample.choice(self.taken) if self.sample else usual
        self.taken.append(self.settle("value", proposal, self.column))
        return self.taken[-1]

    def condition(self, *, between: bool = False) -> tuple[str | list[str], list[str]]:
        """The column of conditions or of groups, or several that make cells; and the labels."""
        sample = self.sample
        if self.is_wide and not between:
            raise UsageError(
                "The sample has one row for each participant, so no column can give conditions "
                "within them. Name a column for each condition, as in --value pre,post, or compare "
                "groups with --template two-groups."
            )
        proposal = sample.condition(self.taken, between=between) if sample else "condition"
        few = ", ".join(map(repr, sample.factors(self.taken))) if sample else ""
        hint = f"Its columns of a few words each are {few}." if few else ""
        names = self.settle("condition", proposal, self._conditions, hint)
        self.taken += names
        if len(names) == 1:
            return names[0], self.labels(names[0])
        usual = product(*((f"{name}1".lower(), f"{name}2".lower()) for name in names))
        return names, sample.cells(names) if sample else list(map("_".join, usual))

    def _conditions(self, text: str) -> list[str]:
        whole = self.sample and text in self.sample.names
        return [self.column(name) for name in ([text] if whole else items(text) or [text])]

    def labels(self, column: str, usual: tuple[str, ...] = ("A", "B")) -> list[str]:
        """The labels that the sample has in a column."""
        return self.sample.labels(column) if self.sample else list(usual)

    def levels(self, factor: str) -> list[str]:
        """The levels of an ANOVA's factor."""
        labels = sorted(self.labels(factor, (f"{factor}1".lower(), f"{factor}2".lower())))
        proposal = ",".join(labels) if len(labels) > 1 else None
        hint = f"Write them as --levels {factor}=first,second."
        levels = self.settle(f"levels {factor.casefold()}", proposal, items, hint)
        self.compared += levels
        return levels

    def correct(self) -> str | None:
        """The column that says whether a response was correct, if there is one."""
        proposal = (self.sample.accuracy(self.taken) or "none") if self.sample else "correct"
        names = self.settle("correct", proposal, self.columns)[:1]
        self.taken += names
        return names[0] if names else None

    def practice(self) -> tuple[str, str] | None:
        """The column and label of practice trials. Ask last: “training” may be what is compared."""
        found = self.sample.practice() if self.sample else None
        return found if found and label_key(found[1]) not in map(label_key, self.compared) else None

    def contrast(self, labels: list[str], *, complete: bool, first: str | None = None) -> list[str]:
        """Two labels. `complete`: the sample has both. `first`: what sets the first apart.

        A one-sided test the wrong way round stops for H0, and no sample shows the prediction, so
        nothing is proposed where the order matters.
        """
        known = ", ".join(map(repr, labels[:8]))

        def accept(text: str) -> list[str]:
            pair = items(text)
            if len(pair) != 2 or label_key(pair[0]) == label_key(pair[1]):
                raise UsageError("The contrast is two different labels with a comma, as in A,B.")
            for label in pair if self.sample and complete and len(labels) > 1 else ():
                if label_key(label) not in map(label_key, labels):
                    raise UsageError(f"The sample has no condition {label!r}. It has {known}.")
            return pair

        proposal = ",".join(labels[:2]) if len(labels) > 1 and not (first and self.sample) else None
        hint = f"It has {known}. Write A,B, where A is {first or 'expected to be higher'}."
        pair = self.settle("contrast", proposal, accept, hint)
        self.compared += pair
        if self.sample:
            self.notes.append(
                f"The sample has {known}. Check the contrast's labels, and their order, which is "
                "the direction of the effect."
            )
        return pair
