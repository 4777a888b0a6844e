"""YAML as plain text values with their lines: `007` stays `007`, and `no` stays `no`."""

import re
from typing import Any

import yaml

from monitor.keys import Bare, Location, Problem
from monitor.plan.syntax import BACKSLASH, CURLY, QUOTE, NotYaml, explain

_MAX_DEPTH = 20
_PATHS = ("folder", "path", "state", "files", "ignore", "file", "filename", "pattern")


class Document:
    """A study file's values, the line of each, and faults that only its layout shows."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lines: dict[Location, int] = {}
        self.problems: list[Problem] = []
        root = _compose(text)
        if not isinstance(root, yaml.MappingNode):
            raise NotYaml(
                1,
                "this is not a study file, which has the keys study, folder, data, analysis and "
                "stopping. `seqmon init` writes one.",
            )
        self._entries = root.value
        self.values: dict[str, Any] = self._convert(root, ())

    def _convert(self, node: yaml.Node, where: Location) -> Any:
        if isinstance(node, yaml.ScalarNode):
            if fault := _fault(node, where):
                self.problems.append((where, fault))
            return node.value if node.style else Bare(node.value)
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self.lines[*where, index] = item.start_mark.line + 1
            return [self._convert(item, (*where, i)) for i, item in enumerate(node.value)]
        assert isinstance(node, yaml.MappingNode)
        values: dict[str, Any] = {}
        for name, value in node.value:
            line = name.start_mark.line + 1
            if not isinstance(name, yaml.ScalarNode):
                raise NotYaml(line, f"a key must be a word. {QUOTE}")
            here = (*where, name.value)
            if name.value in values:
                self.problems.append((here, f"is also on line {self.lines[here]}. Keep one."))
            self.lines[here] = line
            if fault := _fault(name, where):
                self.problems.append((here, fault))
            if node.flow_style and _blank(value) and ":" in name.value:
                self.problems.append((where, "needs a space after each colon."))
            elif node.flow_style and _blank(value) and values:
                # The comma that was meant to be inside the value before has ended it.
                fix = "For several values, use brackets: [a, b]."
                if name.value.isdigit():
                    fix = f"Write decimals with a point: 0.5. {fix}"
                self.problems.append(((*where, list(values)[-1]), f"has a comma. {fix}"))
            elif where or not _blank(value):  # a section may be commented out below its heading
                values[name.value] = self._convert(value, here)
        return values

    def excerpt(self, keys: tuple[str, ...]) -> str:
        """These top-level keys as written, without the comments that follow them."""
        pieces = []
        for name, node in self._entries:
            if name.value in keys:
                while isinstance(node, yaml.CollectionNode) and not node.flow_style:
                    last = node.value[-1]
                    node = last[1] if isinstance(last, tuple) else last
                start = name.start_mark
                pieces.append(" " * start.column + self.text[start.index : node.end_mark.index])
        return "\n\n".join(piece.rstrip() for piece in pieces) + "\n"


def _fault(node: yaml.ScalarNode, where: Location) -> str | None:
    if _blank(node):
        return "has no value. Give one, indent the lines that belong to it, or remove the key."
    if not node.style and node.value[0] in CURLY:
        return 'is in curly quotes. Use straight ones: "...".'
    if re.search("[\ud800-\udfff]", node.value):
        return "has an escape that is not a character."
    # In "data\new", YAML takes \n for a line break.
    escaped = node.style == '"' and re.search("[\x01-\x1f\x85\u2028\u2029]", node.value)
    return BACKSLASH if escaped and any(step in _PATHS for step in where[-2:]) else None


def _blank(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.value and not node.style


def _compose(text: str) -> yaml.Node | None:
    if odd := re.search(r"^ *\u00a0|:\u00a0", text, re.MULTILINE):
        line = text.count("\n", 0, odd.start()) + 1
        raise NotYaml(line, "has no-break spaces, as pasted text often does. Retype the spaces.")
    try:
        _screen(text)
        node: yaml.Node | None = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        raise explain(error, text) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise NotYaml(line, "has a control character. Save the file as plain text.") from None
    except (ValueError, OverflowError):
        raise NotYaml(1, "a backslash in double quotes is faulty. Use single quotes.") from None
    return node


def _screen(text: str) -> None:
    """Refuses aliases, tags and deep nesting before anything is built from them."""
    depth = 0
    for event in yaml.parse(text, Loader=yaml.BaseLoader):
        line = event.start_mark.line + 1 if event.start_mark else 1
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            raise NotYaml(line, "is nested too deeply for a study file.")
        if getattr(event, "anchor", None) or getattr(event, "tag", None):
            message = f"YAML aliases and tags are not allowed: write the value out. {QUOTE}"
            raise NotYaml(line, message)
