"""Eye-tracker samples arranged by trial: their times, track loss, areas, looks and bins."""

from itertools import pairwise

import numpy as np

from monitor.numerals import label_key
from monitor.read.missing import Key, quoted
from monitor.read.problems import Problem
from monitor.score.calculate import FormulaSheet
from monitor.score.formula import Formula, Node, of_a_row, parse_formula
from monitor.score.gaze.keys import Area, Gaze
from monitor.score.sheet import Cells, Doubt, Floats, Index, Mask, Slots, run_starts, scaled
from monitor.text import fold

_GAP = 1.75  # usual sample intervals; a longer pause means that samples are absent
_ALIKE = 0.98  # trials of one length differ by a sample or two
_SLACK = 1e-9  # so that times in seconds meet an edge as the same times in ms do


def loss_formula(text: str) -> Formula:
    """`gaze.track_loss` as a formula."""
    try:
        return parse_formula(of_a_row(text))
    except ValueError:  # a column whose name is no formula, such as "Track loss"
        return Formula(Node("column", text=text), (text,))


class Samples:
    """The kept rows that belong to a trial, sorted by participant and trial.

    Files hold millions of rows, so whatever can be is worked out per run of rows or per trial.
    """

    def __init__(
        self,
        gaze: Gaze,
        sheet: FormulaSheet,
        owners: Index,
        kept: Mask,
        slots: Slots,
        factor: float,
    ) -> None:
        self.gaze, self.sheet, self._owners = gaze, sheet, owners
        self.doubts: list[Doubt] = []
        self._runs, self._run_trial = self._find_trials()
        chosen = kept & np.repeat(self._run_trial >= 0, np.diff(self._runs, append=len(kept)))
        wanted = slots >= 0
        self._relevant = chosen & wanted  # the rows in which a doubt matters
        if gaze.time:
            chosen &= ~np.isnan(self._doubting(sheet.numbers(gaze.time)))
        self._arrange(chosen)
        self.scored = wanted[self.rows]
        self.step = np.ones(len(self.starts))  # each trial's sample interval
        if gaze.time:
            self._set_times(gaze.time, factor)
        if not gaze.min_look:
            self._relevant = self.mask(self.scored)

    def _find_trials(self) -> tuple[Index, Index]:
        """Where each run of one participant's trial begins, and the trial's number or -1."""
        columns = [self.sheet.column(name) for name in self.gaze.trial]
        changes = [run_starts(codes) for codes in (self._owners, *(c.codes for c in columns))]
        runs = np.unique(np.concatenate(changes))
        trial, named = self._owners[runs] + 1, np.ones(len(runs), np.bool_)
        for column in columns:
            keys, serials = list(map(label_key, column.values)), dict[Key, int]()
            codes = np.array([serials.setdefault(key, len(serials)) for key in keys], np.intp)
            here = column.codes[runs]
            trial = np.unique(trial * len(serials) + codes[here], return_inverse=True)[1]
            named &= np.array([key not in self.sheet.missing for key in keys], np.bool_)[here]
        return runs, np.where(named, trial, -1)

    def _arrange(self, chosen: Mask) -> None:
        counts = np.add.reduceat(chosen.view(np.uint8), self._runs, dtype=np.intp)
        trials, counts = self._run_trial[counts > 0], counts[counts > 0]
        # The usual file has each trial in one piece and nothing to leave out, and needs no copy.
        self.rows: Index | slice = slice(None) if chosen.all() else chosen.nonzero()[0]
        first = run_starts(trials)
        if len(np.unique(trials)) < len(first):
            self.rows = chosen.nonzero()[0][np.argsort(np.repeat(trials, counts), kind="stable")]
            order = np.argsort(trials, kind="stable")
            trials, counts = trials[order], counts[order]
            first = run_starts(trials)
        self._trials = trials[first]
        self.starts = (np.cumsum(counts) - counts)[first]
        self.lengths = np.diff(self.starts, append=counts.sum())
        self.first_rows = self.starts if isinstance(self.rows, slice) else self.rows[self.starts]

    def _doubting(self, cells: Cells) -> Floats:
        self.doubts += [doubt.among(self._relevant) for doubt in cells.doubts]
        return cells.values

    def _numbers(self, name: str) -> Floats:
        return self._doubting(self.sheet.numbers(name))[self.rows]

    def rows_of(self, samples: Index) -> Index:
        """The rows of the file that the samples at these positions are."""
        return samples if isinstance(self.rows, slice) else self.rows[samples]

    def mask(self, samples: Mask) -> Mask:
        """The rows of the file that these samples are."""
        mask = np.zeros(len(self._owners), np.bool_)
        mask[self.rows] = samples
        return mask

    def _doubt(self, samples: Mask, name: str, text: str) -> None:
        doubt = self.sheet.doubt(self.mask(samples), "gaze-trial", name, text, "data.gaze.trial")
        self.doubts.append(doubt.among(self._relevant))

    def _set_times(self, name: str, factor: float) -> None:
        gaze, time = self.gaze, self.sheet.numbers(name).values[self.rows]
        if gaze.onset and len(time):
            time = time - np.repeat(self._onsets(gaze.onset, time), self.lengths)
        self.time = time = scaled(time, factor)
        pause = np.empty(len(time))
        np.subtract(time[1:], time[:-1], out=pause[1:])
        pause[self.starts] = np.nan
        again = "Put the samples in order; if the trial was run twice, add a column to gaze.trial."
        self._doubt(pause < 0, name, f"time runs backwards within a trial. {again}")
        self._breaks = np.empty(len(time), np.bool_)  # a trial begins, or samples are absent
        owners, edges = self._owners[self.first_rows], [*self.starts.tolist(), len(time)]
        for begin, end in pairwise([*run_starts(owners).tolist(), len(owners)]):
            span = slice(edges[begin], edges[end])
            self.step[begin:end] = step = _interval(pause[span])
            self._breaks[span] = ~(pause[span] < _GAP * step)
        start, stop = gaze.window or (-np.inf, None)
        self.scored = self.scored & (time >= start - _SLACK)  # false in a trial with no onset
        if stop is not None:
            self.scored &= time < stop - _SLACK

    def _onsets(self, name: str, time: Floats) -> Floats:
        """Each trial's time zero, which may be written in only one of its rows."""
        if fold(name) == "first":
            self._doubt_repeats(self.gaze.time or "")
            return np.asarray(time[self.starts], np.float64)
        onsets = self._numbers(name)
        earliest: Floats = np.fmin.reduceat(onsets, self.starts)
        later = onsets > np.repeat(earliest, self.lengths)
        self._doubt(later, name, "this trial has two onsets. Keep one.")
        return earliest

    def _doubt_repeats(self, name: str) -> None:
        """A trial that comes back after another has had its turn on the clock was shown twice."""
        time, named = self.sheet.numbers(name).values, self._run_trial >= 0
        runs, trials = self._runs[named], self._run_trial[named]
        order = np.argsort(trials, kind="stable")
        again = (np.diff(trials[order]) == 0) & (np.diff(order) > 1)
        if not again.any():
            return
        before, after = order[:-1][again], order[1:][again]
        began, ended = (f.reduceat(time, self._runs)[named] for f in (np.fmin, np.fmax))
        other = after - 1
        between = (ended[before] <= began[other]) & (ended[other] <= began[after])
        between &= (began[other] < ended[other]) & (trials[other] != trials[after])
        between &= self._owners[runs[other]] == self._owners[runs[after]]
        repeated = np.zeros(len(self._runs), np.bool_)
        repeated[named.nonzero()[0][after[between]]] = True
        rows = np.repeat(repeated, np.diff(self._runs, append=len(time)))
        text = "this trial was shown before. Add a column that tells the two apart to gaze.trial."
        self._doubt(rows[self.rows], self.gaze.trial[0], text)

    def lost(self) -> Mask:
        """The samples at which the tracker did not know the gaze."""
        gaze, lost = self.gaze, np.zeros(len(self.scored), np.bool_)
        if gaze.track_loss:
            flags = self.sheet.calculate(loss_formula(gaze.track_loss))
            lost |= self._doubting(flags)[self.rows] != 0
            self._relevant = self._relevant & ~self.mask(lost)
        if gaze.x and gaze.y:
            self._position = self._numbers(gaze.x), self._numbers(gaze.y)
            lost |= np.isnan(self._position[0]) | np.isnan(self._position[1])
        return lost

    def looking(self, area: Area) -> Mask:
        """The samples on an area."""
        if area.column and area.labels:
            return self.sheet.among(area.column, frozenset(map(label_key, area.labels)))[self.rows]
        if area.column:
            return self._numbers(area.column) > 0
        assert area.x and area.y
        (x, y), margin = self._position, self.gaze.margin
        across = (x >= area.x[0] - margin) & (x < area.x[1] + margin)
        return across & (y >= area.y[0] - margin) & (y < area.y[1] + margin)

    def long_looks(self, on: Mask, least: float) -> Mask:
        """The samples in unbroken looks longer than `least`, measured before the window is cut."""
        joined = on[1:] & on[:-1] & ~self._breaks[1:]
        first = (on & np.append(True, ~joined)).nonzero()[0]
        last = (on & np.append(~joined, True)).nonzero()[0]
        looks = np.diff(np.searchsorted(first, self.starts), append=len(first))
        lasted = self.time[last] - self.time[first] + np.repeat(self.step, looks)
        long = np.zeros(len(on), np.bool_)
        long[on] = np.repeat(lasted > least + _SLACK, last - first + 1)
        return long

    def weights(self, tracked: Index, unit: Index) -> Floats:
        """The time that each of these samples stands for. A bin's samples share its length."""
        gaze = self.gaze
        if not gaze.bin:
            return self.step[unit // 2] if gaze.measure == "total" else np.ones(len(unit))
        start, end = gaze.window or (0.0, None)
        bins = np.floor((self.time[tracked] - (start - _SLACK)) / gaze.bin)
        begins = np.ones(len(bins), np.bool_)
        begins[1:] = (bins[1:] != bins[:-1]) | (unit[1:] != unit[:-1])
        first = begins.nonzero()[0]
        counts = np.diff(first, append=len(bins))
        left = np.inf if end is None else end - start - bins[first] * gaze.bin
        return np.repeat(np.minimum(gaze.bin, left) / counts, counts)

    def targets(self, trials: Index) -> Index:
        """The position among the areas of each of these trials' target."""
        gaze, sheet = self.gaze, self.sheet
        if not gaze.target or not len(trials):
            return np.zeros(len(trials), np.intp)
        column, names = sheet.column(gaze.target), list(map(label_key, gaze.areas))
        keys = map(label_key, column.values)
        place = np.array([names.index(k) if k in names else np.nan for k in keys], np.float32)
        written = place[column.codes[self.rows]]
        least = np.fmin.reduceat(written, self.starts)
        needed = np.repeat(np.isin(np.arange(len(self.starts)), trials), self.lengths)
        target = np.repeat(least, self.lengths)
        stated = ~sheet.among(gaze.target, sheet.missing)[self.rows]

        def problem(row: int) -> Problem:
            text = (
                f"found {quoted(column.text(row))}, but a trial has one target, out of "
                f"{', '.join(gaze.areas)}. Correct it."
            )
            return sheet.problem("gaze-target", row, gaze.target, text, "data.gaze.areas")

        wrong = needed & (written != target) & (stated | np.isnan(target))
        self.doubts.append(Doubt(self.mask(wrong), problem))
        places: Index = np.nan_to_num(least[trials]).astype(np.intp)
        return places

    def whole(self) -> Mask:
        """The first row of every trial, but not of a last one that may still be going on."""
        named = self._run_trial >= 0
        runs, sizes = self._runs[named], np.diff(self._runs, append=len(self._owners))[named]
        trials, first, serials = np.unique(
            self._run_trial[named], return_index=True, return_inverse=True
        )
        owners, sizes = self._owners[runs[first]], np.bincount(serials, sizes)
        ended = {}  # by trial: whether its samples reach the end of the window
        if self.gaze.window and (end := self.gaze.window[1]) is not None:
            reached = self.time[self.starts + self.lengths - 1] + _GAP * self.step >= end
            ended = dict(zip(self._trials.tolist(), reached.tolist(), strict=True))
        whole = np.zeros(len(self._owners), np.bool_)
        whole[runs[first]] = True
        lasts = dict(zip(self._owners[runs].tolist(), serials.tolist(), strict=True))
        for begin, stop in pairwise([*run_starts(owners).tolist(), len(owners)]):
            last = lasts[int(owners[begin])]
            # With no window to go by, only earlier trials that are all alike tell its length.
            earlier = np.delete(sizes[begin:stop], last - begin)
            as_long = len(earlier) > 0 and sizes[last] >= earlier.min() >= _ALIKE * earlier.max()
            whole[runs[first[last]]] = ended.get(int(trials[last]), as_long)
        return whole


def _interval(pauses: Floats) -> float:
    """The usual time between samples: a mean, since at 60 Hz the stamps read 17, 16, 17."""
    pauses = pauses[pauses > 0]
    if not len(pauses):
        return 0.0
    return float(pauses[pauses < _GAP * np.median(pauses[:: 1 + len(pauses) // 1000])].mean())
