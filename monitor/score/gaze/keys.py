"""The `data.gaze` section: how eye-tracker samples become trial values."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from monitor.keys import Section, Text, Texts
from monitor.text import fold


def _open_end(value: Any) -> Any:
    return None if isinstance(value, str) and fold(value) in ("none", "end") else value


class Area(Section):
    """A true/false column, a column with the labels that count, or a rectangle."""

    column: Text | None = Field(None, description="True where the sample is on this area.")
    labels: Texts = Field((), description="Instead of true: the cells that mean this area.")
    x: tuple[float, float] | None = Field(None, description="A rectangle's [from, to] across.")
    y: tuple[float, float] | None = Field(None, description="A rectangle's [from, to] down.")

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        rectangle = self.x and self.y and not (self.column or self.labels)
        if not rectangle and not (self.column and not (self.x or self.y)):
            raise ValueError("Give a column, or a rectangle as {x: [from, to], y: [from, to]}.")
        if any(side and side[0] >= side[1] for side in (self.x, self.y)):
            raise ValueError("Write each side of a rectangle as [from, to], the smaller first.")
        return self


def _area(value: Any) -> Any:
    return {"column": value} if isinstance(value, str) else value


class Gaze(Section):
    """Samples to trial values. All times are in the unit of the `time` column."""

    trial: Texts = Field(min_length=1, description="The column or columns that name a trial.")
    areas: dict[
        Text, Annotated[Area, BeforeValidator(_area, json_schema_input_type=Area | str)]
    ] = Field(min_length=1, description="The areas of interest by name; the first is the target.")
    target: Text | None = Field(None, description="A column naming each trial's target area.")
    measure: Literal["proportion", "total"] = Field(
        "proportion", description="The target's share of looking at all areas, or time on it."
    )
    time: Text | None = Field(None, description="The column with each sample's time.")
    onset: Text | None = Field(None, description="A column with time zero, or `first` (sample).")
    window: tuple[float, Annotated[float | None, BeforeValidator(_open_end)]] | None = Field(
        None, description="[from, to): the time after onset that is scored; `to` may be none."
    )
    x: Text | None = Field(None, description="The column with the horizontal gaze position.")
    y: Text | None = Field(None, description="The column with the vertical gaze position.")
    margin: float = Field(0, ge=0, description="A frame added around each rectangle.")
    track_loss: Text | None = Field(None, description="A formula or column: true if gaze is lost.")
    max_track_loss: float | None = Field(
        None, ge=0, le=1, description="Drop trials with a larger share of lost samples."
    )
    bin: float | None = Field(None, gt=0, description="Pool samples in bins of this length.")
    min_look: float | None = Field(None, gt=0, description="Count only looks longer than this.")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        timed = [key for key in ("onset", "window", "bin", "min_look") if getattr(self, key)]
        if not self.time and (timed or self.measure == "total"):
            key = timed[0] if timed else "measure: total"
            raise ValueError(f"`{key}` needs `time`, the column with each sample's time.")
        if self.window and self.window[1] is not None and self.window[0] >= self.window[1]:
            raise ValueError("Write the window as [from, to], the smaller first.")
        rectangles = any(area.x for area in self.areas.values())
        if bool(self.x) != bool(self.y) or (rectangles and not self.x):
            raise ValueError("Give both `x` and `y`, the columns with the gaze position.")
        if self.measure == "proportion" and len(self.areas) < 2:
            raise ValueError("A proportion needs at least two areas: target and distractor.")
        if self.max_track_loss is not None and not (self.track_loss or self.x):
            raise ValueError("`max_track_loss` needs `track_loss`, or `x` and `y`.")
        return self

    @property
    def conditions(self) -> tuple[str, ...]:
        """What a contrast may name when there is no `data.condition`."""
        return tuple(dict.fromkeys((*self.areas, "target", "distractor")))
