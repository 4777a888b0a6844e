"""A stratum's variance between participants, integrated out once for all that depends on it.

If participants vary in a stratum, its variance is v = 1 + repeats × g times the error's. All
that the integral over this g takes from the data and the other parameters is one sum of squares:

    Φ(squares) = ∫ v^(−df/2) exp(−squares / 2v) p(g) dg,    g ~ inverse-gamma(1/2, scale²/2).

So ln Φ is tabulated. That removes the only dimensions in which the posterior narrows with n.
"""

import math
from functools import lru_cache

import numpy as np

from monitor.stats.quadrature import Floats, normalised

_STEP = 1 / 12  # between the table's nodes, in asinh(ln(squares / df) / width)
_LOWEST = -25.0  # of ln(squares / df); below it Φ is constant


class Variance:
    """ln Φ by cubic Hermite interpolation, on nodes that are closest where it bends."""

    def __init__(self, df: int, repeats: int, scale: float) -> None:
        self._df, self._width = df, math.sqrt(2 / df)
        highest = 11 + math.log1p(repeats * scale**2)  # above it ln Φ is a straight line
        self._first, last = (math.asinh(end / self._width) for end in (_LOWEST, highest))
        self._nodes = self._width * np.sinh(np.arange(self._first, last, _STEP))

        # The trapezoid rule in ln g, fine enough for a peak at a large g or against the prior.
        pressure = scale * math.sqrt(df * repeats)
        step = min(0.5, 1.2 * self._width, pressure**-0.5)
        top = highest - math.log(repeats) + 8 * self._width + 30 / df
        ln_g = np.arange(math.log(scale**2 / (50 + 4 * pressure)), top, step)
        self.ratios = 1 + repeats * np.exp(ln_g)
        self._ln_weights = _ln_prior(ln_g, scale) + math.log(step) - df / 2 * np.log(self.ratios)

        squares = df * np.exp(self._nodes)
        shares, values = self.posterior(squares)
        slopes = -squares / 2 * (shares @ (1 / self.ratios))
        gaps = np.diff(self._nodes)
        chords = np.diff(values) / gaps
        quadratic = (3 * chords - 2 * slopes[:-1] - slopes[1:]) / gaps
        cubic = (slopes[:-1] + slopes[1:] - 2 * chords) / gaps**2
        self._coefficients = np.append(cubic, 0), np.append(quadratic, 0), slopes, values

    def posterior(self, squares: Floats) -> tuple[Floats, Floats]:
        """For each of `squares`: the probability of each of `ratios`, and ln Φ."""
        terms = np.multiply.outer(squares, -0.5 / self.ratios)
        terms += self._ln_weights
        return normalised(terms)

    def ln_integral(self, squares: Floats) -> Floats:
        """ln Φ."""
        x = np.maximum(np.log(squares / self._df), _LOWEST)
        node = ((np.arcsinh(x / self._width) - self._first) / _STEP).astype(np.intp)
        x -= self._nodes.take(node, mode="clip")
        found: Floats = self._coefficients[0].take(node, mode="clip")
        for coefficient in self._coefficients[1:]:
            found *= x
            found += coefficient.take(node, mode="clip")
        return found


def _ln_prior(ln_g: Floats, scale: float) -> Floats:
    """ln of the prior density of ln g."""
    return math.log(scale / math.sqrt(2 * math.pi)) - (ln_g + scale**2 * np.exp(-ln_g)) / 2


variance_table = lru_cache(maxsize=512)(Variance)
