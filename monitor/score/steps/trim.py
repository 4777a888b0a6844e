"""`trim`: trials that lie far from a participant's others."""

from itertools import chain
from typing import Annotated, Any, ClassVar, Literal

from pydantic import model_validator

from monitor.keys import Word, key
from monitor.score.fences import Fences
from monitor.score.step import Step, Task, Trials, Unscorable
from monitor.score.steps.summary import TOO_LARGE
from monitor.score.steps.transform import TrialTransform
from monitor.text import fold


class Trim(Fences):
    """Which trials are dropped as outlying. Give one of `sd`, `mad` and `iqr`."""

    within: Annotated[Literal["condition", "participant"], Word] = key(
        "Among the participant's trials in the same condition, or in all.", "condition"
    )
    off: bool = key("No trimming, for an analysis's own `data`; short: `trim: none`.", False)

    @model_validator(mode="before")
    @classmethod
    def _short(cls, value: Any) -> Any:
        return {"off": True} if isinstance(value, str) and fold(value) == "none" else value

    @property
    def sizes_wanted(self) -> int:
        return 0 if self.off else 1


class TrimTrials(Step):
    """One pass, over the transformed values in the analysis's conditions."""

    without: ClassVar[str] = "Trials are not trimmed"

    trim: Trim | None = key("Drops outlying trials, as in `{sd: 2.5, within: condition}`.", None)

    def applies(self, task: Task) -> bool:
        return bool(self.trim and not self.trim.off)

    def on_trials(self, trials: Trials) -> None:
        trim, cells = self.trim, trials.values
        assert trim
        try:
            if trim.within == "condition":
                limits = list(map(trim.around, cells))
            else:
                limits = [trim.around(list(chain(*cells)))] * len(cells)
        except OverflowError:
            raise Unscorable(TOO_LARGE) from None
        pairs = zip(cells, limits, strict=True)
        trials.keep(([low <= x <= high for x in values] for values, (low, high) in pairs), "trim")

    def sentence(self, task: Task) -> str:
        assert self.trim
        among = " in that condition" if self.trim.within == "condition" else " in all conditions"
        scale = " after the transformation" if task.step(TrialTransform).transform != "none" else ""
        return (
            f"Trials {self.trim.describe()} of the participant's trials{among}{scale} are dropped, "
            "in one pass."
        )

    def reasons(self) -> dict[str, str]:
        return {"trim": f"the value is {self.trim.describe()}"} if self.trim else {}
