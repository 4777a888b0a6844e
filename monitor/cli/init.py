"""`seqmon init`: a commented study file from a template and a sample data file."""

import os
import re
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from monitor.errors import UsageError
from monitor.numerals import label_key
from monitor.plan.describe import describe
from monitor.plan.load import parse_study
from monitor.plan.reference import json_schema
from monitor.setup.sample import Sample
from monitor.setup.templates import TEMPLATES, Answers, Template, render

T = TypeVar("T")
_QUESTIONS = {
    "participant": "Column of participant ids (or `filename`, or `row`)",
    "value": "Column that is measured",
    "condition": "Column of conditions or groups",
    "contrast": "Two labels to compare, the one expected to be higher first",
}


def init(
    path: Annotated[Path, typer.Argument(metavar="STUDY", help="The file to write.")] = Path(
        "study.yaml"
    ),
    template: Annotated[
        str | None,
        typer.Option("--template", "-t", help=f"{', '.join(TEMPLATES)}. Default: t-test."),
    ] = None,
    sample: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A data file to propose columns from.")
    ] = None,
    folder: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where files arrive. Default: the sample's.")
    ] = None,
    study: Annotated[
        str | None, typer.Option(help="The id. Default: the file's name, or its folder's.")
    ] = None,
    participant: Annotated[
        str | None, typer.Option(help="The column of ids, or `filename`, or `row`.")
    ] = None,
    value: Annotated[str | None, typer.Option(help="The column that is measured.")] = None,
    condition: Annotated[
        str | None, typer.Option(help="The column of conditions or groups.")
    ] = None,
    contrast: Annotated[
        str | None, typer.Option(metavar="A,B", help="First minus second; or success, failure.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Take the proposals unasked.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing file.")] = False,
    schema: Annotated[
        bool, typer.Option("--schema", help="Only print the JSON Schema, for editors.")
    ] = False,
) -> None:
    """Write a commented study file from a template and a sample data file."""
    if schema:
        typer.echo(json_schema(), nl=False)
        return
    path = _target(path, force)
    asking = not yes and sys.stdin is not None and sys.stdin.isatty()
    if asking and not template:
        design = _ask(f"Design ({', '.join(TEMPLATES)})", "t-test", _template)
    else:
        design = _template(template or "t-test")
    if asking and not sample:
        typed = _ask("A sample data file (Enter for none)", "", _file)
        sample = Path(typed) if typed else None
    answers = Answers(study or _study_id(path))
    if sample:
        answers.suffix, folder = sample.suffix, folder or sample.parent
    if folder:
        answers.folder = _relative(folder, path.parent)
    _Interview(design, answers, sample, asking).run(participant, value, condition, contrast)
    text = render(design, answers)
    try:
        plan = parse_study(text, path).plan
    except UsageError as error:
        raise UsageError(f"Nothing was written, as the file would be faulty:\n{error}") from None
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    name = shlex.quote(str(path))
    typer.echo("\n".join([f"Wrote {path}.\n", describe(plan), "", *answers.notes]))
    typer.echo(f"Choose your own prior and stopping rule in it. Then try `seqmon check {name}`")
    typer.echo(f"to see how the files are read, and `seqmon plan {name}` to see what to expect.")


def _target(path: Path, force: bool) -> Path:
    if path.is_dir():
        path /= "study.yaml"
    elif not path.suffix:
        path = path.with_suffix(".yaml")
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise UsageError(f"{path}: a study file ends in .yaml. Give a data file with --sample.")
    if path.exists() and not force:
        raise UsageError(f"{path} exists. Choose another name, or replace it with --force.")
    return path


def _study_id(path: Path) -> str:
    """The id names the record, so each folder's study.yaml needs its own."""
    name = path.resolve().parent.name if path.stem == "study" else path.stem
    return re.sub(r"\W+", "-", name)[:80].strip("-") or "study"


def _relative(folder: Path, start: Path) -> str:
    """Relative if the two are near each other, so that they can be moved together."""
    folder, start = folder.resolve(), start.resolve()
    near = folder.is_relative_to(start.parent) and start.parent != start.parent.parent
    return Path(os.path.relpath(folder, start) if near else folder).as_posix()


def _ask(question: str, default: str | None, accept: Callable[[str], T]) -> T:
    while True:
        try:
            return accept(typer.prompt(question, default, show_default=bool(default)).strip())
        except UsageError as error:
            typer.echo(str(error))


def _template(word: str) -> Template:
    if word.lower() not in TEMPLATES:
        raise UsageError(f"There is no template {word!r}. Choose one of {', '.join(TEMPLATES)}.")
    return TEMPLATES[word.lower()]


