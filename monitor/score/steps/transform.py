"""`transform`: the logarithm of each trial."""

from typing import Annotated, Literal

from monitor.keys import Word, key
from monitor.score.step import Rows, Step, Trials
from monitor.score.transforms import TRANSFORMS, Transform


class TrialTransform(Step):
    """Holds whoever has a value with no logarithm, and transforms the others'."""

    transform: Annotated[Literal["none", "log10", "ln"], Word] = key(
        "Applied to each trial.", "none"
    )

    def on_rows(self, rows: Rows) -> None:
        fix = "has no logarithm. Correct it, or leave such rows out with data.keep."
        rows.doubt_values(lambda values: values <= 0, "data.transform", fix)

    def on_trials(self, trials: Trials) -> None:
        apply = TRANSFORMS[self.transform].apply
        trials.values = [list(map(apply, values)) for values in trials.values]

    def transforms(self) -> tuple[Transform, ...]:
        return (TRANSFORMS[self.transform],)

    def quantity(self, so_far: str) -> str:
        return f"the {TRANSFORMS[self.transform].words} of {so_far}"
