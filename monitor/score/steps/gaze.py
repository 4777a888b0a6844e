"""`gaze`: trial values from eye-tracker samples."""

from monitor.keys import key
from monitor.score.formula_text import in_words, named
from monitor.score.gaze.keys import Gaze
from monitor.score.gaze.samples import loss_formula
from monitor.score.gaze.trials import reduce_samples
from monitor.score.sources import Source
from monitor.score.step import Columns, LabelTest, Rows, Step, Task
from monitor.text import fold


class GazeTrials(Step):
    """Takes the place of `value` where a row is a sample and not a trial."""

    gaze: Gaze | None = key("Turns gaze samples into trial values.", None)

    def reads(self, task: Task) -> Columns:
        gaze = self.gaze
        assert gaze
        flags = [area.column for area in gaze.areas.values() if area.column]
        position = [name for name in (gaze.x, gaze.y) if name]
        times = [name for name in (gaze.time, gaze.onset) if name and fold(name) != "first"]
        loss = loss_formula(gaze.track_loss).columns if gaze.track_loss else ()
        labels = [*gaze.trial, *flags, *loss, *([gaze.target] if gaze.target else [])]
        tests = [
            LabelTest(Source(column=area.column), area.labels, blanks=False)
            for area in gaze.areas.values()
            if area.labels
        ]
        numeric = position + times
        return Columns(labels, flags + position, numeric, in_unit=[gaze.time or ""], tests=tests)

    def on_rows(self, rows: Rows) -> None:
        assert self.gaze
        # A sample that a rule may or may not drop can shift its trial's onset, so it matters.
        rows.doubts += [doubt.among(rows.wanted) for doubt in rows.doubts_if_used]
        rows.doubts_if_used = []
        reduce_samples(self.gaze, rows)

    def quantity(self, so_far: str) -> str:
        gaze = self.gaze
        assert gaze
        share = "proportion of" if gaze.measure == "proportion" else "total"
        target = "the target" if gaze.target else named(next(iter(gaze.areas)))
        return f"the {share} looking at {target}"

    def sentence(self, task: Task) -> str:
        gaze, sentences = self.gaze, []
        assert gaze
        sentences.append(f"The areas of interest are {named(*gaze.areas)}.")
        if gaze.window:
            end = "the end" if gaze.window[1] is None else f"{gaze.window[1]:g}"
            onset = " after the onset" if gaze.onset else ""
            sentences.append(f"Gaze is scored from time {gaze.window[0]:g}{onset} to {end}.")
        if gaze.track_loss:
            root = loss_formula(gaze.track_loss).root
            where = (
                f"{named(root.text)} is true"
                if root.kind == "column"
                else in_words(gaze.track_loss)
            )
            sentences.append(f"A sample is lost where {where}.")
        if gaze.margin:
            sentences.append(f"Each area of interest has a margin of {gaze.margin:g}.")
        if gaze.min_look:
            sentences.append(f"Only looks longer than {gaze.min_look:g} are counted.")
        if gaze.max_track_loss is not None:
            most = f"{100 * gaze.max_track_loss:g}%"
            sentences.append(f"Trials with over {most} track loss are dropped.")
        if gaze.bin:
            sentences.append(f"Gaze samples are pooled in bins of {gaze.bin:g}.")
        return " ".join(sentences)
