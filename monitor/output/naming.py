"""The study's own names for its conditions, groups and factors, in place of the files' labels."""

import re

from monitor.plan.settings import Names

QUOTED = re.compile("(“[^”]*”)")  # a user's own words, in any generated sentence
_JOINTS = re.compile("(, | − | × |: | of |[()])")


def named(text: str, names: Names) -> str:
    """A sentence with a name for each label that it quotes."""
    return QUOTED.sub(lambda match: f"“{_name(match[0][1:-1], names)}”", text)


def renamed(label: str, names: Names) -> str:
    """A table's or a figure's label, such as "young, new − old", with a name for each part."""
    if names.of(label) != label:
        return names.of(label)
    return "".join(_name(part, names) for part in _JOINTS.split(label))


def _name(label: str, names: Names) -> str:
    """A cell such as inc_high has its own name, or else those of its levels."""
    levels = label.split("_")
    if names.of(label) != label or levels == list(map(names.of, levels)):
        return names.of(label)
    return ", ".join(map(names.of, levels))
