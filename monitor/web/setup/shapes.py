"""How a key's value is laid out as rows of inputs, and put together again from them.

A half-filled row is kept with its blanks, so that nothing typed is lost and the study file's
checks can say what is missing.
"""

from dataclasses import dataclass
from typing import Any

from monitor.web.setup.tree import TooIntricate, texts

Rows = list[list[str]]
FILE_NAME, EACH_ROW = "{filename}", "{row}"


def _items(value: Any) -> list[tuple[str, Any]]:
    if not isinstance(value, dict):
        raise TooIntricate
    return list(value.items())


class Shape:
    """One text in one input. The other shapes replace both methods."""

    repeats = False  # whether the form offers a further row

    def rows(self, value: Any) -> Rows:
        """The inputs' texts for a value that is present. May raise TooIntricate."""
        if not isinstance(value, str):
            raise TooIntricate
        return [[value]]

    def value(self, rows: Rows) -> Any:
        """The value for one or more rows, none of them blank."""
        return rows[0][0]


class Flag(Shape):
    """True or false, as a box to tick."""

    def rows(self, value: Any) -> Rows:
        return [["true"]] if str(value).lower() in ("true", "yes", "on", "y", "t", "1") else []


class Many(Shape):
    """A list, with a row for each item."""

    repeats = True

    def rows(self, value: Any) -> Rows:
        return [[text] for text in texts(value)]

    def value(self, rows: Rows) -> Any:
        items = [row[0] for row in rows]
        return items if len(items) > 1 else items[0]


class Pair(Shape):
    """A list of two, side by side."""

    def rows(self, value: Any) -> Rows:
        if len(texts(value)) != 2:
            raise TooIntricate
        return [texts(value)]

    def value(self, rows: Rows) -> Any:
        return rows[0]


class Named(Shape):
    """Formulas, each with a name."""

    repeats = True

    def rows(self, value: Any) -> Rows:
        return [[name, *Shape().rows(text)[0]] for name, text in _items(value)]

    def value(self, rows: Rows) -> Any:
        named: dict[str, str] = {}
        for name, text in rows:
            while name in named:  # a second rule of the same name must not replace the first
                name += "2"
            named[name] = text
        return named


class Grouped(Shape):
    """Names, each with one or more texts: a row for each text."""

    repeats = True

    def rows(self, value: Any) -> Rows:
        return [[name, text] for name, given in _items(value) for text in texts(given)]

    def value(self, rows: Rows) -> Any:
        names = dict.fromkeys(name for name, _ in rows)
        return {name: Many().value([row[1:] for row in rows if row[0] == name]) for name in names}


class Rules(Shape):
    """Tests of columns: a row of column, comparison and value for each."""

    repeats = True
    COMPARISONS = {
        "values": "is",
        "above": "is above",
        "min": "is at least",
        "below": "is below",
        "max": "is at most",
    }

    def rows(self, value: Any) -> Rows:
        return [
            [column, comparison, text]
            for column, rule in _items(value)
            for comparison, given in (rule if isinstance(rule, dict) else {"values": rule}).items()
            for text in texts(given)
        ]

    def value(self, rows: Rows) -> Any:
        rules = {}
        for column in dict.fromkeys(row[0] for row in rows):
            tests = [[how or "values", text] for name, how, text in rows if name == column]
            is_one_value = len(tests) == 1 and tests[0][0] == "values"
            rules[column] = tests[0][1] if is_one_value else Grouped().value(tests)
        return rules


@dataclass(frozen=True)
class Cutoff(Shape):
    """`{sd: 2.5, ...}`: a row of the number, the measure of spread, and the `further` keys."""

    further: tuple[str, ...]
    SPREADS = {
        "sd": "SDs from the mean",
        "mad": "MADs from the median",
        "iqr": "IQRs from the quartiles",
    }

    def rows(self, value: Any) -> Rows:
        if not isinstance(value, dict) or len(spreads := value.keys() - set(self.further)) != 1:
            raise TooIntricate
        [spread] = spreads
        return [texts([value[spread], spread, *(value.get(name, "") for name in self.further)])]

    def value(self, rows: Rows) -> Any:
        number, spread, *further = rows[0]
        named = zip(self.further, further, strict=True)
        return {spread: number} | {name: text for name, text in named if text}


class Span(Shape):
    """The lowest and the highest value, either of which may be left out."""

    def rows(self, value: Any) -> Rows:
        if isinstance(value, list):
            return Pair().rows(value)
        if not isinstance(value, dict) or value.keys() - {"min", "max"}:
            raise TooIntricate
        return [texts([value.get("min", ""), value.get("max", "")])]

    def value(self, rows: Rows) -> Any:
        return {name: text for name, text in zip(("min", "max"), rows[0], strict=True) if text}


class Identifier(Shape):
    """Where ids come from: a column, FILE_NAME or EACH_ROW."""

    def rows(self, value: Any) -> Rows:
        if isinstance(value, dict) and list(value) in (["filename"], ["row"]):
            return [[FILE_NAME if "filename" in value else EACH_ROW]]
        return super().rows(value)

    def value(self, rows: Rows) -> Any:
        special = {FILE_NAME: {"filename": ""}, EACH_ROW: {"row": "true"}}
        return special.get(rows[0][0], rows[0][0])
