"""The demo: the real daemon, simulated infants and a receiver on this computer."""

import math
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from threading import Event, Thread
from typing import Annotated

import typer

from monitor.cli.common import HttpOpt
from monitor.daemon.delivery.loopback import Webhook
from monitor.daemon.log import flush
from monitor.daemon.study_file import Options
from monitor.daemon.supervisor import Daemon, ending_on_signals
from monitor.errors import SeqmonError, UsageError
from monitor.output.commands import quoted
from monitor.record.desk import REPORT
from monitor.web.server import serve

TRIALS, MAX_N = 8, 30
PATIENCE = 60.0  # seconds for the message and the report; a first figure builds a font cache
INTRODUCTION = f"""\
The infants are simulated; the daemon, its record and its message are real.
Do infants look longer for infant-directed (IDS) than adult-directed speech (ADS)?
Rule: look from n = 8 on; stop if BF10 > 10 or < 1/10, or at n = {MAX_N}.
"""
STUDY = f"""\
study: demo
title: Preference for infant-directed speech (simulated data)
folder: incoming
state: state

data:
  files: "*.csv"
  participant: infant
  value: looking_time
  transform: log10
  condition: speech
  trials: {TRIALS}

analysis:
  test: paired
  contrast: [IDS, ADS]
  alternative: two-sided
  prior: {{family: cauchy, scale: 0.707}}

stopping:
  boundaries: {{h0: 1/10, h1: 10}}
  min_n: 8
  step: 1
  max_n: {MAX_N}
"""


def session(infant: str, chance: random.Random) -> str:
    """One infant's file: log-normal looking times that fall with habituation."""
    level, preference = chance.gauss(0.9, 0.15), chance.gauss(0.09, 0.08)
    lines = ["infant,trial,speech,looking_time"]
    for trial in range(TRIALS):
        directed = trial % 2 == 0
        log_time = level + preference * directed - 0.01 * (trial // 2) + chance.gauss(0, 0.15)
        lines.append(f"{infant},{trial + 1},{'IDS' if directed else 'ADS'},{10**log_time:.2f}")
    return "\n".join(lines) + "\n"


def _test_infants(folder: Path, hook: Webhook, ended: Event, pace: float, seed: int) -> None:
    chance = random.Random(seed)
    for number in range(1, MAX_N + 1):
        if ended.is_set() or hook.wait(timeout=pace):
            return
        infant = f"infant{number:02}"
        (folder / f"{infant}.csv").write_text(session(infant, chance), encoding="utf-8")


def _await(condition: Callable[[], object], ended: Event) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition() and time.monotonic() < deadline and not ended.wait(0.05):
        pass


def _home(keep: Path | None) -> Path:
    if keep and keep.exists() and (not keep.is_dir() or any(keep.iterdir())):
        raise UsageError(f"{keep} is in use. Give --keep a new or empty folder.")
    return keep or Path(tempfile.mkdtemp(prefix="seqmon-demo-"))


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
    if pace is None:
        pace = 1.5 if http else 0.5
    if math.isnan(pace):
        raise UsageError("--pace must be a number of seconds.")
    with ExitStack() as stack:
        daemon = Daemon(lambda: [study], Options())
        if http:
            page = stack.enter_context(serve(daemon, http, show_evidence=True))
        home, hook = _home(keep), stack.enter_context(Webhook())
        folder, study = home / "incoming", home / "demo.yaml"
        report = home / "state" / "demo" / REPORT
        folder.mkdir(parents=True)
        notify = f'\nnotify:\n  - {{name: pi, url: "{hook.url}", events: [stop]}}\n'
        study.write_text(STUDY + notify, encoding="utf-8")
        stack.callback(study.write_text, STUDY, encoding="utf-8")  # the receiver ends with the demo
        print(INTRODUCTION, flush=True)
        if http:
            print(f"Follow the study on the lab page: {page.url}\n", flush=True)
        stack.enter_context(ending_on_signals(daemon))
        daemon.prepare()
        running = Thread(target=daemon.run, daemon=True)
        running.start()
        stack.callback(running.join)
        stack.callback(daemon.ending.set)
        _test_infants(folder, hook, daemon.ending, pace, seed)
        _await(lambda: hook.messages and report.exists(), daemon.ending)
        if not http:
            daemon.ending.set()
            running.join()
        if not hook.messages:
            raise SeqmonError("The demo ended before its stop message arrived.")
        _conclude(hook, study, report)
        if http:
            print(f"\nThe lab page stays at {page.url} until you press Ctrl-C.", flush=True)
            while not daemon.ending.wait(0.2):  # on Windows, an endless wait is deaf to Ctrl-C
                pass


def _conclude(hook: Webhook, study: Path, report: Path) -> None:
    flush()
    title, body = hook.messages[0]
    print(f"\nThe receiver at 127.0.0.1:{hook.port} got this message:\n")
    print("\n".join(f"  | {line}" for line in (title, "", *body.splitlines())))
    print("\nThose data were simulated. Try next:")
    seqmon = "seqmon" if shutil.which("seqmon") else f"{quoted(sys.executable)} -m monitor"
    print(f"  {seqmon} status {quoted(study.as_posix())}")
    print(f"  {seqmon} demo --http 8765    # the same, with the lab page")
    print(f"  {seqmon} init --help         # write a study file for your own data")
    if report.exists():
        print(f"\nOpen the report in a browser: {report.absolute()}")
