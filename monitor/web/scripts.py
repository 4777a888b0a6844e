"""A script is a program, so the browser must never put one into a plan."""

from monitor.errors import UsageError
from monitor.plan.schema import Plan

NO_SCRIPTS = (
    "An analysis by script cannot be set or changed in the browser. Edit the study file, and use "
    "`seqmon amend` on the computer that runs seqmon."
)


def refuse_new_script(in_force: Plan, new: Plan) -> None:
    """Raise unless every script of the new plan is already in force, byte for byte."""
    if any(analysis.slow and analysis not in in_force.analyses for analysis in new.analyses):
        raise UsageError(NO_SCRIPTS)
