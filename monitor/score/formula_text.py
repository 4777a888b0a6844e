"""Names and formulas in words, for sentences that a preregistration or a paper can use.

Those sentences keep to the verbs is, are, has and have, and put the user's own words in curly
quotes, so that a report can put them in the past tense and swap in the study's own names.
"""

from collections.abc import Iterable

from monitor.keys import listed, quoted
from monitor.numerals import label_key
from monitor.score.formula import Node, parse_formula

# Each operator with its words, and how tightly it binds.
_BETWEEN = {
    "or": ("or", 1), "and": ("and", 2), "==": ("is", 4), "!=": ("is not", 4),
    "<": ("is below", 4), "<=": ("is at most", 4), ">": ("is above", 4), ">=": ("is at least", 4),
    "+": ("plus", 5), "-": ("minus", 5), "*": ("times", 6), "/": ("divided by", 6),
    "%": ("modulo", 6), "**": ("to the power of", 7),
}  # fmt: skip
_BEFORE = {
    "not": "it is not so that", "negative": "minus", "abs": "the absolute value of",
    "log": "the natural logarithm of", "log10": "the base-10 logarithm of",
    "sqrt": "the square root of", "min": "the smallest of", "max": "the largest of",
    "coalesce": "the first available of", "days": "the number of days between",
    "mean": "the mean of", "median": "the median of", "sd": "the SD of", "sum": "the sum of",
    "lowest": "the lowest", "highest": "the highest", "count": "the number of entries in",
}  # fmt: skip
_TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_TIGHTEST = 9


def named(*words: str) -> str:
    """The user's own words, in quotes and as a list."""
    return quoted(words)


def any_of(labels: Iterable[str]) -> str:
    """Labels as alternatives."""
    words = (x if isinstance(label_key(x), float) else named(x) if x else "empty" for x in labels)
    return listed(words, "or")


def in_words(formula: str) -> str:
    """A formula as a phrase, such as: “offset” minus “onset”."""
    return _phrase(parse_formula(formula).root, 0)


def wheres_in_words(root: Node) -> str:
    """The `where=` of every function in a part of a formula, as alternatives; empty if none."""
    wheres = dict.fromkeys(_phrase(node.where, 0) for node in root.walk() if node.where)
    return "; or ".join(wheres)


def why_no_value(formula: str) -> str:
    """What can leave a participant's formula without a value, and what to do."""
    parsed = parse_formula(formula)
    lacking = f"an entry in {listed(parsed.columns or ['a row'], 'or')} is missing"
    if wheres := wheres_in_words(parsed.root):
        return (
            f"either no row of theirs meets its `where=` ({wheres}), or {lacking}. Correct the "
            "`where=`, fill the entry in, or exclude the participant."
        )
    return f"{lacking}. Fill it in, or exclude the participant."


def _phrase(node: Node, around: int) -> str:
    """In parentheses if what is `around` it binds more tightly."""
    if node.kind in ("column", "text", "number"):
        return node.text if node.kind == "number" else any_of([node.text])
    node = _limit_last(node)
    if node.kind == "and" and (between := _range(node)):
        text, binding = between, _BETWEEN["and"][1]
    elif node.kind in _BETWEEN:
        word, binding = _BETWEEN[node.kind]
        # Words show no precedence, so a calculation within another always has parentheses.
        inside = _TIGHTEST if binding >= _BETWEEN["+"][1] else binding + 1
        first, *rest = node.operands
        in_a_row = first.kind == node.kind and node.kind in ("+", "*")
        sides = [
            _phrase(first, binding if in_a_row else inside),
            *(_phrase(x, inside) for x in rest),
        ]
        text = f" {word} ".join(sides)
    else:
        text, binding = "the number of rows", 3 if node.kind == "not" else 5
        if operands := [_phrase(operand, _TIGHTEST) for operand in node.operands]:
            text = f"{_BEFORE.get(node.kind, '')} {listed(operands)}".strip()
        if node.kind == "lag":
            text += " in the row before" if node.text == "1" else f" {node.text} rows before"
        if node.where:
            among = "among rows where" if node.operands else "where"
            text += f" ({among} {_phrase(node.where, 0)})"
    return f"({text})" if binding < around else text


def _limit_last(node: Node) -> Node:
    """`180 <= age` as `age >= 180`, which is how people say it."""
    if node.kind in _TURNED and node.operands[0].kind == "number":
        return Node(_TURNED[node.kind], node.operands[::-1])
    return node


def _range(node: Node) -> str | None:
    """Limits on one thing, which is then named once: “age” is at least 6 and at most 9."""
    first, *rest = tests = list(map(_limit_last, node.operands))
    if not all(x.kind in _TURNED and x.operands[0] == first.operands[0] for x in tests):
        return None
    inside = _BETWEEN[first.kind][1] + 1
    limits = (
        f"{_BETWEEN[x.kind][0].removeprefix('is ')} {_phrase(x.operands[1], inside)}" for x in rest
    )
    return " and ".join([_phrase(first, 0), *limits])
