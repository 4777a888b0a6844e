"""Formulas over columns. They are parsed into a small tree and never run as Python."""

import ast
import math
import re
import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**", ast.Mod: "%",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.And: "and", ast.Or: "or", ast.Not: "not", ast.USub: "negative",
}  # fmt: skip
# Quoted text, a number, a name in backticks, or a plain name (PsychoPy's have dots in them).
_TOKEN = re.compile(
    r"""("[^"]*"|'[^']*')|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|`([^`]+)`|([^\W\d][\w.]*)"""
)
_ALLOWED = (
    "Use column names (in `backticks` if they hold spaces or signs), numbers, + - * / ** %, "
    'comparisons such as key == "left", and, or, not, abs() and parentheses.'
)
_LONGEST, _DEEPEST = 2000, 100


class Node(NamedTuple):
    """An operator with its operands, or a leaf: a "column", "text" or "number"."""

    kind: str
    operands: tuple["Node", ...] = ()
    text: str = ""

    @property
    def compares_labels(self) -> bool:
        """Whether this is == or != between plain cells and constants, which may be words."""
        return self.kind in ("==", "!=") and not any(side.operands for side in self.operands)

    @property
    def unit_power(self) -> int | None:
        """1 if a change of the columns' unit scales the result, 0 if it leaves it, else None."""
        if not self.operands or self.compares_labels:
            return int(self.kind == "column")
        powers = [power for side in self.operands if (power := side.unit_power) is not None]
        if len(powers) < len(self.operands):
            return None
        if self.kind in ("*", "/"):
            power = powers[0] + (powers[1] if self.kind == "*" else -powers[1])
            return power if power in (0, 1) else None
        if len(set(powers)) > 1 or (self.kind == "**" and powers[0]):
            return None
        return powers[0] if self.kind in ("+", "-", "%", "abs", "negative") else 0


@dataclass(frozen=True)
class Formula:
    """A parsed formula and the columns that it reads."""

    root: Node
    columns: tuple[str, ...]


@lru_cache(maxsize=256)
def parse_formula(text: str) -> Formula:
    """Parse `text`, or raise ValueError with what is wrong and what is allowed."""
    if len(text) > _LONGEST:
        raise ValueError(f"The formula is longer than {_LONGEST} characters.")
    leaves: dict[str, Node] = {}

    def stand_in(token: re.Match[str]) -> str:
        quoted, column = token[1], token[2] or token[3]
        called = token[3] == "abs" and text[token.end() :].lstrip().startswith("(")
        if token[3] in ("and", "or", "not") or called:
            return token[0]
        kind = "text" if quoted else "column" if column else "number"
        name = f"v{len(leaves)}"
        leaves[name] = Node(kind, text=quoted[1:-1] if quoted else column or token[0])
        return f" {name} "

    source = " ".join(_TOKEN.sub(stand_in, text).split())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.replace("#", "?"), mode="eval")  # no silent comments
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(f"The formula cannot be read. {_ALLOWED}") from None
    root = _convert(tree.body, leaves, 0)
    columns = tuple(dict.fromkeys(leaf.text for leaf in leaves.values() if leaf.kind == "column"))
    if not columns:
        raise ValueError(f"The formula names no column. {_ALLOWED}")
    _check_leaves(root)
    return Formula(root, columns)


def _convert(node: ast.expr, leaves: dict[str, Node], depth: int) -> Node:
    if depth > _DEEPEST:
        raise ValueError(f"The formula has more than {_DEEPEST} steps inside one another.")

    def apply(kind: str, *operands: ast.expr) -> Node:
        return Node(kind, tuple(_convert(operand, leaves, depth + 1) for operand in operands))

    match node:
        case ast.Name(id=name) if name in leaves:
            return leaves[name]
        case ast.UnaryOp(op=ast.UAdd()):
            return _convert(node.operand, leaves, depth + 1)
        case ast.UnaryOp() if type(node.op) in _OPERATORS:
            return apply(_OPERATORS[type(node.op)], node.operand)
        case ast.BinOp() if type(node.op) in _OPERATORS:
            return apply(_OPERATORS[type(node.op)], node.left, node.right)
        case ast.BoolOp():
            return apply(_OPERATORS[type(node.op)], *node.values)
        case ast.Call(func=ast.Name(id="abs"), args=[argument], keywords=[]):
            return apply("abs", argument)
        case ast.Compare() if all(type(op) in _OPERATORS for op in node.ops):
            steps = zip(node.ops, [node.left, *node.comparators], node.comparators, strict=False)
            parts = tuple(apply(_OPERATORS[type(op)], left, right) for op, left, right in steps)
            return parts[0] if len(parts) == 1 else Node("and", parts)
    raise ValueError(f"The formula holds something that is not allowed. {_ALLOWED}")


def _check_leaves(node: Node) -> None:
    if node.kind == "text":
        raise ValueError("Text in quotes can only be compared with a column, by == or !=.")
    if node.kind == "number" and not math.isfinite(float(node.text)):
        raise ValueError("A number in the formula is too large.")
    if not node.compares_labels:
        for operand in node.operands:
            _check_leaves(operand)