def _file(typed: str) -> str:
    name = os.path.expanduser(typed.strip("\"'"))  # a file dragged into a terminal is quoted
    if name and not os.path.isfile(name):
        raise UsageError(f"There is no file {name}.")
    return name


def _pair(text: str) -> tuple[str, ...]:
    labels = tuple(label.strip() for label in text.split(","))
    if len(labels) != 2 or not all(labels) or labels[0].casefold() == labels[1].casefold():
        raise UsageError("The contrast is two different labels with a comma between, as in A,B.")
    return labels


class _Interview:
    """Settles each answer from its flag, else by asking, else from the sample."""

    def __init__(self, template: Template, answers: Answers, path: Path | None, asking: bool):
        self.template, self.answers, self.asking = template, answers, asking
        self.sample = Sample(path) if path else None
        if self.sample and asking:
            typer.echo(self.sample.listing())

    def _settle(
        self, flag: str, given: str | None, proposal: str | None, accept: Callable[[str], T]
    ) -> T:
        if given is not None:
            return accept(given)
        if self.asking:
            return _ask(_QUESTIONS[flag], proposal, accept)
        if proposal is None:
            listing = self.sample.listing() if self.sample else ""
            raise UsageError(f"The sample does not show the {flag}. Give --{flag}. {listing}")
        self.answers.notes.append(f"{'Proposed' if self.sample else 'Edit'} {flag}: {proposal}")
        return accept(proposal)

    def _column(self, name: str) -> str:
        return self.sample.column(name) if self.sample else name

    def _measure(self, name: str) -> str:
        name = self._column(name)
        if self.sample and self.template.compares != "choices" and self.sample.only_words(name):
            raise UsageError(
                f"{name} holds words, and a t test needs numbers. Choose another column, code the "
                "words as 1 and 0, or use --template choices to test one group against chance."
            )
        return name

    def _id(self, name: str) -> str:
        return name if name in ("filename", "row") else self._column(name)

    def run(
        self, participant: str | None, value: str | None, condition: str | None, pair: str | None
    ) -> None:
        """Fill in the answers."""
        answers, sample, choices = self.answers, self.sample, self.template.compares == "choices"
        proposal: str | None = answers.participant
        if sample:
            proposal = sample.participant() or "filename"
        answers.participant = self._settle("participant", participant, proposal, self._id)
        taken = [answers.participant]
        proposal = (sample.choice if choices else sample.value)(taken) if sample else answers.value
        answers.value = self._settle("value", value, proposal, self._measure)
        if not choices:
            between, proposal = self.template.compares == "groups", answers.condition
            if sample:
                proposal = sample.condition([*taken, answers.value], between=between)
            answers.condition = self._settle("condition", condition, proposal, self._column)
        self._contrast(answers.value if choices else answers.condition, pair)
        if sample:
            answers.trials = sample.trials(answers.participant, answers.value)
        if sample and not choices and (words := sample.words(answers.value)):
            answers.notes.append(
                f"{answers.value} also holds {', '.join(map(repr, words[:5]))}. List what means "
                "no value under `missing`, or those participants will be held."
            )

    def _contrast(self, column: str, given: str | None) -> None:
        answers = self.answers
        labels = self.sample.labels(column) if self.sample else list(answers.contrast)
        binary = {label.casefold() for label in labels} <= {"0", "1"}
        if self.template.compares == "choices" and binary and given is None:
            answers.contrast = ()
            return
        found = f"The sample's {column} holds {', '.join(map(repr, labels[:8]))}."
        # A one-sided test the wrong way round stops for H0, and no sample shows the prediction.
        one_sided = self.template.prediction and self.sample
        proposal = ",".join(labels[:2]) if len(labels) > 1 and not one_sided else None
        if given is None and proposal is None:
            if not self.asking:
                first = f"expected to {self.template.prediction or 'be higher'}"
                raise UsageError(f"{found} Give --contrast A,B, where A is {first}.")
            typer.echo(found)
        answers.contrast = self._settle("contrast", given, proposal, self._labels(labels))
        if self.sample:
            answers.notes.append(
                f"{found} Check the contrast's labels, and their order, which is the direction "
                "of the effect."
            )

    def _labels(self, labels: list[str]) -> Callable[[str], tuple[str, ...]]:
        """A finished participant has both conditions, though only one group or choice."""

        def accept(text: str) -> tuple[str, ...]:
            within = self.sample and self.template.compares == "conditions"
            for label in (pair := _pair(text)):
                if within and len(labels) > 1 and label_key(label) not in map(label_key, labels):
                    known = ", ".join(map(repr, labels[:8]))
                    raise UsageError(f"The sample has no condition {label!r}. It has {known}.")
            return pair

        return accept
