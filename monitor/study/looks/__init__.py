"""Who is in each look, what it finds, and what follows from it."""

from monitor.study.looks.cohort import Cohort, counted, reached
from monitor.study.looks.evidence import Findings, evidence_of, observations
from monitor.study.looks.taking import take_looks

__all__ = ["Cohort", "Findings", "counted", "evidence_of", "observations", "reached", "take_looks"]
