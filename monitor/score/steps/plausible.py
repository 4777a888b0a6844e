"""`range`: values that cannot be right."""

from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator

from monitor.keys import key
from monitor.score.rules import Rule
from monitor.score.step import Rows, Step, Task


def _range(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) == 2:
        return {"min": value[0], "max": value[1]}
    if not isinstance(value, Rule) and (not isinstance(value, dict) or "values" in value):
        raise ValueError("needs limits, such as [0, 20] or {min: 0, max: 20}.")
    return value


class PlausibleRange(Step):
    """Holds whoever has a usable value outside the range. It drops nothing."""

    follows: ClassVar[str] = "value"  # the limits of one measure do not fit another

    range: Annotated[Rule, BeforeValidator(_range)] | None = key(
        "Plausible values, as `[0, 20]`. One outside holds its owner.", None
    )

    def on_rows(self, rows: Rows) -> None:
        assert self.range
        within = self.range.within
        fix = "is outside data.range. Check the value and its unit."
        rows.doubt_values(lambda values: ~within(values), "data.range", fix)

    def sentence(self, task: Task) -> str:
        assert self.range
        return f"A value that is {self.range.describe(met=False)} is held for checking."
