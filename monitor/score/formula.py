"""Formulas over columns. They are parsed into a small tree and never run as Python."""

import ast
import math
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from monitor.keys import Text, nearest
from monitor.score.foreign_signs import foreign_sign

_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**", ast.Mod: "%",
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
    ast.And: "and", ast.Or: "or", ast.Not: "not", ast.USub: "negative",
}  # fmt: skip
# Each function with its least and greatest number of arguments, and an example.
_FUNCTIONS: dict[str, tuple[int, float, str]] = {
    "abs": (1, 1, "abs(x)"),
    "log": (1, 1, "log(x)"),
    "log10": (1, 1, "log10(x)"),
    "sqrt": (1, 1, "sqrt(x)"),
    "min": (1, math.inf, "min(x, 60)"),
    "max": (1, math.inf, "max(x, 0)"),
    "coalesce": (2, math.inf, "coalesce(offline, live)"),
    "days": (2, 2, "days(born, tested)"),
    "lag": (1, 2, "lag(x, 1, where=task == 'response')"),
    "mean": (1, 1, "mean(x, where=phase == 'test')"),
    "median": (1, 1, "median(x, where=phase == 'test')"),
    "sd": (1, 1, "sd(x, where=phase == 'test')"),
    "sum": (1, 1, "sum(x, where=phase == 'test')"),
    "count": (0, 1, "count(where=phase == 'test')"),
}
_OF_ALL_ROWS = {"min": "lowest", "max": "highest"}  # what these mean with a single argument
AGGREGATES = frozenset(["mean", "median", "sd", "sum", "count", *_OF_ALL_ROWS.values()])
# Quoted text, a number, a name in backticks, or a plain name (PsychoPy's have dots in them).
_TOKEN = re.compile(
    r"""("[^"]*"|'[^']*')|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|`([^`]+)`|([^\W\d][\w.]*)"""
)
_CALLED, _ASSIGNED = re.compile(r"\s*\("), re.compile(r"\s*=(?!=)")
_ALLOWED = (
    "Use column names (in `backticks` if they hold spaces or signs), numbers, + - * / ** %, "
    'comparisons such as key == "left", and, or, not, functions and parentheses.'
)
_LONGEST, DEEPEST = 2000, 100


class _NotAllowed(Exception):
    """Python can parse it, but it is no formula."""


class Node(NamedTuple):
    """An operator or function with its operands, or a leaf: a "column", "text" or "number"."""

    kind: str
    operands: tuple["Node", ...] = ()
    text: str = ""  # of a leaf; for lag, how many rows
    where: "Node | None" = None

    @property
    def is_label(self) -> bool:
        """Whether this passes cells on as they are, so that it may be a word."""
        if self.kind in ("lag", "coalesce"):
            return all(operand.is_label for operand in self.operands)
        return self.kind in ("column", "text", "number")

    @property
    def compares_labels(self) -> bool:
        """Whether this is == or != between plain cells and constants, which may be words."""
        return self.kind in ("==", "!=") and all(side.is_label for side in self.operands)

    @property
    def is_test(self) -> bool:
        """Whether this is true or false, and not just any number."""
        return self.kind in ("==", "!=", "<", "<=", ">", ">=", "and", "or", "not")

    @property
    def parts(self) -> tuple["Node", ...]:
        """The operands, and any `where`."""
        return (*self.operands, self.where) if self.where else self.operands

    def walk(self) -> Iterator["Node"]:
        """This node and all within it, from left to right."""
        yield self
        for part in self.parts:
            yield from part.walk()

    def sources(self) -> list["Node"]:
        """The leaves whose cells a label is taken from."""
        if self.operands:
            return [leaf for operand in self.operands for leaf in operand.sources()]
        return [self]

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
        if len(set(powers)) > 1 or (self.kind in ("**", "log", "log10", "sqrt") and powers[0]):
            return None
        return powers[0] if self.kind in KEEPS_UNIT else 0


KEEPS_UNIT = frozenset(["+", "-", "%", "abs", "negative", "min", "max", "coalesce", "lag"])


