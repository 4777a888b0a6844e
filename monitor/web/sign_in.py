"""Pages that set the owner's passphrase and ask for it."""

from flask import Blueprint, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from monitor.errors import UsageError
from monitor.web.context import is_owner, lab, workplace
from monitor.web.markup import notice, render
from monitor.web.owner import IDLE_MINUTES, SHORTEST
from monitor.web.setup.recipients import SECRET_BOXES

pages = Blueprint("owner", __name__)


def ask_for_passphrase() -> ResponseReturnValue | None:
    """None for the owner; for anyone else, a form that then repeats this request.

    What was being sent is carried along, so that a sign-in that has run out loses no typing
    but passwords: this form may be left on a shared screen. The route must therefore take POST.
    """
    if is_owner():
        return None
    owner, error = workplace().owner, None
    if "passphrase" in request.form:
        try:
            session["ticket"] = owner.sign_in(request.form["passphrase"])
        except UsageError as refusal:
            error = str(refusal)
        else:
            return redirect(request.full_path.rstrip("?"), 303) if _was_get() else None
    own = {"passphrase", "csrf_token", "was_get", *SECRET_BOXES}
    carried = [pair for pair in request.form.items(multi=True) if pair[0] not in own]
    values = {"carried": carried, "was_get": _was_get(), "is_set": owner.has_passphrase}
    return render("sign_in.html", error=error, minutes=IDLE_MINUTES, **values), 403


def _was_get() -> bool:
    return request.method == "GET" or "was_get" in request.form


@pages.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    """Ask for the passphrase, then go back to the study that the visitor came from."""
    if asking := ask_for_passphrase():
        return asking
    if study := request.args.get("study"):
        return redirect(url_for("study.to_do", study=study), 303)
    return redirect(url_for("overview.page"), 303)


@pages.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    """Leave the browser to the assistants."""
    workplace().owner.sign_out(session.pop("ticket", ""))
    return redirect(url_for("overview.page"), 303)


@pages.route("/owner/<secret>", methods=["GET", "POST"])
def claim(secret: str) -> ResponseReturnValue:
    """Where the one-time link leads."""
    owner, error = workplace().owner, None
    if not owner.link_works(secret):
        advice = (
            "It has been used, or is more than a day old. For a new one, start seqmon with "
            "`seqmon app --reset-passphrase`."
        )
        return notice("This link no longer works", advice, 403)
    if request.method == "POST":
        passphrase = request.form.get("passphrase", "")
        try:
            if passphrase != request.form.get("again"):
                raise UsageError("The two passphrases differ. Type them again.")
            owner.set_passphrase(secret, passphrase)
        except UsageError as refusal:
            error = str(refusal)
        else:
            session["ticket"] = owner.sign_in(passphrase)
            return redirect(url_for("overview.page" if lab().board.cards() else "setup.new"), 303)
    return render("claim.html", error=error, shortest=SHORTEST), 400 if error else 200
