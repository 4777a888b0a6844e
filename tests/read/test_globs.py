"""Wildcards mean the same in paths, ids and column names."""

import re
from fnmatch import fnmatchcase
from itertools import product

from monitor.globs import glob_matches, glob_regex


def test_ids_match_as_in_a_shell():
    globs = ["p*", "*1", "p?", "[o-q]1", "[!p]*", "a/*", "**/p1", "p.", "[z-a]1", "p["]
    for glob, text in product(globs, ["p1", "q1", "a/p1", "p.", "p[", "", "/1"]):
        assert glob_matches(text.upper(), glob) == fnmatchcase(text, glob), (glob, text)


def test_in_a_path_only_two_stars_cross_folders():
    fits = [
        g
        for g in ("*", "a?b", "a[!x]b", "**", "**/b")
        if re.fullmatch(glob_regex(g, paths=True), "a/b")
    ]
    assert fits == ["**", "**/b"]


def test_a_column_name_may_hold_brackets_and_question_marks():
    assert glob_matches("Look [s] 1?", "look [s] *?", stars_only=True)
    assert not glob_matches("look s 1", "look [s] *", stars_only=True)
