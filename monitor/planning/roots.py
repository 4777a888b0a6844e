"""Minima and roots of many quasi-convex functions at once, without importing SciPy."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from monitor.planning.samples import Floats

Curves = Callable[[NDArray[np.intp], Floats], Floats]  # (which functions, where) -> values
_GOLDEN = 0.3819660112501051


def lowest(curves: Curves, left: Floats, right: Floats) -> Floats:
    """Where each curve is lowest, given left < 0 < right: parabolas, else golden sections."""
    every = np.arange(left.size)
    x = np.stack([left, np.zeros(left.size), right])
    f = np.stack([curves(every, row) for row in x])
    todo = every
    for step in range(60):
        (a, b, c), (fa, fb, fc) = x[:, todo], f[:, todo]
        p, q = (b - a) * (fb - fc), (b - c) * (fb - fa)
        with np.errstate(all="ignore"):
            new = b - ((b - a) * p - (b - c) * q) / (2 * (p - q))
        wide = np.where(c - b > b - a, c - b, a - b)
        usable = (fb < np.minimum(fa, fc)) & (new > a) & (new < c) & (step % 4 != 3)
        new = np.where(usable, new, b + _GOLDEN * wide)
        new = np.where(abs(new - b) < 4e-4, b + np.copysign(4e-4, wide), new)
        value = curves(todo, new)
        better = value < fb
        end = np.where(better == (new > b), 0, 2)
        x[end, todo], f[end, todo] = np.where(better, b, new), np.where(better, fb, value)
        x[1, todo], f[1, todo] = np.where(better, new, b), np.where(better, value, fb)
        todo = todo[x[2, todo] - x[0, todo] > 2e-3]
        if not todo.size:
            break
    return np.asarray(x[1])


def crossing(curves: Curves, level: float, start: Floats, first: Floats, end: Floats) -> Floats:
    """Where each curve, which is `first` at `start` and monotonic up to `end`, passes `level`.

    If it never does, the infinity on that side.
    """
    side = np.sign(end - start)
    sign = np.where(first <= level, 1, -1)
    a, b, fa, fb = start.copy(), start.copy(), -abs(first - level), -abs(first - level)
    stride = 2.5
    while (todo := np.flatnonzero((fb < 0) & (b != end))).size:
        a[todo], fa[todo] = b[todo], fb[todo]
        b[todo] = np.where(abs(end - b) > stride, b + side * stride, end)[todo]
        fb[todo] = sign[todo] * (curves(todo, b[todo]) - level)
        stride *= 1.5
    never = fb < 0
    todo = np.flatnonzero(~never)
    for _ in range(60):  # Anderson and Björck's regula falsi
        todo = todo[(abs(fb[todo]) > 1e-10) & (abs(b - a)[todo] > 1e-12)]
        if not todo.size:
            break
        last, f_last = b[todo], fb[todo]
        new = last - f_last * (last - a[todo]) / (f_last - fa[todo])
        value = sign[todo] * (curves(todo, new) - level)
        shrink, same = 1 - value / f_last, value * f_last > 0
        fa[todo] = np.where(same, fa[todo] * np.where(shrink > 0, shrink, 0.5), f_last)
        a[todo] = np.where(same, a[todo], last)
        b[todo], fb[todo] = new, value
    return np.where(never, np.copysign(np.inf, side), b)
