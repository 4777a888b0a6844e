"""Run seqmon from a checkout with nothing but Python: the first use sets up .venv.

python start.py           seqmon in the browser; a double click does the same
python start.py demo      any seqmon command
python start.py test      the tests; further arguments go to pytest
python start.py lint      ruff, mypy and the import rules
python start.py bench     the benchmarks; further arguments name some of them
"""

import compileall
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = str(BIN / "python")
TASKS = {
    "test": [[PYTHON, "-m", "pytest", "-q", "-n", "auto", "--maxprocesses", "4"]],
    "lint": [
        [PYTHON, "-m", "ruff", "check"],
        [PYTHON, "-m", "ruff", "format", "--check"],
        [PYTHON, "-m", "mypy"],
        [str(BIN / "lint-imports")],
    ],
    "bench": [[PYTHON, str(ROOT / "benchmarks" / "run_all.py")]],
}


def install(extra: "str | None") -> None:
    """Install the project, unless that was done for this pyproject.toml."""
    stamp = VENV / f"installed-{extra or 'seqmon'}"
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print("Installing into .venv. This happens once and takes a minute or two.", flush=True)
    if not any(BIN.glob("pip*")):
        venv.create(VENV, with_pip=True)
    target = f".[{extra}]" if extra else "."
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-e", target], cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    # pip compiles the libraries but not the checkout, and Python may be set not to cache it.
    compileall.compile_dir(ROOT / "monitor", quiet=1)
    stamp.write_text(digest)


def run(command: list[str], folder: "Path | None" = None) -> int:
    """Run a command to its end. Ctrl-C reaches it too, and it decides how to stop."""
    process = subprocess.Popen(command, cwd=folder)
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:
            continue


def main(words: list[str]) -> int:
    """Set up what the task needs, then run it."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("seqmon needs Python 3.11 or later.")
    if words[0] not in TASKS:
        install(None)
        command = [PYTHON, "-m", "monitor", *words]
        if os.name == "posix":
            os.execv(PYTHON, command)
        return run(command)
    install(words[0])
    return max(run([*command, *words[1:]], ROOT) for command in TASKS[words[0]])


def open_app() -> int:
    """Run the app. A double click's window closes at the end, so an error waits for Enter."""
    try:
        status = main(["app"])
    except SystemExit as failure:
        print(failure.code, file=sys.stderr)
        status = 1
    if status and os.name == "nt" and sys.stdin and sys.stdin.isatty():
        input("Press Enter to close this window.")
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]) if sys.argv[1:] else open_app())
