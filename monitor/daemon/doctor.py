"""Checks of an installation. They create and change nothing."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal

from monitor.daemon.delivery.channel import channels, heartbeat_url, send_test
from monitor.daemon.delivery.heartbeat import ping
from monitor.daemon.folders.folder import Folder
from monitor.daemon.presence import daemon_status
from monitor.daemon.scripts.runner import find_interpreter
from monitor.daemon.secrets import secrets_path
from monitor.errors import SeqmonError
from monitor.output.view import advice
from monitor.plan.load import StudyFile
from monitor.record.desk import Desk, record_dir
from monitor.record.ledger.store import RECORD
from monitor.record.marker import WrongRecord

Finding = tuple[Literal["ok", "warning", "FAILED"], str]

_SYNCED = re.compile(
    r"(dropbox|onedrive|google ?drive|my drive|nextcloud|owncloud|icloud ?drive|seafile|box sync"
    r"|mobile documents|cloudstorage)\b",
    re.IGNORECASE,
)
_SHARES = ("nfs", "cifs", "smb", "fuse.sshfs", "fuse.rclone", "davfs", "afs")


def examine(file: StudyFile, state: Path | None, send: bool) -> Iterator[Finding]:
    """What is well and what is not. With `send`, each recipient gets a test message."""
    directory = record_dir(file, state)
    yield from _folders(file, directory)
    yield from _place(file, directory.resolve())
    yield from _record(file, state, directory)
    yield from _scripts(file)
    yield from _recipients(file, send)


def _folders(file: StudyFile, directory: Path) -> Iterator[Finding]:
    for site in file.folders:
        folder = Folder(site, file.plan.data, set(), directory)
        folder.scan()
        closed = [path for path in folder.pending if not os.access(site.path / path, os.R_OK)]
        if folder.problem:
            yield "FAILED", folder.problem
        elif closed:
            yield "FAILED", f"{len(closed)} files in {site.path} cannot be read, as {closed[0]}."
        else:
            yield "ok", f"{site.path} can be read; files that match: {len(folder.pending)}."


def _on_share(path: Path) -> bool:
    if str(path).startswith("\\\\"):
        return True
    try:
        table = os.fsdecode(Path("/proc/self/mounts").read_bytes())
    except OSError:
        return False
    kinds = {
        words[1].replace("\\040", " "): words[2] for words in map(str.split, table.splitlines())
    }
    mount = next((str(p) for p in (path, *path.parents) if str(p) in kinds), None)
    return mount is not None and kinds[mount].startswith(_SHARES)


def _place(file: StudyFile, directory: Path) -> Iterator[Finding]:
    move = "Set `state` to a folder on local disk that nothing else touches."
    lineage = [directory, *directory.parents]
    if any(directory.is_relative_to(site.path.resolve()) for site in file.folders):
        yield "warning", f"The record {directory} is inside a watched folder. {move}"
    if any(_SYNCED.match(p.name) or os.path.exists(p / ".stfolder") for p in lineage[1:]):
        yield "warning", f"The record {directory} seems to be in a synced folder. {move}"
    if _on_share(directory):
        yield "warning", f"The record {directory} is on a network share. {move}"
    nearest = next(path for path in lineage if os.path.exists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        yield "FAILED", f"{nearest} is not a folder that this user can write to."
    elif (free := shutil.disk_usage(nearest).free) < 200e6:
        yield "warning", f"Only {free / 1e6:.0f} MB are free for the record in {directory}."
    if os.name == "posix" and nearest == directory and directory.stat().st_mode & 0o077:
        yield "warning", f"Other users can open the record. Run `chmod 700 {directory}`."


def _record(file: StudyFile, state: Path | None, directory: Path) -> Iterator[Finding]:
    try:
        desk = Desk(file, state)
        with closing(desk.ledger):
            desk.ledger.check()
            letters = desk.ledger.outbox.pending()
    except SeqmonError as error:
        if isinstance(error, WrongRecord) or os.path.exists(directory / RECORD):
            yield "FAILED", advice(file, str(error), state)
        else:
            yield "ok", f"There is no record yet; `seqmon run` will make one in {directory}."
        return
    yield "ok", f"The record in {directory} is sound."
    for name, reason in desk.state.faults.items():
        yield "warning", f"Standing fault, {name}: {reason}"
    for name, why in {letter.recipient: letter.error for letter in letters}.items():
        if name not in {recipient.name for recipient in file.notify}:
            why = "`notify` no longer has this name"
        yield "warning", f"Messages wait for {name}: {why or 'not tried yet'}."
    if daemon_status(directory).running:
        yield "ok", "A daemon is running."
    else:
        yield "warning", "No daemon is running. Start `seqmon run`, or see `seqmon service`."


def _scripts(file: StudyFile) -> Iterator[Finding]:
    for script in file.scripts:
        if interpreter := find_interpreter(file, script.name):
            yield "ok", f"With --allow-scripts, {script.name} is run by {interpreter}."
        else:
            yield "FAILED", f"Nothing can run {script.name}. Install R, or set `interpreter`."


def _recipients(file: StudyFile, send: bool) -> Iterator[Finding]:
    if not file.notify:
        yield "warning", "`notify` is empty, so nobody will be told of a stop."
    secrets = secrets_path()
    if os.name == "posix" and os.path.exists(secrets) and secrets.stat().st_mode & 0o077:
        yield "warning", f"Other users can read the secrets. Run `chmod 600 {secrets}`."
    else:
        yield "ok", f"Secrets are looked for in the environment, then in {secrets}."
    for recipient in file.notify:
        name = recipient.name
        if "${" not in recipient.url and re.search(r"://[^/@]*:[^/@]*@|pass=|token", recipient.url):
            yield "warning", f"The url of {name} seems to hold a secret. Move it to a ${{VAR}}."
        try:
            channels(recipient)
            if send:
                send_test(recipient, file.study)
        except SeqmonError as error:
            yield "FAILED", str(error)
        else:
            tried = "accepted a test message" if send else "has a valid url; try it with --send"
            yield "ok", f"{name} {tried}."
    try:
        if not heartbeat_url(file):
            yield "warning", "There is no `heartbeat`, so nobody is told if this computer dies."
        elif problem := send and ping(file):
            yield "FAILED", problem
        else:
            yield "ok", "The heartbeat was accepted." if send else "The heartbeat URL is valid."
    except SeqmonError as error:
        yield "FAILED", str(error)
