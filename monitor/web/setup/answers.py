"""What has been answered so far, and what the lab's files show. The fields depend on both."""

import os
import re
from collections import Counter
from contextlib import suppress
from functools import lru_cache
from itertools import islice, product
from pathlib import Path
from typing import Any

from monitor.errors import UsageError
from monitor.read.names import natural_key
from monitor.setup.sample import Sample, data_files
from monitor.text import fold
from monitor.web.setup import tree
from monitor.web.setup.drafts import Draft
from monitor.web.setup.folders import subfolders

_MOST_LABELS = 12  # a column with more is a measure, whose values are not to be listed
_MOST_FILES, _FURTHER_SAMPLES = 300, 8
_SMALL = 5_000_000  # bytes in a file that is worth keeping in memory
_LOG = re.compile(r"roster|participants|prolific|(^|[\W_])log([\W_]|$)")


@lru_cache(maxsize=24)
def _sample(path: Path, sheet: str, names: tuple[str, ...], stamp: tuple[int, int]) -> Sample:
    return Sample(path, sheet or None, names)


def _form_of(name: str) -> str:
    """A file's name without the numbers and ids in it."""
    return re.sub(r"[\da-f]+", lambda run: run[0] if run[0].isalpha() else "#", fold(name))


class Answers:
    """A window on a draft for one request. It follows changes to the draft as they are made."""

    def __init__(self, draft: Draft, studies: Path) -> None:
        self.draft, self._studies = draft, studies
        self.problems: dict[str, str] = {}  # why a file could not be read, by its name
        self._listings: dict[Path, list[str]] = {}
        self._samples: dict[tuple[Path, str, tuple[str, ...]], Sample | None] = {}

    def get(self, path: str) -> Any:
        """The value of a key such as "data.trim", or None."""
        with suppress(tree.TooIntricate):
            return tree.get(self.draft.values, tuple(path.split(".")))
        return None

    def has(self, path: str) -> bool:
        """Whether a key is set."""
        return self.get(path) is not None

    def texts(self, path: str) -> list[str]:
        """A key's texts. There are none if it holds something else."""
        with suppress(tree.TooIntricate):
            return tree.texts(self.get(path))
        return []

    def text(self, path: str) -> str:
        """A key's first text, or ""."""
        return next(iter(self.texts(path)), "")

    @property
    def study_path(self) -> Path:
        """The study file, or for a new study a place beside where it will be."""
        return Path(self.draft.path or self._studies / "study.yaml")

    @property
    def folder(self) -> Path | None:
        """The data folder, if it is there; of several sites, the first's."""
        typed = self.get("folder")
        if isinstance(typed, list) and typed and isinstance(typed[0], dict):
            typed = typed[0].get("path")
        if not isinstance(typed, str):
            return None
        path = Path(os.path.abspath(self.study_path.parent / os.path.expanduser(typed)))
        return path if os.path.isdir(path) else None

    @property
    def files(self) -> list[str]:
        """Files that may hold data, in the folder and just below it."""
        if not (folder := self.folder):
            return []
        if folder not in self._listings:
            found: list[Path] = []
            for place in [folder, *subfolders(folder)[:20]]:
                with suppress(OSError):
                    found += data_files(place)
            names = [path.relative_to(folder).as_posix() for path in found]
            # The odd ones come first, so that data files do not crowd out a participant log.
            alike = Counter(map(_form_of, names))
            self._listings[folder] = sorted(names, key=lambda name: alike[_form_of(name)])
        return self._listings[folder][:_MOST_FILES]

    @property
    def likely_sample(self) -> str | None:
        """The first of the files whose names have the commonest form."""
        names = [name for name in self.files if not _LOG.search(fold(name))] or self.files
        alike = Counter(map(_form_of, names))
        return max(names, key=lambda name: alike[_form_of(name)], default=None)

    @property
    def suffix(self) -> str:
        """The sample's type, such as ".csv"."""
        return Path(self.text("form.sample")).suffix or ".csv"

    @property
    def likely_files(self) -> str:
        """A pattern for files like the sample."""
        return f"**/*{self.suffix}" if "/" in self.text("form.sample") else f"*{self.suffix}"

    def _read(self, name: str, *, as_log: bool = False) -> Sample | None:
        if not self.folder or name not in self.files:
            return None
        sheet = self.text("data.roster.sheet" if as_log else "data.sheet")
        how = self.folder / name, sheet, () if as_log else tuple(self.texts("data.columns"))
        if how not in self._samples:
            self._samples[how] = None
            try:
                stat = how[0].stat()
                read = _sample if stat.st_size <= _SMALL else _sample.__wrapped__
                self._samples[how] = read(*how, (stat.st_mtime_ns, stat.st_size))
            except UsageError as error:
                self.problems[name] = str(error)
            except OSError as error:
                self.problems[name] = f"{name} cannot be read: {error.strerror}."
        return self._samples[how]

    @property
    def sample(self) -> Sample | None:
        """The sample file, if there is one that can be read."""
        return self._read(self.text("form.sample"))

    @property
    def log(self) -> Sample | None:
        """The participant log, likewise."""
        return self._read(self.text("data.roster.file"), as_log=True)

    @property
    def names(self) -> list[str]:
        """The sample's columns."""
        return self.sample.names if self.sample else []

    @property
    def columns(self) -> list[str]:
        """The sample's columns and the calculated ones; none without a sample."""
        derived = self.get("data.derive")
        named = list(filter(None, derived)) if isinstance(derived, dict) else []
        return [*named, *self.names] if self.names else []

    @property
    def log_columns(self) -> list[str]:
        """The participant log's columns."""
        return self.log.names if self.log else []

    def labels(self, column: str, *, in_log: bool = False) -> list[str]:
        """A column's few labels. They are sorted, since their frequency may be the result."""
        sources = [self.log]
        if not in_log and fold(column) in map(fold, self.names):
            # One participant's file shows only their own group.
            alike = (
                name for name in self.files if name.endswith(self.suffix) and self._small(name)
            )
            further = islice(alike, _FURTHER_SAMPLES)
            sources = [self.sample, *map(self._read, further)]
        found = {
            fold(label): label
            for source in sources
            if source and fold(column) in map(fold, source.names)
            for label in source.labels(column)
        }
        return sorted(found.values(), key=natural_key) if len(found) <= _MOST_LABELS else []

    def _small(self, name: str) -> bool:
        with suppress(OSError):
            return bool(self.folder and (self.folder / name).stat().st_size <= _SMALL)
        return False

    @property
    def test(self) -> str:
        """The kind of test."""
        return fold(self.text("analysis.test"))

    @property
    def wide(self) -> bool:
        """Whether each condition has one or more columns of its own."""
        return len(self.texts("data.value")) > 1 or self.has("data.value.conditions")

    @property
    def has_conditions(self) -> bool:
        """Whether there are conditions within participants."""
        return self.wide or self.has("data.condition") or self.has("data.gaze")

    @property
    def cells(self) -> list[str]:
        """The conditions within participants, as far as the sample shows them."""
        if self.wide:
            return list(self.get("data.value.conditions") or self.texts("data.value"))
        factors = [self.labels(column) for column in self.texts("data.condition")[:4]]
        return ["_".join(levels) for levels in product(*factors)] if factors else []

    @property
    def factors_between(self) -> list[str]:
        """The columns that put participants in groups."""
        return self.texts("data.group") + self.texts("data.roster.group")
