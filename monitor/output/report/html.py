"""A study's report: one self-contained HTML file, and its figures as files of their own."""

import base64
import platform
import re
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from monitor.errors import SeqmonError
from monitor.output.figures.evidence import Panel, panels
from monitor.output.files import write_whole
from monitor.output.markup import html_environment
from monitor.output.naming import named
from monitor.output.paper import changes, findings
from monitor.output.paper.prose import plan_in_words
from monitor.output.view.results import skew
from monitor.output.view.write_up import Record, write_up
from monitor.stats.script_run import Runner


def report_html(record: Record, runner: Runner | None = None) -> str:
    """The report, as a page that needs no other file."""
    study = write_up(record, runner)
    left_out = {person.id: "surplus" for person in study.flow.surplus}
    left_out |= {person.id: "outlier" for person in study.flow.outliers}
    template = html_environment("monitor.output.report").get_template("report.html")
    return template.render(
        study=study,
        view=study.view,
        rule=plan_in_words(study.plans[-1].plan, study.file.names),
        left_out=left_out,
        versions=versions(),
        findings=findings,
        changes=changes,
        named=named,
        panels=panels,
        picture=_picture,
        skew=skew,
    )


def save_report(record: Record, path: Path, runner: Runner | None = None) -> None:
    """Write the report to `path`."""
    write_whole(path, report_html(record, runner).encode())


def _picture(panel: Panel) -> tuple[str, str | None]:
    drawn, note = panel.file("svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(drawn).decode()}", note


def write_figures(record: Record, folder: Path, format: str) -> tuple[list[Path], set[str]]:
    """Write each analysis's figures into `folder`. Returns their paths, and any notes on them."""
    study = write_up(record)
    if study.view.blind:
        raise SeqmonError("The study is blind, so it has no figures until its stop or `unblind`.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SeqmonError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    paths, notes = [], set()
    for number, result in enumerate(study.results, 1):
        name = re.sub(r"[^A-Za-z0-9]+", "-", result.analysis.name)[:40]
        for panel in panels(result, study.view):
            stem = f"{number}-{name}-{panel.name}" if len(study.results) > 1 else panel.name
            drawn, note = panel.file(format)
            paths.append(folder / f"{stem}.{format}")
            write_whole(paths[-1], drawn)
            notes.update([note] if note else [])
    return paths, notes


def versions() -> dict[str, str]:
    """The software that the numbers came from."""
    found = {}
    for name in ("seqmon", "numpy", "scipy", "matplotlib"):
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found | {"Python": platform.python_version()}
