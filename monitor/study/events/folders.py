"""Events about where a study's data are, and about faults in watching them."""

from collections.abc import Sequence

from monitor.study.events.base import Decision, Event, erasable, recorded
from monitor.study.state import StudyState
from monitor.text import fold


@recorded
class StudyPlaced(Decision):
    """Where the study file and the folders are. A person can confirm a doubted folder."""

    kind = "study_placed"
    study: str
    confirmed: bool = False
    study_file: str = erasable("")
    folders: Sequence[str] = erasable(())
    sites: Sequence[str] = erasable(())  # the site of each folder
    first_site: str | None = erasable(None)  # takes over the data from before there were sites

    def fold(self, state: StudyState) -> None:
        state.study, state.study_file = self.study, self.study_file
        state.folders = list(self.folders)
        if self.first_site is not None:
            _give_to_site(state, self.first_site)
        elif not (state.files or state.participants):
            state.sites.clear()
        state.sites.update(zip(self.sites, self.folders, strict=False))
        if self.confirmed:
            state.doubted = False
            state.anchors.clear()


def _give_to_site(state: StudyState, site: str) -> None:
    """Every file and id so far becomes this site's."""
    state.first_site, state.sites, label = site, {}, f"{site}/"
    for file in state.files.values():
        file.site, file.label = site, label + file.label
    for person in state.participants.values():
        person.id = person.id if person.erased else label + person.id
    state.by_path = {(site, path): serial for (_, path), serial in state.by_path.items()}
    state.by_key = {fold(label + key): serial for key, serial in state.by_key.items()}
    state.to_review.update(state.participants)


@recorded
class FolderDoubted(Event):
    """The folder holds none of the files that were counted, or holds them again."""

    kind = "folder_doubted"
    doubted: bool

    def fold(self, state: StudyState) -> None:
        state.doubted = self.doubted


@recorded
class Fault(Event):
    """A lasting fault, such as a folder that cannot be read, began or ended."""

    kind = "fault"
    name: str
    ended: bool
    reason: str = erasable("")

    def fold(self, state: StudyState) -> None:
        if self.ended:
            state.faults.pop(self.name, None)
        else:
            state.faults[self.name] = self.reason
