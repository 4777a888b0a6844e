"""The owner's page about this computer: where things are kept, and starting at log-in."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from monitor.daemon import service
from monitor.daemon.secrets import secrets_path
from monitor.errors import SeqmonError
from monitor.record.desk import record_dir
from monitor.web.context import lab, workplace
from monitor.web.markup import render
from monitor.web.sign_in import ask_for_passphrase

pages = Blueprint("computer", __name__)
pages.before_request(ask_for_passphrase)


@pages.route("/computer", methods=["GET", "POST"])
def page() -> ResponseReturnValue:
    """Offer to install the service, or to remove it."""
    said = error = None
    try:
        if request.form.get("do") == "install":
            said = service.install(list(workplace().arguments))
        elif request.form.get("do") == "uninstall":
            said = service.uninstall()
    except SeqmonError as failure:
        error = str(failure)
    records = {record_dir(file, lab().state_dir).parent for file in lab().daemon.files()}
    return render(
        "computer.html",
        said=said,
        error=error,
        installed=service.is_installed(),
        folder=workplace().folder,
        records=sorted(records),
        secrets=secrets_path(),
    )
