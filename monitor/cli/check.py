"""`seqmon check`: a dry run of the daemon's own reading and rules, in memory and without looks."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from monitor.cli.common import StateOpt, StudyArg
from monitor.daemon.folders.folder import Folder
from monitor.errors import SeqmonError
from monitor.output.phrases import plural, printable
from monitor.output.view import advice
from monitor.plan.changes import changes
from monitor.plan.describe import describe
from monitor.plan.load import StudyFile, load_study
from monitor.planning.advice import advise
from monitor.read.missing import quoted
from monitor.record.desk import Desk, record_dir
from monitor.record.ledger.store import RECORD
from monitor.score.reading import FileReading
from monitor.study.dry_run import Rehearsal
from monitor.study.state import File

_SHOWN = 20  # files with nothing to remark, and ids in a line
_REUSED = (
    "Several ids are in more than one file. If the file names tell participants apart, write "
    '`participant: {filename: "subject-{id}.csv"}`, say. If each participant has several files, '
    "set `parts`, or leave some out with `ignore`."
)


def check(
    study: StudyArg,
    everything: Annotated[
        bool, typer.Option("--all", help="List every file and id, however many there are.")
    ] = False,
    state: StateOpt = None,
) -> None:
    """Say the rule in words and how each file would be read. Stores nothing, shows no evidence."""
    file = load_study(study)

    def say(*lines: str) -> None:
        for line in lines:
            print(printable(advice(file, line)))

    say(f"{file.study}: the study file is valid.", "", *describe(file.plan).splitlines())
    for paragraph in (_edits(file, state), advise(file.plan)):
        if paragraph:
            say("", *paragraph)
    rehearsal = Rehearsal(file.plan)
    for site in file.folders:
        folder = Folder(site, file.plan.data, set(), file.state or file.path)
        folder.scan()
        if not site.path.exists():
            say("", f"Note: the folder {site.path} does not exist yet, so no file was read.")
        elif folder.problem:
            rehearsal.faults.append(folder.problem)
        elif not folder.pending:
            say("", f"Note: no file in {site.path} fits data.files yet.")
        for arrival in folder.take(float("inf"), file.max_file_mb, lambda: None):
            rehearsal.take(arrival)
        for path in folder.pending:
            say("", f"Note: {path} is being written, so it was not read.")
    rehearsal.finish()
    say(*_report(rehearsal, None if everything else _SHOWN))
    if rehearsal.holds_anything:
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


def _report(rehearsal: Rehearsal, limit: int | None) -> Iterator[str]:

    state, plain = rehearsal.state, 0
    for serial, content in rehearsal.contents.items():
        file = state.files[serial]
        remarks = list(_remarks(rehearsal, file))
        plain += not remarks
        if remarks or limit is None or plain <= limit:
            yield from ("", *_reading(rehearsal, file, content, limit), *remarks)
    if limit is not None and plain > limit:
        yield from (
            "",
            f"{plural(plain - limit, 'more file')} read without fault (--all lists them).",
        )
    ignored = sum((Counter(c.ignored_labels) for c in rehearsal.contents.values()), Counter[str]())
    if ignored and len(rehearsal.contents) > 1:
        yield from ("", f"Labels ignored in all files together: {_labels(ignored, limit)}")
    if absent := [p.id for p in state.participants.values() if p.roster and not p.rows]:
        yield from ("", f"On the roster, but in no file: {_listed(absent, limit)}")
    if sum(bool(verdict.clashes) for verdict in rehearsal.verdicts.values()) > 2:
        yield from ("", _REUSED)
    for fault in rehearsal.faults:
        yield from ("", f"Held: {fault}")
    if rehearsal.contents:
        people = Counter(verdict.status for verdict in rehearsal.verdicts.values())
        files = Counter(file.status for file in state.files.values())
        yield ""
        yield (
            f"{plural(files.total(), 'file')}{_split(files)}; "
            f"{plural(people.total(), 'participant')}{_split(people)}. Nothing was stored, and "
            "decisions already in a record were not applied."
        )


def _reading(
    rehearsal: Rehearsal, file: File, content: FileReading, limit: int | None
) -> Iterator[str]:

    if file.status != "read":
        yield file.name
        return
    ids = [rehearsal.state.participants[serial].id for serial in file.members.values()]
    yield f"{file.name}: {plural(len(ids), 'participant')} ({_listed(ids, limit)})"
    yield "  " + ", ".join(f"{name}: {n:,}" for name, n in content.tally.items())
    if content.ignored_labels:
        yield f"  ignored labels: {_labels(content.ignored_labels, limit)}"
    for note in content.notes:
        yield f"  {note}"


def _remarks(rehearsal: Rehearsal, file: File) -> Iterator[str]:
    if file.status != "read":
        yield f"  {file.status}: {file.reason}"
    trials = rehearsal.state.plan.data.trials
    for serial in file.members.values():
        person, verdict = rehearsal.state.participants[serial], rehearsal.verdicts[serial]
        if verdict.status != "included":
            yield f"  {person.id} {verdict.status}: {verdict.reason}"
        elif trials and verdict.reading and verdict.reading.rows < trials:
            yield (
                f"  {person.id} has {verdict.reading.rows} of {trials} rows, so counts only after "
                "settle_seconds or `seqmon accept`."
            )


def _labels(counts: dict[str, int], limit: int | None) -> str:
    """The rarest first, since those are the slips of the pen."""

    ranked = sorted(counts.items(), key=lambda item: item[1])
    return _listed([f"{quoted(label)} ({plural(n, 'row')})" for label, n in ranked], limit)


def _listed(items: list[str], limit: int | None) -> str:
    shown = items[:limit]
    return ", ".join(shown) + (f" and {len(items) - len(shown)} more" if items != shown else "")


def _split(counts: Counter[Any]) -> str:
    return f" ({', '.join(f'{n:,} {kind}' for kind, n in counts.most_common())})" if counts else ""
