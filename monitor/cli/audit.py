"""`verify`, `export`, `backup` and `recover`."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import track

from monitor.cli.common import AllowScriptsOpt, StateOpt, StudyArg
from monitor.daemon.scripts.runner import ScriptRunner
from monitor.errors import UsageError
from monitor.output.phrases import printable
from monitor.plan.load import StudyFile, load_study
from monitor.record import recovery
from monitor.record.audit import archive
from monitor.record.audit.verify import Audit, spans, verify_record
from monitor.record.ledger.store import Ledger
from monitor.record.place import Place
from monitor.text import first_few


def _progress(items: Sequence[Any], title: str) -> Iterable[Any]:
    if len(items) < 200 or not sys.stderr.isatty():
        return items
    return track(items, title, console=Console(stderr=True), transient=True)


def _open(file: StudyFile, state: Path | None) -> closing[Ledger]:
    return closing(Place(file, state).ledger)


def _check_destination(output: Path, ledger: Ledger) -> None:
    target = output.resolve()
    if target.is_dir() or not target.parent.is_dir():
        raise UsageError(f"Cannot write {output}. Give -o a file name in a folder that exists.")
    if target.is_relative_to(ledger.directory.resolve()):
        raise UsageError(f"{output} is in the record's own folder. Choose a place outside it.")


def verify(
    target: Annotated[
        Path, typer.Argument(metavar="STUDY|ARCHIVE", help="A study file, or an exported archive.")
    ],
    head: Annotated[
        str | None, typer.Option(metavar="HASH", help="The record's hash, from any message.")
    ] = None,
    allow_scripts: AllowScriptsOpt = False,
    state: StateOpt = None,
) -> None:
    """Check the chain, rescore the stored files and recompute every look. Changes nothing."""
    if archive.is_archive(target):
        run = ScriptRunner() if allow_scripts else None
        audit = archive.verify_archive(target, head, _progress, run)
    else:
        file = load_study(target)
        run = ScriptRunner(file) if allow_scripts else None
        with _open(file, state) as ledger:
            audit = verify_record(ledger, head, _progress, run)
    print(*map(printable, _findings(audit)), sep="\n")


def _findings(audit: Audit) -> Iterable[str]:
    state = audit.state
    yield f"{state.study}: verified."
    yield f"  Events in an unbroken chain: {state.seq}, ending in {state.head}"
    if audit.witnessed:
        yield f"  The given hash is that of event {audit.witnessed}, and vouches for all up to it."
    if audit.versions is None:
        yield "  Nothing was rescored: the archive has no raw files."
    else:
        yield f"  Stored file versions intact: {audit.versions}"
        yield f"  Scores reproduced from them: {audit.scores}"
    if audit.erased_scores:
        yield f"  Scores from versions of a sheet that an erasure removed: {audit.erased_scores}"
    if ids := list(dict.fromkeys(audit.read_differently)):
        yield f"  This version of seqmon reads differently: {first_few(ids, 10)}"
        yield "    Their files are intact, and another release gave their recorded scores."
        yield "    That is no sign of tampering, and the recorded scores and looks stand."
    yield f"  Looks recomputed: {audit.looks.recomputed} of {len(state.looks)}"
    if erased := audit.looks.erased:
        yield f"  Looks that cannot be recomputed after an erasure: n = {spans(erased)}"
    if unrun := audit.looks.not_rerun:
        yield f"  Looks whose script was not rerun: n = {spans(unrun)}"
        yield "    That needs --allow-scripts and, of an archive, that it was exported with --ids."


def export(
    study: StudyArg,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE.zip", help="Default: STUDY-archive.zip."),
    ] = None,
    ids: Annotated[
        bool, typer.Option("--ids", help="Keep participants' ids, file names and user names.")
    ] = False,
    raw: Annotated[bool, typer.Option("--raw", help="Add the data files. Implies --ids.")] = False,
    reasons: Annotated[
        bool,
        typer.Option("--reasons", help="Keep typed reasons, which can name people and illnesses."),
    ] = False,
    state: StateOpt = None,
) -> None:
    """Write an archive for a repository or a reviewer: plans, events, looks and scores."""
    file = load_study(study)
    output = output or Path(f"{file.study}-archive.zip")
    with _open(file, state) as ledger:
        _check_destination(output, ledger)
        exported = archive.export(
            ledger, output, ids=ids, raw=raw, reasons=reasons, progress=_progress
        )
    print(f"Wrote {output}. Record hash: {exported.head}")
    if ids or raw:
        private = "participants' ids and raw files" if raw else "participants' ids"
        print(f"It holds {private}: share it only with consent.")
    else:
        print("Ids are replaced, except in the plans: see their comments and `data.exclude`.")
    if reasons:
        print("It holds the reasons that people typed. Read them before sharing.")
    else:
        print("The reasons that people typed are left out. --reasons keeps them.")


def recover(
    study: StudyArg,
    reason: Annotated[
        str, typer.Option(metavar="TEXT", show_default=False, help="Why. Required; it is recorded.")
    ] = "",
    state: StateOpt = None,
) -> None:
    """Go on after the record was lost, or restored from a backup that lacks decisions."""
    outcome = recovery.recover(load_study(study), state, reason)
    print(*map(printable, outcome.lines), sep="\n")


def backup(
    study: StudyArg,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A new file.")],
    state: StateOpt = None,
) -> None:
    """Copy the record to one file. Safe while the daemon runs."""
    with _open(load_study(study), state) as ledger:
        _check_destination(output, ledger)
        with closing(ledger.snapshot()) as frozen:
            frozen.check()
            events = frozen.events()
            frozen.backup(output)
    print(f"Wrote {output}: {len(events)} events, ending in {events[-1].hash}")
    print(f"To restore it, stop the daemon and copy it to {ledger.path}.")
