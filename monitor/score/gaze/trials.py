"""Eye-tracker samples to trial values, after Mani et al. (2021), Developmental Science 24, e13097.

The steps are: find each trial and its time zero, place samples in areas, discard short looks, cut
to the window, drop trials with too much track loss, pool in bins, and add up each area.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from monitor.numerals import label_key
from monitor.plan.gaze import Gaze
from monitor.read.missing import Key
from monitor.score.gaze.samples import Samples, loss_formula
from monitor.score.sheet import Doubt, Floats, Index, Mask, Sheet, Slots
from monitor.text import fold


class Reduced(NamedTuple):
    """The trials of a file of samples."""

    trials: list[tuple[Index, Slots, Floats]]  # batches of: first row, condition, value
    used: Mask
    whole: Mask  # the first row of each trial that has run its course
    trace: NDArray[np.uint8]
    doubts: list[Doubt]


def gaze_columns(gaze: Gaze) -> tuple[list[str], list[str], list[str]]:
    """The columns read: those that measure, those that are only numbers, and those with labels."""
    flags = [area.column for area in gaze.areas.values() if area.column]
    position = [name for name in (gaze.x, gaze.y) if name]
    times = [name for name in (gaze.time, gaze.onset) if name and fold(name) != "first"]
    loss = loss_formula(gaze.track_loss).columns if gaze.track_loss else ()
    labels = [*gaze.trial, *flags, *loss, *([gaze.target] if gaze.target else [])]
    return flags + position, position + times, labels


def reduce_samples(
    gaze: Gaze,
    sheet: Sheet,
    owners: Index,
    kept: Mask,
    slots: Slots,
    contrast: tuple[Key, ...],
    factor: float,
    tally: dict[str, int],
) -> Reduced:
    """A value for each trial and condition; with areas as the `contrast`, one for each area."""
    samples = Samples(gaze, sheet, owners, kept, slots, factor)
    lost, scored = samples.lost(), samples.scored
    on = [samples.looking(area) & ~lost for area in gaze.areas.values()]
    second = (slots == 1)[samples.rows]
    trace = np.zeros(len(kept), np.uint8)
    bits = enumerate([scored, second, lost, *on])
    trace[samples.rows] = sum(mask.view(np.uint8) * np.uint8(1 << bit % 8) for bit, mask in bits)
    if gaze.min_look:
        on = [samples.long_looks(mask, gaze.min_look) for mask in on]

    # A trial has two units, since the condition may change within it (before and after naming).
    def with_units(mask: Mask) -> tuple[Index, Index]:
        chosen = mask.nonzero()[0]
        counts = np.diff(np.searchsorted(chosen, samples.starts), append=len(chosen))
        return chosen, np.repeat(np.arange(0, size, 2), counts) + second[chosen]

    size = 2 * len(samples.starts)
    tracked, unit = with_units(scored & ~lost)
    n_tracked = np.bincount(unit, minlength=size)
    n_lost = np.bincount(with_units(scored & lost)[1], minlength=size)
    good = n_tracked + n_lost > 0
    outside = np.count_nonzero(kept & (slots >= 0)) - np.count_nonzero(scored)
    tally["samples outside trials or the window"] = int(outside)
    tally["samples with track loss"] = int(n_lost.sum())
    tally["samples kept"] = len(tracked)
    if gaze.max_track_loss is not None:
        too_lost = n_lost / (n_tracked + n_lost) > gaze.max_track_loss
        tally["trials dropped by max_track_loss"] = int(np.count_nonzero(too_lost))
        good &= ~too_lost
    weights = samples.weights(tracked, unit)
    totals: Floats = np.array(
        [np.bincount(unit, weights * mask[tracked], size) for mask in on], np.float64
    )
    everything = totals.sum(axis=0)
    blank = good & ((everything if gaze.measure == "proportion" else n_tracked) == 0)
    tally["trials with no looking"] = int(np.count_nonzero(blank))
    units = (good & ~blank).nonzero()[0]
    tally["trials kept"] = len(units)

    totals, everything = totals[:, units], everything[units]
    target = totals[samples.targets(units // 2), np.arange(len(units))]
    by_name: dict[Key, Floats] = {"target": target, "distractor": everything - target}
    named: dict[Key, Floats] = dict(zip(map(label_key, gaze.areas), totals, strict=True))
    named = named | by_name if gaze.target else by_name | named
    divisor = everything if gaze.measure == "proportion" else 1.0
    first = samples.first_rows[units // 2]
    trials = [(first, np.full(len(units), i), named[x] / divisor) for i, x in enumerate(contrast)]
    return Reduced(
        trials or [(first, units % 2, target / divisor)],
        samples.mask(scored),
        samples.whole(),
        trace,
        samples.doubts,
    )
