"""A sign test: do more participants have a larger score in one condition than in the other?"""

import math

from scipy.special import betaln

from monitor.keys import Texts, key
from monitor.stats.draws.participants import ParticipantSimulation
from monitor.stats.models.kind import NO_BOUNDS, Evidence, Kind, Needs


class Sign(Kind):
    """Counts the signs of the differences, with a uniform prior on their proportion."""

    between_conditions: Texts = key("The two conditions.")

    @property
    def needs(self):
        return Needs(cells=self.between_conditions)

    def evidence(self, people, ln_bounds=NO_BOUNDS):
        larger = sum(person.cells[0] > person.cells[1] for person in people)
        ln_h1 = float(betaln(larger + 1, len(people) - larger + 1))
        return Evidence(ln_h1 + len(people) * math.log(2))

    @property
    def simulation(self):
        return ParticipantSimulation.offered(self)

    def describe(self):
        return "The test is a Bayesian sign test."
