"""Bayes factors and estimates for people: digits and words."""

import math

from monitor.stats.summary import EvidenceError

# Scheme -> (the Bayes factor above which a word applies, the word), strongest first.
SCHEMES: dict[str, tuple[tuple[float, str], ...]] = {
    "lee-wagenmakers": ((30, "very strong"), (10, "strong"), (3, "moderate"), (1, "anecdotal")),
    "kass-raftery": ((20, "strong"), (3, "moderate"), (1, "trivial")),
    "csibra": ((10, "strong"), (10**0.5, "substantial"), (1, "inconclusive")),
}
DEFAULT_SCHEME = "lee-wagenmakers"


def format_bf(ln_bf10: float) -> str:
    """BF10 to at least three significant digits, even beyond the range of a float: 1.24e+363."""
    if not math.isfinite(ln_bf10):
        return "undefined" if math.isnan(ln_bf10) else "infinite" if ln_bf10 > 0 else "0"
    log10 = ln_bf10 / math.log(10)
    if -3 <= log10 < 6:
        value = 10**log10
        return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}"
    exponent = math.floor(log10)
    mantissa = round(10 ** (log10 - exponent), 2)
    if mantissa >= 10:
        mantissa, exponent = 1.0, exponent + 1
    return f"{mantissa:.2f}e{exponent:+d}"


def label(ln_bf10: float, scheme: str = DEFAULT_SCHEME) -> str:
    """The evidence in words, such as "moderate evidence for H1"."""
    if scheme not in SCHEMES:
        raise EvidenceError(f"There are no labels {scheme!r}. Use {', '.join(SCHEMES)}.")
    if math.isnan(ln_bf10):
        return "no Bayes factor"
    for threshold, word in SCHEMES[scheme]:
        if abs(ln_bf10) > math.log(threshold) + 1e-12:
            return f"{word} evidence for {'H1' if ln_bf10 > 0 else 'H0'}"
    return "no evidence either way"


def format_number(value: float | None, spread: float | None = None) -> str:
    """Two decimals; more where `spread`, by default the value, needs them; none if it is large."""
    if value is None or not math.isfinite(value):
        return "–"
    size = spread or abs(value) or 1
    decimals = 0 if size >= 100 else max(2, 1 - math.floor(math.log10(size)))
    plain = decimals <= 8 and abs(value) < 1e12
    return (f"{value + 0.0:.{decimals}f}" if plain else f"{value:.3g}").replace("-", "−")


def format_interval(mean: float, hdi: tuple[float, float]) -> str:
    """An estimate with its 95% HDI, to the decimals that the interval's width calls for."""
    centre, low, high = (format_number(value, (hdi[1] - hdi[0]) / 2) for value in (mean, *hdi))
    return f"{centre}, 95% HDI [{low}, {high}]"
