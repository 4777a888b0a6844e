"""YAML as plain text values with their lines: `007` stays `007`, and `no` stays `no`."""

import re
from typing import Any

import yaml

from monitor.protocol.base import Location, Problem

_MAX_DEPTH = 20
_QUOTE = 'Put quotes around a value that begins with * & ! % @ or holds { } or ": ", as in "*.csv".'


class NotYaml(Exception):
    """The text cannot be parsed. The message never quotes the text, which may hold a password."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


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
            if _blank(node):
                self.problems.append((where, "has no value. Give one, or remove the key."))
            elif not node.style and node.value[0] in "\u201c\u201d\u201e\u2018\u2019":
                self.problems.append((where, 'is in curly quotes. Use straight ones: "...".'))
            elif re.search("[\ud800-\udfff]", node.value):
                self.problems.append((where, "has an escape that is not a character."))
            return node.value
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self.lines[*where, index] = item.start_mark.line + 1
            return [self._convert(item, (*where, i)) for i, item in enumerate(node.value)]
        assert isinstance(node, yaml.MappingNode)
        values = {}
        for name, value in node.value:
            line = name.start_mark.line + 1
            if not isinstance(name, yaml.ScalarNode):
                raise NotYaml(line, f"a key must be a word. {_QUOTE}")
            here = (*where, name.value)
            if name.value in values:
                self.problems.append((here, f"is also on line {self.lines[here]}. Keep one."))
            self.lines[here] = line
            if node.flow_style and _blank(value) and name.value.isdigit():
                self.problems.append((here, "follows a comma. Write decimals with a point: 0.5."))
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
        raise _explain(error, text) from None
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
            message = f"YAML aliases and tags are not allowed: write the value out. {_QUOTE}"
            raise NotYaml(line, message)


def _explain(error: yaml.MarkedYAMLError, text: str) -> NotYaml:
    problem, context = error.problem or "", error.context or ""
    unclosed = any(word in context for word in ("flow", "quoted", "simple key"))
    mark = (unclosed and error.context_mark) or error.problem_mark
    if "'`'" in problem:
        message = "has a backtick. Remove Markdown fences, and put quotes around a formula."
    elif "'\\t'" in problem:
        message = "has a tab. Use spaces."
    elif "escape" in problem:
        message = "has a backslash in double quotes. Use single quotes, or / in a path."
    elif "document" in context:
        message = "begins a second document. Keep one study in each file."
    elif "simple key" in context:
        message = "expected `key: value`, with a space after the colon."
    elif unclosed:
        message = f"a bracket or quote opened here is not closed properly. {_QUOTE}"
    elif "block" in context or "not allowed here" in problem:
        message = (
            "does not line up with the keys around it, or a colon here or just above lacks its "
            f"space. {_QUOTE}"
        )
    else:
        message = f"is not valid YAML. {_QUOTE}"
    return NotYaml(min(mark.line + 1, len(text.splitlines())) if mark else 1, message)
