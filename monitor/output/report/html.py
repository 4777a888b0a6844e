"""A study's report: one self-contained HTML file, and its figures as files of their own."""

import base64
import os
import platform
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from monitor.errors import SeqmonError, UsageError
from monitor.output.figures.evidence import Panel, panels
from monitor.output.figures.style import FORMATS
from monitor.output.markup import html_environment
from monitor.output.paper import findings
from monitor.output.view import Viewer, flow
from monitor.output.view.results import results, skew
from monitor.plan.describe import describe
from monitor.plan.load import StudyFile
from monitor.study.state import StudyState


def write_report(
    file: StudyFile,
    state: StudyState,
    path: Path,
    original: Callable[[], StudyState] | None = None,
) -> None:
    """Write the report. `original` replays the first plan, and is called only if it was amended."""
    viewer = Viewer(file, state)
    view = viewer.study()

    html = (
        html_environment("monitor.output.report")
        .get_template("report.html")
        .render(
            view=view,
            scheme=file.labels,
            results=results(viewer),
            original=original and viewer.original(original),
            rule=describe(state.plan).splitlines(),
            plans=state.plans,
            flow=flow.flow(state, view),
            checks=flow.checks(state, view),
            deviations=flow.deviations(state, view),
            decisions=[(event, flow.decision_name(state, event)) for event in state.decisions],
            versions=versions(),
            panels=panels,
            picture=_data_url,
            skew=skew,
            inference=findings.inference,
        )
    )
    write_whole(path, html.encode())


def _data_url(panel: Panel) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(panel.file('svg')).decode()}"


def write_figures(file: StudyFile, state: StudyState, folder: Path, format: str) -> list[Path]:
    """Write each analysis's figures into `folder`, and return their paths."""
    if format not in FORMATS:
        raise UsageError(f"--format is {format!r}. Use {', '.join(FORMATS)}.")
    viewer = Viewer(file, state)
    view = viewer.study()
    if view.blind:
        raise SeqmonError("The study is blind, so it has no figures until its stop or `unblind`.")
    folder.mkdir(parents=True, exist_ok=True)
    found, paths = results(viewer), []
    for number, result in enumerate(found, 1):
        name = re.sub(r"[^A-Za-z0-9]+", "-", result.analysis.name)[:40]
        for panel in panels(result, view):
            stem = f"{number}-{name}-{panel.name}" if len(found) > 1 else panel.name
            paths.append(folder / f"{stem}.{format}")
            write_whole(paths[-1], panel.file(format))
    return paths


def versions() -> dict[str, str]:
    """The software that the numbers came from."""
    found = {}
    for name in ("seqmon", "numpy", "scipy", "matplotlib"):
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found | {"Python": platform.python_version()}


def write_whole(path: Path, data: bytes) -> None:
    """Replace `path` at once, so that nobody opens half a report."""
    partial = path.with_name(f".seqmon-{os.getpid()}-{threading.get_ident()}.part")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise SeqmonError(f"Cannot write {path}: {error.strerror}.") from None
