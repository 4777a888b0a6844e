"""A linear model's marginal likelihood, for one study or for many at once.

Given the error's precision τ, it is a product over strata. In each, the coefficients and the
participants' variance are integrated exactly. What is left is one h for each block: its g over
the stratum's variance ratio v. The ln h are integrated on a shifted lattice, stretched to fit
their posterior, and ln τ by the trapezoid rule. There are no random numbers, so the result is
always the same; the shifts disagree by about its error.
"""

import copy
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import scipy

from monitor.stats.linear.lattice import SHIFTS, lattice
from monitor.stats.linear.strata import Stratum
from monitor.stats.linear.variance import Variance, variance_table
from monitor.stats.quadrature import Floats, Rows, normalised

CENTRE = -1  # a level with one node, which gives an integral only up to a rough factor
_RIDGE = 1e-11  # keeps sums of collinear columns positive definite


class Spread(NamedTuple):
    """Roughly where a posterior lies: [study, dimension]."""

    mean: Floats
    sd: Floats

    def refitted(self, values: Floats, shares: Floats) -> tuple["Spread", Floats]:
        """The moments of [study, node, dimension], and how far they are from these."""
        mean = (shares[:, None] @ values)[:, 0]
        sd = np.sqrt(shares[:, None] @ (values - mean[:, None]) ** 2)[:, 0]
        shift = abs(mean - self.mean) / self.sd
        # After a long move only the outermost nodes had weight, and their spread says little.
        sd = np.maximum(sd, self.sd * np.clip(shift / 2, 0.5, 1.5))
        return Spread(mean, sd), np.maximum(shift, 2 * abs(np.log(sd / self.sd))).max(axis=1)


class Nodes(NamedTuple):
    """One stratum at its lattice points: [study, node]."""

    ln_h: Floats
    ln_weights: Floats
    residual: Floats  # the sum of squares, which τ multiplies
    penalty: Floats  # Σ scale² / h, from the priors

    def squares(self, precision: Floats) -> Floats:
        """[study, τ, node]: what Φ takes."""
        return precision[:, :, None] * self.residual[:, None] + self.penalty[:, None]

    def ln_terms(self, stratum: Stratum, precision: Floats) -> Floats:
        """[study, τ, node]: the terms of the stratum's integral."""
        squares, table = self.squares(precision), variance_of(stratum)
        terms = table.ln_integral(squares) if table else -0.5 * squares
        terms += self.ln_weights[:, None]
        return terms


class Integral:
    """One model's integral. Each `step` computes it afresh, with what the last one learnt."""

    def __init__(self, strata: Sequence[Stratum]) -> None:
        self.strata = strata
        self._df = sum(stratum.df for stratum in strata)
        fits = [least_squares(stratum) for stratum in strata]
        self._ln_tau = _guess_precision(strata, fits)
        # With few degrees of freedom left, a large effect may also be error: a second, far mode.
        self._stretches = [
            1 + 2 / (1 + max(fit.df, 0)) / (len(s.blocks) or 1)
            for s, fit in zip(strata, fits, strict=True)
        ]
        precision = np.exp(self._ln_tau.mean[:, 0])
        self._ln_h = [_guess_h(s, fit, precision) for s, fit in zip(strata, fits, strict=True)]
        if any(stratum.participant_scale for stratum in strata):
            self._ln_tau = self._centred_precision()

    def _centred_precision(self) -> Spread:
        """The priors keep participants' variance above 0, which moves τ from the first guess."""
        mean, sd = self._ln_tau
        ln_tau = mean + sd * np.arange(-6, 19)
        precision, ln_terms = np.exp(ln_tau), self._df / 2 * ln_tau
        for stratum, spread in zip(self.strata, self._ln_h, strict=True):
            ln_terms += _nodes(stratum, spread, CENTRE).ln_terms(stratum, precision)[:, :, 0]
        shares, _ = normalised(ln_terms)
        return Spread((shares * ln_tau).sum(axis=1, keepdims=True), sd)

    @property
    def ln_precision(self) -> Floats:
        """Each study's posterior mean of ln τ, as last found."""
        return self._ln_tau.mean[:, 0]

    def of(self, studies: Rows) -> "Integral":
        """This integral in some of the studies, with what has been learnt of them."""
        part = copy.copy(self)
        part.strata = [stratum.of(studies) for stratum in self.strata]
        part._ln_tau, *part._ln_h = (
            Spread(each.mean[studies], each.sd[studies]) for each in (self._ln_tau, *self._ln_h)
        )
        return part

    def align(self, other: "Integral") -> list[bool]:
        """Say which strata are the same in `other`, and put their nodes where it has them."""
        pairs = zip(self.strata, other.strata, strict=True)
        same = [
            a.blocks == b.blocks and a.participant_scale == b.participant_scale for a, b in pairs
        ]
        for index in np.flatnonzero(same):
            self._ln_h[index] = other._ln_h[index]
        return same

    def step(self, levels: Sequence[int]) -> "Pass":
        """Integrate at a level for each stratum, and a last one for τ. Each doubles the nodes."""
        steps, ln_widths = _precision_grid(levels[-1])
        ln_tau = self._ln_tau.mean + self._ln_tau.sd * steps
        precision = np.exp(ln_tau)
        ln_terms = self._df / 2 * ln_tau + ln_widths + np.log(self._ln_tau.sd)
        all_nodes, given_precision = [], []
        for index, (stratum, (mean, sd)) in enumerate(zip(self.strata, self._ln_h, strict=True)):
            nodes = _nodes(stratum, Spread(mean, sd * self._stretches[index]), levels[index])
            given, ln_total = normalised(nodes.ln_terms(stratum, precision))
            ln_terms += ln_total
            all_nodes.append(nodes)
            given_precision.append(given)
        shares, ln_total = normalised(ln_terms)

        self._ln_tau, moved = self._ln_tau.refitted(ln_tau[:, :, None], shares)
        by_shift = np.zeros((len(shares), len(self.strata), SHIFTS))
        for index, (nodes, given) in enumerate(zip(all_nodes, given_precision, strict=True)):
            if nodes.ln_h.shape[1] > 1:
                own = (shares[:, None] @ given)[:, 0]
                self._ln_h[index], own_move = self._ln_h[index].refitted(nodes.ln_h, own)
                moved = np.maximum(moved, own_move)
                by_shift[:, index] = SHIFTS * own.reshape(len(own), SHIFTS, -1).sum(axis=2) - 1
        return Pass(ln_total, moved, by_shift, precision, shares, all_nodes, given_precision)


