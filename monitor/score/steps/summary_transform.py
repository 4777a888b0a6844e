"""`summary_transform`: a transform of each condition's summary."""

from collections.abc import Iterator
from typing import Annotated, Literal

from monitor.keys import Problem, Word, key
from monitor.score.step import Rows, Step, Task, Trials, Unscorable
from monitor.score.steps.summary import Summary
from monitor.score.steps.transform import TrialTransform
from monitor.score.transforms import TRANSFORMS, Transform
from monitor.stats.reference import Reference

_HAUTUS = Reference(
    "Hautus, 1995",
    "Hautus, M. J. (1995). Corrections for extreme proportions and their biasing effects on "
    "estimated values of *d*\u2032. *Behavior Research Methods, Instruments, & Computers, 27*(1), "
    "46\u201351. https://doi.org/10.3758/BF03203619",
)


class SummaryTransform(Step):
    """Holds whoever has a summary that the transform cannot take."""

    summary_transform: Annotated[Literal["none", "log10", "ln", "arcsine", "probit"], Word] = key(
        "Applied to each summary: arcsine is asin(sqrt(p)); probit, z((k + 0.5) / (m + 1)).", "none"
    )

    @property
    def _of_rates(self) -> bool:
        return self.summary_transform == "probit"

    def problems(self, task: Task) -> Iterator[Problem]:
        plain = task.step(Summary).summary, task.step(TrialTransform).transform
        if self._of_rates and plain != ("mean", "none"):
            yield (
                (),
                "has a probit, which takes the share of yeses. Remove `summary` and `transform`.",
            )

    def on_rows(self, rows: Rows) -> None:
        if self._of_rates:
            fix = "is neither 0 nor 1, as a probit needs. Correct it, or use a value such as "
            fix += "{formula: key == 'old'}."
            rows.doubt_values(lambda x: (x != 0) & (x != 1), "data.summary_transform", fix)

    def on_trials(self, trials: Trials) -> None:
        transform, cells = TRANSFORMS[self.summary_transform], trials.cells
        if self._of_rates:  # half a yes and half a no keep rates of 0 and 1 finite
            cells = tuple((sum(yeses) + 0.5) / (len(yeses) + 1) for yeses in trials.values)
        try:
            trials.cells = tuple(map(transform.apply, cells))
        except ValueError:
            raise Unscorable(
                f"summary_transform: {transform.name} needs a {trials.task.step(Summary).summary} "
                f"{transform.domain}, and this participant's is not. Correct the values, or "
                "exclude the participant.",
                "data.summary_transform",
            ) from None

    def transforms(self) -> tuple[Transform, ...]:
        return (TRANSFORMS[self.summary_transform],)

    def quantity(self, so_far: str) -> str:
        return f"the {TRANSFORMS[self.summary_transform].words} of {so_far}"

    def sentence(self, task: Task) -> str:
        if not self._of_rates:
            return ""
        return f"Before that, 0.5 is added to the yeses and 1 to the trials ({_HAUTUS.in_text})."

    def references(self) -> tuple[Reference, ...]:
        return (_HAUTUS,) if self._of_rates else ()