@dataclass(frozen=True)
class Formula:
    """A parsed formula and the columns that it reads."""

    root: Node
    columns: tuple[str, ...]

    def named_labels(self) -> Iterator[tuple[str, str]]:
        """Each column that is compared with quoted text, and that text."""
        for node in self.root.walk():
            if node.compares_labels:
                leaves = node.sources()
                for column in (leaf for leaf in leaves if leaf.kind == "column"):
                    yield from ((column.text, leaf.text) for leaf in leaves if leaf.kind == "text")


@lru_cache(maxsize=1024)
def parse_formula(text: str) -> Formula:
    """Parse `text`, or raise ValueError with what is wrong and what is allowed."""
    if len(text) > _LONGEST:
        raise ValueError(f"The formula is longer than {_LONGEST} characters.")
    leaves: dict[str, Node] = {}

    def stand_in(token: re.Match[str]) -> str:
        quoted, column, word = token[1], token[2] or token[3], token[3]
        if word in ("and", "or", "not"):
            return token[0]
        if word and _CALLED.match(text, token.end()):
            return _function(word)
        if word and _ASSIGNED.match(text, token.end()):
            if word not in ("where", "k"):
                raise ValueError(f"The formula has `{word[:40]} =`. To compare, write ==.")
            return word
        kind = "text" if quoted else "column" if column else "number"
        name = f"v{len(leaves)}"
        leaves[name] = Node(kind, text=quoted[1:-1] if quoted else column or token[0])
        return f" {name} "

    source = " ".join(_TOKEN.sub(stand_in, text).split())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.replace("#", "?"), mode="eval")  # no silent comments
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ValueError(_slip(text) or f"The formula cannot be read. {_ALLOWED}") from None
    try:
        root = _convert(tree.body, leaves, 0)
    except _NotAllowed:
        general = f"The formula holds something that is not allowed. {_ALLOWED}"
        raise ValueError(_slip(text) or general) from None
    columns = tuple(dict.fromkeys(node.text for node in root.walk() if node.kind == "column"))
    if not columns and not any(node.kind == "count" for node in root.walk()):
        raise ValueError(f"The formula names no column. {_ALLOWED}")
    _check_leaves(root, may_be_text=True)
    return Formula(root, columns)


def _slip(text: str) -> str | None:
    """The first sign from another language or a word processor, with what to write for it."""
    return foreign_sign(_TOKEN.sub(lambda x: "name" if x[1] or x[2] else x[0], text))


def _function(name: str) -> str:
    if name in _FUNCTIONS:
        return name
    if meant := nearest(name, _FUNCTIONS):
        raise ValueError(
            f"The formula calls {name[:40]}(), which is unknown. Did you mean {meant}()?"
        )
    hint = "If it is part of a column's name, put the whole name in `backticks`. "
    hint += f"The functions are {', '.join(_FUNCTIONS)}."
    raise ValueError(f"The formula calls {name[:40]}(), which is unknown. {hint}")


def _convert(node: ast.expr, leaves: dict[str, Node], depth: int) -> Node:
    if depth > DEEPEST:
        raise ValueError(f"The formula has more than {DEEPEST} steps inside one another.")

    def inner(operand: ast.expr) -> Node:
        return _convert(operand, leaves, depth + 1)

    match node:
        case ast.Name(id=name) if name in leaves:
            return leaves[name]
        case ast.UnaryOp(op=ast.UAdd()):
            return inner(node.operand)
        case ast.UnaryOp() if type(node.op) in _OPERATORS:
            return Node(_OPERATORS[type(node.op)], (inner(node.operand),))
        case ast.BinOp() if type(node.op) in _OPERATORS:
            return Node(_OPERATORS[type(node.op)], (inner(node.left), inner(node.right)))
        case ast.BoolOp():
            return Node(_OPERATORS[type(node.op)], tuple(map(inner, node.values)))
        case ast.Call(func=ast.Name(id=name)) if name in _FUNCTIONS:
            named = [(keyword.arg, inner(keyword.value)) for keyword in node.keywords]
            return _call(name, list(map(inner, node.args)), named)
        case ast.Compare() if all(type(op) in _OPERATORS for op in node.ops):
            sides = list(map(inner, [node.left, *node.comparators]))
            steps = zip(node.ops, sides, sides[1:], strict=False)
            parts = tuple(Node(_OPERATORS[type(op)], (left, right)) for op, left, right in steps)
            if len(parts) > 1 and any(len(list(side.walk())) > DEEPEST for side in sides):
                raise ValueError("The formula has too much inside a chain of comparisons.")
            return parts[0] if len(parts) == 1 else Node("and", parts)
    raise _NotAllowed


