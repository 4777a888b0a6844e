"""Start-up, catching up, one more participant, time to the stop message, and idling."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, redirect_stdout
from importlib.util import find_spec
from pathlib import Path

from monitor.daemon import worker as workers
from monitor.daemon.delivery.loopback import Webhook
from monitor.daemon.folders import folder as folders
from monitor.daemon.log import flush
from monitor.daemon.study_file import Options

STUDY = """\
study: {name}
folder: {name}
state: state
data: {{files: "*.csv", participant: id, value: time, condition: type, trials: 48}}
analysis: {{test: paired, contrast: [new, old], alternative: two-sided,
  prior: {{family: cauchy, scale: 0.707}}}}
stopping: {{boundaries: {{h0: none, h1: 1e30}}, min_n: 3, step: 1, max_n: {max_n}}}
"""
PEER = """\
import sys, pathlib, numpy, pandas, pingouin
scores = []
for path in sorted(pathlib.Path(sys.argv[1]).glob("*.csv")):
    means = pandas.read_csv(path).groupby("type")["time"].mean()
    scores.append(means["new"] - means["old"])
    if (n := len(scores)) >= 3:
        t = numpy.mean(scores) / numpy.std(scores, ddof=1) * n**0.5
        pingouin.bayesfactor_ttest(t, n, paired=True)
"""
SEQMON = [sys.executable, "-m", "monitor"]
chance = random.Random(1)


def add(folder, number, age=60):
    rows = (
        f"p{number},{trial},{('new', 'old')[trial % 2]},{chance.lognormvariate(2, 0.4):.3f}\n"
        for trial in range(48)
    )
    path = folder / f"p{number}.csv"
    path.write_text("id,trial,type,time\n" + "".join(rows))
    os.utime(path, (time.time() - age,) * 2)


def study(root, name, files, max_n="none", more=""):
    (root / name).mkdir(parents=True)
    for number in range(files):
        add(root / name, number)
    (root / f"{name}.yaml").write_text(STUDY.format(name=name, max_n=max_n) + more)
    return root / f"{name}.yaml"


def timed(*words):
    began = time.perf_counter()
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


@contextmanager
def daemon(path):
    with subprocess.Popen([*SEQMON, "run", path], stdout=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def row(work, ours, peer="", ratio=""):
    print(f"| {work} | {ours} | {peer} | {ratio} |", file=sys.__stdout__, flush=True)


def starting(root):
    path = study(root, "start", 40)
    timed(*SEQMON, "run", path, "--once")
    for work, words in (("--help", []), ("status", [path])):
        seconds = statistics.median(timed(*SEQMON, work, *words) for _ in range(5))
        row(f"`{work}`, n = 40, with its forecast" if words else f"`{work}`", f"{seconds:.2f} s")


def catching_up(root):
    costs = []
    for n, runs in ((2000, 3), (20000, 1)):
        path, ours, theirs = study(root, f"n{n}", n), [], []
        for run in range(runs):
            ours.append(timed(*SEQMON, "run", path, "--once", "--state", root / f"state{run}"))
            if n == 2000 and find_spec("pingouin"):
                theirs.append(timed(sys.executable, "-W", "ignore", "-c", PEER, root / "n2000"))
        seconds = statistics.median(ours)
        costs.append((seconds, (root / f"state0/n{n}/record.sqlite").stat().st_size / 1e6))
        if theirs:
            peer = statistics.median(theirs)
            versus = f"pandas + pingouin {peer:.2f} s", f"{peer / seconds:.1f}× faster"
            row("Catch up on 2,000 files, a look after each", f"{seconds:.2f} s", *versus)
    for work, unit, small, large in zip(("time", "disk"), ("s", "MB"), *costs, strict=True):
        against = f"2,000 files: {small:.1f} {unit}", f"{large / small:.1f}× the cost"
        row(f"Catch up on 20,000 files, {work}", f"{large:.1f} {unit}", *against)


@contextmanager
def by_hand(path):
    """A study's worker, whose cycles the caller runs."""
    options = Options()
    worker = workers.Worker(options.load(path), options)
    with open(os.devnull, "w") as quiet, redirect_stdout(quiet):
        yield worker.cycle
        flush()
    worker.close_record()


def one_more(root):
    """Both cycles that a file takes: the one that sees it and the one that counts it."""
    usual, folders.STILL, costs = folders.STILL, 0.02, []
    for n in (20, 2000):
        with by_hand(study(root, f"more{n}", n)) as cycle:
            cycle()
            times = []
            for number in range(n, n + 21):
                add(root / f"more{n}", number)
                times.append(0.0)
                for _ in range(2):
                    time.sleep(0.05)
                    began = time.perf_counter()
                    cycle()
                    times[-1] += time.perf_counter() - began
        costs.append(1000 * statistics.median(times))
    folders.STILL = usual
    against = f"at n = 20: {costs[0]:.1f} ms", f"{costs[1] / costs[0]:.1f}× the cost"
    row("One more participant at n = 2,000", f"{costs[1]:.1f} ms", *against)


def latency(root):
    with Webhook() as hook:
        notify = f"notify: [{{name: pi, url: '{hook.url}'}}]\n"
        with daemon(study(root, "late", 19, 20, notify)):
            time.sleep(5)
            began = time.perf_counter()
            add(root / "late", 19, age=0)
            assert hook.wait()
            row(
                "Last row to stop message, 1 s of stillness included",
                f"{time.perf_counter() - began:.2f} s",
            )


def usage(pid):
    """Processor seconds and resident MB, on Linux."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def idling(root):
    for number in range(50):
        study(root / "idle", f"s{number}", 200)
    with daemon(root / "idle") as process:
        while len(list(root.glob("idle/state/*/last-scan"))) < 50:
            assert process.poll() is None
            time.sleep(1)
        time.sleep(2)
        before, _ = usage(process.pid)
        time.sleep(30)  # six scans, of which one is thorough
        after, memory = usage(process.pid)
    row("Idle, 50 studies, 10,000 files", f"{(after - before) / 30:.1%} of a core, {memory:.0f} MB")
    with by_hand(study(root, "long", 20, more="scan_seconds: 0.01\n")) as cycle:
        sizes = []
        for count in (1000, 10_000):
            for _ in range(count):
                cycle()
            sizes.append(usage(os.getpid())[1])
    row("Memory growth over 10,000 idle cycles", f"{sizes[1] - sizes[0]:.1f} MB")


if __name__ == "__main__":
    print("| Work | seqmon | Against | Ratio |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        for part in (starting, catching_up, one_more, latency, idling):
            chosen = part.__name__ in sys.argv[1:] or len(sys.argv) == 1
            if chosen and (part is not idling or sys.platform == "linux"):
                part(Path(scratch))
