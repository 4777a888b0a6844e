"""Sites that must not be read yet: `folder` may change, but ids and scores rest on it."""

from monitor.plan.schema import Plan
from monitor.study.state import StudyState

Folders = dict[str, str]  # site -> absolute path; a study with one folder has the site ""
_AMEND = "run `seqmon amend STUDY --reason TEXT`"


def first_site(state: StudyState, folders: Folders) -> str | None:
    """The site that takes over the data of a study that had one folder and now has a list."""
    if "" in folders or "" not in state.sites or not (state.files or state.participants):
        return None
    same = (site for site, path in folders.items() if path == state.sites[""])
    return next(same, next(iter(folders)))


def waiting(state: StudyState, folders: Folders, edited: Plan) -> dict[str, str]:
    """Why each such site waits: reading it would count people twice, or in the wrong unit."""
    if first := first_site(state, folders):
        reason = (
            "The study now lists sites, and ids are per site, so no folder is read until the data "
            f"so far have one. If they belong to {first}, {_AMEND}. If not, list their site with "
            "its folder as it was or, if that has moved, list it first."
        )
        return dict.fromkeys(folders, reason)
    reasons = {}
    for site, path in folders.items():
        before = [old for old, at in state.sites.items() if at == path and old not in folders]
        if site not in state.sites and (old := next((x for x in before if _used(state, x)), None)):
            reasons[site] = (
                f"The folder {path} is not read: it was the site {old}, which is part of its "
                f"participants' ids, so they would count twice. List it as {old} again."
            )
        elif edited.data.site(site) != state.plan.data.site(site) and not _used(state, site):
            reasons[site] = (
                f"The site {site} is not read yet: its entry in data.sites is not in the locked "
                f"plan. To put it in force, {_AMEND}."
            )
    return reasons


def _used(state: StudyState, site: str) -> bool:
    return any(file.site == site for file in state.files.values())
