"""A prior made from earlier work, in words and as a block to paste into a study file."""

from collections.abc import Sequence

from monitor.planning.earlier import Experiment, Fit
from monitor.planning.followup import PriorBlock


def prior_line(block: PriorBlock) -> str:
    """The `prior` key, with fractions to four significant digits."""
    parts = []
    for key, value in block.items():
        if isinstance(value, str):
            parts.append(f"{key}: {value}")
        else:
            rounded = float(f"{value:.4g}") if value % 1 else value
            parts.append(f"{key}: {rounded:.12g}")
    return "  prior: {" + ", ".join(parts) + "}"


def describe_fits(experiments: Sequence[Experiment], fits: Sequence[Fit]) -> list[str]:
    """How well each model fits the experiments, and how to use the better one."""
    best, other = fits
    lines = [
        f"{len(experiments)} experiments, {sum(e.n for e in experiments):.0f} participants.",
        "",
    ]
    for fit in fits:
        values = ", ".join(f"{name} {value:.3f}" for name, value in fit.parameters.items())
        lines.append(f"{fit.family:15}  BIC {fit.bic:.2f}  {values}; {fit.null_share:.0%} null")
    lead = best.bic - other.bic
    close = ", too little to choose by" if lead < 0.5 else ""
    lines += ["", f"{best.family} fits better, by {lead:.2f} log10 units{close}."]
    if (1 - best.null_share) * len(experiments) < 2:
        lines.append("Warning: hardly any of these show an effect, so its size is poorly known.")
    if "mean" in best.parameters:
        lines.append("Make `mean` negative if you expect the second condition to be the longer.")
    lines.append("Paste under `analysis`, with `data.transform: log10`:")
    return lines
