"""Two linear models against each other: the Bayes factor, and when there is none."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, product

import numpy as np

from monitor.keys import listed
from monitor.stats.linear.integration import CENTRE, Integral, least_squares
from monitor.stats.linear.strata import Coder, Stratum, Sums
from monitor.stats.linear.terms import Design, Terms
from monitor.stats.observations import NO_BOUNDS, Evidence, LnBounds, People
from monitor.stats.priors.jzs import Jzs
from monitor.stats.quadrature import Floats
from monitor.stats.summary import EvidenceError

ERROR = 0.0006  # the standard error in ln BF10 at which refinement ends, away from a boundary
_WORST_ERROR = 0.005
_CLEAR = 8  # standard errors between a Bayes factor and a boundary, for its side to be sure
_FINEST = 1e-5  # beyond this error nothing is refined, however near a boundary
_FIRST_LEVEL, _LAST_LEVEL, _LAST_PRECISION_LEVEL = 2, 10, 4
_MOST_PASSES = 40
_MOST_WORK = 1e8  # 2^level × columns³ in one stratum: a few seconds
_SETTLED = 0.75  # `Pass.moved` below which the nodes were where they were needed

# For simulated studies
_MOST_ROUGH_PASSES = 5
_ROUGHLY_SETTLED = 1.5
_NEAR = 0.05  # a first value this close to a boundary is computed again
_MOST_SLOPE = 5  # of a first value's error against the models' gap in ln τ; at most 1 for a block


@dataclass(frozen=True)
class Comparison:
    """H1 and H0 on one design."""

    design: Design
    h1: Terms
    h0: Terms
    prior: Jzs

    @cached_property
    def terms(self) -> Terms:
        """Those of either model."""
        return self.design.ordered(self.h1 + self.h0)

    @property
    def tested(self) -> Terms:
        """The terms that only H1 has."""
        return tuple(term for term in self.h1 if term not in self.h0)

    def sums(self, people: People = ()) -> Sums:
        """Running sums, begun with `people`."""
        sums = Sums(self.design, self.terms)
        sums.update(people)
        return sums

    def evidence(
        self, sums: Sums, ln_bounds: LnBounds = NO_BOUNDS, error: float = ERROR
    ) -> Evidence:
        """ln BF10, refined until it is within `error` and clearly on one side of each boundary."""
        self.check(sums)
        h1, h0 = self._integrals(sums.coder, sums.products)
        columns = max(stratum.xx.shape[1] for stratum in (*h1.strata, *h0.strata))
        last_level = min(_LAST_LEVEL, int(math.log2(_MOST_WORK / (columns + 1) ** 3)))
        limits = np.array([last_level] * len(h1.strata) + [_LAST_PRECISION_LEVEL])
        levels = np.array([_FIRST_LEVEL] * len(h1.strata) + [0])
        for _ in range(_MOST_PASSES):
            first, second = h1.step(levels.tolist()), h0.step(levels.tolist())
            ln_bf10, variances = (
                first.ln_total.item() - second.ln_total.item(),
                first.variances(second)[0],
            )
            found, moved = math.sqrt(variances.sum()), max(first.moved.item(), second.moved.item())
            wanted = min(error, *(abs(ln_bf10 - bound) / _CLEAR for bound in ln_bounds))
            if moved > 2 * _SETTLED:
                levels = np.maximum(levels, [_FIRST_LEVEL + 1] * len(h1.strata) + [1])
                continue
            excess = variances * len(variances) / max(wanted, _FINEST) ** 2
            rough = (excess > 1) & (levels < limits)
            if moved < _SETTLED and (found <= wanted or not rough.any()):
                break
            levels[rough] += 1
            levels[:-1] += (excess[:-1] > 30) & (levels < limits)[:-1]
        if not (moved < _SETTLED and found <= max(error, _WORST_ERROR)):
            raise EvidenceError(
                "There are too few participants for so large a model to be computed accurately."
            )
        return Evidence(ln_bf10, error=found)

    def rough_ln_bf10s(self, coder: Coder, products: Floats, ln_bounds: LnBounds) -> Floats:
        """ln BF10 of many studies: to about 0.005 near a boundary, and elsewhere more roughly."""
        h1, h0 = self._integrals(coder, products)
        # A stratum that both models have cancels, but for its say in τ, so one node will do.
        shared = h0.align(h1)
        levels = [CENTRE if same else 0 for same in shared] + [0]
        first, second = h1.step(levels), h0.step(levels)
        found = first.ln_total - second.ln_total
        skipped = sum(len(stratum.blocks) for stratum in compress(h1.strata, shared))
        doubt = min(skipped, _MOST_SLOPE) * abs(h1.ln_precision - h0.ln_precision)
        doubt += _NEAR + 3 * np.sqrt(first.variances(second).sum(axis=1))
        again = abs(found[:, None] - ln_bounds).min(axis=1) < doubt
        unsure, levels = np.arange(len(products)), [_FIRST_LEVEL] * len(shared) + [0]
        for _ in range(_MOST_ROUGH_PASSES):
            again |= np.maximum(first.moved, second.moved) > _ROUGHLY_SETTLED
            if not (rows := np.flatnonzero(again)).size:
                break
            unsure, h1, h0 = unsure[rows], h1.of(rows), h0.of(rows)
            again = np.zeros(len(rows), bool)
            first, second = h1.step(levels), h0.step(levels)
            found[unsure] = first.ln_total - second.ln_total
        return found

    def _integrals(self, coder: Coder, products: Floats) -> tuple[Integral, Integral]:
        h1, h0 = (coder.strata(products, terms, self.prior) for terms in (self.h1, self.h0))
        return Integral(h1), Integral(h0)

    def check(self, sums: Sums) -> None:
        """Raise EvidenceError, with the reason, unless these data can support both models."""
        n, design = round(sums.products[0, 0, 0]), self.design
        if n < 2:
            raise EvidenceError(f"Too few participants ({n}): this test needs at least 2.")
        if not abs(sums.products).max() < 1e200:
            raise EvidenceError("The scores or covariates are too large to compute with.")
        places = [place for place, factor in enumerate(design.between) if factor.levels]
        filled = {tuple(levels[place] for place in places) for levels in sums.groups}
        for group in product(*(design.between[place].levels for place in places)):
            if group not in filled:
                raise EvidenceError(f"Nobody is in the group {'_'.join(group)}.")
        for factor, levels in zip(design.between, sums.coder.levels, strict=True):
            if len(levels) < 2:
                raise EvidenceError(f"Everyone has the same {factor.name}, so it has no variance.")
        self._check_covariates(sums)
        _check_error(sums.coder.strata(sums.products, self.terms, self.prior), n)

    def _check_covariates(self, sums: Sums) -> None:
        """Each must vary beyond what the groups and the other covariates explain."""
        design, columns, products = self.design, sums.coder.columns, sums.products[0]
        if not design.covariates:
            return
        fixed = design.fixed.keys()
        before = [i for part, own in columns.items() if fixed >= set(part) for i in own]
        for name in design.covariates:
            (own,) = columns[name,]
            if not products[own, own] > 0:
                raise EvidenceError(f"The covariate {name} is the same for everyone.")
            lengths = np.sqrt(products.diagonal()[[*before, own]])
            cosines = products[np.ix_([*before, own], [*before, own])] / np.outer(lengths, lengths)
            if np.linalg.eigvalsh(cosines)[0] < 1e-10:
                others = [*(f.name for f in design.between if f.levels), *design.covariates]
                others = others[: others.index(name)] or ["the mean"]
                raise EvidenceError(
                    f"In these data the covariate {name} cannot be told apart from "
                    f"{listed(others)}."
                )
            before.append(own)


def _check_error(strata: list[Stratum], n: int) -> None:
    """Something must be left once all the effects are fitted, or BF10 may be infinite."""
    fits = [least_squares(stratum) for stratum in strata]
    plain = [fit for fit, s in zip(fits, strata, strict=True) if s.participant_scale is None]
    if not sum(fit.df for fit in plain or fits) > 0:
        raise EvidenceError(f"Too few participants ({n}) for the number of effects in the model.")
    left = [fit.residual[0] for fit in plain or fits if fit.df > 0]
    error = sum(left) if plain else min(left)
    if not error > max(1e-11 * sum(stratum.yy[0] for stratum in strata), 1e-200):
        raise EvidenceError("The scores have no variance beyond what the model explains.")
