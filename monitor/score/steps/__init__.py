"""The scoring pipeline. The keys, the rule in words and `check` all follow from this dict."""

from monitor.score.step import Step
from monitor.score.steps.choice import Choice
from monitor.score.steps.condition import Condition
from monitor.score.steps.covariates import Covariates
from monitor.score.steps.derive import Derive
from monitor.score.steps.empty_lag import EmptyLag
from monitor.score.steps.gaze import GazeTrials
from monitor.score.steps.keep import KeepAndDrop
from monitor.score.steps.min_trials import MinTrials
from monitor.score.steps.outliers import LookOutliers
from monitor.score.steps.pair import Pair
from monitor.score.steps.plausible import PlausibleRange
from monitor.score.steps.require import Require
from monitor.score.steps.score import ScoreOfCells
from monitor.score.steps.summary import Summary
from monitor.score.steps.summary_transform import SummaryTransform
from monitor.score.steps.transform import TrialTransform
from monitor.score.steps.trial_list import TrialList
from monitor.score.steps.trim import TrimTrials
from monitor.score.steps.value import TrialValues

STEPS: dict[str, type[Step]] = {
    "derive": Derive,
    "require": Require,
    "keep": KeepAndDrop,
    "condition": Condition,
    "value": TrialValues,
    "gaze": GazeTrials,
    "empty lag": EmptyLag,
    "range": PlausibleRange,
    "transform": TrialTransform,
    "trim": TrimTrials,
    "pair": Pair,
    "min_trials": MinTrials,
    "summary": Summary,
    "summary_transform": SummaryTransform,
    "choice": Choice,
    "score": ScoreOfCells,
    "trial list": TrialList,
    "covariates": Covariates,
    "outliers": LookOutliers,
}
