"""The transforms that a plan can name, for trials, summaries and the value under H0."""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import NamedTuple


class Transform(NamedTuple):
    """A function of one number, which raises ValueError outside its `domain`."""

    name: str
    apply: Callable[[float], float]
    domain: str
    words: str
    logarithm: bool = False


TRANSFORMS = {
    "log10": Transform("log10", math.log10, "above 0", "base-10 logarithm", logarithm=True),
    "ln": Transform("ln", math.log, "above 0", "natural logarithm", logarithm=True),
    "arcsine": Transform(
        "arcsine", lambda p: math.asin(math.sqrt(p)), "from 0 to 1", "arcsine square root"
    ),
    "probit": Transform("probit", NormalDist().inv_cdf, "between 0 and 1", "z score"),
}
