"""A draft as a study file."""

import json
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

from monitor.plan.document import Document
from monitor.plan.load import FaultyStudyFile, StudyFile, parse_study
from monitor.setup.writer import edit_study, write_study
from monitor.stats.models.catalogue import KINDS
from monitor.text import fold
from monitor.web.scripts import NO_SCRIPTS
from monitor.web.setup.answers import Answers
from monitor.web.setup.kinds import form_of, has_key
from monitor.web.setup.tree import Tree


def text_of(original: str, values: Tree) -> str:
    """The study file with these values. One that exists keeps its comments and layout."""
    if (scripts := _scripts(values)) and scripts != _scripts(Document(original or "{}").values):
        raise FaultyStudyFile(NO_SCRIPTS, (("analysis.test", NO_SCRIPTS),))
    return edit_study(original, values) if original else write_study(values)


def _scripts(values: Tree) -> list[Any]:
    """The analyses that name a script. They are refused unread, as reading opens that file."""
    given, slow = values.get("analysis"), [test for test, kind in KINDS.items() if kind.slow]
    return [
        analysis
        for analysis in (given if isinstance(given, list) else [given])
        if isinstance(analysis, dict)
        and ("script" in analysis or fold(str(analysis.get("test"))) in slow)
    ]


def study_file(answers: Answers, values: Tree | None = None) -> StudyFile:
    """The draft, or other values in its place, as a study. Raises FaultyStudyFile."""
    values = {"study": "draft"} | (values or answers.draft.study_values)
    found = _parsed(answers.draft.original, json.dumps(values), answers.study_path)
    if isinstance(found, FaultyStudyFile):
        raise FaultyStudyFile(str(found), found.faults)
    return found


@lru_cache(maxsize=8)
def _parsed(original: str, values: str, path: Path) -> StudyFile | FaultyStudyFile:
    """One page asks about the same draft many times, and YAML is slow to read."""
    try:
        return parse_study(text_of(original, json.loads(values)), path)
    except FaultyStudyFile as error:
        return error


def for_preview(answers: Answers) -> StudyFile:
    """The draft with any prior and rule in place of its own, which do not affect the reading."""
    values = deepcopy(answers.draft.study_values)
    analysis, cells = values.get("analysis"), answers.texts("stopping.cells")
    if isinstance(analysis, dict):
        analysis |= form_of(answers.test).stand_ins
        if has_key(answers.test, "slopes") and "effect" in analysis:
            analysis.setdefault("slopes", "false")
    n = str(1000 * (len(cells) or 1))
    rule = {"boundaries": {"h0": "none", "h1": "10"}, "min_n": n, "step": n, "max_n": n}
    values["stopping"] = rule | {"unit": "total", "cells": cells}
    return study_file(answers, values)
