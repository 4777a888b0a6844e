"""Study files that are written or edited from a tree say just what the tree says."""

from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.plan.document import Document
from monitor.setup.writer import edit_study, write_study

TEXTS = st.text("ab1 -:#,'\"{}[]*\\\n\u00a0\u2028é练", max_size=6) | st.just("x" * 90)
NAMES = st.sampled_from(["data", "keep", "analysis", "rt", "a b", "x: y", "#"])
VALUES = st.recursive(
    TEXTS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner), max_leaves=8
)
TREES = st.dictionaries(NAMES, VALUES, min_size=1)
BY_HAND = """\
# Agreed at the lab meeting
study: s
data:
  files: "*.csv"   # from the tablet
  # we dropped practice in May
  keep:
    phase: test
  value: rt        # in ms
analysis:
  - name: main     # decides
    test: paired
notify:
  # - {name: pi}
stopping: {min_n: 20}
"""


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(TREES, TREES)
def test_any_tree_comes_back_from_writing_and_from_editing(first, second):
    text = write_study(first, {"": {"notify": [{"name": "pi"}]}})
    assert Document(text).values == first
    assert Document(edit_study(text, second)).values == second


def test_an_edit_keeps_the_labs_comments_and_the_lines_that_stay():
    values = Document(BY_HAND).values
    assert edit_study(BY_HAND, values) == BY_HAND
    values["data"]["value"] = "look [s]"
    values["data"]["keep"]["correct"] = "1"
    values["data"]["trials"] = "16"
    values["analysis"][0]["test"] = "one-sample"
    values["notify"] = [{"name": "pi"}]
    del values["study"]
    edited = edit_study(BY_HAND, values)
    assert Document(edited).values == values
    assert '  value: "look [s]"        # in ms\n' in edited
    changed = [line for line in BY_HAND.splitlines() if line not in edited.splitlines()]
    assert changed == ["study: s", "  value: rt        # in ms", "    test: paired"]


def test_each_key_has_its_description_and_examples_are_comments():
    text = write_study({"data": {"files": "*.csv"}}, {"data": {"trials": 16, "files": "x"}})
    assert '  # The files to read, such as `"*.csv"`' in text
    assert "  # trials: 16\n" in text and "files: x" not in text
