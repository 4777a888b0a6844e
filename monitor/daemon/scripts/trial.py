"""Trying a script before the study depends on it."""

from collections.abc import Sequence

from monitor.daemon.scripts.runner import ScriptRunner
from monitor.plan.load import StudyFile
from monitor.stats.observations import Observation
from monitor.stats.script_run import ScriptFailed, Undefined


def try_script(file: StudyFile, index: int, people: Sequence[Observation]) -> str | None:
    """Run analysis `index` on `people`. Returns the fault, if any, with no evidence in it."""
    analysis = file.plan.analyses[index]
    job = analysis.job(list(people))
    try:
        if job:
            analysis.evidence_from(ScriptRunner(file)(job))
    except Undefined:
        return None  # a proper answer, which with few participants is to be expected
    except ScriptFailed as failure:
        return str(failure)
    return None
