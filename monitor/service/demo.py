"""The demo: the real daemon, simulated infants and a receiver on this computer."""

import math
import random
import shlex
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path

from monitor.errors import SeqmonError, UsageError
from monitor.service.daemon import Daemon, ending_on_signals
from monitor.service.loopback import Webhook
from monitor.service.worker import Options

TRIALS, MAX_N = 8, 30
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


def _test_infants(folder: Path, hook: Webhook, daemon: Daemon, pace: float, seed: int) -> None:
    chance = random.Random(seed)
    try:
        for number in range(1, MAX_N + 1):
            if daemon.ending.is_set() or hook.wait(timeout=pace):
                return
            infant = f"infant{number:02}"
            (folder / f"{infant}.csv").write_text(session(infant, chance), encoding="utf-8")
        hook.wait(timeout=20)
    finally:
        daemon.ending.set()


def show(keep: Path | None, pace: float, seed: int) -> None:
    """Run the demo in `keep`, or in a temporary folder."""
    if math.isnan(pace):
        raise UsageError("--pace must be a number of seconds.")
    if keep and keep.exists() and (not keep.is_dir() or any(keep.iterdir())):
        raise UsageError(f"{keep} is in use. Give --keep a new or empty folder.")
    with ExitStack() as stack:
        scratch = tempfile.TemporaryDirectory(prefix="seqmon-demo-", ignore_cleanup_errors=True)
        home = keep or Path(scratch.name)
        stack.enter_context(scratch)
        hook = stack.enter_context(Webhook())
        folder, study = home / "incoming", home / "demo.yaml"
        folder.mkdir(parents=True)
        notify = f'\nnotify:\n  - {{name: pi, url: "{hook.url}", events: [stop]}}\n'
        study.write_text(STUDY + notify, encoding="utf-8")
        print(
            "The infants are simulated; the daemon, its record and its message are real.\n"
            "Do infants look longer for infant-directed (IDS) than adult-directed speech (ADS)?\n"
            f"Rule: look from n = 8 on; stop if BF10 > 10 or < 1/10, or at n = {MAX_N}.\n",
            flush=True,
        )
        daemon = Daemon(lambda: [study], Options())
        with ending_on_signals(daemon):
            daemon.prepare()
            lab = threading.Thread(target=_test_infants, args=(folder, hook, daemon, pace, seed))
            lab.daemon = True
            lab.start()
            daemon.run()
        study.write_text(STUDY, encoding="utf-8")  # the receiver ends with the demo
        if not hook.messages:
            raise SeqmonError("The demo ended before its stop message arrived.")
    title, body = hook.messages[0]
    print(f"\nThe receiver at 127.0.0.1:{hook.port} got this message:\n")
    print("\n".join(f"  | {line}" for line in (title, "", *body.splitlines())))
    print("\nThose data were simulated. Try next:")
    if keep:
        name = shlex.quote(str(study))
        print(f"  seqmon status {name}\n  seqmon report {name} -o report.html")
    else:
        print("  seqmon demo --keep demo    the same, keeping the study to explore")
    print("  seqmon init --help         write a study file for your own data")
