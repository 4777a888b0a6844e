"""The works that generated text cites, besides those that kinds of test and priors name."""

from collections.abc import Sequence

from monitor.keys import listed
from monitor.plan.schema import Plan
from monitor.stats.priors.csibra import CSIBRA
from monitor.stats.reference import Reference

SEQUENTIAL = Reference(
    "Schönbrodt et al., 2017",
    "Schönbrodt, F. D., Wagenmakers, E.-J., Zehetleitner, M., & Perugini, M. (2017). "
    "Sequential hypothesis testing with Bayes factors: Efficiently testing mean differences. "
    "*Psychological Methods, 22*(2), 322–339. https://doi.org/10.1037/met0000061",
)
DESIGN_ANALYSIS = Reference(
    "Schönbrodt & Wagenmakers, 2018",
    "Schönbrodt, F. D., & Wagenmakers, E.-J. (2018). Bayes factor design analysis: Planning "
    "for compelling evidence. *Psychonomic Bulletin & Review, 25*(1), 128–142. "
    "https://doi.org/10.3758/s13423-017-1230-y",
)
# The source of each scheme of words for the strength of evidence.
LABELS = {
    "lee-wagenmakers": Reference(
        "Lee & Wagenmakers, 2013",
        "Lee, M. D., & Wagenmakers, E.-J. (2013). *Bayesian cognitive modeling: A practical "
        "course*. Cambridge University Press. https://doi.org/10.1017/CBO9781139087759",
    ),
    "kass-raftery": Reference(
        "Kass & Raftery, 1995",
        "Kass, R. E., & Raftery, A. E. (1995). Bayes factors. *Journal of the American "
        "Statistical Association, 90*(430), 773–795. "
        "https://doi.org/10.1080/01621459.1995.10476572",
    ),
    "csibra": CSIBRA,
}


class Citations:
    """Cite works with this, and it lists them."""

    def __init__(self) -> None:
        self._used: set[Reference] = set()

    def __call__(self, work: Reference) -> str:
        """A citation in brackets."""
        self._used.add(work)
        return f"({work.in_text})"

    def authors(self, work: Reference) -> str:
        """A citation that is part of the sentence, as in "Lee and Wagenmakers (2013)"."""
        self._used.add(work)
        names, _, year = work.in_text.rpartition(", ")
        return f"{names.replace(' & ', ' and ')} ({year})"

    def methods(self, plans: Sequence[Plan]) -> str:
        """Sentences on whose methods these plans use; empty if their parts name nobody."""
        tests = {analysis.reference for plan in plans for analysis in plan.analyses}
        steps = {
            work
            for plan in plans
            for index, analysis in enumerate(plan.analyses)
            for work in plan.measure(index).references(analysis)
        }
        sentences = []
        for what, found in (("Bayes factors", tests), ("Scores", steps)):
            if authors := [self.authors(work) for work in sorted(filter(None, found))]:
                sentences.append(f"{what} are computed as described by {listed(authors)}.")
        return " ".join(sentences)

    def section(self) -> list[str]:
        """The reference list, under its heading."""
        entries = sorted((work.entry for work in self._used), key=_as_apa_sorts)
        return ["## References", *entries]


def _as_apa_sorts(entry: str) -> str:
    return entry.replace("& ", "").casefold()
