"""The archive for a repository or a reviewer: writing it, and verifying it without the record."""

import json
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from importlib.metadata import version
from pathlib import Path, PurePosixPath

from monitor.errors import SeqmonError
from monitor.record.audit.privacy import showing, stand_ins
from monitor.record.audit.tables import tables
from monitor.record.audit.verify import Audit, Progress, quietly, verify
from monitor.record.ledger.chain import BrokenChain, Link, encode, unchain
from monitor.record.ledger.store import Ledger
from monitor.stats.script_run import Runner
from monitor.study.events import Event, replay
from monitor.study.events.base import Json
from monitor.study.events.files import FileEvent
from monitor.study.state import StudyState
from monitor.text import common_start

FORMAT = 3
MANIFEST, EVENTS = "seqmon-archive.json", "events.jsonl"
_README = """\
The record of a sequential Bayes factor study, written by seqmon.
To check it: seqmon verify THIS_ARCHIVE

plans/         each version of the plan, as written (.yaml) and as hashed with SHA-256 (.json),
               with any script. They are never anonymised, since their hashes would change
looks.csv      each look as it was taken; ln_bf10 is the natural log of the Bayes factor for H1
members.csv    who joined or left the sample at each look
scores.csv     each participant now; first and second are the first two conditions' summaries.
               Where a test has no one score, such as an ANOVA, score is the mean of them all.
               excluded_for says why one analysis leaves out someone who counts
values.csv     their summary in each condition, their level of each factor, and their covariates
outliers.csv   who was left out of each look as an outlier
decisions.csv  what people decided and when
history.csv    the same with corrections and stops: what changed, after which look, with how many
               counted, and whether anybody could have seen the evidence
events.jsonl   the hash-chained history from which all the above follow
files/         if exported, the data files, each named by the event at which it was read
"""


def export(
    ledger: Ledger,
    path: Path,
    *,
    ids: bool,
    raw: bool,
    reasons: bool = False,
    progress: Progress = quietly,
) -> StudyState:
    """Write a ZIP archive, whole or not at all. Raw files hold ids, so `raw` implies `ids`."""
    if path.exists() and not _is_zipped_archive(path):
        raise SeqmonError(f"{path} exists and is not an earlier archive. Choose another name.")
    frozen, draft = ledger.snapshot(), path.with_name(f".{path.name}.{os.getpid()}")
    try:
        events = frozen.events()
        audit = verify(events, frozen.versions if raw else None, progress=progress)
        state = audit.state
        if state.blind:
            raise SeqmonError(
                "The study is blind, and an archive holds scores and evidence. Export after the "
                "stop or `seqmon unblind`. To keep a safe copy meanwhile, use `seqmon backup`."
            )
        lines = [link._asdict() for link in frozen.links()]
        ids = ids or raw
        if not (ids and reasons):
            events = _withhold(lines, events, stand_ins(state, events, ids=ids, reasons=reasons))
        files = {seq: _file_name(state, events[seq - 1]) for seq in sorted(audit.needed) if seq}
        manifest = {"format": FORMAT, "seqmon": version("seqmon"), "study": state.study}
        manifest |= {
            "head": state.head,
            "ids": ids,
            "reasons": reasons,
            "files": files if raw else None,
        }
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
            archive.writestr("README.txt", _README)
            archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
            archive.writestr(EVENTS, "".join(f"{encode(line)}\n" for line in lines))
            for name, data in tables(replay(events), events, FORMAT).items():
                archive.writestr(name, data)
            for seq in progress(list(files), "Writing files"):
                archive.writestr(files[seq], frozen.versions.get(seq) or b"")
        draft.replace(path)
    finally:
        frozen.close()
        draft.unlink(missing_ok=True)
    return state


def _withhold(lines: list[Json], events: list[Event], shown: dict[int, Json | None]) -> list[Event]:
    """Take private details out of `lines`. Returns the events as a reader will see them."""
    for line, event in zip(lines, events, strict=True):
        if (stand_in := shown.get(event.seq)) != event.detail:
            line.update(salt=None, detail=None, shown=stand_in)
    return [showing(event, shown.get(event.seq)) for event in events]


def _file_name(state: StudyState, event: Event) -> str:
    assert isinstance(event, FileEvent)
    name = PurePosixPath(state.files[event.file].path).name
    return f"files/{event.seq}-" + re.sub(r"[^A-Za-z0-9._-]", "_", name)[-100:]


def _is_zipped_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def is_archive(path: Path) -> bool:
    """Whether `path` is meant as an archive, zipped or unpacked, rather than as a study file."""
    return path.is_dir() or path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)


class _Files:
    """The `Store` of the versions that an archive holds."""

    def __init__(self, read: Callable[[str], bytes], names: dict[str, str]) -> None:
        self._read, self._names = read, names

    def get(self, seq: int) -> bytes | None:
        name = self._names.get(str(seq))
        return self._read(f"files/{Path(name).name}") if name else None

    def newest_first(self, seqs: Iterable[int]) -> Iterator[tuple[int, bytes | None]]:
        return ((seq, self.get(seq)) for seq in sorted(seqs, reverse=True))


def verify_archive(
    path: Path, head: str | None = None, progress: Progress = quietly, run: Runner | None = None
) -> Audit:
    """Verify as much as the archive holds, and that its tables follow from its events."""
    path.stat()
    try:
        if path.is_dir():
            return _verify(lambda name: (path / name).read_bytes(), head, progress, run)
        with zipfile.ZipFile(path) as archive:
            return _verify(archive.read, head, progress, run)
    except BrokenChain as broken:
        raise SeqmonError(f"Verification failed: {broken}.") from None
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, FileNotFoundError, RuntimeError),
        *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
    ) as error:
        # An archive comes from outside, so any part of it may be absent or of the wrong shape.
        raise SeqmonError(f"{path} is not a whole archive from `seqmon export`: {error}") from None


def _verify(
    read: Callable[[str], bytes], head: str | None, progress: Progress, run: Runner | None
) -> Audit:
    manifest = json.loads(read(MANIFEST))
    if manifest["format"] > FORMAT:
        raise SeqmonError("This archive is from a newer version of seqmon. Upgrade seqmon.")
    lines = json.loads(b"[" + b",".join(read(EVENTS).splitlines()) + b"]")
    links = [[line[name] for name in Link._fields] for line in lines]
    withheld = not (manifest["ids"] and manifest.get("reasons", True))
    events = unchain(links, withheld=withheld)
    if events[-1].hash != manifest["head"]:
        raise BrokenChain(f"the events after {events[-1].seq} are missing")
    if withheld:
        pairs = zip(events, lines, strict=True)
        events = [showing(event, event.detail or line.get("shown")) for event, line in pairs]
    store = None if manifest["files"] is None else _Files(read, manifest["files"])
    run = run if manifest["ids"] else None  # without ids there are no trials for a script
    audit = verify(events, store, head, progress, run, complete=False)
    for name, due in tables(audit.state, events, manifest["format"]).items():
        found, lines_due = read(name).splitlines(), due.splitlines()
        if found != lines_due:
            same = common_start(found, lines_due)
            raise BrokenChain(f"line {same + 1} of {name} does not follow from the events")
    return audit
