"""The rules of style that generated prose follows: numbers, symbols, tense and Markdown.

A user's own words stand in curly quotes, in every sentence that a plan's parts give of themselves.
Nothing here changes what is inside such quotes, except to give it the study's own name.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial

from monitor.output.naming import QUOTED, named
from monitor.output.phrases import printable
from monitor.plan.describe import describe, describe_stopping
from monitor.plan.schema import Plan
from monitor.plan.settings import Names
from monitor.text import fold

_PAST = {
    "is": "was", "are": "were", "has": "had", "have": "had", "does": "did", "do": "did",
    "can": "could", "cannot": "could not", "must": "had to",
}  # fmt: skip
_VERB = re.compile(rf"\b(?<!to )(?<!must )(?<!can )(?<!not )({'|'.join(_PAST)})\b")
_IS = re.compile(r"\b(is|are)\b")
_CONDITION = re.compile(r"(\b(?:if|provided that) .*?)(?=, | and for |\.(?: |$))")
_SUBSCRIPTED = re.compile(r"\b(BF|H|log)(10|01|0|1)\b")
_EXPONENT = re.compile(r"\b(\d+(?:\.\d+)?)e\+?([-−]?)0*(\d+)\b")
_LARGE = re.compile(r"(?<![\w.,])\d{5,}\b(?!\.\d)")
_HYPHEN_AS_MINUS = re.compile(r"(?<=[ (\[])-(?=\.?\d)")
_DOWN = str.maketrans("01", "₀₁")
_UP = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_SYMBOLS = re.compile(
    r"(?<![\w\\])([trF](?=\(\d)|t(?= (?:test|dist))|(?:n|dz?|M|SE)(?= = )|SD(?=s?\b)|d(?=, the))"
)


def were(n: int) -> str:
    """The verb for so many."""
    return "was" if n == 1 else "were"


def quote(text: str) -> str:
    """Someone's words, to stand inside a sentence."""
    return f"“{re.sub('[“”]', chr(39), text).rstrip('.')}”"


def _outside_quotes(text: str, change: Callable[[str], str]) -> str:
    pieces = QUOTED.split(text)
    pieces[::2] = map(change, pieces[::2])
    return "".join(pieces)


def past(text: str) -> str:
    """A description of the plan, put in the past tense. Descriptions use only these verbs."""
    return _outside_quotes(text, lambda piece: _VERB.sub(lambda verb: _PAST[verb[0]], piece))


def _intended(rule: str) -> str:
    """A rule in the past tense, so that it cannot be taken for what happened: "was to be"."""
    clauses = _CONDITION.split(rule)
    for place in range(0, len(clauses), 2):
        clauses[place] = _outside_quotes(clauses[place], partial(_IS.sub, r"\g<0> to be"))
    return past("".join(clauses))


def typeset(text: str) -> str:
    """`text` for print: BF₁₀, H₁, 125,000 and 2.46 × 10⁸."""

    def power(match: re.Match[str]) -> str:
        factor = "" if match[1] == "1" else f"{match[1]} × "
        return f"{factor}10{(match[2] + match[3]).translate(_UP)}"

    def change(piece: str) -> str:
        piece = _HYPHEN_AS_MINUS.sub("−", piece)
        piece = _SUBSCRIPTED.sub(lambda match: match[1] + match[2].translate(_DOWN), piece)
        return _EXPONENT.sub(power, _LARGE.sub(lambda match: f"{int(match[0]):,}", piece))

    return _outside_quotes(text, change)


def literal(text: str) -> str:
    """`text` such that Markdown shows it as it is."""
    return re.sub(r"[\\`*_<>|$~@&]|\](?=[(\[])|^#", r"\\\g<0>", printable(text))


def markdown(text: str) -> str:
    """A paragraph of plain text as Markdown, typeset, with statistical symbols in italics."""
    return _outside_quotes(literal(typeset(text)), lambda piece: _SYMBOLS.sub(r"*\1*", piece))


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row is its header, and whose first column names the other rows."""
    header = [re.sub(r"\b(n|M|SD)\b", r"*\1*", typeset(name)) for name in rows[0]]
    rule = ["---", *["---:"] * (len(header) - 1)]
    body = [list(map(literal, row)) for row in rows[1:]]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *body))


def plan_in_past(plan: Plan, names: Names) -> list[str]:
    """The same paragraphs as `plan_in_words`, for a paper."""
    rule = named(describe_stopping(plan), names)
    return [_intended(text) if text == rule else past(text) for text in plan_in_words(plan, names)]


def plan_in_words(plan: Plan, names: Names) -> list[str]:
    """The paragraphs that describe a plan, in the present tense and with the study's own names."""
    paragraphs = [named(text, names) for text in describe(plan).splitlines()]
    value = plan.measure(0).value
    if names.measure:
        unit = f" ({names.unit})" if names.unit else ""
        paragraphs[0] = f"The measure is {names.measure}{unit}. {paragraphs[0]}"
    if names.measure and value and (column := value.column):
        paragraphs = [
            QUOTED.sub(
                lambda m: str(names.measure) if fold(m[0][1:-1]) == fold(column) else m[0], x
            )
            for x in paragraphs
        ]
    return paragraphs
