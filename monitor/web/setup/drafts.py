"""Study files in the making. They are kept on disk, so a restart loses none."""

import json
import re
import secrets
import threading
from dataclasses import asdict, dataclass, field
from pathlib import Path

from monitor.web.private import write_private
from monitor.web.setup.tree import Tree

# Answers that only the forms need, such as the sample's name, go under this key.
FORM_ONLY = "form"


@dataclass
class Draft:
    """When a study is being changed, `original` is the text that its file at `path` had."""

    id: str = field(default_factory=lambda: secrets.token_hex(8))
    values: Tree = field(default_factory=dict)
    proposed: Tree = field(default_factory=dict)  # what each field last proposed, by its name
    path: str = ""
    original: str = ""

    @property
    def study_values(self) -> Tree:
        """What goes into the study file."""
        return {name: value for name, value in self.values.items() if name != FORM_ONLY}


class Drafts:
    """A folder with a file for each draft."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory / "drafts"
        self._lock = threading.Lock()  # Windows cannot replace a file that is being read

    def get(self, id: str) -> Draft | None:
        """The draft with this id, unless it has been finished or discarded."""
        path = self._directory / f"{id}.json"
        with self._lock:
            if not (re.fullmatch("[0-9a-f]{16}", id) and path.exists()):
                return None
            return Draft(**json.loads(path.read_text(encoding="utf-8")))

    def all(self) -> list[Draft]:
        """Every unfinished draft."""
        found = (self.get(path.stem) for path in sorted(self._directory.glob("*.json")))
        return [draft for draft in found if draft]

    def save(self, draft: Draft) -> None:
        """Keep a draft as it is now."""
        with self._lock:
            write_private(self._directory / f"{draft.id}.json", json.dumps(asdict(draft)))

    def discard(self, draft: Draft) -> None:
        """Forget a draft."""
        with self._lock:
            (self._directory / f"{draft.id}.json").unlink(missing_ok=True)
