"""A form's field: one key of the study file, shown as rows of inputs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, Literal

from werkzeug.datastructures import MultiDict

from monitor.web.setup.shapes import Rows, Shape
from monitor.web.setup.tree import Key, TooIntricate, Tree, get, put


@dataclass(frozen=True)
class Input:
    """A box. `options` has each value's words; for text they are only suggestions."""

    kind: Literal["text", "select", "radio", "tick", "date"] = "text"
    label: str = ""  # needed where a row has several; also what an empty box shows
    options: Mapping[str, str] = field(default_factory=dict)
    size: Literal["short", "", "long"] = ""


TEXT, NUMBER, TICK = Input(), Input(size="short"), Input("tick")


def one_of(values: Iterable[str], label: str = "") -> Input:
    """A list to choose from, or a text box while there is nothing to list."""
    options = {value: value for value in values}
    return Input("select" if options else "text", label, options)


def suggesting(values: Iterable[str], label: str = "") -> Input:
    """A text box that suggests these values."""
    return Input("text", label, {value: value for value in values})


def radio(options: Mapping[str, str]) -> Input:
    """Buttons of which one is chosen. An option's second line explains its first."""
    return Input("radio", options=options)


@dataclass(frozen=True)
class Field:
    """`proposal` is filled in when the field first appears; a `rare` field is folded away."""

    path: str | Key  # such as "data.trim"
    label: str
    help: str = ""
    inputs: Input | tuple[Input, ...] = TEXT
    shape: Shape = field(default_factory=Shape)
    required: bool = False
    proposal: Any = None
    rare: bool = False

    @property
    def key(self) -> Key:
        """Where the value is in the study file."""
        return tuple(self.path.split(".")) if isinstance(self.path, str) else self.path

    @property
    def name(self) -> str:
        """The key as the study file's checks name it."""
        return ".".join(self.key)

    @property
    def is_assumption(self) -> bool:
        """Whether it is for the simulated studies, and no part of the plan."""
        return self.name.startswith("form.assume.")

    @property
    def row(self) -> tuple[Input, ...]:
        """The inputs of one row."""
        return self.inputs if isinstance(self.inputs, tuple) else (self.inputs,)

    def filled(self, tree: Tree) -> Rows | None:
        """The rows that have something in them. None if the field cannot show the value."""
        try:
            value = get(tree, self.key)
            return [] if value is None else self.shape.rows(value)
        except TooIntricate:
            return None

    def _sent(self, form: "MultiDict[str, str]") -> Rows:
        columns = [form.getlist(f"{self.name}:{index}") for index in range(len(self.row))]
        return [[text.strip() for text in row] for row in zip_longest(*columns, fillvalue="")]

    def shown(self, tree: Tree, form: "MultiDict[str, str]") -> Rows:
        """The rows to show, with a blank one if there is room for more.

        Rows that have just been sent stay as they are, so that none moves under the user's hand.
        """
        rows = self.filled(tree) or []
        if self.shape.repeats and self.name in form.getlist("shown"):
            sent = self._sent(form)
            typed = [row for row in sent if any(row)]
            if typed and self.shape.rows(self.shape.value(typed)) == rows:
                rows = sent
        has_room = not rows or (self.shape.repeats and any(rows[-1]))
        return [*rows, [""] * len(self.row)] if has_room else rows

    def take(self, form: "MultiDict[str, str]", tree: Tree) -> None:
        """Put what was sent into the tree. A field that was not touched changes nothing."""
        rows = [row for row in self._sent(form) if any(row)]
        if self.filled(tree) not in (None, rows):
            put(tree, self.key, self.shape.value(rows) if rows else None)
