"""Bayes factors from summary statistics: numbers give a float, arrays give an array."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from monitor.stats.model import Model, Summary
from monitor.stats.priors import Beta, Direction, EvidenceError, Prior, StretchedBeta
from monitor.stats.quadrature import Floats

Errors = Literal["raise", "nan"]


# fmt: off
@overload
def ln_bf10_t(
    t: float, n: float, n2: float | None = None, *,
    prior: Prior, alternative: Direction = ..., errors: Errors = ...,
) -> float: ...
@overload
def ln_bf10_t(
    t: ArrayLike, n: ArrayLike, n2: ArrayLike | None = None, *,
    prior: Prior, alternative: Direction = ..., errors: Errors = ...,
) -> Floats: ...
def ln_bf10_t(
    t: ArrayLike, n: ArrayLike, n2: ArrayLike | None = None, *,
    prior: Prior, alternative: Direction = "two-sided", errors: Errors = "raise",
) -> float | Floats:
    """ln BF10 from a t statistic: paired or one-sample, or two-sample with `n2`.

    A case with no Bayes factor raises EvidenceError, or with `errors="nan"` gives NaN.
    """
    model = Model("one-sample" if n2 is None else "two-sample", prior, alternative)
    require_standardised(model)
    return _evaluate(model, Summary.from_t, (t, n) if n2 is None else (t, n, n2), errors)


@overload
def ln_bf10_mean(
    mean: float, sd: float, n: float, n2: float | None = None, *,
    prior: Prior, alternative: Direction = ..., against: float = ..., errors: Errors = ...,
) -> float: ...
@overload
def ln_bf10_mean(
    mean: ArrayLike, sd: ArrayLike, n: ArrayLike, n2: ArrayLike | None = None, *,
    prior: Prior, alternative: Direction = ..., against: float = ..., errors: Errors = ...,
) -> Floats: ...
def ln_bf10_mean(
    mean: ArrayLike, sd: ArrayLike, n: ArrayLike, n2: ArrayLike | None = None, *,
    prior: Prior, alternative: Direction = "two-sided", against: float = 0.0,
    errors: Errors = "raise",
) -> float | Floats:
    """ln BF10 from a mean and SD; with `n2`, from a difference of means and the pooled SD."""
    model = Model("one-sample" if n2 is None else "two-sample", prior, alternative, against)
    return _evaluate(model, Summary, (n, mean, sd) if n2 is None else (n, mean, sd, n2), errors)


@overload
def ln_bf10_binomial(
    successes: float, n: float, *,
    prior: Beta, alternative: Direction = ..., against: float = ..., errors: Errors = ...,
) -> float: ...
@overload
def ln_bf10_binomial(
    successes: ArrayLike, n: ArrayLike, *,
    prior: Beta, alternative: Direction = ..., against: float = ..., errors: Errors = ...,
) -> Floats: ...
def ln_bf10_binomial(
    successes: ArrayLike, n: ArrayLike, *,
    prior: Beta, alternative: Direction = "two-sided", against: float = 0.5,
    errors: Errors = "raise",
) -> float | Floats:
    """ln BF10 for so many successes among `n`, against a chance level."""
    model = Model("binomial", prior, alternative, against)
    return _evaluate(model, _from_whole_counts, (successes, n), errors)


@overload
def ln_bf10_correlation(
    r: float, n: float, *,
    prior: StretchedBeta, alternative: Direction = ..., errors: Errors = ...,
) -> float: ...
@overload
def ln_bf10_correlation(
    r: ArrayLike, n: ArrayLike, *,
    prior: StretchedBeta, alternative: Direction = ..., errors: Errors = ...,
) -> Floats: ...
def ln_bf10_correlation(
    r: ArrayLike, n: ArrayLike, *,
    prior: StretchedBeta, alternative: Direction = "two-sided", errors: Errors = "raise",
) -> float | Floats:
    """ln BF10 for Pearson's r among `n` pairs, against no correlation."""
    model = Model("correlation", prior, alternative)
    return _evaluate(model, lambda r, n: Summary(n, r=r), (r, n), errors)
# fmt: on


def require_standardised(model: Model) -> None:
    """Raise EvidenceError unless t and n are enough for this model."""
    if not model.standardised:
        raise EvidenceError(
            f"The prior, {model.prior.describe()}, is in the score's own units, so t is not "
            "enough. Give the mean and SD."
        )


def _from_whole_counts(successes: Any, n: Any) -> Summary:
    if isinstance(successes, np.ndarray):
        successes = np.where(successes % 1 == 0, successes, np.nan)
    return Summary.from_counts(successes, n)


def _evaluate(
    model: Model, summarise: Callable[..., Summary], values: tuple[Any, ...], errors: Errors
) -> float | Floats:
    if errors not in ("raise", "nan"):
        raise EvidenceError(f'`errors` is "raise" or "nan", not {errors!r}.')
    if errors == "raise" and all(isinstance(value, int | float) for value in values):
        with suppress(OverflowError):  # an integer beyond floating point is refused below
            return model.ln_bf10(summarise(*values))
    try:
        arrays = np.broadcast_arrays(*(np.asarray(value, dtype=np.float64) for value in values))
    except (TypeError, ValueError, OverflowError) as error:
        raise EvidenceError(f"Give numbers, or arrays whose shapes match: {error}") from None
    with np.errstate(all="ignore"):
        found = model.ln_bf10s(summarise(*(array.ravel() for array in arrays)))
    shape = arrays[0].shape
    if errors == "raise":
        for index in np.flatnonzero(np.isnan(found)):
            try:
                found[index] = model.ln_bf10(summarise(*(float(x.flat[index]) for x in arrays)))
            except EvidenceError as error:
                place = ", ".join(str(i) for i in np.unravel_index(index, shape))
                raise EvidenceError(f"At index {place}: {error}" if shape else error) from None
    return found.reshape(shape) if shape else float(found[0])
