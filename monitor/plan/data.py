"""The `data` section, which is defined beside the steps that own its keys."""

from monitor.score.rules import Rule
from monitor.score.schema import Data, Measure, Roster, SiteData
from monitor.score.sources import Source
from monitor.score.steps.value import Value

__all__ = ["Data", "Measure", "Roster", "Rule", "SiteData", "Source", "Value"]
