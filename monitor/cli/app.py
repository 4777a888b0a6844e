"""`seqmon app`."""

import os
import socket
import threading
import webbrowser
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Annotated

import typer
from filelock import FileLock, Timeout

from monitor.cli.common import AllowScriptsOpt, StateOpt, studies_in
from monitor.cli.run import run_to_end
from monitor.daemon.log import log
from monitor.daemon.study_file import Options
from monitor.daemon.supervisor import Daemon, ending_on_signals
from monitor.errors import SeqmonError, UsageError
from monitor.plan.load import load_study
from monitor.record.place import records_home
from monitor.web.access import Address, parse_address
from monitor.web.app import whole_application
from monitor.web.context import Workplace
from monitor.web.owner import Owner
from monitor.web.private import write_private
from monitor.web.server import PortInUse, Server, listen, url_of
from monitor.web.setup.drafts import Drafts

USUAL_PORT = "8765"


def app(
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[FOLDER]",
            help="Of study files; may be empty. Default: here if there are any, else "
            "~/seqmon-studies.",
        ),
    ] = None,
    http: Annotated[
        str | None,
        typer.Option(metavar="[HOST:]PORT", help=f"Default: {USUAL_PORT} on 127.0.0.1, if free."),
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Open no browser.")] = False,
    reset_passphrase: Annotated[
        bool, typer.Option("--reset-passphrase", help="Give a link that sets a new passphrase.")
    ] = False,
    allow_scripts: AllowScriptsOpt = False,
    state: StateOpt = None,
) -> None:
    """Monitor a folder of studies, with set-up, decisions and reports in the browser."""
    address = parse_address(http or USUAL_PORT)
    folder = _made(folder or _usual_folder())
    private = records_home(state) / ".app" / sha256(os.fsencode(folder)).hexdigest()[:16]
    owner = Owner(private)

    def welcome(url: str) -> None:
        if reset_passphrase or not owner.has_passphrase:
            url += f"owner/{owner.new_link()}"
            # Printed and not logged, since a log is kept.
            print(f"Set the owner's passphrase at this link, which works once:\n{url}", flush=True)
        if not no_browser:
            webbrowser.open(f"{url}?token={address.token}" if address.token else url)

    running = FileLock(private / "app.lock", mode=0o600)
    try:
        held = running.acquire(timeout=0)
    except Timeout:
        url = (private / "url").read_text(encoding="utf-8")
        if no_browser and not reset_passphrase:  # a service must try again later
            raise SeqmonError(f"seqmon is already running on {folder}, at {url}") from None
        print(f"seqmon is already running, at {url}")
        welcome(url)
        return
    with held:
        listener, address = _listen(address, any_port=not http)
        again = ["app", str(folder), "--no-browser", "--http", http or str(address.port)]
        if state or "SEQMON_STATE" in os.environ:  # a service has not this shell's environment
            again += ["--state", str(records_home(state))]
        again += ["--allow-scripts"] if allow_scripts else []
        options = Options(state, allow_scripts=allow_scripts, stay=True, page=url_of(listener))
        daemon = Daemon(lambda: studies_in(folder), options)
        workplace = Workplace(folder, owner, Drafts(private), tuple(again))
        with ending_on_signals(daemon):
            daemon.prepare()
            with Server(listener, whole_application(daemon, workplace, address)) as server:
                write_private(private / "url", server.url)
                log("seqmon", f"the studies in {folder} are at {server.url}")
                log("seqmon", "they are monitored for as long as this keeps running")
                # A browser or a console can block, and monitoring must not wait for either.
                threading.Thread(target=welcome, args=(server.url,), daemon=True).start()
                run_to_end(daemon)


def _usual_folder() -> Path:
    for path in studies_in(Path.cwd()):
        with suppress(SeqmonError):
            return load_study(path).path.parent
    return Path.home() / "seqmon-studies"


def _made(folder: Path) -> Path:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Name the folder that the study files are in.")
    folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()


def _listen(address: Address, *, any_port: bool) -> tuple[socket.socket, Address]:
    try:
        return listen(address)
    except PortInUse:
        if not any_port:
            raise
        return listen(replace(address, port=0))
