"""Eye-tracker samples to trial values, after Mani et al. (2021), Developmental Science 24, e13097.

The steps are: find each trial and its time zero, place samples in areas, discard short looks, cut
to the window, drop trials with too much track loss, pool in bins, and add up each area.
"""

import numpy as np

from monitor.numerals import label_key
from monitor.read.missing import Key
from monitor.score.gaze.keys import Gaze
from monitor.score.gaze.samples import Samples
from monitor.score.sheet import Floats, Index, Mask
from monitor.score.step import Rows, Series


def reduce_samples(gaze: Gaze, rows: Rows) -> None:
    """Give `rows` a value for each trial and condition or, if areas are contrasted, each area."""
    kept, slots, tally = rows.kept, rows.slots, rows.tally
    samples = Samples(gaze, rows.sheet, rows.owners, kept, slots, rows.task.factor)
    lost, scored = samples.lost(), samples.scored
    on = [samples.looking(area) & ~lost for area in gaze.areas.values()]
    second = (slots == 1)[samples.rows]
    fingerprint = np.zeros(len(kept), np.uint8)
    bits = enumerate([scored, second, lost, *on])
    fingerprint[samples.rows] = sum(
        mask.view(np.uint8) * np.uint8(1 << bit % 8) for bit, mask in bits
    )
    if gaze.min_look:
        on = [samples.long_looks(mask, gaze.min_look) for mask in on]

    # A trial has two units, since the condition may change within it (before and after naming).
    size = 2 * len(samples.starts)

    def with_units(mask: Mask) -> tuple[Index, Index]:
        chosen = mask.nonzero()[0]
        counts = np.diff(np.searchsorted(chosen, samples.starts), append=len(chosen))
        return chosen, np.repeat(np.arange(0, size, 2), counts) + second[chosen]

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
    # A trial's cells in other columns are those of its first sample in that condition.
    first = np.zeros(size, np.intp)
    first[unit[::-1]] = samples.rows_of(tracked)[::-1]
    first = first[units]
    areas = () if rows.by_row else rows.task.slots
    rows.series = [
        Series(None, first, np.full(len(units), slot), named[area] / divisor)
        for slot, area in enumerate(areas)
    ] or [Series(None, first, units % 2, target / divisor)]
    rows.used, rows.counted = samples.mask(scored), samples.whole()
    rows.fingerprint.append(fingerprint)
    rows.doubts += samples.doubts
