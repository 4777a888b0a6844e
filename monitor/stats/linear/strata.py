"""From participants to sums of products, and from those to the strata of a model.

With every cell filled, orthonormal contrasts split each participant's cells into strata, one for
each selection of within factors. Every term of a model acts in one stratum only, where it is an
ordinary regression on the between factors. The strata share nothing but the error variance.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from monitor.stats.linear.terms import PARTICIPANT, Design, Term, Terms, subsets
from monitor.stats.observations import People
from monitor.stats.priors.jzs import Jzs
from monitor.stats.quadrature import Floats, Rows
from monitor.stats.summary import EvidenceError

MOST_COLUMNS = 150


class Block(NamedTuple):
    """The columns of a stratum that share one g: a term's, or all the covariates'."""

    terms: Terms
    size: int
    scale: float


@dataclass(frozen=True, eq=False)
class Stratum:
    """The contrasts Y of one stratum and its design X. The first axis runs over studies."""

    within: Term
    df: int
    xx: Floats
    xy: Floats
    yy: Floats
    blocks: tuple[Block, ...]
    repeats: int  # the cells behind each of its level combinations
    participant_scale: float | None  # None if participants do not vary in it beyond error
    whitening: Floats | None = None  # from the covariates' columns of X to their slopes

    def of(self, studies: Rows) -> "Stratum":
        """This stratum in some of the studies."""
        return replace(self, xx=self.xx[studies], xy=self.xy[studies], yy=self.yy[studies])

    @cached_property
    def membership(self) -> Floats:
        """[block, column]: 1 where the column is the block's."""
        return np.repeat(np.eye(len(self.blocks)), [block.size for block in self.blocks], axis=1)


def coding(levels: int) -> Floats:
    """[level, column]: orthonormal columns that sum to zero."""
    basis, _ = np.linalg.qr(np.ones((levels, 1)), mode="complete")  # the first is constant
    return np.asarray(basis[:, 1:], dtype=np.float64)


class Coder:
    """Turns participants into rows: 1, the between terms' columns, covariates, then contrasts."""

    def __init__(self, design: Design, terms: Terms, levels: Sequence[Sequence[str]]) -> None:
        """`levels` are those of each between factor: listed, or seen so far."""
        self.design, self.levels = design, levels
        self._codings = {
            factor.name: coding(len(own)) if factor.levels else np.eye(len(own))
            for factor, own in zip(design.between, levels, strict=True)
        }
        self._parts = list(dict.fromkeys([(), *map(design.between_part, terms)]))
        sizes = [math.prod(self._codings[name].shape[1] for name in part) for part in self._parts]
        if sum(sizes) > MOST_COLUMNS:
            raise EvidenceError(
                f"The factors between participants make {sum(sizes)} effects, and seqmon can "
                f"compute up to {MOST_COLUMNS}. Check the levels of the random factors."
            )
        self._parts += [(name,) for name in design.covariates]
        sizes += [1] * len(design.covariates)
        self.columns = dict(zip(self._parts, _ranges(sizes, 0), strict=True))

        strata = subsets(factor.name for factor in design.within)
        bases = [self._basis(stratum) for stratum in strata]
        self._rotation = np.hstack(bases)
        widths = [basis.shape[1] for basis in bases]
        self.contrasts = dict(zip(strata, _ranges(widths, sum(sizes)), strict=True))
        self.width = sum(sizes) + sum(widths)

    def _basis(self, stratum: Term) -> Floats:
        """[cell, contrast] of one stratum."""
        sizes = {factor.name: len(factor.levels) for factor in self.design.within}
        parts = [
            coding(k) if name in stratum else np.full((k, 1), k**-0.5) for name, k in sizes.items()
        ]
        return kronecker([np.ones((1, 1)), *parts])

    def rows(self, levels: Rows, covariates: Floats, cells: Floats) -> Floats:
        """The rows of participants with these [participant, factor | covariate | cell]."""
        coded = {name: own[levels[:, i]] for i, (name, own) in enumerate(self._codings.items())}
        coded |= {name: covariates[:, i, None] for i, name in enumerate(self.design.covariates)}
        ones = np.ones((len(cells), 1))
        parts = [
            reduce(_row_products, (coded[name] for name in part), ones) for part in self._parts
        ]
        return np.hstack([*parts, cells @ self._rotation])

    def strata(self, products: Floats, terms: Terms, prior: Jzs) -> list[Stratum]:
        """A model's strata, from [study, column, column] sums of products of `rows`."""
        design, n = self.design, round(products[0, 0, 0])
        centred = products - products[:, :, :1] * products[:, :1] / n
        cells, found = len(self._rotation), []
        for within, y in self.contrasts.items():
            sums = products if within else centred  # the intercept is in the first stratum
            repeats = math.prod(len(f.levels) for f in design.within if f.name not in within)
            own = [term for term in terms if design.within_part(term) == within]
            factors = [t for t in own if PARTICIPANT not in t and t[0] not in design.covariates]
            covariates = tuple(term for term in own if term[0] in design.covariates)
            columns = [self.columns[design.between_part(term)] for term in factors]
            blocks = [
                Block((term,), len(part), prior.scale_of(design.role(term)))
                for term, part in zip(factors, columns, strict=True)
            ]
            x = np.array(
                [i for part in columns for i in part] + [self.columns[t][0] for t in covariates],
                int,
            )
            xx, xy = sums[:, x[:, None], x] * repeats, sums[:, x[:, None], y] * repeats**0.5
            whitening = None
            if covariates:
                blocks.append(Block(covariates, len(covariates), prior.covariate))
                xx, xy, whitening = _whitened(xx, xy, len(covariates), n * cells)
            scale = prior.random if (*within, PARTICIPANT) in own else None
            df, yy = n * len(y) if within else n - 1, sums[:, y, y].sum(axis=1)
            found.append(Stratum(within, df, xx, xy, yy, tuple(blocks), repeats, scale, whitening))
        return found


