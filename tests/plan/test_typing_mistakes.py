"""Study files as people type them: a slip is named, and never becomes another plan."""

import os

import pytest

from monitor.plan.changes import changes
from monitor.plan.schema import Plan
from tests.support.study_files import faults, study


def data(line):
    return "value: time", f"value: time\n  {line}"


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (data("exclude: pilot1, pilot2"), "line 7, data.exclude: needs brackets"),
        (data("missing: NC, 99"), "line 7, data.missing: needs brackets"),
        (data("missing: [NC; 99]"), "line 7, data.missing: needs brackets"),
        (data("drop: {error: fuss, parent}"), "line 7, data.drop.error: has a comma"),
        (data("drop: {time: <200}"), "line 7, data.drop.time: '<200' would be taken as text"),
        (data('drop: {time: "> 2"}'), "{above: 0}"),
        (data("drop: {time: >2}"), "line 7, drop: has a comparison"),
        (data("drop: {trial: 1-4}"), "{min: 1, max: 4}"),
        (data("keep: {\u201cok\u201d: 1}"), "curly quotes"),
        (data('ignore: "old\\test*"'), "line 7, data.ignore: has a backslash"),
        (("incoming", '"data\\new"'), "line 2, folder: has a backslash"),
        (("incoming", "smb://server/lab"), "line 2, folder: is an address"),
        (("incoming", "${LAB}/data"), "line 2, folder: cannot hold a variable"),
        (('"*.csv"', ".csv"), 'line 4, data.files: would match no file. Write "*.csv"'),
        (('"*.csv"', '"*.csv\u201d'), "line 4, files: has a curly quote"),
        (("1/5", "0,2"), "line 14, stopping.boundaries.h0: has a comma. Write decimals"),
        (("1/5,", "1/5;"), "line 14, boundaries: needs a comma"),
        (("value: time", "value: Look: total"), 'line 6, value: has a value that holds ": "'),
        (("  value", "    value"), "line 6, value: does not line up"),
        (("data:", "Data:"), "line 3, Data: unknown key. Did you mean `data`?"),
        (("study:", "{\\rtf1 study:"), "line 1: is rich text"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_a_slip_gets_one_message_with_line_key_and_fix(edit, said):
    (message,) = faults(edit).splitlines()
    assert said in message


@pytest.mark.skipif(os.name == "nt", reason="the paths are good there")
@pytest.mark.parametrize("path", ["C:\\Lab\\data", "\\\\server\\lab"])
def test_a_windows_path_is_not_taken_for_a_subfolder(path):
    assert "line 2, folder: is a Windows path" in faults(("incoming", path))


def test_text_that_is_meant_can_be_written_and_read_back_from_a_record():
    rules = 'keep: {age: "3-6", band: {values: "<18"}, site: "Leeds, UK"}'
    plan = study(data(rules)).plan
    assert [rule.values for rule in plan.data.keep.values()] == [("3-6",), ("<18",), ("Leeds, UK",)]
    assert Plan.from_canonical(plan.canonical()).sha256 == plan.sha256


def test_changes_name_each_key_with_both_values():
    edited = study(("[A, B]", "[B, A]"), ("h1: 5", "h1: none"), ("folder", "blind: true\nfolder"))
    assert changes(study().plan, edited.plan) == [
        "analysis.contrast: [A, B] to [B, A]",
        "stopping.boundaries.h1: 5 to none",
        "blind: not set to true",
    ]