class Pass(NamedTuple):
    """One computation of an integral. The first axis of each array runs over studies."""

    ln_total: Floats  # the marginal likelihood, up to a constant of the data
    moved: Floats  # how far the posterior lay from where the nodes were put, in its SDs
    by_shift: Floats  # [stratum, shift]: the relative change if only that shift is used
    precision: Floats  # the nodes in τ
    shares: Floats  # their posterior probabilities
    nodes: list[Nodes]
    given_precision: list[Floats]  # for each stratum, [τ, node]: the nodes' probabilities

    def variances(self, other: "Pass") -> Floats:
        """[study, each stratum and then τ]: the squared error of the difference from `other`."""
        squares = ((self.by_shift - other.by_shift) ** 2).sum(axis=2) / (SHIFTS * (SHIFTS - 1))
        return np.column_stack([squares, self._precision_error**2 + other._precision_error**2])

    @property
    def _precision_error(self) -> Floats:
        """Every other node is a rule too, and halving the step at least squares its error."""
        gap = self.shares[:, ::2].sum(axis=1) - self.shares[:, 1::2].sum(axis=1)
        error: Floats = gap**2 + 2 * (self.shares[:, 0] + self.shares[:, -1])
        return error


def variance_of(stratum: Stratum) -> Variance | None:
    """The stratum's Φ, if participants vary in it. Each h's prior adds a degree of freedom."""
    if stratum.participant_scale is None:
        return None
    df = stratum.df + len(stratum.blocks)
    return variance_table(df, stratum.repeats, stratum.participant_scale)


def penalised(stratum: Stratum, ln_h: Floats) -> Floats:
    """[study, node, column, column]: the coefficients' posterior precision, over the stratum's."""
    size = stratum.xx.shape[1]
    found = np.repeat(stratum.xx[:, None], ln_h.shape[1], axis=1)
    diagonal = found.reshape(*ln_h.shape[:2], -1)[..., :: size + 1]
    diagonal *= 1 + _RIDGE
    diagonal += np.exp(-ln_h) @ stratum.membership
    return found


class Fit(NamedTuple):
    """A stratum by least squares."""

    coefficients: Floats
    residual: Floats
    df: int


def least_squares(stratum: Stratum) -> Fit:
    """The smallest coefficients that fit best, what they leave, and its degrees of freedom."""
    if not stratum.blocks:
        return Fit(stratum.xy, stratum.yy, stratum.df)
    values, vectors = np.linalg.eigh(stratum.xx)
    real = values > 1e-9 * np.maximum(values[:, -1:], 1)
    coefficients = vectors @ (vectors.mT @ stratum.xy / np.where(real, values, np.inf)[:, :, None])
    residual = stratum.yy - (coefficients * stratum.xy).sum(axis=(1, 2))
    df = stratum.df - int(real[0].sum()) * stratum.xy.shape[2]
    return Fit(coefficients, np.maximum(residual, 0), df)


