"""Eye-tracker samples to trial values, after Mani et al. (2021), Developmental Science 24, e13097.

The steps are: find each trial and its time zero, place samples in areas, discard short looks, cut
to the window, drop trials with too much track loss, pool in bins, and add up each area.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from monitor.intake.calculate import calculate
from monitor.intake.labels import Key, label_key, quoted
from monitor.intake.sheet import Cells, Doubt, Floats, Index, Mask, Sheet, run_starts, scaled
from monitor.protocol.formula import Formula, Node, parse_formula
from monitor.protocol.gaze import Area, Gaze
from monitor.text import fold

_GAP = 1.75  # usual sample intervals; a longer pause means that samples are absent
_SLACK = 1e-9  # so that times in seconds meet an edge as the same times in ms do


class Reduced(NamedTuple):
    """The trials of a file of samples."""

    trials: list[tuple[Index, Index, Floats]]  # batches of: first row, condition, value
    used: Mask
    whole: Mask  # the first row of each trial that has run its course
    trace: Floats
    doubts: list[Doubt]


def gaze_columns(gaze: Gaze) -> tuple[list[str], list[str], list[str]]:
    """The columns read: those that measure, those that are only numbers, and those with labels."""
    flags = [area.column for area in gaze.areas.values() if area.column]
    position = [name for name in (gaze.x, gaze.y) if name]
    times = [name for name in (gaze.time, gaze.onset) if name and fold(name) != "first"]
    loss = _loss(gaze.track_loss).columns if gaze.track_loss else ()
    labels = [*gaze.trial, *flags, *loss, *([gaze.target] if gaze.target else [])]
    return flags + position, position + times, labels


def _loss(text: str) -> Formula:
    try:
        return parse_formula(text)
    except ValueError:  # a column whose name is no formula, such as "Track loss"
        return Formula(Node("column", text=text), (text,))


def reduce_samples(
    gaze: Gaze,
    sheet: Sheet,
    owners: Index,
    kept: Mask,
    slots: Index,
    contrast: tuple[Key, ...],
    factor: float,
    tally: dict[str, int],
) -> Reduced:
    """A value for each trial and condition; with areas as the `contrast`, one for each area."""
    samples = _Samples(gaze, sheet, owners, kept, slots, factor)
    lost = samples.lost()
    on = [samples.looking(area) & ~lost for area in gaze.areas.values()]
    trace = np.zeros(len(kept))
    trace[samples.rows] = sum(mask * 2.0**bit for bit, mask in enumerate([lost, *on], 2))
    trace[samples.rows] += slots[samples.rows] + 2
    if gaze.min_look:
        on = [samples.long_looks(mask, gaze.min_look) for mask in on]
    scored = samples.inside & samples.wanted

    # A trial has two units, since the condition may change within it (before and after naming).
    unit, size = samples.trial * 2 + np.maximum(slots[samples.rows], 0), 2 * len(samples.starts)
    seen = np.bincount(unit[scored], minlength=size)
    tracked = scored & ~lost
    good = seen > 0
    tally["samples outside trials or the window"] = int(
        np.count_nonzero(kept & (slots >= 0)) - seen.sum()
    )
    tally["samples with track loss"] = int(np.count_nonzero(scored & lost))
    tally["samples kept"] = int(np.count_nonzero(tracked))
    if gaze.max_track_loss is not None:
        loss = np.bincount(unit[scored & lost], minlength=size) / seen
        tally["trials dropped by max_track_loss"] = int(np.sum(loss > gaze.max_track_loss))
        good &= loss <= gaze.max_track_loss
    weights = samples.weights(unit, tracked)
    totals = np.array([np.bincount(unit[m & scored], weights[m & scored], size) for m in on])
    everything = totals.sum(axis=0)
    blank = good & (
        everything == 0
        if gaze.measure == "proportion"
        else np.bincount(unit[tracked], minlength=size) == 0
    )
    tally["trials with no looking"] = int(np.count_nonzero(blank))
    units = (good & ~blank).nonzero()[0]
    tally["trials kept"] = len(units)

    totals, everything = totals[:, units], everything[units]
    target = totals[samples.targets(units // 2), np.arange(len(units))]
    by_name = {"target": target, "distractor": everything - target}
    named: dict[Key, Floats] = dict(zip(map(label_key, gaze.areas), totals, strict=True))
    named = {**named, **by_name} if gaze.target else {**by_name, **named}  # type: ignore[dict-item]
    divisor = everything if gaze.measure == "proportion" else 1.0
    first = samples.rows[samples.starts[units // 2]]
    trials = [(first, np.full(len(units), i), named[x] / divisor) for i, x in enumerate(contrast)]
    return Reduced(
        trials or [(first, units % 2, target / divisor)],
        samples.mask(scored),
        samples.whole(),
        trace,
        samples.doubts,
    )


class _Samples:
    """The kept rows that belong to a trial, sorted by participant and trial."""

    def __init__(
        self, gaze: Gaze, sheet: Sheet, owners: Index, kept: Mask, slots: Index, factor: float
    ) -> None:
        self.gaze, self.sheet, self.owners = gaze, sheet, owners
        self.doubts: list[Doubt] = []
        self._key, self._named = self._trial_keys()
        chosen = kept & self._named
        self._relevant = chosen & (slots >= 0)
        if gaze.time:
            chosen = chosen & ~np.isnan(self._doubting(sheet.numbers(gaze.time)))
        self.rows, self.starts = _grouped(self._key, chosen.nonzero()[0])
        self.wanted = slots[self.rows] >= 0
        self.lengths = np.diff(self.starts, append=len(self.rows))
        self.trial = np.repeat(np.arange(len(self.starts)), self.lengths)
        self.inside = np.ones(len(self.rows), np.bool_)
        self.step = np.ones(len(self.starts))  # each trial's sample interval
        if gaze.time:
            self._set_times(gaze.time, factor)
        self._relevant = self.mask(self.wanted if gaze.min_look else self.wanted & self.inside)

    def _trial_keys(self) -> tuple[Index, Mask]:
        key, named = self.owners + 1, self.sheet.everywhere()
        for position, name in enumerate(self.gaze.trial):
            column, serials = self.sheet.column(name), dict[Key, int]()
            codes = [serials.setdefault(label_key(text), len(serials)) for text in column.values]
            if position:  # keeps the key small, and in the order of participants
                key = np.unique(key, return_inverse=True)[1]
            key = key * len(serials) + np.array(codes, np.intp)[column.codes]
            named &= ~self.sheet.among(name, self.sheet.missing)
        return key, named

    def _doubting(self, cells: Cells) -> Floats:
        self.doubts += [doubt.among(self._relevant) for doubt in cells.doubts]
        return cells.values

    def _numbers(self, name: str) -> Floats:
        return self._doubting(self.sheet.numbers(name))[self.rows]

    def mask(self, samples: Mask | Index) -> Mask:
        """The rows of the file that these samples are."""
        mask = np.zeros(len(self.owners), np.bool_)
        mask[self.rows[samples]] = True
        return mask

    def _doubt(self, samples: Mask | Index, name: str, text: str) -> None:
        column = self.sheet.column(name).name
        doubt = Doubt(self.mask(samples), lambda row: f"{self.sheet.where(row, column)}: {text}")
        self.doubts.append(doubt.among(self._relevant))

    def _set_times(self, name: str, factor: float) -> None:
        gaze, time = self.gaze, self.sheet.numbers(name).values[self.rows]
        if gaze.onset and len(time):
            time = time - self._onsets(gaze.onset, time)[self.trial]
        self.time = scaled(time, factor)
        self.pause = np.diff(self.time, prepend=np.nan)
        self.pause[self.starts] = np.nan
        again = "Put the samples in order; if the trial was run twice, add a column to gaze.trial."
        self._doubt(self.pause < 0, name, f"time runs backwards within a trial. {again}")
        people = run_starts(self.owners[self.rows[self.starts]]).tolist()
        edges = [*self.starts.tolist(), len(time)]
        for begin, end in pairwise([*people, len(self.starts)]):
            pauses = self.pause[edges[begin] : edges[end]]
            pauses = pauses[pauses > 0]
            # The mean, since time stamps are rounded: 60 Hz reads 17, 16, 17.
            usual = pauses[pauses < _GAP * np.median(pauses)] if len(pauses) else pauses
            self.step[begin:end] = usual.mean() if len(usual) else 0.0
        self.inside = ~np.isnan(self.time)
        if gaze.window:
            self.inside &= self.time >= gaze.window[0] - _SLACK
            if gaze.window[1] is not None:
                self.inside &= self.time < gaze.window[1] - _SLACK

    def _onsets(self, name: str, time: Floats) -> Floats:
        """Each trial's time zero, which may be written in only one of its rows."""
        if fold(name) == "first":
            return time[self.starts]
        onsets = self._numbers(name)
        earliest: Floats = np.fmin.reduceat(onsets, self.starts)
        self._doubt(onsets > earliest[self.trial], name, "this trial has two onsets. Keep one.")
        return earliest

    def lost(self) -> Mask:
        """The samples at which the tracker did not know the gaze."""
        gaze, lost = self.gaze, np.zeros(len(self.rows), np.bool_)
        if gaze.track_loss:
            lost |= self._doubting(calculate(_loss(gaze.track_loss), self.sheet))[self.rows] != 0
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
        step = self.step[self.trial]
        begins = ~(self.pause < _GAP * step)
        begins[1:] |= on[1:] != on[:-1]
        first = begins.nonzero()[0]
        lengths = np.diff(first, append=len(on))
        lasted = self.time[first + lengths - 1] - self.time[first] + step[first]
        return on & np.repeat(lasted > least + _SLACK, lengths)

    def weights(self, unit: Index, tracked: Mask) -> Floats:
        """The time that each sample stands for. A bin's tracked samples share its length."""
        gaze = self.gaze
        if not gaze.bin:
            return self.step[self.trial] if gaze.measure == "total" else np.ones(len(unit))
        start, end = gaze.window or (0.0, None)
        bins = np.floor((self.time[tracked] - start + _SLACK) / gaze.bin)
        first = np.union1d(run_starts(bins), run_starts(unit[tracked]))
        counts = np.diff(first, append=len(bins))
        left = np.inf if end is None else end - start - bins[first] * gaze.bin
        weights = np.zeros(len(unit))
        weights[tracked] = np.repeat(np.minimum(gaze.bin, left) / counts, counts)
        return weights

    def targets(self, trials: Index) -> Index:
        """The position among the areas of each of these trials' target."""
        gaze = self.gaze
        if not gaze.target or not len(trials):
            return np.zeros(len(trials), np.intp)
        column, names = self.sheet.column(gaze.target), list(map(label_key, gaze.areas))
        keys = map(label_key, column.values)
        place = np.array([names.index(key) if key in names else np.nan for key in keys])
        written = place[column.codes[self.rows]]
        least = np.fmin.reduceat(written, self.starts)
        needed = np.isin(np.arange(len(self.starts)), trials)[self.trial]
        stated = ~self.sheet.among(gaze.target, self.sheet.missing)[self.rows]
        wrong = needed & (written != least[self.trial]) & (stated | np.isnan(least)[self.trial])

        def reason(row: int) -> str:
            return (
                f"{self.sheet.where(row, column.name)}: found {quoted(column.text(row))}, but a "
                f"trial has one target, out of {', '.join(gaze.areas)}. Correct it."
            )

        self.doubts.append(Doubt(self.mask(wrong), reason))
        return np.nan_to_num(least[trials]).astype(np.intp)

    def whole(self) -> Mask:
        """The first row of every trial, but not of a last one that stops short of the window."""
        rows, starts = _grouped(self._key, self._named.nonzero()[0])
        whole = np.zeros(len(self.owners), np.bool_)
        whole[rows[starts]] = True
        end = self.gaze.window[1] if self.gaze.window else None
        if end is not None and len(self.rows):
            last = self.starts + self.lengths - 1
            short = ~(self.time[last] + _GAP * self.step >= end)
            final = np.zeros(int(self.owners.max()) + 2, np.intp)
            np.maximum.at(final, self.owners[self.rows[last]], self.rows[last])
            cut = self.rows[last][short & (self.rows[last] == final[self.owners[self.rows[last]]])]
            whole[rows[starts][np.isin(self._key[rows[starts]], self._key[cut])]] = False
        return whole


def _grouped(key: Index, rows: Index) -> tuple[Index, Index]:
    """The rows with equal keys together, in file order within each, and where each key begins."""
    keys = key[rows]
    order = np.argsort(keys, kind="stable")
    return rows[order], run_starts(keys[order])
