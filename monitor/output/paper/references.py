"""The works that generated text cites, besides those that kinds of test and priors name."""

from monitor.stats.priors.csibra import CSIBRA
from monitor.stats.reference import Reference

SEQUENTIAL = Reference(
    "Schönbrodt et al., 2017",
    "Schönbrodt, F. D., Wagenmakers, E.-J., Zehetleitner, M., & Perugini, M. (2017). "
    "Sequential hypothesis testing with Bayes factors: Efficiently testing mean differences. "
    "*Psychological Methods, 22*(2), 322–339.",
)
DESIGN_ANALYSIS = Reference(
    "Schönbrodt & Wagenmakers, 2018",
    "Schönbrodt, F. D., & Wagenmakers, E.-J. (2018). Bayes factor design analysis: Planning "
    "for compelling evidence. *Psychonomic Bulletin & Review, 25*(1), 128–142.",
)
# The source of each scheme of words for the strength of evidence.
LABELS = {
    "lee-wagenmakers": Reference(
        "Lee & Wagenmakers, 2013",
        "Lee, M. D., & Wagenmakers, E.-J. (2013). *Bayesian cognitive modeling: A practical "
        "course*. Cambridge University Press.",
    ),
    "kass-raftery": Reference(
        "Kass & Raftery, 1995",
        "Kass, R. E., & Raftery, A. E. (1995). Bayes factors. *Journal of the American "
        "Statistical Association, 90*(430), 773–795.",
    ),
    "csibra": CSIBRA,
}
