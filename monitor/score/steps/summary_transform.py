"""`summary_transform`: a transform of each condition's summary."""

from typing import Annotated, Literal

from monitor.keys import Word, key
from monitor.score.step import Step, Trials, Unscorable
from monitor.score.steps.summary import Summary
from monitor.score.transforms import TRANSFORMS, Transform


class SummaryTransform(Step):
    """Holds whoever has a summary that the transform cannot take."""

    summary_transform: Annotated[Literal["none", "log10", "ln", "arcsine"], Word] = key(
        "Applied to each summary; arcsine is asin(sqrt(p)).", "none"
    )

    def on_trials(self, trials: Trials) -> None:
        transform = TRANSFORMS[self.summary_transform]
        try:
            trials.cells = tuple(map(transform.apply, trials.cells))
        except ValueError:
            raise Unscorable(
                f"summary_transform: {transform.name} needs a {trials.task.step(Summary).summary} "
                f"{transform.domain}, and this participant's is not. Correct the values, or "
                "exclude the participant."
            ) from None

    def transforms(self) -> tuple[Transform, ...]:
        return (TRANSFORMS[self.summary_transform],)

    def quantity(self, so_far: str) -> str:
        return f"{so_far}, then {self.summary_transform}-transformed"
