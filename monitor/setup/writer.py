"""A tree of values as a commented study file, new or edited in place."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import yaml
from pydantic.fields import FieldInfo

from monitor.plan.document import Document
from monitor.plan.error_messages import keys_of, section_of
from monitor.plan.schema import Plan
from monitor.plan.settings import Settings

Tree = Mapping[str, Any]  # the study file's keys, with texts, numbers, lists and further trees
Fields = Mapping[str, FieldInfo]

_WIDTH = 100
_PLAIN = re.compile(r"-?\w[\w./+-]*(?: \w[\w./+-]*)*")
_SPAN = re.compile(r"[\d.]+ *(?:-|to) *[\d.]+")  # unquoted, it is refused as a mistyped limit
_OPENING = """\
# A seqmon study. `data`, `analysis`, `stopping` and `blind` are the preregistered plan,
# which locks when the first participant counts.
"""


def write_study(values: Tree, examples: Mapping[str, Tree] | None = None) -> str:
    """The study file, with each key's description above it.

    `examples` are further keys, by section ("" for the top level), that are written as comments.
    """
    fields, examples = keys_of(Settings, Plan), examples or {}
    lines = []
    for name, value in values.items():
        entry = _entry(name, value, fields, 0)
        if name in examples:
            entry += _commented(examples[name], value, _fields_of(fields, name), 2)
        lines += ["", *entry] if isinstance(value, Mapping | list) else entry
    if "" in examples:
        lines += ["", *_commented(examples[""], values, fields, 0)]
    return _OPENING + "\n" + "\n".join(lines) + "\n"


def _commented(examples: Tree, given: Tree, fields: Fields, indent: int) -> list[str]:
    margin, lines = " " * indent, []
    for name, value in examples.items():
        if name not in given:
            lines += ["", *_description(name, fields, indent)]
            lines += [f"{margin}# {line[indent:]}" for line in _entry(name, value, {}, indent)]
    return lines


def _fields_of(fields: Fields, name: str) -> Fields:
    section = section_of(fields[name].annotation) if name in fields else None
    return keys_of(section) if section else {}


def _description(name: str, fields: Fields, indent: int) -> list[str]:
    text, margin = (fields[name].description or "") if name in fields else "", " " * indent + "# "
    return textwrap.wrap(text, _WIDTH, initial_indent=margin, subsequent_indent=margin)


def _entry(name: str, value: Any, fields: Fields, indent: int) -> list[str]:
    """One key. What is below the sections goes on one line if it fits."""
    start, inner = f"{' ' * indent}{_scalar(name)}:", _fields_of(fields, name) if not indent else {}
    line = f"{start} {_flow(value)}"
    lines = _description(name, fields, indent)
    if not value or (indent and len(line) <= _WIDTH):
        return [*lines, line]
    if isinstance(value, Mapping):
        below = [line for key in value for line in _entry(key, value[key], inner, indent + 2)]
    elif isinstance(value, list | tuple) and all(isinstance(item, Mapping) for item in value):
        below = [line for item in value for line in _item(item, indent + 2)]
    else:
        return [*lines, line]
    return [*lines, start, *below]


def _item(item: Tree, indent: int) -> list[str]:
    if len(line := f"{' ' * indent}- {_flow(item)}") <= _WIDTH:
        return [line]
    first, *rest = (line for key in item for line in _entry(key, item[key], {}, indent + 2))
    return [f"{' ' * indent}- {first.lstrip()}", *rest]


def _flow(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_scalar(k)}: {_flow(item)}" for k, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flow, value)) + "]"
    return _scalar(value)


def _scalar(value: Any) -> str:
    """One YAML value, whatever it holds."""
    text: str = _as_read(value)
    if _PLAIN.fullmatch(text) and not _SPAN.fullmatch(text):
        return text
    escaped = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in escaped)


def _as_read(value: Any) -> Any:
    """The value as it comes back from a study file, in which every scalar is text."""
    if isinstance(value, Mapping):
        return {str(key): _as_read(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_read(item) for item in value]
    return str(value).lower() if isinstance(value, bool) or value is None else str(value)


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


def edit_study(text: str, values: Tree) -> str:
    """The study file with these values. Only the keys that differ change; comments stay."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n") + "\n"
    old, new = Document(text).values, _as_read(values)
    root = yaml.compose(text, Loader=yaml.BaseLoader)
    if old == new:
        return text
    if not isinstance(root, yaml.MappingNode) or root.flow_style or not new:
        return write_study(values)
    edits = list(_edits(text, root, old, new, keys_of(Settings, Plan)))
    in_order = sorted(edits, key=lambda edit: (edit.start, edit.end))
    for start, end, replacement in in_order[::-1]:
        text = text[:start] + replacement + text[end:]
    return text


def _edits(text: str, node: yaml.Node, old: Tree, new: Tree, fields: Fields) -> Iterator[_Edit]:
    """The changes to one mapping that has a key on each line."""
    indent = node.value[0][0].start_mark.column
    for key, value in node.value:
        name, start, end = key.value, key.start_mark.index, _end(value)
        if name in new and new[name] == old.get(name):
            continue
        if name not in new:
            if name in old:
                yield _Edit(start - indent, _line_end(text, end), "")
        elif parts := _parts(value, old.get(name), new[name]):
            for part in parts:
                yield from _edits(text, *part, _fields_of(fields, name))
        else:
            yield _Edit(start, end, "\n".join(_entry(name, new[name], {}, indent)).lstrip())
    present = {key.value for key, _ in node.value}
    added = [line for k in new if k not in present for line in _entry(k, new[k], fields, indent)]
    if added:
        below = _line_end(text, _end(node))
        yield _Edit(below, below, "\n".join(added) + "\n")


def _parts(node: yaml.Node, old: Any, new: Any) -> Sequence[tuple[yaml.Node, Tree, Tree]]:
    """The mappings in a value that can be edited key by key; none if it must be rewritten."""
    if not isinstance(node, yaml.CollectionNode) or node.flow_style or type(old) is not type(new):
        return []
    if isinstance(old, dict):
        return [(node, old, new)] if new else []
    if len(old) != len(new):
        return []
    changed = [part for part in zip(node.value, old, new, strict=True) if part[1] != part[2]]
    for item, before, after in changed:
        # An item's first key shares its line with the dash.
        if not isinstance(before, dict) or not _parts(item, before, after):
            return []
        if item.value[0][0].value not in after:
            return []
    return changed


def _end(node: yaml.Node) -> int:
    """Where a value's own text ends, before any comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        last = node.value[-1]
        node = last[1] if isinstance(last, tuple) else last
    is_block_text = isinstance(node, yaml.ScalarNode) and node.style in ("|", ">")
    return int(node.end_mark.index) - (node.end_mark.column + 1 if is_block_text else 0)


def _line_end(text: str, at: int) -> int:
    return text.index("\n", at) + 1
