"""`seqmon check`: the rule in words, and how the daemon would read each file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.common import AllowScriptsOpt, StateOpt, StudyArg
from monitor.daemon.scripts.trial import try_script
from monitor.errors import SeqmonError
from monitor.output.commands import advice, arguments
from monitor.output.concerns import concern_lines
from monitor.output.phrases import plural, printable
from monitor.output.table import text_table
from monitor.plan.changes import changes
from monitor.plan.describe import describe
from monitor.plan.load import StudyFile, load_study
from monitor.planning.advice import advise
from monitor.read.missing import quoted
from monitor.record.desk import Desk, record_dir
from monitor.record.ledger.store import RECORD
from monitor.setup.preview import DryRun, FilePreview, Preview
from monitor.text import first_few

_SHOWN = 10  # files of each kind, and ids in a line


def check(
    study: StudyArg,
    everything: Annotated[
        bool, typer.Option("--all", help="List every file and id, however many there are.")
    ] = False,
    allow_scripts: AllowScriptsOpt = False,
    state: StateOpt = None,
) -> None:
    """Say the rule in words and how each file would be read. Stores nothing, shows no evidence."""
    file, limit = load_study(study), None if everything else _SHOWN

    def say(lines: Iterable[str]) -> None:
        if paragraph := list(lines):
            print("", *(printable(advice(file, line, state)) for line in paragraph), sep="\n")

    plan = file.plan
    print(printable(f"{file.study}: the study file is valid."))
    say(describe(plan).splitlines())
    say(_edits(file, state))
    remarks = (text for i, a in enumerate(plan.analyses) for text in plan.measure(i).advice(a))
    say([*advise(plan), *(f"Note: {text}" for text in dict.fromkeys(remarks))])
    run = DryRun(file)
    found = run.preview()
    for paragraph in _files(found.files, limit):
        say(paragraph)
    say(_steps(found, limit))
    if found.absent:
        say([f"On the roster, but in no file: {first_few(found.absent, limit)}"])
    say(f"Note: {note}" for note in found.notes)
    say(f"Held: {fault}" for fault in found.faults)
    say(_concerns(found, arguments(file, state), limit))
    script_failed = False
    for index, analysis in enumerate(plan.analyses):
        if analysis.slow:
            failed, text = _script(run, index, allow_scripts)
            script_failed |= failed
            say([text])
    if found.files:
        say([_census(found)])
    if found.holds_anything or script_failed:
        raise typer.Exit(1)


def _edits(file: StudyFile, state: Path | None) -> list[str]:
    """How the study file differs from a locked plan, which is the one that the daemon applies."""
    if not (record_dir(file, state) / RECORD).exists():
        return []
    try:
        desk = Desk(file, state)
    except SeqmonError as error:
        return [f"Note: {error}"]
    with closing(desk.ledger):
        edits = changes(desk.state.plan, file.plan) if desk.state.locked is not None else []
    verb = "resume" if desk.state.stopped else "amend"
    lead = f"The plan is locked. These edits apply only after `seqmon {verb} STUDY --reason TEXT`:"
    return [lead, *(f"  {edit}" for edit in edits)] if edits else []


def _files(files: tuple[FilePreview, ...], limit: int | None) -> Iterator[list[str]]:
    """The first few files of each kind: those read without remark, with one, or not at all."""
    seen, told = Counter[str](), set[str]()
    for file in files:
        untold = (person for person in file.people if person.id not in told)  # of several files
        remarks = [x for x in untold if x.reason and x.status not in ("held", "left out")]
        told.update(person.id for person in remarks)
        kind = "with remarks" if remarks else "without fault"
        if file.status != "read" or any(person.status == "held" for person in file.people):
            kind = "with something held" if file.status in ("read", "held") else file.status
        seen[kind] += 1
        if limit is not None and seen[kind] > limit:
            continue
        if file.status != "read":
            why = "" if file.status == "held" else f". {file.reason}"
            yield [f"{file.name}: {file.status}{why}"]
            continue
        ids = [person.id for person in file.people]
        lines = [*_tallies(file.tally), *file.notes]
        if file.ignored_labels:
            lines.append(f"ignored labels: {_labels(file.ignored_labels, limit)}")
        lines += [f"{x.id} {x.status}: {x.reason}" for x in remarks[:limit]]
        if limit is not None and len(remarks) > limit:
            lines.append(f"and {len(remarks) - limit} more (--all lists them)")
        head = f"{file.name}: {plural(len(ids), 'participant')} ({first_few(ids, limit)})"
        yield [head, *(f"  {line}" for line in lines)]
    if limit is not None:
        more = [f"{n - limit:,} {kind}" for kind, n in seen.items() if n > limit]
        yield [f"Further files: {', '.join(more)} (--all lists them)."] if more else []


def _tallies(tally: dict[str, int]) -> Iterator[str]:
    """A line for each analysis, whose name is in front of its counts if there are several."""
    for analysis, names in groupby(tally, key=lambda name: name.rpartition(": ")[0]):
        counts = ", ".join(f"{name.rpartition(': ')[2]}: {tally[name]:,}" for name in names)
        yield f"in {analysis}, {counts}" if analysis else counts


def _steps(found: Preview, limit: int | None) -> Iterator[str]:
    """What each step does to all the files together."""
    counts = found.tally | {f"trials found in {name}": n for name, n in found.conditions.items()}
    counts |= {f"participants excluded for {rule}": n for rule, n in found.exclusions.items()}
    for (analysis, rule), n in found.own_exclusions.items():
        counts[f"{analysis}: further participants excluded for {rule}"] = n
    if counts:
        rows = [(name, f"{n:,}") for name, n in counts.items()]
        yield from text_table(("All files together", "count"), rows, right=[1])
    if found.ignored_labels and len(found.files) > 1:
        yield f"Labels ignored: {_labels(found.ignored_labels, limit)}"
    if others := [person.id for person in found.people if person.status == "left out"]:
        ids = first_few(others, limit)
        yield f"Not of this study, as data.keep takes none of their rows: {ids}"


def _concerns(found: Preview, study: str, limit: int | None) -> Iterator[str]:
    held = [concern for concern in found.concerns if concern.status == "held"]
    for line in concern_lines(held, study, alike=limit and 3, hints=False):
        if line.command:
            yield f"  {line.text}: {line.command}"
        elif line.name:
            yield f"{line.name} {line.status}: {line.text}"
        else:  # no record has these yet, so `status` could not say why
            yield f"{line.text} --all says why."


def _script(run: DryRun, index: int, allowed: bool) -> tuple[bool, str]:
    """Whether an analysis's script failed when it was tried, and what to say."""
    name, people = run.file.plan.analyses[index].name, run.sample(index)
    if not allowed:
        return False, f"Note: the script of {name} was not tried. Add --allow-scripts to run it."
    if len(people) < 2:
        return False, f"Note: the script of {name} was not tried, for want of two participants."
    tried = f"The script of {name} was tried on {plural(len(people), 'participant')}"
    if fault := try_script(run.file, index, people):
        return True, f"{tried} and failed. {fault}"
    return False, f"{tried} and gave a proper answer, which is not shown."


def _census(found: Preview) -> str:
    files = _split("file", [file.status for file in found.files])
    people = _split("participant", [x.status for x in found.people if x.status != "left out"])
    stored = "Nothing was stored, and decisions already in a record were not applied."
    return f"{files}; {people}. {stored}"


def _labels(counts: dict[str, int], limit: int | None) -> str:
    """The rarest first, since those are the slips of the pen."""
    ranked = sorted(counts.items(), key=lambda item: item[1])
    return first_few([f"{quoted(label)} ({plural(n, 'row')})" for label, n in ranked], limit)


def _split(noun: str, statuses: list[str]) -> str:
    counts = ", ".join(f"{n:,} {kind}" for kind, n in Counter(statuses).most_common())
    return plural(len(statuses), noun) + (f" ({counts})" if counts else "")