def _call(name: str, arguments: list[Node], named: list[tuple[str | None, Node]]) -> Node:
    least, most, example = _FUNCTIONS[name]
    kind = _OF_ALL_ROWS.get(name, name) if len(arguments) == 1 else name
    options = dict(named)
    takes = {"k", "where"} if kind == "lag" else {"where"} if kind in AGGREGATES else set()
    wrong = ValueError(f"The formula uses {name}() wrongly. Write it like {example}.")
    if len(options) < len(named) or not options.keys() <= takes:
        raise wrong
    arguments = [*arguments, options["k"]] if "k" in options else arguments
    if not least <= len(arguments) <= most:
        raise wrong
    if kind != "lag":
        return Node(kind, tuple(arguments), where=options.get("where"))
    back = arguments[1] if len(arguments) > 1 else Node("number", text="1")
    if back.kind != "number" or not re.fullmatch("[1-9][0-9]{0,5}", back.text):
        raise wrong
    return Node(kind, (arguments[0],), back.text, options.get("where"))


def _check_leaves(node: Node, may_be_text: bool) -> None:
    if node.kind == "text" and not may_be_text:
        raise ValueError("Text in quotes can only be compared with a column, by == or !=.")
    if node.kind == "number" and not math.isfinite(float(node.text)):
        raise ValueError("A number in the formula is too large.")
    if node.kind == "days" and not all(side.is_label for side in node.operands):
        raise ValueError("The formula gives days() a calculation. It takes two dates.")
    texts = node.compares_labels or node.kind == "days" or (may_be_text and node.is_label)
    for operand in node.operands:
        _check_leaves(operand, texts)
    if node.where:
        _check_leaves(node.where, may_be_text=False)


def of_a_row(text: str) -> str:
    """The formula, if it has a value in each row. Raises ValueError if not."""
    if any(node.kind in AGGREGATES for node in parse_formula(text).root.walk()):
        raise ValueError(
            "The formula has a summary of all rows, such as mean(), which only `require`, "
            "`finished` and `outliers.of` take. For a value near the mean, see `trim`."
        )
    return text


def _is_share_beyond_one(node: Node) -> bool:
    sides = node.operands if node.is_test and node.kind not in ("and", "or") else ()
    share = any(side.kind == "mean" and side.operands[0].is_test for side in sides)
    return share and any(side.kind == "number" and float(side.text) > 1 for side in sides)


def _of_a_participant(text: str) -> str:
    def check(node: Node, summarised: bool) -> None:
        if node.kind in AGGREGATES and summarised:
            raise ValueError("The formula has one summary, such as mean(), inside another.")
        if node.kind == "lag" and not summarised:
            raise ValueError("The formula has lag() outside a summary such as mean() or count().")
        if node.kind == "count" and any(operand.is_test for operand in node.operands):
            raise ValueError(
                "count() of a comparison counts every row that has an answer, true or false. For "
                "the true ones, write it like count(where=correct == 1)."
            )
        if _is_share_beyond_one(node):
            raise ValueError(
                "mean() of a comparison is a share from 0 to 1, so this can only come out one way. "
                "For 20%, write 0.2."
            )
        for part in node.parts:
            check(part, summarised or node.kind in AGGREGATES)

    check(parse_formula(text).root, summarised=False)
    return text


RowFormula = Annotated[Text, AfterValidator(of_a_row)]  # has a value in each row
ParticipantFormula = Annotated[Text, AfterValidator(_of_a_participant)]  # one for all their rows
