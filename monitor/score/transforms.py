"""The transforms that a plan can name, for trials, summaries and the value under H0."""

import math
from collections.abc import Callable
from typing import NamedTuple


class Transform(NamedTuple):
    """A function of one number, which raises ValueError outside its `domain`."""

    name: str
    apply: Callable[[float], float]
    domain: str
    logarithm: bool = False


TRANSFORMS = {
    "log10": Transform("log10", math.log10, "above 0", logarithm=True),
    "ln": Transform("ln", math.log, "above 0", logarithm=True),
    "arcsine": Transform("arcsine", lambda p: math.asin(math.sqrt(p)), "from 0 to 1"),
}
