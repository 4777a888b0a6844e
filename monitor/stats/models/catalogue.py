"""The kinds of test. To add one, subclass `Kind` in a new file and list it in KINDS."""

from monitor.stats.models.anova import Anova
from monitor.stats.models.binomial import Binomial
from monitor.stats.models.correlation import Correlation
from monitor.stats.models.kind import Kind
from monitor.stats.models.script import Script
from monitor.stats.models.t_tests import OneSample, Paired, TwoSample

KINDS: dict[str, type[Kind]] = {
    "paired": Paired,
    "one-sample": OneSample,
    "two-sample": TwoSample,
    "binomial": Binomial,
    "correlation": Correlation,
    "anova": Anova,
    "script": Script,
}
