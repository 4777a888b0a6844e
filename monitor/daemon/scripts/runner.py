"""One run of a script: in a scratch folder, for a limited time, without the daemon's secrets."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from monitor.plan.load import StudyFile
from monitor.stats.script_run import ScriptJob, ScriptRun

LARGEST_ANSWER = 1_000_000  # bytes
_SCRATCH = "seqmon-script-"
# All that a script sees of the environment: what R, Python and compilers need to find their parts.
_PASSED_ON = """
    PATH HOME USER LOGNAME LANG LANGUAGE LC_ALL LC_CTYPE TZ LD_LIBRARY_PATH DYLD_LIBRARY_PATH
    R_HOME R_LIBS R_LIBS_USER R_LIBS_SITE R_USER CMDSTAN PYTHONHOME PYTHONPATH VIRTUAL_ENV
    CONDA_PREFIX SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT USERPROFILE USERNAME HOMEDRIVE
    HOMEPATH APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES NUMBER_OF_PROCESSORS
    PROCESSOR_ARCHITECTURE RTOOLS43_HOME RTOOLS44_HOME RTOOLS45_HOME
"""


class _NotFinished(Exception):
    """The script gave no answer. The text holds nothing that it wrote."""


def find_interpreter(file: StudyFile | None, script: str) -> str | None:
    """The program that runs a script: the study's `interpreter`, else Rscript or this Python."""
    if file and file.interpreter:
        named = os.path.expanduser(file.interpreter)
        found = shutil.which(str(file.path.parent / named) if os.path.dirname(named) else named)
        return os.path.abspath(found) if found else None
    if script.lower().endswith(".py"):
        return sys.executable
    installed: list[Path] = []
    if programs := os.environ.get("PROGRAMFILES"):  # R for Windows does not put itself on the PATH
        installed = list(Path(programs).glob("R/R-*/bin/Rscript.exe"))
    newest = max(installed, key=os.path.getmtime, default=None)
    return shutil.which("Rscript") or (str(newest) if newest else None)


def _kill_tree(pid: int) -> None:
    """End a process and all that it started, such as a sampler's chains."""
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in (*parent.children(recursive=True), parent):
            with suppress(psutil.Error):
                process.kill()
    _kill_group(pid)


def _kill_group(pid: int) -> None:
    """End what a process has left running behind it."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def clear_leftovers(note: Path) -> None:
    """End the script of a daemon that was killed, and remove its copy of the data."""
    with suppress(OSError, ValueError, KeyError):
        left = json.loads(note.read_text(encoding="utf-8"))
        with suppress(psutil.Error):
            if psutil.Process(left["pid"]).create_time() == left["created"]:  # pids are reused
                _kill_tree(left["pid"])
        if Path(left["scratch"]).name.startswith(_SCRATCH):
            shutil.rmtree(left["scratch"], ignore_errors=True)
    with suppress(OSError):
        note.unlink()


def _keep_tail(stream: IO[bytes], tail: deque[bytes]) -> None:
    with stream:
        tail.extend(iter(lambda: stream.readline(500), b""))


class ScriptRunner:
    """Call it with a job. While a script runs, the file `note` says where.

    With no study file, as for an archive, the interpreter and the time limit are the usual ones.
    """

    def __init__(self, file: StudyFile | None = None, note: Path | None = None) -> None:
        self._file, self._note = file, note
        self._cancelled = threading.Event()

    def cancel(self) -> None:
        """From another thread: end the run that is under way, and any later one."""
        self._cancelled.set()

    def __call__(self, job: ScriptJob) -> ScriptRun:
        """Run the script to its end. Whatever goes wrong is the result's `failure`."""
        output: deque[bytes] = deque(maxlen=40)
        answer, failure, version = None, None, ""
        try:
            with tempfile.TemporaryDirectory(
                prefix=_SCRATCH, ignore_cleanup_errors=True
            ) as scratch:
                interpreter = self._interpreter(job.name)
                version = self._version(interpreter, Path(scratch))
                answer = self._answer(interpreter, job, Path(scratch), output)
        except _NotFinished as error:
            failure = f"{job.name} {error}"
        except OSError as error:
            failure = f"{job.name} could not be started: {error.strerror}."
        finally:
            if self._note:
                with suppress(OSError):
                    self._note.unlink()
        said = b"".join(list(output)).decode(errors="replace")
        return ScriptRun(answer=answer, failure=failure, output=said, interpreter=version)

    def _interpreter(self, script: str) -> str:
        if found := find_interpreter(self._file, script):
            return found
        named = self._file.interpreter if self._file else None
        raise _NotFinished(
            f"cannot be run: {named or 'Rscript'} was not found. Install it, or "
            "give its path as `interpreter` in the study file."
        )

    def _version(self, interpreter: str, scratch: Path) -> str:
        said: deque[bytes] = deque(maxlen=40)
        status = self._run([interpreter, "--version"], scratch, said, 120)
        return said[0].decode(errors="replace").strip() if said and not status else "unknown"

    def _answer(self, interpreter: str, job: ScriptJob, scratch: Path, said: deque[bytes]) -> bytes:
        script, table, answer = (
            scratch / Path(job.name).name,
            scratch / "IN.csv",
            scratch / "OUT.json",
        )
        script.write_bytes(job.source)
        table.write_bytes(job.table)
        command = [interpreter, os.path.join(os.curdir, script.name), table.name, answer.name]
        seconds = self._file.script_seconds if self._file else StudyFile.script_seconds
        if status := self._run(command, scratch, said, seconds):
            how = f"exit status {status}" if status > 0 else f"signal {-status}"
            raise _NotFinished(f"failed, with {how}.")
        if not answer.is_file():
            raise _NotFinished("ended without writing its answer to the second path it was given.")
        if answer.stat().st_size > LARGEST_ANSWER:
            raise _NotFinished("wrote an answer of over 1 MB. It needs only a number or two.")
        return answer.read_bytes()

    def _run(self, command: list[str], scratch: Path, said: deque[bytes], seconds: float) -> int:
        environment = {name: os.environ[name] for name in _PASSED_ON.split() if name in os.environ}
        environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))
        process = subprocess.Popen(
            command,
            cwd=scratch,
            env=environment | {"PYTHONUTF8": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        reader = threading.Thread(target=_keep_tail, args=(process.stdout, said), daemon=True)
        reader.start()
        try:
            self._write_note(process.pid, scratch)
            return self._wait(process, seconds)
        finally:
            if process.poll() is None:
                _kill_tree(process.pid)
            _kill_group(process.pid)
            process.wait()
            reader.join(5)

    def _write_note(self, pid: int, scratch: Path) -> None:
        if self._note:
            with suppress(OSError, psutil.Error):
                created = psutil.Process(pid).create_time()
                facts = {"pid": pid, "created": created, "scratch": str(scratch)}
                self._note.write_text(json.dumps(facts), encoding="utf-8")

    def _wait(self, process: "subprocess.Popen[bytes]", seconds: float) -> int:
        deadline = time.monotonic() + seconds
        while not self._cancelled.is_set():
            with suppress(subprocess.TimeoutExpired):
                return process.wait(0.2)
            if time.monotonic() >= deadline:
                raise _NotFinished(
                    f"was ended at its time limit of {seconds:g} seconds. Raise `script_seconds` "
                    "if it needs longer."
                )
        raise _NotFinished("was ended before it had finished.")