def _guess_precision(strata: Sequence[Stratum], fits: Sequence[Fit]) -> Spread:
    """Pools the strata that hold only error with any that vary no more than those do."""
    residual, df = np.array([fit.residual for fit in fits]), np.array([[fit.df] for fit in fits])
    plain = np.array([[stratum.participant_scale is None] for stratum in strata]) & (df > 0)
    own = np.where(df > 0, residual / np.maximum(df, 1), np.inf)
    if not plain.any():  # only the priors tell error from the participants' own variance
        return Spread(0.7 - np.log(own.min(axis=0))[:, None], np.ones((own.shape[1], 1)))
    pooled = np.broadcast_to(plain, own.shape)
    for _ in range(3):
        variance = (residual * pooled).sum(axis=0) / (df * pooled).sum(axis=0)
        pooled = plain | (own < variance)
    sd = math.sqrt(2 / df[plain].sum())
    return Spread(-np.log(variance)[:, None], np.full((len(variance), 1), min(sd, 1)))


def _guess_h(stratum: Stratum, fit: Fit, precision: Floats) -> Spread:
    """The posterior of each ln h if the coefficients were known to be as fitted."""
    ratio = np.ones_like(precision)
    if stratum.participant_scale is not None:
        ratio = np.maximum(fit.residual * precision / max(fit.df, 1), 1)
    squares = (fit.coefficients**2).sum(axis=2) @ stratum.membership.T * precision[:, None]
    scales = np.array([block.scale for block in stratum.blocks])
    counts = 1 + stratum.membership.sum(axis=1) * stratum.xy.shape[2]
    mean = np.log((scales**2 + squares) / ratio[:, None] / counts) + 1 / counts
    return Spread(mean, np.broadcast_to(np.sqrt(scipy.special.zeta(2, counts / 2)), mean.shape))


def _nodes(stratum: Stratum, spread: Spread, level: int) -> Nodes:
    studies, dimensions = spread.mean.shape
    if not dimensions or level == CENTRE:
        return _nodes_at(stratum, spread.mean[:, None], np.zeros((studies, 1)))
    steps, ln_widths = lattice(dimensions, 4 << (level + min(dimensions - 1, 3)))
    ln_h = np.maximum(spread.mean[:, None] + spread.sd[:, None] * steps, -100)
    return _nodes_at(stratum, ln_h, ln_widths + np.log(spread.sd).sum(axis=1, keepdims=True))


def _nodes_at(stratum: Stratum, ln_h: Floats, ln_volumes: Floats) -> Nodes:
    if not stratum.blocks:
        return Nodes(ln_h, ln_volumes, stratum.yy[:, None], np.zeros_like(ln_volumes))
    ln_determinant, explained = _solved(stratum, ln_h)
    contrasts, scales = stratum.xy.shape[2], np.array([block.scale for block in stratum.blocks])
    powers = (1 + contrasts * stratum.membership.sum(axis=1)) / 2
    constant = sum(math.log(scale / math.sqrt(2 * math.pi)) for scale in scales)
    ln_weights = ln_volumes + constant - ln_h @ powers - contrasts / 2 * ln_determinant
    residual = np.maximum(stratum.yy[:, None] - explained, 0)
    return Nodes(ln_h, ln_weights, residual, np.exp(-ln_h) @ scales**2)


def _solved(stratum: Stratum, ln_h: Floats) -> tuple[Floats, Floats]:
    """ln |M| and the trace of B′M⁻¹B at each node, where M is `penalised` and B is X′Y."""
    size = stratum.xx.shape[1]
    if size == 1:
        only = stratum.xx[:, 0] + np.exp(-ln_h[:, :, 0])
        return np.log(only), (stratum.xy**2).sum(axis=2) / only
    # In the Cholesky factor of [[M, B], [B′, anything large]], the lower left block is (L⁻¹B)′.
    width = size + stratum.xy.shape[2]
    ln_determinant, explained = np.empty((2, *ln_h.shape[:2]))
    batch = max(1, 2_000_000 // (len(ln_h) * width**2))
    for start in range(0, ln_h.shape[1], batch):
        part = np.s_[:, start : start + batch]
        whole = np.zeros((*ln_h[part].shape[:2], width, width))
        whole[..., :size, :size] = penalised(stratum, ln_h[part])
        whole[..., size:, :size] = stratum.xy.mT[:, None]
        whole[..., size:, size:] = np.eye(width - size) * (2 * stratum.yy[:, None, None, None] + 1)
        lower = np.linalg.cholesky(whole)
        ln_determinant[part] = 2 * np.log(lower.diagonal(0, 2, 3)[..., :size]).sum(axis=2)
        explained[part] = (lower[..., size:, :size] ** 2).sum(axis=(2, 3))
    return ln_determinant, explained


@lru_cache(maxsize=16)
def _precision_grid(level: int) -> tuple[Floats, Floats]:
    """Nodes in SDs from the mean, further apart in the tails, and ln of their widths."""
    step = 0.9 * 0.6**level
    count = round((5.4 + level) / step)
    z = step * np.arange(-count, count + 1)
    return 3 * np.sinh(z / 3), np.log(step * np.cosh(z / 3))
