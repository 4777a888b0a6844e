"""Shifted lattices: fixed points that integrate a smooth function far better than random ones."""

import math
from functools import lru_cache

import numpy as np

from monitor.stats.quadrature import Floats

SHIFTS = 6
_CANDIDATES = 64
_LEFT_TAIL, _RIGHT_TAIL = 0.5, 0.95  # in SDs; the posterior of a log variance leans to the right


@lru_cache(maxsize=64)
def lattice(dimensions: int, size: int) -> tuple[Floats, Floats]:
    """[node, dimension] in SDs from a posterior's mean, and ln of the volume around each node.

    There are SHIFTS copies of `size` nodes, one after another. `size` is a power of two.
    """
    multipliers = np.unique(np.linspace(1, size // 2, _CANDIDATES).astype(int) | 1).tolist()
    candidates = (_korobov(multiplier, dimensions, size) for multiplier in multipliers)
    points = min(candidates, key=_worst_error)
    # Unlike a Generator's, this stream is promised never to change.
    shifts = np.random.RandomState(dimensions).random_sample((SHIFTS, 1, dimensions))
    u = ((points + shifts) % 1).reshape(-1, dimensions)
    # Long tails make the weights fade smoothly, but in many dimensions they waste nodes.
    left, right = (tail * (1 + 1 / dimensions) for tail in (_LEFT_TAIL, _RIGHT_TAIL))
    steps = left * (np.log(u) + 1) - right * (np.log1p(-u) + 1)
    return steps, np.log(left / u + right / (1 - u)).sum(axis=1) - math.log(len(u))


def _korobov(multiplier: int, dimensions: int, size: int) -> Floats:
    generator = [pow(multiplier, power, size) for power in range(dimensions)]
    return np.outer(np.arange(size), generator) % size / size


def _worst_error(points: Floats) -> float:
    """The criterion P2, rounded so that every machine breaks a tie alike."""
    return round(float((1 + 6 * (points * points - points + 1 / 6)).prod(axis=1).mean()), 10)
