"""A study file, read and checked. All its faults are reported at once."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from monitor.errors import UsageError
from monitor.keys import Location, Problem, nearest
from monitor.plan import error_messages
from monitor.plan.document import Document
from monitor.plan.schema import Plan
from monitor.plan.settings import Names, Notify, Scheme, Settings, Topic
from monitor.plan.syntax import NotYaml
from monitor.stats.models.script import Script
from monitor.text import encoding_of, fold

PLAN_KEYS = ("data", "analysis", "stopping", "blind")
DEFAULT_TOPICS: frozenset[str] = frozenset(get_args(Topic)) - {"look", "near_max"}
_MAX_BYTES = 250_000
_MAX_FAULTS = 30
_S = TypeVar("_S", bound=BaseModel)


class FaultyStudyFile(UsageError):
    """A study file with faults. `faults` has each key, or "" if none is known, with its text."""

    def __init__(self, message: str, faults: tuple[tuple[str, str], ...]) -> None:
        super().__init__(message)
        self.faults = faults


@dataclass(frozen=True)
class Site:
    """A watched folder. `site` is empty when a study has just the one."""

    site: str
    path: Path


@dataclass(frozen=True, repr=False)
class Recipient:
    """Someone to tell. `url` is as written, with `${VAR}` not yet expanded."""

    name: str
    url: str
    blind: bool = False
    topics: frozenset[str] = DEFAULT_TOPICS
    near_max: int = 5
    digest: str | None = None

    def __repr__(self) -> str:
        return f"Recipient({self.name!r})"


@dataclass(frozen=True, repr=False)
class StudyFile:
    """A study file with its defaults and paths resolved."""

    path: Path
    study: str
    title: str
    folders: tuple[Site, ...]
    settle: float
    state: Path | None
    plan: Plan
    plan_text: str
    labels: Scheme
    heartbeat: str | None
    scan_seconds: float
    max_file_mb: float
    notify: tuple[Recipient, ...]
    names: Names = Names()
    page: str | None = None  # the address of the study's page under `app`; not a key of the file
    interpreter: str | None = None
    script_seconds: float = Settings.model_fields["script_seconds"].default

    @property
    def scripts(self) -> tuple[Path, ...]:
        """The other files that are part of the plan: an edit of one is an edit of the plan."""
        own = (each.script.path for each in self.plan.analyses if isinstance(each, Script))
        return tuple(self.path.parent / path for path in own)

    def __repr__(self) -> str:
        return f"StudyFile({self.path!r})"


def load_study(path: Path | str) -> StudyFile:
    """Read the study file at `path`. Raises UsageError naming each fault's line, key and fix."""
    path = Path(path)
    try:
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a file. Name a study file (*.yaml).")
        with path.open("rb") as stream:
            data = stream.read(_MAX_BYTES + 1)
    except FileNotFoundError:
        raise UsageError(f"{path}: there is no such file. `seqmon init` writes one.") from None
    except OSError as error:
        raise UsageError(f"{path}: cannot be read ({error.strerror}).") from None
    if len(data) > _MAX_BYTES:
        raise UsageError(f"{path} is too large to be a study file. Is it a data file?")
    try:
        return parse_study(data.decode(encoding_of(data) or "utf-8"), path)
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not text. Save it as plain text (UTF-8).") from None


