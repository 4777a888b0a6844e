"""The keys outside the plan. They may change at any time, and are never stored or hashed."""

import re
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from monitor.keys import Count, Many, Number, Section, Text, Word, key, repeated
from monitor.text import fold

Topic = Literal["stop", "look", "near_max", "held", "plan", "correction", "fault", "overrun"]
Scheme = Literal["lee-wagenmakers", "kass-raftery", "csibra"]


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"\w([\w .-]{0,78}\w)?", name):
        raise ValueError(
            "must be up to 80 letters, digits, spaces, dots and hyphens, with a letter or digit "
            "at each end."
        )
    return name


class Folder(Section):
    """One of several rooms or labs."""

    site: Text = key("The site's name. Ids are per site.")
    path: Text = key("Its folder, relative to the study file.")

    _site = field_validator("site")(_plain_name)


class Notify(Section):
    """Someone to tell."""

    name: Text = key("What logs and `status` call this recipient.")
    url: Text = key('An apprise URL. Write `"${VAR}"` to take a secret from the environment.')
    blind: bool = key("Hears only stop or continue, even after the stop.", False)
    events: Annotated[tuple[Annotated[Topic, Word], ...], Many] | None = key(
        "What to be told besides the stop. Default: all but look and near_max; if blind, overrun.",
        None,
    )
    near_max: Count | None = key("Be told when this many remain to `max_n` (default 5).", None)
    digest: Annotated[Literal["daily", "weekly"], Word] | None = key("A regular summary.", None)

    @field_validator("name")
    @classmethod
    def _no_url(cls, name: str) -> str:
        if "://" in name:
            raise ValueError("is shown in logs, so it cannot be a URL. Put that under `url`.")
        return name


class Names(Section):
    """What the write-up calls things."""

    measure: Text | None = key("What is measured, such as `looking time`.", None)
    unit: Text | None = key("Its unit, such as `s`.", None)
    conditions: dict[Text, Text] = key("Conditions, groups and factors, each with its name.", {})

    def of(self, label: str) -> str:
        """The name of a condition, group or factor; by default its label."""
        named = (name for own, name in self.conditions.items() if fold(own) == fold(label))
        return next(named, label)


class Settings(Section):
    """Where a study's files are, and who hears of it."""

    study: Text = key("The study's id, which also names its record.")
    title: Text | None = key("Shown in reports and on the status page.", None)
    folder: Annotated[tuple[Folder, ...], Many] = key(
        "The folder to watch, relative to this file; or a list of `{site, path}`.", min_length=1
    )
    settle_seconds: Annotated[Number, Field(ge=0, le=10**9)] | None = key(
        "Stillness after which an unfinished file counts. Default: a day with `data.trials` "
        "or `finished`, else 600.",
        None,
    )
    state: Text | None = key("The folder of records, on a local disk.", None)
    scan_seconds: Annotated[Number, Field(ge=0.01, le=86400)] = key("Time between scans.", 5.0)
    max_file_mb: Annotated[Number, Field(gt=0, le=10**6)] = key("Larger files are held.", 500.0)
    labels: Annotated[Scheme, Word] = key("Words for the strength of evidence.", "lee-wagenmakers")
    names: Names | None = key("What the write-up calls the measure and the conditions.", None)
    interpreter: Text | None = key(
        "The program that runs a script. Default: Rscript or Python.", None
    )
    script_seconds: Annotated[Number, Field(gt=0, le=10**6)] = key(
        "The time limit of one run of a script.", 14400.0
    )
    heartbeat: Text | None = key("A URL fetched after healthy cycles; `${VAR}` allowed.", None)
    notify: Annotated[tuple[Notify, ...], Many] = key("Who is told.", ())

    _study = field_validator("study")(_plain_name)

    @field_validator("folder", mode="wrap")
    @classmethod
    def _sites(cls, value: Any, validate: Any) -> Any:
        if isinstance(value, str) and value.strip() and "\0" not in value:
            return (Folder.model_construct(site="", path=value.strip()),)
        if isinstance(value, dict) and "path" not in value and "site" not in value:
            value = [{"site": site, "path": path} for site, path in value.items()]
        folders = validate(value)
        if twice := repeated(folder.site for folder in folders):
            raise ValueError(f"two sites are called {twice!r}. Rename one.")
        return folders

    @field_validator("heartbeat")
    @classmethod
    def _web_address(cls, url: str | None) -> str | None:
        if url and not url.lower().startswith(("http://", "https://", "${")):
            raise ValueError("must begin with https:// or http://, or be a ${VARIABLE}.")
        return url

    @field_validator("notify")
    @classmethod
    def _distinct(cls, recipients: tuple[Notify, ...]) -> tuple[Notify, ...]:
        if twice := repeated(recipient.name for recipient in recipients):
            raise ValueError(f"two recipients are called {twice!r}. Rename one.")
        return recipients
