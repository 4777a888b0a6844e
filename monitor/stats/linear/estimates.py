"""The posterior of each tested effect under H1, in the scores' own units."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import scipy

from monitor.stats.linear.comparison import Comparison
from monitor.stats.linear.integration import Integral, Pass, penalised, variance_of
from monitor.stats.linear.strata import Stratum, Sums, coding, kronecker
from monitor.stats.linear.terms import Design, Term
from monitor.stats.posterior import Posterior, around, from_distribution
from monitor.stats.quadrature import Floats

_COMPONENTS = 2048
_LEVELS = (2, 2, 2, 2, 2, 2, 5)  # the first passes find where the posterior lies
_GOLDEN = (math.sqrt(5) - 1) / 2


class Estimate(NamedTuple):
    """A contrast of a term's levels, or a covariate's slope."""

    term: Term
    levels: tuple[str, ...]  # those whose deviation it is; none for a difference or a slope
    posterior: Posterior


class _Mixture(NamedTuple):
    """A stratum's coefficients: equally likely normal distributions."""

    means: Floats  # [component, column, contrast]
    covariances: Floats  # [component, column, column], the same for each contrast


def estimates(comparison: Comparison, sums: Sums) -> Iterator[Estimate]:
    """Those of each fixed term and covariate that only H1 has."""
    design = comparison.design
    comparison.check(sums)
    integral = Integral(sums.coder.strata(sums.products, comparison.h1, comparison.prior))
    for level in _LEVELS:
        found = integral.step([level] * len(integral.strata) + [1])
    error_sd = float(found.shares[0] @ found.precision[0] ** -0.5)
    for index, stratum in enumerate(integral.strata):
        mixture = None
        for block, member in zip(stratum.blocks, stratum.membership, strict=True):
            for term in block.terms:
                if term not in comparison.tested or design.role(term) == "random":
                    continue
                mixture = mixture or _mixture(stratum, found, index)
                for levels, own in _contrasts(design, stratum, term, block.terms):
                    weights = np.zeros(stratum.xy.shape[1:])
                    weights[member > 0] = own
                    scale = block.scale * error_sd * float(np.linalg.norm(weights))
                    yield Estimate(term, levels, _posterior(mixture, weights, scale))


def _contrasts(
    design: Design, stratum: Stratum, term: Term, together: tuple[Term, ...]
) -> Iterator[tuple[tuple[str, ...], Floats]]:
    """Each quantity worth reporting, as weights [the block's column, contrast]."""
    if stratum.whitening is not None and design.role(term) == "covariate":
        yield (), stratum.whitening[0, together.index(term), :, None]
        return
    levels = {name: design.fixed[name] for name in term}

    def weights(of_levels: dict[str, Floats]) -> Floats:
        rows = {name: own @ coding(len(own)) for name, own in of_levels.items()}
        parts = design.between_part(term), design.within_part(term)
        between, within = (kronecker(rows[name] for name in part) for part in parts)
        return np.outer(between, within)

    if all(len(own) == 2 for own in levels.values()):
        yield (), weights(dict.fromkeys(term, np.array([1.0, -1.0])))
        return
    for chosen in product(*levels.values()):
        pairs = zip(term, chosen, strict=True)
        yield chosen, weights({name: np.equal(levels[name], one) * 1.0 for name, one in pairs})


def _mixture(stratum: Stratum, found: Pass, index: int) -> _Mixture:
    """Evenly spaced quantiles of the stratum's h, τ and v, each with the normal that follows."""
    nodes = found.nodes[index]
    joint = found.shares[0, :, None] * found.given_precision[index][0]
    quantiles = (np.arange(_COMPONENTS) + 0.5) / _COMPONENTS
    at_tau, at_node = np.divmod(joint.cumsum().searchsorted(quantiles), joint.shape[1])
    variance = 1 / found.precision[0, at_tau]
    if table := variance_of(stratum):
        shares, _ = table.posterior(nodes.squares(found.precision)[0, at_tau, at_node])
        quantiles = (np.arange(_COMPONENTS) * _GOLDEN + 0.5) % 1
        variance *= table.ratios[(shares.cumsum(axis=1) > quantiles[:, None]).argmax(axis=1)]
    inverse = np.linalg.inv(penalised(stratum, nodes.ln_h[:, at_node])[0])
    return _Mixture(inverse @ stratum.xy[0], inverse * variance[:, None, None])


def _posterior(mixture: _Mixture, weights: Floats, prior_scale: float) -> Posterior:
    means = np.einsum("kpd,pd->k", mixture.means, weights)
    sds = np.sqrt(np.einsum("kpq,pq->k", mixture.covariances, weights @ weights.T))
    mean, sd = float(means.mean()), float(np.median(sds) + means.std())
    grid = mean + 2 * sd * np.sinh(np.linspace(-3, 3, 241))
    z = (grid[:, None] - means) / sds
    density = np.exp(-z * z / 2) @ (1 / sds) / (_COMPONENTS * math.sqrt(2 * math.pi))
    below = scipy.special.ndtr(z).mean(axis=1)
    curves = partial(_curves, grid, density, below, prior_scale)
    return from_distribution("effect", mean, (grid, below, density), curves)


def _curves(grid: Floats, density: Floats, below: Floats, scale: float) -> tuple[Floats, ...]:
    """The body of the posterior, widened to show 0, with the prior at the estimated error SD."""
    body = grid[(below > 2e-4) & (below < 1 - 2e-4)]
    shown = np.union1d(body, around(body[0], body[-1], 0))
    return shown, np.interp(shown, grid, density, 0, 0), scale / math.pi / (scale**2 + shown**2)