class Sums:
    """Running sums of the products of real participants' rows."""

    def __init__(self, design: Design, terms: Terms) -> None:
        self._design, self._terms = design, terms
        self._places = [{level: i for i, level in enumerate(f.levels)} for f in design.between]
        self._counted = 0
        self.groups: set[tuple[str, ...]] = set()  # the combinations of levels that someone has
        self._start()

    def _start(self) -> None:
        self.coder = Coder(self._design, self._terms, [list(own) for own in self._places])
        self.products = np.zeros((1, self.coder.width, self.coder.width))

    def update(self, people: People) -> None:
        """Catch up with `people`, who begin with those counted before."""
        for levels in dict.fromkeys(person.levels for person in people[self._counted :]):
            self.groups.add(levels)
            for places, level in zip(self._places, levels, strict=True):
                if level not in places:  # a random factor's new level is a new column for everyone
                    places[level], self._counted = len(places), 0
        if not self._counted:
            self._start()
        if new := people[self._counted :]:
            rows = self.rows(new, people)
            self.products += rows.T @ rows
            self._counted = len(people)

    def rows(self, some: People, people: People) -> Floats:
        """The rows of `some`, measured from the first of `people` so that no digits are lost."""
        places = [
            [own[level] for own, level in zip(self._places, p.levels, strict=True)] for p in some
        ]
        covariates = np.array([person.covariates for person in some]) - people[0].covariates
        cells = np.array([person.cells for person in some]) - people[0].cells[0]
        return self.coder.rows(np.array(places, np.intp), covariates, cells)


def _ranges(sizes: Sequence[int], start: int) -> list[Rows]:
    ends = start + np.cumsum(sizes)
    return [np.arange(end - size, end) for size, end in zip(sizes, ends, strict=True)]


def kronecker(parts: Iterable[Floats]) -> Floats:
    """The Kronecker product of vectors or of matrices, in which the last varies fastest."""
    whole = np.ones(1)
    for part in parts:
        whole = np.asarray(np.kron(whole, part), dtype=np.float64)
    return whole


def _row_products(a: Floats, b: Floats) -> Floats:
    return (a[:, :, None] * b[:, None, :]).reshape(len(a), -1)


def _whitened(xx: Floats, xy: Floats, count: int, size: int) -> tuple[Floats, Floats, Floats]:
    """The sums with the last `count` columns made orthogonal and of length √size; and the map."""
    change = np.broadcast_to(np.eye(xx.shape[1]), xx.shape).copy()
    own = np.linalg.inv(np.linalg.cholesky(xx[:, -count:, -count:] / size))
    change[:, -count:, -count:] = own
    return change @ xx @ change.mT, change @ xy, own.mT
