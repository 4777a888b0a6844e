"""The default priors for linear models, as R's BayesFactor and JASP have them."""

from dataclasses import dataclass

from monitor.keys import listed
from monitor.stats.priors.prior import Prior, parameter
from monitor.stats.reference import Reference

_ROUDER = Reference(
    "Rouder et al., 2012",
    "Rouder, J. N., Morey, R. D., Speckman, P. L., & Province, J. M. (2012). Default Bayes "
    "factors for ANOVA designs. *Journal of Mathematical Psychology, 56*(5), 356–374. "
    "https://doi.org/10.1016/j.jmp.2012.08.001",
)
_ROLES = {"fixed": "fixed effects", "random": "random effects", "covariate": "covariates"}


@dataclass(frozen=True)
class Jzs(Prior):
    """Multivariate Cauchy priors on standardised effects, with a scale for each kind of term."""

    fixed: float = parameter(
        "The scale of fixed effects: `medium` (0.5, the default), `wide` or `ultrawide`.",
        0.5,
        positive=True,
        names={"medium": 0.5, "wide": 2**0.5 / 2, "ultrawide": 1.0},
    )
    random: float = parameter("The scale of random effects (default 1).", 1.0, positive=True)
    covariate: float = parameter(
        "The scale of covariates: `medium` (0.354, the default), `wide` or `ultrawide`.",
        2**0.5 / 4,
        positive=True,
        names={"medium": 2**0.5 / 4, "wide": 0.5, "ultrawide": 2**0.5 / 2},
    )
    family = "jzs"
    fits = ("linear model",)

    def scale_of(self, role: str) -> float:
        """The scale of "fixed", "random" or "covariate" terms."""
        return {"fixed": self.fixed, "random": self.random, "covariate": self.covariate}[role]

    def describe(self, roles: tuple[str, ...] = tuple(_ROLES)) -> str:
        """The prior in words, with the scales of these kinds of term."""
        scales = [f"{self.scale_of(r):.3g} for {what}" for r, what in _ROLES.items() if r in roles]
        return f"the default Cauchy prior on standardised effects, with scale {listed(scales)}"

    @property
    def reference(self) -> Reference:
        return _ROUDER
