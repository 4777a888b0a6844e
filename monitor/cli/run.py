"""`seqmon run`."""

import gc
import math
import os
from contextlib import ExitStack
from typing import Annotated, NoReturn

import typer

from monitor.cli.common import AllowScriptsOpt, HttpOpt, StateOpt, StudiesArg, study_paths
from monitor.daemon.log import flush, log
from monitor.daemon.study_file import Options
from monitor.daemon.supervisor import Daemon, ending_on_signals
from monitor.errors import UsageError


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
    allow_scripts: AllowScriptsOpt = False,
    state: StateOpt = None,
) -> None:
    """Watch the studies' folders, take each look that falls due and send the messages."""
    if settle is not None and not 0 <= settle < math.inf:
        raise UsageError(f"--settle: {settle:g} is not a number of seconds, 0 or more.")
    if once and http is not None:
        raise UsageError("--http needs a running daemon. Leave out --once.")
    if show_evidence and not http:
        raise UsageError("--show-evidence is for the lab page. Add --http PORT.")
    study_paths(studies)  # an empty folder is a mistake now, though studies may be archived later
    options = Options(state, settle, once, allow_scripts)
    daemon = Daemon(lambda: study_paths(studies, needed=False), options)
    with ending_on_signals(daemon), ExitStack() as stack:
        daemon.prepare()
        if http:
            # The browser's side needs many libraries, which a daemon without it should not load.
            from monitor.web.server import serve

            page = stack.enter_context(serve(daemon, http, show_evidence=show_evidence))
            log("seqmon", f"the lab page is at {page.url}")
        run_to_end(daemon)


def run_to_end(daemon: Daemon) -> NoReturn:
    """Run a prepared daemon, write out its log, and end the command with its exit status."""
    if not daemon.options.once:
        gc.set_threshold(10_000)  # garbage has months to gather, and pages must not pause
    status = daemon.run()
    if not flush():
        os._exit(status)  # a usual exit would wait for the blocked stream too
    raise typer.Exit(status)
