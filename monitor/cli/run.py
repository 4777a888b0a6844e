"""`seqmon run` and `seqmon demo`."""

import math
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.common import StateOpt, StudiesArg, study_paths
from monitor.errors import UsageError

HttpOpt = Annotated[
    str | None,
    typer.Option(metavar="[HOST:]PORT", help="Serve the lab page, by default on 127.0.0.1."),
]


def run(
    studies: StudiesArg,
    once: Annotated[bool, typer.Option("--once", help="One pass, deliver, then exit.")] = False,
    settle: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS",
            help="Stillness after which an unfinished file counts. 0 takes files as they are.",
        ),
    ] = None,
    http: HttpOpt = None,
    show_evidence: Annotated[
        bool, typer.Option("--show-evidence", help="Show Bayes factors on the lab page.")
    ] = False,
    state: StateOpt = None,
) -> None:
    """Watch the studies' folders, take each look that falls due and send the messages."""
    if settle is not None and not 0 <= settle < math.inf:
        raise UsageError(f"--settle: {settle:g} is not a number of seconds, 0 or more.")
    if once and http is not None:
        raise UsageError("--http needs a running daemon. Leave out --once.")
    if show_evidence and not http:
        raise UsageError("--show-evidence is for the lab page. Add --http PORT.")
    from monitor.daemon.study_file import Options
    from monitor.daemon.supervisor import Daemon, ending_on_signals

    daemon = Daemon(lambda: study_paths(studies), Options(state, settle, once))
    with ending_on_signals(daemon), ExitStack() as stack:
        daemon.prepare()
        if http:
            from monitor.daemon.log import log
            from monitor.web.page import serve

            page = stack.enter_context(
                serve(daemon.files, state, http, show_evidence=show_evidence)
            )
            log("seqmon", f"the lab page is at {page.url}")
        raise typer.Exit(daemon.run())


def demo(
    keep: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Work in this new folder, not in a temporary one."),
    ] = None,
    pace: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", min=0, max=600, help="Time between infants: 0.5, or 1.5 with --http."
        ),
    ] = None,
    http: HttpOpt = None,
    seed: Annotated[int, typer.Option(help="Another seed gives other infants.")] = 1,
) -> None:
    """See the real daemon follow simulated infants, from first file to the stop message."""
    from monitor.cli.demo import show

    show(keep, (1.5 if http else 0.5) if pace is None else pace, seed, http)