def parse_study(text: str, path: Path) -> StudyFile:
    """The study that `text` describes, were it saved at `path`."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        document = Document(text)
    except NotYaml as error:
        name = error_messages.key_of_line([*text.splitlines(), ""][error.line - 1])
        place = f"{path} line {error.line}" + (f", {name}" if name else "")
        raise FaultyStudyFile(f"{place}: {error}", (("", str(error)),)) from None
    values, found = document.values, list(document.problems)
    settings = _validated(
        Settings, {k: v for k, v in values.items() if k not in PLAN_KEYS}, found, path
    )
    plan = _validated(Plan, {k: v for k, v in values.items() if k in PLAN_KEYS}, found, path)
    if settings:
        found += _path_problems(settings)
    if plan and settings:
        found += _site_problems(plan, settings, path)
    if found or not (plan and settings):
        raise _report(path, document, found)
    usual_settle = 86400.0 if plan.data.trials or plan.data.finished else 600.0
    return StudyFile(
        path=path,
        study=settings.study,
        title=settings.title or settings.study,
        folders=tuple(Site(f.site, _beside(path, f.path)) for f in settings.folder),
        settle=usual_settle if settings.settle_seconds is None else settings.settle_seconds,
        state=_beside(path, settings.state) if settings.state else None,
        plan=plan,
        plan_text=document.excerpt(PLAN_KEYS),
        labels=settings.labels,
        heartbeat=settings.heartbeat,
        scan_seconds=settings.scan_seconds,
        max_file_mb=settings.max_file_mb,
        notify=tuple(map(_recipient, settings.notify)),
        names=settings.names or Names(),
        interpreter=settings.interpreter,
        script_seconds=settings.script_seconds,
    )


def _validated(
    section: type[_S], values: dict[str, Any], found: list[Problem], path: Path
) -> _S | None:
    try:
        return section.model_validate(values, context=path.parent)
    except ValidationError as error:
        found.extend(error_messages.problems(error))
        return None


def _beside(study_file: Path, written: str) -> Path:
    if not PureWindowsPath(written).anchor:
        written = written.replace("\\", "/")  # a relative path typed on Windows
    return Path(os.path.abspath(study_file.parent / os.path.expanduser(written)))


def _path_problems(settings: Settings) -> Iterator[Problem]:
    """Paths that would be taken for an oddly named folder beside the study file."""
    paths: dict[Location, str] = {("state",): settings.state or ""}
    paths.update((("folder", index), f.path) for index, f in enumerate(settings.folder))
    for where, written in paths.items():
        if re.match(r"\w\w+://", written):
            yield where, "is an address. Connect or sync it, and give its path on this computer."
        elif re.match(r"\$[{A-Z]|%\w+%", written):
            yield where, "cannot hold a variable. Write the path out; ~ is your home folder."
        elif os.name != "nt" and re.match(r"[A-Za-z]:[\\/]|\\\\", written):
            yield where, "is a Windows path. Give the folder's path on this computer."


def _recipient(entry: Notify) -> Recipient:
    usual = {"overrun"} if entry.blind else DEFAULT_TOPICS
    topics = {"stop", *(usual if entry.events is None else entry.events)}
    if entry.near_max:
        topics.add("near_max")
    near_max = entry.near_max or Recipient.near_max
    return Recipient(entry.name, entry.url, entry.blind, frozenset(topics), near_max, entry.digest)


def _site_problems(plan: Plan, settings: Settings, path: Path) -> list[Problem]:
    names = {fold(folder.site) for folder in settings.folder}
    found: list[Problem] = [
        (("data", "sites", name), "is not a site under `folder`. Use the same name in both.")
        for name in plan.data.sites
        if fold(name) not in names
    ]
    own_files = {fold(name): site.files for name, site in plan.data.sites.items()}
    places = {(_beside(path, f.path), own_files.get(fold(f.site), ())) for f in settings.folder}
    if len(places) < len(settings.folder):
        found.append((("folder",), "two sites would read the same files. Give each its own."))
    return found


def _report(path: Path, document: Document, found: list[Problem]) -> FaultyStudyFile:
    """One line for each faulty key, in the order of the file."""
    written, faults = document.lines, dict[str, tuple[int, str, str]]()
    misspelt = {nearest(str(where[0]), PLAN_KEYS) for where in written if len(where) == 1}
    for where, text in found:
        if where and where not in written and where[0] in misspelt and where[:1] not in written:
            continue  # `Data` is unknown, and there is no need to add that `data` is missing
        # A single value that stands for a list of one has no index in the file.
        place: tuple[str | int, ...] = ()
        for step in where:
            if isinstance(step, str) or (*place, step) in written:
                place = (*place, step)
        known = [place[:depth] for depth in range(len(place), 0, -1) if place[:depth] in written]
        line, name = written[known[0]] if known else 0, error_messages.key_path(place, written)
        start = f"{path} line {line}" if line else str(path)
        faults.setdefault(name, (line, f"{start}, {name}: {text}", text))
    lines = [whole for _, whole, _ in sorted(faults.values())]
    rest = len(lines) - _MAX_FAULTS
    if rest > 0:
        lines[_MAX_FAULTS:] = [f"... and {rest} more."]
    by_key = tuple((name, text) for name, (_, _, text) in faults.items())
    return FaultyStudyFile("\n".join(lines), by_key)
